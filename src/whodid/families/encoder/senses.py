"""The readings that a bare word could have as a predicate: lemma, sense and particles.

Lemmas come from suffix rules learned in training, and senses from the frame files and the training
data. The network scores a reading by its features, so a sense unseen in training can still win.
"""

import re
from array import array
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count, repeat
from math import ceil
from typing import NamedTuple, Self, TypeVar

import numpy as np

from whodid.core.arrays import Ints
from whodid.core.sentence import Predicate, Sentence
from whodid.core.stored import Stored, checked_strings
from whodid.families.encoder.inflection import ENGLISH_LEMMAS, VerbEndings, misspelt, suffix_rule
from whodid.families.encoder.particles import find_particles, following_words
from whodid.learn.encoders.pieces import STRAIGHT_QUOTES
from whodid.roles.rolesets import Entry, Rolesets, restored_entries
from whodid.text.englishness import is_surely_english

Value = TypeVar("Value")

WORD_CLASSES = 8  # whether the frame files know a word as a verb, a noun and an adjective
NUMBERED_ROLES = "0123456"
_GLOSS_WORDS, _DESCRIPTION_WORDS = 6, 4
_SENSE_FEATURES = 12  # beside the words of its gloss
ROLE_FEATURES = 2 + _DESCRIPTION_WORDS
UNSEEN_FEATURES = 3  # of a reading whose lemma nothing knows
NO_FEATURE = 0
_WIDEST_GAP = 5  # words from a verb to its particle; wider gaps are all alike
_SHORTEST_STEM = 3  # letters
_WORD = re.compile(r"[^\W_]+")


class SenseCandidate(NamedTuple):
    lemma: str | None
    sense: str | None
    particles: tuple[int, ...]
    features: tuple[str, ...]  # the first names the sense
    ids: bytes  # of those features and then of its roles' features, padded, as 64-bit integers

    @property
    def parts_of_speech(self) -> str:
        """Return those that the frame files give its lemma, such as "nv", or "" if none."""
        return self.features[2][4:] if self.features[2].startswith("pos ") else ""


Readings = tuple[SenseCandidate, ...]  # those that one predicate could have


