"""The compiled extractor against a slow one over strings, written from docs/training.md."""

import random
from bisect import bisect_right
from collections import Counter
from itertools import groupby, pairwise, product

import numpy as np
import pytest

from whodid import Frame, Predicate, Sentence
from whodid.core.tags import is_noun, is_punctuation, is_verb
from whodid.learn.features.corpus import one_to_one
from whodid.learn.features.featurizer import Dropout, Featurizer
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.murmur import joined
from whodid.learn.features.positions import STEPS
from whodid.learn.features.properties import find_property, word_values
from whodid.learn.features.readable import Readable
from whodid.learn.features.tables import Pairs
from whodid.learn.features.template_files import built_in
from whodid.learn.features.templates import ORDERINGS, STANDALONE, parse_template
from whodid.learn.features.verbs import Verbs
from whodid.learn.features.voice import Voice
from whodid.roles.feature_sets import FACTORS, NAMED_SETS

LAYERS = frozenset({"lemma", "pos", "morph", "tree", "label", "clusters", "predicates"})
LAYERS |= {"entities", "frames"}
WORDS = ["the", "Owl", "owl", "hunting", "hunters", ",", "New_York", "猫头鹰"]
LEXICON = Lexicon(
    {"the": "0", "owl": "100110", "hunting": "100111", "York": "11", "猫": "101"},
    frequent=frozenset({"the", "owl"}),
    common=frozenset({"the", ","}),
    verbs=Verbs(Voice.read(), {}, {"hun": "c1", "owl": "c2"}, {"hun": "0 1"}),
)
BINS = (2, 5, 10, 20, 30, 40)


def random_sentence(rng, n):
    order, heads = rng.sample(range(n), n), [None] * n
    for k, word in enumerate(order[1:], 1):
        heads[word] = None if rng.random() < 0.1 else rng.choice(order[:k])
    words = rng.choices(WORDS, k=n)
    return Sentence(
        words,
        lemmas=[word[:3].lower() for word in words],
        tags=rng.choices(["NOUN", "VERB", "DET", "ADP", "VBN"], k=n),
        morphology=rng.choices(["_", "A=1", "A=1|B=2", "A=2|B=2|C=3"], k=n),
        heads=heads,
        relations=rng.choices(["x", "y"], k=n),
        entities=rng.choices(["O", "B-ORG", "I-ORG"], k=n),
        frames=[Frame(Predicate(i)) for i in range(n) if rng.random() < 0.3],
    )


