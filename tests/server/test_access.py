"""Who can reach a server, and what an upload may do."""

import os
import stat
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from commands import Hosted, Server, wait_until
from fastapi import Request

from whodid.core.errors import Place, WhodidError
from whodid.server import bodies
from whodid.server.application import application
from whodid.server.running import guarded


def test_off_loopback_or_with_a_given_token_no_route_is_open():
    paths = frozenset({"/label"})
    assert guarded(None, "127.0.0.1", paths, None).open_paths == paths
    assert guarded(None, "127.0.0.1", paths, "sesame").open_paths == frozenset()
    gate = guarded(None, "0.0.0.0", paths, None)
    assert (gate.open_paths, len(gate.token) > 30) == (frozenset(), True)


def test_a_project_needs_the_token_which_the_browser_gets_through_a_private_file(tmp_path):
    (browser := tmp_path / "browser").write_text(
        f"#!{sys.executable}\nimport sys\nopen(sys.argv[0] + '.got', 'w').write(sys.argv[1])"
    )
    browser.chmod(0o700)
    got, environment = tmp_path / "browser.got", os.environ | {"BROWSER": str(browser)}
    with Server("annotate", tmp_path / "a.whodid", "--browser", env=environment) as server:
        for method, path in ("GET", "/api/state"), ("GET", "/api/export"), ("POST", "/api/retrain"):
            assert server.ask(method, path, Authorization="")[0] == 401
        assert server.ask("GET", "/api/state")[0] == 200
        wait_until(lambda: got.exists() and got.read_text())
        page = Path(urlsplit(got.read_text()).path)
        assert server.token not in got.read_text()
        assert server.address() in page.read_text()
        assert stat.S_IMODE(page.parent.stat().st_mode) == 0o700
        server.process.terminate()
        assert (server.process.wait(), page.parent.exists()) == (0, False)


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(bodies, "LARGEST_UPLOAD", 3 * 2**20)
    app = application("uploads", "shared/style.css", {})

    @app.post("/upload")
    async def upload(request: Request, name: str):
        async with bodies.uploaded(request, name) as file:
            if not (size := file.path.stat().st_size):
                raise WhodidError("it is empty", "Fill it", Place(str(file.path)))
            return [file.path.name, size]

    with Hosted(app) as server:
        yield server


def test_an_upload_has_a_limit_and_leaves_nothing_behind(uploads, tmp_path):
    size = bodies.LARGEST_UPLOAD
    assert uploads.ask("POST", "/upload?name=../a.txt", b" " * size) == (200, ["a.txt", size])
    assert uploads.ask("POST", "/upload?name=a.txt", iter([b" " * (size + 1)]))[0] == 413
    assert uploads.ask("POST", "/upload?name=..", b"text")[0] == 422
    assert uploads.ask("POST", "/upload?name=a.txt")[1] == {"error": "a.txt: it is empty. Fill it."}
    link = uploads.send("POST", "/upload?name=a.txt", b"half", **{"Content-Length": 8})
    wait_until(lambda: any(tmp_path.iterdir()))
    link.close()
    wait_until(lambda: not any(tmp_path.iterdir()))
