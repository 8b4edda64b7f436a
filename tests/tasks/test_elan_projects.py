"""Importing a corrected ELAN file into a project, and writing ELAN files with their frames."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pytest
from commands import run
from eaf import STORY, glossed

import whodid
from whodid import Argument, Frame, Predicate
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import entries
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.elan_files import write_elan
from whodid.tasks.workbench.errors import ConflictError
from whodid.tasks.workbench.importing import bring_in
from whodid.tasks.workbench.labels import Save
from whodid.tasks.workbench.rewording import split_word
from whodid.tasks.workbench.sentences import search

FRAME = Frame(
    Predicate(1, sense="see.01"), (Argument("ARG0", span=(0, 1)), Argument("ARG1", span=(2, 3)))
)


class Story:
    """A project that has imported story.eaf, with its first sentence labelled."""

    def __init__(self, folder):
        self.folder, self.path = folder, folder / "a.whodid"
        self.add(STORY)
        self.first = replace(self.sentences()[0], frames=(FRAME,))
        self.save(self.first, 0)

    def add(self, utterances, name="story.eaf", tiers=None, **options):
        file = glossed(*utterances, **options).save(self.folder / name)
        return bring_in(self.path, [str(file)], Reading(tiers=tiers), "ana")

    def save(self, sentence, version, at=1):
        Workbench(self.path, "ana").save(
            at, Save(version=version, status="done", sentence=sentence)
        )

    def sentences(self):
        return list(whodid.read(self.path))

    def written(self, *originals):
        write_elan([str(self.path)], originals, Reading(), str(self.folder / "out"))
        return self.folder / "out" / "story.eaf"


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path)


def roles(sentence):
    (frame,) = sentence.frames
    return frame.predicate.text, {argument.role: argument.text for argument in frame.arguments}


def corrected(text=STORY[0][0], glosses=STORY[0][1], translation=STORY[0][2]):
    return [(text, glosses, translation), *STORY[1:]]


def test_a_corrected_file_updates_its_sentences_and_keeps_their_labels(story):
    changes = corrected(glosses="1SG see-PST sheep-ACC", translation="I saw the sheep.")
    assert "with their labels kept: 1" in story.add(changes, "story-corrected.eaf")
    first, *others = story.sentences()
    assert (first.frames, len(others)) == (story.first.frames, 2)
    assert (first.extra["glosses"][2], first.extra["translation"]) == ("sheep-ACC", changes[0][2])
    assert [len(search(story.path, "ana", text, "", 0)) for text in ("sheep", "goat")] == [1, 0]
    with pytest.raises(ConflictError):
        story.save(replace(story.first, frames=()), 1)
    story.save(story.first, 2)  # as an undo does, with the glosses that the page had
    assert story.sentences()[0].extra["glosses"][2] == "sheep-ACC"


@pytest.mark.parametrize(
    ("text", "verb", "arguments"),
    [
        ("Ngaju kalabi tamoni.", "kalabi", {"ARG0": "Ngaju", "ARG1": "tamoni"}),
        ("Yuwa ngaju kalapi tamoni.", "kalapi", {"ARG0": "ngaju", "ARG1": "tamoni"}),
        ("Ngaju kalapi tamo ni.", "kalapi", {"ARG0": "Ngaju", "ARG1": "tamo ni"}),
    ],
)
def test_labels_follow_words_that_were_respelt_added_or_divided(story, text, verb, arguments):
    story.add(corrected(text, " ".join("x" for _ in text.split())))
    assert (roles(story.sentences()[0]), len(story.sentences())) == ((verb, arguments), 3)


def test_a_label_that_loses_its_word_is_named_in_a_draft(story):
    assert "as drafts: 1" in story.add(corrected("Ngaju kalapi.", "1SG see-PST"))
    label = next(entries(story.path)).labels["ana"]
    assert (label.status, roles(label.sentence)) == ("draft", ("kalapi", {"ARG0": "Ngaju"}))
    assert "ARG1 “tamoni” of “kalapi”" in label.note


def test_a_word_that_the_annotator_split_stays_split(story):
    story.save(split_word(story.first, 2, ["tamo", "ni"]), 1)
    story.add(corrected("Ngajo kalapi tamoni.", "1SG see-PST sheep-ACC"))
    first = story.sentences()[0]
    assert first.words == ("Ngajo", "kalapi", "tamo", "ni")
    assert (first.extra["glosses"][2], first.frames[0].arguments[1].span) == ("sheep-ACC", (2, 4))


def test_a_sentence_that_leaves_its_file_is_removed_unless_it_has_labels(story):
    report = story.add(STORY[1:2], start=3000)
    assert "removed: 1" in report and "kept for their labels: 1" in report
    assert [s.words[0] for s in story.sentences()] == ["Ngaju", "Wati"]
    story.add([*STORY, ("Yuwayi.", "yes", "Yes.")])
    assert [s.words[0] for s in story.sentences()] == ["Ngaju", "Wati", "Kurdu", "Yuwayi"]


def test_another_recording_of_the_same_words_corrects_nothing(story):
    story.add(corrected(glosses="1SG see-PST sheep-ACC"), "other.eaf", speaker="B")
    assert [s.extra["speaker"] for s in story.sentences()] == list("AAABBB")
    assert story.sentences()[0].extra["glosses"][2] == "goat-ACC"


def test_an_unchanged_file_undoes_no_correction_but_one_that_is_changed_back_does(story):
    def glosses_after(*arguments):
        story.add(*arguments)
        return story.sentences()[0].extra["glosses"][0]

    assert glosses_after(corrected(glosses="a b c"), "copy.eaf") == glosses_after(STORY) == "a"
    assert (glosses_after(corrected(glosses="x y z")), glosses_after(STORY)) == ("x", "1SG")


def test_the_chosen_tiers_hold_for_the_next_version(story):
    story.add(STORY, tiers=["skip=ft"])
    story.add(corrected(glosses="a b c"))
    first = story.sentences()[0]
    assert (first.extra["glosses"], "translation" in first.extra) == (["a", "b", "c"], False)


def test_projects_of_two_versions_of_a_file_come_together(story, tmp_path):
    (tmp_path / "bo").mkdir()
    other = Story(tmp_path / "bo")
    story.add(corrected("Ngaju kalabi tamoni.", translation="I saw it."))
    bring_in(both := tmp_path / "both.whodid", [str(story.path), str(other.path)], Reading(), "x")
    assert [s.text for s in whodid.read(both)] == [s.text for s in story.sentences()]
    write_elan([str(both)], [], Reading(), str(tmp_path / "both.eaf"))
    assert "V: kalabi" in (tmp_path / "both.eaf").read_text("utf-8")


def test_a_project_that_kept_no_files_is_written_with_originals_and_can_be_corrected(story):
    with transaction(story.path, writes=True) as db:
        db.execute("DELETE FROM origins")
        db.execute("DELETE FROM sources")
    with pytest.raises(whodid.WhodidError, match="--original"):
        story.written()
    assert "ARG1: tamoni" in story.written(str(story.folder / "story.eaf")).read_text("utf-8")
    story.add(corrected("Ngaju kalabi tamoni.", translation="I saw it."))
    assert (roles(story.sentences()[0])[0], len(story.sentences())) == ("kalabi", 3)


def test_the_written_file_is_the_original_with_tiers_added(story):
    pympi = pytest.importorskip("pympi", reason="needs the dev extra")
    second = Frame(Predicate(2), (Argument("A&<", head=0),))
    story.save(replace(story.first, frames=(FRAME, second)), 1)
    original = (story.folder / "story.eaf").read_text("utf-8")
    (story.folder / "story.eaf").unlink()
    run("convert", story.path, "--to", "elan", "-o", story.folder / "out")
    path = story.folder / "out" / "story.eaf"
    ours = r'\n +<TIER LINGUISTIC_TYPE_REF="whodid.*?</TIER>|\n +<LINGUISTIC_TYPE GRAPHIC.*?>'
    assert re.sub(ours, "", path.read_text("utf-8"), flags=re.DOTALL) == original
    eaf = pympi.Elan.Eaf(str(path))
    values = {name: [a[1] for a in tier[1].values()] for name, tier in eaf.tiers.items()}
    assert values["frames@A"] == ["see.01", "tamoni"]
    assert values["arguments@A"][:4] == ["ARG0: Ngaju", "V: kalapi", "ARG1: tamoni", "A&<: Ngaju"]
    under = [(a[1], eaf.tiers["mot@A"][1][a[0]][1]) for a in eaf.tiers["roles-1@A"][1].values()]
    assert under == [("ARG0", "Ngaju"), ("V", "kalapi"), ("ARG1", "tamoni")]


def test_the_written_file_is_valid(story):
    xmlschema = pytest.importorskip("xmlschema", reason="needs the dev extra")
    schema = Path(os.environ.get("WHODID_DATA", ""), "data", "elan", "EAFv3.0.xsd")
    if not schema.is_file():
        pytest.skip("needs ELAN's schema as data/elan/EAFv3.0.xsd under WHODID_DATA")
    xmlschema.validate(story.written(), schema)


def test_a_written_file_comes_in_again_and_its_tiers_are_replaced(story):
    text = (path := story.written()).read_text("utf-8")
    path.write_bytes(text.replace("goat-ACC", "sheep-ACC").replace("\n", "\r\n").encode())
    with pytest.raises(whodid.WhodidError, match="its changes would be lost"):
        story.written()
    bring_in(story.path, [str(path)], Reading(), "ana")
    assert (len(story.sentences()), story.sentences()[0].extra["glosses"][2]) == (3, "sheep-ACC")
    before = path.read_bytes()
    assert story.written().read_bytes() == before