class Oracle:
    """Positions are word indices, or "root", "start", "end" or "nowhere"."""

    def __init__(self, sentence):
        self.s, self.n = sentence, len(sentence.words)

    def value(self, name, at):
        if isinstance(at, str):
            return ("placeholder", at)
        found, s = find_property(name, LAYERS), self.s
        if found is None:  # test_tutorial.py checks these
            return word_values(name, s, LEXICON, LAYERS)[at]
        marks = {frame.predicate.index for frame in s.frames}
        layers = {"lemma": s.lemmas, "pos": s.tags, "morph": s.morphology, "label": s.relations}
        layers["entities"] = s.entities
        layers["predicates"] = ["Y" * (i in marks) for i in range(self.n)]
        return found.value(layers.get(found.layer, s.words)[at], LEXICON)

    def head(self, at):
        return "root" if self.s.heads[at] is None else self.s.heads[at]

    def children(self, at):
        return [word for word in range(self.n) if self.head(word) == at]

    def upward(self, at):
        return [at] if at == "root" else [at, *self.upward(self.head(at))]

    def step(self, name, at):
        kind = name.split("_")
        if isinstance(at, str):
            if at == "root" and kind[-1] == "child":
                dependents = self.children(at) if kind[0] == "right" else []
                return dependents[-1 if kind[1] == "far" else 0] if dependents else "nowhere"
            return at if kind[0] in ("prev", "next", "head") and at != "root" else "nowhere"
        if kind[0] in ("prev", "next"):
            forward = kind[0] == "next"
            for word in range(at + 1, self.n) if forward else range(at - 1, -1, -1):
                if len(kind) == 1 or (
                    self.s.tags[word] != self.s.tags[at]
                    if kind[1] == "unlike"
                    else self.value(kind[1], word)
                ):
                    return word
            return "end" if forward else "start"
        if name == "head":
            return self.head(at)
        if kind[-1] == "edge":
            below = [w for w in range(self.n) if at in self.upward(w)]
            words = [w for w in below if w == at or not is_punctuation(self.s.words[w])]
            return words[-1 if kind[0] == "right" else 0]
        tags, dependents = self.s.tags, self.children(at)
        if name == "content_word":
            inner = [w for w in dependents if is_noun(tags[w])] + dependents[::-1]
            return inner[0] if inner and tags[at] == "ADP" else at
        if name == "preposition":
            marks = [
                w
                for w in [at, *dependents]
                if tags[w] == "ADP" and (w == at or not self.children(w))
            ]
            return marks[0] if marks else "nowhere"
        if kind[0] in ("low", "high"):
            fits = is_verb if kind[1] == "verb" else is_noun
            found = [word for word in self.upward(at)[:-1] if fits(self.s.tags[word])]
        else:
            family = self.children(self.head(at) if kind[1] == "sibling" else at)
            found = [w for w in family if (w > at if kind[0] == "right" else w < at)]
            found.sort(key=lambda word: abs(word - at))
        return found[-1 if "high" in kind or "far" in kind else 0] if found else "nowhere"

    def path(self, x, y):
        up, down = self.upward(x), self.upward(y)
        top = next(word for word in up if word in down)
        return up[: up.index(top)], top, down[: down.index(top)][::-1]

    def locate(self, position, p, a):
        at = {"p": p, "a": a, "lca": self.path(p, a)[1], "root": "root"}[position.anchor]
        for name in position.steps:
            at = self.step(name, at)
        return at

    def listed(self, listing, x, y=None):
        """Words with their directions."""
        if listing in ("span", "between"):
            if "nowhere" in (x, y) or {x, y} <= {"start", "end"}:
                return []
            x, y = ({"root": -1, "start": -1, "end": self.n}.get(at, at) for at in (x, y))
            words = range(x, y + 1) if x <= y else range(x, y - 1, -1)
            words = words[1:-1] if listing == "between" else words
            return [(word, None) for word in words if 0 <= word < self.n]
        if listing in ("path", "arcs"):
            if {x, y} & {"nowhere", "start", "end"}:
                return []
            up, top, down = self.path(x, y)
            if listing == "arcs":
                return [(w, "up") for w in up] + [(w, "down") for w in down]
            ways = ["up"] * len(up) + ["down"] * len(down) + ["stay"]
            return list(zip([*up, top, *down], ways, strict=True))
        words = self.children(x)
        if listing == "inner_children":
            far = {self.step(f"{side}_far_child", x) for side in ("left", "right")}
            words = [word for word in words if word not in far]
        return [(word, None) for word in words]

    def standalone(self, kind, p, a):
        up, top, down = self.path(p, a)
        path, side = [*up, top, *down], (p > a) - (p < a)
        places = [-1 if word == "root" else word for word in path]
        if kind == "path_grams":
            return [
                tuple(
                    (name, self.value(name, w)) for name, w in zip(pattern, path[i:], strict=False)
                )
                for width in (1, 2, 3)
                for i in range(len(path) - width + 1)
                for pattern in product(("form", "pos"), repeat=width)
            ]
        lineal = (min(len(up), 2), min(len(down), 2)) if not (up and down) else None
        single = {
            "bias": 0,
            "side": side,
            "distance": abs(p - a),
            "binned_distance": bisect_right(BINS, abs(p - a)),
            "offset": (side, bisect_right((1, 2, 3, 4, 5, 6, 8, 11, 16, 26), abs(p - a))),
            "sentence_length": bisect_right(BINS, self.n),
            "kinship": lineal or len(path) == 3,
            "continuity": sum(abs(x - y) != 1 for x, y in pairwise(places)),
            "path_length": bisect_right(BINS, len(path)),
        }
        return [single[kind]]

    def atom(self, atom, p, a):
        if atom.kind in STANDALONE:
            return self.standalone(atom.kind, p, a)
        places = [self.locate(position, p, a) for position in atom.positions]
        if atom.kind == "morph_item":
            return [] if isinstance(places[0], str) else self.s.morphology[places[0]].split("|")
        words = self.listed(atom.listing, *places) if atom.listing else [(places[0], None)]
        values = [
            (*(self.value(name, word) for name in atom.properties), way if atom.directed else "")
            for word, way in words
        ]
        if atom.kind in ("word", "each"):
            return [value for value in dict.fromkeys(values) if None not in value]
        single = {
            "seq": tuple(values),
            "set": frozenset(values),
            "collapsed": tuple(value for value, _ in groupby(values)),
            "count": min(values.count((True, "")), 4),
            "repeats": min(values[1:].count(values[0]), 4) if values else 0,
        }
        return [single[atom.kind]]

    def features(self, template, p, a):
        return list(product(*(self.atom(atom, p, a) for atom in template.atoms)))


