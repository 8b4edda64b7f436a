import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodid.learn.encoders.pieces import Splitter


@pytest.fixture(scope="module")
def splitter(tokenizer):
    return Splitter(tokenizer.to_str(), unknown=1, window=30)


def test_each_word_has_its_own_pieces(splitter, tokenizer):
    pieces = splitter.pieces(["Owls", "", "[SEP]", "’"])
    assert " ".join(map(tokenizer.id_to_token, pieces.ids)) == "[CLS] owl ##s [UNK] [ sep ] ' [SEP]"
    assert pieces.edges.tolist() == [[1, 2], [3, 3], [4, 6], [7, 7]]


def test_case_survives_an_uncased_tokenizer(splitter):
    pieces = splitter.pieces(["owl", "Owl", "OWL"])
    assert len(set(pieces.ids[1:-1])) == 1
    assert len(set(pieces.shapes[1:-1])) == 3


@given(st.lists(st.integers(1, 12), max_size=80))
def test_windows_fit_and_their_cores_cover_each_word_once(splitter, sizes):
    words = ["." * size for size in sizes]
    windows = list(splitter.windows(words))
    assert [word for window in windows for word in window.core] == list(range(len(words)))
    for window in windows:
        assert set(window.core) <= set(window.words)
        assert len(splitter.pieces([words[i] for i in window.words]).ids) <= 30


def test_a_core_has_context_on_both_sides(splitter):
    assert len(list(splitter.windows(["owl"] * 28))) == 1
    _, *inner, _ = splitter.windows(["owl"] * 100)
    assert len(inner) > 2
    for words, core in inner:
        assert core.start - words.start >= 7
        assert words.stop - core.stop >= 7


def test_a_sentence_in_capitals_is_read_as_in_lower_case(splitter):
    shouted, plain = splitter.pieces(["THE", "OWL", "."]), splitter.pieces(["the", "owl", "."])
    assert shouted.shapes.tolist() == plain.shapes.tolist()
    assert splitter.pieces(["the", "OWL", "JAR"]).shapes.tolist() != plain.shapes.tolist()
