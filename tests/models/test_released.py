"""What has been released must keep working: stored models, public names and flags.

The archives are small models trained on made-up sentences, each with the output that it gave when
it was stored. Never rebuild one. A new format version or kind of stage adds another.
"""

import inspect
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import typer.main

import whodid
from whodid.cli import app

STORED = ["joint-1", "supervised-1", "dmv-1", "phrases-1", "kernel-1", "crf-1", "encoder-1"]
STORED += ["particles-1"]  # with joint labels too
KEYWORDS = {
    "label": "predicates verbs_only spans threads",
    "train": "dev syntax use clusters raw_text features select em predicted_columns encoder "
    "encoder_layers from_model checkpoints frames unique_roles epochs l2 dropout miss_cost seed "
    "threads voice prune classifier inference without head_rules scheduler workers",
    "label_bag": "model predicates verbs_only spans",
    "read": "format predicted_columns treebank",
    "write": "format layout",
    "score": "match rules charge_invented verbs_only",
    "cluster": "clusters min_count exchange_passes threads scheduler workers",
    **dict.fromkeys(["load", "write_paths", "show", "to_records", "to_allennlp"], ""),
    **dict.fromkeys(["Model", "Scores", "Sentence", "Frame", "Predicate", "Argument"], ""),
    "project": "model alignments encoder save_alignments min_link min_probability verbs_only "
    "format split words_only threads",
    "align": "alignments encoder save_alignments min_link format threads",
    "suggest": "model count labelled predicates ignore_roles max_words sample seed threads",
    "Alignment": "",
    "Explanation": "predicate text span head role probability runners_up overrulings factors "
    "link_probability notes",
    "WhodidError": "cause remedy place",
}
FLAGS = {
    "label": "--text -m --model -o --output --to --predicates --verbs-only --spans --from "
    "--predicted-columns --gold-columns --treebank --threads --on-error --rejects --restart "
    "--scheduler --workers --any-language",
    "train": "-o --output --dev --syntax --use --clusters --raw-text --frames --features --select "
    "--em --encoder --encoder-layers --from-model --checkpoints --voice --prune --classifier "
    "--inference --without --head-rules --unique-roles --repeat-roles --epochs --l2 --dropout "
    "--miss-cost --seed --from --predicted-columns --treebank --dev-treebank --threads "
    "--on-error --rejects --restart --scheduler --workers",
    "score": "--json --from --match --rules --charge-invented --ignore-invented --verbs-only "
    "--roles --beta --intervals --baseline --seed --threads --role-map",
    "convert": "-o --output --to --layout --from --predicted-columns --treebank --head-rules "
    "--threads --on-error --rejects",
    "check": "--json --from --predicted-columns --treebank --threads",
    "reproduce": "-o --output --data --only --threads --scheduler --workers",
    "folds": "-o --output --folds --from --treebank",
    "project": "-o --output -m --model --min-probability --verbs-only --from --split --words-only "
    "--alignments --encoder --min-link --save-alignments --threads",
    "align": "-o --output --to --json --from --alignments --encoder --min-link --save-alignments "
    "--threads -m --model --english --split",
    "suggest": "-o --output --to -m --model -n --count --labelled --predicates --ignore-roles "
    "--split --max-words --sample --seed --from --threads",
    "explain": "--text -m --model --sentence --predicate --argument --against --top --json "
    "--predicates --from --predicted-columns --gold-columns --treebank",
    "cluster": "-o --output --clusters --min-count --exchange-passes --threads "
    "--scheduler --workers "
    "--from",
}


def decisions(sentences):
    """Everything but the probabilities, whose last digit may differ between processors.

    The stored output does not say which senses were guessed.
    """
    return [
        (s.tags, s.lemmas, s.morphology, s.relations, a.role, a.head, a.description, predicate)
        for s in sentences
        for f in s.frames
        for predicate in [replace(f.predicate, guessed=False)]
        for a in f.arguments
    ]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_model_gives_its_old_output(name, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"{name}.zip"), tmp_path)
    expected = list(whodid.read(tmp_path / "expected.jsonl"))
    given = [replace(s, frames=None) if s.phrases else s.words for s in expected]
    found = list(whodid.load(tmp_path / "model").label(given))
    assert decisions(found) == decisions(expected) != []
    assert whodid.score(expected, found, match="span").arguments.f1 == 100
    new, old = (
        [a.probability for s in side for f in s.frames for a in f.arguments]
        for side in (found, expected)
    )
    assert new == pytest.approx(old, abs=0.03 if name == "encoder-1" else 1e-3)  # int8 kernels vary


def test_public_names_keep_their_keywords():
    assert set(whodid.__all__) == set(KEYWORDS)
    for name, keywords in KEYWORDS.items():
        assert set(keywords.split()) <= set(inspect.signature(getattr(whodid, name)).parameters)


def test_commands_keep_their_flags():
    commands = typer.main.get_command(app).commands
    assert set(commands) == {*FLAGS, "corpus"}
    for name, flags in FLAGS.items():
        known = {flag for p in commands[name].params for flag in (*p.opts, *p.secondary_opts)}
        assert set(flags.split()) == {flag for flag in known if flag.startswith("-")}, name
