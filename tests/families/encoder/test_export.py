import numpy as np
import pytest
from pytest import approx

from whodid.families.encoder.examples import Batch, Vocabulary
from whodid.families.encoder.senses import SenseIndex
from whodid.families.encoder.widths import Widths
from whodid.inference.roles import marginals


@pytest.mark.parametrize(
    ("latent_tree", "has_outlier"), [(False, False), (True, False), (False, True)]
)
def test_one_window_in_onnx_scores_as_a_padded_batch_in_pytorch(
    torch, encoder, corpus, rolesets, latent_tree, has_outlier
):
    from whodid.families.encoder.exporting.export import export
    from whodid.families.encoder.likelihood import as_potentials
    from whodid.families.encoder.network import Network, PairScorer, WordEncoder
    from whodid.families.encoder.objective import flat_scores, run
    from whodid.learn.encoders.pretrained import load_encoder

    transformer, splitter, *_ = load_encoder(encoder, None)
    vocabulary = Vocabulary.learn(corpus, splitter, SenseIndex.learn(corpus, rolesets))
    torch.manual_seed(0)
    roles, senses = vocabulary.decoder.roles, vocabulary.senses
    scorer = PairScorer(32, roles, senses, Widths(), latent_tree=latent_tree)
    network = Network(WordEncoder(transformer), scorer, 0, 0, 0).eval()
    sentences = [corpus[1], corpus[-3], corpus[40]]
    batch = Batch.of(list(vocabulary.examples(sentences)))
    with torch.no_grad():
        for weight in network.parameters():  # some start at zero, which would hide a fault
            weight += 0.05 * torch.randn_like(weight)
        scorer.senses.features.weight[0] = 0  # the row of padding, which training never moves
        scorer.output.bias.zero_()
        if has_outlier:  # as in RoBERTa, so that attention's three matrices share a balance
            transformer.embeddings.LayerNorm.bias[0] = 20
        _, marks, pairs = run(network, batch)
    role = marginals(as_potentials(batch.layout, *flat_scores(pairs, batch)))[1].role

    exported = export(network, vocabulary, examples=list(vocabulary.examples(sentences)))
    assert (b"attention.self.value.weight.balance" in exported.encoder.model) == has_outlier
    for k, expected in enumerate(np.split(role, batch.layout.frame_bounds[1:-1])):
        n, (encoded,) = len(expected), exported.encode([sentences[k].words])
        (scored,) = exported.score([(encoded, [sentences[k].frames[0].predicate.index])])
        assert encoded.verb == approx(marks[k, :n, 1].sigmoid().numpy(), abs=0.02)
        assert scored.role[0] == approx(expected, abs=0.02)
        assert np.exp(scored.start[0]) == approx(pairs.start[k, :n, :n].exp().numpy(), abs=0.03)
        assert np.exp(scored.end[0]) == approx(pairs.end[k, :n, :n].exp().numpy(), abs=0.03)

    questions = [(window, [0, 1]) for window in exported.encode([s.words for s in corpus[:20]])]
    for together, question in zip(exported.score(questions), questions, strict=True):
        (alone,) = exported.score([question])
        assert np.array_equal(together.role, alone.role)
        assert np.array_equal(together.arc, alone.arc)


def test_balancing_saves_what_a_few_huge_inputs_would_drown(torch, encoder, corpus, rolesets):
    from whodid.families.encoder.exporting.export import export
    from whodid.families.encoder.network import Network, PairScorer, WordEncoder
    from whodid.learn.encoders.pretrained import load_encoder

    def error(watches):
        transformer, splitter, *_ = load_encoder(encoder, 1)
        senses = SenseIndex.learn(corpus, rolesets)
        vocabulary = Vocabulary.learn(corpus, splitter, senses)
        examples, layer = list(vocabulary.examples(corpus)), transformer.encoder.layer[0]
        torch.manual_seed(0)
        pairs = PairScorer(32, vocabulary.decoder.roles, senses, Widths(), latent_tree=False)
        network = Network(WordEncoder(transformer), pairs, 0, 0, 0).eval()
        with torch.no_grad():
            layer.intermediate.dense.weight *= 30
            layer.intermediate.dense.bias[0], layer.output.dense.weight[:, 0] = 600, 0
            layer.output.dense.weight *= 30
            exact = network.words(*(torch.as_tensor(a[None]) for a in examples[0].inputs))[0]
        exported = export(network, vocabulary, None, examples if watches else ())
        return np.abs(exported.encode([corpus[0].words])[0].vectors - exact.numpy()).mean()

    assert error(True) < error(False) / 3
