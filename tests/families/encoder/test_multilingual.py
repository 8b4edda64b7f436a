"""What a model needs to meet other languages than the English that it learnt."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import whodid
from whodid.families.encoder.word_order import reordered
from whodid.runtime.storage import load_folder
from whodid.text.englishness import is_surely_english


def test_reordering_keeps_each_role_on_its_words_and_each_arc(corpus):
    def facts(s):
        words = [word.lower() for word in s.words]
        roles = {(a.role, a.text.lower(), words[a.head]) for a in s.frames[0].arguments}
        arcs = sorted((words[d], "" if h is None else words[h]) for d, h in enumerate(s.heads))
        return roles, arcs, s.frames[0].predicate.text.lower()

    rng = np.random.default_rng(0)
    moved = [reordered(sentence, rng) for sentence in corpus[:40]]
    assert list(map(facts, moved)) == list(map(facts, corpus[:40]))
    assert len({s.frames[0].predicate.index for s in moved}) > 3


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("The kids ran .", True),
        ("Owls hunt mice .", True),
        ("The war ended in the spring of that year .", True),
        ("Die Band war in Hall .", False),
        ("Was will man mehr ?", False),
        ("Le chat mange .", False),
    ],
)
def test_a_doubtful_sentence_is_not_english(text, is_english):
    assert is_surely_english(text.split()) == is_english


def test_a_foreign_word_gets_no_roleset_and_its_roles_a_general_meaning(labeller):
    senses = replace(labeller.network.senses, meets_others=True)
    labeller = replace(labeller, network=replace(labeller.network, senses=senses))
    frames = (whodid.Frame(whodid.Predicate(2)),)
    english, other = (
        labeller.annotate([whodid.Sentence(text.split(), frames=frames)])[0].frames[0]
        for text in ("The cook opened the jar today .", "Die Köchin opened das Gefäß heute .")
    )
    assert (english.predicate.sense, english.arguments[0].description) == ("open.01", "doer")
    assert (other.predicate.sense, other.predicate.lemma) == (None, None)
    assert labeller.frame_files.description(None, "ARG0") == "agent"


def test_a_large_tokenizer_comes_with_the_base(encoder, corpus, tmp_path, monkeypatch):
    snapshot = shutil.copytree(encoder, tmp_path / ("0123456789" * 4))
    monkeypatch.setattr("whodid.learn.encoders.pieces.MULTILINGUAL_PIECES", 10)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: snapshot)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda _, file, **__: snapshot / file)
    monkeypatch.setenv("WHODID_HOME", str(tmp_path / "first"))
    model = whodid.train(corpus, dev=corpus, encoder="a/b", low_rank=2, syntax="none", epochs=2)
    model.save(tmp_path / "model")
    assert load_folder(tmp_path / "model")["stages"][0]["network"]["splitter"]["definition"] is None
    monkeypatch.setenv("WHODID_HOME", str(tmp_path / "second"))
    whodid.download(tmp_path / "model")
    assert list(whodid.load(tmp_path / "model").label(corpus)) == list(model.label(corpus))
