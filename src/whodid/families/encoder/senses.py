"""The readings that a bare word could have as a predicate: lemma, sense and particles.

Lemmas come from suffix rules learned in training, and senses from the frame files and the training
data. The network scores a reading by its features, so a sense unseen in training can still win.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from os.path import commonprefix
from typing import NamedTuple, Self, TypeVar

import numpy as np

from whodid.core.arrays import Ints
from whodid.core.sentence import Predicate, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.families.encoder.inflection import ENGLISH_LEMMAS, Rhymes, misspelt
from whodid.learn.encoders.pieces import STRAIGHT_QUOTES
from whodid.roles.rolesets import Entry, Rolesets

Value = TypeVar("Value")

WORD_CLASSES = 8  # whether the frame files know a word as a verb, a noun and an adjective
CANDIDATE_FEATURES = 12
UNSEEN_FEATURES = 3  # of a reading whose lemma nothing knows
NO_FEATURE = 0
_PARTICLE_REACH = 8  # words


class SenseCandidate(NamedTuple):
    lemma: str
    sense: str | None
    particles: tuple[int, ...]
    features: tuple[str, ...]  # the first names the sense


class CandidateArrays(NamedTuple):
    """The readings of several predicates, padded with `NO_FEATURE`."""

    features: Ints  # [predicate, reading, feature]
    anchors: Ints  # [predicate, reading]: the first particle, or else the predicate itself


@dataclass
class SenseIndex:
    rolesets: Rolesets
    rules: dict[str, list[str]]  # a form's ending, and what replaces it in the lemma
    irregular: dict[str, list[str]]  # the lemmas of forms that no rule covers
    attested: dict[str, list[Entry]]  # by lemma: what training has and the frame files lack
    ending: str | None  # follows an unknown lemma in its sense; None if training had no senses
    features: list[str] = field(default_factory=list)
    is_english: bool = False  # so that its spelling can rule lemmas out

    def __post_init__(self) -> None:
        self._feature_ids = {name: i for i, name in enumerate(self.features, NO_FEATURE + 1)}
        self._longest_ending = max(map(len, self.rules), default=0)
        self._entries = lru_cache(1 << 14)(self._find_entries)

    @classmethod
    def learn(cls, sentences: Sequence[Sentence], rolesets: Rolesets | None) -> Self:
        rolesets = rolesets or Rolesets((), credit="")
        predicates = [(s, frame.predicate) for s in sentences for frame in s.frames or ()]
        forms = {(s.words[p.index].lower(), lemma_of(s, p)) for s, p in predicates}
        counts = Counter(_rule(*pair) for pair in forms)
        common = {rule for rule, count in counts.items() if count > 1} | {("", "")}
        forms |= {
            (word.lower(), lemma.lower())
            for s in sentences
            for word, lemma in zip(s.words, s.lemmas or (), strict=False)
            if word.isalpha() and rolesets.entries(lemma)
        }
        irregular = _grouped(pair for pair in sorted(forms) if _rule(*pair) not in common)
        endings = Counter(_ending(p.sense) for _, p in predicates if p.sense is not None)
        ending = endings.most_common(1)[0][0] if endings else None
        listed = sum(bool(rolesets.entries(verb)) for verb in ENGLISH_LEMMAS.values())
        is_english = 2 * listed > len(ENGLISH_LEMMAS)
        index = cls(rolesets, _grouped(sorted(common)), irregular, {}, ending, [], is_english)

        missing = set()
        for sentence, predicate in predicates:
            known = index._known_candidates(sentence.words, predicate.index)
            if ending is None or (predicate.sense and predicate.sense not in [r[1] for r in known]):
                following = [sentence.words[i] for i in predicate.particles if i > predicate.index]
                entry = Entry(predicate.sense or "", tuple(map(str.lower, following)), "")
                missing.add((lemma_of(sentence, predicate), entry))
        index = replace(index, attested=_grouped(sorted(missing)))
        features = Counter(
            feature
            for sentence, predicate in predicates
            for candidate in index.candidates(sentence.words, predicate.index)
            for feature in candidate.features
        )
        return replace(index, features=sorted(f for f, count in features.items() if count > 1))

    @property
    def unknown_feature(self) -> int:
        return NO_FEATURE + 1 + len(self.features)

    def _by_rule(self, form: str) -> list[tuple[str, str]]:
        """Each possible lemma with the name of its rule, longest ending first."""
        return [
            (form[:cut] + replacement, f"{form[cut:]}>{replacement}")
            for cut in range(max(len(form) - self._longest_ending, 1), len(form) + 1)
            for replacement in self.rules.get(form[cut:], ())
        ]

    def _find_entries(self, form: str) -> list[tuple[str, Entry, tuple[str, ...]]]:
        listed = self.irregular.get(form) or self.irregular.get(form.translate(STRAIGHT_QUOTES), [])
        lemmas = dict.fromkeys(listed, "irregular") | dict(self._by_rule(form))
        if not listed and self.rolesets.entries(english := ENGLISH_LEMMAS.get(form, "")):
            lemmas = {english: "irregular", form: ">"}  # a rule would make "slew" a form of "slow"
        if self.is_english:
            for lemma in misspelt(form, [v for v in lemmas if self._is_verb(v)]) - set(listed):
                del lemmas[lemma]
        return [
            (lemma, entry, self._entry_features(entry, rule, rank))
            for lemma, rule in lemmas.items()
            for rank, entry in enumerate(
                [*self.rolesets.entries(lemma), *self.attested.get(lemma, ())]
            )
        ]

    def _is_verb(self, lemma: str) -> bool:
        return any("v" in entry.pos for entry in self.rolesets.entries(lemma))

    @cached_property
    def _rhymes(self) -> Rhymes:
        aliases = (alias for roleset in self.rolesets for alias in roleset.aliases)
        return Rhymes(text.lower().split("_")[0] for text, pos in aliases if pos == "v")

    def _entry_features(self, entry: Entry, rule: str, rank: int) -> tuple[str, ...]:
        roles = {r.number: r.function for r in self.rolesets.roles(entry.sense)}
        return (
            f"sense {entry.sense}",
            f"ending {_ending(entry.sense)}",
            f"pos {entry.pos}",
            f"rule {rule} {entry.pos}",
            f"rank {min(rank, 4)} {len(entry.particles)}",
            *(f"role {number} {roles.get(number)}" for number in "012345"),
        )

    def word_classes(self, words: Sequence[str]) -> Ints:
        classes = []
        for word in words:
            pos = "".join(e.pos for _, e, _ in self._entries(word.lower()) if not e.particles)
            classes.append(("v" in pos) + 2 * ("n" in pos) + 4 * ("j" in pos))
        return np.array(classes, np.int64)

    def can_be_predicate(self, word: str) -> bool:
        """Punctuation and symbols cannot, unless the frame files or training say so."""
        return any(map(str.isalnum, word)) or bool(self._entries(word))

    def _known_candidates(self, words: Sequence[str], index: int) -> list[SenseCandidate]:
        candidates = []
        for lemma, entry, features in self._entries(words[index].lower()):
            particles = _find_particles(words, index, entry.particles)
            if particles is not None:
                gap = f"gap {min(particles[0] - index, 5) if particles else 0}"
                candidates.append(
                    SenseCandidate(lemma, entry.sense or None, particles, (*features, gap))
                )
        return candidates

    def candidates(self, words: Sequence[str], index: int) -> list[SenseCandidate]:
        """At least one: a word that nothing knows is its own lemma, or has one by rule."""
        if known := self._known_candidates(words, index):
            return known
        form = words[index].lower()
        lemmas = self._by_rule(form) or [(form, ">")]
        if self.is_english:
            best = self._rhymes.lemma(form, dict(lemmas))
            lemmas = [(best, dict(lemmas).get(best, ">"))]
        return [
            SenseCandidate(
                lemma,
                None if self.ending is None else lemma + self.ending,
                (),
                ("sense unknown", f"rule {rule} v", f"rule {rule} nv"),
            )
            for lemma, rule in lemmas
        ]

    def is_guessed(self, sense: str | None) -> bool:
        """Whether the frame files lack it; or, if there are none, the training data."""
        return sense is not None and sense not in self._listed_senses

    @cached_property
    def _listed_senses(self) -> set[str]:
        attested = (entry.sense for entries in self.attested.values() for entry in entries)
        return {roleset.id for roleset in self.rolesets} or set(attested)

    def arrays(
        self, candidates: Sequence[Sequence[SenseCandidate]], indices: Sequence[int]
    ) -> CandidateArrays:
        shape = len(candidates), max(map(len, candidates), default=1)
        features = np.full((*shape, CANDIDATE_FEATURES), NO_FEATURE, np.int64)
        anchors = np.zeros(shape, np.int64)
        unknown = self.unknown_feature
        for k, index in enumerate(indices):
            for r, candidate in enumerate(candidates[k]):
                ids = [self._feature_ids.get(feature, unknown) for feature in candidate.features]
                features[k, r, : len(ids)] = ids
                anchors[k, r] = candidate.particles[0] if candidate.particles else index
        return CandidateArrays(features, anchors)

    def store(self) -> Stored:
        return {
            "rolesets": self.rolesets.store(),
            # As pairs, since a stored dictionary's keys must not come from the data.
            "rules": list(self.rules.items()),
            "irregular": list(self.irregular.items()),
            "attested": list(self.attested.items()),
            "ending": self.ending,
            "features": self.features,
            "english": self.is_english,
        }

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        attested = {
            lemma: [Entry(sense, tuple(particles), pos) for sense, particles, pos in entries]
            for lemma, entries in stored["attested"]
        }
        rules, irregular = dict(stored["rules"]), dict(stored["irregular"])
        for word, lemmas in (*rules.items(), *irregular.items()):
            checked_strings([word, *lemmas])
        for entry in (entry for entries in attested.values() for entry in entries):
            checked_strings([entry.sense, *entry.particles, entry.pos])
        checked_strings([*attested, "" if stored["ending"] is None else stored["ending"]])
        return cls(
            Rolesets.restore(stored["rolesets"]),
            rules,
            irregular,
            attested,
            stored["ending"],
            list(stored["features"]),
            bool(stored.get("english")),
        )


def lemma_of(sentence: Sentence, predicate: Predicate) -> str:
    """A training predicate's lemma, from wherever its corpus keeps it."""
    listed = sentence.lemmas[predicate.index] if sentence.lemmas else None
    stem = (predicate.sense or "").removesuffix(_ending(predicate.sense or ""))
    return (predicate.lemma or listed or stem or sentence.words[predicate.index]).lower()


def _ending(sense: str) -> str:
    return sense[sense.rindex(".") :] if "." in sense else ""


def _rule(form: str, lemma: str) -> tuple[str, str]:
    """What to take off a form's end and put on. Without a shared stem, the rule fits no other."""
    stem = len(commonprefix([form, lemma]))  # noqa: RUF071 (these are words, not paths)
    return form[stem:], lemma[stem:]


def _grouped(pairs: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
    groups: dict[str, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _find_particles(
    words: Sequence[str], index: int, particles: tuple[str, ...]
) -> tuple[int, ...] | None:
    """Where the particles next stand after the predicate, in order, if they all do."""
    found = []
    for particle in particles:
        following = [word.lower() for word in words[index + 1 : index + 1 + _PARTICLE_REACH]]
        if particle not in following:
            return None
        index += 1 + following.index(particle)
        found.append(index)
    return tuple(found)
