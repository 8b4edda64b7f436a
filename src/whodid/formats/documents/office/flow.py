"""Gather a word processor's runs of text into passages."""

from collections.abc import Iterator

from whodid.formats.documents.passages import Passage
from whodid.formats.documents.raised import raised_text
from whodid.runtime.omissions import Omissions

# A run's effect is None for plain text, RAISED, or the name under which it is left out.
RAISED = "raised"
DEEPEST_LEVEL = 8  # Word and RTF lists have no deeper level.


def stronger(outer: str | None, inner: str | None) -> str | None:
    """Combine two effects. Text that is left out stays so, even where it is raised."""
    return (inner or outer) if outer in (None, RAISED) else outer


class Flow:
    """A stream of paragraphs: the body of a document, a footnote or a text box.

    A text box comes after the paragraph or list that it is anchored in, and footnotes come last.
    So neither cuts a sentence in two, nor parts a list from its lead-in.
    """

    def __init__(self, left_out: Omissions) -> None:
        self.left_out = left_out
        self._text: list[str] = []
        self._raised = ""  # Several runs may make up one raised text.
        self._last_effect: str | None = None
        self._finished: list[Passage] = []
        self._boxes: list[Passage] = []  # anchored in the paragraph that is being read
        self._waiting_boxes: list[Passage] = []
        self._notes: list[Passage] = []
        self._open_lists: dict[str, int] = {}  # the depth of each one's level 0, outermost first
        self._lead_in_depth: int | None = None

    def add(self, text: str, effect: str | None = None) -> None:
        if effect == RAISED:
            self._raised += text
        elif effect is None:
            self._end_raised()
            self._text.append(text)
        elif not text.strip():
            return
        elif effect != self._last_effect:
            self.left_out.add(effect)
        self._last_effect = effect

    def add_box(self, box: "Flow") -> None:
        self._boxes += box.close()

    def add_note(self, note: "Flow") -> None:
        self._notes += note.close()

    def end_paragraph(self, list_id: str | None = None, level: int = 0) -> None:
        """End a paragraph, which may be an item of a list. A list's levels count from 0."""
        self._end_raised()
        text = "".join(self._text).replace("\t", " ").strip()
        self._text.clear()
        if text:
            depth = self._depth(list_id, level)
            if not depth:
                self._release_boxes()
            self._finished.append(Passage(text, depth=depth))
            self._lead_in_depth = depth if text.endswith(":") else None
        self._waiting_boxes += self._boxes
        self._boxes.clear()

    def finished(self) -> Iterator[Passage]:
        """Remove and return the passages that are complete so far."""
        passages, self._finished = self._finished, []
        return iter(passages)

    def close(self) -> list[Passage]:
        """End the flow, and return all the remaining passages."""
        self.end_paragraph()
        self._release_boxes()
        return [*self.finished(), *self._notes]

    def _release_boxes(self) -> None:
        self._finished += self._waiting_boxes
        self._waiting_boxes.clear()

    def _end_raised(self) -> None:
        if self._raised:
            self._text.append(raised_text(self._raised, "".join(self._text[-8:])))
            self._raised = ""

    def _depth(self, list_id: str | None, level: int) -> int:
        """Work out an item's depth. Bullets under a numbered clause are a list of their own."""
        if list_id is None:
            self._open_lists.clear()
            return 0
        if list_id in self._open_lists:
            while next(reversed(self._open_lists)) != list_id:
                self._open_lists.popitem()
        elif self._lead_in_depth:
            self._open_lists[list_id] = max(1, self._lead_in_depth + 1 - level)
        else:
            self._open_lists = {list_id: 1}
        return self._open_lists[list_id] + level
