from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodid.core.sentence import Sentence
from whodid.roles.folds import assign_folds, jackknife


def corpus(documents):
    return [Sentence([str(k)], document=name) for k, name in enumerate(documents)]


def test_a_document_stays_in_one_fold_even_if_scattered():
    names = [*"aaabbbccdde", *"abcdeff"]
    assigned = assign_folds(corpus(names), 3)
    assert len(set(zip(names, assigned, strict=True))) == len(set(names))
    assert sorted(Counter(assigned).values()) == [6, 6, 6]


@pytest.mark.parametrize("name", [None, "the only one"])
def test_one_document_or_none_goes_in_contiguous_blocks(name):
    assert assign_folds(corpus([name] * 7), 3) == [0, 0, 0, 1, 1, 2, 2]


def test_a_document_that_is_most_of_the_corpus_is_cut():
    assigned = assign_folds(corpus(["long"] * 18 + ["short"] * 2), 2)
    assert assigned[:18] == [0] * 9 + [1] * 9
    assert assigned[18] == assigned[19]


@given(st.lists(st.sampled_from([None, *"abc"]), max_size=20), st.integers(2, 10))
def test_the_folds_in_use_are_the_first_and_leave_something_to_train_on(names, folds):
    used = set(assign_folds(corpus(names), folds))
    assert used == set(range(len(used)))
    assert min(len(names), 2) <= len(used) <= folds


def remember_documents(sentences):
    seen = "".join(sorted({sentence.document for sentence in sentences}))
    return SimpleNamespace(annotate=lambda asked: [replace(s, tags=[seen]) for s in asked])


def test_no_sentence_is_annotated_by_a_model_that_saw_its_document():
    sentences = corpus("abcabc")
    annotated = jackknife(remember_documents, sentences, 3)
    assert [s.words for s in annotated] == [s.words for s in sentences]
    assert [s.tags[0] for s in annotated] == ["bc", "ac", "ab"] * 2


def test_one_sentence_or_none():
    assert jackknife(remember_documents, corpus("a"), 3)[0].tags == ("a",)
    assert jackknife(remember_documents, [], 3) == []
