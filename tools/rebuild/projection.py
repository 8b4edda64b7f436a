"""Lessons in other languages, from the English teachers' labels, the trees and a model's beliefs.

A role is carried over where the word links agree with a phrase of the gold tree or, in text that
has no tree, with a phrase that the model proposed. A phrase that gets no role stays unlabelled
unless something else speaks for it, since a missed link must not teach "no role".
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import whodid
from rebuild.distillation import SOME_ROLE, auxiliary_chances
from rebuild.foreign import is_dev, is_taught
from rebuild.lessons import best_labels
from rebuild.running import in_parallel
from rebuild.trees import Tree
from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.sentence import Span
from whodid.families.encoder.examples import CERTAIN, UNKNOWN
from whodid.roles.status import with_readings
from whodid.tasks.crosslingual.matching import best_matching

# What `happened` is taught, in thousandths. Outside English, the status is read back from it.
HAPPENED, LEFT_OPEN, NEGATED = 960, 330, 10
_LEAST_LINK, _LEAST_AGREEMENT, _FOR_LINKED_HEADS = 0.15, 0.7, 0.3
_SURE, _RULED_OUT = 0.7, 0.04  # the model's probabilities that are taught back to it
_AGAINST_PROJECTION = 0.03  # a projected role multiplies the model's belief in any other by this
_LEAST_BELIEF = 0.015  # in a projected role that the model did not propose
_HAS_ROLE = 0.93  # the chance that a subject, object, oblique or adverb bears a role

Chances = Counter[str]


def project_roles(folder: Path, linked: Path, lessons: Path) -> None:
    """Write lessons for each taught file, and for the dev sentences of each one held out.

    A sentence with neither a tree nor a model's labels has no phrases to project to.
    """
    english = english_lessons(lessons)

    def project_file(file: Path) -> None:
        taught = is_taught(file)
        made = [
            Projection(sentence, english.get(sentence.document)).lesson()
            for sentence in whodid.read(file)
            if is_dev(sentence) != taught and (sentence.heads or sentence.frames is not None)
        ]
        if made:
            whodid.write(made, folder / (file.name if taught else f"dev-{file.name}"))

    in_parallel(project_file, sorted(linked.glob("*.jsonl.gz")))


def english_lessons(lessons: Path) -> dict[str, Sentence]:
    """Return the English side of each translated sentence, by its `document`."""
    return {
        lesson.document: with_ruled_events(lesson)
        for shard in lessons.glob("parallel-*.jsonl.gz")
        for lesson in whodid.read(shard)
    }


def has_negated_event(lesson: Sentence) -> bool:
    return any(happened == NEGATED for *_, happened in lesson.extra["marks"])


def with_ruled_events(lesson: Sentence) -> Sentence:
    """Return an English lesson whose `happened` follows the rules of status.

    Its auxiliaries are no longer marked as predicates, so that an event has one in every language.
    """
    marks = [list(of_word) for of_word in lesson.extra["marks"]]

    def rated(frame: Frame) -> Frame:
        learned = marks[frame.predicate.index][2]
        happened = None if learned == UNKNOWN else learned / CERTAIN
        return replace(frame, predicate=replace(frame.predicate, happened=happened))

    _, readings = with_readings(lesson.words, list(map(rated, best_labels(lesson).frames)))
    for index, (status, happened, *_) in (readings or {}).items():
        if happened is not None:
            unreal = NEGATED if status in ("negated", "denied", "forbidden") else LEFT_OPEN
            marks[index][2] = HAPPENED if happened > 0.5 else unreal
    for index, chance in auxiliary_chances(lesson).items():
        marks[index][0] = round(marks[index][0] * (1 - chance))
    return replace(lesson, extra={**lesson.extra, "marks": marks})


class Projection:
    """One sentence, which a model may have labelled, beside its English translation if any."""

    def __init__(self, sentence: Sentence, english: Sentence | None) -> None:
        self._sentence = sentence
        self._tree = Tree(sentence) if sentence.heads else None
        self._believed = {frame.predicate.index: frame for frame in sentence.frames or ()}
        links = sentence.extra.get("links", ()) if english else ()
        self._word_of = {source: word for source, word, sure in links if sure >= _LEAST_LINK}
        self._english_marks = english.extra["marks"] if english else []
        self._english_frames = {
            self._word_of[index]: frame
            for frame in (best_labels(english).frames if english else ())
            if (index := frame.predicate.index) in self._word_of
            if self._english_marks[index][0] > CERTAIN / 2
        }

    def lesson(self) -> Sentence:
        marks = list(map(self._marks, range(len(self._sentence.words))))
        predicates = [
            word
            for word, (predicate, *_) in enumerate(marks)
            if predicate == CERTAIN
            # With neither a tree nor a translation, a frame would only repeat the model's beliefs.
            if self._tree or (word in self._believed and self._translation(word))
        ]
        extra = {"marks": marks, "senses": [[] for _ in predicates]}
        return replace(self._sentence, frames=tuple(map(self._frame, predicates)), extra=extra)

    def _translation(self, predicate: int) -> Frame | None:
        """The link may lead to a helper of the verb, such as the noun of a light verb."""
        helpers = self._tree.having(predicate, {"compound", "aux"}) if self._tree else []
        frames = (self._english_frames.get(word) for word in (predicate, *helpers))
        return next(filter(None, frames), None)

    def _marks(self, word: int) -> list[int]:
        translation = self._translation(word)
        if self._tree:
            predicate = CERTAIN * (word in self._tree.predicates)
            verb = CERTAIN * (self._sentence.tags[word] in ("VERB", "AUX"))
        else:
            predicate, verb, _ = self._sentence.extra["marks"][word]
            if predicate > (0.4 if translation else 0.9) * CERTAIN:
                predicate = CERTAIN
            else:
                predicate = 0 if predicate < 0.1 * CERTAIN else UNKNOWN
        if predicate != CERTAIN:
            return [predicate, verb, UNKNOWN]
        happened = self._english_marks[translation.predicate.index][2] if translation else UNKNOWN
        if self._tree and self._tree.is_negated(word):
            happened = UNKNOWN if happened == HAPPENED else NEGATED
        return [predicate, verb, happened]

    def _frame(self, index: int) -> Frame:
        believed, translation = self._believed.get(index), self._translation(index)
        beliefs, phrases = _roles_by_head(believed), self._phrases(index)
        projected, missed = self._projected(translation.arguments if translation else (), phrases)
        with_role = set(self._tree.content_dependents(index)) if self._tree else set()
        certain = self._tree.certain_roles(index) if self._tree else {}
        if self._tree and translation and self._is_turned_round(index, translation, projected):
            numbered = {head for head, role in projected.items() if "ARGM" not in role}
            projected = {head: role for head, role in projected.items() if head not in numbered}
            with_role |= numbered

        unknown = {self._word_of.get(word) for source in missed for word in range(*source.span)}
        if self._tree:
            unknown &= phrases.keys()
        # Without a model, only a translation whose every argument is placed rules a phrase out.
        is_complete = translation is not None and not missed
        arguments = []
        for head, span in phrases.items():
            if head in projected:
                chances = _given_projection(beliefs[head], projected[head])
            elif head in certain and certain[head] not in projected.values():
                chances = Counter({certain[head]: 1.0})
            else:
                chances = _without_projection(beliefs[head], head in with_role, projected)
            is_ruled_out = beliefs[head].total() < _RULED_OUT if believed else is_complete
            if not chances and not is_ruled_out:
                unknown.add(head)
            arguments += [
                Argument(role, head=head, span=span, probability=min(round(chance, 3), 1.0))
                for role, chance in chances.items()
            ]
        no_role = set(range(len(self._sentence.words))) - unknown - {a.head for a in arguments}
        return Frame(
            Predicate(index), tuple(arguments), partial=True, no_role=tuple(sorted(no_role))
        )

    def _phrases(self, predicate: int) -> dict[int, Span]:
        """Return the phrases that may be arguments, by their heads."""
        if self._tree:
            return self._tree.candidates(predicate)
        likeliest_last = sorted(self._believed[predicate].arguments, key=lambda a: a.probability)
        return {argument.head: argument.span for argument in likeliest_last}

    def _is_turned_round(self, predicate: int, english: Frame, projected: dict[int, str]) -> bool:
        has_agent = any(argument.role == "ARG0" for argument in english.arguments)
        return not all(
            self._tree.can_bear(predicate, head, role, has_agent=has_agent)
            for head, role in projected.items()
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
        return _joined_roles(roles), [sources[row] for row, at in matches if at is None]

    def _agreement(self, source: Argument, span: Span) -> float:
        """Return how far the linked words of the two phrases coincide, or 0 if too little."""
        translated = {self._word_of[word] for word in range(*source.span) if word in self._word_of}
        linked = set(range(*span)).intersection(self._word_of.values())
        overlap = 2 * len(translated & linked) / max(len(translated) + len(linked), 1)
        overlap += _FOR_LINKED_HEADS * (self._word_of.get(source.head) in linked)
        return overlap if overlap >= _LEAST_AGREEMENT else 0.0


def _given_projection(believed: Chances, projected: str) -> Chances:
    """Weigh a projected role against the model's beliefs, by Bayes' rule."""
    weights = Counter({role: _AGAINST_PROJECTION * chance for role, chance in believed.items()})
    weights[projected] = max(believed[projected], _LEAST_BELIEF)
    return Counter({role: weight / weights.total() for role, weight in weights.items()})


def _without_projection(believed: Chances, has_role: bool, projected: dict[int, str]) -> Chances:
    """Return what to teach of a phrase that no English argument matches, which may be nothing."""
    whole = believed.total() if has_role else 1
    for role, chance in believed.items():
        is_taken = "ARGM" not in role and role in projected.values()
        if chance > _SURE * whole and not is_taken:
            scale = max(_HAS_ROLE / whole, 1) if has_role else 1
            return Counter({name: scale * each for name, each in believed.items()})
    return Counter({SOME_ROLE: _HAS_ROLE} if has_role else {})


def _roles_by_head(frame: Frame | None) -> dict[int, Chances]:
    chances: dict[int, Chances] = defaultdict(Counter)
    for argument in frame.arguments if frame else ():
        chances[argument.head][argument.role] += argument.probability
    return chances


def _joined_roles(roles: dict[int, str]) -> dict[int, str]:
    """An argument that English gives in two pieces may be in one piece in translation."""
    joined = {head: role.removesuffix("-DSP") for head, role in roles.items()}
    for head, role in joined.items():
        if role.removeprefix("C-") not in joined.values():
            joined[head] = role.removeprefix("C-")
    return joined
