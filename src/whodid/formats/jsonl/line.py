"""Decoding a line of JSON strictly, without repeated keys, infinities or lone surrogates."""

import json
import math
from collections import Counter
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.limits import DEEPEST_JSON

Json = dict[str, Any]

_REMEDY = 'Write each sentence as one object on one line: {"words": ["Owls", "hunt"]}'


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _unique(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = dict(pairs)
    if len(found) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} appears twice")
    return found


_decode = json.JSONDecoder(
    object_pairs_hook=_unique, parse_float=_finite, parse_constant=_finite
).decode


def json_object(line: str, place: Place) -> Json:
    if type(value := json_value(line, place)) is not dict:
        raise WhodidError("this line is not a JSON object", _REMEDY, place)
    return value


def json_value(line: str, place: Place) -> Any:
    try:
        value = _decode(line)
        if line.count("[") + line.count("{") > DEEPEST_JSON and _is_too_deep(value):
            raise RecursionError
        if "\\ud" in line or "\\uD" in line:
            json.dumps(value, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise WhodidError(
            "a \\u escape is half of a surrogate pair", "Complete it or remove it", place
        ) from None
    except json.JSONDecodeError as error:
        cause = f"this line is not JSON ({error.msg}: column {error.colno})"
        at = Place(place.file, place.line and place.line + error.lineno - 1)
        raise WhodidError(cause, _REMEDY, at) from None
    except RecursionError:
        cause = f"this line's JSON is nested past the limit of {DEEPEST_JSON} levels"
        raise WhodidError(cause, "Flatten it", place) from None
    except ValueError as error:
        raise WhodidError(f"this line's JSON is unusable ({error})", _REMEDY, place) from None
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value] if type(value) in (dict, list) else []
    for _ in range(DEEPEST_JSON):
        holders = [item.values() if type(item) is dict else item for item in level]
        level = [item for held in holders for item in held if type(item) in (dict, list)]
        if not level:
            return False
    return True
