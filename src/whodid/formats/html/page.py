"""Drawing frames as a web page or notebook output that needs no script and no network."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from importlib.resources import files

from whodid.core.sentence import Argument, Frame, Sentence
from whodid.formats.base import Output
from whodid.formats.display import (
    Piece,
    absence,
    around_head,
    colour,
    pieces,
    printable,
    stretch,
    title,
    whole_text,
)
from whodid.formats.html.tree_drawing import draw_tree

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
_LONGEST_GAP = 8  # A gap of more words than this between two pieces is shown as an ellipsis.
_LONGEST_OPEN_TREE = 30  # The tree of a sentence with more words than this starts folded.


def write_html(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    return page(fragment(sentences))


def page(body: Iterable[str]) -> Iterator[str]:
    yield _PAGE
    yield from body
    yield "</body>\n</html>\n"


def fragment(sentences: Iterable[Sentence]) -> Iterator[str]:
    return styled(_sections(sentences))


def styled(sections: Iterable[str]) -> Iterator[str]:
    style = files("whodid.formats.html").joinpath("page.css").read_text(encoding="utf-8")
    # The last two classes keep a notebook from reading "$5 or $6" as mathematics.
    yield f'<style>\n{style}</style>\n<div class="whodid tex2jax_ignore mathjax_ignore">\n'
    yield from sections
    yield "</div>\n"


def _sections(sentences: Iterable[Sentence]) -> Iterator[str]:
    document = None
    for sentence in sentences:
        if sentence.document not in (None, document):
            yield tag("h2", "document", printable(sentence.document or "")) + "\n"
        document = sentence.document
        if sentence.words:
            yield _sentence(sentence)


def tag(name: str, kind: str, text: str) -> str:
    return f'<{name} class="{kind}" dir="auto">{escape(text)}</{name}>' if text else ""


def direction(sentence: Sentence) -> str:
    kinds = Counter(map(unicodedata.bidirectional, whole_text(sentence)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _sentence(sentence: Sentence) -> str:
    text_direction = direction(sentence)
    parts = [
        f'<section dir="{text_direction}">',
        f'<p class="text">{escape(whole_text(sentence))}</p>',
    ]
    parts += (frame_row(sentence, frame) for frame in sentence.frames or ())
    if not sentence.frames:
        parts.append(tag("p", "note", absence(sentence)))
    if sentence.heads is not None:
        state = " open" if len(sentence.words) <= _LONGEST_OPEN_TREE else ""
        drawing = draw_tree(sentence, sentence.heads, mirrored=text_direction == "rtl")
        parts.append(f"<details{state}><summary>Tree</summary><div>{drawing}</div></details>")
    return "\n".join([*parts, "</section>\n"])


def frame_row(
    sentence: Sentence,
    frame: Frame,
    marks: Mapping[Argument, str] | None = None,
    missing: Iterable[str] = (),
) -> str:
    """Draw one frame. `marks` label its arguments, and `missing` pieces are drawn first."""
    ordered = pieces(frame, marks)
    parts = list(missing)
    reached = ordered[0].span[0]
    for piece in ordered:
        start, end = piece.span
        gap = stretch(sentence, reached, start) if start - reached <= _LONGEST_GAP else "…"
        parts += tag("span", "gap", gap), _piece(sentence, piece)
        reached = max(reached, end)
    sense = tag("bdi", "sense", title(frame))
    return f'<div class="frame">{sense}<div class="pieces">{"".join(parts)}</div></div>'


def missing_piece(role: str, text: str) -> str:
    """Draw an implicit argument, which the sentence does not express."""
    words = tag("div", "words", f"({text})")
    return _box(f"missing {colour(role)}", words, [tag("b", "role", printable(role)), "implicit"])


def _piece(sentence: Sentence, piece: Piece) -> str:
    before, head, after = map(escape, around_head(sentence, piece))
    words = f'{before}<u title="head word">{head}</u>{after}' if head else before
    caption = (
        tag("span", "mark", piece.mark),
        tag("b", "role", piece.role),
        tag("span", "description", piece.description),
        tag("span", "probability", piece.probability),
    )
    return _box(piece.colour, f'<div class="words">{words}</div>', caption)


def _box(kind: str, words: str, caption: Iterable[str]) -> str:
    return (
        f'<div class="piece {kind}">{words}'
        f'<div class="caption">{" ".join(filter(None, caption))}</div></div>'
    )