class _FormReadings(NamedTuple):
    plain: Readings  # those that need no particles
    first_particles: set[str]  # of the others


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
        self._feature_ids = dict(zip(self.features, count(NO_FEATURE + 1)))
        self._longest_ending = max(map(len, self.rules), default=0)
        self._entries = lru_cache(1 << 14)(self._find_entries)
        self._readings = lru_cache(1 << 14)(self._find_readings)
        self._sense_features = lru_cache(1 << 14)(self._find_sense_features)
        self._word_class = lru_cache(1 << 14)(self._find_word_class)
        self._role_ids = lru_cache(1 << 14)(self._find_role_ids)
        self.description = lru_cache(1 << 14)(self.rolesets.description)
        self._phrasal_reading = lru_cache(1 << 14)(self._reading)

    @classmethod
    def learn(
        cls, sentences: Sequence[Sentence], rolesets: Rolesets | None, kept: Self | None = None
    ) -> Self:
        """All that a `kept` index knows stays, beside what the sentences teach."""
        old = kept or cls(Rolesets((), credit=""), {}, {}, {}, None)
        rolesets = old.rolesets if rolesets is None else old.rolesets.extended(rolesets)
        predicates = [(s, frame.predicate) for s in sentences for frame in s.frames or ()]
        forms = {(s.words[p.index].lower(), lemma_of(s, p)) for s, p in predicates}
        counts = Counter(suffix_rule(*pair) for pair in forms)
        common = {rule for rule, times in counts.items() if times > 1} | {("", "")}
        common |= _pairs(old.rules)
        forms |= {
            (word.lower(), lemma.lower())
            for s in sentences
            for word, lemma in zip(s.words, s.lemmas or (), strict=False)
            if word.isalpha() and rolesets.entries(lemma)
        }
        forms = {pair for pair in forms if suffix_rule(*pair) not in common} | _pairs(old.irregular)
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
        common_features = {feature for feature, times in features.items() if times > 1}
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
        lemma = min(aliases, key=lambda alias: (len(suffix_rule(form, alias)[0]), len(alias)))
        if len(form) - len(suffix_rule(form, lemma)[0]) >= _SHORTEST_STEM:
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
        return VerbEndings(self.rolesets.verbs)

    def _reading(self, lemma: str, entry: Entry, rule: str, rank: int, gap: int) -> SenseCandidate:
        """Return a reading without the places of its particles. The first is `gap` words on."""
        name, ending, *meaning = self._sense_features(entry.sense)
        of_form = f"rule {rule} {entry.pos}", f"rank {min(rank, 4)} {len(entry.particles)}"
        features = name, ending, f"pos {entry.pos}", *of_form, *meaning, f"gap {gap}"
        return self._with_ids(lemma, entry.sense or None, features)

    def _with_ids(
        self, lemma: str | None, sense: str | None, features: tuple[str, ...]
    ) -> SenseCandidate:
        ids = array("q", map(self._feature_ids.get, features, repeat(self.unknown_feature)))
        ids.extend([NO_FEATURE] * (self._feature_count - len(ids)))
        of_roles = self._role_ids(sense if self.reads_descriptions else None)
        return SenseCandidate(lemma, sense, (), features, ids.tobytes() + of_roles)

    def _find_sense_features(self, sense: str) -> list[str]:
        roles = {role.number: role.function for role in self.rolesets.roles(sense)}
        gloss = self.rolesets.name(sense) if self.reads_descriptions else ""
        return [
            f"sense {sense}",
            f"ending {_ending(sense)}",
            *[f"role {number} {roles.get(number)}" for number in "012345"],
            *[f"gloss {word}" for word in _words_of(gloss)[:_GLOSS_WORDS]],
        ]

    def _roles(self, sense: str | None) -> list[tuple[str, ...]]:
        """The features of each numbered role: its function tag and description, or its absence."""
        if not (listed := {role.number: role for role in self.rolesets.roles(sense)}):
            return [() for _ in NUMBERED_ROLES]
        return [
            (
                f"function {role.function}",
                f"function {role.function} {number}",
                *[f"says {word}" for word in _words_of(role.description)[:_DESCRIPTION_WORDS]],
            )
            if (role := listed.get(number))
            else (f"lacks {number}",)
            for number in NUMBERED_ROLES
        ]

    @property
    def _feature_count(self) -> int:
        return _SENSE_FEATURES + _GLOSS_WORDS * self.reads_descriptions

    def _find_role_ids(self, sense: str | None) -> bytes:
        ids = [NO_FEATURE] * (len(NUMBERED_ROLES) * ROLE_FEATURES)
        for first, features in zip(count(0, ROLE_FEATURES), self._roles(sense)):
            for at, name in enumerate(features, first):
                ids[at] = self._feature_ids.get(name, NO_FEATURE)
        return array("q", ids).tobytes()

    @property
    def lacking_features(self) -> list[int]:
        """Those that say that a roleset lacks a role."""
        return [at for name, at in self._feature_ids.items() if name.startswith("lacks ")]

    def word_classes(self, words: Sequence[str]) -> Ints:
        return np.array(list(map(self._word_class, map(str.lower, words))), np.int64)

    def _find_word_class(self, form: str) -> int:
        pos = "".join([entry.pos for _, entry, _, _ in self._entries(form) if not entry.particles])
        return ("v" in pos) + 2 * ("n" in pos) + 4 * ("j" in pos)

    def non_predicates(self, words: Sequence[str]) -> list[int]:
        """Return the places of punctuation and symbols that no frame file or training knows."""
        return [
            index
            for index, word in enumerate(words)
            if not (word.isalnum() or _WORD.search(word) or self._entries(word))
        ]

    def _find_readings(self, form: str) -> _FormReadings:
        entries = self._entries(form)
        plain = [self._reading(*each, 0) for each in entries if not each[1].particles]
        first_particles = {entry.particles[0] for _, entry, _, _ in entries if entry.particles}
        return _FormReadings(tuple(plain), first_particles)

    def _known_candidates(self, words: Sequence[str], index: int) -> Readings:
        form = words[index].lower()
        plain, first_particles = self._readings(form)
        following = first_particles and first_particles.intersection(following_words(words, index))
        if not following:
            return plain
        candidates, next_plain = [], iter(plain).__next__
        for lemma, entry, rule, rank in self._entries(form):
            if not (particles := entry.particles):
                candidates.append(next_plain())
            elif particles[0] in following and (places := find_particles(words, index, particles)):
                gap = min(places[0] - index, _WIDEST_GAP)
                _, sense, _, features, ids = self._phrasal_reading(lemma, entry, rule, rank, gap)
                candidates.append(SenseCandidate(lemma, sense, places, features, ids))
        return tuple(candidates)

    def each_of(self, words: Sequence[str], indices: Sequence[int]) -> list[Readings]:
        """The candidates of a sentence's predicates. A foreign one has no lemma and no sense."""
        if self.meets_others and not is_surely_english(words):
            # No index has this feature, so it reads as a predicate that training made unseen.
            return [(self._with_ids(None, None, ("foreign",) * UNSEEN_FEATURES),)] * len(indices)
        return [self.candidates(words, index) for index in indices]

    def candidates(self, words: Sequence[str], index: int) -> Readings:
        """At least one: a word that nothing knows is its own lemma, or has one by rule."""
        if known := self._known_candidates(words, index):
            return known
        form = words[index].lower()
        lemmas = self._by_rule(form) or [(form, ">")]
        if self.is_english:
            best = self._verb_endings.lemma(form, dict(lemmas))
            lemmas = [(best, dict(lemmas).get(best, ">"))]
        return tuple(
            self._with_ids(
                lemma,
                None if self.ending is None else lemma + self.ending,
                ("sense unknown", f"rule {rule} v", f"rule {rule} nv"),
            )
            for lemma, rule in lemmas
        )

    def is_guessed(self, sense: str | None) -> bool:
        """Whether the frame files lack it; or, if there are none, the training data."""
        return sense is not None and sense not in self._listed_senses

    @cached_property
    def _listed_senses(self) -> Container[str]:
        attested = (entry.sense for entries in self.attested.values() for entry in entries)
        return self.rolesets or set(attested)

    def arrays(
        self, candidates: Sequence[Sequence[SenseCandidate]], indices: Sequence[int], step: int = 1
    ) -> CandidateArrays:
        """Return the readings as the scorer's inputs, padded to a multiple of `step` readings."""
        most = step * ceil(max(map(len, candidates), default=1) / step)
        padding = bytes(8 * (self._feature_count + len(NUMBERED_ROLES) * ROLE_FEATURES))
        rows, anchors = [], np.empty((len(candidates), most), np.int64)
        anchors.T[:] = indices
        for k, readings in enumerate(candidates):
            for place, (_, _, particles, _, row) in enumerate(readings):
                rows.append(row)
                if particles:
                    anchors[k, place] = particles[0]
            rows += [padding] * (most - len(readings))
        ids = np.frombuffer(b"".join(rows), np.int64).reshape(*anchors.shape, len(padding) // 8)
        features, roles = ids[..., : self._feature_count].copy(), ids[..., self._feature_count :]
        roles = roles.copy().reshape(*anchors.shape, len(NUMBERED_ROLES), ROLE_FEATURES)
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
        attested = {lemma: [*restored_entries(entries)] for lemma, entries in stored["attested"]}
        rules, irregular = dict(stored["rules"]), dict(stored["irregular"])
        for word, lemmas in (*rules.items(), *irregular.items()):
            checked_strings([word, *lemmas])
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
    words = dict.fromkeys(_WORD.findall(description.lower()))
    return [word for word in words if word not in {"a", "an", "the", "or"}]


def _ending(sense: str) -> str:
    return sense[sense.rindex(".") :] if "." in sense else ""


def _grouped(pairs: Iterable[tuple[str, Value]]) -> dict[str, list[Value]]:
    groups: dict[str, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def _pairs(groups: Mapping[str, list[Value]]) -> set[tuple[str, Value]]:
    return {(key, value) for key, values in groups.items() for value in values}
