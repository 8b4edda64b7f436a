"""An error analysis as a page: a bar for each row, which opens onto the frames behind it."""

from collections.abc import Iterator

from whodid.core.sentence import Frame
from whodid.formats.display import printable, whole_text
from whodid.formats.html.page import direction, frame_row, page, styled, tag
from whodid.metrics.errors import Case, ErrorAnalysis

_MOST_CASES = 200  # for each row


def error_page(analysis: ErrorAnalysis) -> Iterator[str]:
    return page(styled(_sections(analysis)))


def _sections(analysis: ErrorAnalysis) -> Iterator[str]:
    figures, cases = analysis.to_dict(), analysis.cases
    yield "<h1>Errors</h1><p>Open a row to read the frames behind it.</p>"
    yield "<h2>F1 after each kind of error is corrected, in turn</h2>"
    for own in figures["oracle"]:
        value = f"{own['f1']:.1f}" + (f" ({own['count']:,} errors)" if own["count"] else "")
        yield from _row(own["fix"], own["f1"], value, cases.get(own["fix"], []))
    yield "<h2>F1 by words from the predicate</h2>"
    for own in figures["by_distance"]:
        value = f"{own['f1']:.1f} (of {own['gold']:,})"
        yield from _row(own["distance"], own["f1"], value, cases.get(own["distance"], []))
    yield "<h2>Roles that are taken for others</h2>" if figures["confusions"] else ""
    for own in figures["confusions"]:
        share, pair = (
            100 * own["count"] / figures["confusions"][0]["count"],
            (own["gold"], own["system"]),
        )
        yield from _row(" as ".join(pair), share, f"{own['count']:,}", cases[pair])


def _row(name: str, percent: float, value: str, cases: list[Case]) -> Iterator[str]:
    bar = f'<span class="bar"><span style="width: {percent:.1f}%"></span></span>'
    title = tag("b", "name", printable(name))
    yield f'<details class="errors"><summary>{title}{bar}{value}</summary>'
    yield from map(_case, cases[:_MOST_CASES])
    if len(cases) > _MOST_CASES:
        yield tag(
            "p", "note", f"{len(cases) - _MOST_CASES:,} more are listed by number in the JSON."
        )
    yield "</details>\n"


def _case(case: Case) -> str:
    def side(name: str, frame: Frame | None) -> str:
        if frame is None:
            return f"<div>{tag('p', 'note', f'{name}: no frame')}</div>"
        row = frame_row(case.sentence, frame)
        return f"<div>{tag('p', 'note', name)}{row}</div>"

    return (
        f'<section dir="{direction(case.sentence)}">'
        + tag("p", "document", f"Sentence {case.number}")
        + tag("p", "text", whole_text(case.sentence))
        + f'<div class="sides">{side("Gold", case.gold)}{side("System", case.system)}</div>'
        + "</section>\n"
    )
