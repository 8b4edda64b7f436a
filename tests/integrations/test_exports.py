import itertools
import subprocess
import sys

import pytest
from framed import CLERK, HEADS_ONLY

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.integrations import show, to_allennlp, to_records


def test_a_record_for_each_argument_and_each_bare_frame():
    records = to_records(iter([Sentence(("Mugs",), frames=()), CLERK, HEADS_ONLY]))
    assert [(r["sentence"], r["frame"], r["role"]) for r in records] == [
        *((1, 0, "ARG0"), (1, 0, "ARG1"), (1, 0, "ARG2"), (1, 1, None)),
        *((2, 0, "A0"), (2, 0, "AM-TMP")),
    ]
    assert records[0] == {
        **{"document": None, "sentence": 1, "frame": 0, "predicate": "handed", "lemma": "hand"},
        **{"sense": "hand_over.02", "predicate_index": 2, "predicate_start": 10},
        **{"predicate_end": 16, "role": "ARG0", "text": "The clerk", "description": "giver"},
        **{"probability": 0.987, "start": 0, "end": 9, "head": 1, "head_word": "clerk"},
        **{"span_start": 0, "span_end": 2, "guessed": False, "happened": None},
    }
    assert all(list(record) == list(records[0]) for record in records)


def test_pandas_takes_the_records():
    table = pytest.importorskip("pandas").DataFrame(to_records(CLERK))
    assert table.query("probability > 0.8").head_word.tolist() == ["clerk", "parcel"]


def test_allennlp_shape():
    assert to_allennlp(Sentence(("Mugs",), frames=())) == {"verbs": [], "words": ["Mugs"]}
    first, second = to_allennlp(CLERK)["verbs"]
    assert first["description"] == (
        "[ARG0: The clerk] [V: handed] [ARG1: Ann 's parcel] [C-V: over] "
        "[ARG2: to a courier who waited] ."
    )
    assert first["tags"][:4] == ["B-ARG0", "I-ARG0", "B-V", "B-ARG1"]
    assert (second["verb"], second["tags"]) == ("waited", [*["O"] * 11, "B-V", "O"])


def test_allennlp_tags_are_well_formed_where_spans_overlap(caplog):
    frame = Frame(Predicate(1), (Argument("ARG1", span=(0, 4)),))
    (verb,) = to_allennlp(Sentence(tuple("abcd"), frames=(frame,)))["verbs"]
    assert verb["tags"] == ["B-ARG1", "B-V", "B-C-ARG1", "I-C-ARG1"]
    assert "overlap" in caplog.text


def test_show_stops_at_its_limit_and_says_so():
    view = show(itertools.repeat(CLERK), limit=2)
    assert view._repr_html_().count("<section") == 2
    assert "Only the first 2" in view._repr_html_()
    assert "Only" not in show([CLERK] * 101, limit=None)._repr_html_()


@pytest.mark.parametrize("function", [show, to_records, to_allennlp])
@pytest.mark.parametrize("wrong", ["Owls hunt.", "", ["Owls hunt."]])
def test_only_sentences_are_taken(function, wrong):
    with pytest.raises(WhodidError, match="a Sentence is needed"):
        function(wrong)


def test_importing_is_light():
    code = "import sys, whodid.integrations; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "numpy", "pandas", "rich", "spacy"} & set(modules)
