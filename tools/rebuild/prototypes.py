"""Giving the teacher a prototype of each sense of the verbs that have several."""

import json
import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

import whodid
from rebuild.accelerator import quick_labeller_in
from rebuild.corpora import SETS, gold
from rebuild.fitting import labeller_in, model_of
from rebuild.running import MODEL
from whodid import Sentence
from whodid.core.arrays import Floats
from whodid.core.tags import is_verb
from whodid.families.encoder.lemmas import with_lemmas
from whodid.families.encoder.prototypes import LEVELS, Layers, Prototypes
from whodid.families.encoder.runtime import Encoded, ExportedNetwork
from whodid.families.encoder.senses import SenseIndex, lemma_of
from whodid.runtime.progress import track

_REACH = 12  # words that are read on each side of an example's verb
_WIDTH = 192  # of a prototype
_AT_ONCE = 2000


class Use(NamedTuple):
    """A predicate that could have several senses, and the sense that it has."""

    words: tuple[str, ...]
    index: int
    sense: str


class Choice(NamedTuple):
    """What the network and the prototypes know of one verb in dev."""

    senses: list[str | None]
    log_probabilities: Floats
    context: Floats
    is_right: list[bool]


def add_prototypes(
    folder: Path,
    teacher: Path,
    corpora: Path,
    written: Path,
    *,
    most_examples: int,
    dev_weights: dict[str, float],
) -> None:
    """Average each sense's examples, and set on dev how much the averages count."""
    network = quick_labeller_in(teacher).network
    common = _uses(gold(corpora, "ewt-train", "masc-train"), network.senses)
    others = [*gold(corpora, "examples-train"), *whodid.read(written / "train.jsonl")]
    uses = _some_of_each_sense([*common, *_uses(others, network.senses)], most_examples)
    if not (file := folder / "contexts.npz").exists():
        verbs = [
            (use.sense, found.contexts[use.index].copy()) for use, found in _verbs(uses, network)
        ]
        np.savez(folder / "part.npz", *zip(*verbs, strict=True))
        (folder / "part.npz").rename(file)
    senses, contexts = np.load(file).values()
    prototypes = prototypes_of(senses.tolist(), contexts, network.prototypes.layers)

    dev = {name: gold(corpora, f"{name}-dev") for name in SETS}
    dev["written"] = list(whodid.read(written / "dev.jsonl"))
    choices = {name: list(_choices(sentences, network)) for name, sentences in dev.items()}
    examples, frequency = Counter(senses.tolist()), Counter(use.sense for use in common)
    traits = np.array([(1 / examples[s], np.log1p(frequency[s])) for s in prototypes.senses])
    tuned = tuned_on(choices, dev_weights, prototypes, traits)
    report = {
        name: {
            "verbs": len(cases),
            "before": accuracy(cases, None),
            "after": accuracy(cases, tuned),
        }
        for name, cases in choices.items()
    }
    logging.info("Sense accuracy on dev, of verbs with several senses: %s", report)
    (folder / "scores.json").write_text(json.dumps(report, indent=2))
    labeller = labeller_in(teacher)
    model_of(labeller, network=replace(labeller.network, prototypes=tuned)).save(folder / MODEL)


def _uses(sentences: Sequence[Sentence], senses: SenseIndex) -> list[Use]:
    """Return the predicates that may be verbs, and whose word has several senses as a verb."""
    uses = []
    for sentence in with_lemmas(sentences, senses):
        for word in (frame.predicate for frame in sentence.frames):
            entries = senses.rolesets.entries(lemma_of(sentence, word))
            of_verb = {entry.sense for entry in entries if "v" in entry.pos}
            may_be_verb = sentence.tags is None or is_verb(sentence.tags[word.index])
            if may_be_verb and len(of_verb) > 1 and word.sense in of_verb:
                uses.append(Use(sentence.words, word.index, word.sense))
    return uses


def _some_of_each_sense(uses: Sequence[Use], most: int) -> list[Use]:
    """Draw examples of each sense, and cut each down to the words near its verb."""
    counts: Counter[str] = Counter()
    drawn = []
    for words, index, sense in random.Random(0).sample(uses, len(uses)):
        counts[sense] += 1
        if counts[sense] <= most:
            start = max(index - _REACH, 0)
            drawn.append(Use(words[start : index + _REACH + 1], index - start, sense))
    return drawn


