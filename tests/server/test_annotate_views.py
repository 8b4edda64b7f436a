"""The workbench's roles, progress and disagreements, in a real browser."""

from dataclasses import replace
from pathlib import Path

import pytest

pytest.importorskip("playwright", reason="needs playwright, of the dev extra")

import toy
from benches import (
    TEXTS,
    Held,
    accept,
    click,
    error_with,
    go_to,
    has_pieces,
    has_selected,
    is_saved,
    press,
    shows,
)
from eaf import STORY, glossed
from playwright.sync_api import expect

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.formats.project.database import transaction
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.inventory import inventory_of
from whodid.tasks.workbench.labels import Save


def labelled(role, subject="owls"):
    arguments = Argument("ARG0", span=(0, 1)), Argument(role, span=(2, 3))
    extra = {"glosses": ["owl.PL", "hunt.PRS", "mouse.PL"], "translation": "Eulen jagen Mäuse"}
    frames = (Frame(Predicate(1), arguments),)
    return Sentence((subject, "hunt", "mice"), frames=frames, extra=extra)


@pytest.fixture
def disputed(project):
    """Ana and Bo agree on the last of three sentences."""
    project.add([labelled("ARG1", subject) for subject in ("owls", "cats", "dogs")], "ana")
    project.add([labelled("ARG2"), labelled("ARG2", "cats"), labelled("ARG1", "dogs")], "bo")
    return project


def roles_of(project):
    return {role["name"]: role for role in inventory_of(project.path)["roles"]}


def add_role(page, name, meaning):
    click(page, "Add a role")
    page.keyboard.insert_text(name)
    press(page, "Tab")
    page.keyboard.type(meaning)


def test_a_role_with_a_bad_name_is_marked_and_the_rest_are_saved(project, bench_tab):
    project.add(TEXTS)
    page = bench_tab("roles")
    add_role(page, "Indirect object", "to whom")
    add_role(page, "Agent", "who acts")
    error_with(page, "Write it like Indirect-object")
    page.reload()
    marked = page.locator("[aria-invalid=true]")
    expect(marked).to_have_value("Indirect object")
    expect(page.locator("#saving")).to_have_text("Not saved")
    assert list(roles_of(project))[9:] == ["Agent"]
    assert roles_of(project)["Agent"]["meaning"] == "who acts"
    marked.fill("Recipient")
    press(page, "Tab")
    is_saved(page)
    assert roles_of(project)["Recipient"]["meaning"] == "to whom"


def test_a_key_takes_one_press_and_a_removed_role_comes_back(project, bench_tab):
    project.add(TEXTS)
    page = bench_tab("roles")
    add_role(page, "Agent", "")
    page.get_by_label("Key").last.press("a")
    page.get_by_label("Key").nth(1).press("1")
    expect(page.get_by_label("Key").first).to_have_value("2")
    page.get_by_label("Key").last.press("p")
    shows(page, "The other keys are commands")
    before = list(roles_of(project).values())
    page.get_by_role("button", name="Remove").nth(2).dblclick(delay=50)
    shows(page, "ARG2 is removed")
    assert len(roles_of(project)) == len(before) - 1
    click(page, "Undo")
    expect(page.get_by_label("Role name").nth(2)).to_have_value("ARG2")
    assert list(roles_of(project).values()) == before
    go_to(page, "Label")
    shows(page, "Not labelled")
    press(page, "p ArrowRight a ArrowRight 1")
    has_pieces(page, "old V", "owls Agent", "found ARG1")


