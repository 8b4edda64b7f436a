"""Refuse HTML that would take the parser too long, before it is parsed.

The standard's algorithm searches the open elements at each tag, so its time is quadratic in their
depth. One pass over the tags estimates that depth.
"""

import re
from collections import defaultdict

from whodid.core import limits
from whodid.formats.documents.web import tags

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<raw>script|style|svg)\b.*?(?:</(?P=raw)|\Z)"
    r"|<(?P<slash>/?)(?P<name>[a-z][^\s/<>]*+)(?P<attributes>[^<>]*+)",
    re.IGNORECASE | re.DOTALL,
)
_CELLS = frozenset({"td", "th", "tr", "table"})
_ENDED_BY_NEXT = frozenset({"a", "p", "li", "dt", "dd", "td", "th", "tr", "option", "rp", "rt"})
_CONTAINERS = (*tags.LISTS, "dl", "table")
_ALWAYS_QUICK = 1000  # tags
_MOST_REOPENED = 1_000_000  # elements


class _OpenElements:
    """The elements that the parser would hold open, roughly."""

    def __init__(self) -> None:
        self.stack: list[tuple[str, str]] = []  # each element's name and attributes
        self.unclosed: defaultdict[str, set[str]] = defaultdict(set)  # formatting, by name
        self._depths: defaultdict[str, list[int]] = defaultdict(list)

    def open(self, name: str, attributes: str) -> None:
        if name in _ENDED_BY_NEXT and self._is_in_this_container(name):
            self.close(name)
        self._depths[name].append(len(self.stack))
        self.stack.append((name, attributes))

    def close(self, name: str) -> None:
        if not self._depths[name]:
            if self.unclosed.get(name):
                self.unclosed[name].pop()
            return
        depth = self._depths[name][-1]
        while len(self.stack) > depth:
            inner, attributes = self.stack.pop()
            self._depths[inner].pop()
            if inner != name and inner in tags.FORMATTING:
                self.unclosed[inner].add(attributes)
        if name in _CELLS:
            self.unclosed.clear()

    def _is_in_this_container(self, name: str) -> bool:
        if not self._depths[name]:
            return False
        containers = (self._depths[container] for container in _CONTAINERS)
        return not any(depths and depths[-1] > self._depths[name][-1] for depths in containers)


def check_nesting(source: str) -> None:
    """Raise an error if the elements lie inside one another past the limit."""
    if source.count("<") <= _ALWAYS_QUICK:
        return
    elements, reopened = _OpenElements(), 0
    for _, slash, name, attributes in map(re.Match.groups, _TAG.finditer(source)):
        if name is None or (name := name.lower()) in tags.VOID:
            continue
        if slash:
            elements.close(name)
            continue
        elements.open(name, attributes)
        if elements.unclosed:
            reopened += sum(map(len, elements.unclosed.values()))
        if len(elements.stack) > limits.DEEPEST_HTML or reopened > _MOST_REOPENED + len(source):
            raise limits.LimitError(
                f"the elements that are left open here pass the limit of {limits.DEEPEST_HTML:,}",
                "Look for missing end tags, or save the page as text",
            )
