"""`whodid serve`, over real connections."""

import json
import os
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import Server

import whodid
from whodid.server.gate import LARGEST_BODY
from whodid.tasks.serving import MOST_WAITING, BusyError, Request, Service

TEXT = "The vase wasn't broken by the guest who left early."


@pytest.fixture(scope="module")
def server():
    with Server("serve", "--threads", 2) as running:
        yield running


def test_replies_are_the_librarys(server):
    for key, given in ("text", TEXT), ("texts", [TEXT, ""]), ("words", [["Owls", "hunt"]]):
        sentences = [sentence.to_dict() for sentence in whodid.label(given)]
        assert server.ask("POST", "/label", {key: given}) == (200, {"sentences": sentences})
        rows = list(whodid.events(given))
        assert server.ask("POST", "/events", {key: given}) == (200, {"events": rows})
    assert server.ask("GET", "/health")[1] == {"status": "ok", "model": "english", "waiting": 0}
    assert set(server.ask("GET", "/openapi.json")[1]["paths"]) == {"/label", "/events", "/health"}


def test_requests_that_share_a_batch_get_their_own_replies(server):
    texts = [
        f"Owls hunt {k} mice." if k % 4 else "Die Eule jagt heute keine Mäuse." for k in range(24)
    ]
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda text: server.ask("POST", "/label", {"text": text}), texts))
    for text, (status, reply) in zip(texts, replies, strict=True):
        if "Eule" in text:
            assert (status, "whodid download multilingual" in reply["error"]) == (422, True)
        else:
            assert reply["sentences"] == [next(whodid.label(text)).to_dict()]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ('{"text": ', 400, "not JSON"),
        (b'{"text": "\xff"}', 400, "not UTF-8"),
        ('{"text": "\\ud800"}', 400, "surrogate"),
        ("[" * 5000, 400, "nested"),
        ("", 422, "the body"),
        ({}, 422, "one of text, texts and words"),
        ({"text": "a", "texts": ["a"]}, 422, "one of text"),
        ({"txt": "a"}, 422, "txt"),
        ({"words": ["Owls", "hunt"]}, 422, "words.0"),
    ],
)
def test_a_bad_body_is_told_its_cause(server, body, status, cause):
    found, reply = server.ask("POST", "/label", body)
    assert (found, cause in reply["error"]) == (status, True), reply


def test_a_body_past_the_limit_is_refused_even_in_chunks(server):
    assert server.ask("POST", "/label", b"", **{"Content-Length": LARGEST_BODY + 1})[0] == 413
    assert server.ask("POST", "/label", iter([b" " * (LARGEST_BODY + 1)]))[0] == 413


def test_other_hosts_and_origins_are_refused(server):
    assert server.ask("GET", "/health", Host="localhost:1")[0] == 200
    assert server.ask("GET", "/health", Origin=server.url[:-1])[0] == 200
    for headers in {"Host": "other.test"}, {"Origin": "http://other.test"}, {"Origin": "null"}:
        assert server.ask("POST", "/label", {"text": TEXT}, **headers)[0] == 403
    assert server.ask("GET", "/pages/../gate.py")[0] == 404


def test_a_token_is_needed_once_set_and_sigterm_ends_it_with_no_text_logged():
    with Server("serve", env=os.environ | {"WHODID_TOKEN": "sesame"}) as own:
        assert own.ask("POST", "/label", {"text": TEXT}, Authorization="Bearer no")[0] == 401
        for text in TEXT, "Die Eule jagt heute keine Mäuse.":
            assert (
                own.ask("POST", "/label", {"text": text}, Authorization="Bearer sesame")[0] != 401
            )
        own.process.terminate()
        assert (own.process.stderr.read(), own.process.wait()) == ("", 0)
        assert "sesame" not in own.said


def test_off_loopback_a_token_is_made(monkeypatch, caplog):
    from whodid.server import application

    class Listener:
        def getsockname(self):
            return "0.0.0.0", 8000

    gates = []
    caplog.set_level("INFO")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("uvicorn.Server.run", lambda self, _: gates.append(self.config.app))
    application.run(application.application("a", "try.html", {}), Listener())
    assert len(gates[0].token) > 30
    assert caplog.messages[-1].endswith(gates[0].token)


def test_a_full_queue_refuses_and_then_recovers():
    service, begun, go = Service(whodid.load("english"), 1), threading.Event(), threading.Event()
    service.submit(Request("Go.", lambda _: (begun.set(), go.wait())))
    begun.wait()
    waiting = [service.submit(Request("Go.", len)) for _ in range(MOST_WAITING)]
    with pytest.raises(BusyError):
        service.submit(Request("Go.", len))
    go.set()
    assert {reply.result() for reply in waiting} == {1}


def test_the_page_shows_frames_events_and_a_command_that_keeps_text_as_text(server, tab):
    page, text = tab(server.url), "Ana's cat broke <img src=x> and $(reboot)."
    page.get_by_role("cell", name="the guest", exact=True).wait_for()
    assert "thing broken" in page.locator(".piece.green").first.inner_text()
    page.get_by_label("Your text").fill(text)
    page.keyboard.press("Control+Enter")
    page.get_by_role("cell", name="Ana's cat").wait_for()
    assert page.locator("img").count() == 0
    assert json.loads(shlex.split(page.locator("pre").inner_text())[-1]) == {"text": text}
