"""Running whodid as a user does."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing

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


class Server:
    """`serve` or `annotate`, on a free port of this machine."""

    def __init__(self, *arguments, **options):
        command = [*WHODID, *map(str, arguments), "--port", "0"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        self.said = ""
        while "Ready at" not in self.said:
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        self.port = int(re.search(r"Ready at http://.*:(\d+)/", self.said)[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def ask(self, method, path, body=None, **headers):
        """The reply's status, and its JSON."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as link:
            link.request(
                method, path, json.dumps(body) if isinstance(body, dict) else body, headers
            )
            reply = link.getresponse()
            return reply.status, json.loads(reply.read())
