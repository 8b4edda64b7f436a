"""Carrying an annotator's labels over to a sentence that was corrected in its file."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Sentence, Span, extent_of
from whodid.formats.field.alignment import counterparts
from whodid.formats.field.matching import Traits
from whodid.formats.project.labels import DONE, DRAFT, OPEN, Label
from whodid.tasks.workbench.rewording import join_words, split_word
from whodid.tasks.workbench.spans import overlaps


def carried(label: Label, old: Sentence, new: Sentence) -> Label:
    """Move labels from `old` to `new`, which are the sentence before and after, as imported.

    If a predicate or an argument has lost its words, the note says so, and the labels are a draft.
    """
    if label.status == OPEN:
        return label._replace(sentence=new)
    labelled = label.sentence
    target = _divided_alike(new, old.words, labelled.words)
    if target.words == labelled.words:
        kept = replace(target, frames=labelled.frames, partial=labelled.partial)
        return label._replace(sentence=kept)
    places = counterparts(labelled.words, target.words)
    lost: list[str] = []
    frames: dict[int, Frame] = {}
    for frame in labelled.frames or ():
        moved = _moved(frame, places, lost)
        if moved is None or frames.setdefault(moved.predicate.index, moved) is not moved:
            lost.append(f"the frame of “{frame.predicate.text}”")
    kept_frames = None if labelled.frames is None else tuple(frames.values())
    sentence = replace(target, frames=kept_frames, partial=labelled.partial)
    if not lost and Traits.of(old).resembles(Traits.of(new)):
        return label._replace(sentence=sentence)
    remark = f"A corrected file changed the words, which were “{' '.join(labelled.words)}”."
    remark += f" That took away {', '.join(lost)}." if lost else ""
    status = DRAFT if label.status == DONE else label.status
    return Label(status, sentence, "\n".join(filter(None, [label.note, remark])))


def _divided_alike(sentence: Sentence, imported: Sequence[str], words: Sequence[str]) -> Sentence:
    """Split and join a sentence's words again, as an annotator did to get from `imported`."""
    if tuple(imported) == tuple(words):
        return sentence
    current, places = sentence.words, counterparts(imported, sentence.words)
    for (first, last), parts in reversed(list(_changes(imported, words))):
        start = places[first][0] if places[first] else len(current)
        span = start, start + last - first
        if current[slice(*span)] == tuple(imported[first:last]):
            with suppress(WhodidError):  # the words are then left as the file has them
                joined = join_words(sentence, span) if last - first > 1 else sentence
                sentence = split_word(joined, start, parts) if len(parts) > 1 else joined
    return sentence


def _changes(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[Span, Sequence[str]]]:
    """Yield each shortest run of words that was divided anew, with the words that it became."""

    def ends(words: Sequence[str]) -> dict[int, int]:
        lengths = accumulate(len("".join(word.split())) for word in words)
        return {length: count for count, length in enumerate(lengths, 1)}

    first = new_first = 0
    new_ends = ends(after)
    for length, last in ends(before).items():
        if new_last := new_ends.get(length):
            if (last - first, new_last - new_first) != (1, 1):
                yield (first, last), after[new_first:new_last]
            first, new_first = last, new_last


def _moved(frame: Frame, places: list[list[int]], lost: list[str]) -> Frame | None:
    """Renumber a frame's words, and add to `lost` each argument that has no place any more."""
    predicate = frame.predicate
    if not places[predicate.index]:
        return None
    index = places[predicate.index][0]
    particles = {at for word in predicate.particles for at in places[word]} - {index}
    arguments: list[Argument] = []
    taken = [((predicate.index, predicate.index + 1), (index, index + 1))]
    for argument in frame.arguments:
        before = extent_of(argument)
        words = [at for word in range(*before) for at in places[word]]
        after = (min(words), max(words) + 1) if words else None
        if not after or any(overlaps(after, b) and not overlaps(before, a) for a, b in taken):
            lost.append(f"{argument.role} “{argument.text}” of “{predicate.text}”")
            continue
        taken.append((before, after))
        head = None if argument.head is None else next(iter(places[argument.head]), None)
        arguments.append(replace(argument, head=head, span=argument.span and after))
    return replace(
        frame,
        predicate=replace(predicate, index=index, particles=tuple(sorted(particles))),
        arguments=tuple(arguments),
        no_role=tuple(sorted({at for word in frame.no_role for at in places[word]})),
    )
