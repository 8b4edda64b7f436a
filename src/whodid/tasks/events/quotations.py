"""Following a quotation from one sentence to the next.

The rules of status read one sentence at a time, so they find no sign of a quotation in the second
of these: 'Bo said: "We paid. Acme signed. It is over."'
"""

import re
from dataclasses import dataclass

from whodid.core.sentence import Sentence
from whodid.roles.status import Reading
from whodid.tasks.events.columns import Row

_MARK = re.compile(r"""(?P<opening>“|(?<![^\s(\[])"(?=\S))|["”]""")
_LONGEST = 8  # sentences, after which a quotation is taken to have lost its closing mark


@dataclass
class Quotation:
    """Reads a stream's sentences in order, and completes the rows of each that begins in quotes."""

    _before: Sentence | None = None
    _length: int = 0  # sentences that the open quotation has run through, or 0 if none is open
    _speaker: str | None = None
    # In the present sentence, the words before this index belong to a quotation that began earlier.
    _reach: int = 0
    _speaker_of_reach: str | None = None

    def read(self, sentence: Sentence, readings: dict[int, Reading]) -> None:
        is_inside = 0 < self._length < _LONGEST and self._is_in_same_paragraph(sentence)
        self._before, text = sentence, sentence.text or ""
        self._speaker_of_reach = self._speaker if is_inside else None
        if '"' not in text and "“" not in text and "”" not in text:
            self._reach = len(sentence.words) if is_inside else 0
            self._length = self._length + 1 if is_inside else 0
            return
        marks = list(_MARK.finditer(text))
        places = [at for at, word in enumerate(sentence.words) if word in ('"', "“", "”")]
        self._reach = places[0] if is_inside and places and not marks[0]["opening"] else 0
        self._length, self._speaker = int(bool(places and marks[-1]["opening"])), None
        if self._length:
            inside = (readings[at].according_to for at in sorted(readings) if at > places[-1])
            speaker = next((span for span in inside if span and span[1] <= places[-1]), None)
            self._speaker = speaker and sentence.text_of(speaker)

    def complete(self, row: Row, index: int) -> None:
        """Make a fact in the quotation a report, and name the speaker if the row has none."""
        if index < self._reach:
            row["status"] = "reported" if row["status"] == "fact" else row["status"]
            row["according_to"] = row["according_to"] or self._speaker_of_reach

    def _is_in_same_paragraph(self, sentence: Sentence) -> bool:
        before = self._before
        if before is None or before.end is None or sentence.start is None:
            return False
        return before.document == sentence.document and 0 <= sentence.start - before.end <= 1
