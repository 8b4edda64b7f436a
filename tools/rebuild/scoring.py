"""The figures of the model cards, and the scores on dev by which models are chosen."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import whodid
from rebuild.corpora import DATA, SETS, gold, ratings
from rebuild.running import MODEL
from whodid import Model, Sentence
from whodid.families.encoder.calibration import Outcomes

_CLEAR_RATING = 1.5  # from zero, on the raters' scale of -3 to 3
_TITLES = {"ewt": "EWT", "masc": "MASC", "examples": "The frame files' examples"}
_MULTILINGUAL_ROWS = (
    ("Finnish", "fi/fipb-ud-test", "given"),
    ("Finnish", "fi/fipb-ud-test", "find"),
    ("German", "de/de-up-test", "given"),
    ("Spanish", "es/es_ancora-up-test", "given"),
    ("Chinese", "zh/zh-up-test", "given"),
    ("EWT", "en/test", "given"),
)

Figures = dict[str, dict[str, float]]  # by the title of a setting, and then by name


def span_f1(expected: Sequence[Sentence], found: Sequence[Sentence]) -> float:
    return whodid.score(expected, found, match="span").arguments.f1


def _labelled(model: Model, sentences: Sequence[Sentence], predicates: str) -> list[Sentence]:
    return list(model.label(sentences, predicates=predicates, any_language=True, threads=1))


def score_english(folder: Path, calibrated: Path, corpora: Path) -> None:
    figures = figures_of(whodid.load(calibrated / MODEL), corpora, "test")
    (folder / "figures.json").write_text(json.dumps(figures, indent=2))


def score_multilingual(folder: Path, calibrated: Path) -> None:
    """Score argument heads on each language's test file, from bare words."""
    model, figures = whodid.load(calibrated / MODEL), {}
    for title, name, predicates in _MULTILINGUAL_ROWS:
        expected = [
            Sentence(s.words, frames=s.frames) for s in whodid.read(DATA / f"{name}.conllu")
        ]
        found = _labelled(model, expected, predicates)
        counts = whodid.score(expected, found, match="head").arguments
        row = {"F1": counts.f1, "Precision": counts.precision, "Recall": counts.recall}
        figures[_title(title, predicates)] = {key: round(value, 1) for key, value in row.items()}
    (folder / "figures.json").write_text(json.dumps(figures, indent=2))


def _title(corpus: str, predicates: str) -> str:
    return f"{corpus}, predicates {'found' if predicates == 'find' else 'given'}"


def figures_of(model: Model, corpora: Path, split: str) -> Figures:
    figures: Figures = {}
    for name, predicates in (*((name, "given") for name in SETS), ("ewt", "find")):
        expected = gold(corpora, f"{name}-{split}")
        found = _labelled(model, expected, predicates)
        scores = whodid.score(expected, found, match="span")
        row = {"Argument spans, F1": scores.arguments.f1}
        if name == "ewt":
            row["Argument heads, F1"] = whodid.score(expected, found, match="head").arguments.f1
        if predicates == "find":
            row["Predicates, F1"] = scores.predicates.f1
        else:
            row["Sense accuracy"] = scores.senses.recall
        if name == "examples":
            right = _ambiguous_verbs(model, expected, found)
            row["Sense accuracy on verbs of three senses or more"] = 100 * mean(right)
        if (name, predicates) == ("ewt", "given"):
            row["Accuracy of `happened`"] = 100 * mean(_happened(found, split))
        row["Calibration error"] = 100 * Outcomes.of(expected, found).calibration_error()
        figures[_title(_TITLES[name], predicates)] = {
            key: round(value, 1) for key, value in row.items()
        }
    return dict(sorted(figures.items()))


def _ambiguous_verbs(
    model: Model, expected: Sequence[Sentence], found: Sequence[Sentence]
) -> Iterator[bool]:
    """Yield whether each sense is right that is one of three or more that its verb can have."""
    senses = model.stages[0].network.senses
    for sentence, labelled in zip(expected, found, strict=True):
        for frame, other in zip(sentence.frames, labelled.frames, strict=True):
            word = senses.with_lemma(sentence.words[frame.predicate.index], frame.predicate)
            entries = model.rolesets.entries(word.lemma or "")
            of_verb = {entry.sense for entry in entries if "v" in entry.pos}
            if len(of_verb) >= 3 and word.sense in of_verb:
                yield other.predicate.sense == word.sense


def _happened(found: Sequence[Sentence], split: str) -> Iterator[bool]:
    rated = ratings(split)
    for sentence in found:
        for frame in sentence.frames:
            rating = rated.get((sentence.words, frame.predicate.index), 0)
            if abs(rating) >= _CLEAR_RATING:
                yield (frame.predicate.happened > 0.5) == (rating > 0)
