"""Build a hierarchy of word clusters from text (Brown et al., 1992)."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from whodid.core.arrays import Ints
from whodid.core.errors import WhodidError
from whodid.formats.base import Input
from whodid.formats.detect import format_of, opener_of
from whodid.learn.clusters.paths import ClusteredWord
from whodid.runtime.dask_cluster import joined
from whodid.runtime.paths import FilePath
from whodid.runtime.threads import Workers

MOST_CLUSTERS = 10_000  # the tables take 32 bytes for each pair of clusters


def cluster(
    *sources: FilePath | Iterable[Sequence[str]],
    format: str | None = None,
    encoding: str | None = None,
    hidden: bool = False,
    clusters: int = 1000,
    min_count: int = 2,
    exchange_passes: int = 1,
    threads: int | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> list[ClusteredWord]:
    """Cluster the words seen `min_count` times or more, ordered by path and then by frequency.

    A source is a text file with a sentence a line (`-` is standard input), a corpus, or an
    iterable of word lists. `format`, `encoding` and `hidden` are as for `read`. With no
    `exchange_passes` this is Brown's greedy algorithm and nothing else. Words are counted on a Dask
    `scheduler`, or in as many processes as `workers`.
    """
    if not 1 <= clusters <= MOST_CLUSTERS:
        raise WhodidError(f"cannot make {clusters} clusters", f"Ask for 1 to {MOST_CLUSTERS}")
    if min_count < 1:
        raise WhodidError(f"the least count is {min_count}", "Ask for 1 or more")
    if exchange_passes < 0:
        raise WhodidError(f"cannot make {exchange_passes} exchange passes", "Ask for 0 or more")
    # Imported here so that reading a paths file loads neither Numba nor SciPy.
    from whodid.learn.clusters.counts import count_bigrams, grouped
    from whodid.learn.clusters.exchange import exchange_words
    from whodid.learn.clusters.merging import greedy_merges

    with Workers(threads) as thread_pool:
        with joined(scheduler, workers):
            opened = partial(Input, encoding=encoding, hidden=hidden)
            words, bigrams = count_bigrams(_sentences(sources, opened, format), min_count)
        if not words and min_count == 1:
            raise WhodidError("the text has no words", "Give text with a sentence on each line")
        if not words:
            raise WhodidError(
                f"no word of the text occurs {min_count} times or more",
                "Give more text, or lower `min_count`",
            )
        if len(words) < clusters:
            logging.getLogger(__name__).warning(
                "%d clusters were asked for, but there is one for each word kept, which is %d.",
                clusters,
                len(words),
            )
        classes = np.arange(len(words), dtype=np.int64)
        if len(words) > clusters:
            classes = _classes(greedy_merges(bigrams, clusters, until=clusters), len(words))
            classes = exchange_words(bigrams, classes, exchange_passes, thread_pool)
    paths = _bit_strings(greedy_merges(grouped(bigrams, classes), clusters, until=1))
    lines = zip(classes.tolist(), words, bigrams.frequencies.tolist(), strict=True)
    found = [ClusteredWord(paths[group], word, frequency) for group, word, frequency in lines]
    return sorted(found, key=lambda line: line.path)


def _read(file: Input, format: str | None) -> Iterator[Sequence[str]]:
    format = format or format_of(file)
    if format == "text":
        return (line.rstrip("\r\n") for _, line in file.lines())
    return (sentence.words for sentence in opener_of(file, format)(file).sentences())


def _sentences(
    sources: Iterable[FilePath | Iterable[Sequence[str]]],
    opened: Callable[[FilePath], Input],
    format: str | None,
) -> Iterator[Sequence[str]]:
    for source in sources:
        if isinstance(source, str | os.PathLike):
            yield from _read(file := opened(source), format)
            file.omissions.report()
        else:
            for sentence in source:
                if isinstance(sentence, str):
                    raise WhodidError("a sentence is one string", "Give each as a list of words")
                yield sentence


def _classes(merges: Ints, words: int) -> Ints:
    """Return each word's cluster after the merges, numbered from 0."""
    founders = np.arange(words)
    for kept, gone in merges[::-1]:
        founders[gone] = founders[kept]
    return np.unique(founders, return_inverse=True)[1].astype(np.int64)


def _bit_strings(merges: Ints) -> dict[int, str]:
    """Return each leaf's path from the root, found by undoing the merges."""
    if not len(merges):
        return {0: "0"}  # an empty path would look like a missing column
    paths = {int(merges[-1, 0]): ""}
    for kept, gone in merges[::-1].tolist():
        paths[kept], paths[gone] = paths[kept] + "0", paths[kept] + "1"
    return paths
