"""Turn sentences into candidates with hashed features, using templates that join properties."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from whodid.core.arrays import Hashes, Ints, batches_of, bounds
from whodid.core.sentence import Sentence
from whodid.core.stored import Stored
from whodid.families.constituents.candidates import Candidates
from whodid.families.constituents.properties import (
    Context,
    OfPair,
    OfPhrase,
    OfPredicate,
    of_pairs,
    of_phrase,
    of_predicate,
)
from whodid.families.constituents.pruning import candidate_nodes, supporting_verb
from whodid.families.constituents.templates import BIAS, HISTORY, Template, parse_template
from whodid.families.constituents.tree import Tree
from whodid.inference.constraints import is_core_role
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.murmur import NOTHING, joined
from whodid.learn.features.program import hash_text
from whodid.learn.features.verbs import Verbs
from whodid.roles.head_rules import HeadRules

Values = Sequence[str | None]
_CLUSTER_BITS = 8


class Column(NamedTuple):
    """One property's values. Candidate k has the value `values[rows[k]]`."""

    values: Values
    rows: Ints

    def hashed(self) -> Hashes:
        codes = {
            value: NOTHING if value is None else hash_text(value) for value in set(self.values)
        }
        return np.fromiter(map(codes.__getitem__, self.values), np.uint32)[self.rows]


def _columns(names: Sequence[str], records: Iterable[Values], rows: Ints) -> dict[str, Column]:
    values = list(zip(*records, strict=True)) or [()] * len(names)
    return {name: Column(texts, rows) for name, texts in zip(names, values, strict=True)}


def history(candidates: Candidates, labels: Ints, roles: Sequence[str]) -> dict[str, Column]:
    """Return, for each candidate, the last role to its left and all the core roles to its left."""
    records, spans, given = [], candidates.spans.tolist(), labels.tolist()
    names = ("", *roles)
    is_core = list(map(is_core_role, names))
    for first, end in pairwise(candidates.frame_bounds.tolist()):
        waiting = sorted(
            ((spans[k][1], given[k]) for k in range(first, end) if given[k]), reverse=True
        )
        previous, earlier = "-", "-"
        for start, _ in spans[first:end]:
            while waiting and waiting[-1][0] <= start:
                previous = names[label := waiting.pop()[1]]
                if is_core[label]:
                    earlier = f"{earlier} {previous}".removeprefix("- ")
            records.append((previous, earlier))
    return _columns(HISTORY, records, np.arange(len(records)))


@dataclass(frozen=True)
class PhraseFeatures:
    """Finds each predicate's candidate phrases, and computes their features."""

    templates: tuple[Template, ...]
    rules: HeadRules
    verbs: Verbs
    lexicon: Lexicon
    prune: bool
    support: bool  # whether a nominal predicate gets its supporting verb's candidates

    @cached_property
    def reads(self) -> frozenset[str]:
        """The properties that its templates name."""
        return frozenset().union(*self.templates)

    def described(self, sentences: Sequence[Sentence]) -> tuple[Candidates, dict[str, Column]]:
        """Return the candidates, without hashes so far, and the values of their properties."""
        trees, predicates, sizes, nodes, spans, phrase_rows = [], [], [], [], [], []
        frames: list[OfPredicate] = []
        phrases: list[OfPhrase] = []
        pairs: list[OfPair] = []
        for sentence in sentences:
            if not sentence.frames:
                continue
            tree, known = Tree.of(sentence, self.rules), dict[int, int]()
            voices = self.verbs.voice.of(sentence.words, sentence.tags or ())
            clusters = None
            if self.lexicon.clusters:
                clusters = [self.lexicon.path(word)[:_CLUSTER_BITS] for word in sentence.words]
            marked = {frame.predicate.index: frame.predicate for frame in sentence.frames}
            supports = {word: supporting_verb(tree, word) for word in marked if self.support}
            context = Context(tree, marked, supports, sentence.entities, clusters)
            for frame in sentence.frames:
                word = frame.predicate.index
                frame_nodes = candidate_nodes(tree, word, supports, prune=self.prune)
                frames.append(of_predicate(context, frame.predicate, voices[word], self.verbs))
                pairs += of_pairs(context, word, frame_nodes)
                for node in frame_nodes:
                    if node not in known:
                        known[node] = len(phrases)
                        phrases.append(of_phrase(context, node))
                    phrase_rows.append(known[node])
                    spans.append(tree.spans[node])
                trees.append(tree)
                predicates.append(word)
                sizes.append(len(frame_nodes))
                nodes += frame_nodes
        candidates = Candidates(
            trees,
            np.array(predicates, np.int64),
            bounds(sizes),
            np.array(nodes, np.int64),
            np.array(spans, np.int64).reshape(-1, 2),
            np.zeros((len(nodes), 0), np.uint32),
        )
        return candidates, {
            BIAS: Column([""], np.zeros(len(nodes), np.int64)),
            **_columns(OfPredicate._fields, frames, candidates.frames),
            **_columns(OfPhrase._fields, phrases, np.array(phrase_rows, np.int64)),
            **_columns(OfPair._fields, pairs, np.arange(len(nodes))),
        }

    def candidates(self, sentences: Sequence[Sentence]) -> Candidates:
        """Return the candidates with their hashed features.

        A template that reads earlier roles is incomplete until `with_history` is called.
        """
        parts = []
        for batch in batches_of(np.array([len(s.words) for s in sentences], np.int64), 5000):
            part, columns = self.described([sentences[index] for index in batch])
            hashed = {name: columns[name].hashed() for name in self.reads - set(HISTORY)}
            table = [
                reduce(
                    joined,
                    (hashed[name] for name in template if name in hashed),
                    np.full(len(part), hash_text(" + ".join(template)), np.uint32),
                )
                for template in self.templates
            ]
            parts.append(replace(part, hashes=np.stack(table, axis=1)))
        return Candidates.end_to_end(parts)

    def with_history(
        self, candidates: Candidates, columns: dict[str, Column], rows: Ints | slice
    ) -> Candidates:
        """Complete, in these rows, the templates that read earlier roles."""
        hashes = candidates.hashes.copy()
        for name, column in columns.items():
            values = column.hashed()[rows]
            for number, template in enumerate(self.templates):
                if name in template:
                    hashes[rows, number] = joined(hashes[rows, number].copy(), values)
        return replace(candidates, hashes=hashes)

    def store(self) -> Stored:
        return {
            "templates": [" + ".join(template) for template in self.templates],
            "heads": self.rules.text,
            "verbs": self.verbs.store(),
            "prune": self.prune,
            "support": self.support,
        }

    @classmethod
    def restore(cls, stored: Stored, lexicon: Lexicon) -> Self:
        if not stored["templates"]:
            raise ValueError("it has no templates")
        return cls(
            tuple(map(parse_template, stored["templates"])),
            HeadRules(stored["heads"]),
            Verbs.restore(stored["verbs"]),
            lexicon,
            bool(stored["prune"]),
            bool(stored["support"]),
        )
