"""Split words into an encoder's subword pieces, and long sentences into overlapping windows."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from whodid.core.arrays import Ints, bounds
from whodid.core.stored import Stored

LONGEST_WINDOW = 192  # pieces; span scores take cubic memory in it
MULTILINGUAL_PIECES = 100_000  # a vocabulary for one language has a third or a half of this
_MOST_PIECES_A_WORD = 8  # so that a URL does not fill a window
_SHORTEST_WINDOW = 2 * _MOST_PIECES_A_WORD
_MOST_CHARACTERS_A_WORD = 200
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

# Each piece is given the shape of its word, because an uncased encoder cannot see capitals.
_BORDER, _CONTINUATION, _LOWER, _TITLE, _UPPER, _OTHER = range(6)
SHAPES = 6


class Window(NamedTuple):
    """A run of words to encode together, and the part of it whose predicates it labels."""

    words: range
    core: range


class Pieces(NamedTuple):
    """The encoder's input for one window."""

    ids: Ints
    shapes: Ints  # of each piece
    edges: Ints  # [word, (first piece, last piece)]


class Splitter:
    """Splits words into pieces. Each word gets at least one, whatever its neighbours are."""

    def __init__(
        self, definition: str, unknown: int, window: int, *, folds_capitals: bool = True
    ) -> None:
        self.unknown, self._folds_capitals = unknown, folds_capitals
        self._definition, self._window = definition, window
        try:
            self._tokenizer = Tokenizer.from_str(definition)
        except Exception as error:  # The library raises no narrower class.
            raise ValueError(f"its tokenizer cannot be read: {error}") from None
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a "[SEP]" in the text is only text
        sample = self._tokenizer.encode(["a"], is_pretokenized=True)
        inner = [i for i, word in enumerate(sample.word_ids) if word is not None]
        self._opening, self._closing = sample.ids[: inner[0]], sample.ids[inner[-1] + 1 :]
        self._split = lru_cache(1 << 15)(self._split_word)

    @property
    def is_multilingual(self) -> bool:
        return bool(self._tokenizer.get_vocab_size() >= MULTILINGUAL_PIECES)

    def _split_word(self, word: str) -> list[int]:
        text = word.translate(STRAIGHT_QUOTES).encode(errors="replace").decode()
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        del ids[_MOST_PIECES_A_WORD - 1 : -1]
        return ids or [self.unknown]

    def _split_all(self, words: Sequence[str]) -> list[list[int]]:
        if len("".join(words)) > _MOST_CHARACTERS_A_WORD:
            words = [word[:_MOST_CHARACTERS_A_WORD] for word in words]
        return list(map(self._split, words))

    def cased(self, words: Sequence[str]) -> Sequence[str]:
        """Lower-case a sentence that is all in capitals, so that the encoder knows its words."""
        if not self._folds_capitals or sum(map(str.isupper, words)) < 2:
            return words
        return [word.lower() for word in words] if "".join(words).isupper() else words

    def pieces(self, words: Sequence[str]) -> Pieces:
        words = self.cased(words)
        ids, shapes = list(self._opening), [_BORDER] * len(self._opening)
        edges: list[int] = []
        for word, split in zip(words, self._split_all(words), strict=True):
            edges += len(ids), len(ids) + len(split) - 1
            ids += split
            shapes.append(_LOWER if word.islower() else _shape_of_other(word))
            if len(split) > 1:
                shapes += [_CONTINUATION] * (len(split) - 1)
        ids += self._closing
        shapes += [_BORDER] * len(self._closing)
        return Pieces(
            np.array(ids, np.int64),
            np.array(shapes, np.int64),
            np.array(edges, np.int64).reshape(-1, 2),
        )

    def windows(self, words: Sequence[str]) -> Iterator[Window]:
        """Yield windows whose cores cover each word once.

        Each core has a quarter of a window of context on either side.
        """
        sizes = list(map(len, self._split_all(words)))
        if self._folds_capitals and sum(sizes) > self._window // 2:  # any window may be folded
            lower = self._split_all([word.lower() for word in words])
            sizes = list(map(max, sizes, map(len, lower)))
        room = self._window - len(self._opening) - len(self._closing)
        if 0 < sum(sizes) <= room:
            yield Window(range(len(words)), range(len(words)))
            return
        starts, done = bounds(sizes), 0
        while done < len(words):
            first = int(np.searchsorted(starts, min(starts[done] - room // 4, starts[-1] - room)))
            last = int(np.searchsorted(starts, starts[first] + room, side="right")) - 1
            core_end = last
            if last < len(words):
                core_end = max(int(np.searchsorted(starts, starts[last] - room // 4)), done + 1)
            yield Window(range(first, last), range(done, core_end))
            done = core_end

    def store(self, *, with_definition: bool = True) -> Stored:
        definition = self._definition.encode() if with_definition else None
        sizes = {"unknown": self.unknown, "window": self._window}
        return {"definition": definition, **sizes, "folds_capitals": self._folds_capitals}

    @classmethod
    def restore(cls, stored: Stored, file: Path | None = None) -> Self:
        """Rebuild a splitter. `file` holds the tokenizer's definition if the model left it out."""
        if not _SHORTEST_WINDOW <= stored["window"] <= LONGEST_WINDOW:
            raise ValueError(f"its window is {stored['window']} pieces")
        return cls(
            (file.read_bytes() if file else stored["definition"]).decode(),
            int(stored["unknown"]),
            int(stored["window"]),
            folds_capitals=bool(stored.get("folds_capitals")),
        )


def _shape_of_other(word: str) -> int:
    if word.istitle():
        return _TITLE
    return _UPPER if word.isupper() else _OTHER
