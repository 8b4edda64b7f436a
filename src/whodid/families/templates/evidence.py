"""Explain a frame that the role model produced."""

from collections.abc import Sequence

import numpy as np

from whodid.core.arrays import Floats, Ints, Scores, bounds
from whodid.core.sentence import Sentence
from whodid.families.templates.scorer import LINK_WITHOUT_ROLE, Examples, TemplateScorer
from whodid.inference.roles import NO_ROLE
from whodid.learn.features.featurizer import Features
from whodid.learn.features.readable import Readable
from whodid.learn.weights import Weights
from whodid.roles.decoder import RoleDecoder
from whodid.roles.evidence import NO_ROLE_NAME, Details, Evidence, Factor, Overruling, cited


def role_evidence(
    scorer: TemplateScorer,
    model_weights: Weights,
    decoder: RoleDecoder,
    sentence: Sentence,
    frame: int,
) -> Evidence:
    """Return the evidence for one frame.

    `sentence` is the model's input, with all its predicates.
    """
    n = len(sentence.words)
    examples, rows = Examples.of(scorer.featurizer, [sentence]), slice(frame * n, (frame + 1) * n)
    role, tree = scorer.marginals(model_weights, examples, np.zeros(1, np.int64))
    probabilities, predicate = role[rows], int(examples.layout.predicate[frame])
    labels = decoder.labels(probabilities, bounds([n]))
    names, readable = (NO_ROLE_NAME, *decoder.roles), Readable(scorer.featurizer, sentence)

    def weighed(factor: str, word: int, width: int) -> tuple[list[str], Floats]:
        found = list(readable.features(factor, predicate, word))
        hashes = np.array([code for _, code in found], np.uint32)
        each_alone = Features.of_rows(hashes, np.arange(len(hashes) + 1))
        return [text for text, _ in found], model_weights.score(each_alone, width)

    def contrast(factor: str, word: int, rival: int, fixed: tuple[str, Floats]) -> Factor:
        texts, weights = weighed(factor, word, len(names))
        weights, label = np.vstack([weights, fixed[1]]).astype(np.float64), labels[word]
        sides = names[label], names[rival]
        return Factor.of(factor, sides, [*texts, fixed[0]], weights[:, label] - weights[:, rival])

    def details(word: int, rival: int) -> Details:
        if examples.kept is not None and not examples.kept[rows][word]:
            reason = "its place in the tree makes it no candidate, so it was never scored"
            return Details(overrulings=[Overruling("pruning", reason)])
        factors = [contrast("role", word, rival, ("(how common each label is)", scorer.prior))]
        overrulings = _overrulings(decoder, probabilities, labels, word, sentence.words)
        if tree is None or word == predicate:  # no tree links a word to itself
            return Details(factors, overrulings)
        penalty = np.where(np.arange(len(names)) == NO_ROLE, LINK_WITHOUT_ROLE, 0)
        texts, weights = weighed("link", word, 1)
        factors += [
            contrast("role-link", word, rival, ("(a link seldom lacks a role)", penalty)),
            Factor.of("link", ("link", "no link"), texts, weights[:, 0]),
        ]
        linked = float(tree.arc[tree.arc_of_pair[rows][word]])
        return Details(factors, overrulings, link_probability=linked)

    spans = [(word, word + 1) for word in range(n)]
    return Evidence(names, spans, range(n), probabilities, labels, details)


def _overrulings(
    decoder: RoleDecoder, probabilities: Scores, labels: Ints, word: int, words: Sequence[str]
) -> list[Overruling]:
    """List the decoding steps that led from a word's likeliest label to the one that it got."""
    p, names, found = probabilities[word], (NO_ROLE_NAME, *decoder.roles), []
    likeliest, alone = int(p.argmax()), int(decoder.labels(p[None], bounds([1]))[0])
    if alone != likeliest:
        threshold = f"the threshold of {decoder.threshold:.2f}"
        reason = (
            f"{names[likeliest]} is likeliest, but at {p[likeliest]:.3f} it is under {threshold}"
            if alone == NO_ROLE
            else f"no role is likeliest, but {names[alone]} at {p[alone]:.3f} is over {threshold}"
        )
        found.append(Overruling("threshold", reason))
    if alone != labels[word]:
        holders = "".join(
            f", and it went to {cited(words[k], (k, k + 1))} at {probabilities[k, alone]:.3f}"
            for k in np.flatnonzero(labels == alone).tolist()
        )
        found.append(Overruling("repeats", f"a frame may have only one {names[alone]}{holders}"))
    return found
