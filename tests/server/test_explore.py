"""The page of `whodid serve`, in Chromium. Each test asserts what the user sees."""

import csv
import json
import os
import re
import shutil
import subprocess

import openpyxl
import pytest
from commands import Server, call, wait_until
from explorers import LONG, REPORT, Explorer
from framed import MARKUP

from whodid.server import bodies
from whodid.tasks.exploring import exporting
from whodid.tasks.serving import Job

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
expect.set_options(timeout=60_000)

SPANISH = "El empleado entregó el paquete al mensajero porque la oficina estaba cerrada."
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def explorer(tab):
    """The tests make requests fail on purpose."""
    with Explorer() as running:
        yield running
    tab.faults[:] = [fault for fault in tab.faults if "Failed to load resource" not in fault]


@pytest.fixture
def page(explorer, tab):
    """The page with one report in it."""
    explorer.add("report.txt", REPORT)
    page = tab(explorer.address())
    expect(event_words(page)).to_have_text(["bought", "damaged", "replace", "sued"])
    return page


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    (folder / "a.txt").write_text("".join(f"The crew painted {k} doors.\n" for k in range(2, 152)))
    (folder / "b.txt").write_text(REPORT)
    call("events", folder, "-o", folder / "reports.sqlite", "--threads", 1)
    return folder / "reports.sqlite"


def event_words(page):
    return page.locator("#events .part.red")


def paste(page, text):
    page.get_by_label("Your text").fill(text)
    page.keyboard.press("Control+Enter")


def open_view(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("#views [aria-current]")).to_have_text(name)


def assert_seen(*locators):
    for locator in locators:
        expect(locator).to_be_in_viewport(ratio=0.99)


def test_three_paragraphs_are_marked_up_with_their_events_beside_them(explorer, tab):
    page = tab(explorer.address())
    paste(page, REPORT)
    expect(page.locator("#text p")).to_have_text(REPORT.split("\n\n"))
    expect(page.locator("#text .word")).to_have_text(["bought", "damaged", "replace", "sued"])
    assert_seen(page.get_by_role("note", name="Legend"), *page.locator("#events li").all())
    text, events = (page.locator(pane).bounding_box() for pane in ("#text", "#events"))
    assert events["x"] >= text["x"] + text["width"]
    expect(page.locator("#events li").nth(2)).to_contain_text("negated")


def test_choosing_a_word_or_an_event_shows_the_other_and_survives_a_reload(page):
    page.locator("#text").get_by_text("sued").click()
    expect(page.locator("#events .chosen")).to_contain_text("in June 2020")
    page.get_by_role("button", name="damaged").click()
    page.reload()
    expect(page.locator("#text .lit")).to_have_text(
        ["A truck", "damaged", "the pump", "in May 2019"]
    )
    expect(page.locator("#events .chosen")).to_contain_text("report.txt, line 1")


def test_a_participant_is_shown_and_found_by_its_name(explorer, tab):
    explorer.add("a.txt", "He sold the barn.")
    with explorer.library.added.opened() as store:
        store.execute("UPDATE events SET agent_name = 'Tom Geary', agent_type = 'person'")
    page = tab(explorer.address("participant=geary"))
    page.get_by_role("button", name="Tom Geary sold the barn").click()
    assert_seen(page.get_by_text("He (Tom Geary) person"))
    expect(page.locator("#text .lit.blue")).to_have_text("He")


def test_each_filter_narrows_the_text_and_the_events(page):
    page.evaluate(DROP, {"note.txt": "Bo sold the barn."})
    expect(page.locator("#count")).to_have_text("5 events")
    for label, typed, words in [
        ("Participant", "landlord", ["replace", "sued"]),
        ("Event", "buy, sell", ["bought", "sold"]),
        ("From", "2019-05", ["damaged", "sued"]),
        ("To", "2019", ["bought", "damaged"]),
        ("File", "note", ["sold"]),
    ]:
        page.get_by_label(label, exact=True).fill(typed)
        expect(page.locator("#text .word")).to_have_text(words)
        expect(event_words(page)).to_have_text(words)
        page.get_by_role("button", name="Clear filters").click()
        expect(page.locator("#count")).to_have_text("5 events")
    page.get_by_label("negated").check()
    expect(page.locator("#text p")).to_have_text(["The landlord did not replace the pump."])
    page.get_by_label("From", exact=True).fill("May")
    assert_seen(page.get_by_text("Write a date as"))
    page.get_by_label("Participant").fill("Acme")
    assert_seen(page.get_by_text("No event passes these filters."))


