"""Training on partial annotation."""

import logging
from dataclasses import replace

import numpy as np
import pytest
import toy

import whodid
from whodid import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.calibration import Outcomes
from whodid.families.encoder.examples import cut_to_window
from whodid.learn.encoders.pieces import Window
from whodid.roles.decoder import RoleDecoder
from whodid.roles.folds import held_out_slice
from whodid.roles.partial_labels import LabelPropensity, PredicatePropensity, two_sided_only
from whodid.roles.subtrees import heads_to_spans, spans_to_heads

TRAIN, TEST = (toy.with_arguments(toy.corpus(n, seed), span=None) for n, seed in ((90, 0), (40, 1)))
WORDS = ("The", "owl", "took", "a", "vole", "off", "today")
DECODER = RoleDecoder(("ARG0", "ARG1", "ARGM-TMP"))
OWL = Argument("ARG0", head=1, span=(0, 2))


def keeping(sentence, wanted):
    (frame,) = sentence.frames
    kept = tuple(a for k, a in enumerate(frame.arguments) if wanted(k, a))
    return replace(sentence, frames=(replace(frame, arguments=kept, partial=True),))


def trained(sentences, **settings):
    return whodid.train(sentences, **{"syntax": "none", "epochs": 6, "threads": 1} | settings)


def f1(model, **options):
    return whodid.score(TEST, model.label(TEST, threads=1, **options)).arguments.f1


def test_what_a_partial_frame_makes_known():
    frame = Frame(Predicate(2, particles=(5,)), (OWL,), partial=True, no_role=(2, 3))
    sentence = Sentence(WORDS, frames=(Frame(Predicate(0)), frame))
    partial_labels = LabelPropensity.of([sentence], DECODER).partial_labels(sentence)
    assert partial_labels.pairs.tolist() == [7 + 4, 7 + 6]
    assert partial_labels.evidence.tolist() == [[0, -np.inf, 0, 0]] * 2
    repeating = LabelPropensity.of([sentence], replace(DECODER, unique=False))
    assert not repeating.partial_labels(sentence).evidence.any()

    masked = partial_labels.masked(np.full((14, 4), 0.25))
    assert masked[11].tolist() == [0.75, 0.25, 0, 0]
    assert masked[10].tolist() == [0.25] * 4


def test_silence_counts_against_a_role_as_far_as_it_gets_listed():
    time = Argument("ARGM-TMP", head=6)
    frames = [Frame(Predicate(2), (OWL, Argument("ARG1", head=4), time))] * 100
    frames += [Frame(Predicate(2), (argument,), partial=True) for argument in (OWL, time)]
    frames += [Frame(Predicate(2), partial=True)]
    sentences = [Sentence(WORDS, frames=(frame,)) for frame in frames]
    listing = LabelPropensity.of(sentences, DECODER)
    assert np.exp(listing.partial_labels(sentences[-2]).evidence[0]) == pytest.approx(
        [1, 0.5, 1, 0.5], 0.01
    )
    assert not listing.partial_labels(sentences[-1]).evidence.any()


@pytest.mark.parametrize("syntax", ["none", "joint"])
def test_a_role_that_partial_frames_leave_out_is_still_learnt(syntax):
    sparse = [keeping(s, lambda _, a: a.role == "ARG0") for s in TRAIN[20:]]
    assert f1(trained(TRAIN[:20] + sparse, syntax=syntax)) > 93
    as_complete = toy.with_arguments(sparse)
    assert f1(trained(TRAIN[:20] + as_complete, syntax=syntax)) < 85


def test_arguments_alone_do_not_make_every_word_one(caplog):
    typed = [keeping(s, lambda k, _, n=n: k == n % 3) for n, s in enumerate(TRAIN)]
    with caplog.at_level(logging.WARNING, "whodid"):
        assert f1(trained(typed)) > 85
    assert "rule out few words or none" in caplog.text


def test_threads_do_not_change_a_bit():
    mixed = TRAIN[:30:2] + [keeping(s, lambda k, _: k == 0) for s in TRAIN[1:30:2]]
    one, two = (trained(mixed * 3, syntax="joint", epochs=1, threads=n) for n in (1, 2))
    assert np.array_equal(one.stages[-1].weights.vector, two.stages[-1].weights.vector)


@pytest.mark.parametrize("complete", [0, 25])
def test_unlisted_predicates_are_found_and_other_words_are_not(complete, tmp_path):
    sparse = [
        replace(s, partial=True, frames=s.frames if k % 3 == 0 else ())
        for k, s in enumerate(TRAIN[complete:])
    ]
    assert PredicatePropensity.of(TRAIN[:complete] + sparse).learns_marks == (not complete)
    trained(TRAIN[:complete] + sparse, epochs=1).save(tmp_path / "model")
    found = whodid.load(tmp_path / "model").label(TEST, predicates="find")
    right = [
        [f.predicate.index for f in mine.frames] == [gold.frames[0].predicate.index]
        for mine, gold in zip(found, TEST, strict=True)
    ]
    assert np.mean(right) > 0.9


def test_one_sided_frames_tune_nothing():
    corpus = toy.corpus(400)
    typed = [keeping(s, lambda k, _: k == 0) for s in corpus]
    assert held_out_slice(corpus)[1]
    assert not held_out_slice(typed)[1]
    assert two_sided_only(typed[:1])[0].frames[0].arguments == ()


def test_calibration_passes_over_what_is_unknown():
    def guess(head):
        return Argument("ARG0", head=head, probability=head / 10)

    gold = Sentence(WORDS, frames=(Frame(Predicate(2), (OWL,), partial=True, no_role=(3,)),))
    frames = Frame(Predicate(2), tuple(map(guess, (1, 3, 4)))), Frame(Predicate(5), (guess(6),))
    system = [replace(gold, frames=frames)]
    assert Outcomes.of([gold], system).probability.tolist() == [0.1, 0.3, 0.6]
    assert Outcomes.of([replace(gold, partial=True)], system).right.tolist() == [True, False]


def test_the_marks_outlive_conversions():
    def marked(**blank):
        frame = Frame(Predicate(2), (replace(OWL, **blank),), partial=True, no_role=(0, 3, 6))
        return Sentence(WORDS, heads=(1, 2, None, 4, 2, 2, 2), frames=(frame,), partial=True)

    assert heads_to_spans(marked(span=None)) == spans_to_heads(marked(head=None)) == marked()
    part = cut_to_window(marked(), Window(words=range(1, 6), core=range(1, 6)))
    assert (part.partial, part.frames[0].partial, part.frames[0].no_role) == (True, True, (2,))
