"""Normalizing the different spellings of a role in different PropBanks."""

import re
from functools import lru_cache

CONTINUATION, REFERENCE = "C-", "R-"  # before the role of an argument's further piece or pronoun
PARTICLE = "C-V"

_ROLE = re.compile(
    r"""(?P<link>(?:[RC]-)*)
        (?P<stem>PBArg|ARG|Arg|arg|A)_?
        (?P<slot>[0-9AMm])
        (?:[-_](?P<tag>[A-Za-z]+))?""",
    re.VERBOSE,
)
# Purpose: PNC in the first English and the Finnish PropBank, FIN in AnCora, PRP today.
_RENAMED = {"PNC": "PRP", "FIN": "PRP"}
_ANCORA = "arg"


@lru_cache(maxsize=4096)
def standard_role(role: str) -> str:
    """Return a role as today's English PropBank spells it. Other labels are unchanged.

    AnCora's thematic tag on a numbered role is dropped, since no other spelling has it.

    >>> [standard_role(r) for r in ("A0", "R-AM-TMP", "PBArgM_tmp", "arg1-pat", "Agent")]
    ['ARG0', 'R-ARGM-TMP', 'ARGM-TMP', 'ARG1', 'Agent']
    """
    found = _ROLE.fullmatch(role)
    if found is None:
        return role
    slot, tag = found["slot"].upper(), (found["tag"] or "").upper()
    if slot == "M":
        tag = _RENAMED.get(tag, tag)
    elif found["stem"] == _ANCORA:
        tag = ""
    return f"{found['link']}ARG{slot}{'-' if tag else ''}{tag}"


def spelled_differently(first: str, second: str) -> bool:
    """Return whether two labels are different spellings of the same role.

    Labels that one spelling tells apart (`arg1-pat` and `arg1-tem`) are different roles.
    """
    one, other = _ROLE.fullmatch(first), _ROLE.fullmatch(second)
    if one is None or other is None or standard_role(first) != standard_role(second):
        return False
    return one["stem"] != other["stem"]
