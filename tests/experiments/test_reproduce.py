import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import toy
from commands import run

import whodid
from whodid import Argument, Frame, Predicate, Sentence, WhodidError
from whodid.experiments import runs
from whodid.experiments.claims import claims_of
from whodid.experiments.config import read_studies
from whodid.experiments.estimates import Estimate
from whodid.experiments.plan import IG_C, Setting
from whodid.experiments.report import _verdicts
from whodid.experiments.reproduce import _StudyFiles
from whodid.experiments.spans import span_gold
from whodid.roles.subtrees import heads_to_spans

CONFIGS = Path(__file__).parents[2] / "experiments"
CONFIG = """
seeds = [0, 1]
clusters = 8
curve = [20]
parts = ["table5", "table6", "figure3"]
training = { epochs = 3 }

[corpora.toy]
train = "train.jsonl"
test = "test.jsonl"
spans = "test.jsonl"
caveat = "Made <b>up</b>."
"""


@pytest.fixture
def config(tmp_path):
    whodid.write(toy.corpus(40), tmp_path / "train.jsonl")
    whodid.write(toy.corpus(15, seed=1), tmp_path / "test.jsonl")
    (tmp_path / "toy.toml").write_text(CONFIG)
    return tmp_path / "toy.toml"


def test_it_writes_tables_and_redoes_only_what_is_missing(config, tmp_path):
    out = tmp_path / "results"
    run("reproduce", config, "-o", out, "--threads", 1)
    text, tables = (out / "tables.md").read_text(), json.loads((out / "tables.json").read_text())
    removing = tables["Table 6: removing layers"]["toy"]
    assert list(removing) == ["Nothing", "Trees", "Morphology", "Tags", "Lemmas"]
    for cell in removing.values():
        low, high = cell["interval"]
        assert len(cell["seeds"]) == 2 and low <= cell["mean"] <= high
    assert removing["Nothing"]["mean"] > 60
    counts = [int(cell.split()[0]) for cell in tables["Table 6: templates"]["toy"].values()]
    assert counts == sorted(set(counts), reverse=True)
    assert len(tables["Table 5: heads and spans"]["toy"]) == 6
    assert list(tables["Figure 3"]["toy"]) == [
        f"{system} / {size}" for system in ("Joint", "DMV+C") for size in (20, 40)
    ]
    assert (out / "figure3.png").read_bytes().startswith(b"\x89PNG")
    assert "&lt;b&gt;" in text and "<b>" not in text

    for lost in out.glob("runs/*/joint_coarse_none_20_*"):
        lost.unlink()
    assert "Run 2 of 2" in run("reproduce", config, "-o", out, "--threads", 2).stderr
    assert (out / "tables.md").read_text() == text


@pytest.mark.parametrize("syntax", ["joint", "dmv/tags", "dmv+c/tags", "supervised", "next"])
def test_no_setting_but_gold_sees_the_test_trees(config, syntax):
    (study,) = read_studies(config, None, [])
    settings = (Setting(syntax, IG_C),)
    train, test = toy.corpus(30), toy.corpus(5, seed=1)
    flat = [replace(s, heads=[None] * len(s.words)) for s in test]
    one, other = (
        runs._with_trees(
            runs.Splits(train, [], test_split), frozenset(), runs.Run(study, 0, settings, {})
        )
        for test_split in (test, flat)
    )
    assert one.test == other.test


def test_the_licensed_configuration_needs_only_its_files(shared, tmp_path):
    trial = shared / "data/conll09-trial/CoNLL2009-ST-Catalan-trial.txt"
    blocks = trial.read_text("utf-8").strip().split("\n\n")
    for folder in ("conll2009", "conll2008", "conll2005"):
        (tmp_path / folder).mkdir()
    for name, wsj, file_blocks in (
        ("Catalan-train", "train.closed", blocks[:30]),
        ("Catalan-development", "devel.closed", blocks[30:38]),
        ("evaluation-Catalan", "test.wsj.closed.GOLD", blocks[38:]),
    ):
        file = tmp_path / f"conll2009/CoNLL2009-ST-{name}.txt"
        file.write_text("\n\n".join(file_blocks) + "\n\n", "utf-8")
        sentences = list(whodid.read(file))
        whodid.write(sentences, tmp_path / "conll2008" / wsj, "conll08")
    spanned = map(heads_to_spans, sentences)
    whodid.write(spanned, tmp_path / "conll2005/test.wsj", "conll05", layout="words")
    quick = (CONFIGS / "licensed.toml").read_text().replace("seeds = [0, 1, 2]", "seeds = [0]")
    (tmp_path / "licensed.toml").write_text(
        quick.replace("training = {", "training = { epochs = 3,")
    )
    options = ["--only", "ca,wsj", "--threads", 1, "-o", tmp_path / "out"]
    run("reproduce", tmp_path / "licensed.toml", *options)

    tables = json.loads((tmp_path / "out/tables.json").read_text())
    assert len(tables["Table 4: syntax and feature sets"]["ca"]) == 12
    assert tables["Table 5: heads and spans"]["wsj"]["IG_C / Spans, by the gold tree"]["mean"] > 0
    # The supervised trees are the file's predicted columns.
    gold, parsed = whodid.read(file), whodid.read(file, predicted_columns=True)
    pairs = zip(gold, parsed, strict=True)
    right = [a == b for s, t in pairs for a, b in zip(s.heads, t.heads, strict=True)]
    found = tables["Table 7: attachment"]["ca"]["Supervised"]["mean"]
    assert found == pytest.approx(100 * np.mean(right)) and found < 100


