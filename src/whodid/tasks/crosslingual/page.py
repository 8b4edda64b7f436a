"""Drawing both sides of matched sentence pairs as HTML."""

from collections.abc import Iterator, Sequence
from html import escape

from whodid.core.sentence import Sentence
from whodid.formats.display import whole_text
from whodid.formats.html.page import direction, frame_row, missing_piece, styled, tag
from whodid.tasks.crosslingual.matching import FrameMatch, PairMatch
from whodid.tasks.crosslingual.report import ROLE_COLUMNS, Json, filler_text, headline, role_rows

_KEY = (
    "The source is first and the target second. Arguments with the same number are matched; "
    "a dashed box is an argument that this side leaves implicit."
)


def pair_view(pairs: Sequence[PairMatch], figures: Json) -> Iterator[str]:
    """Yield the HTML of some sentence pairs, headed by their summary `figures`."""
    yield from styled([_summary(figures), *(_pair(*each) for each in enumerate(pairs, 1))])


def _summary(figures: Json) -> str:
    rows = [_cells("th", ROLE_COLUMNS), *(_cells("td", r) for r in role_rows(figures["roles"]))]
    return (
        f"<section>{tag('p', 'text', headline(figures))}{tag('p', 'note', _KEY)}"
        f"<details><summary>Role correspondences</summary><table>{''.join(rows)}</table></details>"
        "</section>\n"
    )


def _cells(name: str, texts: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{name}>{escape(text)}</{name}>' for text in texts)}</tr>"


def _pair(number: int, pair: PairMatch) -> str:
    similarity = pair.similarity()
    score = f"frame similarity {similarity.f1:.2f}" if similarity else "no frames to compare"
    rows = [[f'<p class="text">{escape(whole_text(s))}</p>' for s in (pair.source, pair.target)]]
    rows += (
        [_side(match, 0, pair.target, pair.source), _side(match, 1, pair.source, pair.target)]
        for match in pair.frames
    )
    left, right = direction(pair.source), direction(pair.target)
    sides = (
        f'<div class="sides"><div dir="{left}">{source}</div>'
        f'<div dir="{right}">{target}</div></div>'
        for source, target in rows
    )
    heading = tag("h2", "document", f"Pair {number}: {score}")
    return "\n".join([f'<section id="pair-{number}">{heading}', *sides, "</section>\n"])


def _side(match: FrameMatch, side: int, other: Sentence, sentence: Sentence) -> str:
    event = (match.source, match.target)[side]
    if event is None:
        return tag("p", "note", "No matching frame")
    fillers = [((m.source, m.target)[side], (m.target, m.source)[side], m) for m in match.arguments]
    matched = [ours for ours, theirs, _ in fillers if ours and theirs]
    marks = {piece: str(n) for n, filler in enumerate(matched, 1) for piece in filler.pieces}
    missing = [
        missing_piece(theirs.role, filler_text(theirs, other))
        for _, theirs, argument in fillers
        if theirs and argument.implicit
    ]
    return frame_row(sentence, event.frame, marks, missing)
