"""Each ready model has a floor on its accuracy, so that a bad export fails without any corpus.

The sentences are few and plain. They show that a model is sound, and do not measure how good it is.
"""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.models.loading import is_downloaded
from whodid.models.ready import catalogue

MODELS = {entry["name"]: entry for entry in catalogue()}
# Each is four to six points under what was measured, since int8 kernels vary between processors.
FLOORS = {
    "english": {"heads": 94, "spans": 93, "senses": 95},
    "english-fast": {"heads": 94, "spans": 92, "senses": 95},
    "english-large": {"heads": 95, "spans": 94, "senses": 95},
    "multilingual": {"heads": 94, "senses": 89, "other languages": 94},
}


def sentence_of(line):
    words, arguments = [], []
    for opening, label, text, word in re.findall(r"([\[{])(\S+) (.+?)[\]}]|(\S+)", line):
        start, marked = len(words), (text or word).split()
        words += [each.removeprefix("*") for each in marked]
        if opening == "{":
            predicate = Predicate(start, sense=None if label == "_" else label)
        elif opening == "[":
            (head,) = (start + k for k, each in enumerate(marked) if each.startswith("*"))
            arguments.append(Argument(label, head=head, span=(start, len(words))))
    return Sentence(words, frames=[Frame(predicate, arguments)])


def gold_sentences(language):
    lines = Path(__file__).with_name(f"sentences-{language}.txt").read_text("utf-8").splitlines()
    return [sentence_of(line) for line in lines if not line.startswith("#")]


def labelled(model, gold):
    """Let the model find the predicates, and keep the frame that each gold sentence has."""
    found = list(model.label([sentence.words for sentence in gold], threads=1))
    assert not {f.predicate.text.lower() for s in found for f in s.frames} & {"the", "a", "of", "."}
    return [
        replace(s, frames=[f for f in s.frames if f.predicate.index == g.frames[0].predicate.index])
        for s, g in zip(found, gold, strict=True)
    ]


def scores_of(model, entry):
    gold = gold_sentences("en")
    found = labelled(model, gold)
    heads = whodid.score(gold, found, match="head")
    scores = {"heads": heads.arguments.f1, "senses": heads.senses.f1}
    if entry["match"] == "span":
        scores["spans"] = whodid.score(gold, found, match="span").arguments.f1
    if entry["languages"] == ["mul"]:
        gold = gold_sentences("mul")
        found = labelled(model, gold)
        scores["other languages"] = whodid.score(gold, found, match="head").arguments.f1
    return scores


def test_every_ready_model_has_floors():
    assert set(FLOORS) == set(MODELS)


@pytest.mark.parametrize("name", MODELS)
def test_a_ready_model_reaches_its_floors(name):
    if not is_downloaded(name):
        pytest.skip(f"needs its encoder: run 'whodid download {name}'")
    scores = scores_of(whodid.load(name), MODELS[name])
    assert set(scores) == set(FLOORS[name])
    assert all(scores[measure] >= floor for measure, floor in FLOORS[name].items()), scores


@pytest.mark.parametrize("name", ["english", "english-fast"])
def test_a_verb_gets_a_verbs_lemma_though_its_roleset_also_lists_nouns_and_adjectives(name):
    lemmas = {"hired": "hire", "called": "call", "opened": "open", "used": "use"}
    lemmas |= {"received": "receive", "followed": "follow", "abducted": "abduct"}
    found = whodid.load(name).label([["They", verb, "a", "guard", "."] for verb in lemmas])
    assert {s.words[1]: s.frames[0].predicate.lemma for s in found} == lemmas
