"""Perform one run: get its trees, train each feature set on them, and score the test file."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from whodid.core.sentence import Sentence
from whodid.core.tags import is_punctuation, is_verb
from whodid.experiments.config import Study
from whodid.experiments.plan import Setting
from whodid.experiments.spans import span_gold
from whodid.families.templates.model import RoleModel
from whodid.families.templates.syntax.dmv import DEFAULT, PLAIN, train_grammar
from whodid.families.templates.syntax.supervised import Series, train_syntax
from whodid.families.templates.syntax.word_classes import WordClasses
from whodid.formats import read
from whodid.learn.features.lexicon import Lexicon
from whodid.metrics import score
from whodid.models.model import Model
from whodid.models.training import train
from whodid.roles.feature_sets import load_set
from whodid.roles.layers import require_layers
from whodid.roles.subtrees import heads_to_spans
from whodid.runtime.threads import Workers

# For each measure, each test sentence's (correct, system, gold); and a few plain counts.
Result = dict[str, Any]
Sentences = list[Sentence]


class Run(NamedTuple):
    """One unit of work, which trains with one seed all the settings that share their trees."""

    study: Study
    seed: int
    settings: tuple[Setting, ...]  # which share their trees
    clusters: Mapping[str, str]


class Splits(NamedTuple):
    train: Sentences
    dev: Sentences
    test: Sentences


@lru_cache(6)
def _read(path: Path | None, predicted: bool) -> Sentences:
    return [] if path is None else list(read(path, predicted_columns=predicted))


def perform(run: Run) -> list[Result]:
    """Perform a run, and return a result for each of its settings."""
    study, first = run.study, run.settings[0]
    with _quiet():
        gold = _read(study.test, False)
        splits = _given(study, first)
        layers = frozenset.intersection(*(s.layers for split in splits for s in split))
        use = layers & set(first.use.split(","))
        counts = _classes(splits.train, run) if first.syntax.endswith("/clusters") else {}
        splits = _with_trees(splits, use, run)
        return [
            counts | _attachment(gold, splits.test)
            if setting.features is None
            else counts | _labelled(gold, splits, use, setting, run)
            for setting in run.settings
        ]


def _classes(sentences: Sentences, run: Run) -> Result:
    return {"classes": len(WordClasses.choose(sentences, "clusters", run.clusters).names)}


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide progress messages, since hundreds of trainings would bury the few that matter."""
    logger = logging.getLogger("whodid")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        yield
    finally:
        logger.setLevel(level)


def _given(study: Study, setting: Setting) -> Splits:
    predicted = study.predicted_columns and setting.syntax != "gold"
    train, dev, test = (_read(path, predicted) for path in (study.train, study.dev, study.test))
    train = train[: setting.size]
    if setting.verbs_only:
        train, dev, test = map(_verbs_only, (train, dev, test))
    return Splits(train, dev, test)


def _verbs_only(sentences: Sentences) -> Sentences:
    require_layers(sentences, frozenset({"pos"}), "tell the verbs")
    return [
        replace(s, frames=tuple(f for f in s.frames if is_verb(s.tags[f.predicate.index])))
        if s.frames and s.tags
        else s
        for s in sentences
    ]


def _with_trees(splits: Splits, use: frozenset[str], run: Run) -> Splits:
    """Return the splits with the trees that the setting allows, and no others."""
    syntax, _, classes = run.settings[0].syntax.partition("/")
    if syntax == "gold" or (syntax == "supervised" and run.study.predicted_columns):
        return splits
    bare = Splits(*([replace(s, heads=None, relations=None) for s in split] for split in splits))
    if syntax == "joint":
        return bare
    if syntax in ("next", "previous"):
        return bare._replace(test=[chained(s, 1 if syntax == "next" else -1) for s in bare.test])
    if syntax == "supervised":
        lexicon = Lexicon.of(splits.train, run.clusters)
        with Workers(1) as workers:
            stages, folded = train_syntax(
                splits.train, lexicon, use | {"clusters"}, run.seed, workers
            )
        return Splits(folded, *map(Series(stages).annotate, bare[1:]))
    grammar = train_grammar(
        bare.train,
        clusters=run.clusters,
        use_tags=classes == "tags",
        constrained=syntax == "dmv+c",
        soft=run.study.em == "soft",
        settings=PLAIN if run.study.em == "plain" else DEFAULT,
        seed=run.seed,
        threads=1,
    )
    return Splits(*map(grammar.annotate, bare))


