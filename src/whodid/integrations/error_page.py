"""Drawing an error analysis as a page of bars, each of which opens to show its frames."""

from collections.abc import Hashable, Iterator, Mapping

from whodid.core.sentence import Argument, Frame
from whodid.formats.display import printable, whole_text
from whodid.formats.html.page import direction, frame_row, page, styled, tag
from whodid.metrics.errors import Case, ErrorAnalysis

_MOST_CASES = 200  # Each row shows at most this many frames.


def error_page(analysis: ErrorAnalysis) -> Iterator[str]:
    return page(styled(_sections(analysis)))


def _sections(analysis: ErrorAnalysis) -> Iterator[str]:
    figures = analysis.to_dict()
    yield "<h1>Errors</h1><p>Open a row to read the frames behind it. What differs is outlined.</p>"
    yield "<h2>F1 after each kind of error is corrected, in turn</h2>"
    for step in figures["oracle"]:
        count = step["count"]
        errors = "error" if count == 1 else "errors"
        value = f"{step['f1']:.1f}" + (f" ({count:,} {errors})" if count else "")
        yield from _row(analysis, step["fix"], _bar(step["fix"], step["f1"], value))
    yield "<h2>F1 by words from the predicate</h2>"
    for band in figures["by_distance"]:
        value = f"{band['f1']:.1f} (of {band['gold']:,})"
        yield from _row(analysis, band["distance"], _bar(band["distance"], band["f1"], value))
    yield "<h2>Roles that are taken for others</h2>" if figures["confusions"] else ""
    for confusion in figures["confusions"]:
        pair, count = (confusion["gold"], confusion["system"]), confusion["count"]
        share = 100 * count / figures["confusions"][0]["count"]
        yield from _row(analysis, pair, _bar(" as ".join(pair), share, f"{count:,}"))


def _bar(name: str, percent: float, value: str) -> str:
    bar = f'<span class="bar"><span style="width: {percent:.1f}%"></span></span>'
    return tag("b", "name", printable(name)) + bar + value


def _row(analysis: ErrorAnalysis, key: Hashable, bar: str) -> Iterator[str]:
    """Yield the HTML of a bar, which opens to show its frames if it has any."""
    cases = analysis.cases.get(key, [])
    if not cases:
        yield f'<div class="errors">{bar}</div>\n'
        return
    yield f'<details class="errors"><summary>{bar}</summary>'
    yield from (_case(analysis, case) for case in cases[:_MOST_CASES])
    if (others := len(cases) - _MOST_CASES) > 0:
        yield tag("p", "note", f"{others:,} more are listed by number in the JSON.")
    yield "</details>\n"


def _case(analysis: ErrorAnalysis, case: Case) -> str:
    def side(name: str, frame: Frame | None, marks: Mapping[Argument, str]) -> str:
        if frame is None:
            return f"<div>{tag('p', 'note', f'{name}: no frame')}</div>"
        return f"<div>{tag('p', 'note', name)}{frame_row(case.sentence, frame, marks)}</div>"

    gold_marks, system_marks = analysis.marks(case)
    sides = side("Gold", case.gold, gold_marks) + side("System", case.system, system_marks)
    return (
        f'<section dir="{direction(case.sentence)}">'
        + tag("p", "document", f"Sentence {case.number}")
        + tag("p", "text", whole_text(case.sentence))
        + f'<div class="sides">{sides}</div></section>\n'
    )
