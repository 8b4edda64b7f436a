from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import whodid
from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.families.encoder import recipe
from whodid.formats.propbank import Alias, Role, Roleset
from whodid.metrics import score
from whodid.roles.layout import Layout
from whodid.roles.rolesets import Rolesets
from whodid.runtime import progress


def stripped(corpus, **blank):
    """Words, predicates' places, and arguments without the fields in `blank`."""
    return [
        Sentence(
            sentence.words,
            frames=tuple(
                Frame(Predicate(f.predicate.index), tuple(replace(a, **blank) for a in f.arguments))
                for f in sentence.frames
            ),
        )
        for sentence in corpus
    ]


@pytest.mark.parametrize("latent_tree", [False, True])
def test_the_loss_gradient_matches_finite_differences(torch, rng, latent_tree):
    from whodid.families.encoder.likelihood import role_loss

    layout = Layout(np.array([3, 1, 2, 4]), np.array([0, 0, 1, 3]), np.array([0, 2, 0, 1]))
    pairs, arcs = layout.frame_bounds[-1], (layout.lengths * (layout.lengths + 1)).sum()
    shapes = [(pairs, 3), (arcs,), (pairs, 3)][: 3 if latent_tree else 1]
    scores = [torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in shapes]
    gold = rng.integers(3, size=pairs)
    assert torch.autograd.gradcheck(lambda *s: 0.5 * role_loss(layout, gold, *s), scores)


def test_it_learns_from_spans_alone(train, corpus):
    labeller = train(stripped(corpus, head=None), layers=1)
    found = labeller.annotate(corpus)
    assert score(corpus, found, match="span").arguments.f1 > 90
    assert {frame.predicate.sense for sentence in found for frame in sentence.frames} == {None}
    with pytest.raises(WhodidError, match="cannot tell verbs"):
        labeller.only_verbs()


def test_it_learns_from_heads_alone_with_a_tree_that_some_sentences_guide(train, corpus):
    sentences = stripped(corpus, span=None)
    for i in range(0, 40, 3):
        sentences[i] = replace(sentences[i], heads=corpus[i].heads)
    long = Sentence(("the", "jar") * 40, frames=())
    labeller = train([*sentences, long], latent_tree=True, layers=1, epochs=20)
    assert labeller.provides == {"predicates", "roles", "tree"}
    *found, last = labeller.annotate([*stripped(corpus), Sentence(long.words)])
    assert score(corpus, found, match="head").arguments.f1 > 90
    assert all(sentence.heads.count(None) == 1 for sentence in [*found, last])
    assert all(a.span is None for s in found for f in s.frames for a in f.arguments)
    assert np.mean([found[i].heads == corpus[i].heads for i in range(40)]) > 0.9


def test_a_resumed_run_ends_as_an_unbroken_one(encoder, corpus, tmp_path, monkeypatch):
    begun, steps = [], Counter()

    def train(sentences, **options):
        options |= {"encoder": encoder, "syntax": "none", "dev": corpus, "threads": 1}
        return whodid.train(sentences, **options).stages[0]

    def interrupt_once(items, description, *_):
        begun.append(description)
        for count, item in enumerate(items):
            if len(begun) == 2 and count == 3:
                raise KeyboardInterrupt
            steps[len(begun)] += 1
            yield item

    monkeypatch.setattr("whodid.families.encoder.fitting._SECONDS_BETWEEN_SAVES", 0)
    settings = {"epochs": 2, "encoder_layers": 1, "checkpoints": tmp_path / "kept"}
    token = progress.display.set(interrupt_once)
    try:
        with pytest.raises(KeyboardInterrupt):
            train(corpus, **settings)
        resumed = train(corpus, **settings)
    finally:
        progress.display.reset(token)
    assert begun[:3] == ["Epoch 1 of 2", "Epoch 2 of 2", "Epoch 2 of 2"]
    assert steps[2] + steps[3] == steps[1] > 3  # no step was taken twice
    assert resumed.store() == train(corpus, epochs=2, encoder_layers=1).store()

    with pytest.raises(WhodidError, match="its input changed"):
        train(corpus[1:], **settings)
    with pytest.raises(WhodidError, match="its settings changed"):
        train(corpus, **settings, seed=1)
    (file,) = (tmp_path / "kept").glob("*.safetensors")
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(WhodidError, match="checkpoint cannot be read"):
        train(corpus, **settings)


