"""The routes of `whodid serve` that keep documents or read a store, and its route for questions."""

import logging
import tempfile
from email.message import EmailMessage

import office
import pdfs
import pytest
from commands import Server, call, run, wait_until
from explorers import LONG, REPORT, Explorer
from workbooks import Sheet, save

import whodid
from whodid.tasks.exploring import adding

SENTENCE = "The crew repaired the pump."


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def explorer():
    with Explorer() as running:
        yield running


def text_of(server, **wanted):
    status, shown = server.ask("POST", "/api/view", wanted)
    assert status == 200, shown
    return shown["text"]


def test_every_route_but_the_documented_four_needs_the_token(explorer):
    explorer.add("report.txt", REPORT)
    routes = [("POST", path) for path in ("/ask", "/api/files", "/api/view", "/api/download")]
    routes += [("GET", "/api/files"), ("GET", "/api/progress"), ("DELETE", "/api/files/1")]
    for method, path in routes:
        for header in "", "Bearer wrong":
            assert explorer.ask(method, path, {}, Authorization=header)[0] == 401
    assert explorer.names() == ["report.txt"]


def test_a_file_of_any_format_is_read_under_its_own_name_and_leaves_nothing(
    explorer, tmp_path, temporary
):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Date"] = "a@example.org", "b@example.org", "1 May 2019 9:00 GMT"
    mail.set_content("Hello.")
    mail.add_attachment(SENTENCE, filename="note.txt")
    sheet = Sheet("Reports", [["id", "report"], ["T-1", SENTENCE]])
    whodid.write(whodid.label(SENTENCE), labelled := tmp_path / "labelled.jsonl")
    files = {
        "a b&c.txt": SENTENCE.encode("utf-16"),
        "a.html": f"<p>{SENTENCE}<script>Owls hunt mice.</script>",
        "a.pdf": pdfs.drawn(pdfs.column(72, 100, SENTENCE)),
        "a.docx": office.docx(office.paragraph(office.run(SENTENCE))),
        "a.xlsx": save(tmp_path / "a.xlsx", sheet).read_bytes(),
        "a.eml": mail.as_bytes(),
        "a.jsonl": labelled.read_bytes(),
    }
    for name, content in files.items():
        status, reply = explorer.add(name, content)
        assert (status, list(temporary.iterdir())) == (200, []), reply
    text = text_of(explorer, event="repair")
    assert [event["file"].split("/")[0] for event in text["events"]] == list(files)
    assert {event["agent"] for event in text["events"]} == {"The crew"}
    assert str(temporary) not in str(text_of(explorer))
    assert explorer.service.labelled.count(SENTENCE) == len(files) - 1  # one has its frames


def test_the_rows_are_those_of_the_command_and_the_text_is_whole(explorer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "report.txt").write_text(REPORT)
    explorer.add("other.txt", SENTENCE)
    explorer.add("report.txt", REPORT)
    text, rows = (
        text_of(explorer, file="report.txt"),
        list(whodid.events(whodid.read("report.txt"))),
    )
    assert [{column: event[column] for column in rows[0]} for event in text["events"]] == rows
    pieces = [("\n\n" if s["opens_paragraph"] else " ") + s["text"] for s in text["sentences"]]
    assert "".join(pieces).strip() == REPORT


def test_the_same_file_replaces_itself_and_another_of_that_name_is_kept_too(explorer):
    for content in REPORT, SENTENCE, REPORT:
        explorer.add("a.txt", content)
    assert explorer.names() == ["a (2).txt", "a.txt"]
    question = {"question": "Who bought the mill?"}
    assert len(explorer.ask("POST", "/ask", question)[1]["answers"]) == 1
    explorer.ask("DELETE", f"/api/files/{explorer.library.added.files()[1]['file_id']}")
    assert [sentence["text"] for sentence in text_of(explorer)["sentences"]] == [SENTENCE]
    assert explorer.ask("POST", "/ask", question)[1]["answers"] == []


def test_a_refused_or_abandoned_file_adds_nothing_and_leaves_nothing(
    explorer, temporary, monkeypatch
):
    for name, content, cause in ("a.pdf", b"%PDF-1.4 cut", "a.pdf"), ("b.txt", b"", "has no text"):
        status, reply = explorer.add(name, content)
        assert (status, cause in reply["error"], str(temporary) in reply["error"]) == (422, 1, 0)
    explorer.service.hold_after(1)
    link = explorer.send("POST", "/api/files?name=long.txt", LONG)
    wait_until(lambda: explorer.service.labelled)
    (job,) = explorer.service._jobs
    link.close()
    wait_until(lambda: job._is_cancelled)
    explorer.service.let_go()
    wait_until(lambda: job.result.done() and not any(temporary.iterdir()))
    assert len(explorer.service.labelled) < 100
    monkeypatch.setattr(adding, "MOST_WORDS", 1000)
    assert "limit of 1,000 words" in explorer.add("long.txt", LONG)[1]["error"]
    assert explorer.names() == []


def test_a_readers_notes_go_to_the_page_and_not_to_the_log(explorer, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("whodid"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("whodid"), "propagate", False)
    caplog.set_level(logging.INFO, "whodid")
    (note,) = explorer.add("a.html", f"<p>{SENTENCE}<p hidden>Owls hunt mice.")[1]["notes"]
    assert (note.startswith("a.html"), "hidden" in note, caplog.text) == (True, True, "")


def test_a_question_about_a_text_keeps_nothing_and_is_answered_as_in_python(explorer):
    question = "Who bought the mill?"
    status, reply = explorer.ask("POST", "/ask", {"question": question, "text": REPORT})
    assert (status, reply) == (200, {"answers": whodid.ask(REPORT, question), "near_misses": []})
    assert (reply["answers"][0]["answer"], explorer.names()) == ("Acme", [])
    for body, cause in [
        ({}, "question"),
        ({"question": " "}, "question"),
        ({"question": question, "collection": "store"}, "no store is open"),
        ({"question": question, "text": "Go.", "texts": []}, "one of text"),
        ({"question": question, "limit": 0}, "limit"),
    ]:
        status, reply = explorer.ask("POST", "/ask", body)
        assert (status, cause in reply["error"]) == (422, True), reply


def test_a_store_is_asked_and_followed_as_it_changes_but_never_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(REPORT)
    call("events", "a.txt", "-o", "s.sqlite", "--threads", 1)
    before, question = (tmp_path / "s.sqlite").read_bytes(), "Who sued the landlord?"
    with Server("serve", "--events", tmp_path / "s.sqlite", "--threads", 1) as server:
        (answer,) = server.ask("POST", "/ask", {"question": question})[1]["answers"]
        events = {event["event_id"]: event for event in text_of(server)["events"]}
        assert events[answer.pop("event_id")]["event"] == "sued"
        assert [answer] == whodid.ask("s.sqlite", question)
        assert "--events" in server.ask("POST", "/api/files?name=s.sqlite", before)[1]["error"]
        assert server.ask("POST", "/api/files?name=b.txt", SENTENCE)[0] == 200
        assert (tmp_path / "s.sqlite").read_bytes() == before
        (tmp_path / "a.txt").write_text(SENTENCE)
        call("events", "a.txt", "-o", "s.sqlite", "--threads", 1)
        assert [sentence["text"] for sentence in text_of(server)["sentences"]] == [SENTENCE]
        (tmp_path / "s.sqlite").unlink()
        assert "no such file" in server.ask("POST", "/api/view", {})[1]["error"]
    assert "not a store" in run("serve", "--events", "a.txt", "--port", 0, succeeds=False).stderr
