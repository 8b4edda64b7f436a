"""The lexicon of frame files: which senses a lemma has, and what their roles mean."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple, Self

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored, StoredTable, checked_strings, stored_table
from whodid.formats.propbank import Alias, Link, Role, Roleset, read_rolesets
from whodid.roles.tidying import tidy_description, tidy_gloss
from whodid.runtime.paths import FilePath

CREDIT = (
    "Derived from PropBank frame files, without their examples. The English frame files "
    "(https://github.com/propbank/propbank-frames) are by the PropBank project, under CC BY-SA 4.0."
)

AUXILIARY_SENSES = frozenset({"be.03", "become.03", "do.01", "get.03", "have.01"})

_MODIFIERS = {
    "ADJ": "adjectival modifier",
    "ADV": "adverbial",
    "CAU": "cause",
    "COM": "companion",
    "CXN": "part of a construction",
    "DIR": "direction",
    "DIS": "discourse marker",
    "DSP": "direct speech",
    "EXT": "extent",
    "GOL": "goal",
    "LOC": "location",
    "LVB": "light verb",
    "MNR": "manner",
    "MOD": "modal",
    "NEG": "negation",
    "PNC": "purpose",
    "PRD": "attribute",
    "PRP": "purpose",
    "PRR": "predicate of the light verb",
    "REC": "reciprocal",
    "TMP": "time",
}
# What PropBank's guidelines say of the numbered roles, whatever the roleset.
_GENERAL = {
    "0": "agent",
    "1": "patient",
    "2": "instrument, beneficiary or attribute",
    "3": "starting point, beneficiary or attribute",
    "4": "ending point",
}
# ARG0, A0, R-ARG1, C-A1, ARG1-DSP, ARGM-TMP, AM-TMP, PBArg_0, PBArgM_tmp
_ROLE = re.compile(r"(?:([RC])-)?(?:PB)?A(?:RG)?_?([\dAM])(?:[-_](\w+))?")
_PREFIXES = {None: "{}", "R": "{} (reference)", "C": "{} (continued)"}
_LIGHT_VERB = "l"  # An alias such as make_turn is a sense of its noun, and not of its first word.


class Entry(NamedTuple):
    """One way for a lemma to evoke a sense."""

    sense: str
    particles: tuple[str, ...]  # the words that must follow, as "off" for turn_off
    pos: str  # the letters of the parts of speech that the lemma can then have


class Rolesets:
    """Rolesets by id and by lemma. Lemmas are compared in lower case."""

    def __init__(self, rolesets: Iterable[Roleset], credit: str = CREDIT) -> None:
        self.credit = credit
        self._by_id: Mapping[str, Roleset] = {roleset.id: roleset for roleset in rolesets}

    @cached_property
    def _by_lemma(self) -> Mapping[str, tuple[Entry, ...]]:
        parts_of_speech: dict[tuple[str, str, tuple[str, ...]], set[str]] = {}
        for roleset in self:
            for text, pos in roleset.aliases:
                if pos != _LIGHT_VERB:
                    lemma, *particles = text.lower().split("_")
                    parts_of_speech.setdefault((lemma, roleset.id, (*particles,)), set()).update(
                        pos
                    )
        entries: dict[str, list[Entry]] = {}
        for (lemma, sense, following), letters in parts_of_speech.items():
            entries.setdefault(lemma, []).append(Entry(sense, following, "".join(sorted(letters))))
        return {
            lemma: tuple(sorted(of_lemma, key=lambda entry: (bool(entry.particles), entry)))
            for lemma, of_lemma in entries.items()
        }

    @cached_property
    def verbs(self) -> tuple[str, ...]:
        """The lemmas that can be verbs, without their particles."""
        aliases = (alias for roleset in self for alias in roleset.aliases)
        return tuple(sorted({text.lower().split("_")[0] for text, pos in aliases if pos == "v"}))

    @classmethod
    def read(cls, path: FilePath) -> Self:
        """Read a folder of frame files, a .tar.gz of one, or a user's table or project."""
        # These are slow to import, and loading a model needs none of them.
        from whodid.formats.project.database import ENDING as PROJECT_ENDING
        from whodid.formats.project.labels import project_rolesets
        from whodid.formats.roleset_table import ENDINGS, read_roleset_table

        if os.fspath(path).lower().endswith(ENDINGS):
            return cls(read_roleset_table(path), credit="")
        if os.fspath(path).lower().endswith(PROJECT_ENDING):
            return cls(project_rolesets(path), credit="")
        return cls(read_rolesets(path))

    def __iter__(self) -> Iterator[Roleset]:
        return iter(self._by_id.values())

    def __getitem__(self, sense: str) -> Roleset:
        return self._by_id[sense]

    def __contains__(self, sense: object) -> bool:
        return sense in self._by_id

    def __len__(self) -> int:
        return len(self._by_id)

    def entries(self, lemma: str) -> tuple[Entry, ...]:
        """Return a lemma's entries in order of sense, with those that need particles last."""
        return self._by_lemma[lemma] if (lemma := lemma.lower()) in self._by_lemma else ()

    def senses(self, lemma: str) -> tuple[str, ...]:
        """Return a lemma's senses, phrasal ones last. For "turn_off", return only that phrase's."""
        word, *particles = lemma.lower().replace(" ", "_").split("_")
        entries = [e for e in self.entries(word) if not particles or e.particles == (*particles,)]
        return tuple(dict.fromkeys(entry.sense for entry in entries))

    def extended(self, others: "Rolesets") -> "Rolesets":
        """Return these rolesets plus `others`, which replace any with the same id."""
        return Rolesets([*self, *others], self.credit or others.credit)

    def lemmas(self, sense: str | None) -> list[str]:
        """Return the words that can evoke the sense, without their particles."""
        aliases = self._by_id[sense].aliases if sense and sense in self._by_id else ()
        return [text.lower().split("_")[0] for text, pos in aliases if pos != _LIGHT_VERB]

    def name(self, sense: str | None) -> str:
        """Return the roleset's name as its frame file has it, with any notes."""
        roleset = self._by_id.get(sense or "")
        return "" if roleset is None else roleset.name

    def gloss(self, sense: str | None) -> str:
        """Return a short phrase for the sense, to show to users."""
        if (roleset := self._by_id.get(sense or "")) is None:
            return ""
        return roleset.name if roleset.is_typed else tidy_gloss(roleset.id, roleset.name)

    def roles(self, sense: str | None) -> tuple[Role, ...]:
        roleset = self._by_id.get(sense or "")
        return () if roleset is None else roleset.roles

    def links(self, sense: str | None) -> tuple[Link, ...]:
        return self._by_id[sense].links if sense and sense in self._by_id else ()

    def description(self, sense: str | None, role: str) -> str | None:
        """Return what a role means for this sense, or in general if the sense has no roleset."""
        if (parts := _parts_of(role)) is None:
            return None
        prefix, number, function = parts
        if number == "M":
            meaning = _MODIFIERS.get(function)
        elif sense not in self._by_id:
            meaning = _GENERAL.get(number)
        else:
            roleset = self._by_id[sense or ""]
            listed = next((role for role in roleset.roles if role.number == number), None)
            meaning = listed and (
                listed.description if roleset.is_typed else tidy_description(roleset.id, *listed)
            )
        return _PREFIXES[prefix].format(meaning) if meaning else None

    def describe(self, sentence: Sentence) -> Sentence:
        """Return the sentence with a `description` on each argument for which there is one."""
        if not sentence.frames:
            return sentence
        return replace(sentence, frames=tuple(map(self._described, sentence.frames)))

    def _described(self, frame: Frame) -> Frame:
        sense = frame.predicate.sense
        arguments = [
            replace(a, description=self.description(sense, a.role) or a.description)
            for a in frame.arguments
        ]
        return replace(frame, arguments=tuple(arguments))

    def store(self) -> Stored:
        tables = {"by_id": stored_table(self._by_id), "by_lemma": stored_table(self._by_lemma)}
        return {"credit": self.credit, **tables, "verbs": self.verbs}

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        if "rolesets" in stored:  # An older model has a plain list.
            return cls(map(_restored, stored["rolesets"]), stored["credit"])
        rolesets = cls((), stored["credit"])
        rolesets._by_id = StoredTable(stored["by_id"], _restored)
        rolesets._by_lemma = StoredTable(stored["by_lemma"], restored_entries)
        rolesets.verbs = checked_strings(stored["verbs"])
        return rolesets


@lru_cache(1 << 10)
def _parts_of(role: str) -> tuple[Any, ...] | None:
    """Return a role's prefix, number and function tag, or None if it is not PropBank's."""
    found = _ROLE.fullmatch(role.upper())
    return found and found.groups()


def restored_entries(stored: Any) -> tuple[Entry, ...]:
    entries = [Entry(sense, tuple(particles), pos) for sense, particles, pos in stored]
    for sense, particles, pos in entries:
        "".join([sense, *particles, pos])  # This raises an error unless all are strings.
    return tuple(entries)


def _restored(stored: Any) -> Roleset:
    sense, name, aliases, roles, links, is_typed = Roleset(*stored)
    "".join(chain([sense, name], *aliases, *roles, *links))  # as in `restored_entries`
    return Roleset(
        sense,
        name,
        tuple(map(Alias._make, aliases)),
        tuple(map(Role._make, roles)),
        tuple(map(Link._make, links)),
        bool(is_typed),
    )
