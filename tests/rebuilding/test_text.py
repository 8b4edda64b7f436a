"""The text that the ready models learn from: its noise, its variants and its written sentences."""

import json
import random

import pytest

import whodid
from whodid import Argument, Frame, Predicate, Sentence

pytest.importorskip("torch", reason="needs the encoder extra")

from rebuild import noise, packaging, stages, text, variants

ARGUMENTS = [("ARG0", 1, (0, 2)), ("ARG1", 4, (3, 5)), ("ARG2", 7, (5, 8))]
SOLD = Sentence(
    ("The", "farmer", "sold", "a", "tractor", "to", "the", "village", "."),
    heads=(1, 2, None, 4, 2, 7, 7, 2, 2),
    frames=(
        Frame(
            Predicate(2, sense="sell.01", lemma="sell"),
            tuple(Argument(role, head=head, span=span) for role, head, span in ARGUMENTS),
        ),
    ),
    extra={"marks": list(range(9))},
)


def test_noise_of_every_kind_keeps_each_label_on_its_words():
    texts = set()
    for seed in range(400):
        sentence = noise.noisy(SOLD, random.Random(seed))
        texts.add(" ".join(sentence.words))
        (frame,), was = sentence.frames, sentence.extra["marks"]
        assert was[frame.predicate.index] == 2
        assert [was[argument.head] for argument in frame.arguments] == [1, 4, 7]
        assert [was[argument.span[1] - 1] for argument in frame.arguments] == [1, 4, 7]
        assert [head and was[head] for head in sentence.heads] == [
            SOLD.heads[word] if sentence.heads[at] != 0 else 0 for at, word in enumerate(was)
        ]
    assert {"FARMER SOLD TRACTOR TO VILLAGE", "The farmer sold a tractor to the village"} < texts
    assert any("tractor" not in text.lower() for text in texts)


def test_a_plain_clause_becomes_questions_and_lists():
    (clause,) = variants.clauses_of(SOLD)
    asked = {" ".join(variants.question(clause, random.Random(seed)).words) for seed in range(400)}
    assert {"Who sold a tractor ?", "Who did the farmer sell a tractor to ?"} < asked
    listed = variants.listed([clause] * 4, random.Random(0))
    assert [listed.words[frame.predicate.index] for frame in listed.frames] == ["sell"] * 4


def test_each_written_sentence_marks_a_verb_that_can_have_its_sense():
    senses = whodid.load("english").stages[0].network.senses
    sentences = list(text.written_sentences(senses.rolesets))
    assert len(sentences) > 1000
    for sentence in sentences:
        verb = sentence.frames[0].predicate
        readings = senses.candidates(sentence.words, verb.index)
        if verb.lemma:  # a phrasal verb that PropBank lacks
            assert verb.lemma in [reading.lemma for reading in readings], sentence.words
        else:
            assert verb.sense in [reading.sense for reading in readings], sentence.words


def test_each_stage_comes_after_those_that_it_needs_and_takes_its_settings():
    import inspect

    earlier = set()
    for stage in stages.STAGES:
        assert earlier.issuperset(stage.needs) and stage.name not in earlier
        inspect.signature(stage.work).bind("folder", *stage.needs, **stage.settings)
        earlier.add(stage.name)


def test_the_card_shows_the_figures_that_were_packaged():
    card = packaging.CARD.read_text("utf-8")
    catalogue = json.loads((packaging.READY / "models.json").read_text())
    assert packaging.card_with_figures(card, catalogue) == card
    next(iter(catalogue[0]["figures"].values()))["Argument spans, F1"] += 1
    assert packaging.card_with_figures(card, catalogue) != card
