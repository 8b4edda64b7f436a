"""A family of models that the package knows nothing of."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest
import toy

import whodid
from whodid.roles.evidence import NO_ROLE_NAME, Details, Evidence, Factor
from whodid.roles.recipe import Recipe, Trained
from whodid.roles.stages import KINDS, RoleMarginals, RoleStage


def test_it_trains_saves_loads_labels_and_explains(tmp_path):
    def cue(sentence, word, reach):
        """The words before a noun phrase's noun, and whether the clause is passive."""
        before = [w for w in sentence.words[:word] if w not in toy.ADJECTIVES][-reach:]
        is_open = sentence.words[word] not in toy.ADJECTIVES and before[-1:] == ["the"]
        before = ["verb" if w.endswith("ed") else w for w in before]
        return " ".join([*before, str("was" in sentence.words)]) if is_open else "other"

    @dataclass(frozen=True)
    class Counts(RoleStage):
        kind = "toy-counts"
        requires, provides = frozenset({"predicates"}), frozenset({"roles"})

        names: list
        table: dict  # each cue's count of each label
        reach: int

        @property
        def role_names(self):
            return tuple(self.names[1:])

        def probabilities(self, sentence):
            cues = [cue(sentence, k, self.reach) for k in range(len(sentence.words))]
            counts = np.array([self.table[key] for key in cues]) + 0.1
            return counts / counts.sum(1, keepdims=True)

        def annotate(self, sentences):
            return [replace(s, frames=tuple(self.framed(s))) for s in sentences]

        def framed(self, sentence):
            labels = enumerate(self.probabilities(sentence).argmax(1))
            arguments = [whodid.Argument(self.names[k], head=word) for word, k in labels if k]
            return [replace(frame, arguments=arguments) for frame in sentence.frames]

        def marginals(self, sentences):
            return [
                [
                    RoleMarginals(f.predicate.index, np.arange(len(s.words)), self.probabilities(s))
                    for f in s.frames
                ]
                for s in sentences
            ]

        def evidence(self, sentence, frame):
            found, words = self.probabilities(sentence), range(len(sentence.words))

            def details(word, rival):
                label = found[word].argmax()
                odds = np.log(found[word, [label]] / found[word, rival])
                sides = self.names[label], self.names[rival]
                return Details([Factor.of("cue", sides, [cue(sentence, word, self.reach)], odds)])

            spans = [(word, word + 1) for word in words]
            return Evidence(tuple(self.names), spans, words, found, found.argmax(1), details)

        def store(self):
            return {"names": self.names, "table": self.table, "reach": self.reach}

        @classmethod
        def restore(cls, stored, lexicon):
            return cls(stored["names"], stored["table"], stored["reach"])

    @dataclass(frozen=True, kw_only=True)
    class ToyRecipe(Recipe):
        family = "a toy"

        reach: int = 1

        def train(self, data, run):
            seen = Counter()
            for s in data.sentences:
                roles = {a.head: a.role for a in s.frames[0].arguments}
                for word in range(len(s.words)):
                    seen[cue(s, word, self.reach), roles.get(word, NO_ROLE_NAME)] += 1
            names = [NO_ROLE_NAME, *sorted({role for _, role in seen} - {NO_ROLE_NAME})]
            table = {key: [seen[key, name] for name in names] for key, _ in seen}
            return Trained([Counts(names, table, self.reach)])

    train, test = toy.corpus(60), toy.corpus(20, seed=1)
    whodid.train(train, family=ToyRecipe, reach=2).save(tmp_path / "model")
    model = whodid.load(tmp_path / "model")
    assert model.roles == ("ARG0", "ARG1", "ARGM-LOC")
    assert whodid.score(test, model.label(test), match="head").arguments.f1 == 100
    nearsighted = whodid.train(train, family=ToyRecipe)
    assert whodid.score(test, nearsighted.label(test), match="head").arguments.f1 < 80

    words = ["the", "owl", "was", "moved", "by", "the", "goat"]
    given = whodid.Sentence(words, frames=[whodid.Frame(whodid.Predicate(3))])
    (why,) = model.explain(given, argument="goat")
    assert (why.role, why.factors[0].features[0].text) == ("ARG0", "by the True")
    assert "by the True" in why.describe()
    assert len(whodid.suggest(test, model=model, count=3, ignore_roles=True)) == 3

    with pytest.raises(whodid.WhodidError, match="`epochs` does not go with a toy"):
        whodid.train(train, family=ToyRecipe, epochs=2)
    with pytest.raises(whodid.WhodidError, match="`reach` does not go with"):
        whodid.train(train, reach=2)
    del KINDS[Counts.kind]
    with pytest.raises(whodid.WhodidError, match="unknown kind 'toy-counts'"):
        whodid.load(tmp_path / "model")