def test_an_encoder_that_cannot_be_loaded_is_named(train, corpus, tmp_path):
    with pytest.raises(WhodidError, match="cannot be loaded") as caught:
        train(corpus, encoder=str(tmp_path))
    assert tmp_path.name in caught.value.cause


def test_data_without_a_predicate_is_refused(encoder):
    with pytest.raises(WhodidError, match=r"no sentence has a predicate.*nothing to train on"):
        whodid.train([Sentence(("Hello",), frames=())], encoder=encoder)


def test_a_missing_extra_gives_its_install_command(monkeypatch, corpus):
    monkeypatch.setattr(recipe, "find_spec", lambda name: None)
    with pytest.raises(WhodidError, match=r"some/encoder.*pip install.*\[encoder\]"):
        whodid.train(corpus, encoder="some/encoder")


def test_a_small_corpus_is_learnt_whole_and_calibrated(corpus, encoder):
    """Each tenth has a role of its own, and enough frames that a template model would spare it."""
    (frame,) = corpus[0].frames
    sentences = [
        replace(
            corpus[0],
            frames=(replace(frame, arguments=(Argument(f"role{k // 35}", head=1),)),),
            document=str(k // 35),
        )
        for k in range(350)
    ]
    (labeller,) = whodid.train(
        sentences, encoder=encoder, syntax="none", epochs=1, threads=1
    ).stages
    assert len(labeller.decoder.roles) == 10
    assert None not in (labeller.when_given, labeller.when_found)


def test_a_corpus_too_small_to_calibrate_on_gives_no_probabilities(corpus, encoder, tmp_path):
    whodid.train(corpus, encoder=encoder, syntax="none", epochs=8, threads=1).save(
        tmp_path / "model"
    )
    found = whodid.load(tmp_path / "model").label(corpus)
    assert {a.probability for s in found for f in s.frames for a in f.arguments} == {None}


def test_it_learns_what_happened_where_the_sentences_say(train, corpus, labeller):
    def rated(sentence):
        happened = float("was" in sentence.words)
        frames = (
            replace(f, predicate=replace(f.predicate, happened=happened)) for f in sentence.frames
        )
        return replace(sentence, frames=tuple(frames))

    active, passive = train(list(map(rated, corpus)), layers=1).annotate(corpus[:2])
    assert active.frames[0].predicate.happened < 0.3 < 0.7 < passive.frames[0].predicate.happened
    assert labeller.annotate(corpus[:1])[0].frames[0].predicate.happened is None


def test_a_roles_description_carries_over_to_a_roleset_that_training_never_met(train):
    """The instrument is ARG2 of some verbs and ARG3 of others."""
    verbs = {f"push{'s' * k}": "23"[k % 2] for k in range(10)}
    rolesets = Rolesets(
        Roleset(f"{verb}.01", "", (Alias(verb, "v"),), (Role(number, "MNR", "instrument"),))
        for verb, number in verbs.items()
    )

    def sentence(verb, tool):
        frame = Frame(Predicate(0, sense=f"{verb}.01"), (Argument(f"ARG{verbs[verb]}", head=2),))
        return Sentence((verb, "by", tool), frames=(frame,))

    seen = [sentence(verb, tool) for verb in list(verbs)[:8] for tool in ("jar", "lamp", "owl")]
    unseen = [sentence(verb, "jar") for verb in list(verbs)[8:]]
    found = train(seen, rolesets=rolesets, layers=1, epochs=30).annotate(unseen)
    assert [[a.role for a in s.frames[0].arguments] for s in found] == [["ARG2"], ["ARG3"]]
