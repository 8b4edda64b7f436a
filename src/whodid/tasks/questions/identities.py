"""Answering "Who is the mayor?" from an apposition, as in "Bo, the mayor, resigned"."""

import re
from collections.abc import Iterator

from whodid.tasks.questions.frames import Frame, Mention
from whodid.tasks.questions.search import Search, with_word
from whodid.tasks.questions.statuses import HAPPENED
from whodid.tasks.questions.words import Phrase, phrase_of

_QUESTION = re.compile(r"(?i)(?:who|what) (?:is|was|are|were) (.+)")
_NAME = r"[A-Z][\w.'’&-]*(?: (?:[A-Z][\w.'’&-]*|van|von|de|der|al|bin))*"
_DESCRIPTION = r"(?:an?|the|An?|The|\w+['’]s) [^,]+"
_APPOSITIONS = (
    re.compile(rf"(?P<name>{_NAME}) ?, (?P<description>{_DESCRIPTION})(?:, who.*|,)?"),
    re.compile(rf"(?P<description>{_DESCRIPTION}), (?P<name>{_NAME})(?: ?, who.*|,)?"),
)
_MOST_EVENTS = 60


def identities(question: str, search: Search) -> Iterator[tuple[Frame, str]]:
    """Yield the events that name and describe a participant, with the half that answers."""
    found = _QUESTION.fullmatch(question)
    if found is None or not (asked := phrase_of(found[1])).terms:
        return
    ids = search.ids([with_word(term.word) for term in asked.terms], HAPPENED, _MOST_EVENTS)
    for frame in search.frames(ids):
        for name, description in filter(None, map(_name_and_description, frame.mentions)):
            if _is_same(asked, phrase_of(description)):
                yield frame, name
            elif _is_same(asked, phrase_of(name)):
                yield frame, description


def _name_and_description(mention: Mention) -> tuple[str, str] | None:
    for apposition in _APPOSITIONS:
        if (found := apposition.fullmatch(mention.text)) and " and " not in found["description"]:
            return found["name"], found["description"].strip()
    return None


def _is_same(asked: Phrase, stated: Phrase) -> bool:
    has_same_head = asked.head and stated.head and asked.head.stem == stated.head.stem
    is_other_post = (stated.stems - asked.stems) & {"former", "ex", "deputi", "vice", "assist"}
    return bool(has_same_head and asked.stems <= stated.stems and not is_other_post)
