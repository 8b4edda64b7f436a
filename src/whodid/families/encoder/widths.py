"""The sizes of a scorer's layers, which each model stores so that the defaults can change."""

from typing import NamedTuple, Self

from whodid.core.stored import Stored

# Models before format 3 stored no widths, and all had these.
BEFORE_FORMAT_3 = {"pair": 192, "arc": 128, "sense": 64, "boundary": 32}
_WIDEST = 4096  # so that a damaged model cannot ask for all of the machine's memory


class Widths(NamedTuple):
    pair: int = 192  # of a predicate with one word; the scorer's time grows with its square
    arc: int = 128
    sense: int = 64
    boundary: int = 32

    @classmethod
    def restore(cls, stored: Stored | None) -> Self:
        widths = cls(**{name: int((stored or BEFORE_FORMAT_3)[name]) for name in cls._fields})
        if not all(0 < width <= _WIDEST for width in widths):
            raise ValueError(f"its layers have the widths {list(widths)}")
        return widths
