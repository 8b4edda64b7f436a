"""Lessons in other languages, from the English teachers' labels and the first round's own.

A role is carried over where the word links agree with a phrase of the gold tree or, in text that
has no tree, with a phrase that the first round proposed. Failing that, the head alone is carried
over if the argument's words stay together. A phrase that gets no role stays unlabelled unless the
first round is sure of it, since a missed link must not teach "no role".
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild.distillation import auxiliary_chances
from rebuild.foreign import is_dev, is_taught
from rebuild.lessons import best_labels
from rebuild.running import in_parallel
from rebuild.trees import Tree
from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.sentence import Span
from whodid.families.encoder.examples import CERTAIN, UNKNOWN
from whodid.roles.status import readings_of, with_happened
from whodid.tasks.crosslingual.matching import best_matching

# What `happened` is taught, in thousandths. Outside English, the status is read back from it.
HAPPENED, LEFT_OPEN, NEGATED = 960, 330, 10
_LEAST_LINK, _LEAST_AGREEMENT, _FOR_LINKED_HEADS = 0.15, 0.7, 0.3
_TRUST = 0.9  # in a projected role, beside the first round's belief
_SURE, _RULED_OUT = 0.7, 0.04  # the first round's probabilities that are taught back to it


def project_roles(folder: Path, foreign_lessons: Path, lessons: Path) -> None:
    """Write lessons for each taught file, and projected roles alone for each one held out."""
    english = {
        lesson.document: with_ruled_events(lesson)
        for shard in lessons.glob("parallel-*.jsonl.gz")
        for lesson in whodid.read(shard)
    }

    def project_file(file: Path) -> None:
        taught = is_taught(file)
        made = [
            Projection(lesson, english.get(lesson.document), self_trains=taught).lesson()
            for lesson in whodid.read(file)
            if is_dev(lesson) != taught
        ]
        if made:
            whodid.write(made, folder / (file.name if taught else f"dev-{file.name}"))

    in_parallel(project_file, sorted(foreign_lessons.glob("*.jsonl.gz")))


def with_ruled_events(lesson: Sentence) -> Sentence:
    """Return an English lesson whose `happened` follows the rules of status.

    Its auxiliaries are no longer marked as predicates, so that an event has one in every language.
    """
    marks = [list(of_word) for of_word in lesson.extra["marks"]]

    def rated(frame: Frame) -> Frame:
        learned = marks[frame.predicate.index][2]
        happened = None if learned == UNKNOWN else learned / CERTAIN
        return replace(frame, predicate=replace(frame.predicate, happened=happened))

    frames = with_happened(lesson.words, list(map(rated, best_labels(lesson).frames)))
    for index, (status, happened, *_) in readings_of(Sentence(lesson.words, frames=frames)).items():
        if happened is not None:
            unreal = NEGATED if status in ("negated", "denied", "forbidden") else LEFT_OPEN
            marks[index][2] = HAPPENED if happened > 0.5 else unreal
    for index, chance in auxiliary_chances(lesson).items():
        marks[index][0] = round(marks[index][0] * (1 - chance))
    return replace(lesson, extra={**lesson.extra, "marks": marks})


class Projection:
    """One sentence as the first round labelled it, beside its English translation if it has one."""

    def __init__(self, first: Sentence, english: Sentence | None, *, self_trains: bool) -> None:
        self._first, self._self_trains = first, self_trains
        self._tree = Tree(first) if first.heads else None
        links = first.extra.get("links", ()) if english else ()
        self._word_of = {source: word for source, word, sure in links if sure >= _LEAST_LINK}
        self._english_marks = english.extra["marks"] if english else []
        self._english_frames = {
            self._word_of[index]: frame
            for frame in (best_labels(english).frames if english else ())
            if (index := frame.predicate.index) in self._word_of
            if self._english_marks[index][0] > CERTAIN / 2
        }

    def lesson(self) -> Sentence:
        marks = list(map(self._marks, range(len(self._first.words))))
        frames = [f for f in self._first.frames if marks[f.predicate.index][0] == CERTAIN]
        if not self._tree:  # with neither a tree nor a translation, nothing says what has no role
            frames = [frame for frame in frames if self._translation(frame.predicate.index)]
        extra = {"marks": marks, "senses": [[] for _ in frames]}
        return replace(self._first, frames=tuple(map(self._frame, frames)), extra=extra)

    def _translation(self, predicate: int) -> Frame | None:
        """The link may lead to a helper of the verb, such as the noun of a light verb."""
        helpers = self._tree.having(predicate, {"compound", "aux"}) if self._tree else []
        frames = (self._english_frames.get(word) for word in (predicate, *helpers))
        return next(filter(None, frames), None)

    def _marks(self, word: int) -> list[int]:
        predicate, verb, _ = self._first.extra["marks"][word]
        translation = self._translation(word)
        if self._tree:
            predicate = CERTAIN * (word in self._tree.predicates)
            verb = CERTAIN * (self._first.tags[word] in ("VERB", "AUX"))
        elif predicate > (0.4 if translation else 0.9) * CERTAIN:
            predicate = CERTAIN
        else:
            predicate = 0 if predicate < 0.1 * CERTAIN else UNKNOWN
        if predicate != CERTAIN:
            return [predicate, verb, UNKNOWN]
        happened = self._english_marks[translation.predicate.index][2] if translation else UNKNOWN
        if self._tree and self._tree.is_negated(word):
            happened = UNKNOWN if happened == HAPPENED else NEGATED
        return [predicate, verb, happened]

    def _frame(self, first: Frame) -> Frame:
        index, beliefs = first.predicate.index, _roles_by_head(first)
        translation = self._translation(index)
        sources = translation.arguments if translation else ()
        if self._tree:
            phrases, plain = self._tree.candidates(index), self._tree.plain_roles(index)
            projected, missed = self._projected(sources, phrases)
            # The first round saw no role on an oblique or an adverb, so it cannot rule them out.
            unknown = set(self._tree.content_dependents(index))
            unknown |= {self._word_of.get(source.head) for source in missed} & phrases.keys()
        else:
            likeliest_last = sorted(first.arguments, key=lambda argument: argument.probability)
            phrases, plain = {argument.head: argument.span for argument in likeliest_last}, {}
            projected, missed = self._projected(sources, phrases)
            unknown = set()
            for source in missed:
                head = self._word_of.get(source.head)
                if self._is_kept_together(source, index) and head not in projected:
                    projected[head], phrases[head] = source.role, None
                else:
                    unknown.update(self._possible_words(source))
        projected = _joined_roles(projected)

        arguments = []
        for head, span in phrases.items():
            believed = beliefs[head] if self._self_trains else Counter()
            sure = next((role for role, chance in believed.items() if chance > _SURE), None)
            if head in projected and not _conflicts(projected[head], plain.get(head, sure)):
                chances = Counter({role: (1 - _TRUST) * p for role, p in believed.items()})
                chances[projected[head]] += _TRUST
            elif head in plain and plain[head] not in projected.values():
                chances = Counter({plain[head]: 1.0})
            elif sure and sure not in projected.values():
                chances = believed
            else:
                chances = Counter()
                if beliefs[head].total() > _RULED_OUT:
                    unknown.add(head)
            arguments += [
                Argument(role, head=head, span=span, probability=min(round(chance, 3), 1.0))
                for role, chance in chances.items()
            ]
        no_role = set(range(len(self._first.words))) - unknown - {a.head for a in arguments}
        return Frame(
            Predicate(index), tuple(arguments), partial=True, no_role=tuple(sorted(no_role))
        )

    def _projected(
        self, sources: Sequence[Argument], phrases: dict[int, Span]
    ) -> tuple[dict[int, str], list[Argument]]:
        """Return the role of each phrase that matches an English argument, by the phrase's head.

        Also return the English arguments that match nothing.
        """
        heads = list(phrases)
        weights = [[self._agreement(source, phrases[head]) for head in heads] for source in sources]
        matches = [(row, at) for row, at in best_matching(weights, len(heads)) if row is not None]
        roles = {heads[at]: sources[row].role for row, at in matches if at is not None}
        return roles, [sources[row] for row, at in matches if at is None]

    def _linked_to(self, source: Argument) -> set[int]:
        return {self._word_of[word] for word in range(*source.span) if word in self._word_of}

    def _is_kept_together(self, source: Argument, predicate: int) -> bool:
        """Tell whether an argument's head is linked, and its words have no others among them.

        A core argument of one word is mostly a pronoun, which many languages leave out.
        """
        is_lone_core = not source.role.startswith("ARGM") and source.span[1] - source.span[0] == 1
        if is_lone_core or source.head not in self._word_of:
            return False
        linked = self._linked_to(source)
        between = set(range(min(linked), max(linked) + 1))
        return predicate not in between and between.intersection(self._word_of.values()) == linked

    def _possible_words(self, source: Argument) -> set[int]:
        """Return the words that may translate an argument: those linked to it, or to nothing."""
        unlinked = set(range(len(self._first.words))).difference(self._word_of.values())
        return self._linked_to(source) | unlinked

    def _agreement(self, source: Argument, span: Span) -> float:
        """Return how far the linked words of the two phrases coincide, or 0 if too little."""
        translated = self._linked_to(source)
        linked = set(range(*span)).intersection(self._word_of.values())
        overlap = 2 * len(translated & linked) / max(len(translated) + len(linked), 1)
        overlap += _FOR_LINKED_HEADS * (self._word_of.get(source.head) in linked)
        return overlap if overlap >= _LEAST_AGREEMENT else 0.0


def _roles_by_head(frame: Frame) -> dict[int, Counter[str]]:
    chances: dict[int, Counter[str]] = defaultdict(Counter)
    for argument in frame.arguments:
        chances[argument.head][argument.role] += argument.probability
    return chances


def _joined_roles(roles: dict[int, str]) -> dict[int, str]:
    """An argument that English gives in two pieces may be in one piece in translation."""
    joined = {head: role.removesuffix("-DSP") for head, role in roles.items()}
    for head, role in joined.items():
        if role.removeprefix("C-") not in joined.values():
            joined[head] = role.removeprefix("C-")
    return joined


def _conflicts(projected: str, expected: str | None) -> bool:
    """A translation may turn a clause round, as "I like it" becomes "es gefällt mir"."""
    return expected is not None and projected.endswith("ARG0") != expected.endswith("ARG0")
