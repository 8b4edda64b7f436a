"""What the benchmarks share."""

import os
import subprocess
import sys
from pathlib import Path

WHODID = [sys.executable, "-m", "whodid"]


def data_folder() -> Path:
    """The public corpora, laid out as docs/results.md says."""
    if not os.environ.get("WHODID_DATA"):
        print("Skipped: set WHODID_DATA to the folder of public corpora (see docs/results.md).")
        sys.exit(0)
    return Path(os.environ["WHODID_DATA"]) / "data"


def measure(command: list[object]) -> tuple[float, float]:
    """A command's CPU seconds and peak megabytes."""
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte
