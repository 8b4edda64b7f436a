"""A linear-chain CRF on the hashed weights: its transitions, its loss and its gradient."""

from functools import cache

import numpy as np

from whodid.core.arrays import Doubles, Hashes, Ints, bounds
from whodid.inference.chain import chain_marginals
from whodid.learn.features.featurizer import Features
from whodid.learn.features.murmur import joined
from whodid.learn.features.program import hash_text
from whodid.learn.sparse import Gradient
from whodid.learn.weights import NEGLIGIBLE_GRADIENT, Weights, gradient_of


@cache
def _hashes_of_previous(labels: int) -> Hashes:
    previous = np.array([hash_text(str(label)) for label in range(labels)], np.uint32)
    return joined(previous, np.full(labels, hash_text("transition"), np.uint32))


def _transition_features(labels: int, copies: int) -> Features:
    """Make a row for each previous label, with that label as its only feature.

    The rows are repeated `copies` times.
    """
    hashes = np.tile(_hashes_of_previous(labels), copies)
    return Features.of_rows(hashes, np.arange(len(hashes) + 1))


def transitions(weights: Weights, width: int) -> Doubles:
    """Return the scores [label, next label]. An extra label marks the chain's start and end."""
    return weights.score(_transition_features(width + 1, 1), width + 1).astype(np.float64)


def chain_loss(
    weights: Weights,
    features: Features,
    lengths: Ints,
    gold: Ints,
    *,
    width: int,
    kept: float = 1.0,
    least: float = NEGLIGIBLE_GRADIENT,
) -> tuple[float, list[Gradient]]:
    """Return the negative log likelihood of the `gold` labels, and its gradient.

    `gold` holds the labels of all the chains, concatenated.

    `kept` is the share of features that dropout left. Transitions are never dropped, so they are
    scaled by it, to count here as they will in the finished weights.
    """
    emission, transition = weights.score(features, width), transitions(weights, width) * kept
    totals, label_gradients, step_gradients = chain_marginals(emission, transition, lengths)
    places, starts = np.arange(len(gold)), bounds(lengths)
    before, after = np.insert(gold, starts[:-1], width), np.insert(gold, starts[1:], width)
    label_gradients[places, gold] -= 1
    chains = np.repeat(np.arange(len(lengths)), lengths + 1)
    np.subtract.at(step_gradients, (chains, before, after), 1)
    loss = totals.sum() - emission[places, gold].sum() - transition[before, after].sum()
    steps = _transition_features(width + 1, len(lengths))
    return float(loss), [
        gradient_of(features, label_gradients, least),
        gradient_of(steps, step_gradients.reshape(-1, width + 1) * kept, least),
    ]
