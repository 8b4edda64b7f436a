"""How long the page of `whodid serve` waits for a filter over a million events. Needs Linux.

WHODID_DATA=FOLDER python benchmarks/exploring.py [--work FOLDER]

The events of the questions benchmark's 224 documents are copied until there are a million. So that
the copies are no easier than real text, each has its own files and its own phrases of three words
or more, and a third of its events get a date.
"""

import argparse
import itertools
import shutil
import sqlite3
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
from common import ask, serving
from questions import stored
from serving import cpu_milliseconds, megabytes

from whodid.tasks.store.database import event_columns, quoted

EVENTS = 1_000_000
FILTERS = [
    {},
    *({"participant": name} for name in ("government", "the United States", "of", "he", "gov")),
    *({"event": word} for word in ("say", "bought, sold", "co")),
    *({"statuses": names} for names in (["fact"], ["negated", "denied"])),
    {"since": "1990"},
    {"since": "2001-03", "until": "2001-06-15"},
    *({"file": name} for name in ("news", "7/documents/GUM_bio_galois.txt")),
    {"participant": "of", "event": "be, have", "statuses": ["fact"], "since": "1900", "file": "G"},
]


def enlarged(store: Path) -> Path:
    if (large := store.with_name("varied-million.sqlite")).exists():
        return large
    unfinished = shutil.copy(store, large.with_suffix(".part"))
    with closing(sqlite3.connect(unfinished)) as database, database:
        database.row_factory = sqlite3.Row
        values = {column: quoted(column) for column in event_columns(database)}
        for column in "agent", "patient", "agent_name", "patient_name", "goal", "source":
            values[column] = f"iif({column} LIKE '% % %', {column} || ' v' || :copy, {column})"
        values["file"] = ":copy || '/' || file"
        day = "date('1990-01-01', (event_id * :copy % 11000) || ' days')"
        values["date"] = f"iif(event_id % 3, date, {day})"
        events, sentences = database.execute(
            "SELECT max(event_id), max(sentence_id) FROM events"
        ).fetchone()
        for copy in range(1, EVENTS // events + 1):
            given = {"copy": copy, "e": copy * events, "s": copy * sentences, "events": events}
            database.execute(
                f"INSERT INTO events (event_id, sentence_id, {', '.join(map(quoted, values))}) "
                f"SELECT event_id + :e, sentence_id + :s, {', '.join(values.values())} "
                "FROM events WHERE event_id <= :events",
                given,
            )
            database.execute(
                'INSERT INTO spans SELECT event_id + :e, number, part, start, "end", cell, role, '
                "preposition FROM spans WHERE event_id <= :events",
                given,
            )
            database.execute(
                "INSERT INTO sentences SELECT sentence_id + :s, file_id, text FROM sentences "
                "WHERE sentence_id <= :s / :copy",
                given,
            )
    return Path(unfinished).rename(large)


def main(work: Path) -> None:
    small = work / "events.sqlite"
    store = enlarged(small if small.exists() else stored(work))
    with serving("serve", "--events", store, "--threads", 1) as (process, port):
        link = HTTPConnection("127.0.0.1", port)
        print(f"Ready after {cpu_milliseconds(process) / 1000:.0f} s of CPU")
        times: dict[str, list[tuple[float, float]]] = {"text": [], "timeline": [], "graph": []}
        for view, wanted in itertools.product(times, FILTERS):
            start, cpu = time.perf_counter(), cpu_milliseconds(process)
            status, reply = ask(link, "POST", "/api/view", {"view": view, **wanted})
            assert status == 200 and reply["count"], (wanted, reply)
            wait = 1000 * (time.perf_counter() - start)
            times[view].append((wait, cpu_milliseconds(process) - cpu))
        print(f"{reply['total']:,} events, in {megabytes(process):.0f} MB of memory")
    for view, pairs in times.items():
        for clock, each in zip(("wait", "server's CPU"), np.transpose(pairs), strict=True):
            slowest = f"at most {max(each):.0f}, for {FILTERS[np.argmax(each)]}"
            print(f"{view}, {clock}: median {np.median(each):.0f} ms, {slowest}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, default=Path("build/questions"))
    main(parser.parse_args().work)
