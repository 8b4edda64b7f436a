"""Sorting a page's blocks into reading order.

The page is cut along white space, again and again (the XY cut of Nagy and Seth, 1984). The order in
which the file draws the blocks settles what the white space leaves open.
"""

from collections.abc import Callable
from itertools import accumulate
from operator import attrgetter

from whodid.formats.documents.pdf.blocks import Block

_DEEPEST_CUT = 12


def in_reading_order(blocks: list[Block], depth: int = 0) -> list[Block]:
    if len(blocks) > 1 and depth < _DEEPEST_CUT:
        bands = _with_top_joined(_split(blocks, attrgetter("top"), attrgetter("bottom")))
        for cut in (_sections_as_drawn, _sections_with_columns):
            if len(parts := cut(bands)) > 1:
                break
        else:
            parts = _columns(blocks)
        if len(parts) > 1:
            return [block for part in parts for block in in_reading_order(part, depth + 1)]
    return sorted(blocks, key=_drawn)


def _drawn(block: Block) -> int:
    return block.lines[0].order


def _split(
    blocks: list[Block], start: Callable[[Block], float], end: Callable[[Block], float]
) -> list[list[Block]]:
    """Split blocks at every gap along one axis."""
    parts: list[list[Block]] = []
    reached = 0.0
    for block in sorted(blocks, key=start):
        if not parts or start(block) > reached:
            parts.append([])
            reached = end(block)
        parts[-1].append(block)
        reached = max(reached, end(block))
    return parts


def _columns(blocks: list[Block]) -> list[list[Block]]:
    # A line may stick out into the gutter, so the blocks are taken as a little narrower.
    return _split(blocks, attrgetter("left"), lambda block: block.right - _overhang(block))


def _overhang(block: Block) -> float:
    return 0.08 * (block.right - block.left)


def _with_top_joined(bands: list[list[Block]]) -> list[list[Block]]:
    """Join the top of a right-hand column to the bands below, as where a picture is on its left."""
    left = min(block.left for band in bands for block in band)
    right = max(block.right for band in bands for block in band)
    third = left + (right - left) / 3
    reach_left = [any(block.left <= third for block in band) for band in bands]
    first = reach_left.index(max(reach_left))
    joined = [block for band in bands[: first + 1] for block in band]
    has_prose_above = any(len(block.lines) > 1 for band in bands[:first] for block in band)
    is_in_columns = has_prose_above and len(_columns(joined)) > 1
    return [joined, *bands[first + 1 :]] if is_in_columns else bands


def _sections_as_drawn(bands: list[list[Block]]) -> list[list[Block]]:
    """Cut between bands wherever the file draws all that is above before all that is below."""
    if any(block.is_woven for band in bands for block in band):
        return []
    last_above = accumulate((max(map(_drawn, band)) for band in bands), max)
    first_below = list(accumulate((min(map(_drawn, band)) for band in reversed(bands)), min))[::-1]
    sections = [list(bands[0])]
    for band, above, below in zip(bands[1:], last_above, first_below[1:], strict=False):
        if above < below:
            sections.append([])
        sections[-1] += band
    return sections


def _sections_with_columns(bands: list[list[Block]]) -> list[list[Block]]:
    """Cut between bands, except where a gutter runs on from one into the next."""
    sections: list[list[Block]] = []
    outline: list[Block] = []  # one block for each column of the last section
    for band in bands:
        columns = _columns(outline + band)
        if not sections or len(columns) == 1:
            sections.append([])
            columns = _columns(band)
        sections[-1] += band
        outline = [Block([], part[0].left, max(x.right for x in part)) for part in columns]
    return sections
