"""Reading JSON Lines, checking each value's type."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from sys import intern
from typing import Any, NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import (
    WORD_LAYERS,
    Argument,
    Frame,
    Predicate,
    Sentence,
    Span,
    is_entity_tag,
)
from whodid.formats.base import Input, Reader, Record
from whodid.formats.columns.reader import rooted, sentence_from
from whodid.formats.documents.fields import (
    count_hidden_text,
    may_hide_text,
    text_sentences,
    with_fields,
)
from whodid.formats.jsonl import dialects
from whodid.formats.jsonl.line import Json, json_object
from whodid.formats.penn.brackets import Parse, parses
from whodid.formats.penn.treebank import with_tree
from whodid.formats.unchecked import UNCHECKED
from whodid.text.marks import mark_length
from whodid.text.typesetting import offsets_of

FILE_OFFSETS, FOUND_IN, WITH_LEAD_IN = "file_offsets", "found_in", "with_lead_in"
# These estimate a word's length in a sentence's line, and in a document's.
_CHARACTERS_A_WORD, _CHARACTERS_OF_TEXT = 30, 5
_has_words = re.compile(r'"words"\s*:').search
_may_have_frames = re.compile(r'"(?:frames|verbs|srl)"').search
_has_text = re.compile(r'"(?:text|sentence)"').search


class Kind(NamedTuple):
    name: str
    fits: Callable[[Any], bool]


def _list_of(name: str, *types: type) -> Kind:
    return Kind(name, lambda value: type(value) is list and set(map(type, value)) <= set(types))


# Types are compared exactly, since a bool is an int to isinstance.
_STRING = Kind("a string", lambda value: type(value) is str)
_NAME = Kind("a string that is not empty", lambda value: type(value) is str and value != "")
_INDEX = Kind("a whole number from 0", lambda value: type(value) is int and value >= 0)
_FLAG = Kind("true or false", lambda value: type(value) is bool)
_PROBABILITY = Kind("a number from 0 to 1", lambda v: type(v) in (int, float) and 0 <= v <= 1)
_OBJECT = Kind("an object", lambda value: type(value) is dict)
_STRINGS = _list_of("a list of strings", str)
_INDICES = _list_of("a list of word indices", int)
_OBJECTS = _list_of("a list of objects", dict)

SENTENCE_KEYS = {
    "document": Kind("a string or a whole number", lambda value: type(value) in (str, int)),
    "text": _STRING,
    "start": _INDEX,
    "end": _INDEX,
    "words": _STRINGS,
    **dict.fromkeys(WORD_LAYERS.values(), _STRINGS),
    "heads": _list_of("a list of word indices, with null for a root", int, type(None)),
    "frames": _OBJECTS,
    "partial": _FLAG,
    "given_tree": _FLAG,
}
_OTHER_KEYS = ("phrases", "entities", FILE_OFFSETS, FOUND_IN, WITH_LEAD_IN, UNCHECKED)
_PLACE_KEYS = {"text": _STRING, "start": _INDEX, "end": _INDEX}
FRAME_KEYS = {"predicate": _OBJECT, "arguments": _OBJECTS, "partial": _FLAG, "no_role": _INDICES}
PREDICATE_KEYS = {
    "index": _INDEX,
    **_PLACE_KEYS,
    "lemma": _STRING,
    "sense": _NAME,
    "guessed": _FLAG,
    "happened": _PROBABILITY,
    "particles": _INDICES,
}
ARGUMENT_KEYS = {
    "role": _NAME,
    "head": _INDEX,
    "span": Kind("a list of two word indices", lambda v: _INDICES.fits(v) and len(v) == 2),
    **_PLACE_KEYS,
    "probability": _PROBABILITY,
    "description": _STRING,
}


class Leftovers(NamedTuple):
    """A line's frames as JSON, kept when they have keys that a Sentence cannot hold."""

    frames: list[Json]


def open_jsonl(file: Input) -> Reader:
    if dialects.is_indented_allennlp(file):
        return Reader(lambda: _indented_records(file), lambda: True)

    read = partial(_read, abbreviations=file.abbreviations)

    def records() -> Iterator[Record]:
        for number, line in file.raw():
            if not line.isspace():
                has_words = bool(_has_words(line))
                size = len(line) // (_CHARACTERS_A_WORD if has_words else _CHARACTERS_OF_TEXT) + 1
                is_plain = has_words and UNCHECKED not in line
                if not has_words and may_hide_text(line):
                    # The error will be reported when this line is parsed.
                    with suppress(WhodidError):
                        text = json_object(line, Place(file.name, number)).get("text")
                        count_hidden_text(text, file.omissions)
                yield Record(line.rstrip("\r\n"), Place(file.name, number), read, size, is_plain)

    def has_frames() -> bool:
        for number, line in file.peek():
            if _may_have_frames(line):
                with suppress(WhodidError):  # The error will be reported when this line is parsed.
                    if _marks_predicates(json_object(line, Place(file.name, number))):
                        return True
            elif file.is_pipe and _has_text(line) and not _has_words(line):
                break  # a stream of documents may never end
        return False

    return Reader(records, has_frames)


