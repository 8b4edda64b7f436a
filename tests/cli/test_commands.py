"""The commands as a user runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import toy
from commands import run

import whodid

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "model"
    assert run("train", EXAMPLES / "train.jsonl", "-o", folder).stdout == ""
    return folder


def test_the_demo(model, tmp_path):
    output = tmp_path / "out.jsonl.gz"
    assert (
        "Predicates: given"
        in run("label", EXAMPLES / "test.jsonl", "-m", model, "-o", output).stderr
    )
    scores = json.loads(run("score", EXAMPLES / "test.jsonl", output, "--json").stdout)
    assert scores["arguments"]["gold"] == 36
    assert scores["arguments"]["f1"] > 70


def test_thirty_lines_with_roles_of_ones_own(tmp_path):
    lines = [
        {
            "words": [eater, "eat", food],
            "frames": [
                {
                    "predicate": {"index": 1},
                    "arguments": [{"role": "eater", "head": 0}, {"role": "food", "head": 2}],
                }
            ],
        }
        for eater in ("owls", "cats", "we", "goats", "ants")
        for food in ("mice", "rice", "figs", "bread", "hay", "fish")
    ]
    run("train", "-o", tmp_path / "m", input="".join(json.dumps(line) + "\n" for line in lines))
    done = run("label", "-m", tmp_path / "m", input='{"id": 7, "words": ["bees", "eat", "pollen"]}')
    assert "Predicates: find" in done.stderr
    result = json.loads(done.stdout)
    assert result["id"] == 7
    arguments = result["frames"][0]["arguments"]
    assert [(a["role"], a["head"]) for a in arguments] == [("eater", 0), ("food", 2)]


@pytest.mark.parametrize("content", ['{"words": ["Blue", "mugs"], "frames": []}\n', ""])
def test_training_without_a_predicate_names_the_file(content, tmp_path):
    (tmp_path / "none.jsonl").write_text(content)
    done = run("train", tmp_path / "none.jsonl", "-o", tmp_path / "m", succeeds=False)
    assert "none.jsonl" in done.stderr
    assert "predicate" in done.stderr
    assert not (tmp_path / "m").exists()


def test_a_malformed_file_leaves_the_old_output(model, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"words": ["a"]}\n' * 3000 + '{"words": [\n')
    (tmp_path / "out.jsonl").write_text("old")
    done = run("label", "in.jsonl", "-m", model, "-o", "out.jsonl", succeeds=False, cwd=tmp_path)
    assert "in.jsonl:3001: " in done.stderr
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_predicates_are_settled_for_each_sentence(model):
    words = ["The", "cat", "chased", "a", "mouse"]
    lines = [{"words": words}, {"words": words, "frames": [{"predicate": {"index": 2}}]}]
    done = run("label", "-m", model, input="\n".join(map(json.dumps, lines)))
    assert [len(json.loads(line)["frames"]) for line in done.stdout.splitlines()] == [1, 1]


def test_convert_takes_spans_from_trees(tmp_path):
    sentences = toy.corpus(5)
    whodid.write(toy.with_arguments(sentences, span=None), tmp_path / "heads.conllu")
    run("convert", "heads.conllu", "-o", "spans.conll12", cwd=tmp_path)
    assert whodid.score(sentences, whodid.read(tmp_path / "spans.conll12")).arguments.f1 == 100


def test_a_model_of_predicted_columns_reads_those(shared, tmp_path):
    (trial,) = (shared / "data" / "conll09-trial").iterdir()
    run("train", trial, "-o", tmp_path / "m", "--syntax", "supervised", "--predicted-columns")
    heads = [
        json.loads(line)["heads"]
        for line in run("label", trial, "-m", tmp_path / "m").stdout.splitlines()
    ]
    assert heads == [list(s.heads) for s in whodid.read(trial, predicted_columns=True)]
    assert heads != [list(s.heads) for s in whodid.read(trial)]


@pytest.mark.parametrize("command", [[], ["train"], ["label"]])
def test_help_imports_no_numba(command):
    done = run(*command, "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Usage" in done.stdout
    assert "typer" in done.stderr
    assert "numba" not in done.stderr


def test_only_the_first_run_compiles_and_says_so(tmp_path):
    script = (
        "import logging, numpy; logging.basicConfig(level='INFO')\n"
        "from whodid.learn.features.murmur import joined; joined(*numpy.ones((2, 1), 'uint32'))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", script], env=environment, capture_output=True, check=True
        )
        for _ in range(2)
    )
    assert first.stderr.count(b"Compiling") == 1
    assert b"Compiling" not in second.stderr
