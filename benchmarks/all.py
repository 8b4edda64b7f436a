"""Print every benchmark, each under its command.

    WHODID_DATA=FOLDER python benchmarks/all.py [--pacaya JARS] [--wcluster PATH] [NAME...]

A name is a script's, such as speed. All of them take many hours of one core.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from common import data_folder

HERE = Path(__file__).parent


def commands(options):
    keep = ["--keep", options.keep]
    yield ["speed", *(["--pacaya", options.pacaya] if options.pacaya else [])]
    yield ["clusters", *filter(None, [options.wcluster])]
    yield from (
        ["english"],
        ["labelling"],
        ["behaviour"],
        ["adapting"],
        ["events", "accuracy", "speed"],
        ["direction"],
        ["status"],
        ["negation"],
        ["names"],
        ["serving"],
        ["workbench"],
        ["dmv_causes"],
        ["headroom"],
        ["scaling"],
        ["limits"],
        ["pdf"],
        ["reading"],
        ["accuracy", *keep],
    )
    yield from (["parser"], ["spans"], ["grammars"], ["grammars", "--corpus", "fi"])
    yield from (["splitting", "test"], ["splitting", "languages"], ["partial", "test"])
    yield ["language", "test"]
    yield from (["questions", "qasrl"], ["questions", "million"])
    yield ["questions", "collection", "--peer"]
    yield ["exploring"]
    yield from (["tutorial", "--sentences", 4000], ["constituents_accuracy"], ["constituents"])
    yield from (["constituents_speed"], ["tree_kernels", "curve"], ["tree_kernels", "whole"])
    yield from (["suggest", "test"], ["suggest", "self-training"])
    yield from (["projection", "fi"], ["new_language"], ["frontier", *keep])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--pacaya", metavar="JARS", help="a built Pacaya, for speed.py")
    parser.add_argument("--wcluster", metavar="PATH", help="a built wcluster, for clusters.py")
    parser.add_argument("--keep", metavar="FOLDER", default="build/models", help="for the models")
    options = parser.parse_args()
    if unknown := set(options.names) - {name for name, *_ in commands(options)}:
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    data_folder()
    failed = []
    for name, *flags in commands(options):
        if name in options.names or not options.names:
            print(f"\n$ python benchmarks/{name}.py", *flags, flush=True)
            if subprocess.run([sys.executable, HERE / f"{name}.py", *map(str, flags)]).returncode:
                failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
