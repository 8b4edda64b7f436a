"""Candidates with random features, for testing a classifier or the reranker alone."""

import numpy as np

from whodid.core.arrays import bounds
from whodid.families.constituents.candidates import Candidates


def random_candidates(rng, sizes, templates=3, values=4):
    """Frames of these sizes, whose candidates are words on both sides of word 2."""
    words = np.concatenate([np.delete(np.arange(size + 3), 2)[:size] for size in sizes])
    known = rng.integers(1, 2**32, (values, templates), dtype=np.uint32)
    hashes = known[rng.integers(values, size=(len(words), templates)), np.arange(templates)]
    count = len(sizes)
    spans = np.c_[words, words + 1]
    return Candidates([None] * count, np.full(count, 2), bounds(sizes), words, spans, hashes)
