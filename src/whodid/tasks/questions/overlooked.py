"""A second look at sentences that have a question's verb, where the model found no event for it.

It often passes over participles, as in "the rising prices" and "decisions made by parliament".
Told that the word is a predicate, it still finds the participants.
"""

from collections.abc import Iterator
from dataclasses import replace

from whodid.core import sentence as core
from whodid.models.model import Model
from whodid.tasks.events.columns import ORIGIN_COLUMNS
from whodid.tasks.questions.frames import Frame, frames_in
from whodid.tasks.questions.question import Reading
from whodid.tasks.questions.search import Search, with_word
from whodid.tasks.questions.words import AUXILIARIES, phrase_of, stem
from whodid.text.sentences import split_text

_MOST_SENTENCES = 3
_LONGEST_SENTENCE = 100  # words
_OF_SENTENCE = ("document", "sentence_id", "event_id", *ORIGIN_COLUMNS)


def overlooked_events(reading: Reading, search: Search, model: Model) -> Iterator[Frame]:
    """Label a few sentences again, and yield any events that they then have for the verb."""
    forms = {reading.frame.row["event"], reading.frame.verbs[0].partition("_")[0]} - AUXILIARIES
    if not forms:
        return
    heads = [phrase_of(given.text).head for given in reading.given]
    any_form = f"({' OR '.join(map(with_word, sorted(forms)))})"
    queries = [any_form, *(with_word(head.word) for head in heads if head)]
    for stored in search.in_some_sentences(queries, _MOST_SENTENCES):
        starts = {frame.start for frame in search.in_sentence(stored)}
        for frame in _labelled_again(stored.row["sentence"], starts, set(map(stem, forms)), model):
            row = dict.fromkeys(stored.row) | dict(frame.row) | {"start": None, "end": None}
            row |= {column: stored.row[column] for column in _OF_SENTENCE}
            yield replace(frame, row=row)


def _labelled_again(text: str, starts: set[int], stems: set[str], model: Model) -> Iterator[Frame]:
    """Yield the new events of a sentence. `starts` are the offsets of its known events."""
    sentences = list(split_text(text))
    words = tuple(word for sentence in sentences for word in sentence.words)
    offsets = tuple(span for sentence in sentences for span in sentence.offsets or ())
    known = [index for index, (start, _) in enumerate(offsets) if start in starts]
    new = [index for index, word in enumerate(words) if stem(word) in stems and index not in known]
    if not new or len(words) > _LONGEST_SENTENCE:
        return
    frames = tuple(core.Frame(core.Predicate(index)) for index in sorted([*known, *new]))
    sentence = core.Sentence(words, frames=frames, text=text, start=0, offsets=offsets)
    (labelled,) = model.label([sentence], any_language=True, threads=1)
    yield from (frame for frame in frames_in(labelled, model) if frame.start not in starts)
