"""Public corpora: their published counts, and writing them back."""

import json

import pytest

from whodid.formats import open_corpus, read
from whodid.learn.clusters import read_paths

CORPORA = (
    "conformance/formats/*.*",
    "conformance/scoring/*.*.*",
    "data/conll09-trial/*",
    "data/*/*dev*",
    "data/*/*test*",
    "data/parallel/*",
)


def test_counts(shared):
    folder = shared / "conformance/formats"
    counts = json.loads((folder / "counts.json").read_text())["files"]
    corpora = {name: expected for name, expected in counts.items() if "sentences" in expected}
    assert len(corpora) == 12
    for name, expected in corpora.items():
        sentences = list(read(folder / name))
        frames = [frame for sentence in sentences for frame in sentence.frames or ()]
        nodes = [cells[0] for s in sentences for _, cells in s._source.table().nodes]
        found = {
            "sentences": len(sentences),
            "words": sum(len(sentence.words) for sentence in sentences),
            "predicates": len(frames),
            "arguments": sum(len(frame.arguments) for frame in frames),
            "arguments_after_merging": sum(map(merged_count, frames)),
            "multiword_tokens": sum("-" in node for node in nodes),
            "empty_nodes": sum("." in node for node in nodes),
        }
        assert {key: found[key] for key in expected} == expected, name


def merged_count(frame):
    roles = [argument.role for argument in frame.arguments]
    return sum(not (r.startswith("C-") and r[2:] in roles[:at]) for at, r in enumerate(roles))


def test_the_paths_file_has_its_counts(shared):
    folder = shared / "conformance/formats"
    expected = json.loads((folder / "counts.json").read_text())["files"]["brown-ewt.paths"]
    paths = read_paths(folder / "brown-ewt.paths")
    assert (len(paths), len(set(paths.values()))) == (expected["words"], expected["clusters"])


@pytest.mark.parametrize("pattern", CORPORA)
def test_writing_back_loses_nothing(shared, written, pattern):
    paths = [p for p in shared.glob(pattern) if p.suffix not in (".md", ".json", ".paths", ".gz")]
    assert paths
    for path in paths:
        corpus = open_corpus(path)
        same = written(corpus, corpus.format).rstrip("\n") == path.read_text("utf-8").rstrip("\n")
        assert same, path


def test_joined_to_the_treebank(shared):
    folder = shared / "conformance/formats"
    roles, treebank = folder / "up2-fr-gsd.conllup", folder / "up2-fr-gsd.ud.conllu"
    joined = list(read(roles, treebank=treebank))
    assert [s.words for s in joined] == [s.words for s in read(treebank)]
    assert [s.frames for s in joined] == [s.frames for s in read(roles)]


@pytest.mark.parametrize(
    "name, format",
    [
        ("up1-en-ewt-test.conllu", "conllup"),
        ("finnish-propbank.conllu", "conll09"),
        ("up1-es-ancora.conllu", "jsonl"),
        ("propbank-masc.gold_skel", "jsonl"),
        ("propbank-ewt.gold_skel", "conll05"),
    ],
)
def test_arguments_survive_conversion(shared, written, load, name, format):
    sentences = list(read(shared / "conformance/formats" / name))
    again = load("converted.txt", written(sentences, format))
    for one, other in zip(sentences, again, strict=True):
        assert [f.arguments for f in one.frames or ()] == [f.arguments for f in other.frames or ()]