def test_a_meaning_that_is_being_typed_survives_a_reload_and_another_tab(project, bench_tab):
    project.add(TEXTS)
    page, other = bench_tab("roles"), bench_tab("roles")
    page.on("dialog", lambda warning: warning.accept())
    page.route("**/api/inventory/roles", lambda _: None, times=1)
    page.get_by_label("Role meaning").first.fill("the doer")
    expect(page.locator("#saving")).to_have_text("Saving…")
    page.reload()
    is_saved(page)
    assert roles_of(project)["ARG0"]["meaning"] == "the doer"
    other.get_by_label("Role meaning").first.fill("the actor")
    refusal = error_with(other, "Not saved: “the actor”")
    expect(other.get_by_label("Role meaning").first).to_have_value("the doer")
    refusal.get_by_role("button", name="Apply again").click()
    is_saved(other)
    assert roles_of(project)["ARG0"]["meaning"] == "the actor"


def test_roles_and_keys_stay_and_an_import_adds_its_own(project, bench_tab, tmp_path):
    project.add(TEXTS)
    page = bench_tab()
    keys = page.locator("#roles button").all_text_contents()
    press(page, "p ArrowRight 3")
    accept(page)
    shows(page, "1 of 4 done")
    project.start()
    page.reload()
    expect(page.locator("#roles button")).to_have_text(keys)
    whodid.write([labelled("Prey")], file := tmp_path / "<b>.jsonl")
    page.locator("input[type=file]").set_input_files(file)
    shows(page, "<b>.jsonl: Sentences added: 1.")
    expect(page.locator("#roles button")).to_have_text(keys)
    go_to(page, "Roles")
    expect(page.get_by_label("Role name").last).to_have_value("Prey")


def test_a_disagreement_shows_what_differs_and_is_settled_once_and_undone(disputed, bench_tab):
    edit = Save(version=1, status="done", sentence=labelled("ARG2"), note="a recipient?")
    Workbench(disputed.path, "bo").save(1, edit)
    page = bench_tab("disagreements")
    first = page.locator(".card", has_text="Sentence 1")
    for text in "hunt.PRS", "Eulen jagen Mäuse", "Note: a recipient?":
        shows(first, text)
    expect(first.locator(".differs")).to_have_text(["miceARG1 other role", "miceARG2 other role"])
    page.get_by_role("button", name="This is right").first.dblclick(delay=50)
    shows(page, "1 sentence to settle")
    assert [s.words[0] for s in whodid.read(disputed.path)] == ["owls", "dogs"]
    click(page, "Undo")
    shows(page, "2 sentences to settle")
    click(page, "Edit from this")
    shows(page, "What the annotators said")
    press(page, "ArrowRight 4")
    accept(page)
    shows(page, "1 sentence to settle")
    assert next(whodid.read(disputed.path)).frames[0].arguments[1].role == "ARG3"


def test_settling_from_a_page_older_than_a_correction_is_refused(disputed, bench_tab):
    page, editor = bench_tab("disagreements"), bench_tab()
    press(editor, "ArrowRight 4")
    is_saved(editor)
    click(page, "This is right")
    error_with(page, "has changed sentence 1")
    expect(page.locator(".differs .role").first).to_have_text("ARG3")
    shows(page, "2 sentences to settle")


def test_a_download_says_what_it_leaves_out(disputed, bench_tab):
    page = bench_tab("progress")
    shows(page, "leave out 2 sentences in dispute")
    for name, count in ("Download 1 finished sentence", 1), ("Download all", 3):
        with page.expect_download() as download:
            click(page, name)
        lines = download.value.path().read_text().splitlines()
        assert (len(lines), sum('"unchecked": true' in line for line in lines)) == (
            count,
            count - 1,
        )
        expect(page.locator(".message")).to_contain_text("2 sentences in dispute")


def test_a_sentence_is_removed_and_restored_from_the_list(project, bench_tab):
    project.add(TEXTS)
    page = bench_tab("sentences")
    page.get_by_role("button", name="Remove").first.dblclick(delay=50)
    expect(page.locator("#found a")).to_have_text(TEXTS[1:])
    page.get_by_label("Status").select_option("removed")
    click(page, "Restore")
    shows(page, "No sentence fits")
    shows(page, "0 of 4 done")


