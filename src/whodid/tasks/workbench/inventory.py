"""The roles and rolesets that a project's annotators choose from.

A role has a `name`, a `meaning` and a `key`. A roleset has an `id`, a `gloss`, `words` and `roles`.
"""

import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, Literal

from whodid.core.errors import WhodidError
from whodid.core.limits import check_roles
from whodid.formats.project.database import transaction
from whodid.formats.project.labels import put_setting, setting
from whodid.formats.propbank import Roleset
from whodid.formats.roleset_table import roleset_of
from whodid.roles.rolesets import Rolesets
from whodid.runtime.paths import FilePath
from whodid.tasks.workbench.errors import ConflictError

Json = dict[str, Any]
Table = Literal["roles", "rolesets"]

_NAME_FIELD = {"roles": "name", "rolesets": "id"}
_USUAL_ROLES = (
    *(f"ARG{number}" for number in range(4)),
    *(f"ARGM-{function}" for function in ("TMP", "LOC", "MNR", "NEG", "ADV")),
)
_FIRST_KEYS = "123456789"
_MOST_SHOWN = 40
_USED_ROLES = """SELECT json_extract(argument.value, '$.role') AS role
    FROM labels, json_each(line, '$.frames') AS frame,
        json_each(frame.value, '$.arguments') AS argument
    GROUP BY role ORDER BY count(*) DESC, role"""


def inventory_of(project: FilePath) -> Json:
    with transaction(project) as db:
        return {table: setting(db, table) or [] for table in _NAME_FIELD}


def adopt_roles(project: FilePath, model_roles: Sequence[str]) -> None:
    """Add the roles of the labels and of the model to the end of the project's list.

    Each is added only once, so a role that an annotator has removed stays out.
    """
    with transaction(project, writes=True) as db:
        found = [*(role for (role,) in db.execute(_USED_ROLES)), *model_roles]
        roles, adopted = setting(db, "roles"), setting(db, "roles adopted")
        if adopted is None:  # a list that someone has written already leaves out roles on purpose
            adopted = [] if roles is None else list(model_roles)
        if roles is None and (not found or set(found) & set(_USUAL_ROLES)):
            found = [*_USUAL_ROLES, *found]
        known = {*adopted, *(role["name"] for role in roles or ())}
        meanings = Rolesets(())
        new = [
            {"name": name, "meaning": meanings.description(None, name) or ""}
            for name in dict.fromkeys(found)
            if name not in known
        ]
        put_setting(db, "roles", _with_keys([*(roles or ()), *new]))
        put_setting(db, "roles adopted", sorted({*known, *found}))


def _with_keys(roles: list[Json]) -> list[Json]:
    """Give each new role a free digit while there is one. Of two with one key, the first has it."""
    free = (key for key in _FIRST_KEYS if all(role.get("key") != key for role in roles))
    keyed: list[Json] = []
    for role in roles:
        key = role["key"] if "key" in role else next(free, "")
        is_taken = any(earlier["key"] == key for earlier in keyed)
        keyed.append(role | {"key": "" if is_taken else key})
    return keyed


def change_row(
    project: FilePath, table: Table, before: Json | None, after: Json | None, position: int | None
) -> None:
    """Add a row (with no `before`), remove one (with no `after`), or change some of its fields.

    A change that has been made already does nothing, so a page may send it again.
    """
    field = _NAME_FIELD[table]
    with transaction(project, writes=True) as db:
        rows = setting(db, table) or []
        stored = next((row for row in rows if before and row[field] == before[field]), None)
        is_made_already = after in rows and stored in (None, after)
        if after is None:
            rows = [row for row in rows if row is not stored]
        elif not is_made_already:
            if before is None or before[field] != after[field]:
                _check_name(table, after[field], [row[field] for row in rows])
            if before is None:
                stored = dict.fromkeys(after, "")
                rows.insert(len(rows) if position is None else position, stored)
            _update(rows, stored, before, after)
        put_setting(db, table, rows)


def _update(rows: list[Json], stored: Json | None, before: Json | None, after: Json) -> None:
    """Write the fields that differ. A role that had the new key gets this role's old one."""
    changes = {name: value for name, value in after.items() if not before or before[name] != value}
    was_overtaken = (
        before
        and stored
        and any(stored[name] not in (before[name], after[name]) for name in changes)
    )
    if stored is None or was_overtaken:
        raise ConflictError("this row was changed in another tab", "Look at it again")
    for row in rows:
        if changes.get("key") and row["key"] == changes["key"]:
            row["key"] = stored["key"]
    stored.update(changes)


def _check_name(table: Table, name: str, others: list[str]) -> None:
    if name in others:
        raise WhodidError(f"{name} is in the list already", "Choose another name")
    if table == "rolesets":
        if not roleset_of(name, "", "", {}):
            raise WhodidError("an id is a word, a dot and a number", "Write it like climb.01")
    elif not re.fullmatch(r"[^\s|()\[\]]+", name):
        example = "-".join(re.findall(r"[^\s|()\[\]]+", name)) or "Agent"
        cause = "a role needs a name without spaces, brackets or |, which corpus files cannot hold"
        raise WhodidError(cause, f"Write it like {example}")
    else:
        check_roles([*others, name])


def matching(rolesets: Rolesets, word: str, query: str) -> list[Json]:
    """Return the roleset whose id was typed, the word's rolesets, and any that match the query."""
    exact = [query.strip()] if query.strip() in rolesets else []
    query = query.casefold().strip()

    def fits(roleset: Roleset) -> bool:
        aliases = " ".join(alias.text for alias in roleset.aliases)
        return query in f"{roleset.id} {roleset.name} {aliases}".casefold()

    of_word = (sense for sense in rolesets.senses(word) if fits(rolesets[sense]))
    shows_others = query or len(rolesets) <= _MOST_SHOWN
    others = (roleset.id for roleset in rolesets if fits(roleset)) if shows_others else ()
    found = chain(exact, rolesets.senses(query or word), of_word, islice(others, _MOST_SHOWN))
    return [described(rolesets[sense]) for sense in dict.fromkeys(found)]


def described(roleset: Roleset) -> Json:
    roles = {role.number: role.description for role in roleset.roles if role.number != "M"}
    return {"id": roleset.id, "gloss": roleset.name, "roles": roles}
