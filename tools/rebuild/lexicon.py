"""What every ready model shares before it is trained: lemmas, senses, roles and other targets."""

import pickle
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild.corpora import FRAME_FILES, gold
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.training import starting_encoder, vocabulary_of
from whodid.learn.encoders.pieces import Splitter
from whodid.roles.rolesets import Rolesets
from whodid.roles.training_data import TrainingData

_FILE = "vocabulary.pickle"
_CORPORA = ("ewt-train", "masc-train", "examples-train", "gum-train")
WRITTEN = "written-train"


def prepare_lexicon(folder: Path, corpora: Path, written: Path, *, encoders: list[str]) -> None:
    """Also write each training corpus again, with a lemma on every predicate."""
    sets = {name: gold(corpora, name) for name in _CORPORA}
    sets[WRITTEN] = list(whodid.read(written / "train.jsonl"))
    splitters = {encoder: starting_encoder(encoder, 1).splitter for encoder in encoders}
    everything = [sentence for sentences in sets.values() for sentence in sentences]
    data = TrainingData(everything, [], Rolesets.read(FRAME_FILES))
    vocabulary, lemmatized = vocabulary_of(data, splitters[encoders[0]], None)
    for name, sentences in sets.items():
        whodid.write(lemmatized[: len(sentences)], folder / f"{name}.jsonl")
        del lemmatized[: len(sentences)]
    stored_splitters = {encoder: splitter.store() for encoder, splitter in splitters.items()}
    parts = replace(vocabulary, splitter=None, senses=None), vocabulary.senses.store()
    (folder / _FILE).write_bytes(pickle.dumps((*parts, stored_splitters)))


def vocabulary_for(lexicon: Path, encoder: str) -> Vocabulary:
    vocabulary, stored_senses, stored_splitters = pickle.loads((lexicon / _FILE).read_bytes())
    splitter, senses = (
        Splitter.restore(stored_splitters[encoder]),
        SenseIndex.restore(stored_senses),
    )
    senses = replace(senses, meets_others=splitter.is_multilingual)
    return replace(vocabulary, splitter=splitter, senses=senses)
