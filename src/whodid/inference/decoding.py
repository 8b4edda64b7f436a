"""From role marginals to decisions. NumPy only, so that it needs no compiling."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import add

import numpy as np

from whodid.core.arrays import Bools, Ints, Scores
from whodid.core.sentence import Span
from whodid.inference.roles import NO_ROLE


def choose_roles(probability: Scores, frames: Ints, threshold: float, unique: Bools) -> Ints:
    """The labels that maximize the sum of (probability - threshold) over the roles given out.

    `probability` is [pair, label], and `frames` bounds each predicate's pairs. A label that is
    `unique` goes to at most one word of a frame. This objective is the one that maximizes
    expected F1, at a threshold of half that F1 if the marginals are calibrated.
    """
    labels = np.zeros(len(probability), np.int64)
    if probability.shape[1] == 1:
        return labels
    open_pairs = np.flatnonzero(1 - probability[:, NO_ROLE] > threshold)
    gain = probability[open_pairs].astype(np.float64) - threshold
    gain[:, NO_ROLE] = 0
    choice = gain.argmax(1)
    frame_of = np.searchsorted(frames, open_pairs, side="right")
    claims = np.sort((frame_of * len(unique) + choice)[unique[choice]])
    if len(repeated := claims[1:][claims[1:] == claims[:-1]]):
        contested = np.isin(frame_of, repeated // len(unique))
        choice[contested] = _assign(gain[contested], frame_of[contested], unique)
    labels[open_pairs] = choice
    return labels


def _assign(gain: Scores, frame_of: Ints, unique: Bools) -> Ints:
    """Match each frame's words to unique labels; one left over takes its best other, or none."""
    choice: Ints = np.where(unique, -np.inf, gain).argmax(1)
    labels = np.flatnonzero(unique)
    advantage = np.maximum(gain[:, labels] - np.take_along_axis(gain, choice[:, None], 1), 0)
    firsts, columns = np.flatnonzero(np.diff(frame_of, prepend=-1)), np.arange(len(labels))
    matches = []
    for first, end in pairwise([*firsts.tolist(), None]):
        words, taken = advantage[first:end].argmax(0), columns  # each label's keenest word
        winners = words[advantage[first:end].any(0)].tolist()
        if len(set(winners)) < len(winners):  # one word would get two labels
            from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

            words, taken = linear_sum_assignment(advantage[first:end], maximize=True)
        matches.append((first + words, taken))
    words, taken = map(np.concatenate, zip(*matches, strict=True))
    won = advantage[words, taken] > 0
    choice[words[won]] = labels[taken[won]]
    return choice


def choose_spans(
    start: Sequence[list[float]],
    end: Sequence[list[float]],
    heads: Sequence[int],
    predicate: int,
    particles: Iterable[int] = (),
) -> list[Span]:
    """The best spans for one frame's arguments: each holds its head, and no two overlap.

    `start[k][w]` and `end[k][w]` score word w as the first and the last word of argument k, whose
    heads are distinct and ascending. No span holds a particle or the predicate, save a
    self-argument, which is that word alone. The spans are half-open. The scores are lists, since
    a frame has too few for NumPy to repay its calls.
    """
    if not heads:
        return []
    firsts, stops = list(heads), [head + 1 for head in heads]
    # Each gap between neighbouring anchors is shared out independently of the others.
    others = [(head, k) for k, head in enumerate(heads) if head != predicate]
    walls = [(word, -1) for word in (-1, predicate, *particles, len(start[0]))]
    for (low, left), (high, right) in pairwise(sorted(walls + others)):
        if high - low < 2:
            continue
        if right >= 0:
            scores = start[right][low + 1 : high + 1]
            if left >= 0:
                scores = list(map(add, scores, accumulate(end[left][low:high], max)))
            firsts[right] = high = low + 1 + scores.index(max(scores))
        if left >= 0:
            scores = end[left][low:high]
            stops[left] = low + 1 + scores.index(max(scores))
    return list(zip(firsts, stops, strict=True))