def chained(sentence: Sentence, step: int) -> Sentence:
    """Return the sentence with each word attached to the next word or the previous one."""
    words = range(len(sentence.words))
    return replace(sentence, heads=tuple(w + step if w + step in words else None for w in words))


def _labelled(
    gold: Sentences, splits: Splits, use: frozenset[str], setting: Setting, run: Run
) -> Result:
    """Train a role model and score it on the test split.

    Every syntax but the joint one has already put its trees in `splits`, so the model is trained
    with `syntax="gold"`.
    """
    options: dict[str, Any] = dict(run.study.training)
    model = train(
        splits.train,
        dev=splits.dev or None,
        syntax="joint" if setting.syntax == "joint" else "gold",
        use=use or "none",
        clusters=run.clusters,
        features=setting.features,
        seed=run.seed,
        threads=1,
        **options,
    )
    found = list(model.label(splits.test, predicates="given", spans="none", threads=1))
    if setting.verbs_only:
        pairs = zip(gold, splits.test, strict=True)
        gold = [_same_predicates(sentence, given) for sentence, given in pairs]
    scores = score(gold, found, match="head")
    result: Result = {name: scores._rows(name).tolist() for name in ("arguments", "with_senses")}
    result |= _attachment(gold, found) | _templates(model, setting)
    result["sentences"] = len(splits.train)
    if setting.verbs_only and run.study.spans:
        pairs = zip(splits.test, gold, strict=True)
        given = [replace(s, heads=true.heads, relations=true.relations) for s, true in pairs]
        result |= _spans(model, given, _read(run.study.spans, False))
    return result


def _same_predicates(gold: Sentence, given: Sentence) -> Sentence:
    kept = {frame.predicate.index for frame in given.frames or ()}
    frames = gold.frames and tuple(frame for frame in gold.frames if frame.predicate.index in kept)
    return replace(gold, frames=frames)


def _spans(model: Model, given: Sentences, spanned: Sentences) -> Result:
    """Score spans, made from the model's heads with its trees and with the gold trees.

    The model never reads the gold trees in `given`. They only turn its heads into spans.
    """
    gold = _verbs_only(span_gold(given, spanned))
    result: Result = {"unmatched": len(spanned) - len(gold)}
    labelled = list(model.label(gold, predicates="given", spans="none", threads=1))
    oracle = [replace(true, frames=s.frames) for true, s in zip(gold, labelled, strict=True)]
    for name, headed in ("own_spans", labelled), ("oracle_spans", oracle):
        found = (heads_to_spans(sentence, plain=True) for sentence in headed)
        result[name] = score(gold, found, match="span", rules="conll05")._rows("arguments").tolist()
    return result


def _templates(model: Model, setting: Setting) -> Result:
    (roles,) = (stage for stage in model.stages if isinstance(stage, RoleModel))
    featurizer = roles.scorer.featurizer
    unigrams = len(load_set(setting.features or "", featurizer.layers)[0]["role"])
    return {"unigrams": unigrams, "bigrams": len(featurizer.templates["role"]) - unigrams}


def _attachment(gold: Sequence[Sentence], found: Sequence[Sentence]) -> Result:
    result: Result = {"uas": [], "uas_without_punctuation": []}
    for true, parsed in zip(gold, found, strict=True):
        if true.heads is not None and parsed.heads is not None:
            right = [a == b for a, b in zip(true.heads, parsed.heads, strict=True)]
            words = [
                ok for ok, word in zip(right, true.words, strict=True) if not is_punctuation(word)
            ]
            for name, counts in zip(result, (right, words), strict=True):
                result[name].append((sum(counts), len(counts), len(counts)))
    return result
