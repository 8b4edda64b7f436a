"""What is not labelled, and what is guessed, look so in every output."""

import io
from dataclasses import replace

import pytest
from formats.samples import tabbed
from rich.console import Console

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.formats import FORMATS, open_corpus
from whodid.integrations.terminal import print_frames

OWLS = (Argument("ARG0", head=0, span=(0, 1)),)
BLANK = Sentence(("Owls", "zorp", "hunt"))
EMPTY = replace(BLANK, frames=())
FRAMED = replace(
    BLANK,
    frames=(
        Frame(Predicate(1, sense="zorp.01", guessed=True), OWLS),
        Frame(Predicate(2, sense="hunt.01"), OWLS),
    ),
)
ONE_WAY = ("ptb", "html", "parquet")  # their readers give no frames
TARGETS = [
    (name, layout)
    for name, format in FORMATS.items()
    if format.open and format.write and name not in ONE_WAY
    for layout in format.layouts or [None]
]
SENSELESS = ("props", "supar", "supar-heads")


def counts(sentences):
    return [None if s.frames is None else len(s.frames) for s in sentences]


@pytest.mark.parametrize("format, layout", TARGETS)
@pytest.mark.parametrize(
    "corpus",
    [[BLANK], [EMPTY], [BLANK, EMPTY, FRAMED], [EMPTY, BLANK], [FRAMED, EMPTY, BLANK]],
    ids=lambda corpus: str(counts(corpus)),
)
def test_unannotated_is_not_empty(saved, written, format, layout, corpus):
    text = written(corpus, format, layout=layout)
    opened = open_corpus(saved("corpus.txt", text))
    assert (opened.format, opened.has_frames) == (format, corpus != [BLANK])
    again = list(opened.with_unchecked())
    assert counts(again) == counts(corpus)
    assert written(again, format) == text
    relabelled = written([replace(s, frames=FRAMED.frames) for s in again], format)
    assert counts(open_corpus(saved("new", relabelled), format).with_unchecked()) == [2] * len(
        again
    )


@pytest.mark.parametrize("format, layout", TARGETS)
def test_a_guess_comes_back_or_is_named_as_lost(saved, written, caplog, format, layout):
    text = written([FRAMED], format, layout=layout)
    [again] = open_corpus(saved("corpus", text), format).with_unchecked()
    found = [(frame.predicate.sense, frame.predicate.guessed) for frame in again.frames]
    kept = layout not in SENSELESS
    assert found == ([("zorp.01", True), ("hunt.01", False)] if kept else [(None, False)] * 2)
    assert ("guessed senses" in caplog.text) != kept
    assert again.morphology is None
    plain = written([replace(again, frames=FRAMED.frames[1:])], format)
    assert "guess" not in plain.lower().replace("a guessed sense", "")


def test_conll09_keeps_its_width_and_its_features(load, written):
    tagged = replace(FRAMED, tags=("N", "V", "V"), morphology=("_", "Tense=Pres", "_"))
    text = written([BLANK, tagged], "conll09")
    rows = [line.split("\t") for line in text.split("\n") if line]
    assert [row[12:] for row in rows[2:5]] == [
        ["?", "_"],
        ["_", "_", "ARG0", "ARG0"],
        ["Y", "zorp.01", "_", "_"],
    ]
    assert load("a.conll09", text, predicted_columns=True)[1].morphology == tagged.morphology


@pytest.mark.parametrize("ending", ["conll05", "conll12", "sheet", "bio", "jsonl"])
def test_text_converts_to_words_that_wait_for_labels(tmp_path, ending):
    whodid.write([BLANK], tmp_path / f"a.{ending}")
    assert list(whodid.read(tmp_path / f"a.{ending}")) == [BLANK]


def test_a_blank_worksheet_takes_roles_once_they_are_done(load, written):
    text = written([BLANK], "worksheet") + "frame: [ARG0 Owls] zorp [V=hunt.01 hunt]\n"
    assert load("a.sheet", text) == []
    [done] = load("a.sheet", text.replace("status: unlabelled", "status: done"))
    assert done.frames == FRAMED.frames[1:]


def test_displays(written):
    console = Console(file=io.StringIO(), width=100)
    print_frames([BLANK, EMPTY, FRAMED], console)
    for shown in (console.file.getvalue(), written([BLANK, EMPTY, FRAMED], "html").lower()):
        assert shown.index("not labelled") < shown.index("no frames")
        assert shown.count("(guessed)") == shown.count("zorp.01 (guessed)") == 1


def test_tables_and_allennlp():
    rows = whodid.to_records([BLANK, EMPTY, FRAMED])
    found = [(row["sentence"], row["frame"], row["guessed"]) for row in rows]
    assert found == [(0, None, None), (2, 0, True), (2, 1, False)]
    assert rows[0].keys() == rows[1].keys()
    assert [whodid.to_allennlp(s)["verbs"] for s in (BLANK, EMPTY)] == [None, []]


def test_parquet(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    whodid.write([BLANK, EMPTY, FRAMED], tmp_path / "a.parquet")
    table = parquet.read_table(tmp_path / "a.parquet").to_pydict()
    assert (table["sentence"], table["guessed"]) == ([0, 2, 2], [None, True, False])


def test_a_guess_is_a_comment_in_conllu(written):
    assert tabbed("# guessed_senses = 2\n1 Owls")[:-1] in written([FRAMED], "conllu")
