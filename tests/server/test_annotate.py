"""`whodid annotate`, in a real browser."""

import time

import pytest
import toy
from commands import Server

import whodid
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.importing import bring_in

LOOK = 450  # milliseconds, before which a sentence cannot be accepted


@pytest.fixture
def project(tmp_path):
    return tmp_path / "a.whodid"


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def shows(page, text):
    page.get_by_text(text).first.wait_for()


def answer(page, text):
    page.locator("dialog[open] input").fill(text)
    press(page, "Enter")
    page.locator("dialog[open]").wait_for(state="hidden")


def arguments(sentence):
    return {(a.role, a.text) for frame in sentence.frames for a in frame.arguments}


def test_a_sentence_is_labelled_by_keyboard_with_no_model(project, tab, tmp_path):
    (text := tmp_path / "a.txt").write_text("tamo si kelinu <b>wara\n\nהעז טיפסה מהר")
    with Server("annotate", project, text) as server:
        page = tab(server.address("roles"))
        page.get_by_role("button", name="Add a roleset").click()
        for cell in "keli.01", "climb up", "keli", "climber":
            page.keyboard.type(cell)
            press(page, "Tab")
        page.get_by_role("link", name="Label").click()
        shows(page, "Not labelled")
        press(page, "ArrowRight ArrowRight d")
        answer(page, "keli nu")
        press(page, "p s")
        answer(page, "climb")
        shows(page, "climber")
        press(page, "ArrowLeft Shift+ArrowLeft 1 h ArrowRight ArrowRight ArrowRight 2 u")
        press(page, "ArrowRight ArrowRight j r")
        answer(page, "time")
        press(page, "f n")
        answer(page, "<i>sure?")
        shows(page, "<i>sure?")
        assert len(list(whodid.read(project))) == 1  # a draft is left out
        page.wait_for_timeout(LOOK)
        press(page, "Enter Enter")
        shows(page, "1 of 2 done")
        page.locator("#words[dir=rtl]").wait_for()
        press(page, "ArrowLeft")
        page.locator("#word1[aria-selected=true]").wait_for()
    first, second = whodid.read(project)
    (frame,) = first.frames
    assert (first.words[2:5], second.frames) == (("keli", "nu", "<b"), None)
    assert arguments(first) == {("ARG0", "tamo si"), ("ARGM-TMP", "<b")}
    assert (frame.predicate.sense, frame.partial, frame.arguments[0].head) == ("keli.01", True, 0)
    assert first.extra["note"] == "<i>sure?"


def test_a_proposal_is_corrected_by_mouse_and_two_tabs_do_not_overwrite(project, tab, tmp_path):
    (text := tmp_path / "a.txt").write_text("The clerk sold the old lamp. Owls hunt mice.")
    with Server("annotate", project, text, "-m", "english") as server:
        page, other = tab(server.address("label/1")), tab(server.address("label/1"))
        shows(page, "proposal, unchecked")
        shows(other, "proposal, unchecked")
        assert [sentence.frames for sentence in whodid.read(project)] == [None, None]
        page.locator("#word4").drag_to(page.locator("#word5"))
        page.locator("aside").get_by_role("button", name="ARG2").click()
        page.wait_for_timeout(LOOK)
        page.get_by_role("button", name="Accept").dblclick()
        shows(page, "Sentence 2")
        press(other, "Enter")
        shows(other, "changed in another tab")
        assert other.locator("#status").inner_text() == "Done"
        assert "409" in tab.faults.pop()
        page.get_by_role("link", name="Sentences").click()
        page.get_by_label("Search").fill("CLERK")
        page.get_by_role("link", name="Owls").wait_for(state="detached")
        page.get_by_role("link", name="The clerk").click()
        shows(page, "Sentence 1")
    labelled, unseen = whodid.read(project)
    assert unseen.frames is None
    assert {("ARG0", "The clerk"), ("ARG2", "old lamp")} <= arguments(labelled)
    assert {a.probability for f in labelled.frames for a in f.arguments} == {None}


def test_retraining_adds_a_point_and_proposals_and_disagreements_are_settled(
    project, tab, tmp_path
):
    corpus = [whodid.Sentence(s.words, frames=s.frames) for s in toy.corpus(40)]
    whodid.write(corpus, tmp_path / "one.jsonl")
    whodid.write([whodid.Sentence(corpus[0].words, frames=()), corpus[1]], tmp_path / "two.jsonl")
    whodid.write([whodid.Sentence((*corpus[2].words, "!"))], tmp_path / "new.jsonl")
    bring_in(project, list(map(str, sorted(tmp_path.glob("*.jsonl")))), Reading(), "")
    with Server("annotate", project) as server:
        page = tab(server.address("disagreements"))
        shows(page, "1 to settle")
        page.get_by_role("button", name="This is right").first.click()
        shows(page, "Nothing is left to settle")
        page.get_by_role("link", name="Progress").click()
        page.get_by_role("button", name="Retrain").click()
        shows(page, "Training ·")
        while server.ask("GET", "/api/state")[1]["learning"]["doing"]:
            time.sleep(0.2)
        page.locator("svg circle").wait_for()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert list(whodid.read(download.value.path(), "jsonl")) == corpus
        page.get_by_role("link", name="Label").click()
        shows(page, "proposal, unchecked")
        assert server.ask("GET", "/api/state")[1]["rounds"][0]["f1"] > 50
