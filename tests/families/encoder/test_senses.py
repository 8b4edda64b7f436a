import pytest

from whodid.core.sentence import Frame, Predicate, Sentence
from whodid.families.encoder.senses import SenseIndex
from whodid.runtime.storage import as_files, from_files


@pytest.fixture(scope="module")
def index(corpus, rolesets):
    return SenseIndex.restore(from_files(as_files(SenseIndex.learn(corpus, rolesets).store()), ""))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Turned it", [("turn", "turn.01", ())]),
        ("turned it OFF", [("turn", "turn.01", ()), ("turn", "turn_off.02", (2,))]),
        ("pushed", [("push", "push.03", ())]),  # only in the frame files
        ("lifted", [("lift", "lift.01", ())]),  # only in training
        ("approval", [("approval", "approve.01", ())]),
        ("zorked", [("zork", "zork.01", ()), ("zorked", "zorked.01", ())]),
    ],
)
def test_readings_of_a_first_word(index, text, expected):
    assert [candidate[:3] for candidate in index.candidates(text.split(), 0)] == expected


def test_a_curly_apostrophe_reads_as_a_straight_one_and_marks_are_no_predicates():
    clitic, sign = Predicate(1, sense="be.01", lemma="be"), Predicate(2, sense="equal.01")
    sentence = Sentence(("we", "'re", "="), frames=(Frame(clitic), Frame(sign)))
    index = SenseIndex.learn([sentence], None)
    assert [candidate.sense for candidate in index.candidates(["’re"], 0)] == ["be.01"]
    assert index.non_predicates(["’", "=", "zork", "🙂", ""]) == [0, 3, 4]


@pytest.mark.parametrize(
    ("word", "sense", "expected"),
    [
        ("Turned", "turn_off.02", ("turn", "turn_off.02")),
        ("opener", "open.01", ("open", "open.01")),
        ("was", "push.03", ("was", None)),  # marked by mistake
        ("zorked", "zork.01", (None, "zork.01")),  # the frame files cannot tell
    ],
)
def test_a_predicate_with_only_a_sense_gets_its_lemma(index, word, sense, expected):
    predicate = index.with_lemma(word, Predicate(0, sense=sense))
    assert (predicate.lemma, predicate.sense) == expected


def test_a_form_that_is_also_a_common_ending_keeps_its_lemma():
    def said(word, lemma):
        frame = Frame(Predicate(0, sense=f"{lemma}.01", lemma=lemma))
        return Sentence((word,), frames=(frame,))

    index = SenseIndex.learn([said("went", "go"), said("underwent", "undergo")], None)
    assert [candidate.sense for candidate in index.candidates(["went"], 0)] == ["go.01"]
