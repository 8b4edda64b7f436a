"""The form that a person corrects, and the mark that keeps suggestions out of training."""

import json
from dataclasses import replace

import pytest
from formats.test_round_trips import fixtures_are_reused, sentences
from hypothesis import given
from hypothesis import strategies as st

from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.formats import open_corpus, write

SHEET = """\
# a comment
roles: ARG0 ARG1 ARGM-TMP

status: done
sentence: The kids ran off and [V hid] today .
frame: [ARG0 The *kids] [V=run.02 ran] [C-V off] and hid {ARGM-TMP today} .
data: {"id": 7, "tags": ["D", "N", "V", "R", "C", "V", "N", "."]}

status: unchecked
sentence: Owls hunt
frame: [ARG1 Owls] [V hunt]

status: done, partial
sentence: Owls hunt small mice
partial: [- Owls] [V hunt] [ARG1 small mice]

status: done
sentence: Hello
"""
RAN = Frame(
    Predicate(2, sense="run.02", particles=(3,)),
    (Argument("ARG0", head=1, span=(0, 2)), Argument("ARGM-TMP", head=6)),
)
HUNT = Frame(Predicate(1), (Argument("ARG1", span=(2, 4)),), partial=True, no_role=(0,))


def done(text):
    return text.replace("status: unchecked", "status: done")


def test_only_what_is_done_is_read(load, caplog):
    ran, hunt, hello = load("a.sheet", SHEET)
    assert ran.frames == (RAN, Frame(Predicate(5), partial=True))
    assert (ran.partial, ran.extra, ran.tags[1], ran.place.line) == (False, {"id": 7}, "N", 4)
    assert (hunt.frames, hunt.partial) == ((HUNT,), True)
    assert hello.frames == ()
    assert "1 sentence that nobody has checked" in caplog.text
    assert "a.sheet:9" in caplog.text


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", " \n\n\t"),
        lambda text: text.replace("status: done", "Status : Done").replace("] ", " ]  "),
        lambda text: text.replace("] [", "]["),
        lambda text: text.replace("roles: ARG0 ARG1 ARGM-TMP", ""),
        lambda text: text.replace(
            "status: unchecked", "\ufeff# joined\nroles: X\nstatus: unchecked"
        ),
    ],
)
def test_it_reads_the_same_as_people_save_it(load, change):
    assert load("renamed.txt", change(SHEET)) == load("a.sheet", SHEET)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("[ARG0 The", "[AGR0 The", 6, "'AGR0' is not on the roles: line, which has 'ARG0'"),
        ("[ARG0 The", "[arg0 The", 6, "which has 'ARG0'"),
        ("[ARG0 The", "[The", 6, "word 1 is 'kids' here, but 'The'"),
        ("[ARG0 The", "[ARG0The", 6, "word 1 is 'kids'"),
        ("[ARG0 The", "[ ARG0 The", 6, "stands alone"),
        ("*kids]", "*kids", 6, "ARG0 is never closed"),
        ("*kids]", "*kids}", 6, "closes nothing, after 'kids'"),
        ("*kids]", "*kid]", 6, "word 2 is 'kid' here"),
        ("The *kids]", "*The *kids]", 6, r"a \* is out of place"),
        ("The *kids]", "The [ARG1 kids]]", 6, "ARG0 and ARG1 overlap"),
        ("today} .", "today .}", 6, "hold 2 words"),
        ("today} .", "today}", 6, "word 8 is missing"),
        (" and hid", "\nand hid", 7, "starts with 'and'"),
        ("[V=run.02 ran]", "ran", 6, "exactly one predicate"),
        ("[V=run.02 ran]", "[v ran]", 6, "exactly one predicate"),
        ("[V=run.02 ran]", "[V= ran]", 6, "no sense"),
        ("[C-V off]", "[V off]", 6, "exactly one predicate"),
        ("[V hid]", "[ARG0 hid]", 5, "not roles"),
        ('"N", "."', '"."', 7, "7 values for 8 words"),
        ('{"id"', '{"id', 7, "not JSON"),
        ("status: done, partial", "status: dne", 13, "the status is 'dne'"),
        ("status: done, partial", "", 14, "out of place"),
        ("sentence: Owls hunt small mice", "", 15, "out of place"),
        ("[- Owls]", "[- {ARG0 Owls}]", 15, "overlap"),
        ("small mice]", "small mice]\nframe: Owls [V hunt] small mice", 16, "on line 15"),
        ("sentence: Hello", "", 17, "no sentence"),
    ],
)
def test_a_typing_mistake_is_placed(load, old, new, line, message):
    assert SHEET.count(old) == 1
    with pytest.raises(WhodidError, match=message) as caught:
        load("a.sheet", SHEET.replace(old, new))
    assert f"a.sheet:{line}: " in str(caught.value)


def test_a_listed_role_may_continue(load):
    assert (
        load("a.sheet", SHEET.replace("{ARGM-TMP", "{C-ARG0"))[0].frames[0].arguments[1].role
        == "C-ARG0"
    )


def test_whatever_is_written_is_unchecked(load, written):
    read = load("a.sheet", SHEET)
    text = written(read, "worksheet")
    assert load("b.sheet", text) == []
    assert load("b.sheet", done(text)) == read


@fixtures_are_reused
@given(st.lists(sentences(), min_size=1, max_size=3))
def test_round_trip(load, written, corpus):
    assert load("a.sheet", done(written(corpus, "worksheet"))) == corpus


@fixtures_are_reused
@given(st.text(max_size=4), st.text(min_size=1, max_size=4) | st.sampled_from(["V", "-", "V=a"]))
def test_any_text_stays_text(load, written, word, role):
    argument = Argument(role, head=0, span=(0, 2), probability=0.5, description=f"{word}\nframe:")
    frame = Frame(Predicate(2, sense=role), (argument,))
    sentence = Sentence((word, "[V", word), frames=(frame,), extra={"note": word})
    bare = replace(frame, arguments=(replace(argument, probability=None, description=None),))
    text = written([sentence], "worksheet").replace("\nstatus: unchecked", "\nstatus: done")
    assert load("a.sheet", text) == [replace(sentence, frames=(bare,))]


def test_json_lines_keep_the_mark(saved, load, written):
    every = list(open_corpus(saved("a.sheet", SHEET)).with_unchecked())
    text = written(every, "jsonl")
    assert [json.loads(line).get("unchecked") for line in text.splitlines()] == [
        None,
        True,
        None,
        None,
    ]
    assert load("a.jsonl", text) == load("a.sheet", SHEET)
    assert len(load("a.jsonl", text.replace('"unchecked": true', '"unchecked": "yes"'))) == 3
    assert len(load("a.jsonl", text.replace('"unchecked": true', '"unchecked": false'))) == 4


def test_a_format_without_the_mark_is_refused(tmp_path):
    sentence = Sentence(("Owls", "hunt"), frames=(Frame(Predicate(1)),), extra={"unchecked": True})
    with pytest.raises(WhodidError, match="would pass for labels"):
        write([sentence], tmp_path / "out.conllu")
    assert not list(tmp_path.iterdir())
