"""Text as it comes from a PDF, an email, a comment block or a treebank."""

import pytest
from formats.test_text import texts
from hypothesis import given, settings
from hypothesis import strategies as st

import whodid
from whodid.text.sentences import split_text
from whodid.text.typesetting import offsets_of


def assert_found_again(text):
    sentences = list(split_text(text))
    for sentence in sentences:
        assert text[sentence.start : sentence.end] == sentence.text
        assert offsets_of(sentence.words, sentence.text, sentence.start) == sentence.offsets
    return sentences


@pytest.mark.parametrize(
    "written, word",
    [
        *((f"har{mark}ves{mark}ted", "harvested") for mark in "\xad\u2060\u200b\u200c\u200d\ufeff"),
        ("sti\ufb02ed", "stifled"),
        ("sta\ufb00", "staff"),
        *((f"har{end}vested", "harvested") for end in ("-\n", "- \r\n  ", "\xad\n", "‐\r")),
        ("har-\nves-\nted", "harvested"),
        ("HAR-\nVESTED", "HARVESTED"),
        ("de-\n\ufb01ned", "defined"),
        ("phospho-\nrylated", "phosphorylated"),
        ("anti-\nwhaling", "anti-whaling"),
        ("-LRB-", "-LRB-"),
        ("-rsb-", "-rsb-"),
    ],
)
def test_a_word_is_plain_and_its_offsets_are_those_of_what_was_written(written, word):
    (sentence,) = assert_found_again(f"They {written} the rye.")
    assert sentence.words == ("They", word, "the", "rye", ".")
    assert sentence.offsets[1] == (5, 5 + len(written))


@pytest.mark.parametrize(
    "text, words",
    [
        ("It is a long-\nlived owl.", "It is a long - lived owl ."),
        ("It is pre-\nand post-war.", "It is pre - and post-war ."),
        ("It is the Hale-\nBopp comet.", "It is the Hale - Bopp comet ."),
        ("It has pages 3-\n5.", "It has pages 3 - 5 ."),
        ("It was late -\nvery late.", "It was late - very late ."),
        ("The sta\ufb00's o\ufb03ce.", "The staff 's office ."),
        ("Sie ist mit der Regie-\nrung da.", "Sie ist mit der Regierung da ."),
        ("Das ist der Ein-\nund Ausgang.", "Das ist der Ein- und Ausgang ."),
        ("Se on hänen linja-\nautonsa.", "Se on hänen linja-autonsa ."),
        ("ฉัน\u200bกิน\u200bข้าว", "ฉัน กิน ข้าว"),
        ("من می\u200cروم", "من می\u200cروم"),
        ("वह क्\u200dष लिखता", "वह क्\u200dष लिखता"),
    ],
)
def test_hyphens_and_invisible_marks_that_mean_something_stay(text, words):
    (sentence,) = assert_found_again(text)
    assert sentence.words == tuple(words.split(" "))


@pytest.mark.parametrize("margin", ["# ", "  ## ", "> ", ">", "> > ", "// ", "/// ", ";; ", "% "])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_margin_changes_no_word_and_no_sentence(margin, ending):
    lines = [
        "The miller wanted to sell his two don-",
        "keys and a cart at the market to Ann",
        "Lee. She paid for all of it with coins /",
        "/ notes.",
        "",
        "- one bag",
        "- two jars",
    ]
    marked = assert_found_again("".join(margin + line + ending for line in lines))
    bare = list(split_text("\n".join(lines)))
    assert [s.words for s in marked] == [s.words for s in bare]
    assert len(bare) == 4


def test_a_block_comment_has_no_stars():
    found = assert_found_again("/**\n * Opens the gate and\n * lets goats in. */\n* a list\n* more")
    assert [" ".join(s.words) for s in found] == [
        "Opens the gate and lets goats in .",
        "* a list",
        "* more",
    ]


def test_a_reply_is_apart_from_what_it_quotes():
    found = assert_found_again("Ann wrote:\n> > Is it ripe\n> not yet\nPick it on Monday.")
    assert [s.text for s in found] == ["Ann wrote:", "Is it ripe", "not yet", "Pick it on Monday."]


@pytest.mark.parametrize(
    "marked",
    [
        "sow:   puts each seed that\n       the bag holds\n       into the soil\n|reap:  cuts it",
        "-q  prints none of the lines that\n    Rye wrote\n|-v  prints all",
        "- waters all the beds that\n  lie in the sun\n|- weeds them",
        "|fruit\n  |apples\n  |pears",
        "fruit: apples\n       |pears\n       |plums",
        "# Owls\n|## Diet\n|They eat mice.",
        "# |Barn owls\n# |Tawny owls live here.",
        "She said , `` Sit down . '' |They sat .",
        "`` Sit . |Eat . '' |`` No . '' |They left .",
        "She said , ` Sit down . ' |They sat .",
        "-LRB- It rained . -RRB- |They left .",
    ],
)
def test_sentences(marked):
    parts = [part.strip().removesuffix("\n#") for part in marked.split("|")]
    assert texts(marked.replace("|", "")) == [part for part in parts if part not in ("", "#")]


PIECES = [*"ab .-\n\n\xad\u200b\u200d\u2060\ufb01", "-\n", "\n> ", "\n# ", "\r\n", "re", "\x1b[0m"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_word_is_found_again_and_no_letter_is_lost(text):
    kept = "".join(word for sentence in assert_found_again(text) for word in sentence.words)
    letters = text.replace("\x1b[0m", "").replace("\ufb01", "fi")
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, letters))


def test_labels_read_back_with_the_same_offsets(tmp_path):
    text = "> The baker \ufb01lled and deliv-\n> ered two bas\xadkets."
    (sentence,) = whodid.label(text, threads=1)
    filled, delivered = (frame.predicate for frame in sentence.frames)
    assert (filled.lemma, filled.start, filled.end) == ("fill", 12, 17)
    assert (delivered.sense, delivered.text) == ("deliver.01", "deliv-\n> ered")
    whodid.write([sentence], tmp_path / "a.jsonl")
    assert list(whodid.read(tmp_path / "a.jsonl")) == [sentence]


def test_given_words_stay_as_they_are_and_the_model_sees_them_plain():
    words = ("She", "\ufb01lled", "the", "jar")
    (sentence,) = whodid.label([words], threads=1)
    assert (sentence.words, sentence.frames[0].predicate.lemma) == (words, "fill")
