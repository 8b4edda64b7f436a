import pytest
from typer.testing import CliRunner

from whodid.cli.corpus import app
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.formats import read, write
from whodid.tasks.corpora.unlabelled import build_unlabelled

HELD_OUT = [
    "We do n't ( yet ) know /",
    "The barn owl hunts at dusk ... over the marshes that lie behind the old mill .",
    "Herons wade in silence .",
    "I see .",
]
KEPT = ["The barn owl sleeps by day .", "I see three herons .", "la " * 59 + "la", "Owls hunt ."]
DROPPED = [
    "WE DON'T -LRB- yet -RRB- know.",
    "Bats fly over the marshes that lie behind the old church .",
    "The barn owl hunts at dusk ...",
    "behind the old mill .",
    "Look ! Herons wade in silence . Ducks do not .",
    "owls hunt !",
    "A <unk> sings .",
    "Two words",
    "la " * 61,
    "",
]


def test_only_new_sentences_are_kept_in_order(tmp_path):
    (tmp_path / "raw.txt").write_text("\n".join(KEPT + DROPPED))
    arguments = ["unlabelled", str(tmp_path / "raw.txt"), "-o", str(tmp_path / "out.jsonl")]
    for name, texts in {"a.jsonl": HELD_OUT[:1], "b.conllu": HELD_OUT[1:]}.items():
        write([Sentence(text.split()) for text in texts], tmp_path / name)
        arguments += ["--without", str(tmp_path / name)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    assert list(read(tmp_path / "out.jsonl")) == [Sentence(text.split()) for text in KEPT]


def test_text_of_which_nothing_is_left_writes_nothing(tmp_path):
    (tmp_path / "raw.txt").write_text("one\nword\n")
    with pytest.raises(WhodidError, match="no sentence is left"):
        build_unlabelled(tmp_path / "raw.txt", [], tmp_path / "out.jsonl")
    assert not (tmp_path / "out.jsonl").exists()
