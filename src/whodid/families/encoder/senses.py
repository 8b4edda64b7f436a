"""The readings that a bare word could have as a predicate: lemma, sense and particles.

Lemmas come from suffix rules learned in training, and senses from the frame files and the training
data. The network scores a reading by its features, so a sense unseen in training can still win.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain
from math import ceil
from os.path import commonprefix
from typing import NamedTuple, Self, TypeVar

import numpy as np

from whodid.core.arrays import Ints
from whodid.core.sentence import Predicate, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.families.encoder.inflection import ENGLISH_LEMMAS, VerbEndings, misspelt
from whodid.families.encoder.particles import find_particles, following_words
from whodid.learn.encoders.pieces import STRAIGHT_QUOTES
from whodid.roles.rolesets import Entry, Rolesets
from whodid.text.englishness import is_surely_english

Value = TypeVar("Value")

WORD_CLASSES = 8  # whether the frame files know a word as a verb, a noun and an adjective
NUMBERED_ROLES = "0123456"
_GLOSS_WORDS, _DESCRIPTION_WORDS = 6, 4
_SENSE_FEATURES = 12  # beside the words of its gloss
ROLE_FEATURES = 2 + _DESCRIPTION_WORDS
UNSEEN_FEATURES = 3  # of a reading whose lemma nothing knows
NO_FEATURE = 0
_SHORTEST_STEM = 3  # letters


class SenseCandidate(NamedTuple):
    lemma: str | None
    sense: str | None
    particles: tuple[int, ...]
    features: tuple[str, ...]  # the first names the sense

    @property
    def parts_of_speech(self) -> str:
        """Return those that the frame files give its lemma, such as "nv", or "" if none."""
        return self.features[2][4:] if self.features[2].startswith("pos ") else ""


# No index has this feature, so it reads as a predicate that training passed off as unseen.
_FOREIGN = SenseCandidate(None, None, (), ("foreign",) * UNSEEN_FEATURES)


class CandidateArrays(NamedTuple):
    """The readings of several predicates, padded with `NO_FEATURE`."""

    features: Ints  # [predicate, reading, feature]
    anchors: Ints  # [predicate, reading]: the first particle, or else the predicate itself
    roles: Ints  # [predicate, reading, numbered role, feature]


@dataclass
class SenseIndex:
    rolesets: Rolesets
    rules: dict[str, list[str]]  # a form's ending, and what replaces it in the lemma
    irregular: dict[str, list[str]]  # the lemmas of forms that no rule covers
    attested: dict[str, list[Entry]]  # by lemma: what training has and the frame files lack
    ending: str | None  # follows an unknown lemma in its sense; None if training had no senses
    features: list[str] = field(default_factory=list)
    is_english: bool = False  # so that its spelling can rule lemmas out
    reads_descriptions: bool = True  # of rolesets and their roles, as features
    meets_others: bool = False  # than English, whose words may be spelt like English ones

    def __post_init__(self) -> None:
        self._feature_ids = {name: i for i, name in enumerate(self.features, NO_FEATURE + 1)}
        self._longest_ending = max(map(len, self.rules), default=0)
        self._entries = lru_cache(1 << 14)(self._find_entries)
        self._readings = lru_cache(1 << 14)(self._find_readings)
        self._word_class = lru_cache(1 << 14)(self._find_word_class)
        self._role_ids = lru_cache(1 << 14)(self._find_role_ids)
        self._ids = lru_cache(1 << 14)(self._find_ids)

    @classmethod
    def learn(
        cls, sentences: Sequence[Sentence], rolesets: Rolesets | None, kept: Self | None = None
    ) -> Self:
        """All that a `kept` index knows stays, beside what the sentences teach."""
        old = kept or cls(Rolesets((), credit=""), {}, {}, {}, None)
        rolesets = old.rolesets if rolesets is None else old.rolesets.extended(rolesets)
        predicates = [(s, frame.predicate) for s in sentences for frame in s.frames or ()]
        forms = {(s.words[p.index].lower(), lemma_of(s, p)) for s, p in predicates}
        counts = Counter(_rule(*pair) for pair in forms)
        common = {rule for rule, count in counts.items() if count > 1} | {("", "")}
        common |= _pairs(old.rules)
        forms |= {
            (word.lower(), lemma.lower())
            for s in sentences
            for word, lemma in zip(s.words, s.lemmas or (), strict=False)
            if word.isalpha() and rolesets.entries(lemma)
        }
        forms = {pair for pair in forms if _rule(*pair) not in common} | _pairs(old.irregular)
        endings = Counter(_ending(p.sense) for _, p in predicates if p.sense is not None)
        ending = old.ending or (endings.most_common(1)[0][0] if endings else None)
        listed = sum(bool(rolesets.entries(verb)) for verb in ENGLISH_LEMMAS.values())
        is_english = 2 * listed > len(ENGLISH_LEMMAS)
        rules, irregular = _grouped(sorted(common)), _grouped(sorted(forms))
        index = cls(rolesets, rules, irregular, old.attested, ending, [], is_english)

        missing = _pairs(old.attested)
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
        senses = {predicate.sense for _, predicate in predicates}
        features.update(f for sense in senses for role in index._roles(sense) for f in role)
        common_features = {feature for feature, count in features.items() if count > 1}
        return replace(index, features=sorted(common_features.union(old.features)))

    def with_lemma(self, word: str, predicate: Predicate) -> Predicate:
        """For a predicate that has only a sense, whose name need not be its lemma.

        A word that is no form of its roleset was marked by mistake, and teaches nothing of senses.
        """
        form, aliases = word.lower(), self.rolesets.lemmas(predicate.sense)
        if predicate.lemma or not aliases:
            return predicate
        for lemma, entry, *_ in self._entries(form):
            if entry.sense == predicate.sense:
                return replace(predicate, lemma=lemma)
        lemma = min(aliases, key=lambda alias: (len(_rule(form, alias)[0]), len(alias)))
        if len(form) - len(_rule(form, lemma)[0]) >= _SHORTEST_STEM:
            return replace(predicate, lemma=lemma)
        return replace(predicate, lemma=form, sense=None)

    @property
    def unknown_feature(self) -> int:
        return NO_FEATURE + 1 + len(self.features)

    def _by_rule(self, form: str) -> list[tuple[str, str]]:
        """Each possible lemma with the name of its rule, longest ending first."""
        return [
            (form[:cut] + replacement, f"{ending}>{replacement}")
            for cut in range(max(len(form) - self._longest_ending, 0), len(form) + 1)
            if (ending := form[cut:]) in self.rules
            for replacement in self.rules[ending]
            if cut or replacement  # "underwent" makes a rule of "went", which is a whole form too
        ]

    def _find_entries(self, form: str) -> list[tuple[str, Entry, str, int]]:
        """Each with its lemma, the rule that gave that, and its rank among the lemma's."""
        straight = form if form.isascii() else form.translate(STRAIGHT_QUOTES)
        listed = self.irregular.get(form) or self.irregular.get(straight, [])
        lemmas = dict.fromkeys(listed, "irregular") | dict(self._by_rule(form))
        if not listed and self.rolesets.entries(english := ENGLISH_LEMMAS.get(form, "")):
            lemmas = {english: "irregular", form: ">"}  # a rule would make "slew" a form of "slow"
        lemmas = {k: r for k, r in lemmas.items() if k in self.attested or self.rolesets.entries(k)}
        if self.is_english and len(lemmas) > 1:
            for lemma in misspelt(form, [v for v in lemmas if self._is_verb(v)]) - set(listed):
                del lemmas[lemma]
        return [
            (lemma, entry, rule, rank)
            for lemma, rule in lemmas.items()
            for rank, entry in enumerate(
                [*self.rolesets.entries(lemma), *self.attested.get(lemma, ())]
            )
        ]

    def _is_verb(self, lemma: str) -> bool:
        return any("v" in entry.pos for entry in self.rolesets.entries(lemma))

    @cached_property
    def _verb_endings(self) -> VerbEndings:
        aliases = (alias for roleset in self.rolesets for alias in roleset.aliases)
        return VerbEndings(text.lower().split("_")[0] for text, pos in aliases if pos == "v")

    def _features(self, entry: Entry, rule: str, rank: int) -> tuple[str, ...]:
        roles = {r.number: r.function for r in self.rolesets.roles(entry.sense)}
        gloss = self.rolesets.name(entry.sense) if self.reads_descriptions else ""
        return (
            f"sense {entry.sense}",
            f"ending {_ending(entry.sense)}",
            f"pos {entry.pos}",
            f"rule {rule} {entry.pos}",
            f"rank {min(rank, 4)} {len(entry.particles)}",
            *(f"role {number} {roles.get(number)}" for number in "012345"),
            *(f"gloss {word}" for word in _words_of(gloss)[:_GLOSS_WORDS]),
        )

    def _roles(self, sense: str | None) -> list[tuple[str, ...]]:
        """The features of each numbered role: its function tag and description, or its absence."""
        if not (listed := {role.number: role for role in self.rolesets.roles(sense)}):
            return [() for _ in NUMBERED_ROLES]
        return [
            (
                f"function {role.function}",
                f"function {role.function} {number}",
                *(f"says {word}" for word in _words_of(role.description)[:_DESCRIPTION_WORDS]),
            )
            if (role := listed.get(number))
            else (f"lacks {number}",)
            for number in NUMBERED_ROLES
        ]

    @property
    def _feature_count(self) -> int:
        return _SENSE_FEATURES + _GLOSS_WORDS * self.reads_descriptions

    def _find_ids(self, features: tuple[str, ...]) -> Ints:
        ids = [self._feature_ids.get(name, self.unknown_feature) for name in features]
        return np.array(ids + [NO_FEATURE] * (self._feature_count - len(ids)), np.int64)

    def _find_role_ids(self, sense: str | None) -> Ints:
        ids = np.full((len(NUMBERED_ROLES), ROLE_FEATURES), NO_FEATURE, np.int64)
        for row, features in zip(ids, self._roles(sense), strict=True):
            row[: len(features)] = [self._feature_ids.get(name, NO_FEATURE) for name in features]
        return ids

    @property
    def lacking_features(self) -> list[int]:
        """Those that say that a roleset lacks a role."""
        return [at for name, at in self._feature_ids.items() if name.startswith("lacks ")]

    def word_classes(self, words: Sequence[str]) -> Ints:
        return np.array([self._word_class(word.lower()) for word in words], np.int64)

    def _find_word_class(self, form: str) -> int:
        pos = "".join(entry.pos for _, entry, *_ in self._entries(form) if not entry.particles)
        return ("v" in pos) + 2 * ("n" in pos) + 4 * ("j" in pos)

    def can_be_predicate(self, word: str) -> bool:
        """Punctuation and symbols cannot, unless the frame files or training say so."""
        return word.isalnum() or any(map(str.isalnum, word)) or bool(self._entries(word))

    def _find_readings(self, form: str) -> list[tuple[tuple[str, ...], SenseCandidate]]:
        """Return each reading of a form, with the particles that it needs but not their places."""
        return [
            (
                entry.particles,
                SenseCandidate(
                    lemma, entry.sense or None, (), (*self._features(entry, rule, rank), "gap 0")
                ),
            )
            for lemma, entry, rule, rank in self._entries(form)
        ]

    def _known_candidates(self, words: Sequence[str], index: int) -> list[SenseCandidate]:
        candidates, following = [], None
        for particles, reading in self._readings(words[index].lower()):
            if not particles:
                candidates.append(reading)
                continue
            following = following or following_words(words, index)
            if particles[0] in following and (places := find_particles(words, index, particles)):
                features = *reading.features[:-1], f"gap {min(places[0] - index, 5)}"
                candidates.append(SenseCandidate(reading.lemma, reading.sense, places, features))
        return candidates

    def each_of(self, words: Sequence[str], indices: Sequence[int]) -> list[list[SenseCandidate]]:
        """The candidates of a sentence's predicates. A foreign one has no lemma and no sense."""
        if self.meets_others and not is_surely_english(words):
            return [[_FOREIGN] for _ in indices]
        return [self.candidates(words, index) for index in indices]

    def candidates(self, words: Sequence[str], index: int) -> list[SenseCandidate]:
        """At least one: a word that nothing knows is its own lemma, or has one by rule."""
        if known := self._known_candidates(words, index):
            return known
        form = words[index].lower()
        lemmas = self._by_rule(form) or [(form, ">")]
        if self.is_english:
            best = self._verb_endings.lemma(form, dict(lemmas))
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
        self, candidates: Sequence[Sequence[SenseCandidate]], indices: Sequence[int], step: int = 1
    ) -> CandidateArrays:
        """Return the readings as the scorer's inputs, padded to a multiple of `step` readings."""
        counts = list(map(len, candidates))
        shape = len(counts), step * ceil(max(counts, default=1) / step)
        features = np.full((*shape, self._feature_count), NO_FEATURE, np.int64)
        anchors = np.zeros(shape, np.int64)
        roles = np.full((*shape, len(NUMBERED_ROLES), ROLE_FEATURES), NO_FEATURE, np.int64)
        if readings := list(chain.from_iterable(candidates)):
            is_reading = np.arange(shape[1]) < np.array(counts)[:, None]
            features[is_reading] = [self._ids(reading.features) for reading in readings]
            anchors[is_reading] = [
                reading.particles[0] if reading.particles else index
                for index, of_predicate in zip(indices, candidates, strict=True)
                for reading in of_predicate
            ]
            if self.reads_descriptions:
                roles[is_reading] = [self._role_ids(reading.sense) for reading in readings]
        return CandidateArrays(features, anchors, roles)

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
            "descriptions": self.reads_descriptions,
            "meets_others": self.meets_others,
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
            bool(stored.get("descriptions")),
            bool(stored.get("meets_others")),
        )


def lemma_of(sentence: Sentence, predicate: Predicate) -> str:
    """A training predicate's lemma, from wherever its corpus keeps it."""
    listed = sentence.lemmas[predicate.index] if sentence.lemmas else None
    stem = (predicate.sense or "").removesuffix(_ending(predicate.sense or ""))
    return (predicate.lemma or listed or stem or sentence.words[predicate.index]).lower()


def _words_of(description: str) -> list[str]:
    words = re.findall(r"[^\W_]+", description.lower())
    return [word for word in dict.fromkeys(words) if word not in ("a", "an", "the", "or")]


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


def _pairs(groups: Mapping[str, list[Value]]) -> set[tuple[str, Value]]:
    return {(key, value) for key, values in groups.items() for value in values}
