"""Running whodid as a user does."""

import http.client
import json
import re
import subprocess
import sys
import threading
import time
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


class Client:
    """Calls a server of this machine, with its token unless another `Authorization` is given."""

    def __init__(self, port, token):
        self.port, self.token, self.url = port, token, f"http://127.0.0.1:{port}/"

    def address(self, place=""):
        """The address that the server prints, with any place in its page."""
        return f"{self.url}#token={self.token}" + (place and f"&{place}")

    def send(self, method, path, body=None, **headers):
        """Send a request, and return its connection without waiting for the reply."""
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        link.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        return link

    def ask(self, method, path, body=None, **headers):
        """The reply's status, and its JSON."""
        return reply_on(self.send(method, path, body, **headers))


def reply_on(link):
    with closing(link):
        reply = link.getresponse()
        return reply.status, json.loads(reply.read())


class Server(Client):
    """`serve` or `annotate`, on a free port of this machine."""

    def __init__(self, *arguments, **options):
        command = [*WHODID, *map(str, arguments), "--port", "0"]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)
        self.said = ""
        while "Ready at" not in self.said:
            line = self.process.stderr.readline()
            assert line, self.said
            self.said += line
        port, token = re.search(r"Ready at http://.*:(\d+)/#token=(.+)", self.said).groups()
        super().__init__(int(port), token)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Hosted(Client):
    """An application behind its gate, served by a thread of this process. It starts quickly."""

    def __init__(self, app, open_paths=frozenset(), port=0, token=None):
        import uvicorn

        from whodid.server.running import guarded, listen, server_config

        gate, listener = guarded(app, "127.0.0.1", open_paths, token), listen("127.0.0.1", port)
        super().__init__(listener.getsockname()[1], gate.token)
        self.server = uvicorn.Server(server_config(gate))
        self.thread = threading.Thread(target=self.server.run, args=[[listener]], daemon=True)
        self.thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        wait_until(lambda: self.server.started)
        self.server.should_exit = self.server.force_exit = True
        self.thread.join()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
