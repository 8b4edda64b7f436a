"""Running whodid as a user does."""

import subprocess
import sys

WHODID = [sys.executable, "-m", "whodid"]


def run(*arguments, succeeds=True, prelude=None, **options):
    """`prelude` is Python that runs first in the same process, to arrange a mishap."""
    start = [sys.executable, "-c", f"{prelude}\nfrom whodid.cli import main\nmain()"]
    command = [*(start if prelude else WHODID), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == succeeds, done.stderr
    return done


def call(*arguments):
    """The same in this process, where a mistake is raised."""
    from whodid.cli import app

    app(list(map(str, arguments)), standalone_mode=False)
