"""Turn the blocks of a page into passages."""

import re
from collections.abc import Iterable, Iterator

from whodid.formats.documents.left_out import CODE
from whodid.formats.documents.passages import Passage
from whodid.formats.documents.web.anchors import Run, aligned
from whodid.formats.documents.web.blocks import Block
from whodid.runtime.omissions import Omissions

_CODE_SIGN = re.compile(r"[{}\\|]|\w[(\[_]\w|\(\)|;$|[\w ]=|^\s*(?:\$|>>>) | --?[a-z]", re.M)
_SENTENCE_END = re.compile(r"\w[.!?][\"'”’)]?(?:\s|\Z)|[。！？]")
_LETTERS_FOR_A_SIGN = 50  # Prose has fewer signs of code than this.
_WORDS_WITHOUT_A_STOP = 12  # This many words count as prose even without a full stop.


def passages_of(blocks: Iterable[Block], source: str, left_out: Omissions) -> Iterator[Passage]:
    """Give each block's text its offsets in `source`. Preformatted code is left out."""
    for block in blocks:
        if block.context.is_preformatted and not _holds_prose(block.text):
            left_out.add(CODE)
            continue
        passage, reached = Passage(depth=block.context.list_depth), 0
        for run in block.runs:
            reached = _add(passage, run, source, reached)
        yield passage


def _add(passage: Passage, run: Run, source: str, reached: int) -> int:
    """Add a run to a passage, and return the offset at which it ends."""
    if run.start is None:
        is_space = not run.keeps_lines and run.text.isspace()
        if is_space:
            passage.add_collapsed(" ", reached)
        else:
            passage.add(run.text, reached, reached)
        return reached
    for text, start, reached in aligned(run.text, source, run.start):
        is_as_written = reached - start == len(text)
        if not run.keeps_lines and (is_as_written or text.isspace()):
            passage.add_collapsed(text if is_as_written else " ", start)
        else:
            passage.add(text.replace("\xa0", " "), start, None if is_as_written else reached)
    return reached


def _holds_prose(text: str) -> bool:
    """Return whether any paragraph of preformatted text, such as an archived letter, is prose."""
    for paragraph in re.split(r"\n\s*\n", text):
        has_few_signs = len(_CODE_SIGN.findall(paragraph)) * _LETTERS_FOR_A_SIGN < len(paragraph)
        words = sum(word.isalpha() for word in paragraph.split())
        if has_few_signs and (words >= _WORDS_WITHOUT_A_STOP or _SENTENCE_END.search(paragraph)):
            return True
    return False
