import json
import logging
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import whodid
from whodid.core.sentence import Argument
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.senses import SenseIndex
from whodid.models.model import Model
from whodid.runtime.storage import load_folder, save_folder


def renamed(sentence, names):
    frames = tuple(
        replace(f, arguments=tuple(replace(a, role=names[a.role]) for a in f.arguments))
        for f in sentence.frames
    )
    return replace(sentence, frames=frames)


def rebuilt(start, sentences, rolesets):
    from whodid.families.encoder.exporting.export import export
    from whodid.families.encoder.training import new_network, starting_encoder

    senses = SenseIndex.learn(sentences, rolesets)
    vocabulary = Vocabulary.learn(sentences, start.network.splitter, senses)
    network = new_network(starting_encoder(start), vocabulary, start, latent_tree=start.has_tree)
    return export(network, vocabulary), vocabulary.decoder.roles


@pytest.mark.parametrize("latent_tree", [False, True])
def test_a_rebuilt_network_scores_as_its_source_under_respelled_and_new_roles(
    train, corpus, rolesets, latent_tree
):
    start = train(corpus, rolesets=rolesets, epochs=3, latent_tree=latent_tree)
    sentences = [renamed(s, {"ARG0": "PBArg_0", "ARG1": "A1"}) for s in corpus]
    frame = sentences[0].frames[0]
    extra = replace(frame, arguments=(*frame.arguments, Argument("Time", head=5)))
    sentences[0] = replace(sentences[0], frames=(extra,))
    network, roles = rebuilt(start, sentences, rolesets)

    same = [0, 1 + roles.index("PBArg_0"), 1 + roles.index("A1")]
    old = [0, *(1 + start.decoder.roles.index(role) for role in ("ARG0", "ARG1"))]
    for sentence in corpus[:2]:
        place = [sentence.frames[0].predicate.index]
        before, after = (
            n.score([(*n.encode([sentence.words]), place)])[0] for n in (start.network, network)
        )
        shared = after.role[..., same] / after.role[..., same].sum(-1, keepdims=True)
        assert shared == pytest.approx(before.role[..., old], abs=0.03)
        assert np.exp(after.start) == pytest.approx(np.exp(before.start), abs=0.01)


def test_one_epoch_from_a_saved_model_beats_one_from_scratch(labeller, encoder, corpus, tmp_path):
    Model([labeller]).save(tmp_path / "start")
    few = [renamed(s, {"ARG0": "A0", "ARG1": "A1"}) for s in corpus[:4]]
    test = [renamed(s, {"ARG0": "A0", "ARG1": "A1"}) for s in corpus[4:36]]

    def f1(**start):
        model = whodid.train(few, syntax="none", epochs=1, threads=1, **start)
        return whodid.score(test, model.label(test)).arguments.f1

    assert f1(from_model=tmp_path / "start") > 90 > 50 > f1(encoder=encoder)


def test_a_template_model_is_refused_as_a_start(corpus, tmp_path):
    whodid.train(corpus, syntax="none", use="none", epochs=1).save(tmp_path / "templates")
    with pytest.raises(whodid.WhodidError, match=r"templates.*cannot go on from this model"):
        whodid.train(corpus, from_model=tmp_path / "templates")


def with_weights(labeller, **changes):
    weights = replace(labeller.network.weights, **changes)
    return replace(labeller, network=replace(labeller.network, weights=weights))


def test_a_stored_configuration_cannot_name_code(labeller):
    from whodid.families.encoder.blueprint import empty_encoder

    config = json.loads(labeller.network.weights.config)
    config |= {"_attn_implementation_internal": "no/such", "attn_implementation": "no/such"}
    config |= {"auto_map": {"AutoModel": "no_such.Model"}}
    built = empty_encoder(with_weights(labeller, config=json.dumps(config)))
    assert built.config._attn_implementation in ("sdpa", "eager")
    assert not hasattr(built.config, "auto_map")


@pytest.mark.parametrize("damage", [{"weights": b"junk"}, {"pieces": "other"}, {"config": "{}"}])
def test_a_damaged_blueprint_of_format_1_gets_a_message(torch, corpus, damage, tmp_path):
    shutil.unpack_archive(Path(__file__).parents[2] / "models/encoder-1.zip", tmp_path)
    stored = load_folder(tmp_path / "model")
    stored["stages"][0]["network"]["blueprint"] |= damage
    save_folder(tmp_path / "model", stored)
    with pytest.raises(whodid.WhodidError, match="cannot be rebuilt"):
        whodid.train(corpus, from_model=tmp_path / "model", syntax="none")


def test_adapting_keeps_what_the_new_sentences_do_not_touch(labeller, corpus, tmp_path, caplog):
    Model([labeller], about={"language": "en", "syntax": "none"}).save(tmp_path / "start")

    def timed(sentence):
        frame = replace(sentence.frames[0], arguments=(Argument("ARGM-TMP", head=5, span=(5, 6)),))
        return replace(sentence, frames=(replace(frame, partial=True, no_role=(6, 2)),))

    few = [timed(s) for s in corpus[:36] if s.words[2] == "opened"]
    with caplog.at_level(logging.INFO, "whodid"):
        model = whodid.train(few, dev=corpus, from_model=tmp_path / "start", epochs=2, threads=1)
    assert set(model.roles) == {"ARG0", "ARG1", "ARGM-TMP"}
    assert (model.language, model.syntax) == ("en", "none")
    assert "held-out frames went from 100.0 to" in caplog.text
    found = list(model.label([sentence.words for sentence in corpus]))
    assert whodid.score(corpus, found).with_senses.f1 > 90
    phrasal = found[36].frames[0]
    assert (phrasal.predicate.sense, phrasal.arguments[0].description) == ("turn_off.02", "doer")


def test_a_model_of_english_is_only_a_start_for_another_language(labeller, tmp_path):
    Model([labeller], about={"language": "en", "syntax": "none"}).save(tmp_path / "start")
    words = ["Los", "pescadores", "arreglaron", "sus", "redes", "antes", "del", "amanecer", "."]
    frame = whodid.Frame(whodid.Predicate(2), (Argument("agente", head=1),))
    sentences = [whodid.Sentence(words, frames=(frame,))] * 3
    model = whodid.train(sentences, from_model=tmp_path / "start", epochs=1, threads=1)
    assert (model.language, model.roles) == (None, ("agente",))
