"""Styles, which inherit settings from one another."""

from collections.abc import Mapping

from whodid.formats.documents.left_out import HIDDEN, STRUCK
from whodid.formats.documents.office.flow import RAISED

# The keys are HIDDEN, STRUCK and RAISED, whose values are "on" or "", and those of a list.
Settings = Mapping[str, str]

_LONGEST_CHAIN = 50  # This bounds a chain of inherited styles, which may be a loop.


class Styles:
    def __init__(self) -> None:
        self._defined: dict[str, tuple[str | None, Settings]] = {}
        self._inherited: dict[str | None, Settings] = {}

    def define(self, name: str, parent: str | None, settings: Settings) -> None:
        self._defined[name] = parent, settings

    def settings(self, name: str | None) -> Settings:
        """Return a style's settings, with those that it inherits."""
        if name not in self._inherited:
            found: dict[str, str] = {}
            ancestor = name
            for _ in range(_LONGEST_CHAIN):
                if ancestor is None or ancestor not in self._defined:
                    break
                ancestor, settings = self._defined[ancestor]
                found = {**settings, **found}
            self._inherited[name] = found
        return self._inherited[name]


def effect_of(settings: Settings) -> str | None:
    """Return the effect that the settings have on a run of text."""
    for effect in (HIDDEN, STRUCK, RAISED):
        if settings.get(effect):
            return effect
    return None
