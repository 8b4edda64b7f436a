"""Choosing the sentences that resolve the most uncertainty for each predicate labelled.

A sentence's uncertainty is filed under topics, like its predicate's word. A topic counts more the
more predicates share it, and for less each time that a chosen sentence covers it. Gains only ever
fall, so the greedy choice need not weigh every sentence again at each step.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Scores
from whodid.roles.stages import RoleMarginals

_FARTHEST = 4  # words from the predicate; beyond it, distances are alike
# A word has its own topics if it has this share of its frame's greatest uncertainty.
_LEAST_SHARE = 0.1


class Uncertainty(NamedTuple):
    """The model's uncertainty about one sentence, by topic."""

    # This is the uncertainty of each topic, per predicate to be labelled.
    amounts: dict[Hashable, float]
    topics: list[Hashable]  # each as often as it has predicates that raise it


def closeness(probability: Scores) -> Scores:
    """Return 1 where the two likeliest labels tie, and 0 where one is certain.

    Entropy would favour words about which the model knows nothing, and those are rare words.
    """
    second, first = np.partition(probability, -2, axis=1)[:, -2:].T
    close: Scores = (1 - first + second) ** 2
    return close


def uncertainty_of(words: Sequence[str], marginals: Sequence[RoleMarginals]) -> Uncertainty:
    amounts: dict[Hashable, float] = defaultdict(float)
    topics: list[Hashable] = []
    for predicate, heads, probability in marginals:
        # Otherwise a long sentence wins by its many words that are probably no argument.
        uncertainty = closeness(probability) / (math.sqrt(len(words)) * len(marginals))
        filed: list[tuple[Hashable, float]] = [(words[predicate].lower(), float(uncertainty.sum()))]
        for row in np.flatnonzero(uncertainty > _LEAST_SHARE * uncertainty.max(initial=0)).tolist():
            head, role = int(heads[row]), int(probability[row, 1:].argmax())
            distance = max(-_FARTHEST, min(head - predicate, _FARTHEST))
            filed.append(((words[head].lower(), distance < 0), float(uncertainty[row])))
            filed.append(((role, distance), float(uncertainty[row])))
        for topic, amount in filed:
            amounts[topic] += amount
        topics += {topic for topic, _ in filed}
    return Uncertainty(amounts, topics)


def choose(uncertainties: Sequence[Uncertainty], count: int) -> list[int]:
    """Return the indices of the best `count` sentences, best first. Ties go to the earlier."""
    shared = Counter(topic for uncertainty in uncertainties for topic in uncertainty.topics)
    covered: Counter[Hashable] = Counter()

    def ranked(index: int) -> tuple[float, int]:
        amounts = uncertainties[index].amounts.items()
        return -sum(x * math.sqrt(shared[k]) / (1 + covered[k]) for k, x in amounts), index

    waiting = sorted(map(ranked, range(len(uncertainties))))
    chosen: list[int] = []
    while waiting and len(chosen) < count:
        stale = heapq.heappop(waiting)
        if (fresh := ranked(stale[1])) == stale:
            chosen.append(stale[1])
            covered.update(uncertainties[stale[1]].amounts.keys())
        else:
            heapq.heappush(waiting, fresh)
    return chosen
