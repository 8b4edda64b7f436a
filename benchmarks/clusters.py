"""Brown clustering beside Liang's wcluster: CPU seconds, peak memory and mutual information.

    WHODID_DATA=FOLDER python benchmarks/clusters.py PATH/TO/wcluster

Each program runs as a process of its own on one thread, from the same plain text to a paths file.
Our default runs once in each minute of wcluster's, and its median counts.
"""

import argparse
import gzip
import itertools
import math
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from common import data_folder, measure

from whodid.learn.clusters import read_paths

WHODID = """
import sys
from whodid.learn.clusters import cluster, write_paths
text, out, *numbers = sys.argv[1:]
clusters, least, passes = map(int, numbers)
write_paths(
    cluster(text, clusters=clusters, min_count=least, exchange_passes=passes, threads=1), out
)
"""


def mutual_information(text: Path, paths: dict[str, str]) -> float:
    """In bits, between the clusters of adjacent words that both have one."""
    with text.open(encoding="utf-8") as lines:
        stream = (paths.get(word) for line in lines for word in line.split())
        pairs = Counter(pair for pair in itertools.pairwise(stream) if None not in pair)
    firsts: Counter[str | None] = Counter()
    seconds: Counter[str | None] = Counter()
    for (first, second), count in pairs.items():
        firsts[first] += count
        seconds[second] += count
    total = pairs.total()
    return sum(
        count / total * math.log2(count * total / (firsts[first] * seconds[second]))
        for (first, second), count in pairs.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("wcluster", type=Path, nargs="?")
    parser.add_argument("--clusters", type=int, default=1000)
    parser.add_argument("--min-count", type=int, default=50)
    options = parser.parse_args()
    if options.wcluster is None:
        print("Skipped: give the path of a built wcluster.")
        return
    source = data_folder() / "raw/en.txt.gz"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        text = folder / "en.txt"
        with gzip.open(source) as packed, text.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        ours = [sys.executable, "-c", WHODID, text]
        measure([*ours, folder / "warm", 5, 10_000, 1])  # compiles the kernels, if need be

        size, least = options.clusters, options.min_count
        apart = folder / "peer"  # wcluster empties its output folder
        peer = [options.wcluster.resolve(), "--text", text, "--output_dir", apart, "--threads", 1]
        runs = [
            ("wcluster", "peer/paths", [*peer, "--c", size, "--min-occur", least]),
            ("whodid", "default", [*ours, folder / "default", size, least, 1]),
            ("whodid, greedy only", "greedy", [*ours, folder / "greedy", size, least, 0]),
            ("whodid, count 2 or more", "all", [*ours, folder / "all", size, 2, 1]),
        ]
        # All run first, since a child's peak memory starts from its parent's.
        turns = []
        costs = [measure(runs[0][2], lambda: turns.append(measure(runs[1][2])))]
        costs.append(tuple(map(median, zip(*turns, strict=True))))
        costs += [measure(command) for _, _, command in runs[2:]]
        print("| Program | Words | CPU s | Speed-up | Peak MB | Bits | Of wcluster's |")
        print("|---|---|---|---|---|---|---|")
        peer_paths = read_paths(apart / "paths")
        peer_bits = mutual_information(text, peer_paths)
        for (name, output, _), (seconds, megabytes) in zip(runs, costs, strict=True):
            paths = read_paths(folder / output)
            bits = mutual_information(text, paths)
            same = paths.keys() == peer_paths.keys()
            speed = f"{costs[0][0] / seconds:.1f}" if same else ""
            share = f"{bits / peer_bits:.2%}" if same else ""
            print(
                f"| {name} | {len(paths):,} | {seconds:.1f} | {speed} | {megabytes:.0f} "
                f"| {bits:.4f} | {share} |"
            )


if __name__ == "__main__":
    main()
