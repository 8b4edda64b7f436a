import gzip
import subprocess
import sys
import tracemalloc
from itertools import pairwise

import pytest
from commands import call
from hypothesis import given
from hypothesis import strategies as st

from whodid.core.errors import WhodidError
from whodid.core.limits import LONGEST_SENTENCE
from whodid.formats import open_corpus, read, write
from whodid.models.inputs import sentences_of
from whodid.text.sentences import split_text

BAKER = "🙂  The   baker\tsold rye bread.\r\n"


def texts(text):
    return [sentence.text for sentence in split_text(text)]


def assert_placed(sentences, text):
    for sentence in sentences:
        assert text[sentence.start : sentence.end] == sentence.text
        assert tuple(text[start:end] for start, end in sentence.offsets) == sentence.words
    offsets = [offset for sentence in sentences for offset in sentence.offsets]
    assert all(first[1] <= second[0] for first, second in pairwise(offsets))


@pytest.mark.parametrize(
    "marked",
    [
        "I ca|n't|, wo|n’t and should|n't|'ve|.",
        "Ann|'s and the boys|' o'clock can|not be gon|na",
        "“|Well|,|” she said|, ‘|it|’s fine|’",
        "a 12|-|year|-|old co-op e-mails well|-|known anti-war groups",
        "See (|https://example.org/a_(b)?q=1&r=2|)|, or www.example.org|.",
        "Write to ann.lee@example.org|, @ann or #owls",
        "$|1,200.50 is 5|% of 3|kg at 10:30|pm on 1/2/2020 in the 1990s|, 2nd",
        "Call 555-010-0199 about pages 3|-|5",
        "Dr. Lee of Acme Inc. saw the U.S. team|, e.g. J. Doe (|No. 5|)",
        "She moved to the U.S|.",
        "good|:) bad :-( <3",
        "wait|...|what|--|now and|/|or AT&T C++|?!",
        "hi|👨‍👩‍👧|👍🏽|🇫🇮|🇩🇪|❤️",
        "cafe\u0301 नमस्ते שלום|, notes.txt",
        "It 's split , is n't it ?",
    ],
)
def test_words(marked):
    (sentence,) = split_text(marked.replace("|", ""))
    assert list(sentence.words) == marked.replace("|", " ").split()


@pytest.mark.parametrize(
    "marked",
    [
        "Owls hunt. |Do mice hide? |Yes! |they do.",
        "Mr. Lee met J. K. Smith at 5 p.m. on Monday. |He left.",
        "She lives in the U.S. |The U.S. Senate met.",
        "I said no. |5 people left.",
        "The rents are in Schedule B. |Tenants pay them.",
        "It holds tanks A and B. |Tank A leaks.",
        "I met Ann B. Lee there.",
        "The court ruled in Doc. 14 last May.",
        "A court must . . . begin with Art. IV of the lease.",
        "They cancelled Trademark Reg. No. 62 in May. |We cheered.",
        "The dam held (see Sched. 4 of the report) and saved the town. |We cheered.",
        "The bank wrote (I had called twice. Nobody answered!) and froze the loan.",
        "We left [it rained (hard. Very hard). It froze] and slept. |We woke.",
        "We left (it was late. It rained.) |We slept.",
        "We left. |(It was late. |It rained.) |We slept.",
        "We left (it was late. |It rained. |We slept.",
        "Under cl. 7.2 and Amdt. 3 the tenant pays Inv. 4471 as Subsec. 2(a) says.",
        "The tenant pays the whole of the rent that is set out in Sched.\n2 of the lease.",
        "She joined Acme. |20 people followed. |They met Tom. |3 weeks passed.",
        "It was sold to IBM. |12 of them left.",
        "He said “Go.” |We went. |(It rained.) |We got wet.",
        '"Why?" she asked. |"Why not?" Tom said. |" Fine . " |They left .',
        "Well... maybe not. |It was fun! 🙂 |We stayed.",
        "It ended.|Then it began.",
        "A heading\n\n|the text\r\n \r\n|more",
        "The kids ran\nthe marathon.",
        "She met\nJohn yesterday.",
        "The council approved the bridge after a long talk with\n"
        "Mayor Lee, who had wanted it built for years. |It opens in\r\nMay.",
        "Weather report\n|Forecasters expect rain in the whole of the country.",
        "Owls hunt mice\n|Cats chase birds",
        "Owls hunt mice\n|Cats chase birds\n|iPhones ring\n|Dogs bark\n|I sleep\n|We eat",
        "owls hunt mice\n|the cat sat on the mat all day\n|dogs bark\n|we eat",
        "When it rains,\nthe owls stay home\nand the mice\ncome out to play.",
        "We need:\n|- some rye\n|- a jar\n|1. Open it.\n|2. Shut it.",
        "# Owls\n|owls hunt mice.",
    ],
)
def test_sentences(marked):
    assert texts(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "{}"),
        ("a.md", "*{}*"),
        ("a.csv", "id,text\n1,{}\n"),
        ("a.jsonl", '{{"text": "{}"}}'),
    ],
)
def test_users_add_abbreviations_of_their_own(tmp_path, name, content):
    text = "They told Insp. Vane of it."
    (tmp_path / name).write_text(content.format(text))
    assert len(list(read(tmp_path / name))) == 2
    (sentence,) = read(tmp_path / name, abbreviations=["insp"])
    assert sentence.words[2] == "Insp."
    call("convert", tmp_path / name, "--abbreviations", "Hosp., Insp.", "-o", tmp_path / "b.jsonl")
    assert [s.text for s in read(tmp_path / "b.jsonl")] == [text]
    assert [s.text for s in sentences_of(text, ["Insp."])] == [text]


