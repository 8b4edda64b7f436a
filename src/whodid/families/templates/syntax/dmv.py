"""Induce trees without a treebank, by training the Dependency Model with Valence with EM.

With `constrained` this is the DMV+C of Gormley et al. (2014), section 3.1.
"""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from whodid.core.arrays import Doubles
from whodid.core.errors import WhodidError
from whodid.core.limits import LONGEST_SENTENCE, check_lengths
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.core.tags import is_punctuation
from whodid.families.templates.syntax.word_classes import SOURCES, WordClasses
from whodid.inference.valence import Batch, Rules, best_trees, expected_counts, pack, zero_rules
from whodid.learn.features.lexicon import Lexicon
from whodid.roles.stages import Stage
from whodid.runtime.checkpoints import checkpointed
from whodid.runtime.progress import track
from whodid.runtime.threads import Workers

logger = logging.getLogger(__name__)

_BATCH = 128  # fixed, so that sums do not depend on the number of threads
_TIE_BREAK = 1e-6


@dataclass(frozen=True, kw_only=True)
class Induction:
    """How a grammar is trained. Costs are subtracted from a tree's log probability."""

    iterations: int = 20
    tolerance: float = 1e-4  # stop once the objective gains less than this share of itself
    restarts: int = 5  # of Viterbi EM; soft EM has no ties to break, and runs once
    smoothing: float = 1.0  # added to every count
    longest: int = 30  # longer sentences are not trained on, unless they are the majority
    punctuation_cost: float = 10.0  # in training, for each child of a punctuation mark
    function_word_cost: float = 3.0  # in training, for each child of a function word
    function_word_share: float = 0.001  # of the corpus, above which a word counts as one
    distance_cost: float = 1.0  # in parsing, times the logarithm of each arc's length

    def __post_init__(self) -> None:
        if min(self.iterations, self.restarts, self.longest) < 1 or not self.smoothing > 0:
            raise ValueError("iterations, restarts, longest and smoothing must be positive")


DEFAULT = Induction()
PLAIN = Induction(
    longest=LONGEST_SENTENCE, punctuation_cost=0.0, function_word_cost=0.0, distance_cost=0.0
)


@dataclass(frozen=True, eq=False)
class Grammar(Stage):
    """An induced grammar. It parses without looking at roles."""

    classes: WordClasses
    rules: Rules
    distance_cost: float

    kind = "grammar"

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"pos"} if self.classes.source == "tags" else ())

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({"tree"})

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        check_lengths(sentences)
        return [replace(each, heads=self._heads(each), relations=None) for each in sentences]

    def _heads(self, sentence: Sentence) -> tuple[int | None, ...]:
        if not sentence.words:
            return ()
        places = np.arange(len(sentence.words) + 1)
        arcs = -self.distance_cost * np.log(np.maximum(abs(places[:, None] - places), 1))
        arcs[0] = 0.0
        _, heads = best_trees(self.rules, pack([self.classes.of(sentence)], [arcs]))
        return tuple(None if head < 0 else head for head in heads.tolist())

    def store(self) -> Stored:
        """Return everything but the clusters, which a model keeps once for all its stages."""
        return {
            "source": self.classes.source,
            "names": list(self.classes.names),
            "distance_cost": self.distance_cost,
            **self.rules._asdict(),
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon | None) -> Self:
        """Rebuild a grammar. Raises ValueError, KeyError or TypeError if the data is malformed."""
        source, names = stored["source"], stored["names"]
        clusters = lexicon.clusters if lexicon else None
        if source not in SOURCES or not all(isinstance(name, str) for name in names):
            raise ValueError("the grammar's word classes are of no known kind")
        if source == "clusters" and not clusters:
            raise ValueError("the grammar's clusters are missing")
        classes = WordClasses(source, names, clusters)
        rules = Rules(*(np.array(stored[name], np.float64, order="C") for name in Rules._fields))
        if not rules.cover(len(classes)):
            raise ValueError("the grammar's rules do not fit its word classes")
        distance_cost = float(stored["distance_cost"])
        if not all(np.isfinite(numbers).all() for numbers in (*rules, distance_cost)):
            raise ValueError("the grammar holds a number that is not finite")
        return cls(classes, rules, distance_cost)


