"""What the benchmarks share."""

import json
import os
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

WHODID = [sys.executable, "-m", "whodid"]
TOKEN = secrets.token_urlsafe()  # of every server that `serving` starts


def data_folder() -> Path:
    """The public corpora, laid out as docs/data.md says."""
    if not os.environ.get("WHODID_DATA"):
        print("Skipped: set WHODID_DATA to the folder of public corpora (see docs/data.md).")
        sys.exit(0)
    return Path(os.environ["WHODID_DATA"]) / "data"


def in_its_place(process: subprocess.Popen, work: Callable[[], object]) -> None:
    """Hold a slow peer while our side takes a turn, so that a busy machine slows both alike."""
    os.kill(process.pid, signal.SIGSTOP)
    try:
        work()
    finally:
        os.kill(process.pid, signal.SIGCONT)


def measure(command: list[object], turn: Callable[[], object] | None = None) -> tuple[float, float]:
    """A command's CPU seconds and peak megabytes. Any `turn` is taken once a minute."""
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    due = 0.0
    while not (ended := os.wait4(process.pid, os.WNOHANG if turn else 0))[0]:
        if time.monotonic() > due:
            in_its_place(process, turn)
            due = time.monotonic() + 60
        time.sleep(1)
    _, status, usage = ended
    if status:
        sys.exit(f"{command[0]} failed")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte


@contextmanager
def serving(*arguments: object) -> Iterator[tuple[subprocess.Popen, int]]:
    """`whodid serve` or `whodid annotate`, and its port on this machine."""
    command = [*WHODID, *map(str, arguments), "--port", "0"]
    environment = os.environ | {"WHODID_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            ready = next(line for line in process.stderr if line.startswith("Ready"))
            yield process, urlsplit(ready.split()[-1]).port
        finally:
            process.kill()


def ask(link: HTTPConnection, method: str, path: str, body: object = None) -> tuple[int, Any]:
    link.request(method, path, body and json.dumps(body), {"Authorization": f"Bearer {TOKEN}"})
    reply = link.getresponse()
    return reply.status, json.loads(reply.read())


def raw_sentences(split: str = "test") -> list[str]:
    """EWT's, as they were written."""
    lines, marker = (
        (data_folder() / f"en/{split}.conllu").read_text("utf-8").splitlines(),
        "# text = ",
    )
    return [line.removeprefix(marker) for line in lines if line.startswith(marker)]