def every_template():
    texts = [
        *STANDALONE,
        "morph_item(p) + morph_item(a) + side",
        "pos(lca)",
        "pos(path(lca, root))",
    ]
    texts += [f"form({step}({origin}))" for step in STEPS for origin in ("a", "next(p)", "head(a)")]
    lists = ["span(p, a)", "span(a, p)", "between(p, a)", "path(p, a)", "arcs(p, a)", "children(a)"]
    lists += ["inner_children(p)", "span(prev(prev(a)), next(a))", "between(next_predicate(a), p)"]
    texts += [
        f"{order}(pos({words}))" for order in ORDERINGS if order != "count" for words in lists
    ]
    texts += [f"count(predicate({words}))" for words in lists]
    texts += ["direction(path(p, a))", "each(label.pos.direction(arcs(p, a))) + prefix5(p)"]
    named = [built_in(name, LAYERS, FACTORS) for name in NAMED_SETS]
    shipped = [template for found in named for group in found.values() for template in group]
    return list(dict.fromkeys([*map(parse_template, texts), *shipped]))


def pair_features(features):
    """Each pair's hashes, its two words' shared rows included."""
    hashes, edges, pairs = features
    rows = [hashes[low:high].tolist() for low, high in pairwise(edges)]
    pair_rows = iter(rows[len(pairs.p) + len(pairs.a) :])
    return [
        Counter(rows[i] + rows[len(pairs.p) + slot] + next(pair_rows))
        for i, (start, size) in enumerate(zip(pairs.start, pairs.size, strict=True))
        for slot in range(start, start + size)
    ]


@pytest.fixture(scope="module")
def sample():
    rng = random.Random(0)
    sentences = [random_sentence(rng, n) for n in (1, 2, 3, 5, 7, 12)]
    templates = every_template()
    groups = {template.text: (template,) for template in templates} | {"all": tuple(templates)}
    featurizer = Featurizer(groups, LEXICON, LAYERS)
    corpus = featurizer.encode(sentences)
    rows = np.array([(k, p) for k, s in enumerate(sentences) for p in range(len(s.words))])
    return sentences, templates, featurizer, corpus, corpus.grid(np.arange(6), *rows.T)


def test_each_template_fires_where_its_strings_do(sample):
    sentences, templates, featurizer, corpus, pairs = sample
    places = [
        (Oracle(s), p, a) for s in sentences for p, a in product(range(len(s.words)), repeat=2)
    ]

    def firing_patterns(features_of_pairs):
        where = {}
        for pair, features in enumerate(features_of_pairs):
            for feature, count in features.items():
                where.setdefault(feature, []).append((pair, count))
        return sorted(where.values())

    for template in templates:
        hashed = pair_features(featurizer.features(template.text, corpus, pairs))
        strings = [Counter(oracle.features(template, p, a)) for oracle, p, a in places]
        assert firing_patterns(hashed) == firing_patterns(strings), template.text


