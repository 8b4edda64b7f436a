"""Items of a list, and the lead-ins behind which they are read."""

import json
from dataclasses import replace

import pytest

import whodid
from whodid import Argument, Frame, Predicate
from whodid.text.lists import behind_lead_in
from whodid.text.sentences import split_text

ITEMS = ["move the crane", "burn waste", "block the gate"]
BANS = [f"The builder shall not {item}" for item in ITEMS]


def as_read(sentences):
    """The text of each item behind its lead-in, without what joins it to the next."""
    texts = (sentence.with_lead_in.text for sentence in sentences if sentence.with_lead_in)
    return [text.removesuffix(" or").rstrip(";.") for text in texts]


def listed(marks, between="\n", lead_in="The builder shall not:"):
    items = [f"{mark} {item};" for mark, item in zip(marks.split(), ITEMS, strict=True)]
    return between.join([lead_in, *items])


@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n    ", " "])
@pytest.mark.parametrize(
    "marks",
    [
        "(a) (b) (c)",
        "a) b) c)",
        "a. b. c.",
        "(i) (ii) (iii)",
        "1. 2. 3.",
    ],
)
def test_each_item_is_read_behind_the_lead_in(marks, between):
    assert as_read(split_text(listed(marks, between))) == BANS


@pytest.mark.parametrize("marks", ["(h) (i) (j)", "99. 100. 101.", "- - -", "4.1.1 4.1.2 4.1.3"])
def test_other_marks_on_lines_of_their_own(marks):
    assert as_read(split_text(listed(marks))) == BANS


@pytest.mark.parametrize(
    "lead_in", ["The builder shall not", "The builder shall not do any of the following things:"]
)
def test_other_lead_ins(lead_in):
    assert as_read(split_text(listed("• • •", lead_in=lead_in))) == BANS


def test_only_a_list_of_verbs_is_cut_within_a_line():
    text = "Guests may not, after ten, (a) sing under rules (c) and (d), or (b) dance."
    assert [sentence.words[0] for sentence in split_text(text)] == ["Guests", "(", "("]
    assert (
        len(list(split_text("We supply: (a) a desk; and (b) a chair. It rose to 1. We left."))) == 3
    )


def test_lists_nest_and_end():
    text = (
        "1. The builder shall not:\n(a) use the yard to:\n(i) burn waste;\n(ii) store fuel; or\n"
        "(b) dig. The owner may check.\n(c) drill.\n2. Notices\n(a) Send them by post.\n\n"
        "Guests may:\n- swim\n\nThat is all.\n\n- Bring a towel"
    )
    assert as_read(split_text(text)) == [
        "The builder shall not use the yard to:",
        "The builder shall not use the yard to burn waste",
        "The builder shall not use the yard to store fuel",
        "The builder shall not dig",
        "The builder shall not drill",
        "Guests may swim",
    ]


@pytest.mark.parametrize(
    "text", ["Next steps:\n- open the lid", "They agree as follows:\n1. The builder shall dig."]
)
def test_an_item_that_stands_by_itself_has_no_lead_in(text):
    assert as_read(split_text(text)) == []


@pytest.mark.parametrize(
    "name, text",
    [
        ("rules.txt", listed("(a) (b) (c)")),
        ("rules.md", listed("- - -", between="\n\n", lead_in="The **builder** shall not:")),
        ("rules.html", f"<p>The builder shall not:</p><ol><li>{'<li>'.join(ITEMS)}</ol>"),
    ],
)
def test_words_keep_their_offsets_in_the_file(tmp_path, name, text):
    (tmp_path / name).write_text(text, newline="")
    sentences = list(whodid.read(tmp_path / name))
    assert as_read(sentences) == BANS
    whole = sentences[-1].with_lead_in
    assert tuple(text[start:end] for start, end in whole.offsets) == whole.words


@pytest.mark.parametrize("between", ["\n", " "])
def test_the_last_of_many_items_is_near_its_lead_in(between):
    items = (f"({number}) dig trench {number};" for number in range(1, 1001))
    *_, last = split_text(between.join(["The builder shall not:", *items]))
    assert last.with_lead_in.text.startswith("The builder shall not dig trench")
    assert len(last.with_lead_in.words) < 100


def rows_of(source, **options):
    rows = whodid.events(source, **options)
    return [(row["event"], row["status"], row["agent"], row["start"]) for row in rows]


def test_items_get_the_subject_and_the_ban_and_keep_them_in_a_file(tmp_path):
    text = listed("(a) (b) (c)")
    verbs = [item.split()[0] for item in ITEMS]
    expected = [(verb, "forbidden", "The builder", text.index(verb)) for verb in verbs]
    assert rows_of(text) == expected
    labelled = list(whodid.label(text))
    assert all(frame.predicate.happened < 0.5 for item in labelled for frame in item.frames)
    whodid.write(labelled, first := tmp_path / "first.jsonl")
    assert rows_of(whodid.read(first)) == expected
    whodid.write(whodid.label(whodid.read(first)), again := tmp_path / "again.jsonl")
    assert rows_of(whodid.read(again)) == expected
    assert rows_of(labelled[-1]) == expected[-1:]  # an item needs none of its neighbours


def test_an_event_of_the_lead_in_has_one_row():
    rows = rows_of("The builder promised to:\n- mend the wall\n- sweep the yard")
    assert [row[:2] for row in rows] == [
        ("promised", "fact"),
        ("mend", "future"),
        ("sweep", "future"),
    ]


def test_corrected_frames_win_over_those_that_were_found():
    *_, item = whodid.label(listed("(a) (b) (c)"))
    corrected = replace(item, frames=(Frame(Predicate(3), (Argument("ARG2", span=(4, 6)),)),))
    whole, first = behind_lead_in(corrected)
    ((predicate, (argument,)),) = ((f.predicate, f.arguments) for f in whole.frames)
    assert (predicate.index, argument.role, argument.text) == (first, "ARG2", "the gate")


def test_a_key_of_the_same_name_is_the_users(tmp_path):
    (path := tmp_path / "in.jsonl").write_text(json.dumps({"words": ["Go"], "with_lead_in": 1}))
    (sentence,) = whodid.read(path)
    assert (sentence.with_lead_in, sentence.extra) == (None, {"with_lead_in": 1})


@pytest.mark.parametrize("mark", ["1.", "-", "(a)"])
def test_a_mark_with_no_item_after_it_is_a_sentence_by_itself(mark):
    texts = ["We need:", mark, "Milk."]
    assert [sentence.text for sentence in split_text("\n\n".join(texts))] == texts
