"""What the names network's two trainings share: documents with their vectors, and the loop."""

import logging
import random
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import whodid
from rebuild.coreference import Document
from whodid.core.arrays import Floats, bounds
from whodid.tasks.names.network import Described, Found, NamesNetwork

Step = Callable[[torch.nn.Module], Tensor]  # gives a network's loss on one batch


class Encoded(NamedTuple):
    document: Document
    vectors: list[Floats]  # of each sentence

    def found_by(self, network: NamesNetwork) -> tuple[list[Found], Described]:
        sentences = [sentence.words for sentence in self.document.sentences]
        return network.find(sentences, self.vectors, [0] * len(sentences))


def encoded(documents: Iterable[Document], model: whodid.Model, cache: Path) -> list[Encoded]:
    listed, file = list(documents), cache.with_suffix(".npy")
    sentences = [sentence for document in listed for sentence in document.sentences]
    if not file.exists():
        rows = [vectors.astype(np.float16) for vectors in vectors_of(sentences, model)]
        np.save(cache.with_suffix(".part.npy"), np.concatenate(rows))
        cache.with_suffix(".part.npy").rename(file)
    vectors, starts = np.load(file).astype(np.float32), bounds([len(s.words) for s in sentences])
    of_sentence = (vectors[start:end] for start, end in pairwise(starts))
    return [Encoded(each, [next(of_sentence) for _ in each.sentences]) for each in listed]


def vectors_of(sentences: Sequence[whodid.Sentence], model: whodid.Model) -> Iterable[Floats]:
    for first in range(0, len(sentences), 2000):
        yield from model.vectors(sentences[first : first + 2000])


def fit(network: torch.nn.Module, steps: Sequence[Step], epochs: int, rate: float = 2e-3) -> None:
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    rates = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, epochs * len(steps), pct_start=0.05
    )
    rng = random.Random(torch.randint(2**31, ()).item())
    network.train()
    for epoch in range(epochs):
        total = 0.0
        for step in rng.sample(steps, len(steps)):
            (loss := step(network)).backward()
            optimizer.step()
            optimizer.zero_grad()
            rates.step()
            total += loss.item()
        logging.info("Epoch %d of %d: loss %.2f", epoch + 1, epochs, total / len(steps))
