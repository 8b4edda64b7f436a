"""How far the two hot paths are from what the machine can do.

    WHODID_DATA=FOLDER python benchmarks/headroom.py

The hashed model's limit is fetching its cache lines and doing nothing with them. The encoder's is
its int8 multiply-adds, at the rate of one large matrix product. It needs the `encoder` extra.
"""

import time
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import numba
import numpy as np
import onnx
from common import data_folder
from speed import Sample, joint_optimizer, timed

import whodid
from whodid.families.encoder.runtime import Graph
from whodid.inference import trees
from whodid.learn import sparse
from whodid.learn.features import featurizer
from whodid.learn.sparse import _prefetch
from whodid.models.english import english
from whodid.runtime.threads import Workers

LINE, AHEAD = 64, 128
STEPS = {
    "hashing features": (featurizer, "extract"),
    "summing weights": (sparse, "score"),
    "charts": (trees, "run_charts"),
    "adding gradients": (sparse, "accumulate"),
    "the AdaGrad step": (sparse, "descend"),
}


@numba.njit
def fetch(table, starts, lines):
    total = 0
    for k in range(len(starts) - AHEAD):
        for line in range(lines):
            _prefetch((table, starts[k + AHEAD] + line * LINE), ())
            total += table[np.uint64(starts[k] + line * LINE)]
    return total


def seconds_to_fetch(size, lines=1):
    """For one run of cache lines, from a random place in a table of `size` bytes."""
    table = np.ones(size, np.uint8)
    starts = np.random.default_rng(0).integers(size - lines * LINE, size=1_000_000)
    return min(timed(time.process_time, fetch, table, starts, lines) for _ in range(5)) / 1e6


def hashed(data):
    sample, seconds, fetches = Sample(data), Counter(), Counter()

    def count(name, arguments):
        if name == "score":
            fetches["weights", -(-2 * arguments[3] // LINE)] += len(arguments[2].hashes)
        elif name == "accumulate":
            gradient = arguments[2]
            fetches["state", 1] += int(np.diff(gradient.bounds)[gradient.rows].sum())
        elif name == "descend":
            fetches.update(dict.fromkeys([("state", 1), ("weights", 1)], int(arguments[2][-1])))

    def watched(step, name, work):
        def run(*arguments):
            count(name, arguments)
            start, result = time.process_time(), work(*arguments)
            seconds[step] += time.process_time() - start
            return result

        return run

    with Workers(1) as workers, ExitStack() as stack:
        optimizer = joint_optimizer(sample, sample.sentences, sample.templates, workers)
        optimizer.run_epoch("")
        for step, (module, name) in STEPS.items():
            stack.enter_context(
                patch.object(module, name, watched(step, name, getattr(module, name)))
            )
        whole = timed(time.process_time, optimizer.run_epoch, "")
    arrays = optimizer.snapshot()
    sizes = {"weights": arrays["vector"].nbytes, "state": arrays["state"].nbytes}
    floor = sum(n * seconds_to_fetch(sizes[table], lines) for (table, lines), n in fetches.items())
    lines = sum(n * lines for (_, lines), n in fetches.items())
    print(f"A joint IG_C epoch: {whole:.2f} CPU s")
    print("  " + ", ".join(f"{step} {spent / whole:.0%}" for step, spent in seconds.items()))
    print(
        f"  Fetching its {lines / 1e6:.0f} million cache lines from "
        f"{sum(sizes.values()) / 1e6:.0f} MB takes {floor:.2f} s: "
        f"it is {whole / floor:.1f} times that"
    )


def multiply_adds_a_second():
    rows, inner, columns = 512, 384, 1536
    product = onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 17]>
        product (uint8[{rows}, {inner}] x) => (int32[{rows}, {columns}] y)
        {{ y = MatMulInteger(x, w) }}"""
    )
    weights = onnx.numpy_helper.from_array(np.ones((inner, columns), np.int8), "w")
    product.graph.initializer.append(weights)
    session = Graph(product.SerializeToString(), {})._session
    inputs = {"x": np.ones((rows, inner), np.uint8)}
    best = min(timed(time.process_time, session.run, None, inputs) for _ in range(200))
    return rows * inner * columns / best


def encoder(data):
    network = english().stages[0].network
    graph = onnx.load_from_string(network.encoder.model).graph
    matrices = {node.input[0] for node in graph.node if node.op_type == "Transpose"}
    each_piece = sum(int(np.prod(w.dims)) for w in graph.initializer if w.name in matrices)
    texts = [" ".join(sentence.words) for sentence in whodid.read(data / "en/dev.conllu")]
    list(whodid.label(texts[1::20], threads=1))
    seconds, run = Counter(), Graph.run_each

    def watched(self, *arguments):
        start, result = time.process_time(), run(self, *arguments)
        seconds["encoder" if self is network.encoder else "scorer"] += time.process_time() - start
        return result

    with patch.object(Graph, "run_each", watched):
        start, found = time.process_time(), list(whodid.label(texts[::4], threads=1))
        whole = time.process_time() - start
    pieces = sum(len(network.splitter.pieces(sentence.words).ids) for sentence in found)
    peak = multiply_adds_a_second()
    floor = pieces * each_piece / peak
    print(f"The bundled model, from text to frames: {whole:.2f} CPU s for {pieces:,} pieces")
    print("  " + ", ".join(f"{step} {spent / whole:.0%}" for step, spent in seconds.items()))
    print(
        f"  {each_piece / 1e6:.1f} million multiply-adds a piece, at {peak / 1e9:.0f} billion a "
        f"second, take {floor:.2f} s: the encoder is {seconds['encoder'] / floor:.1f} times that, "
        f"and the whole {whole / floor:.1f}"
    )


if __name__ == "__main__":
    hashed(data_folder())
    encoder(data_folder())