@pytest.mark.parametrize("text", ["", "   ", "\r\n\t\n", "\ufeff\u200b"])
def test_blank_text_has_no_sentences(text):
    assert texts(text) == []


@given(st.text() | st.text("aA1 .?\"')’-:@/\n\r\t🙂\u200d"))
def test_words_are_exact_and_no_letter_is_lost(text):
    sentences = list(split_text(text))
    assert_placed(sentences, text)
    kept = "".join(word for sentence in sentences for word in sentence.words)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))


def test_a_string_and_its_files_agree(tmp_path, saved):
    text = BAKER + "\r\nOwls\r\nhunt."
    sentences = list(split_text(text))
    assert sentences[0].offsets[sentences[0].words.index("sold")] == (15, 19)
    assert_placed(sentences, text)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(text.encode()))
    assert list(read(tmp_path / "a.txt.gz")) == sentences
    corpus = open_corpus(saved("a.txt", text))
    assert (corpus.format, corpus.has_frames, list(corpus)) == ("text", False, sentences)
    assert [(s.place.line, s.frames) for s in corpus] == [(1, None), (3, None)]


def test_standard_input():
    code = "import whodid; print([s.offsets[3] for s in whodid.read('-')])"
    output = subprocess.check_output([sys.executable, "-c", code], input=BAKER.encode())
    assert output.strip() == b"[(15, 19)]"


def test_a_byte_order_mark_counts_in_a_string_but_not_in_a_file(load):
    assert [(s.start, s.words) for s in split_text("\ufeffOwls")] == [(1, ("Owls",))]
    assert [(s.start, s.words) for s in load("a.txt", "\ufeffOwls")] == [(0, ("Owls",))]


def test_colour_codes_are_no_words():
    assert [s.words for s in split_text("\x1b[1;32mOwls\x1b[0m hunt")] == [("Owls", "hunt")]


def test_documents_are_named():
    assert [s.document for s in split_text("Go. Stop.", document="7")] == ["7", "7"]


def test_an_endless_sentence_is_split_with_a_warning(caplog):
    text = "owl " * (LONGEST_SENTENCE + 5)
    sentences = list(split_text(text))
    assert [len(sentence.words) for sentence in sentences] == [LONGEST_SENTENCE, 5]
    assert_placed(sentences, text)
    assert "no sentence ends within 1,000 words" in caplog.text


def test_a_long_list_stays_one_sentence(caplog):
    text = ", ".join(f"zib{n}" for n in range(400)) + " and the manager signed the form."
    assert texts(text) == [text]
    assert not caplog.text


def test_memory_is_flat_without_blank_lines(saved):
    def peak(lines):
        path = saved("long.txt", "Owls hunt mice and\nthe mice hide.\n" * lines)
        tracemalloc.start()
        assert sum(1 for _ in read(path, "text")) == lines
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2500)  # fills Python's free lists
    assert peak(2500) < 1.5 * peak(250)


def test_text_is_not_an_output(tmp_path):
    with pytest.raises(WhodidError, match="format cannot be detected"):
        write(split_text("Owls hunt."), tmp_path / "out.txt")
