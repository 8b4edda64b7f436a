"""Other ways to put a question, which bring it nearer to how documents state its answer.

A question is handled here as its words, joined by spaces.
"""

import re
from collections.abc import Iterator

from whodid.roles.rolesets import Rolesets

_AUXILIARY = r"(?i:is|are|am|was|were|does|do|did)"
_MODAL_PHRASES = {
    "must": "has|have|needs?|required|obliged|obligated|supposed",
    "may": "allowed|permitted|entitled",
    "will": "going",
}
_OCCUR = "(?:happen|occur|take place)"
_IS_THE_CAUSE = "(?:was|is) the (?:cause of|reason for)"
_REWORDINGS = (
    (r"(?i)^(?:is it (?:true|correct|the case) that|(?:tell me|do you know) (?:if|whether)) ", ""),
    (
        r"(?i)^who (?:did|does|do) (.+?) (?:say|think|believe|claim|allege) "
        r"(?!(?:that|to|in|of|about|so|it|this)\b)(.+)",
        r"who \2 , according to \1",
    ),
    (r"(?i)^how many times\b", "how often"),
    (r"(?i)^(?:list|name|show|find) (?:me )?(?:everyone|anyone|those) (?:who|that) ", "who "),
    (
        r"(?i)^(?:list|name|show|find) (?:me )?(?:all )?(?:the )?(.+?) (?:that|who|which) ",
        r"which \1 ",
    ),
)
_REPHRASINGS = (
    (r"(?i)^who was (?:convicted|found guilty) of (.+)", r"who was guilty of \1"),
    (r"(?i)^(?:was|were) there (.+?)((?: (?:in|at|on|during) .+)?)$", r"did \1 happen\2"),
    (r"(?i)^what (?:caused|causes|led) (.+) to ([a-z].*)", r"why did \1 \2"),
    (rf"(?i)^what (?:caused|causes|led to|{_IS_THE_CAUSE}) (.+)", r"why did \1 happen"),
    (rf"(?i)^why (?:did (.+) {_OCCUR}$|was there (.+))", r"what caused \1\2"),
    (rf"(?i)^what {_IS_THE_CAUSE} (.+)", r"what caused \1"),
    (r"(?i)^(?:how much|what) did (.+) pay for (.+)", r"how much did \1 buy \2 for"),
    (r"(?i)^how much did (.+) cost$", r"how much was \1 bought for"),
    (r"(?i)^(who|what) failed to (.+)", r"\1 did not \2"),
    (r"(?i)^who is responsible for (\w+ing .+)", r"who must \1"),
)
_WITH_NOUN = re.compile(
    r"(?i)^(?:(?P<who>who) (?:did|made|conducted|performed|carried out)"
    rf"|what (?:caused|led to|{_IS_THE_CAUSE})) (?:the|an?) "
    r"(?P<modifier>(?:\w+ )*?)(?P<noun>\w+)(?: of (?P<thing>.+))?$"
)
_DOER = re.compile(
    r"(?i)^(?P<asking>who|wh(?:at|ich) \w+) (?:is|was|are|were) "
    r"(?:the (?P<noun>\w+[eo]r)s? of (?P<thing>.+)|(?P<owner>.+) 's (?P<owned>\w+[eo]r)s?)$"
)


def in_usual_words(question: str) -> str:
    """Reword what would mislead as it stands, such as "Does Bo have to pay" for "must Bo pay"."""
    for pattern, replacement in _REWORDINGS:
        question = re.sub(pattern, replacement, question)
    for modal, phrases in _MODAL_PHRASES.items():
        ending = rf" (?:{phrases}) to (?=[a-z])(?!the |an? )"
        question, count = re.subn(
            rf"\b{_AUXILIARY}\b(.*?){ending}", rf"{modal}\1 ", question, count=1
        )
        if not count and modal == "must":
            question = re.sub(r" (?:has|have|needs?) to (?=[a-z])", " must ", question, count=1)
    return question


def rephrasings(question: str, rolesets: Rolesets) -> Iterator[str]:
    """Yield the questions to try if this one finds no answer."""
    for pattern, replacement in _REPHRASINGS:
        rephrased, count = re.subn(pattern, replacement, question)
        if count:
            yield rephrased
    if found := _WITH_NOUN.match(question):  # "Who did the inspection of the pump"
        thing = found["thing"] or found["modifier"].strip()
        for verb in _verbs_of_noun(found["noun"].lower(), rolesets) if thing else ():
            yield f"who did {verb} {thing}" if found["who"] else f"why did {thing} {verb}"
    if found := _DOER.match(question):  # "Who is the founder of Acme"
        noun = (found["noun"] or found["owned"]).lower()
        for verb in noun[:-1], noun[:-2], noun[:-3], noun:  # maker, founder, winner, author
            if any("v" in entry.pos for entry in rolesets.entries(verb)):
                yield f"{found['asking']} did {verb} {found['thing'] or found['owner']}"
                return


def _verbs_of_noun(noun: str, rolesets: Rolesets) -> list[str]:
    """Return the verb for a noun's first roleset, such as "fail" for "failure", if it has one."""
    return [entry.sense.rpartition(".")[0] for entry in rolesets.entries(noun)][:1]
