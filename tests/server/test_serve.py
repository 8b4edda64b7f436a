"""`whodid serve`, over real connections."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from commands import Server, reply_on, wait_until

import whodid
from whodid.server.bodies import LARGEST_BODY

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
    paths = server.ask("GET", "/openapi.json")[1]["paths"]
    assert set(paths) == {"/label", "/events", "/ask", "/health"}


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
    with Server("serve", env=os.environ | {"WHODID_TOKEN": "sesame"}) as server:
        assert server.ask("POST", "/label", {"text": TEXT}, Authorization="Bearer no")[0] == 401
        for text in TEXT, "Die Eule jagt heute keine Mäuse.":
            assert (
                server.ask("POST", "/label", {"text": text}, Authorization="Bearer sesame")[0]
                != 401
            )
        server.process.terminate()
        assert (server.process.stderr.read(), server.process.wait()) == ("", 0)
        assert "sesame" not in server.said


def test_the_documented_routes_need_no_token_and_any_other_does(server):
    for path in "/health", "/openapi.json":
        assert server.ask("GET", path, Authorization="")[0] == 200
    for path in "/label", "/events":
        assert server.ask("POST", path, {"text": "Go."}, Authorization="")[0] == 200
    assert server.ask("GET", "/api/anything", Authorization="")[0] == 401


def test_sigterm_during_a_long_request_gives_a_json_503_and_a_clean_exit():
    with Server("serve", "--threads", 1) as server:
        text = "The clerk handed the parcel to a courier. " * 20_000
        links = [server.send("POST", "/label", {"text": text}) for _ in range(2)]
        wait_until(lambda: server.ask("GET", "/health")[1]["waiting"])
        server.process.terminate()
        for status, reply in map(reply_on, links):
            assert (status, "stopping" in reply["error"]) == (503, True)
        assert (server.process.stderr.read(), server.process.wait()) == ("", 0)