def test_retraining_survives_a_lost_poll_and_its_model_survives_another(project, bench_tab):
    corpus = [Sentence(s.words, frames=s.frames) for s in toy.corpus(40)]
    project.add([*corpus, replace(corpus[2], words=(*corpus[2].words, "!"), frames=None)])
    page, starts = bench_tab("progress"), []
    page.on("request", lambda request: "retrain" in request.url and starts.append(request))
    polls = Held(page, "GET")
    page.get_by_role("button", name="Retrain").dblclick(delay=50)
    shows(page, "Training ·")
    while not polls.routes:
        page.evaluate("new Promise(requestAnimationFrame)")
    polls.routes.pop().abort()
    polls.release()
    page.locator(".plot circle").wait_for(timeout=600_000)
    assert len(starts) == 1
    assert float(page.locator("td").last.inner_text()) > 50
    with transaction(project.path) as db:
        trained = db.execute("SELECT * FROM model ORDER BY name").fetchall()

    project.start(model="english")
    page.reload()
    shows(page, "you trained from scratch is set aside, and stays")
    click(page, "Use it again")
    shows(page, "you trained from scratch is in use")
    with transaction(project.path) as db:
        assert db.execute("SELECT * FROM model ORDER BY name").fetchall() == trained
    go_to(page, "Label")
    shows(page, "proposal, unchecked")


def test_an_elan_file_is_previewed_imported_corrected_and_downloaded(project, bench_tab, tmp_path):
    project.add([])
    page, file = bench_tab("label"), tmp_path / "story.eaf"
    shows(page, "This project has no sentences yet")
    glossed(*STORY).same("<i>nt@A", "ref@A", "So I hear.||").save(file)
    page.locator("input[type=file]").set_input_files(file)
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("mot@A")).to_have_value("words")
    expect(dialog.locator(".sample")).to_contain_text("‘I saw the goat.’")
    for job, count in ("Left out", 0), ("Words", 3):  # The glosses go and come with their words.
        dialog.get_by_label("tx@A").select_option("Left out")
        dialog.get_by_label("mot@A").select_option(job)
        shows(page, f"Import {count} sentences")
    expect(dialog.locator(".sample")).to_contain_text("see-PST")
    dialog.get_by_label("<i>nt@A").select_option("Translation")
    dialog.get_by_label("ft@A").select_option("Left out")
    expect(dialog.locator(".translation")).to_have_text(["‘So I hear.’"])
    assert project.bench.state()["total"] == 0
    click(page, "Import 3 sentences")
    shows(page, "story.eaf: Sentences added: 3.")
    has_selected(page, "Ngaju")
    press(page, "ArrowRight p ArrowLeft 1")
    has_pieces(page, "Ngaju ARG0", "kalapi V")
    accept(page)
    shows(page, "1 of 3 done")
    file.write_text(file.read_text("utf-8").replace("goat-ACC", "sheep-ACC"), "utf-8")
    page.locator("input[type=file]").set_input_files(file)
    expect(dialog.get_by_label("ft@A")).to_have_value("skip")
    press(page, "Escape")
    assert project.bench.sentence(1)["sentence"]["glosses"][2] == "goat-ACC"
    page.locator("input[type=file]").set_input_files(file)
    click(page, "Import 3 sentences")
    shows(page, "Corrected, with their labels kept: 1.")
    go_to(page, "Progress")
    with page.expect_download() as download:
        click(page, "story.eaf")
    written = download.value.path().read_text("utf-8")
    assert "sheep-ACC" in written and "ARG0: Ngaju" in written


def test_a_project_is_edited_through_a_path_like_that_of_a_windows_share(project, bench_tab):
    project.add(TEXTS)
    project.path = Path(f"/{project.path}")  # here, two slashes name the same file as one
    page = bench_tab()
    press(page, "p")
    is_saved(page)
    assert project.stored() == {"old": {}}