def _indented_records(file: Input) -> Iterator[Record]:
    for text, place in dialects.objects(file.raw(), file.name):
        yield Record(text, place, _read, len(text) // _CHARACTERS_A_WORD + 1)


def _marks_predicates(line: Json) -> bool:
    key = "srl" if dialects.is_lsgn(line) else "frames"
    return line.get(key) is not None or dialects.is_allennlp(line)


def _read(text: str, place: Place, abbreviations: frozenset[str] = frozenset()) -> list[Sentence]:
    line = json_object(text, place)
    if dialects.is_allennlp(line):
        line = dialects.from_allennlp(line, place)
    elif line.get("words") is None and line.get("frames") is None:
        if "text" not in line and type(line.get("sentence")) is str:  # AllenNLP's input
            line["text"] = line.pop("sentence")
        if dialects.is_lsgn(line):
            return [sentence_of(part, place) for part in dialects.from_lsgn(line, place)]
        if "text" in line:
            return _document(line, place, abbreviations)
        if "words" not in line:
            cause = "this object has no 'text' and no 'words'"
            raise WhodidError(cause, "Add one, or name its key of text as `text_column`", place)
    return [sentence_of(line, place)]


def _document(line: Json, place: Place, abbreviations: frozenset[str]) -> list[Sentence]:
    if (text := line.pop("text")) is None:  # as pandas writes an empty cell
        text = ""
    if type(text) is not str:
        raise WhodidError("the document's 'text' is not a string", "Make it one", place)
    names = [line[key] for key in ("document", "id") if type(line.get(key)) in (str, int)]
    name = str(names[0]) if names else str(place)
    return in_document(text_sentences(text, place, abbreviations), name, line)


def in_document(sentences: list[Sentence], name: str, line: Json) -> list[Sentence]:
    """Give sentences their document's name and the other keys of its line."""
    if line.get("document") == name:
        del line["document"]
    extra = {}
    for key, value in line.items():
        is_reserved = key in SENTENCE_KEYS or key in _OTHER_KEYS
        while is_reserved and key in line and (key, type(value)) != ("document", int):
            key = f"document_{key}"  # it would be read back as the sentence's
        extra[key] = value
    return with_fields(sentences, name, extra)


def _checked(value: Json, kinds: dict[str, Kind], owner: str, place: Place) -> Json:
    """Return the known keys that are not null, after checking the type of each value."""
    found = {key: item for key, item in value.items() if key in kinds and item is not None}
    for key, kind in kinds.items():
        if key in found and not kind.fits(found[key]):
            shown = json.dumps(found[key], ensure_ascii=False)
            shown = shown if len(shown) <= 60 else f"{shown[:57]}..."
            raise WhodidError(f"{owner}'s '{key}' is {shown}", f"Make it {kind.name}", place)
        if key not in found and key in ("words", "predicate", "index", "role"):
            raise WhodidError(f"{owner} has no '{key}'", f"Add it, as {kind.name}", place)
    return found


def sentence_of(line: Json, place: Place) -> Sentence:
    fields = _checked(line, SENTENCE_KEYS, "the sentence", place)
    extra = {key: value for key, value in line.items() if key not in SENTENCE_KEYS}
    for key, kind in SENTENCE_KEYS.items():
        if kind is _STRINGS and key in fields:
            fields[key] = tuple(map(intern, fields[key]))
    if "heads" in fields:
        fields["heads"] = rooted(fields["heads"])
    if type(fields.get("document")) is int:
        extra["document"] = fields["document"]
        fields["document"] = str(fields["document"])
    end = fields.pop("end", None)
    if (shown := _shown(fields, extra.get(FILE_OFFSETS))) is not None:
        fields |= {"offsets": tuple(map(tuple, extra.pop(FILE_OFFSETS))), "_shown": shown}
    elif "text" in fields and "start" in fields:
        if end not in (None, fields["start"] + len(fields["text"])):
            raise WhodidError(
                f"'text' has {len(fields['text'])} characters, not {end - fields['start']}",
                "Make 'start' and 'end' its edges, counted in code points",
                place,
            )
        fields["offsets"] = offsets_of(fields["words"], fields["text"], fields["start"])
    elif end is not None:
        extra["end"] = end
    leftovers = None
    if (frames := fields.get("frames")) is not None:
        fields["frames"] = _frames(frames, place)
        if any(_has_extra_keys(frame, placed=bool(fields.get("offsets"))) for frame in frames):
            leftovers = Leftovers(frames)
    # Users may have keys named `entities` or `phrases`. Values of another shape pass through.
    entities, phrases = extra.get("entities"), extra.get("phrases")
    is_per_word = type(entities) is list and len(entities) == len(fields["words"])
    if is_per_word and all(map(is_entity_tag, extra["entities"])):
        fields["entities"] = tuple(map(intern, extra.pop("entities")))
    is_tree = type(phrases) is str and phrases.lstrip().startswith("(")
    tree = _tree(extra.pop("phrases"), place) if is_tree else None
    if origin := _origin(extra.get(FOUND_IN)):
        del extra[FOUND_IN]
    if _is_behind_lead_in(extra.get(WITH_LEAD_IN), fields["words"]):
        fields["with_lead_in"] = sentence_of(extra.pop(WITH_LEAD_IN), place)
    sentence = sentence_from(
        fields | {"extra": extra or None, "place": place, "_source": leftovers}
    )
    sentence = with_tree(sentence, tree) if tree else sentence
    return replace(sentence, place=origin, _keeps_place=True) if origin else sentence


def _is_behind_lead_in(value: Any, words: Sequence[str]) -> bool:
    """Return whether a value is this list item with its lead-in before it.

    A value of any other shape is the user's.
    """
    item = list(words[mark_length(words) :])
    whole = value.get("words") if type(value) is dict else None
    return type(whole) is list and len(whole) > len(item) > 0 and whole[-len(item) :] == item


def _origin(value: Any) -> Place | None:
    """Read the place in a document that a line gives. A value of another shape is the user's."""
    if type(value) is not dict or type(value.get("file")) is not str:
        return None
    numbers = {key: number for key, number in value.items() if key != "file"}
    is_place = numbers.keys() <= {"page", "line"} and all(map(_INDEX.fits, numbers.values()))
    return Place(**value) if is_place else None


def _shown(fields: Json, offsets: Any) -> tuple[Span, ...] | None:
    """Return each word's span in `text`, if the line also gives offsets in a marked-up file."""
    if type(offsets) is not list or not fields.keys() >= {"text", "start"}:
        return None
    if len(offsets) != len(fields["words"]) or not all(map(ARGUMENT_KEYS["span"].fits, offsets)):
        return None
    return offsets_of(fields["words"], fields["text"], 0) or None


def _tree(text: str, place: Place) -> Parse:
    tree, *others = parses(iter([(place.line or 1, text)]), place.file)
    if others:
        raise WhodidError(
            f"'phrases' holds {len(others) + 1} trees", "Put one bracket around them all", place
        )
    return tree


def _frames(frames: list[Json], place: Place) -> tuple[Frame, ...]:
    found: dict[int, Frame] = {}
    for frame in frames:
        parts = _checked(frame, FRAME_KEYS, "a frame", place)
        fields = _checked(parts["predicate"], PREDICATE_KEYS, "a predicate", place)
        fields["particles"] = tuple(fields.get("particles", ()))
        predicate = Predicate(**fields)
        if predicate.index in found:
            raise WhodidError(f"word {predicate.index} has two frames", "Merge them", place)
        arguments = []
        for argument in parts.get("arguments", ()):
            fields = _checked(argument, ARGUMENT_KEYS, "an argument", place)
            if "span" in fields:
                fields["span"] = tuple(fields["span"])
            arguments.append(Argument(**fields))
        found[predicate.index] = Frame(
            predicate,
            tuple(arguments),
            partial=parts.get("partial", False),
            no_role=tuple(parts.get("no_role", ())),
        )
    return tuple(found.values())


def _has_extra_keys(frame: Json, *, placed: bool) -> bool:
    pieces = [(frame, FRAME_KEYS), (frame["predicate"], PREDICATE_KEYS)]
    pieces += [(argument, ARGUMENT_KEYS) for argument in frame.get("arguments") or ()]
    return any(piece.keys() - known or ("start" in piece and not placed) for piece, known in pieces)