def train_grammar(
    sentences: Iterable[Sentence],
    *,
    clusters: Mapping[str, str] | None = None,
    use_tags: bool = False,
    constrained: bool = False,
    soft: bool | None = None,
    seed: int = 0,
    threads: int | None = None,
    settings: Induction = DEFAULT,
) -> Grammar:
    """Induce a grammar over tags, or else clusters, or else frequent words. Trees are never read.

    If `constrained`, a word's head in training must be a predicate of which it is an argument, if
    there is any. A sentence that has no such tree is parsed freely. Unless `soft` says, EM is
    Viterbi over tags and soft otherwise, which is where each does better.
    """
    corpus = [sentence for sentence in sentences if sentence.words]
    if not corpus:
        raise WhodidError("there are no sentences to induce a grammar from", "Check the input")
    check_lengths(corpus)
    if constrained and not any(map(_semantic_arcs, corpus)):
        raise WhodidError(
            "dmv+c needs the head words of arguments, and the training data has none",
            "Add them, or use `syntax='dmv'`",
        )
    soft = not use_tags if soft is None else soft
    source = "tags" if use_tags else "clusters" if clusters else "words"
    classes = WordClasses.choose(corpus, source, clusters)

    def best_rules() -> Rules:
        batches = _training_batches(corpus, classes, constrained, settings)
        rng = np.random.default_rng(seed)
        runs = []
        with Workers(threads) as workers:
            for _ in range(1 if soft else settings.restarts):
                start = batches if soft else [_with_ties_broken(batch, rng) for batch in batches]
                *_, last = _em(start, len(classes), soft, settings, workers)
                runs.append(last)
        return max(runs, key=lambda run: run[0])[1]

    return Grammar(classes, Rules(*checkpointed(best_rules, "grammar")), settings.distance_cost)


def _semantic_arcs(sentence: Sentence) -> list[tuple[int, int]]:
    """List the arcs from each predicate to its arguments' heads. A one-word span is its head."""
    arcs = []
    for frame in sentence.frames or ():
        for argument in frame.arguments:
            head, span = argument.head, argument.span
            if head is None and span is not None and span[1] - span[0] == 1:
                head = span[0]
            if head is not None and head != frame.predicate.index:
                arcs.append((frame.predicate.index, head))
    return arcs


def _training_batches(
    corpus: Sequence[Sentence], classes: WordClasses, constrained: bool, settings: Induction
) -> list[Batch]:
    counts = Counter(word.lower() for sentence in corpus for word in sentence.words)
    often = settings.function_word_share * counts.total()
    costs = {word: settings.function_word_cost for word in counts if counts[word] > often}
    costs |= {word: settings.punctuation_cost for word in counts if is_punctuation(word)}
    longest = max(settings.longest, np.median([len(sentence.words) for sentence in corpus]))
    usable = [sentence for sentence in corpus if len(sentence.words) <= longest]

    batches, unconstrained = [], 0
    for first in range(0, len(usable), _BATCH):
        group = usable[first : first + _BATCH]
        numbers = [classes.of(sentence) for sentence in group]
        arcs = [_head_costs(sentence, costs) for sentence in group]
        if constrained:
            narrowed = list(map(_constrain, group, arcs))
            scores, _ = best_trees(zero_rules(len(classes)), pack(numbers, narrowed))
            for index in np.flatnonzero(np.isfinite(scores)):
                arcs[index] = narrowed[index]
            unconstrained += int(np.isinf(scores).sum())
        batches.append(pack(numbers, arcs))
    if unconstrained:
        logger.info(
            "The roles of %d of %d sentences fit no projective tree, so the grammar ignores them.",
            unconstrained,
            len(usable),
        )
    return batches


def _head_costs(sentence: Sentence, costs: Mapping[str, float]) -> Doubles:
    by_head = np.array([0.0, *(-costs.get(word.lower(), 0.0) for word in sentence.words)])
    return np.repeat(by_head[:, None], len(by_head), axis=1)


def _constrain(sentence: Sentence, arcs: Doubles) -> Doubles:
    semantic = np.zeros(arcs.shape, np.bool_)
    for predicate, head in _semantic_arcs(sentence):
        semantic[predicate + 1, head + 1] = True
    return np.where(semantic | ~semantic.any(axis=0), arcs, -np.inf)


def _with_ties_broken(batch: Batch, rng: np.random.Generator) -> Batch:
    """Add tiny noise to the arcs, because all trees tie under uniform rules.

    The noise is kept for a whole run, so that the run's objective is fixed.
    """
    return batch._replace(arcs=batch.arcs + _TIE_BREAK * rng.random(len(batch.arcs)))


def _em(
    batches: Sequence[Batch], classes: int, soft: bool, settings: Induction, workers: Workers
) -> Iterator[tuple[float, Rules]]:
    """Run EM from uniform rules, and yield each iteration's objective and rules.

    The objective is the log score of all trees (or of the best, unless `soft`) plus the log of the
    Dirichlet prior that smoothing amounts to.
    """
    counts, previous = zero_rules(classes), -np.inf
    for _ in track(range(settings.iterations + 1), "Inducing a grammar"):
        smoothed = [table + settings.smoothing for table in counts]
        rules = Rules(*(np.log(table / table.sum(-1, keepdims=True)) for table in smoothed))
        objective = settings.smoothing * sum(float(table.sum()) for table in rules)
        counts = zero_rules(classes)
        for scores, found in workers.map(partial(expected_counts, rules, soft=soft), batches):
            objective += float(scores.sum())
            for total, table in zip(counts, found, strict=True):
                total += table
        yield objective, rules
        if objective - previous < settings.tolerance * abs(objective):
            return
        previous = objective
