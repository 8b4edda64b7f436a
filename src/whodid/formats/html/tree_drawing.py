"""Drawing a dependency tree in SVG, as arcs over the words."""

import unicodedata
from collections.abc import Sequence
from html import escape

from whodid.core.sentence import Sentence
from whodid.formats.display import printable

# These sizes are in pixels. The font is unknown, so a letter's width is a generous guess.
_LETTER, _SMALL_LETTER, _PADDING, _LEVEL, _LINE = 8.5, 6.2, 18, 20, 17


def draw_tree(sentence: Sentence, heads: Sequence[int | None], *, mirrored: bool) -> str:
    blank = ("",) * len(heads)
    words, tags, relations = (
        [printable(value) for value in layer or blank]
        for layer in (sentence.words, sentence.tags, sentence.relations)
    )
    centres, width = _centres(words, tags, relations, heads)
    if mirrored:
        centres = [width - centre for centre in centres]
    levels = _levels(heads)
    base = (max(levels) + 1) * _LEVEL + 8
    parts: list[str] = []
    for word, head in enumerate(heads):
        x = centres[word]
        if head is None:
            path, middle, top = f"M{x} 14V{base}", x, 14
        else:
            source = centres[head] + (6 if x > centres[head] else -6)
            middle, top = (source + x) // 2, base - levels[word] * _LEVEL + 4
            bend = 6 if x > source else -6
            path = f"M{source} {base}V{top + 6}q0 -6 {bend} -6H{x - bend}q{bend} 0 {bend} 6V{base}"
        parts += (
            f'<path d="{path}m-3 -5l3 5l3 -5"/>',
            _text("small", middle, top - 3, relations[word]),
            _text("word", x, base + _LINE, words[word]),
            _text("small", x, base + 2 * _LINE - 2, tags[word]),
        )
    height = base + (2 if sentence.tags else 1) * _LINE + 6
    return f'<svg width="{width}" height="{height}">{"".join(parts)}</svg>'


def _text(kind: str, x: int, y: int, text: str) -> str:
    return f'<text class="{kind}" x="{x}" y="{y}">{escape(text)}</text>' if text else ""


def _cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _centres(
    words: list[str], tags: list[str], relations: list[str], heads: Sequence[int | None]
) -> tuple[list[int], int]:
    """Return each word's centre and the total width, leaving room for the arcs' labels."""
    centres: list[int] = []
    edge = 0
    for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
        half = round(max(_cells(word) * _LETTER, _cells(tag) * _SMALL_LETTER) + _PADDING) // 2
        centre = edge + half
        for dependent, head in ((index, index - 1), (index - 1, index)):
            if index and heads[dependent] == head:
                label = round(_cells(relations[dependent]) * _SMALL_LETTER)
                centre = max(centre, centres[-1] + label + _PADDING)
        centres.append(centre)
        edge = centre + half
    return centres, edge


def _levels(heads: Sequence[int | None]) -> list[int]:
    """Return the level of each word's arc, which is one above the shorter arcs it overlaps."""
    levels, over_gap = [0] * len(heads), [0] * len(heads)
    arcs = [(abs(head - word), word, head) for word, head in enumerate(heads) if head is not None]
    for length, word, head in sorted(arcs):
        gaps = slice(min(word, head), max(word, head))
        levels[word] = max(over_gap[gaps]) + 1
        over_gap[gaps] = [levels[word]] * length
    return levels
