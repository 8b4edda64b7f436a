"""The bundled model, on sentences of kinds that trip other labellers."""

import os
from pathlib import Path

import pytest
from commands import run

import whodid
from whodid.models.loading import is_downloaded
from whodid.runtime.storage import load_folder

FOLDER = Path(whodid.__file__).parent / "ready/english"


def frames(text, **options):
    return {f.predicate.text: f for s in whodid.label(text, **options) for f in s.frames}


@pytest.mark.parametrize(
    ("text", "word", "sense", "roles"),
    [
        ("The soup is cold.", "is", "be.01", {"ARG1": "The soup", "ARG2": "cold"}),
        ("Owls hunt mice.", "hunt", "hunt.01", {"ARG0": "Owls", "ARG1": "mice"}),
        ("He slew the dragon.", "slew", "slay.01", {"ARG0": "He", "ARG1": "the dragon"}),
        ("They’re late.", "’re", "be.01", {"ARG1": "They", "ARG2": "late"}),
    ],
)
def test_senses_and_spans(text, word, sense, roles):
    frame = frames(text)[word]
    assert frame.predicate.sense == sense
    assert {argument.role: argument.text for argument in frame.arguments} == roles


def test_a_prepositional_argument_is_headed_by_its_noun_and_described():
    last = frames("The clerk handed the parcel to a courier.")["handed"].arguments[-1]
    assert (last.role, last.text, last.head) == ("ARG2", "to a courier", 7)
    assert last.description == "entity given to"


def test_a_particle_apart_from_its_verb():
    predicate = frames("The nurse turned the lamp off.")["turned"].predicate
    assert predicate.sense.startswith("turn_off.")
    assert predicate.particles == (5,)


def test_nouns_are_predicates_unless_verbs_are_asked_for():
    text = "The council's approval of the bridge surprised my dog."
    assert list(frames(text)) == ["approval", "surprised"]
    assert list(frames(text, verbs_only=True)) == ["surprised"]


def test_a_predicate_far_past_the_window():
    text = ", ".join(f"zor{i}ix" for i in range(400)) + " and the manager signed the form."
    frame = frames(text)["signed"]
    assert frame.predicate.start == text.index("signed")
    assert text[frame.arguments[-1].start : frame.arguments[-1].end] == "the form"


def test_it_is_small_and_carries_its_licence():
    assert sum(file.stat().st_size for file in FOLDER.iterdir()) < 45e6
    assert "CC BY-SA 4.0" in load_folder(FOLDER)["stages"][0]["credit"]


@pytest.mark.parametrize(
    ("form", "lemma", "is_guessed"),
    [
        ("singing", "sing", False),
        ("singed", "singe", False),
        ("hopping", "hop", False),
        ("hoping", "hope", False),
        ("rebooted", "reboot", True),
        ("uninstalled", "uninstall", True),
        ("unmounted", "unmount", True),
        ("deduplicated", "deduplicate", True),
        ("untagging", "untag", True),
    ],
)
def test_lemmas_follow_english_spelling_and_a_made_up_sense_is_marked(form, lemma, is_guessed):
    given = whodid.Sentence(("They", "are", form), frames=(whodid.Frame(whodid.Predicate(2)),))
    predicate = next(whodid.label(given)).frames[0].predicate
    assert (predicate.lemma, predicate.guessed) == (lemma, is_guessed)
    assert predicate.sense.startswith(f"{lemma}.01" if is_guessed else f"{lemma}.")


def test_rolesets_from_frame_files_with_faulty_examples_are_described():
    arguments = frames("The guard checked our tickets.")["checked"].arguments
    assert [argument.description for argument in arguments] == ["checker", "thing checked"]


def test_importing_whodid_switches_telemetry_off(tmp_path):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    run("label", "--text", "Herons wade.", env=environment | {"HOME": str(tmp_path)})
    assert list(tmp_path.iterdir()) == []


def test_the_large_model_labels_once_it_is_downloaded():
    if not is_downloaded("english-large"):
        pytest.skip("needs its encoder: run 'whodid download english-large'")
    (sentence,) = whodid.load("english-large").label("The porter failed to lock the gate.")
    failed, lock = sentence.frames
    assert [argument.text for argument in lock.arguments] == ["The porter", "the gate"]
    assert lock.predicate.happened < 0.5 < failed.predicate.happened


def test_what_happened_survives_json_lines_and_a_table(tmp_path):
    whodid.write(whodid.label("We paid the fee. We never paid the fine."), tmp_path / "a.jsonl")
    rows = whodid.to_records(whodid.read(tmp_path / "a.jsonl"))
    assert {(row["sentence"], row["happened"] > 0.5) for row in rows} == {(0, True), (1, False)}
