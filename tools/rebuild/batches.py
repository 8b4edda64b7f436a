"""Batches that are made ahead, on every core, so that a GPU need not wait for Python.

A stage of batches has a file for each part of its sentences. Models that split words alike can
all be trained from one such stage.
"""

import pickle
import random
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from rebuild.noise import noisy
from rebuild.running import in_parallel
from whodid import Sentence
from whodid.families.encoder.examples import Batch, Example, Vocabulary, group_by_length
from whodid.runtime.files import replacing

FINISH = "finish"  # the parts whose names begin so are kept for the last steps
_SIZE = "pieces.txt"
_READ_AHEAD = 16

Part = Callable[[random.Random], Iterable[Sentence]]


def write_batches(
    folder: Path,
    parts: dict[str, Part],
    vocabulary: Vocabulary,
    pieces: int,
    examples_of: Callable[[Vocabulary, Iterable[Sentence]], Iterable[Example]],
    batch_of: Callable[[Sequence[Example]], Any],
) -> None:
    """Add noise to each part's sentences, and write them in batches of about `pieces` pieces."""

    def write_part(name: str) -> None:
        rng = random.Random(name)
        examples = list(examples_of(vocabulary, (noisy(s, rng) for s in parts[name](rng))))
        groups = group_by_length(examples, pieces, np.random.default_rng(0))
        with replacing(folder / f"{name}.batches") as scratch:
            scratch.write_bytes(pickle.dumps([_packed(batch_of(group)) for group in groups]))

    (folder / _SIZE).write_text(str(pieces))
    in_parallel(write_part, [name for name in parts if not (folder / f"{name}.batches").exists()])


def gold_batch(examples: Sequence[Example]) -> Batch:
    return Batch.of(examples)._replace(sentences=())


def _with_arrays(value: Any, change: Callable[[np.ndarray], np.ndarray]) -> Any:
    """Apply `change` to each array of integers in some nested named tuples."""
    if isinstance(value, np.ndarray):
        return change(value) if value.dtype.kind == "i" else value
    return type(value)(*(_with_arrays(part, change) for part in value)) if value else value


def _narrowed(array: np.ndarray) -> np.ndarray:
    return array.astype(np.int16 if np.abs(array).max(initial=0) < 1 << 15 else np.int32)


def _packed(batch: Any) -> bytes:
    return zlib.compress(pickle.dumps(_with_arrays(batch, _narrowed)), 1)


def _unpacked(packed: bytes) -> Any:
    return _with_arrays(pickle.loads(zlib.decompress(packed)), lambda a: a.astype(np.int64))


class Course:
    """The batches of a stage in the order of training: passes over them, and then the finish."""

    def __init__(self, stage: Path, steps: int, finishing_share: float, seed: int) -> None:
        self.pieces = int((stage / _SIZE).read_text())
        main: list[bytes] = []
        finish: list[bytes] = []
        for file in sorted(stage.glob("*.batches")):
            (finish if file.name.startswith(FINISH) else main).extend(
                pickle.loads(file.read_bytes())
            )
        finishing_steps, rng = round(steps * finishing_share), random.Random(seed)
        self.passes = (steps - finishing_steps) / len(main)
        self._order = [
            *_shuffled_passes(main, steps - finishing_steps, rng),
            *_shuffled_passes(finish, finishing_steps, rng),
        ]

    def batches_of(self, steps: range) -> Iterator[Any]:
        with ThreadPoolExecutor(1) as reader:
            waiting = [reader.submit(_unpacked, self._order[step]) for step in steps[:_READ_AHEAD]]
            for step in steps[_READ_AHEAD:]:
                waiting.append(reader.submit(_unpacked, self._order[step]))
                yield waiting.pop(0).result()
            yield from (future.result() for future in waiting)


def _shuffled_passes(batches: list[bytes], wanted: int, rng: random.Random) -> Iterator[bytes]:
    if wanted and not batches:
        raise ValueError("the stage has no batches for this part of the schedule")
    return islice(chain.from_iterable(rng.sample(batches, len(batches)) for _ in count()), wanted)