def test_a_download_holds_the_events_on_the_screen(page, tmp_path):
    page.get_by_label("Participant").fill("pump")
    expect(event_words(page)).to_have_text(["damaged", "replace"])
    for label, name in ("CSV", "events.csv"), ("Excel", "events.xlsx"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Download these events as {label}").click()
        assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / name)
    lines = list(csv.reader((tmp_path / "events.csv").read_text().splitlines()))
    for header, *rows in lines, openpyxl.load_workbook(tmp_path / "events.xlsx").active.values:
        cells = [(row[header.index("event")], row[header.index("status")]) for row in rows]
        assert cells == [("damaged", "fact"), ("replace", "negated")]


def test_an_answer_from_a_store_leads_to_its_sentence_on_a_later_page(store, tab):
    with Explorer(store) as explorer:
        page = tab(explorer.address("event=paint"))
        expect(page.get_by_text("Sentences 1–100 of 150")).to_be_visible()
        page.locator("#text").hover()
        page.mouse.wheel(0, 100_000)
        assert_seen(page.get_by_role("button", name="painted 95 doors"))
        page.get_by_label("Question", exact=True).fill("Who sued the landlord?")
        page.keyboard.press("Enter")
        expect(page.locator("#answers li")).to_contain_text(["b.txt, line 5"])
        page.get_by_role("link", name=re.compile("^Acme")).click()
        expect(page.locator("#text .chosen")).to_have_text("Acme sued the landlord in June 2020.")
        assert_seen(page.locator("#text .chosen"), page.locator("#events .chosen"))
        page.go_back()
        expect(page.get_by_label("Event", exact=True)).to_have_value("paint")
        page.get_by_role("link", name="Next").click()
        expect(page.get_by_text("Sentences 101–150 of 150")).to_be_visible()
        page.evaluate(DROP, {"note.txt": "Bo sold the barn."})
        expect(event_words(page)).to_have_text(["sold"])
        expect(page.locator("#answers")).to_be_empty()
        page.get_by_role("link", name="reports.sqlite").click()
        expect(page.locator("#count")).to_have_text("154 events")


def test_a_question_without_an_answer_says_so(page):
    page.get_by_label("Question", exact=True).fill("Who replaced the pump?")
    page.keyboard.press("Enter")
    assert_seen(page.get_by_text("No answer"), page.get_by_text("Near miss: its status is negated"))


def test_the_timeline_orders_events_and_a_bar_filters_them(page):
    open_view(page, "Timeline")
    expect(page.locator(".chronicle li > time")).to_have_text(["Mar 2019", "May 2019", "Jun 2020"])
    assert_seen(page.get_by_text("Dated: 3 of 4 events."))
    page.get_by_role("link", name="May 2019: 1 event").click()
    expect(page.locator(".chronicle .part.red")).to_have_text(["damaged"])
    page.locator(".chronicle a").click()
    expect(page.locator("#text .chosen")).to_have_text("A truck damaged the pump in May 2019.")


def test_the_graph_shows_who_did_what_and_a_name_filters_it(page):
    open_view(page, "Graph")
    expect(page.locator(".node")).to_have_count(5)
    expect(page.locator(".edge.unsettled")).to_have_count(1)
    assert_seen(
        page.locator("svg").get_by_role("link", name="landlord, replace (negated), the pump")
    )
    page.get_by_role("link", name="Acme", exact=True).press("Enter")
    expect(page.locator(".node")).to_have_count(3)
    page.get_by_role("link", name="Acme, buy, the mill").click()
    expect(page.locator("#text .chosen")).to_have_text("Acme bought the mill in March 2019.")


def test_it_works_by_keyboard_alone(explorer, tab):
    page = tab(explorer.address())
    expect(page.get_by_label("Your text")).to_be_focused()
    page.keyboard.insert_text(REPORT)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("link", name="Text", exact=True)).to_be_focused()
    for key in ["Tab"] * 7 + ["ArrowDown", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="damaged", expanded=True)).to_be_focused()
    expect(page.locator("#text .lit.blue")).to_have_text("A truck")
    page.keyboard.type("/Who bought the mill?\n")
    expect(page.get_by_text("1 answer")).to_be_visible()
    for key in "Tab", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#text .lit.blue")).to_have_text("Acme")


