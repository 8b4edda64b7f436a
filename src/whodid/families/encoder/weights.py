"""A network's weights, stored once under their PyTorch names, for labelling and for training on.

A large matrix is held as `NAME.values` in int8, with `NAME.scales` for its rows. A delta leaves out
what its base encoder has, and holds the factors `NAME.up` and `NAME.down` to add to a matrix.
A matrix that has a `NAME.balance` is multiplied by that before it is quantized.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load, load_file, save_file

from whodid.core.arrays import Floats
from whodid.core.errors import Place, WhodidError
from whodid.core.stored import Stored, checked_strings
from whodid.learn.encoders.hub import Base
from whodid.runtime.files import replacing
from whodid.runtime.paths import home
from whodid.runtime.progress import track

Arrays = dict[str, NDArray[Any]]
# What a graph takes: each weight's name, and the greatest of its int8 values, or 0 for floats.
Wanted = list[tuple[str, int]]

TABLE_LEVELS = 127
MATRIX_LEVELS = 63  # eight bits overflow on x86 processors without VNNI instructions
_ROWS_AT_A_TIME = 4096


def quantized(name: str, matrix: Floats, levels: int, others: Arrays) -> Arrays:
    """`others` may hold its balance."""
    if (balance := others.get(f"{name}.balance")) is not None:
        matrix = matrix * balance
    values, scales = np.empty(matrix.shape, np.int8), np.empty((len(matrix), 1), np.float32)
    for first in range(0, len(matrix), _ROWS_AT_A_TIME):
        rows = slice(first, first + _ROWS_AT_A_TIME)
        scales[rows] = np.maximum(np.abs(matrix[rows]).max(1, keepdims=True), 1e-12) / levels
        values[rows] = np.rint(matrix[rows] / scales[rows])
    return {f"{name}.values": values, f"{name}.scales": scales}


def floats(arrays: Mapping[str, NDArray[Any]], name: str) -> Floats:
    if (held := arrays.get(name)) is None:
        held = (
            arrays[f"{name}.values"] * arrays[f"{name}.scales"] / arrays.get(f"{name}.balance", 1)
        )
    return np.ascontiguousarray(held, np.float32)


def _holds(arrays: Mapping[str, object], name: str) -> bool:
    return name in arrays or f"{name}.values" in arrays


@dataclass(frozen=True)
class Weights:
    packed: bytes  # as safetensors
    config: str  # the encoder's shape, as JSON
    of_encoder: Wanted
    of_scorer: Wanted
    base: Base | None = None
    base_names: Mapping[str, str] | None = None  # what the base calls each weight that it supplies

    def for_graphs(self) -> tuple[Arrays, Arrays]:
        """The encoder's and the scorer's. A delta that was not merged ahead is merged now."""
        own = self._own()
        if self.base is not None:
            own |= self._read_merged() if self.is_merged else self._merged(own, self.base)
        return _as_wanted(own, self.of_encoder), _as_wanted(own, self.of_scorer)

    def for_training(self) -> Iterator[tuple[str, Floats]]:
        """Every weight in full precision, with a delta's factors apart from their matrices."""
        own = self._own()
        for name in own:
            if not name.endswith(".scales"):
                yield name.removesuffix(".values"), floats(own, name.removesuffix(".values"))
        if self.base is not None:
            with self._reading(self.base) as read:
                yield from ((name, read(name)) for name in self.base_names or ())

    @property
    def rank(self) -> int | None:
        """Of its delta, if it is one."""
        return next((len(a) for k, a in self._own().items() if k.endswith(".down.values")), None)

    @property
    def merged_file(self) -> Path:
        digest = hashlib.sha256(self.packed + repr((self.base, self.of_encoder)).encode())
        return home() / "merged" / f"{digest.hexdigest()[:32]}.safetensors"

    @property
    def is_merged(self) -> bool:
        return self.merged_file.is_file()

    @property
    def is_here(self) -> bool:
        return self.base is None or self.is_merged or self.base.file.is_file()

    def download(self) -> None:
        """Fetch a delta's base, and keep them merged and quantized, so that loading is quick."""
        if self.base is None:
            return
        if not self.base.file.is_file():
            self.base.fetch()
        if self.is_merged:
            return
        merged = self._merged(self._own(), self.base)
        self.merged_file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.merged_file) as scratch:
            save_file(merged, scratch)

    def _own(self) -> Arrays:
        try:
            return load(self.packed)
        except SafetensorError as error:
            raise ValueError(f"its weights cannot be read: {error}") from None

    def _read_merged(self) -> Arrays:
        try:
            return load_file(self.merged_file)
        except (SafetensorError, OSError) as error:
            cause = f"these merged weights cannot be read ({error})"
            raise WhodidError(cause, "Delete them", Place(str(self.merged_file))) from None

    def _merged(self, own: Arrays, base: Base) -> Arrays:
        merged: Arrays = {}
        with self._reading(base) as read:
            for name, levels in track(self.of_encoder, "Merging", len(self.of_encoder)):
                if not _holds(own, name):
                    weight, module = read(name), name.removesuffix(".weight")
                    if _holds(own, f"{module}.up"):
                        weight += floats(own, f"{module}.up") @ floats(own, f"{module}.down")
                    merged |= quantized(name, weight, levels, own) if levels else {name: weight}
        return merged

    @contextmanager
    def _reading(self, base: Base) -> Iterator[Callable[[str], Floats]]:
        names = self.base_names or {}
        try:
            with safe_open(base.on_disk(), "np") as file:
                yield lambda name: np.asarray(file.get_tensor(names[name]), np.float32)
        except SafetensorError as error:
            cause = f"this encoder cannot be read ({error})"
            raise WhodidError(cause, "Delete it", Place(str(base.file))) from None

    def store(self) -> Stored:
        return {
            "packed": self.packed,
            "config": self.config,
            "encoder": self.of_encoder,
            "scorer": self.of_scorer,
            "base": self.base and self.base.store(),
            "base_names": list((self.base_names or {}).items()),
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        encoder, scorer = (
            [(str(name), min(int(levels), TABLE_LEVELS)) for name, levels in stored[graph]]
            for graph in ("encoder", "scorer")
        )
        names = dict(map(checked_strings, stored["base_names"]))  # type: ignore[arg-type, var-annotated]
        base = stored["base"] and Base.restore(stored["base"])
        return cls(stored["packed"], stored["config"], encoder, scorer, base, names)


def _as_wanted(arrays: Arrays, wanted: Wanted) -> Arrays:
    found: Arrays = {}
    for name, levels in wanted:
        if levels:
            found |= {key: arrays[key] for key in (f"{name}.values", f"{name}.scales")}
        else:
            found[name] = floats(arrays, name)
    return found
