"""Tune thresholds and calibration on held-out sentences, using the exported int8 network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from whodid.core.arrays import Bools, Scores, bounds
from whodid.core.sentence import Sentence
from whodid.families.encoder.calibration import Calibration, Outcomes
from whodid.families.encoder.examples import cut_to_window
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.roles.decoder import seldom_repeats_core_roles
from whodid.roles.layout import GoldRoles
from whodid.roles.partial_labels import LabelPropensity, two_sided_only
from whodid.runtime.progress import track

_PREDICATE_THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3)  # a tie keeps the earlier
# The best threshold on twenty sentences is mostly chance, so it is drawn towards a prior. That is
# low, because a network that has learnt from few sentences is too sure that a word has no role.
_PRIOR_THRESHOLD, _ARGUMENTS_WORTH_THE_PRIOR = 0.22, 500
_SENTENCES_AT_ONCE = 256  # so that those of one length can share the encoder's calls


def _in_groups(sentences: Sequence[Sentence], task: str) -> Iterator[Sequence[Sentence]]:
    starts = range(0, len(sentences), _SENTENCES_AT_ONCE)
    return (sentences[at : at + _SENTENCES_AT_ONCE] for at in track(starts, task, len(starts)))


def calibrated(labeller: EncoderLabeller, dev: Sequence[Sentence]) -> EncoderLabeller:
    """Return the labeller with calibrations fitted for given predicates and for found ones."""
    dev = two_sided_only(dev)
    labeller = replace(labeller, when_given=Calibration(), when_found=Calibration())
    bare = [Sentence(sentence.words) for sentence in dev]
    given, found = (
        Outcomes.of(dev, chain(*map(labeller.annotate, _in_groups(inputs, "Calibrating"))))
        for inputs in (dev, bare)
    )
    return replace(labeller, when_given=Calibration.fit(given), when_found=Calibration.fit(found))


def with_thresholds(
    labeller: EncoderLabeller, dev: Sequence[Sentence], unique: bool | None
) -> EncoderLabeller:
    """Return the labeller with the role and predicate thresholds that score best on `dev`."""
    network, decoder, dev = labeller.network, labeller.decoder, two_sided_only(dev)
    word_probabilities, is_predicate, role_marginals, roles, sizes = [], [], [], [], []
    label_propensity = LabelPropensity.of(
        dev, replace(decoder, unique=seldom_repeats_core_roles(dev))
    )
    for group in _in_groups(dev, "Tuning"):
        windows = [
            (w, cut_to_window(s, w)) for s in group for w in network.splitter.windows(s.words)
        ]
        encodings = network.encode([part.words for _, part in windows])
        for (window, part), encoded in zip(windows, encodings, strict=True):
            predicates = [frame.predicate.index for frame in part.frames or ()]
            # A partial sentence has no word that is known not to be a predicate.
            core = np.array(() if part.partial else window.core, np.int64) - window.words.start
            word_probabilities.append(encoded.predicate[core])
            is_predicate.append(np.isin(core, predicates))
            probabilities = network.score([(encoded, predicates)])[0].role.reshape(
                -1, len(decoder.roles) + 1
            )
            role_marginals.append(label_propensity.partial_labels(part).masked(probabilities))
            roles.append(GoldRoles.of(part, decoder.label_of).with_heads(probabilities, None))
            sizes += [len(part.words)] * len(predicates)
    gold = np.concatenate(roles)
    tuned = decoder.tuned(np.concatenate(role_marginals), bounds(sizes), gold, unique=unique)
    trust = np.count_nonzero(gold) / (np.count_nonzero(gold) + _ARGUMENTS_WORTH_THE_PRIOR)
    threshold = round(float(trust * tuned.threshold + (1 - trust) * _PRIOR_THRESHOLD), 2)
    return replace(
        labeller,
        decoder=replace(tuned, threshold=threshold),
        predicate_threshold=_best_threshold(
            np.concatenate(word_probabilities),
            np.concatenate(is_predicate),
            labeller.predicate_threshold,
        ),
    )


def _best_threshold(probability: Scores, gold: Bools, expected: float) -> float:
    """Return the threshold with the best F1, among candidates whose odds centre on `expected`."""

    def f1(threshold: float) -> float:
        found = probability > threshold
        return 2 * int((found & gold).sum()) / max(int(found.sum() + gold.sum()), 1)

    centred = [
        t * expected / (t * expected + (1 - t) * (1 - expected)) for t in _PREDICATE_THRESHOLDS
    ]
    return max(centred, key=f1)
