"""Which roles of a roleset stand as the subject and the object of its verb.

The table, `linking.tsv`, is learnt from labelled sentences by `tools/rebuild/linking.py`.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from whodid.formats.propbank import Roleset

FILE = Path(__file__).with_name("linking.tsv")
# A role with one of these function tags is a complement, as in "became king" and "rose 5%".
NO_OBJECT_FUNCTIONS = frozenset({"PRD", "EXT", "TMP"})


class Linking(NamedTuple):
    """A roleset's roles by their place in an active sentence, each in order of preference."""

    subjects: tuple[str, ...]  # of a verb with an object: the person who cuts, or else the knife
    objects: tuple[str, ...]
    intransitive_subjects: tuple[str, ...]  # "the window" in "The window broke"


GENERAL = Linking(("ARG0",), ("ARG1",), ("ARG0", "ARG1"))


def linking_of(roleset: Roleset | None) -> Linking:
    """Return what the table has for a roleset, or else what its roles suggest."""
    if roleset is None:
        return GENERAL
    roles, linking = _table().get(roleset.id, ("", None))
    is_same_roleset = roles == role_numbers(roleset)  # a user may have redefined the id
    return linking if linking is not None and is_same_roleset else default_linking(roleset)


def default_linking(roleset: Roleset) -> Linking:
    """Take the lowest role for the subject and the next for the object, as PropBank mostly does.

    A user who tags `ARG0` as a goal or a source wants it in that column, so it is no subject.
    """
    numbered = sorted(role for role in roleset.roles if role.number.isdecimal())
    if not numbered:
        return GENERAL
    subject, *others = numbered
    objects = [role for role in others[:1] if role.function not in NO_OBJECT_FUNCTIONS]
    if subject.number == "0":
        objects = others[:1]
    is_tagged_otherwise = subject.number == "0" and subject.function in ("GOL", "DIR")
    subjects = () if is_tagged_otherwise else (f"ARG{subject.number}",)
    return Linking(subjects, tuple(f"ARG{role.number}" for role in objects), subjects)


def role_numbers(roleset: Roleset) -> str:
    return "".join(sorted(role.number for role in roleset.roles if role.number != "M"))


@cache
def _table() -> dict[str, tuple[str, Linking]]:
    """Read each roleset's role numbers and linking."""
    table = {}
    for line in FILE.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            sense, roles, *places = line.split("\t")
            table[sense] = roles, Linking(*map(_roles, places))
    return table


@cache
def _roles(numbers: str) -> tuple[str, ...]:
    return tuple(f"ARG{number}" for number in numbers)
