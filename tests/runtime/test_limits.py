"""Each limit on reading is named when it is passed, and what is within it reads."""

import os

import pytest

import whodid
from whodid.core import limits


def read(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    return list(whodid.read(tmp_path / name))


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt", "a.conllu", "a.ptb"])
def test_a_line(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "LONGEST_LINE", 100)
    with pytest.raises(whodid.WhodidError, match=f"{name}:2: .*limit of 100 bytes"):
        read(tmp_path, name, "\n" + "x" * 1000)


def test_nothing_is_read_past_the_limit_of_a_line(monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_LINE", 100)
    reader, writer = os.pipe()  # left open, so that reading to the line's end would never return
    os.write(writer, b"Fine.\n" + b"a " * 10_000)
    with os.fdopen(reader) as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        with pytest.raises(whodid.WhodidError, match=r"input:2: .*limit of 100 bytes"):
            list(whodid.read("-"))
    os.close(writer)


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
