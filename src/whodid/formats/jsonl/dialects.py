"""Converting AllenNLP's output and LSGN's documents into whodid's JSON Lines."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import Frame
from whodid.formats.base import Input, Lines, too_many_lines
from whodid.formats.columns.bio_spans import TAG_REMEDY, is_tag, tagged_frame
from whodid.formats.columns.head_columns import VERB_LABELS, particles
from whodid.formats.jsonl.line import Json, json_object

log = logging.getLogger(__name__)

_OPENING = re.compile(r'\s*\[?\s*\{\s*"(?:verbs|words)"\s*:')
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[{}]')
_LSGN_SHAPE = "Give each sentence a list of [predicate, first word, last word, role]"


def _is_list(value: Any, kind: type) -> bool:
    return type(value) is list and all(type(item) is kind for item in value)


def is_allennlp(line: Json) -> bool:
    """Return whether a line is AllenNLP's output. A `verbs` key of another shape is the user's."""
    verbs: Any = line.get("verbs")
    is_shaped = _is_list(verbs, dict) and all("tags" in verb for verb in verbs)
    return is_shaped and "frames" not in line and _is_list(line.get("words"), str)


def from_allennlp(line: Json, place: Place) -> Json:
    words, frames, index = line["words"], [], -1
    for verb in line["verbs"]:
        tags = verb["tags"]
        if not _is_list(tags, str) or len(tags) != len(words) or not all(map(is_tag, tags)):
            cause = f"a verb's 'tags' are not one BIO tag for each of the {len(words)} words"
            raise WhodidError(cause, TAG_REMEDY, place)
        index = _verb_index(verb, words, index, place)
        others = {k: v for k, v in verb.items() if k not in ("verb", "description", "tags")}
        frames.append(others | _as_json(tagged_frame(index, tags)))
    return {key: value for key, value in line.items() if key != "verbs"} | {"frames": frames}


def _verb_index(verb: Json, words: list[str], previous: int, place: Place) -> int:
    """Return the index of a verb in AllenNLP's output.

    Its model may tag no word as V, or several, but it lists the verbs in sentence order.
    """
    tagged = [word for word, tag in enumerate(verb["tags"]) if tag[2:] == "V"]
    spelt = [word for word, text in enumerate(words) if text == verb.get("verb")]
    both = sorted({*tagged} & {*spelt}, key=lambda word: (word <= previous, word))
    for word in (*both, *(word for word in spelt if word > previous), *tagged):
        return word
    cause = "a verb is neither among the words nor tagged B-V"
    raise WhodidError(cause, "Tag its word as B-V", place)


def _as_json(frame: Frame) -> Json:
    return {
        "predicate": {"index": frame.predicate.index, "particles": list(frame.predicate.particles)},
        "arguments": [{"role": a.role, "span": list(a.span or ())} for a in frame.arguments],
    }


def is_indented_allennlp(file: Input) -> bool:
    """Return whether a file is AllenNLP's output as indented JSON or as a JSON list."""
    lines = list(islice((line for _, line in file.peek() if not line.isspace()), 3))
    if not _OPENING.match("".join(line[:200] for line in lines)):
        return False
    if lines[0].lstrip()[0] == "{" and lines[0].rstrip()[-1] == "}":
        return False
    with suppress(WhodidError):
        return is_allennlp(json_object(*next(objects(file.peek(), file.name))))
    return False


def objects(lines: Lines, file: str, *, are_documents: bool = False) -> Iterator[tuple[str, Place]]:
    """Yield the text of each outermost JSON object.

    Stray text between objects is yielded too, so that the caller refuses it.
    """
    open_lines: list[str] = []
    first = depth = 0
    for number, line in lines:
        start = 0
        for token in _STRING_OR_BRACE.finditer(line):
            if token[0] == "{" and (depth := depth + 1) == 1:
                if between := line[start : token.start()].strip("[], \t"):
                    yield between, Place(file, number)
                first, start = number, token.start()
            elif token[0] == "}" and depth and (depth := depth - 1) == 0:
                yield "".join([*open_lines, line[start : token.end()]]), Place(file, first)
                open_lines, start = [], token.end()
        if depth:
            open_lines.append(line[start:])
        elif between := line[start:].strip("[], \t\r\n"):
            yield between, Place(file, number)
        if not are_documents and len(open_lines) > limits.LONGEST_RECORD:
            raise too_many_lines(Place(file, first))
        if len(open_lines) > limits.LONGEST_OBJECT:
            raise too_long_an_object(Place(file, first))
    if open_lines:
        yield "".join(open_lines), Place(file, first)


def too_long_an_object(place: Place) -> WhodidError:
    return WhodidError(
        f"the object that starts here passes the limit of {limits.LONGEST_OBJECT:,} lines",
        "Save its documents as a list of objects, or as JSON Lines",
        place,
    )


def is_lsgn(line: Json) -> bool:
    is_split = "sentences" in line and not line.keys() & {"words", "text"}
    return is_split and ("srl" in line or "doc_key" in line)


def from_lsgn(line: Json, place: Place) -> Iterator[Json]:
    """Yield a line for each sentence of an LSGN document.

    LSGN counts words through the whole document, and its spans include their last word.
    """
    sentences, labels = line["sentences"], line.get("srl")
    if not _is_list(sentences, list):
        raise WhodidError("'sentences' is not a list of lists of words", "Make it one", place)
    if labels is not None and not (_is_list(labels, list) and len(labels) == len(sentences)):
        cause = f"'srl' is not one list for each of the {len(sentences)} sentences"
        raise WhodidError(cause, _LSGN_SHAPE, place)
    others = {k: v for k, v in line.items() if k not in ("sentences", "srl", "doc_key")}
    if unread := [key for key, value in others.items() if type(value) is list and any(value)]:
        _warn_of_unread(place.file, ", ".join(unread))
    shared = {key: value for key, value in others.items() if type(value) is not list}
    shared["document"] = line.get("doc_key", str(place))
    start = 0
    for number, words in enumerate(sentences):
        extent = range(start, start := start + len(words))
        frames = None if labels is None else _lsgn_frames(labels[number], extent, place)
        yield shared | {"words": words, "frames": frames}


def _lsgn_frames(labels: list[Any], extent: range, place: Place) -> list[Json]:
    pieces: dict[int, list[tuple[int, int, str]]] = {}
    for label in labels:
        if type(label) is not list or list(map(type, label)) != [int, int, int, str]:
            raise WhodidError(f"'srl' holds {str(label)[:60]}", _LSGN_SHAPE, place)
        predicate, first, last, role = label
        if not (predicate in extent and first in extent and last in extent and first <= last):
            raise WhodidError(
                f"{label} does not fit its sentence, the words {extent.start} to {extent.stop - 1}",
                "Count words from 0 through the whole document, and end a span at its last word",
                place,
            )
        piece = first - extent.start, last + 1 - extent.start, role
        pieces.setdefault(predicate - extent.start, []).append(piece)
    frames = []
    for index, spans in sorted(pieces.items()):
        verb = [w for start, end, role in spans if role in VERB_LABELS for w in range(start, end)]
        predicate = {"index": index, "particles": list(particles(index, [index, *verb]))}
        arguments = [
            {"role": role, "span": span} for *span, role in sorted(spans) if role not in VERB_LABELS
        ]
        frames.append({"predicate": predicate, "arguments": arguments})
    return frames


@lru_cache(64)  # once for each file
def _warn_of_unread(file: str, keys: str) -> None:
    log.warning("%s: only words and roles are read of these documents, not: %s", file, keys)
