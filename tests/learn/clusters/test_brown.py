import itertools
import math
import subprocess
import sys
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from whodid.core.errors import WhodidError
from whodid.learn.clusters import cluster, counts, merging
from whodid.learn.clusters.counts import count_bigrams


def random_text(seed, types=14, tokens=300):
    """A Markov chain with uneven frequencies, missing bigrams and repeated words."""
    rng = np.random.default_rng(seed)
    follows = rng.dirichlet(np.full(types, 0.3), types)
    stream = [0]
    for _ in range(tokens):
        stream.append(rng.choice(types, p=follows[stream[-1]]))
    return [f"w{word}" for word in stream]


def objective(stream, names):
    """Brown's mutual information, unnormalized, over the words that `names` puts in a cluster."""
    classes = [names.get(word) for word in stream]
    singles = Counter(classes)
    pairs = Counter(pair for pair in itertools.pairwise(classes) if None not in pair)
    return sum(n * math.log(n / singles[a] / singles[b]) for (a, b), n in pairs.items())


def merged(names, kept, gone):
    return {word: kept if name == gone else name for word, name in names.items()}


def paths_of(*sources, **options):
    return {word: path for path, word, _ in cluster(*sources, **options)}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("width", [1, 3, 7, 20])
@pytest.mark.parametrize("table", [4, 1000])
def test_each_merge_is_the_best_of_a_naive_search(seed, width, table, monkeypatch):
    monkeypatch.setattr(merging, "N_LOG_N", merging.N_LOG_N[:table])
    stream = random_text(seed)
    words, bigrams = count_bigrams([stream], 1)
    names, waiting = {}, list(enumerate(words))
    for kept, gone in merging.greedy_merges(bigrams, width, until=1).tolist():
        while waiting and len(set(names.values())) <= width:
            rank, word = waiting.pop(0)
            names[word] = rank
        pairs = itertools.combinations(set(names.values()), 2)
        best = max(objective(stream, merged(names, *pair)) for pair in pairs)
        assert kept != gone and {kept, gone} <= set(names.values())
        names = merged(names, kept, gone)
        assert objective(stream, names) == pytest.approx(best, abs=1e-8)
    assert len(names) == len(words) and len(set(names.values())) == 1


@pytest.mark.parametrize("seed", range(4))
def test_paths_spell_out_the_naive_hierarchy(seed):
    stream = random_text(seed, tokens=1000)
    names = {}
    subtrees = []
    waiting = sorted(set(stream), key=lambda word: (-stream.count(word), word))
    while waiting or len(set(names.values())) > 1:
        while waiting and len(set(names.values())) <= 5:
            names[waiting[0]] = waiting[0]
            waiting.pop(0)
        pairs = itertools.combinations(set(names.values()), 2)
        names = max((merged(names, *pair) for pair in pairs), key=lambda n: objective(stream, n))
        if not waiting:
            subtrees += [{w for w in names if names[w] == name} for name in names.values()]
    paths = paths_of([stream], clusters=5, min_count=1, exchange_passes=0)
    prefixes = {path[:end] for path in paths.values() for end in range(len(path) + 1)}
    found = {frozenset(w for w in paths if paths[w].startswith(prefix)) for prefix in prefixes}
    assert found == set(map(frozenset, subtrees))


def test_exchange_raises_the_objective_and_keeps_every_cluster():
    stream = random_text(0, types=80, tokens=4000)
    results = [paths_of([stream], clusters=8, exchange_passes=passes) for passes in range(4)]
    values = [objective(stream, paths) for paths in results]
    assert values == sorted(values) and values[0] < values[1]
    assert {len(set(paths.values())) for paths in results} == {8}


def test_threads_do_not_change_the_result():
    text = [random_text(1, types=600, tokens=8000)]
    assert cluster(text, clusters=20, threads=1) == cluster(text, clusters=20, threads=4)


def test_words_that_behave_alike_share_a_cluster():
    groups = [["the", "a"], ["cat", "dog", "hen"], ["ran", "sat"]]
    paths = paths_of(itertools.product(*groups), clusters=3)
    assert [len({paths[word] for word in group}) for group in groups] == [1, 1, 1]
    assert len(set(paths.values())) == 3


def test_files_and_lists_make_one_stream_whatever_the_blocks(tmp_path, monkeypatch):
    stream = random_text(2, types=40)
    whole = cluster([stream], clusters=4)
    assert {word: n for _, word, n in whole} == {w: n for w, n in Counter(stream).items() if n > 1}
    monkeypatch.setattr(counts, "BLOCK_TOKENS", 5)
    # Lines of one length, with tabs between the words, would be a table.
    cuts = [(k + start, k + end) for k in range(0, 200, 8) for start, end in ((0, 3), (3, 8))]
    lines = [" \t".join(stream[start:end]) for start, end in cuts]
    (tmp_path / "a").write_bytes("\r\n\r\n".join(lines).encode("utf-8-sig"))
    assert cluster(tmp_path / "a", iter([stream[200:]]), clusters=4) == whole


def test_standard_input():
    code = "from whodid.learn.clusters import *; write_paths(cluster('-'), '-')"
    run = subprocess.run([sys.executable, "-c", code], input=b"a b a\na b c", capture_output=True)
    assert sorted(line[2:] for line in run.stdout.splitlines()) == [b"a\t3", b"b\t2"]


def test_rare_words_do_not_stay_in_memory(monkeypatch):
    monkeypatch.setattr(counts, "BLOCK_TOKENS", 1000)

    def peak(rare):
        tracemalloc.start()
        text = ([f"w{i % 20}", f"w{i % 7}", f"rare{i}"] for i in range(rare))
        assert len(count_bigrams(text, 2)[0]) == 20
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(40_000) < 2 * peak(4_000)


@pytest.mark.parametrize("types", [1, 2, 3])
def test_fewer_words_than_clusters(types, caplog):
    paths = paths_of([list("abc"[:types])] * 3, clusters=100)
    assert len(set(paths.values())) == types and all(paths.values())
    assert "100 clusters were asked for" in caplog.text


@pytest.mark.parametrize("clusters", [1, 4])
def test_no_two_kept_words_are_adjacent(clusters):
    paths = paths_of(([f"w{i % 9}", f"rare{i}"] for i in range(50)), clusters=clusters)
    assert (len(paths), len(set(paths.values()))) == (9, clusters)


@pytest.mark.parametrize(
    "text, options, cause",
    [
        ([], {"min_count": 1}, "no words"),
        ([["a", "b"]], {}, "lower `min_count`"),
        (["a a"], {}, "one string"),
        ([["a"]], {"clusters": 0}, "0 clusters"),
        ([["a"]], {"clusters": 10**6}, "1 to 10000"),
        ([["a"]], {"min_count": 0}, "least count"),
        ([["a"]], {"exchange_passes": -1}, "exchange passes"),
    ],
)
def test_mistakes_are_named(text, options, cause):
    with pytest.raises(WhodidError, match=cause):
        cluster(text, **options)
