import io
import re

from framed import CLERK, HEADS_ONLY, MARKUP, filled_with
from rich.console import Console

from whodid.core.sentence import Sentence
from whodid.integrations.terminal import print_frames


def printed(sentences, width=100, *, colour=False):
    stream = io.StringIO()
    system = "standard" if colour else None
    print_frames(sentences, Console(file=stream, width=width, color_system=system, no_color=False))
    return stream.getvalue()


def test_frames_read_without_colour():
    lines = printed([CLERK, HEADS_ONLY, Sentence(("Mugs",), frames=())]).splitlines()
    rows = [re.split(r"\s{2,}", line.strip()) for line in lines]
    assert rows[:3] == [
        ["The clerk handed Ann's parcel over to a courier who waited."],
        ["hand_over.02", "ARG0", "The clerk", "giver", "0.99"],
        ["V", "handed"],
    ]
    assert ["AM-TMP", "night"] in rows
    assert ["no frames"] in rows


def test_roles_differ_in_colour():
    colours = re.findall(r"\x1b\[([\d;]+)mARG\d", printed([CLERK], colour=True))
    assert len(set(colours)) == 3


def test_text_is_neither_markup_nor_control():
    assert printed([filled_with(MARKUP)], 500).count(MARKUP) == 11
    output = printed([filled_with("a\x1b[2J\x07\x9b\r\b\u202e\ud800")])
    assert "[2J" in output
    assert output.replace("\n", "").isprintable()


def test_a_narrow_terminal_loses_no_letter():
    assert printed([filled_with("q" * 70)], 40).count("q") == 11 * 70


def test_each_sentence_is_printed_as_it_comes():
    stream = io.StringIO()

    def sentences():
        yield CLERK
        assert "courier" in stream.getvalue()
        yield HEADS_ONLY

    print_frames(sentences(), Console(file=stream))
    assert "Owls" in stream.getvalue()