def test_templates_together_give_what_they_give_apart(sample):
    sentences, templates, featurizer, corpus, pairs = sample
    together = pair_features(featurizer.features("all", corpus, pairs))
    apart = [Counter() for _ in together]
    for template in templates[::7]:
        alone = Featurizer({"all": (template,)}, LEXICON, LAYERS)
        found = pair_features(alone.features("all", alone.encode(sentences), pairs))
        for total, counts in zip(apart, found, strict=True):
            total.update(counts)
    assert all(counts <= whole and counts for counts, whole in zip(apart, together, strict=True))


def test_readable_features_name_the_hashes_one_to_one(sample):
    sentences, templates, *_ = sample
    sentence, n = sentences[4], len(sentences[4].words)
    featurizer = Featurizer({"role": tuple(templates)}, LEXICON, LAYERS)
    corpus, readable, named = featurizer.encode([sentence]), Readable(featurizer, sentence), set()
    for p, a in [(k, 3 * k % n) for k in range(n)]:
        pair = one_to_one(corpus.roots + 1 + p, corpus.roots + 1 + a)
        found = list(readable.features("role", p, a))
        (hashes,) = pair_features(featurizer.features("role", corpus, pair))
        assert Counter(code for _, code in found) == hashes
        # In a path gram, a root's form and its tag read alike.
        named.update(x for x in found if not ("path_grams" in x[0] and "<root>" in x[0]))
    assert len(named) == len({text for text, _ in named}) == len({code for _, code in named})


def test_dropout_hides_its_share(sample):
    *_, featurizer, corpus, pairs = sample
    whole = featurizer.features("all", corpus, pairs)
    thinned = featurizer.features("all", corpus, pairs, Dropout(0.3, seed=1))
    assert len(thinned.hashes) / len(whole.hashes) == pytest.approx(0.7, abs=0.02)
    assert set(thinned.hashes) <= set(whole.hashes)


def test_mixing_is_murmurhash3():
    """Two blocks under seed 0, without the step that folds in the length."""

    def murmur(blocks):
        h, mask = 0, 0xFFFFFFFF
        for k in blocks:
            k = k * 0xCC9E2D51 & mask
            h ^= (k << 15 | k >> 17) * 0x1B873593 & mask
            h = ((h << 13 | h >> 19) * 5 + 0xE6546B64) & mask
        h = (h ^ h >> 16) * 0x85EBCA6B & mask
        h = (h ^ h >> 13) * 0xC2B2AE35 & mask
        return h ^ h >> 16

    left, right = np.array([[1, 0xFFFFFFFF], [0xDEADBEEF, 7]], np.uint32)
    assert joined(left, right).tolist() == [murmur([1, 0xDEADBEEF]), murmur([0xFFFFFFFF, 7])]


def test_hashes_never_change():
    """Stored weights are useless if these move."""
    texts = ["lemma(p) + side", "pos(span(p, a))", "morph_item(a)", "set(label(children(p)))"]
    featurizer = Featurizer({"role": tuple(map(parse_template, texts))}, LEXICON, LAYERS)
    sentence = Sentence(
        ["Owls", "hunt"],
        lemmas=["owl", "hunt"],
        tags=["NOUN", "VERB"],
        morphology=["Number=Plur", "_"],
        heads=[1, None],
        relations=["nsubj", "root"],
    )
    corpus = featurizer.encode([sentence])
    pairs = one_to_one(corpus.roots + 2, corpus.roots + 1)
    assert sorted(featurizer.features("role", corpus, pairs).hashes.tolist()) == [
        397580383,
        1829752583,
        2843538904,
        3798082373,
    ]


def test_a_word_without_partners_may_read_a_sentence_longer_than_theirs():
    """As when all of a predicate's candidates are pruned."""
    words = tuple(map(str, range(300)))
    template = parse_template("each(form(span(p, next_predicate(p))))")
    featurizer = Featurizer({"role": (template,)}, LEXICON, LAYERS)
    corpus, zero = featurizer.encode([Sentence(words)]), np.zeros(1, np.int64)
    found = featurizer.features("role", corpus, Pairs(corpus.roots + 1, zero[:0], zero, zero))
    assert len(set(found.hashes)) == len(words)
