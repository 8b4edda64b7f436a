"""Load and run stored models with one value changed and the checksums put right.

    python fuzz/models.py [--seconds 30] [KIND...]

Kernels are compiled with bounds checks, into the tests' cache. Anything but a result or a
WhodidError is printed as a finding.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / "build/numba/checks-1")

import numpy as np

import whodid
from whodid.runtime.storage import load_folder, save_folder

FIXTURES = Path(__file__).parents[1] / "tests/models"
ODD = [None, -1, 0, 1, 3, 700, 2**31, 10**20, 0.5, -1e30, float("nan"), "", "x", [], {}, True]


def some_place(stored, rng):
    """A container and one of its keys, at a random depth."""
    holder = stored
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        value = holder[key]
        if not (isinstance(value, dict | list) and value) or rng.random() < 0.1:
            return holder, key
        holder = value


def changed(value, rng):
    if isinstance(value, np.ndarray) and value.size:
        one = value.copy()
        is_whole = value.dtype.kind in "iu"
        extremes = [-1, 10**4, 10**9, 0, 7] if is_whole else [np.nan, np.inf, -np.inf, 1e30]
        one.flat[rng.randrange(one.size)] = np.array(rng.choice(extremes)).astype(one.dtype)
        shapes = value[:-1], value[..., :-1], value[:0], value.ravel(), value[None], value[::-1]
        return rng.choice([*[one] * 6, *shapes, value.astype(np.float64), value.astype(np.int8)])
    if isinstance(value, list) and value and rng.random() < 0.7:
        return rng.choice([value[:-1], value[1:], value * 2, value[::-1], value[:1]])
    if isinstance(value, str | bytes) and value and rng.random() < 0.5:
        return value[: rng.randrange(len(value))]
    return rng.choice(ODD)


def fuzz(kind, seconds, folder):
    shutil.unpack_archive(FIXTURES / f"{kind}.zip", folder)
    expected = list(whodid.read(folder / "expected.jsonl"))[:4]
    given = [replace(s, frames=None) if s.phrases else s.words for s in expected]
    list(whodid.load(folder / "model").label(given))
    stored, rng, outcomes = load_folder(folder / "model"), random.Random(0), Counter()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        holder, key = some_place(stored, rng)
        old, holder[key] = holder[key], changed(holder[key], rng)
        save_folder(folder / "changed", stored)
        try:
            list(whodid.load(folder / "changed").label(given, threads=1))
            outcomes["ran"] += 1
        except whodid.WhodidError:
            outcomes["refused"] += 1
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno} {error!r:.70}"
            if not outcomes[where]:
                print(f"{kind}: {key!r} = {holder[key]!r:.40}: {where}", flush=True)
            outcomes[where] += 1
        holder[key] = old
    ran, refused = outcomes.pop("ran", 0), outcomes.pop("refused", 0)
    print(f"{kind}: {ran} ran, {refused} refused, {outcomes.total()} findings", flush=True)
    return outcomes.total()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=sorted(p.stem for p in FIXTURES.glob("*.zip")))
    parser.add_argument("--seconds", type=float, default=30, help="for each kind")
    options = parser.parse_args()
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as folder:
        found = [fuzz(kind, options.seconds, Path(folder, kind)) for kind in options.kinds]
    sys.exit(any(found))


if __name__ == "__main__":
    main()
