"""The roles and rolesets that an annotator can choose from."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from whodid.core.errors import WhodidError
from whodid.core.limits import check_roles
from whodid.formats.propbank import Roleset
from whodid.formats.roleset_table import roleset_of
from whodid.roles.rolesets import Rolesets

Json = dict[str, Any]

_USUAL = (
    "ARG0",
    "ARG1",
    "ARG2",
    "ARG3",
    "ARGM-TMP",
    "ARGM-LOC",
    "ARGM-MNR",
    "ARGM-NEG",
    "ARGM-ADV",
)
_MOST_SHOWN = 40


def starting_roles(known: list[str]) -> list[Json]:
    """PropBank's usual ones come first, since they get keys, unless other names are in use."""
    names = [*(name for name in _USUAL if name in known or not known), *known]
    meanings = Rolesets(())
    return [
        {"name": n, "meaning": meanings.description(None, n) or ""} for n in dict.fromkeys(names)
    ]


def check_inventory(roles: list[Json], rolesets: list[Json]) -> None:
    names = [role["name"] for role in roles]
    check_roles(names)
    for name in names:
        if not re.fullmatch(r"[^\s|()\[\]]+", name) or names.count(name) > 1:
            remedy = "Give each role a name of its own, without spaces, brackets or |"
            raise WhodidError(f"{name!r} cannot name a role", remedy)
    ids = [own["id"] for own in rolesets]
    for own in rolesets:
        if not roleset_of(own["id"], "", "", {}) or ids.count(own["id"]) > 1:
            remedy = "Give each roleset an id of its own, such as climb.01"
            raise WhodidError(f"{own['id']!r} cannot name a roleset", remedy)


def matching(rolesets: Rolesets, word: str, query: str) -> list[Json]:
    """Those of the word's lemma, and then any whose id or meaning holds what was typed."""
    query = query.casefold().strip()

    def fits(own: Roleset) -> bool:
        return query in f"{own.id} {own.name} {' '.join(a.text for a in own.aliases)}".casefold()

    def found() -> Iterator[str]:
        own = (
            *rolesets.senses(query or word),
            *(s for s in rolesets.senses(word) if fits(rolesets[s])),
        )
        is_few = len(rolesets) <= _MOST_SHOWN
        others = (each.id for each in rolesets if fits(each)) if query or is_few else ()
        yield from dict.fromkeys(chain(own, islice(others, _MOST_SHOWN)))

    return [described(rolesets[sense]) for sense in found()]


def described(roleset: Roleset) -> Json:
    roles = {role.number: role.description for role in roleset.roles if role.number != "M"}
    return {"id": roleset.id, "gloss": roleset.name, "roles": roles}
