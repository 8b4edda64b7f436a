"""Thresholds and calibration, set on held-out sentences with the exported int8 network itself."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from whodid.core.arrays import Bools, Scores, bounds
from whodid.core.progress import track
from whodid.core.sentence import Sentence
from whodid.neural.calibration import Calibration, Outcomes
from whodid.neural.examples import cut_to_window
from whodid.neural.labeller import EncoderLabeller
from whodid.roles.layout import GoldRoles

_PREDICATE_THRESHOLDS = (0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.3)  # a tie keeps the earlier


def tuned(
    labeller: EncoderLabeller, dev: Sequence[Sentence], *, unique_roles: bool | None
) -> EncoderLabeller:
    labeller = _with_thresholds(labeller, dev, unique_roles)
    bare = [Sentence(sentence.words) for sentence in dev]
    given, found = (
        Outcomes.of(
            dev, (labeller.annotate([s])[0] for s in track(inputs, "Calibrating", len(dev)))
        )
        for inputs in (dev, bare)
    )
    return replace(labeller, when_given=Calibration.fit(given), when_found=Calibration.fit(found))


def _with_thresholds(
    labeller: EncoderLabeller, dev: Sequence[Sentence], unique: bool | None
) -> EncoderLabeller:
    network, decoder = labeller.network, labeller.decoder
    word_chances, is_predicate, role_chances, roles, sizes = [], [], [], [], []
    for sentence in track(dev, "Tuning", len(dev)):
        for window in network.splitter.windows(sentence.words):
            part = cut_to_window(sentence, window)
            predicates = [frame.predicate.index for frame in part.frames or ()]
            core = np.array(window.core) - window.words.start
            encoded = network.encode(part.words)
            word_chances.append(encoded.predicate[core])
            is_predicate.append(np.isin(core, predicates))
            chances = network.score(encoded, predicates).role.reshape(-1, len(decoder.roles) + 1)
            role_chances.append(chances)
            roles.append(GoldRoles.of(part, decoder.label_of).with_heads(chances, None))
            sizes += [len(part.words)] * len(predicates)
    return replace(
        labeller,
        decoder=decoder.tuned(
            np.concatenate(role_chances), bounds(sizes), np.concatenate(roles), unique=unique
        ),
        predicate_threshold=_best_threshold(
            np.concatenate(word_chances), np.concatenate(is_predicate)
        ),
    )


def _best_threshold(chance: Scores, gold: Bools) -> float:
    def f1(threshold: float) -> float:
        found = chance > threshold
        return 2 * int((found & gold).sum()) / max(int(found.sum() + gold.sum()), 1)

    return max(_PREDICATE_THRESHOLDS, key=f1)
