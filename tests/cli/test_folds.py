"""Folds go out to a parser, and its trees come back."""

import json

import pytest

import whodid
from whodid.cli.folds import folds


def corpus(path, documents):
    lines = [
        {"document": name, "words": [f"w{n}", "("], "phrases": f"(NP (NN w{n}) (SYM -LRB-))"}
        for n, name in enumerate(documents)
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return str(path)


def parse(folder):
    """A parser whose tags tell which fold it was trained for."""
    for fold in folder.glob("fold-*"):
        lines = map(str.split, (fold / "test.txt").read_text().splitlines())
        trees = [f"(S ({fold.name} {first}) (X {second}))\n" for first, second in lines]
        (fold / "parsed.ptb").write_text("".join(trees))


def test_documents_stay_whole_and_parses_return_in_order(tmp_path):
    file, folder = corpus(tmp_path / "a.jsonl", "abbbbbbbbbcadc"), tmp_path / "folds"
    folds(file, output=str(folder), count=3)
    parse(folder)
    gold, parsed = list(whodid.read(file)), list(whodid.read(file, treebank=folder))
    assert [s.words for s in parsed] == [s.words for s in gold]
    assert len({(s.document, s.tags[0]) for s in parsed}) == 4
    for name in ("fold-1", "fold-2", "fold-3"):
        held_out = [s.words for s in parsed if s.tags[0] == name]
        assert [s.words for s in whodid.read(folder / name / "test.ptb")] == held_out != []
        assert [(s.words, s.phrases) for s in whodid.read(folder / name / "train.ptb")] == [
            (s.words, s.phrases) for s in gold if s.words not in held_out
        ]


@pytest.mark.parametrize(
    "documents, count, warning",
    [("aaabbb", 2, "too few documents"), ([None] * 6, 3, "runs of"), ("aaaaaa", 3, "runs of")],
)
def test_too_few_documents(tmp_path, caplog, documents, count, warning):
    folds(corpus(tmp_path / "a.jsonl", documents), output=str(tmp_path / "folds"), count=3)
    assert len(list((tmp_path / "folds").glob("fold-*"))) == count
    assert warning in caplog.text


def test_parses_are_never_replaced_and_must_all_be_there(tmp_path):
    file, folder = corpus(tmp_path / "a.jsonl", "aabb"), tmp_path / "folds"
    folds(file, output=str(folder), count=2)
    with pytest.raises(whodid.WhodidError, match=r"fold-1.parsed\.ptb: is missing"):
        list(whodid.read(file, treebank=folder))
    parse(folder)
    with pytest.raises(whodid.WhodidError, match="exists already"):
        folds(file, output=str(folder))
    (folder / "fold-2" / "parsed.ptb").write_text("(())\n")
    with pytest.raises(whodid.WhodidError, match=r"parsed\.ptb: has 1 tree\(s\) for 2"):
        list(whodid.read(file, treebank=folder))


def test_a_corpus_without_trees_leaves_nothing_behind(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"words": ["a"]}\n' * 2)
    with pytest.raises(whodid.WhodidError, match=r"a\.jsonl:1: .*no constituent tree"):
        folds(str(tmp_path / "a.jsonl"), output=str(tmp_path / "folds"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]
