"""The workbench's editor, in a real browser."""

import json
from pathlib import Path

import pytest

pytest.importorskip("playwright", reason="needs playwright, of the dev extra")

from benches import (
    TEXTS,
    Held,
    TwoVerbs,
    accept,
    answer,
    click,
    error_with,
    go_to,
    has_pieces,
    has_selected,
    is_saved,
    press,
    shows,
)
from playwright.sync_api import expect

import whodid

PROPOSAL = "old owls ARG0", "found V", "mice ARG1"


@pytest.fixture
def proposing(project, monkeypatch):
    """The project, with four sentences and a model."""
    monkeypatch.setattr("whodid.tasks.workbench.bench.current_model", lambda _: TwoVerbs())
    project.add(TEXTS)
    return project


def test_a_sentence_is_labelled_by_keyboard_with_no_model(project, bench_tab):
    project.add(["tamo si kelinu <b> wara", "העז טיפסה מהר"])
    page = bench_tab("rolesets")
    click(page, "Add a roleset")
    for cell in "keli.01", "climb up", "keli", "climber":
        page.keyboard.type(cell)
        press(page, "Tab")
    go_to(page, "Label")
    shows(page, "Not labelled")
    press(page, "ArrowRight ArrowRight d")
    page.get_by_role("textbox", name="should be split").fill("keli nu")
    press(page, "Enter p")
    answer(page, "s", "climb")
    press(page, "ArrowLeft Shift+ArrowLeft 1 h ArrowRight ArrowRight ArrowRight 2 u")
    press(page, "ArrowRight j")
    answer(page, "r", "time")
    press(page, "f")
    answer(page, "n", "<i>sure?")
    shows(page, "Note: <i>sure?")
    has_pieces(page, "tamo si ARG0", "keli V", "<b>wara ARGM-TMP")
    shows(page, "climber")
    assert len(list(whodid.read(project.path))) == 1  # a draft is left out
    accept(page)
    shows(page, "1 of 2 done")
    page.locator("#words[dir=rtl]").wait_for()
    press(page, "ArrowLeft")
    has_selected(page, "טיפסה")
    first, second = whodid.read(project.path)
    (frame,) = first.frames
    assert (first.words[2:], second.frames) == (("keli", "nu", "<b>wara"), None)
    assert (frame.predicate.sense, frame.partial, frame.arguments[0].head) == ("keli.01", True, 0)
    assert first.extra["note"] == "<i>sure?"


def test_a_refused_note_stays_in_view_over_a_save_and_a_reload_until_applied(proposing, bench_tab):
    page, other = bench_tab(), bench_tab()
    press(other, "ArrowRight 3")
    is_saved(other)
    page.set_viewport_size({"width": 1280, "height": 450})
    page.evaluate("scrollTo(0, 150)")
    answer(page, "n", "ask Ana")
    error_with(page, "the note “ask Ana”")
    has_pieces(page, "old owls ARG0", "found V", "mice ARG2")
    press(page, "f")
    is_saved(page)
    error_with(page, "ask Ana")
    page.reload()
    error_with(page, "ask Ana").get_by_role("button", name="Apply again").click()
    shows(page, "Note: ask Ana")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert proposing.bench.sentence(1)["note"] == "ask Ana"


def test_after_a_refusal_the_selection_and_the_frame_stay(proposing, bench_tab):
    page, other = bench_tab(), bench_tab()
    press(other, "ArrowLeft ArrowLeft j")
    is_saved(other)
    saves = Held(page, "PUT")
    press(page, "ArrowDown ArrowRight 3 f")
    saves.release()
    error_with(page, "“them” as ARG2")
    error_with(page, "as partial")  # which was typed before the other version showed
    has_selected(page, "them")
    press(page, "3")
    has_pieces(page, "oldowls ARG0", "sold V", "them ARG2")
    assert proposing.stored()["found"] == {"ARG0": "oldowls", "ARG1": "mice"}


def test_the_second_annotator_gets_no_proposal(proposing, bench_tab):
    first = bench_tab()
    accept(first)
    shows(first, "1 of 4 done")
    first.close()
    proposing.start("bo")
    page = bench_tab("label")
    page.get_by_label("Label what others have labelled").click()
    shows(page, "the model proposes nothing")
    press(page, "ArrowRight ArrowRight p")
    has_pieces(page, "found V")
    shows(page, "Choose roleset…")
    assert proposing.bench.sentence(1)["sentence"]["frames"] == [
        {"predicate": {"index": 2, "text": "found"}, "arguments": []}
    ]


