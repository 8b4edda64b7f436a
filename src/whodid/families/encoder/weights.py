"""A network's weights, stored once under their PyTorch names, for labelling and for training on.

A large matrix is held as `NAME.values` in int8, with `NAME.scales` for its rows. A delta leaves out
what its base encoder has, and holds the factors `NAME.up` and `NAME.down` to add to a matrix.
A matrix that has a `NAME.balance` is multiplied by that before it is quantized.
"""

import hashlib
import json
import logging
import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file

from whodid.core.arrays import Floats
from whodid.core.stored import Stored, checked_strings
from whodid.learn.encoders.hub import Base
from whodid.runtime.files import replacing
from whodid.runtime.paths import home
from whodid.runtime.progress import track
from whodid.runtime.storage import FAULTS

logger = logging.getLogger(__name__)

Arrays = dict[str, NDArray[Any]]
# What a graph takes: each weight's name, and the greatest of its int8 values, or 0 for floats.
Wanted = list[tuple[str, int]]

TABLE_LEVELS = 127
MATRIX_LEVELS = 63  # eight bits overflow on x86 processors without VNNI instructions
_ROWS_AT_A_TIME = 4096
_TYPES = {"I8": "i1", "F16": "<f2", "F32": "<f4"}
_NOT_INTACT = (
    "%s is damaged or has no checksum, so the weights are merged again, which is slow. "
    "Repair it with 'whodid download' and the model's name or folder."
)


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
        held = arrays[f"{name}.values"].astype(np.float32)
        held *= arrays[f"{name}.scales"]
        if (balance := arrays.get(f"{name}.balance")) is not None:
            held /= balance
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
        arrays, unmerged = self._own(), []
        if self.base is not None:
            for file, wanted in self._merged_parts().items():
                if (merged := _read_merged(file)) is not None:
                    arrays |= merged
                    continue
                unmerged += wanted
                if file.exists():
                    logger.warning(_NOT_INTACT, file)
            if unmerged:
                arrays |= self._merged(arrays, self.base.on_disk(), unmerged)
        return _as_wanted(arrays, self.of_encoder), _as_wanted(arrays, self.of_scorer)

    def for_training(self) -> Iterator[tuple[str, Floats]]:
        """Its own weights in full precision, with a delta's factors apart from their matrices."""
        own = self._own()
        for name in own:
            if not name.endswith(".scales"):
                yield name.removesuffix(".values"), floats(own, name.removesuffix(".values"))

    @property
    def rank(self) -> int | None:
        """Of its delta, if it is one."""
        return next((len(a) for k, a in self._own().items() if k.endswith(".down.values")), None)

    @property
    def is_here(self) -> bool:
        if self.base is None:
            return True
        has_weights = self.base.file.is_file() or all(map(Path.is_file, self._merged_parts()))
        return has_weights and (not (file := self.base.tokenizer_file) or file.is_file())

    def download(self) -> None:
        """Fetch a delta's base, and keep them merged and quantized, so that loading is quick.

        Whatever is here already is verified, and replaced if it is damaged.
        """
        if self.base is None:
            return
        self.base.fetch()
        for file, wanted in self._merged_parts().items():
            if _read_merged(file) is None:
                _write_merged(file, self._merged(self._own(), self.base.file, wanted))

    def _merged_parts(self) -> dict[Path, Wanted]:
        """The tables, which no delta changes and so all of one base share; and the rest."""
        names = self.base_names or {}
        tables = [(k, levels) for k, levels in self.of_encoder if levels == TABLE_LEVELS]
        tables = [pair for pair in tables if pair[0] in names]
        rest = [pair for pair in self.of_encoder if pair not in tables]

        def file(wanted: Wanted, delta: bytes) -> Path:
            source = (
                self.base and self.base.sha256,
                [(*pair, names.get(pair[0])) for pair in wanted],
            )
            digest = hashlib.sha256(delta + repr(source).encode())
            return home() / "merged" / f"{digest.hexdigest()[:32]}.safetensors"

        return {file(tables, b""): tables, file(rest, self.packed): rest}

    def _own(self) -> Arrays:
        """Return read-only views of `packed`. The safetensors library would copy all of them."""
        first = 8 + int.from_bytes(self.packed[:8], "little")  # A header of JSON comes before.
        try:
            return {
                name: np.frombuffer(
                    self.packed,
                    _TYPES[tensor["dtype"]],
                    math.prod(tensor["shape"]),
                    first + tensor["data_offsets"][0],
                ).reshape(tensor["shape"])
                for name, tensor in json.loads(self.packed[8:first]).items()
            }
        except FAULTS as error:
            raise ValueError(f"its weights cannot be read: {error}") from None

    def _merged(self, delta: Arrays, base: Path, wanted: Wanted) -> Arrays:
        """Add a delta to the weights in the verified file `base`, and quantize the sums."""
        merged: Arrays = {}
        for name, levels in track(wanted, "Merging", len(wanted)):
            if _holds(delta, name):
                continue
            key, module = (self.base_names or {})[name], name.removesuffix(".weight")
            if levels == TABLE_LEVELS:
                merged |= _quantized_table(name, base, key)
                continue
            weight = _read_weight(base, key)
            if _holds(delta, f"{module}.up"):
                weight += floats(delta, f"{module}.up") @ floats(delta, f"{module}.down")
            merged |= quantized(name, weight, levels, delta) if levels else {name: weight}
        return merged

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


def _read_weight(base: Path, key: str, rows: slice | None = None) -> Floats:
    """Read one weight. The file is opened for each, since its pages take memory until it closes."""
    import ml_dtypes  # noqa: F401 (importing it gives NumPy the type bfloat16)

    with safe_open(base, "np") as file:
        weight = file.get_tensor(key) if rows is None else file.get_slice(key)[rows]
        return np.asarray(weight, np.float32)


def _quantized_table(name: str, base: Path, key: str) -> Arrays:
    """Quantize an embedding table in blocks of rows, since it may be most of its encoder."""
    with safe_open(base, "np") as file:
        height, width = file.get_slice(key).get_shape()
    table: Arrays = {
        f"{name}.values": np.empty((height, width), np.int8),
        f"{name}.scales": np.empty((height, 1), np.float32),
    }
    for first in range(0, height, _ROWS_AT_A_TIME):
        rows = slice(first, min(first + _ROWS_AT_A_TIME, height))
        for part, block in quantized(name, _read_weight(base, key, rows), TABLE_LEVELS, {}).items():
            table[part][rows] = block
    return table


def _write_merged(file: Path, arrays: Arrays) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as scratch:
        save_file(arrays, scratch, metadata={"crc32": _checksum(arrays)})


def _read_merged(file: Path) -> Arrays | None:
    """Return the merged weights, or None if the file is missing or fails its checksum."""
    try:
        with safe_open(file, "np") as opened:
            expected = (opened.metadata() or {}).get("crc32")
        arrays = load_file(file)
    except (SafetensorError, OSError):
        return None
    return arrays if _checksum(arrays) == expected else None


def _checksum(arrays: Arrays) -> str:
    """Return a CRC-32 of the arrays. It guards against accidents only, but every load pays it."""
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name} {array.dtype} {array.shape}".encode(), checksum)
        checksum = zlib.crc32(array.data, checksum)
    return f"{checksum:08x}"


def _as_wanted(arrays: Arrays, wanted: Wanted) -> Arrays:
    found: Arrays = {}
    for name, levels in wanted:
        if levels:
            found |= {key: arrays[key] for key in (f"{name}.values", f"{name}.scales")}
        else:
            found[name] = floats(arrays, name)
    return found
