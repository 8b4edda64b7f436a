"""Turning the parts that a reader of documents yields into records of sentences."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Sentence
from whodid.formats.base import Input, Reader, Record
from whodid.formats.documents.passages import Attachment, Document, Part, Passage
from whodid.text.lists import Lists

logger = logging.getLogger(__name__)

DocumentReader = Callable[[Input], Iterable[Part]]

_GAP = len("\n\n")  # Without offsets in the source, passages count as if a blank line parted them.


def document_opener(read: DocumentReader) -> Callable[[Input], Reader]:
    return lambda file: Reader(lambda: _records(read(file), file), lambda: False)


def _records(parts: Iterable[Part], file: Input) -> Iterator[Record]:
    is_empty = True
    try:
        for record in _records_of_parts(parts, file):
            is_empty = False
            yield record
    except limits.LimitError as error:  # The parser that meets a limit may not know the file.
        raise limits.LimitError(
            error.cause, error.remedy, error.place or Place(file.name)
        ) from None
    if is_empty:
        logger.warning("%s: this shows no prose.", file.name)


def _records_of_parts(parts: Iterable[Part], file: Input) -> Iterator[Record]:
    document, start, attachments, lists = Document(), 0, 0, Lists()
    for part in parts:
        if isinstance(part, Passage):
            sentences = part.sentences(file.name, start, file.abbreviations)
            for sentence in within_lists(sentences, part.depth, lists):
                yield Record.of(_within(document, sentence))
            start += len(part) + _GAP
        elif isinstance(part, Document):
            document, start, attachments, lists = part, 0, 0, Lists()
        elif isinstance(part, Attachment):
            attachments += 1
            _check_attachments(attachments, file)
            yield from _attached_records(part, document, file)
        else:
            yield Record.failing(part, "", part.place or Place(file.name))


def within_lists(sentences: Iterable[Sentence], depth: int, lists: Lists) -> Iterator[Sentence]:
    """Give the sentences of one passage the lead-in of any list that it lies in."""
    for number, sentence in enumerate(sentences):
        opens = number == 0
        yield lists.placed(sentence, opens=opens, depth=depth, is_item=opens and depth > 0)


def _within(document: Document, sentence: Sentence) -> Sentence:
    """Give a sentence its document's id and fields. One that names a document is a part of it."""
    if document == Document():
        return sentence
    name = "/".join(filter(None, [document.id, sentence.document])) or None
    extra = {**(document.extra or {}), **(sentence.extra or {})}
    return replace(sentence, document=name, extra=extra or None)


def _check_attachments(count: int, file: Input) -> None:
    if count > limits.MOST_ATTACHMENTS:
        cause = f"a document here passes the limit of {limits.MOST_ATTACHMENTS:,} attachments"
    elif file.nesting >= limits.DEEPEST_ATTACHMENT:
        cause = f"attachments are nested past the limit of {limits.DEEPEST_ATTACHMENT} levels"
    else:
        return
    raise limits.LimitError(cause, "Save them as files", Place(file.name))


def _attached_records(attachment: Attachment, parent: Document, file: Input) -> Iterator[Record]:
    """Read an attachment. Its sender chose it, so one that cannot be read stops no run."""
    inner = Input(f"{file.name}/{attachment.name}", data=attachment.data)
    inner.hidden, inner.declared_encoding = file.hidden, attachment.encoding
    inner.abbreviations = file.abbreviations
    inner.nesting, inner.omissions = file.nesting + 1, file.omissions
    document = Document(f"{parent.id or file.name}/{attachment.name}", parent.extra)
    assert file.records_of_attachment is not None
    try:
        for record in file.records_of_attachment(inner):
            yield record._replace(parse=partial(_parsed_within, document, record.parse))
    except limits.LimitError:
        raise
    except WhodidError as error:
        logger.info("Left out the attachment %s: %s.", inner.name, error.cause)
        file.leave_out("attachments that cannot be read")


def _parsed_within(
    document: Document, parse: Callable[[str, Place], list[Sentence]], text: str, place: Place
) -> list[Sentence]:
    return [_within(document, sentence) for sentence in parse(text, place)]
