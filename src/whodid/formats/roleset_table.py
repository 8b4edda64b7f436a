"""Reading rolesets from a user's spreadsheet, one per row."""

import re

from whodid.core.errors import Place, WhodidError
from whodid.core.spelling import standard_role
from whodid.formats.base import Input
from whodid.formats.documents.columns import plain_name
from whodid.formats.documents.separated import read_separated
from whodid.formats.documents.workbooks.sheets import read_workbook
from whodid.formats.propbank import Alias, Role, Roleset
from whodid.runtime.paths import FilePath

ENDINGS = (".csv", ".tsv", ".xlsx")
_ID = re.compile(r"(\S+)\.\w+")
_TAGGED = re.compile(r"(?i)(PAG|PPT|GOL|DIR|LOC|MNR|TMP|CAU|PRP|PRD|EXT|COM|VSP)\s*:\s*(.*)", re.S)
_USUAL_FUNCTIONS = {"0": "PAG", "1": "PPT"}
_REMEDY = "Give the columns roleset, gloss, words, ARG0, ARG1 and so on, with ids like deploy.02"


def read_roleset_table(path: FilePath) -> list[Roleset]:
    file = Input(path)
    file.columns = "roleset", None  # The header is recognized by this name.
    rolesets: dict[str, Roleset] = {}
    read = read_workbook if file.name.lower().endswith(".xlsx") else read_separated
    for place, row, fault, *_ in read(file):
        if fault:
            raise fault
        roleset = _roleset({plain_name(k): str(v or "").strip() for k, v in row.items()}, place)
        if rolesets.setdefault(roleset.id, roleset) is not roleset:
            raise WhodidError(f"{roleset.id} is defined again", "Give it another number", place)
    if not rolesets:
        raise WhodidError("holds no rolesets", _REMEDY, Place(file.name))
    return list(rolesets.values())


def roleset_of(name: str, gloss: str, words: str, roles: dict[str, str]) -> Roleset | None:
    """Build a roleset from what a user typed, or return None if `name` is not a valid id.

    `roles` maps each role's number to its description.
    """
    if not (parts := _ID.fullmatch(name)):
        return None
    lemmas = [*filter(None, map(str.strip, re.split("[,;]", words)))] or [parts[1]]
    aliases = tuple(Alias("_".join(lemma.split()), "v") for lemma in lemmas)
    described = (_role(number, text) for number, text in sorted(roles.items()) if text)
    return Roleset(name, gloss, aliases, tuple(described), is_typed=True)


def _roleset(row: dict[str, str], place: Place) -> Roleset:
    names = {standard_role(name.upper().replace(" ", "")): text for name, text in row.items()}
    roles = {name[3]: text for name, text in names.items() if re.fullmatch(r"ARG\d", name)}
    found = roleset_of(row.get("roleset", ""), row.get("gloss", ""), row.get("words", ""), roles)
    if found is None or not roles:
        cause = "this row has no roleset's id" if roles else "there is no column such as ARG0"
        raise WhodidError(cause, _REMEDY, place)
    return found


def _role(number: str, text: str) -> Role:
    if tagged := _TAGGED.fullmatch(text):
        return Role(number, tagged[1].upper(), tagged[2])
    return Role(number, _USUAL_FUNCTIONS.get(number, ""), text)
