"""Each limit on reading is named when it is passed, and what is within it reads."""

import io
import os
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

import whodid
from whodid.core import limits
from whodid.runtime import files
from whodid.runtime.files import is_text, length_in_file, raw_lines, skipping_long_lines


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return list(whodid.read(tmp_path / name))


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt", "a.conllu", "a.ptb"])
def test_a_line(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "LONGEST_LINE", 100)
    with pytest.raises(whodid.WhodidError, match=f"{name}:2: .*limit of 100 characters"):
        read(tmp_path, name, "\n" + "x" * 1000)


def test_the_line_after_an_overlong_one_keeps_its_number(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_LINE", 10)
    (tmp_path / "a").write_text("x" * 35 + "\nnext\n")
    with skipping_long_lines():
        (_, long), after = raw_lines(tmp_path / "a")
    assert after == (2, "next\n")
    assert length_in_file(long) == 36
    assert not is_text(long)


def test_nothing_is_read_past_the_limit_of_a_line(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_LINE", 100)
    reader, writer = os.pipe()  # left open, so that reading to the line's end would never return
    os.write(writer, b"Fine.\n" + b"a " * 10_000)
    with os.fdopen(reader) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        with pytest.raises(whodid.WhodidError, match=r"input:2: .*limit of 100 characters"):
            list(whodid.read("-"))
    os.close(writer)


@given(st.text("aé🦉\r\n", max_size=30), st.integers(1, 5))
def test_lines_read_in_pieces_are_the_lines(tmp_path_factory, text, size):
    (path := tmp_path_factory.getbasetemp() / "pieces").write_bytes(text.encode())
    with patch.object(files, "_PIECE", size), patch.object(files, "_MOST_HELD", 8):
        assert list(raw_lines(path)) == list(enumerate(io.StringIO(text, newline=""), 1))


@pytest.mark.parametrize(("name", "line"), [("a.conllu", "1\ta\n"), ("a.ptb", " (NP\n")])
def test_a_record(tmp_path, monkeypatch, name, line):
    monkeypatch.setattr(limits, "LONGEST_RECORD", 50)
    with pytest.raises(whodid.WhodidError, match="limit of 50 lines"):
        read(tmp_path, name, line * 51)


def test_json_nesting(tmp_path):
    def nested(depth):
        return '{"words": [], "x": ' + "[" * depth + "]" * depth + "}"

    assert read(tmp_path, "a.jsonl", nested(limits.DEEPEST_JSON - 1))
    for depth in limits.DEEPEST_JSON, 1_000_000:
        with pytest.raises(whodid.WhodidError, match="limit of 200 levels"):
            read(tmp_path, "a.jsonl", nested(depth))


def test_tree_nesting(tmp_path):
    def nested(depth):
        return "(S " * depth + "(NN a)" + ")" * depth

    assert read(tmp_path, "a.ptb", nested(limits.DEEPEST_TREE))
    with pytest.raises(whodid.WhodidError, match="limit of 5,000 levels"):
        read(tmp_path, "a.ptb", nested(limits.DEEPEST_TREE + 1))
