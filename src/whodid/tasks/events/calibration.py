"""Fitting a model's `probability` of a row to how often its rows are right."""

from collections.abc import Iterable, Iterator

import numpy as np

from whodid.core.sentence import Sentence
from whodid.models.english import english
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.tasks.events.columns import role_columns
from whodid.tasks.events.merging import Event, events_of
from whodid.tasks.events.probability import DEFAULT_WEIGHTS, evidence_of
from whodid.tasks.events.sorting import sorted_event
from whodid.tasks.events.wording import Wording

_FEWEST_ROWS = 50
_PULL = 1.0  # towards the default weights, which matters only when the rows are few


def fit_row_calibration(
    model: Model, gold: Iterable[Sentence], threads: int | None = None
) -> tuple[float, ...] | None:
    """Return the weights for `Model.with_row_calibration`, fitted on held-out gold sentences.

    This is a logistic regression. It returns None if the model gives too few rows that have a
    probability.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    judged = judged_events(model, gold, threads)
    outcomes = [(found, is_right) for event, is_right in judged if (found := evidence_of(event))]
    if len(outcomes) < _FEWEST_ROWS:
        return None
    evidence, is_right = (np.array(values, float) for values in zip(*outcomes, strict=True))

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, shift = evidence @ weights, weights - DEFAULT_WEIGHTS
        loss = np.logaddexp(0, log_odds).sum() - is_right @ log_odds + _PULL * shift @ shift / 2
        return loss, evidence.T @ (expit(log_odds) - is_right) + _PULL * shift

    fitted = minimize(loss_and_gradient, DEFAULT_WEIGHTS, jac=True, method="L-BFGS-B")
    return tuple(fitted.x.round(3).tolist())


def judged_events(
    model: Model, gold: Iterable[Sentence], threads: int | None = None
) -> Iterator[tuple[Event, bool]]:
    """Yield each event that a model finds in gold words, and whether gold frames give its row."""
    complete = [s for s in gold if not s.partial and not any(f.partial for f in s.frames or ())]
    complete = [
        sentence for sentence, refusal in model.refusals(complete, any_language=True) if not refusal
    ]
    rolesets = model.rolesets or english().rolesets
    predicates = "find" if "predicates" in model.provides else "given"
    has_spans = any(a.span for s in complete for frame in s.frames or () for a in frame.arguments)
    spans = "auto" if has_spans else "none"
    labelled = model.label(
        complete, predicates=predicates, spans=spans, any_language=True, threads=threads
    )
    for expected, found in zip(complete, labelled, strict=True):
        right = [row for _, row in _rows(expected, rolesets)]
        yield from ((event, row in right) for event, row in _rows(found, rolesets))


def _rows(sentence: Sentence, rolesets: Rolesets) -> Iterator[tuple[Event, object]]:
    wording = Wording(sentence)
    for event in events_of(wording, rolesets):
        cells = sorted_event(event, wording, rolesets).cells
        yield event, (event.predicate.index, role_columns(event, cells, rolesets))
