"""Links between clauses that punctuation shows and frames often leave out."""

from collections.abc import Sequence

from whodid.roles.status.clauses import Clause, frameless
from whodid.roles.status.verbs import verb_group
from whodid.text.marks import before_mark

_RULINGS = frozenset({"prohibited", "forbidden", "banned", "permitted", "allowed"})


def link_speech(words: Sequence[str], clauses: Sequence[Clause]) -> None:
    """In "It broke, he said", make what stands apart the complement of the verb of speech."""
    roots = [clause for clause in clauses if clause.link == "root"]
    tag = next((clause for clause in roots if _is_speech_tag(words, clause)), None)
    if tag is None:
        return
    has_complement = any(part.is_core and part.role != "ARG0" for part in tag.parts)
    for clause in roots:
        is_said = clause.index < tag.index or not has_complement
        if is_said and clause.form == "that" and tag not in (clause, clause.follows):
            clause.governor, clause.link = tag, "that"


def _is_speech_tag(words: Sequence[str], clause: Clause) -> bool:
    """Whether a clause is a bare "he said" that a comma sets off from what was said."""
    signature = clause.entry.get(("that", ""))
    if not signature or not signature.has_speaker or clause.form == "noun" or clause.follows:
        return False
    roles = {part.role for part in clause.parts if part.is_core and part.start > clause.index}
    has_speaker = any(part.role == "ARG0" for part in clause.parts)
    is_set_off = clause.start > 0 and words[clause.start - 1] in (",", "”", '"')
    return has_speaker and is_set_off and roles <= {"ARG0"} and signature.affirmed != "denied"


def link_items(words: Sequence[str], clauses: list[Clause]) -> None:
    """In "The following are banned: smoking; drinking", hang the items from the last verb."""
    if ":" not in words:
        return
    colon = len(words) - 1 - words[::-1].index(":")
    leads = [
        clause
        for clause in clauses
        if clause.index < colon and clause.link != "modifier"
        if clause.form != "noun" or (clause.link == "noun" and _embeds_nouns(clause))
    ]
    ruling = next((at for at in range(colon) if words[at] in _RULINGS), None)
    if ruling is not None and all(clause.index != ruling for clause in clauses):
        leads = [frameless(words, ruling)]  # the heading "Prohibited uses:"
        clauses += leads
    elif ruling is not None:
        leads = [clause for clause in clauses if clause.index == ruling]
    lead = max(leads, key=lambda clause: clause.index, default=None)
    group = verb_group(words, colon + 1, (), {}, {}) if colon + 1 < len(words) else None
    for clause in clauses:
        if clause.index < colon or clause.group.is_tensed or clause.group.start < colon:
            continue
        if clause.follows and clause.follows.index < colon:
            clause.follows = None
        start = before_mark(words, clause.start)
        start -= words[start - 1] in ("and", "or")
        opens_item = words[start - 1] in (":", ";") and clause.follows is None
        has_subject = clause.form == "that" and clause.subject and clause.subject.start > colon
        if (opens_item and not has_subject) or (clause.follows and clause.follows.link == "item"):
            if group and (group.modal or group.has_to) and clause.follows is None:
                clause.group, clause.form = group, "to" if group.has_to else "that"
            if lead and not (group and group.modal):
                clause.governor, clause.link = lead, "item"


def _embeds_nouns(clause: Clause) -> bool:
    return any(kind in ("to", "ing", "noun") for kind, _ in clause.entry)
