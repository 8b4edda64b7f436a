"""Count words and bigrams in one pass over a text of any size.

Which words are frequent is known only at the end, so until then the text waits on disk, in
blocks that each number their own words. Rare words stay in memory for a few blocks at most.
"""

import itertools
import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from scipy import sparse

from whodid.core.arrays import Ints
from whodid.core.errors import WhodidError
from whodid.runtime.parallel import parallel_map
from whodid.runtime.progress import track

Words = str | Sequence[str]  # a line to split at white space, or its words

BLOCK_TOKENS = 1 << 19
_CHARACTERS_A_WORD = 5


class Bigrams(NamedTuple):
    """Items (words or clusters) with their `frequencies`, and their neighbours as sparse rows.

    Row `2 * item` holds what follows the item, and row `2 * item + 1` what precedes it.
    """

    frequencies: Ints
    starts: Ints
    neighbours: Ints
    counts: Ints


def count_bigrams(sentences: Iterable[Words], min_count: int) -> tuple[list[str], Bigrams]:
    """Return the words seen `min_count` times, most frequent first, and their bigram counts.

    The text is one stream: a sentence's last word precedes the next one's first.
    """
    try:
        # An empty name makes SQLite use a temporary file.
        with closing(sqlite3.connect("")) as spool:
            _spool(sentences, spool)
            kept = spool.execute(
                "SELECT word, SUM(count) AS total FROM words"
                " GROUP BY word HAVING total >= ? ORDER BY total DESC, word",
                (min_count,),
            ).fetchall()
            words = [word for word, _ in kept]
            table = _count_pairs(spool, words)
    except sqlite3.OperationalError as error:
        raise WhodidError(
            f"cannot keep the text in a temporary file ({error})",
            "Set TMPDIR to a writable folder with room for it",
        ) from None
    return words, _both_ways(np.array([total for _, total in kept], np.int64), table)


def grouped(bigrams: Bigrams, groups: Ints) -> Bigrams:
    """Return the same counts with each item replaced by its group."""
    size = int(groups.max()) + 1
    frequencies = np.zeros(size, np.int64)
    np.add.at(frequencies, groups, bigrams.frequencies)
    rows = sparse.csr_array(
        (bigrams.counts, bigrams.neighbours, bigrams.starts), (2 * len(groups), len(groups))
    )
    pairs = rows[::2].tocoo()
    table = sparse.csr_array((pairs.data, (groups[pairs.row], groups[pairs.col])), (size, size))
    return _both_ways(frequencies, table)


def _blocks(sentences: Iterable[Words]) -> Iterator[list[Words]]:
    block, size = [], 0
    for sentence in sentences:
        block.append(sentence)
        size += len(sentence) // _CHARACTERS_A_WORD if isinstance(sentence, str) else len(sentence)
        if size >= BLOCK_TOKENS:
            yield block
            block, size = [], 0
    yield block


def _numbered(block: list[Words]) -> tuple[list[str], list[int], bytes]:
    """Return a block's distinct words, their counts, and its tokens as indices into them."""
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    words = itertools.chain.from_iterable(s.split() if isinstance(s, str) else s for s in block)
    tokens = np.fromiter(map(numbers.__getitem__, words), np.int32)
    return list(numbers), np.bincount(tokens).tolist(), tokens.tobytes()


def _spool(sentences: Iterable[Words], spool: sqlite3.Connection) -> None:
    spool.execute("CREATE TABLE words (word TEXT, count INTEGER)")
    spool.execute("CREATE TABLE blocks (words TEXT, tokens BLOB)")
    totals: dict[str, int] = defaultdict(int)
    numbered = parallel_map(_numbered, _blocks(sentences))
    for words, counts, tokens in track(numbered, "Counting", words=lambda block: sum(block[1])):
        if words:
            spool.execute("INSERT INTO blocks VALUES (?, ?)", (json.dumps(words), tokens))
        for word, count in zip(words, counts, strict=True):
            totals[word] += count
        if len(totals) > BLOCK_TOKENS // 4:
            spool.executemany("INSERT INTO words VALUES (?, ?)", totals.items())
            totals.clear()
    spool.executemany("INSERT INTO words VALUES (?, ?)", totals.items())


def _count_pairs(spool: sqlite3.Connection, words: list[str]) -> sparse.csr_array:
    ranks = {word: rank for rank, word in enumerate(words)}
    table = sparse.csr_array((len(words), len(words)), dtype=np.int64)
    last = -1
    for spelled, tokens in spool.execute("SELECT words, tokens FROM blocks ORDER BY rowid"):
        renumbered = np.array([ranks.get(word, -1) for word in json.loads(spelled)], np.int32)
        stream = np.insert(renumbered[np.frombuffer(tokens, np.int32)], 0, last)
        last = stream[-1]
        both = (stream[:-1] >= 0) & (stream[1:] >= 0)
        pairs = stream[:-1][both], stream[1:][both]
        table += sparse.csr_array((np.ones(both.sum(), np.int64), pairs), table.shape)
    return table


def _both_ways(frequencies: Ints, table: sparse.csr_array) -> Bigrams:
    size = len(frequencies)
    interleaved = np.arange(2 * size).reshape(2, size).T.ravel()
    rows = sparse.vstack([table, table.T], format="csr")[interleaved]
    parts = rows.indptr, rows.indices, rows.data
    return Bigrams(frequencies, *(part.astype(np.int64, copy=False) for part in parts))
