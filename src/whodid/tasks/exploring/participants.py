"""Finding participants by their words, and merging the phrases that name the same one."""

import re
import sqlite3
import threading
from collections.abc import Sequence

import numpy as np

from whodid.core.arrays import Bools
from whodid.tasks.questions.words import PLACEHOLDERS, POSSESSIVES
from whodid.tasks.store.database import quoted

NOBODY = 0  # the code of an empty cell, and of a phrase that is no name

_LONGEST_NAME = 6  # words; a longer phrase is usually a clause, such as what someone said
_OPENS_CLAUSE = re.compile(r"(?i)(?:to|that|if|whether|how|what|who|why|where|when) |[\"“‘]")
_ARTICLE_OR_POSSESSIVE = re.compile(r"^(?:the|an?) (?=\S)|['’]s?$")
# Each "we" may be someone else, so counting them together would say what no document does.
_NO_NAMES = (PLACEHOLDERS | POSSESSIVES) | set(
    "i me my we us our you your this that these those who whom which what here there one "  # noqa: SIM905
    "itself himself herself themselves myself yourself ourselves "
    "nothing nobody none everything everyone everybody all both each others".split()
)


def _bare(phrase: str) -> str:
    """Return what "The pump" and "a pump's" have in common."""
    return _ARTICLE_OR_POSSESSIVE.sub("", " ".join(phrase.casefold().split()))


class Participants:
    """The distinct phrases of a store. A phrase's code is its place among them.

    `name_of` gives each phrase's code in `names`, where phrases that differ only in letter case or
    in their article are one. A pronoun or a clause has the name `NOBODY`.
    """

    def __init__(self, phrases: Sequence[str | None]) -> None:
        self.names, self.name_of = [""], np.zeros(len(phrases), np.int32)
        codes = dict.fromkeys(_NO_NAMES, NOBODY)
        for code, phrase in enumerate(phrases):
            if phrase and phrase.count(" ") < _LONGEST_NAME and not _OPENS_CLAUSE.match(phrase):
                self.name_of[code] = name = codes.setdefault(_bare(phrase), len(self.names))
                if name == len(self.names):
                    self.names.append(" ".join(phrase.split()))
        # The store's own index stems its words, and so would take Mary for Marie.
        self._words = sqlite3.connect(":memory:", check_same_thread=False)
        self._lock = threading.Lock()
        with self._words:
            self._words.execute(
                """CREATE VIRTUAL TABLE phrases USING fts5 (
                    text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2'
                )"""
            )
            insert = "INSERT INTO phrases (rowid, text) VALUES (?, ?)"
            self._words.executemany(insert, enumerate(phrases))

    def matching(self, typed: str) -> Bools:
        """Mark the phrases that hold these words. If none does, the last word may be unfinished."""
        words = quoted(_bare(typed).replace("\0", " "))
        marks = np.zeros(len(self.name_of), bool)
        for query in words, f"{words} *":
            with self._lock:  # one string is much faster to fetch than a row for each phrase
                found = self._words.execute("SELECT group_concat(rowid) FROM phrases(?)", (query,))
                (codes,) = found.fetchone()
            if codes:
                marks[np.fromstring(codes, np.int64, sep=",")] = True
                break
        return marks