def _verbs(uses: Sequence[Use], network: ExportedNetwork) -> Iterator[tuple[Use, Encoded]]:
    """Yield the uses that the network takes for verbs. Each text is encoded once."""
    of_text = defaultdict(list)
    for use in uses:
        if len(list(network.splitter.windows(use.words))) == 1:
            of_text[use.words].append(use)
    texts, starts = sorted(of_text, key=len), range(0, len(of_text), _AT_ONCE)
    for first in track(starts, "Encoding verbs", len(starts)):
        for found in network.encode(texts[first : first + _AT_ONCE]):
            yield from ((use, found) for use in of_text[found.words] if found.verb[use.index] > 0.5)


def prototypes_of(senses: Sequence[str], contexts: Floats, layers: Layers) -> Prototypes:
    """Return the mean direction of each sense, with a weight of one and no biases.

    The directions in which one sense's examples differ, as by tense, are scaled down first.
    """
    names, sense_of, counts = np.unique(senses, return_inverse=True, return_counts=True)
    membership = csr_array((np.ones(len(senses)), (sense_of, np.arange(len(senses)))))

    def means(vectors: Floats) -> Floats:
        return membership @ vectors / counts[:, None]

    centre, spread = contexts.mean(0), contexts.std(0) + 1e-6
    standard = (contexts - centre) / spread
    within = standard - means(standard)[sense_of]
    variances, axes = np.linalg.eigh(within.T @ within / len(within))
    whitening = axes / np.sqrt(variances + variances.mean())
    whitened = standard @ whitening
    main_axes = np.linalg.eigh(whitened.T @ whitened)[1][:, -_WIDTH:]
    projection = (whitening @ main_axes / spread[:, None]).astype(np.float16)
    directions = _unit(means(_unit((contexts - centre) @ projection)))
    vectors, biases = np.rint(LEVELS * directions).astype(np.int8), np.zeros(len(names), np.float32)
    return Prototypes(layers, centre, projection, tuple(names.tolist()), vectors, biases, 1.0, 0.0)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _choices(sentences: Sequence[Sentence], network: ExportedNetwork) -> Iterator[Choice]:
    for use, found in _verbs(_uses(sentences, network.senses), network):
        (scored,) = network.score([(found, [use.index])])
        senses = [reading.sense for reading in scored.readings[0]]
        if use.sense in senses and len(set(senses)) > 1:
            is_right = [sense == use.sense for sense in senses]
            yield Choice(senses, scored.sense[0], found.contexts[use.index].copy(), is_right)


def _scores(choice: Choice, prototypes: Prototypes | None) -> Floats:
    likeness = prototypes.scores(choice.context, choice.senses) if prototypes else 0
    return choice.log_probabilities + likeness


def accuracy(choices: Sequence[Choice], prototypes: Prototypes | None) -> float:
    right = sum(choice.is_right[_scores(choice, prototypes).argmax()] for choice in choices)
    return round(100 * right / max(len(choices), 1), 1)


def tuned_on(
    choices: dict[str, list[Choice]],
    weights: dict[str, float],
    prototypes: Prototypes,
    traits: Floats,
) -> Prototypes:
    """Fit the weight, the biases and the score of an absent prototype by likelihood.

    Each set of dev counts by its weight, whatever its size. A sense's bias is a linear function of
    its row of `traits`.
    """
    cases = [(c, weights[name] / len(of_set)) for name, of_set in choices.items() for c in of_set]
    shape = len(cases), max(len(choice.senses) for choice, _ in cases)
    log_probabilities, cosines = np.full(shape, -1e4), np.zeros(shape)
    rows, is_right = np.full(shape, -1), np.zeros(shape, bool)
    row_of = {sense: row for row, sense in enumerate(prototypes.senses)}
    for k, (choice, _) in enumerate(cases):
        count = len(choice.senses)
        log_probabilities[k, :count], is_right[k, :count] = (
            choice.log_probabilities,
            choice.is_right,
        )
        cosines[k, :count] = prototypes.scores(choice.context, choice.senses)
        rows[k, :count] = [row_of.get(sense, -1) for sense in choice.senses]
    case_weights, has_prototype = np.array([weight for _, weight in cases]), rows >= 0

    def loss(parameters: Floats) -> float:
        log_trust, weight, absent, *of_traits = parameters
        likeness = np.where(has_prototype, weight * cosines + (traits @ of_traits)[rows], -1e3)
        likeness = np.where(has_prototype, likeness, likeness.max(1, keepdims=True) + absent)
        chances = np.exp(log_softmax(np.exp(log_trust) * (log_probabilities + likeness), axis=1))
        return float(-case_weights @ np.log((chances * is_right).sum(1) + 1e-4))

    _, weight, absent, *of_traits = minimize(loss, [0, 10, -2, *np.zeros(traits.shape[1])]).x
    biases = (traits @ of_traits).astype(np.float32)
    return replace(prototypes, biases=biases, weight=float(weight), absent=float(absent))
