"""Frames as a page, or as part of a notebook's page, that needs no script and no network."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files

from whodid.core.sentence import Frame, Sentence
from whodid.formats.base import Output
from whodid.formats.display import Piece, around_head, pieces, printable, stretch, title, whole_text
from whodid.formats.tree_drawing import draw_tree

_PAGE = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Who did what</title>
</head>
<body style="max-width: 64rem; margin: 1.5rem auto; padding: 0 1rem">
"""
_LONGEST_GAP = 8  # words between two pieces; more are elided
_LONGEST_OPEN_TREE = 30  # words; a wider tree starts folded


def write_html(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    yield _PAGE
    yield from fragment(sentences)
    yield "</body>\n</html>\n"


def fragment(sentences: Iterable[Sentence]) -> Iterator[str]:
    style = files("whodid.formats").joinpath("page.css").read_text(encoding="utf-8")
    # The last two classes keep a notebook from reading "$5 or $6" as mathematics.
    yield f'<style>\n{style}</style>\n<div class="whodid tex2jax_ignore mathjax_ignore">\n'
    document = None
    for sentence in sentences:
        if sentence.document not in (None, document):
            yield _tag("h2", "document", printable(sentence.document or "")) + "\n"
        document = sentence.document
        if sentence.words:
            yield _sentence(sentence)
    yield "</div>\n"


def _tag(name: str, kind: str, text: str) -> str:
    return f'<{name} class="{kind}" dir="auto">{escape(text)}</{name}>' if text else ""


def _sentence(sentence: Sentence) -> str:
    text = whole_text(sentence)
    kinds = Counter(map(unicodedata.bidirectional, text))
    direction = "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
    parts = [f'<section dir="{direction}">', f'<p class="text">{escape(text)}</p>']
    parts += (_frame(sentence, frame) for frame in sentence.frames or ())
    if sentence.frames == ():
        parts.append(_tag("p", "note", "No frames"))
    if sentence.heads is not None:
        state = " open" if len(sentence.words) <= _LONGEST_OPEN_TREE else ""
        drawing = draw_tree(sentence, sentence.heads, mirrored=direction == "rtl")
        parts.append(f"<details{state}><summary>Tree</summary><div>{drawing}</div></details>")
    return "\n".join([*parts, "</section>\n"])


def _frame(sentence: Sentence, frame: Frame) -> str:
    ordered = pieces(frame)
    parts: list[str] = []
    reached = ordered[0].span[0]
    for piece in ordered:
        start, end = piece.span
        gap = stretch(sentence, reached, start) if start - reached <= _LONGEST_GAP else "…"
        parts += _tag("span", "gap", gap), _piece(sentence, piece)
        reached = max(reached, end)
    sense = _tag("bdi", "sense", title(frame))
    return f'<div class="frame">{sense}<div class="pieces">{"".join(parts)}</div></div>'


def _piece(sentence: Sentence, piece: Piece) -> str:
    before, head, after = map(escape, around_head(sentence, piece))
    words = f'{before}<u title="head word">{head}</u>{after}' if head else before
    caption = (
        _tag("b", "role", piece.role),
        _tag("span", "description", piece.description),
        _tag("span", "probability", piece.probability),
    )
    return (
        f'<div class="piece {piece.colour}"><div class="words">{words}</div>'
        f'<div class="caption">{" ".join(filter(None, caption))}</div></div>'
    )
