"""Holding sentences out of the training data, for tuning."""

from collections.abc import Sequence

from whodid.core.sentence import Sentence
from whodid.roles.gaps import is_one_sided
from whodid.syntax.jackknife import assign_folds

_FOLDS = 10
_FEWEST_FRAMES = 30  # fewer would tune on noise


def held_out_slice(
    sentences: Sequence[Sentence], fewest_frames: int = _FEWEST_FRAMES
) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and a tenth in whole documents; or everything and nothing, for a tiny corpus."""
    parts: tuple[list[Sentence], list[Sentence]] = [], []
    for sentence, fold in zip(sentences, assign_folds(sentences, _FOLDS), strict=True):
        parts[fold == _FOLDS - 1].append(sentence)
    usable = (
        sum(not is_one_sided(frame, len(s.words)) for s in part for frame in s.frames or ())
        for part in parts
    )
    if min(usable) < fewest_frames:
        return list(sentences), []
    return parts
