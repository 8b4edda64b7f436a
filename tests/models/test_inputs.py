"""What `label` makes of its input."""

import json
from dataclasses import replace

import pytest
from commands import run

import whodid
from whodid import Frame, Predicate, Sentence
from whodid.core.errors import Place
from whodid.formats.base import Record
from whodid.learn.features.lexicon import Lexicon
from whodid.models.inputs import sentences_of
from whodid.models.model import Model
from whodid.tasks.jobs.changes import as_changes, with_changes
from whodid.tasks.jobs.labelling import Labelling
from whodid.tasks.jobs.shards import Shard, Work

WORDS = ("Goats", "eat", "hay")


def read(items):
    return [(s.document, "|".join(s.words)) for s in sentences_of(items)]


@pytest.mark.parametrize(
    "shape", [dict, list, iter, lambda p: dict(p).items(), lambda p: list(map(list, p))]
)
def test_ids_name_documents(shape):
    pairs = [("a", "Hay"), ("b", "Goats eat. We nap."), (7, "Rye"), ("c", "")]
    expected = [("a", "Hay"), ("b", "Goats|eat|."), ("b", "We|nap|."), ("7", "Rye"), ("c", "")]
    assert read(shape(pairs)) == expected


def test_two_words_are_still_two_words():
    assert read([["Goats", "eat"], ["We", "nap."]]) == [(None, "Goats|eat"), (None, "We|nap.")]
    assert read([["Visit", "New York"]]) == [(None, "Visit|New York")]
    assert read([("Visit", "New York"), WORDS])[0] == (None, "Visit|New York")
    assert read({"a": list(WORDS)}) == [("a", "Goats|eat|hay")]


@pytest.mark.parametrize("text", ["Goats eat", "Help"])
def test_what_may_be_either_is_refused(text):
    with pytest.raises(whodid.WhodidError, match="an id and a text, or two words"):
        read([("a1", text)])


def test_the_command_chooses_given_or_find_for_each_sentence():
    lines = [
        {"words": [*WORDS, "and", "sleep"], "frames": [{"predicate": {"index": 4}}]},
        {"words": WORDS},
        {"words": WORDS, "frames": []},
    ]
    done = run("label", "--threads", 1, input="\n".join(map(json.dumps, lines)))
    found = [json.loads(line)["frames"] for line in done.stdout.splitlines()]
    assert [[frame["predicate"]["index"] for frame in frames] for frames in found] == [[4], [1], []]


def test_a_given_lemma_stays_only_as_a_target_of_conll05(tmp_path):
    given = Sentence(WORDS, frames=(Frame(Predicate(1, lemma="munch")),))
    assert next(whodid.label(given, threads=1)).frames[0].predicate.lemma == "eat"
    (tmp_path / "in.conll05").write_text("Goats - *\neat munch (V*)\nhay - *\n")
    (labelled,) = whodid.label(whodid.read(tmp_path / "in.conll05"), threads=1)
    assert labelled.frames[0].predicate.lemma == "munch"
    whodid.write([given], tmp_path / "in.jsonl")
    run("label", "in.jsonl", "--threads", 1, "-o", "out.props", cwd=tmp_path)
    assert "munch" in (tmp_path / "out.props").read_text()


class Guesser:
    requires, provides = frozenset(), frozenset({"predicates", "senses"})

    def annotate(self, sentences):
        frames = (Frame(Predicate(1, sense="eat.09", guessed=True)),)
        return [replace(sentence, frames=frames) for sentence in sentences]


@pytest.mark.parametrize("spans", ["auto", "none", "input-tree"])
def test_a_guess_stays_marked_through_labelling_and_the_journal(spans):
    given = Sentence(WORDS, heads=(1, None, 1), frames=(Frame(Predicate(1, lemma="munch")),))
    (labelled,) = Model([Guesser()]).label(given, spans=spans)
    assert labelled.frames[0].predicate == Predicate(1, sense="eat.09", lemma="munch", guessed=True)
    assert with_changes([given], as_changes([given], [labelled])) == [labelled]


def test_a_sentence_past_the_limit_is_refused_before_its_shard_is_worked_on():
    class Step(Labelling):
        def __call__(self, sentences):
            worked.extend(sentences)
            return sentences

    worked = []
    sentences = [Sentence(words, place=Place("a", 1)) for words in (WORDS, ("hay",) * 1001)]
    step = Step(Model([], Lexicon.__new__(Lexicon)), None, False, "auto")
    done = Work(step, None, skips=False)(Shard(list(map(Record.of, sentences))))
    assert "1,001 words" in str(done.rejects[0].error)
    assert worked == []
