import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np

from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.families.encoder.calibration import Calibration
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.runtime import SUMS_IN_ORDER
from whodid.metrics import score
from whodid.runtime.storage import load_folder, save_folder


def bare(sentences):
    return [Sentence(sentence.words) for sentence in sentences]


def label(labeller, text):
    return labeller.annotate([Sentence(text.split())])[0]


def with_predicates(words, indices):
    return Sentence(words, frames=tuple(Frame(Predicate(index)) for index in indices))


def test_it_learns_predicates_senses_heads_and_spans(labeller, corpus):
    found = labeller.annotate(bare(corpus))
    for match in ("head", "span"):
        assert score(corpus, found, match=match).with_senses.f1 > 95
    assert labeller.requires == set()
    assert labeller.provides == {"predicates", "senses", "roles", "spans"}
    assert all(sentence.heads is None for sentence in found)


def test_a_frame_has_its_particle_lemma_and_descriptions(labeller):
    (frame,) = label(labeller, "The owl turned the lamp off .").frames
    assert frame.predicate == Predicate(2, sense="turn_off.02", lemma="turn", particles=(5,))
    assert [(a.role, a.text, a.description) for a in frame.arguments] == [
        ("ARG0", "The owl", "doer"),
        ("ARG1", "the lamp", "thing affected"),
    ]
    assert all(0.5 < argument.probability <= 1 for argument in frame.arguments)


def test_a_sense_unseen_in_training_comes_from_the_frame_files(labeller):
    (sentence,) = labeller.annotate([with_predicates(["The", "owl", "pushed", "the", "jar"], [2])])
    assert sentence.frames[0].predicate == Predicate(2, sense="push.03", lemma="push")


def test_given_predicates_are_kept_in_their_order(labeller):
    words = ["The", "owl", "opened", "the", "jar", "today", "."]
    some, none = labeller.annotate([with_predicates(words, [4, 0, 4]), with_predicates(words, [])])
    assert [frame.predicate.index for frame in some.frames] == [4, 0, 4]
    assert none.frames == ()


def test_only_verbs_leaves_out_nouns(labeller):
    verbal = labeller.only_verbs()
    assert [f.predicate.sense for f in label(labeller, "Her approval").frames] == ["approve.01"]
    assert label(verbal, "Her approval").frames == ()
    assert len(label(verbal, "The owl opened the jar today .").frames) == 1


def test_odd_words_and_empty_sentences_are_ordinary(labeller):
    words = ("", " ", "\u200b", "\ud800", "🙂", "[SEP]", "New York", "x" * 100_000, "." * 500)
    empty, odd = labeller.annotate([Sentence(()), with_predicates(words, range(len(words)))])
    assert empty.frames == ()
    assert odd.words == words
    assert len(odd.frames) == len(words)


def test_a_long_sentence_is_labelled_to_its_end_without_overlaps(labeller):
    words = ["The", "owl", "turned", "the", "lamp", "off", "."] * 170
    found, given = labeller.annotate([Sentence(words), with_predicates(words, range(len(words)))])
    assert [frame.predicate.index for frame in given.frames] == list(range(len(words)))
    assert found.frames[-1].predicate.index > len(words) - 46
    for frame in found.frames + given.frames:
        index, particles = frame.predicate.index, frame.predicate.particles
        assert all(words[particle] == "off" for particle in particles)
        assert all(a.span[0] <= a.head < a.span[1] for a in frame.arguments)
        spans = [a.span for a in frame.arguments if a.span != (index, index + 1)]
        spans += [(word, word + 1) for word in (index, *particles)]
        assert all(left[1] <= right[0] for left, right in pairwise(sorted(spans)))


def test_neighbours_and_threads_change_nothing(labeller, corpus):
    sentences = bare(corpus)
    together = labeller.annotate(sentences)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda sentence: labeller.annotate([sentence])[0], sentences[::-1]))
    assert together == alone[::-1]


def test_a_saved_model_labels_alike_without_the_heavy_packages(labeller, corpus, tmp_path):
    save_folder(tmp_path / "model", labeller.store())
    restored = EncoderLabeller.restore(load_folder(tmp_path / "model"), None)
    assert restored.annotate(bare(corpus)) == labeller.annotate(bare(corpus))
    script = """
import sys
from whodid.core.sentence import Sentence
from whodid.runtime.storage import load_folder
from whodid.families.encoder.labeller import EncoderLabeller
labeller = EncoderLabeller.restore(load_folder(sys.argv[1]), None)
assert labeller.annotate([Sentence("The owl opened the jar today .".split())])[0].frames
print(*{"numba", "torch", "transformers", "onnx"} & set(sys.modules))
"""
    command = [sys.executable, "-c", script, tmp_path / "model"]
    assert subprocess.check_output(command, text=True).strip() == ""


def test_windows_that_share_a_call_of_the_scorer_get_the_same_bits_as_alone(labeller, corpus, rng):
    network = labeller.network
    assert SUMS_IN_ORDER in network.scorer.metadata
    encoded = network.encode([sentence.words for sentence in corpus[:60]])
    questions = [
        (window, np.flatnonzero(rng.random(len(window.words)) < 0.5).tolist()) for window in encoded
    ]
    for together, question in zip(network.score(questions), questions, strict=True):
        (alone,) = network.score([question])
        for name in ("sense", "role", "start", "end"):
            assert np.array_equal(getattr(together, name), getattr(alone, name)), name


def test_given_and_found_predicates_in_one_batch_keep_their_own_calibration(labeller, corpus):
    lines = {"when_given": Calibration(1, -20), "when_found": Calibration(1, 20)}
    given, found = replace(labeller, **lines).annotate([corpus[0], *bare(corpus[:1])])
    assert {a.probability for frame in given.frames for a in frame.arguments} == {0.0}
    assert {a.probability for frame in found.frames for a in frame.arguments} == {1.0}