def test_the_public_configuration_names_files_that_exist(shared):
    studies = read_studies(CONFIGS / "public.toml", shared / "data", [])
    assert [study.name for study in studies if study.caveat] == ["de", "es", "zh"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("clusters = 8", "cluster = 8", "unknown key 'cluster'"),
        ("[0, 1]", "[0, 0]", "different whole numbers"),
        ('"train.jsonl"', '"gone.jsonl"', "does not exist"),
        ('train = "train.jsonl"', "", "no train file"),
        ("[corpora.toy]", "[corpora.toy", "not TOML"),
        ("[corpora.toy]", '[corpora."../toy"]', "cannot name a corpus"),
    ],
)
def test_a_bad_configuration_is_refused(config, old, new, message):
    config.write_text(CONFIG.replace(old, new))
    with pytest.raises(WhodidError, match=message):
        read_studies(config, None, [])


def test_a_configuration_saved_on_windows_reads_alike(config):
    clean = read_studies(config, None, [])
    config.write_bytes(b"\xef\xbb\xbf" + CONFIG.strip().replace("\n", "\r\n").encode())
    assert read_studies(config, None, []) == clean


def test_intervals_agree_with_the_binomial_and_differences_are_paired(rng):
    right = (rng.random(1000) < 0.7).astype(int)
    one = Estimate.of([{"uas": [(is_right, 1, 1) for is_right in right]}], "uas")
    assert one.mean == pytest.approx(100 * right.mean())
    assert one.margin == pytest.approx(196 * right.std() / 1000**0.5, rel=0.1)
    right[np.flatnonzero(right)[:10]] = 0
    difference = one - Estimate.of([{"uas": [(is_right, 1, 1) for is_right in right]}], "uas")
    assert difference.mean == pytest.approx(1) and difference.interval[0] > 0


def test_a_claim_holds_where_its_interval_has_the_papers_sign():
    def f1(right):
        return Estimate.of([{"f1": [(n < right, 1, 1) for n in range(100)]}], "f1")

    gain, loss, noise = f1(80) - f1(50), f1(50) - f1(80), f1(51) - f1(50)
    rows = ("all", "+1"), ("all", "-1"), ("some", "above 0"), ("none", "+1"), ("unrun", "+1")
    cells = {"x": (gain, loss, gain, loss, None), "y": (gain, None, noise, noise, None)}
    columns = {name: dict(zip(rows, by_corpus, strict=True)) for name, by_corpus in cells.items()}
    assert list(_verdicts(columns).values()) == ["Yes", "Yes", "In 1 of 2", "No"]


def test_spans_are_laid_over_words_that_are_split_otherwise():
    def sentence(words, predicate, *arguments):
        return Sentence(words.split(), frames=(Frame(Predicate(predicate), arguments),))

    headed = sentence("Rust - red owls ( two ) re - enter barns", 9)
    spanned = sentence(
        "Rust-red owls -LRB- two -RRB- re-enter barns",
        5,
        Argument("A0", span=(0, 5)),
        Argument("A1", span=(6, 7)),
    )
    ((frame,),) = (s.frames for s in span_gold([headed], [Sentence(["Other"]), spanned]))
    assert frame.predicate.text == "enter"
    assert [a.text for a in frame.arguments] == ["Rust - red owls ( two )", "barns"]


def test_training_is_the_papers_unless_told_and_tables_merge_by_key(config):
    config.write_text(CONFIG + "training = { l2 = 2, miss_cost = 1 }\n")
    (study,) = read_studies(config, None, [])
    assert study.training == {"dropout": 0, "miss_cost": 1, "epochs": 3, "l2": 2}


def test_a_file_of_templates_is_found_checked_and_part_of_a_runs_name(config, tmp_path):
    config.write_text(CONFIG + 'own_features = "own.txt"\n')
    with pytest.raises(WhodidError, match="neither a feature set nor a file"):
        read_studies(config, None, [])
    folders = set()
    for template in "form(a)", "form(p)":
        (tmp_path / "own.txt").write_text(template)
        folders.add(_StudyFiles(*read_studies(config, None, []), tmp_path).clusters)
    assert len(folders) == 2


@pytest.mark.parametrize(
    ("language_set", "is_claimed"), [("bjorkelund-de", True), ("zhao-ca", False)]
)
def test_selection_is_claimed_to_beat_only_bjorkelunds_sets(config, language_set, is_claimed):
    study = replace(read_studies(config, None, [])[0], own_features=language_set)
    (claim,) = (claim for claim in claims_of(study) if "IG_B over the language's" in claim.what)
    assert (claim.worse.features == language_set) == is_claimed


def test_the_papers_objective_reaches_senses_and_a_named_set_says_what_it_lacks(caplog):
    caplog.set_level("INFO")

    def sense_weights(**options):
        model = whodid.train(toy.corpus(30), features="coarse", syntax="none", epochs=1, **options)
        (stage,) = (stage for stage in model.stages if stage.kind == "senses")
        return stage.classifier.weights.vector

    usual = sense_weights()
    assert "would have 9 more with the layer 'clusters'" in caplog.text
    assert np.array_equal(usual, sense_weights(dropout=0.2))
    assert not np.array_equal(usual, sense_weights(dropout=0))
