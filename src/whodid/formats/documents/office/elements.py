"""Stream the XML inside an office document, one paragraph or table at a time."""

from collections.abc import Collection, Iterator
from typing import IO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from whodid.core import limits

_BYTES_AT_A_TIME = 1 << 16


def elements_in(stream: IO[bytes], containers: Collection[str] = ()) -> Iterator[Element]:
    """Yield each child of the root, whole. The children of `containers` come one by one too.

    Tags lose their prefixes, so that Strict and Transitional Word files read alike.
    """
    gatherer = _Gatherer(containers)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = gatherer.start, gatherer.end
    parser.CharacterDataHandler = gatherer.text
    parser.EntityDeclHandler = _refuse_entity
    while True:
        chunk = stream.read(_BYTES_AT_A_TIME)
        parser.Parse(chunk, not chunk)
        yield from gatherer.complete
        gatherer.complete.clear()
        if not chunk:
            return


def attribute(element: Element | None, name: str) -> str | None:
    """Return an attribute's value, whatever its prefix."""
    if element is not None:
        for key, value in element.items():
            if key.rpartition(":")[2] == name:
                return value
    return None


def whole_number(text: str | None, most: int) -> int:
    """Read a small count, such as a list's level. What is missing or damaged counts as 0."""
    return min(int(text[:9]), most) if text and text.isdecimal() else 0


def _refuse_entity(name: str, *_: object) -> None:
    raise ValueError(f"it declares the XML entity {name}, which no word processor does")


class _Gatherer:
    def __init__(self, containers: Collection[str]) -> None:
        self.complete: list[Element] = []
        self._containers = containers
        self._builder = TreeBuilder()
        self._depth = 0
        self._open_containers = 0  # The root counts as one.

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        is_outermost = self._depth == self._open_containers
        self._depth += 1
        if self._depth > limits.DEEPEST_XML:
            cause = f"elements are nested past the limit of {limits.DEEPEST_XML} levels"
            raise limits.LimitError(cause, "Save the document as text")
        if is_outermost and (self._depth == 1 or tag in self._containers):
            self._open_containers += 1
        else:
            self._builder.start(tag, attributes)

    def text(self, text: str) -> None:
        if self._depth > self._open_containers:
            self._builder.data(text)

    def end(self, name: str) -> None:
        self._depth -= 1
        if self._depth < self._open_containers:
            self._open_containers -= 1
            return
        element = self._builder.end(name.rpartition(":")[2])
        if self._depth == self._open_containers:
            self.complete.append(element)
            self._builder = TreeBuilder()
