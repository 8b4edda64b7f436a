import json
from dataclasses import replace

import numpy as np
import pytest

import whodid
from whodid.core.sentence import Argument
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.senses import SenseIndex
from whodid.models.model import Model


def renamed(sentence, names):
    frames = tuple(
        replace(f, arguments=tuple(replace(a, role=names[a.role]) for a in f.arguments))
        for f in sentence.frames
    )
    return replace(sentence, frames=frames)


def rebuilt(start, sentences, rolesets):
    from whodid.families.encoder.blueprint import empty_encoder, inherit
    from whodid.families.encoder.export import export
    from whodid.families.encoder.network import Network, PairScorer, WordEncoder

    senses = SenseIndex.learn(sentences, rolesets)
    vocabulary = Vocabulary.learn(sentences, start.network.splitter, senses)
    words, labels = WordEncoder(empty_encoder(start)), len(vocabulary.decoder.roles) + 1
    pairs = PairScorer(words.width, labels, len(senses.features), latent_tree=start.has_tree)
    network = Network(words, pairs, 0, 0).eval()
    inherit(network, vocabulary, start)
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


def with_blueprint(labeller, **changes):
    blueprint = labeller.network.blueprint | changes
    return replace(labeller, network=replace(labeller.network, blueprint=blueprint))


def test_a_stored_configuration_cannot_name_code(labeller):
    from whodid.families.encoder.blueprint import empty_encoder

    config = json.loads(labeller.network.blueprint["config"])
    config |= {"_attn_implementation_internal": "no/such", "attn_implementation": "no/such"}
    config |= {"auto_map": {"AutoModel": "no_such.Model"}}
    built = empty_encoder(with_blueprint(labeller, config=json.dumps(config)))
    assert built.config._attn_implementation in ("sdpa", "eager")
    assert not hasattr(built.config, "auto_map")


@pytest.mark.parametrize("damage", [{"weights": b"junk"}, {"pieces": "other"}, {"config": "{}"}])
def test_a_damaged_blueprint_gets_a_message(labeller, corpus, damage, tmp_path):
    Model([with_blueprint(labeller, **damage)]).save(tmp_path / "start")
    with pytest.raises(whodid.WhodidError, match="cannot be rebuilt"):
        whodid.train(corpus, from_model=tmp_path / "start", syntax="none")