def test_a_double_click_acts_once(proposing, bench_tab):
    page = bench_tab()
    page.get_by_role("button", name="Remove", exact=True).first.dblclick(delay=50)
    expect(page.locator(".editing b")).to_have_text(["sell.01"])
    for name, following in ("Skip", 2), ("Accept", 3), ("Remove sentence", 4):
        page.get_by_role("button", name=name).dblclick(delay=50)
        shows(page, f"Sentence {following}")
    shows(page, "1 of 3 done")
    assert [proposing.bench.sentence(at)["status"] for at in (1, 2, 4)] == [
        "skipped",
        "done",
        "open",
    ]
    assert list(proposing.stored()) == ["sold"]
    press(page, "u")
    shows(page, "1 of 4 done")
    press(page, "u u u")
    has_pieces(page, *PROPOSAL)
    shows(page, "proposal, unchecked")


def test_enter_takes_the_highlighted_role_and_an_exact_name_wins(proposing, bench_tab):
    page = bench_tab()
    press(page, "ArrowRight r")
    page.keyboard.type("Agent")
    highlighted = page.locator("dialog [aria-selected=true] .role")
    expect(page.locator("dialog .role")).to_have_text(["ARG0", "R-ARG0"])
    expect(highlighted).to_have_text("ARG0")
    press(page, "ArrowDown")
    expect(highlighted).to_have_text("R-ARG0")
    press(page, "Enter")
    has_pieces(page, "old owls ARG0", "found V", "mice R-ARG0")


def test_a_click_on_a_verb_opens_its_frame_and_a_drag_from_it_does_not(proposing, bench_tab):
    page = bench_tab()
    page.locator("#word5").click()
    page.locator("#word6").click()
    page.locator("#roles").get_by_role("button", name="ARG2").click()
    has_pieces(page, "old owls ARG0", "sold V", "them ARG2")
    page.locator("#word2").click()
    page.locator("#word5").drag_to(page.locator("#word6"))
    press(page, "8")
    has_pieces(page, *PROPOSAL, "sold them ARGM-NEG")


def test_a_verb_is_not_its_own_argument_and_spans_never_overlap(proposing, bench_tab):
    page = bench_tab()
    press(page, "1")
    error_with(page, "cannot be in its argument")
    has_pieces(page, *PROPOSAL)
    press(page, "ArrowRight ArrowRight Shift+ArrowRight Shift+ArrowRight 3")
    press(page, "ArrowLeft ArrowLeft Shift+ArrowLeft 2")
    has_pieces(page, "old owls ARG0", "found V", "mice and ARG1", "sold them ARG2")
    press(page, "ArrowRight j")
    has_pieces(page, "old owls ARG0", "found V", "mice andsold ARG1", "them ARG2")


def test_the_download_has_what_the_screen_showed_and_the_rolesets_lemma(proposing, bench_tab):
    page = bench_tab()
    answer(page, "s", "establish")
    shows(page, "founder")
    accept(page)
    go_to(page, "Progress")
    with page.expect_download() as download:
        click(page, "Download 1 finished sentence")
    frame = json.loads(Path(download.value.path()).read_text())["frames"][0]
    assert frame["predicate"] == {
        "index": 2,
        "text": "found",
        "lemma": "found",
        "sense": "found.01",
    }
    assert frame["arguments"] == [
        {"role": "ARG0", "span": [0, 2], "text": "old owls"},
        {"role": "ARG1", "span": [3, 4], "text": "mice"},
    ]