def test_text_and_the_names_of_files_stay_text_in_every_view(explorer, tab):
    page, name = tab(explorer.address()), "<img src=x onerror=alert(1)> & 😀.txt"
    text = f"😀😀 Hello. The 😀 crew bought the mill in 2019.\n\nAcme sold {MARKUP} to Bo."
    page.evaluate(DROP, {name: text})
    expect(page.locator("#text h3")).to_have_text(name)
    expect(page.locator("#text p")).to_have_text(text.split("\n\n"))
    page.get_by_role("button", name="bought").click()
    expect(page.locator("#text .lit.red")).to_have_text("bought")
    page.get_by_label("Question", exact=True).fill("What did Acme sell? <img src=x>")
    page.keyboard.press("Enter")
    for view in "Timeline", "Graph", "API", "Text":
        open_view(page, view)
        expect(page.locator("body img, body script")).to_have_count(0)
    page.get_by_role("button", name="Add documents").click()
    page.get_by_role("button", name=f"Remove {name}").click()
    assert_seen(page.get_by_text("Who did what to whom?"))


def test_a_dropped_folder_gives_its_files_at_any_depth(explorer, tab, context, tmp_path):
    (tmp_path / "inner").mkdir()
    texts = {"b.txt": "Bo sold the barn.", "inner/b.txt": "Acme sued Bo.", ".hidden": "Owls hunt."}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    page = tab(explorer.address())
    expect(page.get_by_text("Drop files or folders here")).to_be_visible()
    mouse = context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in "dragEnter", "dragOver", "drop":
        mouse.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})
    expect(page.locator("#text h3")).to_have_text(["b.txt", "b (2).txt"])
    expect(event_words(page)).to_have_text(["sold", "sued"])


def test_a_download_shows_its_progress_and_can_be_cancelled(page, monkeypatch):
    monkeypatch.setattr(exporting, "_ROWS_AT_A_TIME", 1)
    jobs = []

    def until_cancelled(job, _began, done, _left):
        jobs.append(job)
        wait_until(lambda: done != 2 or job._is_cancelled)

    monkeypatch.setattr(Job, "stop_if_late", until_cancelled)
    page.get_by_role("button", name="Download these events as Excel").click()
    assert_seen(page.get_by_text("Writing events.xlsx"), page.get_by_text("1 of 4 events"))
    page.get_by_role("button", name="Cancel").click()
    assert "cancelled" in str(jobs[0].result.exception(60))
    expect(page.locator("progress, [role=alert]")).to_have_count(0)


def test_a_bad_file_among_several_is_named_and_its_advice_can_be_followed(
    explorer, tab, monkeypatch
):
    monkeypatch.setattr(bodies, "LARGEST_UPLOAD", 2**20)
    page = tab(explorer.address())
    assert_seen(page.get_by_text("up to 1 MiB each"))
    page.get_by_text("Options for reading files").click()
    page.get_by_label("Text column").fill("story")
    files = {"big.txt": "a" * (2**20 + 1), "t.csv": "id,note\n1,Acme sued Bo.\n"}
    given = [{"name": n, "mimeType": "text/plain", "buffer": t.encode()} for n, t in files.items()]
    page.locator("#files").set_input_files(given)
    alerts = page.get_by_role("alert")
    expect(alerts).to_contain_text(["big.txt passes the limit of 1 MiB", "t.csv"])
    assert_seen(*alerts.all())
    expect(page.get_by_label("Text column")).to_be_focused()
    page.get_by_label("Text column").fill("note")
    page.get_by_role("button", name="Try again").click()
    expect(event_words(page)).to_have_text(["sued"])


