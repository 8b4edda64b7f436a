"""English words and roles that many languages express with endings, or not at all."""

# ruff: noqa: SIM905

from whodid.core.sentence import Frame
from whodid.core.spelling import standard_role
from whodid.core.tags import is_punctuation
from whodid.roles.rolesets import AUXILIARY_SENSES

_FUNCTION_WORDS = frozenset(
    "a an the 's ’s of to in on at by for from with into onto as about than that "
    "be am is are was were been being have has had having do does did will would".split()
)


def is_function_word(word: str) -> bool:
    return word.lower() in _FUNCTION_WORDS or is_punctuation(word)


def is_conjunction(word: str, role: str) -> bool:
    """Return whether this is a conjunction such as "when", which has a role only in English."""
    return word.lower() == "when" and standard_role(role) == "ARGM-TMP"


def is_support(role: str) -> bool:
    """Return whether this role links a light verb and its noun."""
    return standard_role(role) in ("ARGM-LVB", "ARGM-PRR")


def is_auxiliary(frame: Frame) -> bool:
    """Return whether this is an auxiliary, an English PropBank predicate without arguments."""
    return frame.predicate.sense in AUXILIARY_SENSES and not frame.arguments
