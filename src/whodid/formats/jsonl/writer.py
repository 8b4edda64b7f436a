"""Writing JSON Lines."""

import json
from collections.abc import Iterable, Iterator

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame, Sentence
from whodid.formats.base import Output
from whodid.formats.jsonl.line import Json
from whodid.formats.jsonl.reader import (
    ARGUMENT_KEYS,
    FILE_OFFSETS,
    FOUND_IN,
    FRAME_KEYS,
    PREDICATE_KEYS,
    SENTENCE_KEYS,
    WITH_LEAD_IN,
    Leftovers,
)
from whodid.formats.losses import lost_columns
from whodid.formats.penn.brackets import bracketed


def write_jsonl(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    for sentence in sentences:
        out.drop(*lost_columns(sentence))
        if sentence.phrases is not None and "phrases" in (sentence.extra or ()):
            out.drop("the input's own key 'phrases'")
        yield as_json(line_of(sentence), sentence) + "\n"


def as_json(value: Json, sentence: Sentence) -> str:
    try:
        return _encode(value)
    except (TypeError, ValueError, RecursionError) as error:
        raise WhodidError(
            f"this sentence cannot be written as JSON ({error})",
            "Keep to strings, finite numbers, lists and dictionaries",
            sentence.place,
        ) from None


def _plain(value: object) -> object:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


_encode = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, allow_nan=False, default=_plain
).encode


def line_of(sentence: Sentence) -> Json:
    line = dict(sentence.extra or {})
    numbered = line.pop("document", None)
    line |= _values(sentence, SENTENCE_KEYS)
    if numbered is not None and str(numbered) == sentence.document:
        line["document"] = numbered
    if sentence._keeps_place and sentence.place is not None:
        line[FOUND_IN] = _values(sentence.place, ("file", "page", "line"))
    if sentence._shown is not None:
        line[FILE_OFFSETS] = sentence.offsets
    if sentence.entities is not None:
        line["entities"] = sentence.entities
    if sentence.phrases is not None:
        line["phrases"] = bracketed(sentence)
    kept = sentence._source.frames if isinstance(sentence._source, Leftovers) else []
    old = {frame["predicate"]["index"]: frame for frame in kept}
    if sentence.frames is not None:
        line["frames"] = [_frame(f, old.get(f.predicate.index, {})) for f in sentence.frames]
    elif "verbs" in line:
        line["frames"] = None  # Without this, the user's key `verbs` would be read back as frames.
    if sentence.with_lead_in is not None:
        line[WITH_LEAD_IN] = line_of(sentence.with_lead_in)
    return line


def _frame(frame: Frame, old: Json) -> Json:
    """Convert a frame to JSON, keeping unknown keys on its predicate and unchanged arguments."""
    predicate = _values(frame.predicate, PREDICATE_KEYS)
    if not frame.predicate.particles:
        predicate.pop("particles", None)
    arguments = [_values(argument, ARGUMENT_KEYS) for argument in frame.arguments]
    values: Json = {"predicate": predicate, "arguments": arguments}
    if frame.partial or frame.no_role:
        values |= {key: value for key in ("partial", "no_role") if (value := getattr(frame, key))}
    if not old:
        return values
    values["predicate"] = _with_old_keys(predicate, PREDICATE_KEYS, old.get("predicate", {}))
    candidates = list(old.get("arguments") or ())
    for k, argument in enumerate(frame.arguments):
        identity = [argument.role, argument.head, argument.span and list(argument.span)]
        same = [
            c for c in candidates if [c.get(key) for key in ("role", "head", "span")] == identity
        ]
        if same:
            candidates.remove(same[0])
            arguments[k] = _with_old_keys(arguments[k], ARGUMENT_KEYS, same[0])
    return values | {key: value for key, value in old.items() if key not in FRAME_KEYS}


def _with_old_keys(values: Json, known: Iterable[str], old: Json) -> Json:
    """Add to a predicate's or an argument's values what only the line that it came from had."""
    if "start" not in values and "start" in old:
        values |= {key: old[key] for key in ("text", "start", "end") if key in old}
        values = {key: values[key] for key in known if key in values}
    return values | {key: value for key, value in old.items() if key not in known}


def _values(owner: object, keys: Iterable[str]) -> Json:
    return {
        key: value
        for key in keys
        if (value := getattr(owner, key)) is not None and value is not False
    }
