"""`whodid annotate`: its speed on 50,000 sentences, and that no kill loses an edit.

WHODID_DATA=FOLDER python benchmarks/workbench.py [large] [kills]
"""

import gzip
import random
import sqlite3
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from itertools import islice
from pathlib import Path

import numpy as np
from common import ask, data_folder, serving

import whodid

KILLS = 50


def save(link, item, note=""):
    edit = {
        "version": item["version"],
        "status": "done",
        "sentence": item["sentence"],
        "note": note,
    }
    status, reply = ask(link, "PUT", f"/api/sentences/{item['id']}", edit)
    assert status == 200, reply


def large(folder):
    with gzip.open(data_folder() / "raw/en.txt.gz", "rt") as lines:
        sentences = (whodid.Sentence(line.split()[:200]) for line in lines if line.strip())
        whodid.write(islice(sentences, 50_000), folder / "text.jsonl")
    with serving("annotate", folder / "large.whodid", folder / "text.jsonl", "-m", "english") as (
        _,
        port,
    ):
        link, waits = HTTPConnection("127.0.0.1", port), []
        item = ask(link, "GET", "/api/next")[1]
        for _ in range(300):
            start = time.perf_counter()
            save(link, item)
            item = ask(link, "GET", "/api/next")[1]
            waits.append(1000 * (time.perf_counter() - start))
        total = ask(link, "GET", "/api/state")[1]["total"]
    print(
        f"Of {total:,} sentences, saving one and getting the next with its proposal: "
        f"median {np.median(waits):.0f} ms, 95% {np.percentile(waits, 95):.0f}, "
        f"at most {max(waits):.0f}"
    )


def kills(folder):
    project, rng = folder / "kills.whodid", random.Random(0)
    files = [Path(__file__).parents[1] / "examples/train.jsonl"]
    acknowledged, edits, lost, retraining = {}, 0, 0, 0
    for kill in range(KILLS + 1):
        with serving("annotate", project, *files) as (process, port):
            link, files = HTTPConnection("127.0.0.1", port), []
            for at, note in acknowledged.items():  # a later edit may be there, unacknowledged
                lost += int(ask(link, "GET", f"/api/sentences/{at}")[1]["note"] or 0) < note
            if kill == KILLS:
                rounds = len(ask(link, "GET", "/api/progress")[1]["rounds"])
                break
            if trains := kill % 2:
                retraining += ask(link, "POST", "/api/retrain")[0] == 200
            threading.Timer(rng.uniform(0, 5 if trains else 0.5), process.kill).start()
            with suppress(OSError, HTTPException):
                while True:
                    item = ask(link, "GET", f"/api/sentences/{rng.randint(1, 30)}")[1]
                    save(link, item, str(edits := edits + 1))
                    acknowledged[item["id"]] = edits
                    time.sleep(0.02 * trains)
    with closing(sqlite3.connect(project)) as db:
        (state,) = db.execute("PRAGMA integrity_check").fetchone()
    print(
        f"{KILLS} kills in {edits:,} edits, {retraining} after a retraining began, of which "
        f"{rounds} finished: {lost} acknowledged edits lost, and the file is {state}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir=".") as scratch:  # since /tmp may not be on a disk
        for name in sys.argv[1:] or ("large", "kills"):
            {"large": large, "kills": kills}[name](Path(scratch))
