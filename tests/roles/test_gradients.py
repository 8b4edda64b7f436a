"""From templates through inference to each weight's slope."""

from dataclasses import replace

import numpy as np
import pytest
import toy
from gradients import check_gradient, random_weights

from whodid.families.templates.boundaries import _Arguments, boundary_objective, train_boundaries
from whodid.families.templates.scorer import TemplateScorer
from whodid.families.templates.training import LabelledExamples
from whodid.inference.roles import loss_and_gradient, softmax
from whodid.learn import weights as hashed
from whodid.learn.features.featurizer import Dropout, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.template_files import built_in
from whodid.roles.decoder import RoleDecoder
from whodid.roles.feature_sets import FACTORS
from whodid.roles.layout import GoldRoles, role_inventory
from whodid.runtime.threads import Workers

LAYERS = frozenset({"lemma", "pos", "morph", "predicates"})
SENTENCES = toy.corpus(3)
LEXICON = Lexicon.of(SENTENCES, {})


@pytest.fixture(autouse=True)
def keep_every_slope(monkeypatch):
    monkeypatch.setattr(hashed.gradient_of, "__defaults__", (0.0,))


@pytest.mark.parametrize("partial, miss_cost", [(False, 0.0), (True, 1.0)])
@pytest.mark.parametrize("factors", [FACTORS, FACTORS[:1]])
def test_role_model(factors, partial, miss_cost, rng):
    sentences = list(SENTENCES)
    for k, no_role in enumerate([(), (2, 3, 5)] * partial):
        (frame,) = sentences[k].frames
        frame = replace(frame, arguments=frame.arguments[:1], partial=True, no_role=no_role)
        sentences[k] = replace(sentences[k], frames=(frame,))
    templates = built_in("default", LAYERS, FACTORS)
    featurizer = Featurizer({factor: templates[factor] for factor in factors}, LEXICON, LAYERS)
    decoder = RoleDecoder(role_inventory(SENTENCES))
    labelled = LabelledExamples(featurizer, sentences, decoder)
    scorer = TemplateScorer(featurizer, labelled.prior(len(decoder.roles) + 1))
    weights, batch = random_weights(rng), np.arange(3)
    gold = np.concatenate([roles.labels for roles in labelled.gold])

    def loss():
        potentials = scorer.potentials(weights, labelled.examples, batch)[0]
        potentials.role[gold > 0, 0] += miss_cost
        return loss_and_gradient(potentials, gold, labelled.partial_labels(batch))[0]

    check_gradient(
        weights, loss, labelled.problem(scorer, miss_cost).gradients(weights, batch, Dropout()), rng
    )


def test_span_edges(rng):
    with Workers(1) as workers:
        model = replace(
            train_boundaries(SENTENCES, LEXICON, LAYERS, 0, workers), weights=random_weights(rng)
        )
    corpus, arguments = model.featurizer.encode(SENTENCES), _Arguments.of(SENTENCES, model.roles)
    gradients = boundary_objective(model, corpus, arguments)[1]
    check_gradient(
        model.weights, lambda: boundary_objective(model, corpus, arguments)[0], gradients, rng
    )


def test_latent_heads_are_drawn_from_their_posterior(rng):
    """So the mean gradient is that of the span's likelihood, summed over its possible heads."""
    probability = softmax(rng.normal(size=(4, 3)))[0]
    gold = GoldRoles(np.zeros(4, np.int64), np.array([[1, 4, 2]]))
    worlds = 2 * np.eye(4, dtype=int)[1:]
    chances = probability[np.arange(4), worlds].prod(1)
    draws = np.array([gold.with_heads(probability, rng) for _ in range(3000)])
    assert (draws.sum(1) == 2).all()
    assert (draws[:, 1:] == 2).mean(0) == pytest.approx(chances / chances.sum(), abs=0.03)
    assert gold.with_heads(probability, None).tolist() == worlds[chances.argmax()].tolist()
