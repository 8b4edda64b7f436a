"""The role classifier that one would write with scikit-learn: strings, FeatureHasher and SGD.

    python benchmarks/sklearn_peer.py TRAIN DEV TEMPLATES CLUSTERS EPOCHS MODEL.npz

It knows the templates that IG_C keeps without a tree. Like whodid, it tunes a threshold on DEV.
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import SGDClassifier

import whodid
from whodid.core.sentence import WORD_LAYERS
from whodid.learn.clusters import read_paths
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.properties import find_property
from whodid.learn.features.template_files import read_templates
from whodid.roles.decoder import RoleDecoder
from whodid.roles.layout import GoldRoles, Layout, role_inventory

LAYERS = frozenset({"lemma", "pos", "morph", "clusters"})
HASHER = FeatureHasher(2**20, input_type="string", dtype=np.float32)
ALPHA = 1e-5  # the best power of ten on EWT dev, found on a fifth of train and scaled to the whole


def word_values(atom, sentence, lexicon):
    """For each word, the strings that the atom gives there."""
    found = find_property(atom.properties[0], LAYERS)
    texts = getattr(sentence, WORD_LAYERS.get(found.layer, "words"))
    if atom.kind == "morph_item":
        return [text.split("|") for text in texts]
    values = [found.value(text, lexicon) for text in texts]
    values = [[] if value is None else [str(value)] for value in values]
    steps = atom.positions[0].steps
    return {(): values, ("prev",): [["<s>"], *values], ("next",): [*values[1:], ["</s>"]]}[steps]


def pair_values(atom, sentence, lexicon):
    """A function from p and a to the atom's strings."""
    if atom.kind == "side":
        return lambda p, a: [str((p > a) - (p < a))]
    if atom.kind == "distance":
        return lambda p, a: [str(abs(p - a))]
    values = word_values(atom, sentence, lexicon)
    if atom.listing == "span":
        flat = [value for (value,) in values]
        return lambda p, a: [" ".join(flat[p : a + 1] if p <= a else flat[a : p + 1][::-1])]
    return (lambda p, a: values[p]) if atom.anchors == {"p"} else (lambda p, a: values[a])


def string_features(sentences, templates, lexicon):
    """Each predicate-word pair's features. Those of one word are built once a word."""
    atoms = list(dict.fromkeys(atom for template in templates for atom in template.atoms))
    groups = {"p": [], "a": [], "ap": []}
    for number, template in enumerate(templates):
        anchors = "".join(sorted(set().union(*(atom.anchors for atom in template.atoms))))
        groups[anchors].append(([str(number)], [atoms.index(atom) for atom in template.atoms]))
    needed = {key: {k for _, members in group for k in members} for key, group in groups.items()}
    for sentence in sentences:
        functions = [pair_values(atom, sentence, lexicon) for atom in atoms]

        def strings(key, p, a, functions=functions):
            value = {k: functions[k](p, a) for k in needed[key]}.__getitem__
            return [
                "|".join(parts)
                for name, members in groups[key]
                for parts in product(name, *map(value, members))
            ]

        of_words = [strings("a", a, a) for a in range(len(sentence.words))]
        for frame in sentence.frames:
            p = frame.predicate.index
            of_p = strings("p", p, p)
            for a, of_a in enumerate(of_words):
                yield of_p + of_a + strings("ap", p, a)


def probabilities(weights, bias, features):
    odds = expit(features @ weights.T + bias)
    return odds / odds.sum(1, keepdims=True)


def setting(train, templates, clusters):
    sentences = [sentence for sentence in whodid.read(train) if sentence.frames]
    lexicon = Lexicon.of(sentences, read_paths(clusters))
    listed = read_templates(templates, LAYERS, ["role"])["role"]
    return sentences, lambda of: HASHER.transform(string_features(of, listed, lexicon))


def gold_labels(sentences, decoder):
    return np.concatenate([GoldRoles.of(s, decoder.label_of).labels for s in sentences])


def train(train, dev, templates, clusters, epochs, model):
    sentences, featurize = setting(train, templates, clusters)
    decoder = RoleDecoder(role_inventory(sentences))
    sgd = SGDClassifier(
        "log_loss", alpha=ALPHA, max_iter=int(epochs), tol=None, random_state=0
    ).fit(featurize(sentences), gold_labels(sentences, decoder))
    held_out = [sentence for sentence in whodid.read(dev) if sentence.frames]
    probability = probabilities(sgd.coef_, sgd.intercept_, featurize(held_out))
    frame_bounds, gold = Layout.of(held_out).frame_bounds, gold_labels(held_out, decoder)
    tuned = decoder.tuned(probability, frame_bounds, gold, unique=None)
    np.savez(model, weights=sgd.coef_, bias=sgd.intercept_, **tuned.store())


def label(model, train, templates, clusters, sentences):
    stored, (_, featurize) = np.load(model), setting(train, templates, clusters)
    probability = probabilities(stored["weights"], stored["bias"], featurize(sentences))
    decoder = RoleDecoder(
        tuple(stored["roles"]), float(stored["threshold"]), bool(stored["unique"])
    )
    frames = decoder.frames(sentences, probability)
    return [
        replace(s, frames=sentence_frames)
        for s, sentence_frames in zip(sentences, frames, strict=True)
    ]


if __name__ == "__main__":
    train(*sys.argv[1:])
