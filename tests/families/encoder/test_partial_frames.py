from dataclasses import replace

import numpy as np

from whodid.core.sentence import Predicate
from whodid.families.encoder.examples import UNKNOWN, Vocabulary
from whodid.families.encoder.runtime import MARKS
from whodid.families.encoder.senses import SenseIndex
from whodid.inference.roles import PartialLabels
from whodid.metrics import score
from whodid.roles.layout import Layout


def thinned(sentence):
    """Only its first argument, no sense, and perhaps more predicates."""
    frames = [
        replace(f, predicate=Predicate(f.predicate.index), arguments=f.arguments[:1], partial=True)
        for f in sentence.frames
    ]
    return replace(sentence, frames=tuple(frames), partial=True)


def test_the_gradient_matches_finite_differences(torch, rng):
    from whodid.families.encoder.likelihood import role_loss

    layout = Layout(np.array([3, 2]), np.array([0, 0, 1]), np.array([0, 2, 1]))
    shapes = (8, 3), (18,), (8, 3)
    scores = [torch.tensor(rng.normal(size=shape), requires_grad=True) for shape in shapes]
    gold, partial_labels = (
        rng.integers(3, size=8),
        PartialLabels(np.array([1, 7]), np.log([[1, 0.5, 1], [1, 1, 0.2]])),
    )
    assert torch.autograd.gradcheck(
        lambda *s: role_loss(layout, gold, *s, partial_labels=partial_labels), scores
    )


def test_what_is_unknown_is_no_target(torch, encoder, corpus, rolesets):
    from whodid.learn.encoders.pretrained import load_encoder

    splitter = load_encoder(encoder, None)[1]
    sentence = thinned(corpus[36])  # "turned ... off" has two readings
    vocabulary = Vocabulary.learn([*corpus, sentence], splitter, SenseIndex.learn(corpus, rolesets))
    whole, thin = vocabulary.examples([corpus[36], sentence])
    is_predicate = thin.targets.marks[:, MARKS.index("predicate")]
    assert is_predicate.tolist() == [UNKNOWN] * 7  # complete sentences teach those
    assert (whole.candidates.gold.sum(), thin.candidates.gold.sum()) == (1, 2)
    assert (whole.partial_labels.pairs.tolist(), thin.partial_labels.pairs.tolist()) == (
        [],
        [2, 3, 4, 5, 6],
    )


def test_it_learns_what_most_frames_leave_unknown(train, corpus):
    sentences = corpus[::2] + corpus[1::4] + [thinned(s) for s in corpus]
    found = train(sentences, layers=1, epochs=6).annotate(corpus)
    assert score(corpus, found, match="head").arguments.f1 > 90
