"""Text to frames with the bundled model, beside another checkout of whodid, in turns.

WHODID_DATA=FOLDER python benchmarks/against.py CHECKOUT
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from common import raw_sentences

TURNS = 8
WORKER = """
import json, sys, time, whodid
for line in sys.stdin:
    start = time.process_time()
    words = sum(len(s.words) for s in whodid.label(json.loads(line), threads=1))
    print(json.dumps([words, time.process_time() - start]), flush=True)
"""


def turn(worker, texts):
    print(json.dumps(texts), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def main():
    checkouts, texts = (Path(sys.argv[1]), Path(__file__).parents[1]), raw_sentences()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    workers = [
        subprocess.Popen(
            [sys.executable, "-c", WORKER],
            env=os.environ | {"PYTHONPATH": str(checkout / "src")},
            **pipes,
        )
        for checkout in checkouts
    ]
    for worker in workers:
        turn(worker, ["Both sides warm up."])
    turns = [[turn(worker, texts[k::TURNS]) for worker in workers] for k in range(TURNS)]
    sides = (map(sum, zip(*side, strict=True)) for side in zip(*turns, strict=True))
    theirs, ours = (words / seconds for words, seconds in sides)
    print(
        f"Words a CPU second: the other {theirs:,.0f}, this {ours:,.0f}: {ours / theirs:.2f} times"
    )


if __name__ == "__main__":
    main()
