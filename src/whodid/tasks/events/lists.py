"""Splitting a cell such as "a laptop, a drill and two radios" into its items.

A list that could be one name or one phrase stays whole, since a wrong split gives a false row.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, product

from whodid.core.sentence import Span
from whodid.tasks.events.cells import PREPOSITIONS, Cell
from whodid.tasks.events.sorting import SortedEvent
from whodid.tasks.events.wording import Wording

_COLUMNS = ("agent", "patient", "goal", "source")
_MOST_COMBINATIONS = 400  # of several lists' items in one event; a single list is always split
# "Ana or Bo paid" says of neither that they paid. With these statuses, each item is meant.
_STATUSES_THAT_SPLIT_OR = ("negated", "denied", "forbidden", "permitted")
# ruff: noqa: SIM905
_DETERMINERS = frozenset(
    "a an the my your his her its our their this these those some any all no each every several "
    "many other another one two three four five six seven eight nine ten".split()
)
_CLAUSE_WORDS = frozenset(
    "that who whom whose which what when where why how whether if because but not including such "
    "is are was were has have had will would shall should can could may must between".split()
)
_NUMBER_WORDS = frozenset("hundred thousand million half".split())
_AFTER_COMMA_IN_NAME = re.compile(r"(?:inc|ltd|llc|llp|plc|jr|sr|co|corp|\d{4})\.?")
_ITEM_LABEL = re.compile(r"\(?(?:[a-z]|[ivx]+|\d+)\)")
_OPENING, _CLOSING = ("(", "[", "“"), (")", "]", "”")


def split_lists(found: SortedEvent, wording: Wording, status: str | None) -> Iterator[SortedEvent]:
    """Yield the event once for each combination of the items in its cells."""
    conjunctions = ("and", "or", "nor") if status in _STATUSES_THAT_SPLIT_OR else ("and",)
    choices: list[list[Cell]] = []
    combinations = 1
    for cell in found.cells:
        can_split = cell.column in _COLUMNS and "respectively" not in wording.vocabulary
        items = _items(cell, wording, conjunctions) if can_split else [cell]
        if combinations > 1 and combinations * len(items) > _MOST_COMBINATIONS:
            items = [cell]
        combinations *= len(items)
        choices.append(items)
    for cells in product(*choices):
        yield found._replace(cells=cells)


def _items(cell: Cell, wording: Wording, conjunctions: tuple[str, ...]) -> list[Cell]:
    spans = _item_spans(cell.spans[0], wording, conjunctions) if len(cell.spans) == 1 else []
    spans = [_without_lead_words(span, cell.preposition, wording) for span in spans]
    if len(spans) < 2 or not _is_plain_list(spans, wording):
        return [cell]
    texts = map(wording.sentence.text_of, spans)
    return [
        replace(cell, spans=(span,), text=text, whole=f"{cell.preposition} {text}".strip())
        for span, text in zip(spans, texts, strict=True)
    ]


def _item_spans(span: Span, wording: Wording, conjunctions: tuple[str, ...]) -> list[Span]:
    """Cut at commas and conjunctions outside brackets. The last cut must be a conjunction."""
    cuts, depth = [], 0
    for index in range(*span):
        word = wording.words[index]
        depth = max(depth + (word in _OPENING) - (word in _CLOSING), 0)
        is_in_name = word == "," and _AFTER_COMMA_IN_NAME.fullmatch(wording.word(index + 1))
        if depth == 0 and word in (",", ";", "and", "or", "nor") and not is_in_name:
            cuts.append(index)
    joining = {wording.words[cut] for cut in cuts} - {",", ";"}
    if not cuts or wording.words[cuts[-1]] not in conjunctions or not joining <= {*conjunctions}:
        return []
    edges = pairwise([span[0] - 1, *cuts, span[1]])
    return [(before + 1, after) for before, after in edges if before + 1 < after]


def _without_lead_words(span: Span, preposition: str, wording: Wording) -> Span:
    """Leave out an item's label, a "both" or "either", and a repeated preposition."""
    start, end = span
    for length in 3, 2, 1:
        if start + length < end and _ITEM_LABEL.fullmatch(
            "".join(wording.words[start : start + length])
        ):
            start += length
            break
    if start + 1 < end and wording.words[start] in ("both", "either", "neither", preposition):
        start += 1
    return start, end


def _is_plain_list(spans: list[Span], wording: Wording) -> bool:
    """Tell a list of things from clauses, and from a conjunction inside one phrase."""
    items = [wording.words[start:end] for start, end in spans]
    *earlier, before_last, last = items
    if any(item[0] in PREPOSITIONS or item[0] in _CLAUSE_WORDS for item in items):
        return False
    if any(_is_clause(span, wording) for span in spans[:-1]) or _starts_with_verb(
        spans[-1], wording
    ):
        return False
    if before_last[-1] in _NUMBER_WORDS or last[:2] == ["a", "half"] or before_last[-1:] == last:
        return False  # "two hundred and five", "Johnson and Johnson"
    if last[0] in _DETERMINERS or last[0][:1].isdecimal():
        return True
    if any(word in PREPOSITIONS for item in (*earlier, before_last) for word in item):
        return False  # "the sale of cars and trucks", "the Department of Health and Welfare"
    # In "the front and rear doors", the last noun belongs to both items.
    is_name = wording.sentence.words[spans[-2][1] - 1][:1].isupper()
    lacks_noun = len([word for word in before_last if word not in _DETERMINERS]) == 1
    return not (len(last) > 1 and lacks_noun and not before_last[-1].endswith("s") and not is_name)


def _is_clause(span: Span, wording: Wording) -> bool:
    """Tell whether an item holds a verb with its subject or object, or a word of clauses."""
    for index in range(*span):
        frame, word = wording.frames.get(index), wording.words[index]
        if word in _CLAUSE_WORDS:
            return True
        may_be_noun = frame is None or word.removesuffix("s") == frame.predicate.lemma
        is_modifier = index + 1 < span[1] and wording.word(index - 1) in _DETERMINERS
        if frame and frame.arguments and not may_be_noun and not is_modifier:
            return True
    return False


def _starts_with_verb(span: Span, wording: Wording) -> bool:
    """Tell whether the last item shares a subject that stands before it: "sing and dance"."""
    frame = wording.frames.get(span[0])
    return frame is not None and any(a.span and a.span[1] <= span[0] for a in frame.arguments)