def test_an_old_tab_saves_nothing_under_another_name_and_goes_on_later(proposing, bench_tab):
    page = bench_tab()
    proposing.start("bo")
    press(page, "ArrowRight 3")
    error_with(page, "restarted for bo")
    expect(page.locator("#saving")).to_have_text("Not saved")
    assert proposing.bench.sentence(1)["status"] == "open"
    proposing.start("ana", token="another")
    error_with(page, "needs its token")
    bench_tab("progress")  # as whodid opens it, with the new token
    is_saved(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert proposing.stored()["found"]["ARG2"] == "mice"


def test_without_the_token_the_page_shows_nothing_until_it_is_added(proposing, bench_tab, tab):
    proposing.start()
    page = tab(proposing.server.url + "#label/2")
    error_with(page, "needs its token")
    expect(page.locator("#view")).to_be_empty()
    page.goto(proposing.server.address())
    shows(page, "Sentence 2")
    assert page.url.endswith("/#label/2")


def test_an_edit_whose_reply_is_lost_is_saved_once_and_called_saved(proposing, bench_tab):
    page = bench_tab()
    page.route("**/api/sentences/1", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "ArrowRight 3")
    has_pieces(page, "old owls ARG0", "found V", "mice ARG2")
    is_saved(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert proposing.bench.sentence(1)["version"] == 1


def test_a_save_that_a_reload_cuts_short_is_finished(proposing, bench_tab):
    page = bench_tab()
    page.on("dialog", lambda warning: warning.accept())
    page.route("**/api/sentences/1", lambda _: None, times=1)
    press(page, "ArrowRight 3")
    expect(page.locator("#saving")).to_have_text("Saving…")
    page.reload()
    has_pieces(page, "old owls ARG0", "found V", "mice ARG2")


def test_letters_typed_ahead_of_a_slow_dialog_are_not_commands(proposing, bench_tab):
    page = bench_tab()
    saves = Held(page, "PUT")
    press(page, "ArrowRight 3")
    answer(page, "n", "pick x or just skip")
    answer(page, "s", "found")
    saves.release()
    shows(page, "Note: pick x or just skip")
    shows(page, "establish")
    has_pieces(page, "old owls ARG0", "found V", "mice ARG2")
    assert proposing.bench.sentence(1)["version"] == 3


def test_keys_typed_ahead_never_act_on_what_was_not_shown(proposing, bench_tab):
    page = bench_tab()
    saves = Held(page, "PUT")
    press(page, "1")
    accept(page)
    saves.release()
    error_with(page, "cannot be in its argument")
    error_with(page, "Not saved: accepting the sentence")
    saves = Held(page, "PUT")
    accept(page)
    press(page, "p")
    saves.release()
    shows(page, "before this sentence was shown")
    has_pieces(page, "bats ARG0", "sold V", "moths ARG1")
    assert [proposing.bench.sentence(at)["version"] for at in (1, 2)] == [1, 0]


def test_ones_place_survives_a_reload(proposing, bench_tab):
    page = bench_tab("sentences")
    page.get_by_label("Search").fill("OWLS")
    expect(page.locator("#found a")).to_have_text([TEXTS[0]])
    page.reload()
    expect(page.get_by_label("Search")).to_have_value("OWLS")
    page.get_by_role("link", name="old owls").click()
    has_pieces(page, *PROPOSAL)
    press(page, "ArrowDown ArrowLeft Shift+ArrowLeft o")
    has_selected(page, "mice and")
    go_to(page, "Sentences")
    expect(page.locator("#found a")).to_have_text([TEXTS[0]])
    page.reload()
    go_to(page, "Label")
    has_selected(page, "mice and")
    has_pieces(page, "old owls ARG0", "sold V", "them ARG1")
    expect(page.get_by_role("button", name="heads only")).to_have_attribute("aria-pressed", "true")
    page.get_by_label("Label what others have labelled").click()
    shows(page, "No sentence is waiting")
    page.reload()
    expect(page.get_by_label("Label what others have labelled")).to_be_checked()


@pytest.mark.parametrize("width", [1280, 390])
def test_a_long_sentence_stays_in_view_and_its_words_keep_their_places(proposing, bench_tab, width):
    proposing.add(["I found a hat and " * 12 + "I sold it"])
    page = bench_tab("label/5")
    page.set_viewport_size({"width": width, "height": 800})
    places = "words => words.map(word => [word.offsetLeft, word.offsetWidth])"
    before = page.locator("#words .word").evaluate_all(places)
    press(page, "ArrowRight")
    answer(page, "r", "R-ARG0")
    press(page, "ArrowDown " * 12)
    has_selected(page, "sold")
    page.locator(".editing[aria-current]").scroll_into_view_if_needed()
    expect(page.locator("#word61")).to_be_in_viewport(ratio=0.9)
    page.locator("#word1").click()
    has_pieces(page, "I ARG0", "found V", "a R-ARG0")
    assert page.locator("#words .word").evaluate_all(places) == before
    assert page.evaluate("document.documentElement.scrollWidth") == width