def test_a_text_is_labelled_once_with_progress(explorer, tab):
    page = tab(explorer.address())
    explorer.service.hold_after(2)
    paste(page, LONG[: len(LONG) // 5])
    page.keyboard.press("Control+Enter")
    assert_seen(page.get_by_text(re.compile(r"^[1-9]\d* of 900 words")), page.locator("progress"))
    explorer.service.let_go()
    expect(page.locator("#count")).to_have_text("100 events")
    expect(page.locator("progress")).to_have_count(0)
    assert len(explorer.service.labelled) == 100


@pytest.mark.parametrize("how", ["cancel", "leave"])
def test_long_work_is_overtaken_and_stops_when_it_is_cancelled_or_left(explorer, tab, how):
    page, other, service = tab(explorer.address()), tab(explorer.address()), explorer.service
    service.hold_after(1)
    paste(page, LONG)
    wait_until(lambda: service.labelled)
    (job,) = service._jobs
    paste(other, "Bo sold the barn.")
    wait_until(lambda: service._short_parts)
    service.permits.release(2)
    expect(event_words(other)).to_have_text(["sold"])
    page.get_by_role("button", name="Cancel").click() if how == "cancel" else page.reload()
    wait_until(lambda: job._is_cancelled)
    service.let_go()
    wait_until(job.result.done)
    expect(page.locator("progress, [role=alert]")).to_have_count(0)
    assert len(service.labelled) < LONG.count(".") / 4  # only the parts that had begun
    assert explorer.names() == ["Pasted text"]


def test_a_slow_failure_of_an_old_view_does_not_replace_a_newer_one(page):
    held = []
    page.route("**/api/view", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/view"):
        page.get_by_label("Participant").fill("pump")
    page.get_by_label("Participant").fill("Acme")
    expect(event_words(page)).to_have_text(["bought", "sued"])
    held[0].fulfill(status=500, json={"error": "the server failed"})
    open_view(page, "Timeline")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_stopping_the_server_during_long_work_is_explained_and_leaves_nothing(tab, tmp_path):
    with Server("serve", "--threads", 1, env=os.environ | {"TMPDIR": str(tmp_path)}) as server:
        page = tab(server.address())
        page.evaluate(DROP, {"long.txt": (LONG + "\n\n") * 72})
        expect(page.get_by_text("of 324,000 words")).to_be_visible()
        wait_until(lambda: [list(f.iterdir()) for f in tmp_path.glob("whodid-upload*")] == [[]])
        server.process.terminate()
        assert_seen(page.get_by_text("The server is stopping"))
        assert (server.process.stderr.read(), server.process.wait()) == ("", 0)
        assert list(tmp_path.glob("whodid*")) == []
    tab.faults[:] = [fault for fault in tab.faults if "Failed to load resource" not in fault]


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and sh")
def test_a_copied_command_gives_events_or_frames_for_a_text_of_any_length(explorer, tab, context):
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page, sentence = tab(explorer.address()), "Ana's cat broke the $HOME vase."
    paste(page, sentence + "\nJSON\n" + " " * 140_000)
    open_view(page, "API")
    for title, key in ("Events", "events"), ("Frames", "sentences"):
        page.get_by_role("button", name=f"Copy the command for {title}").click()
        assert_seen(page.get_by_text("The command is copied."))
        page.get_by_role("button", name="Dismiss").click()
        command = page.evaluate("navigator.clipboard.readText()")
        assert len(command) > 2**17
        environment = os.environ | {"no_proxy": "*"}
        done = subprocess.run("sh", input=command, env=environment, capture_output=True, text=True)
        assert sentence in json.loads(done.stdout)[key][0].values()


def test_every_view_is_usable_at_390_pixels(page):
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.locator("header").bounding_box()["height"] < 60
    for view, content in (
        ("Timeline", ".chart"),
        ("Graph", ".node"),
        ("API", "pre"),
        ("Text", ".word"),
    ):
        open_view(page, view)
        assert_seen(page.locator(f"#view {content}").first)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#text").get_by_text("sued").click()
    assert_seen(page.locator("#text .lit.red"), page.locator("#events .chosen"))
    page.get_by_text("Filters", exact=False).first.click()
    page.get_by_label("Participant").fill("mill")
    expect(event_words(page)).to_have_text(["bought"])


def test_another_language_gets_advice_that_the_page_can_follow(explorer, tab):
    page = tab(explorer.address())
    paste(page, SPANISH)
    alert = page.get_by_role("alert")
    assert_seen(alert)
    assert "not English" in alert.inner_text() and "any_language" not in alert.inner_text()
    page.get_by_role("button", name="Label it anyway").click()
    expect(page.locator("#text p")).to_have_text([SPANISH])
    page.get_by_role("button", name="Add documents").click()
    paste(page, SPANISH.replace("paquete", "libro"))
    assert_seen(alert)
    paste(page, "Bo sold the barn.")
    expect(page.locator("#text p").last).to_have_text("Bo sold the barn.")
    expect(alert).to_have_count(0)


def test_adding_the_token_to_the_address_mends_the_page_without_a_reload(explorer, tab):
    explorer.add("report.txt", REPORT)
    page = tab(explorer.url)
    assert_seen(page.get_by_text("This page needs its token"))
    assert "Acme" not in page.content()
    page.evaluate("token => { location.hash = `token=${token}` }", explorer.token)
    expect(page.locator("#count")).to_have_text("4 events")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert explorer.token not in page.url
