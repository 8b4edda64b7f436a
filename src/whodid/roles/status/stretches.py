"""Stretches of a sentence that bear on all the events in them or beside them.

They are conditions ("if it rains"), sources ("according to Bo"), questions and quotations.
"""

# ruff: noqa: SIM905

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from whodid.core.sentence import Span
from whodid.roles.status.clauses import Clause, Part, innermost
from whodid.roles.status.signatures import entry_of
from whodid.roles.status.verbs import MODALS, TENSED

_CONDITIONS = [
    tuple(phrase.split())
    for phrase in (
        "if, unless, provided that, providing that, provided, assuming, supposing, as long as, "
        "so long as, in case, in the event, on condition, on the condition, "
        "to the extent, where"
    ).split(", ")
]
_FIRST_WORDS = frozenset(phrase[0] for phrase in _CONDITIONS)
# Every condition or source has one of these words, and most sentences have none.
_SIGNS = frozenset(
    "if unless provided providing assuming supposing long case event condition extent where "
    "according".split()
)
_SURE = (("if",), ("unless",), ("provided", "that"), ("in", "the", "event"), ("on", "condition"))
_ASKS_IF = frozenset(
    "know knows knew see check checked determine decide tell sure unclear matter doubt confirm "
    "verify establish disclose reveal".split()
)
# What something is done according to, which is no one's word.
_STANDARDS = frozenset(
    "plan plans schedule instructions procedure procedures terms rules law specification "
    "specifications need needs size type taste directions requirements standards".split()
)
_OPENING_QUOTES, _CLOSING_QUOTES = ("“", '"', "``", "‘"), ("”", '"', "''", "’", "'")
_ELLIPTICAL = frozenset("so not any necessary possible applicable appropriate ever".split())
_DOUBLE_QUOTES = frozenset({"“", "”", '"', "``", "''"})
_JOINTS = frozenset("and but so , : - -- – —".split())
_ASKING_WORDS = frozenset("who what which when where why how".split())
_ASKING_VERBS = MODALS | TENSED
_SUBJECTS = frozenset("i you he she it we they there this that".split())
_STOPS = frozenset({",", ";", ".", "?", "!", ":", ")", "then"})


class Stretches:
    """`condition_of` and `source_of` hold the stretch that each clause depends on, if any."""

    def __init__(self, words: Sequence[str], clauses: Sequence[Clause]) -> None:
        self._words, self._clauses = words, clauses
        self.condition_of: dict[Clause, Span] = {}
        self.source_of: dict[Clause, Span] = {}
        self.is_empty = True
        self.is_supposed = bytearray(len(words))  # for each word, whether it lies in a condition
        self.is_asked = bytearray(len(words))
        self.is_quoted = bytearray(len(words))
        present = set(words)
        inverted = [
            clause
            for clause in clauses
            if words[clause.group.start] in ("had", "should", "were")
            if _is_inverted_condition(words, clause)
        ]
        if inverted or not _SIGNS.isdisjoint(present):
            self.is_empty = False
            self._find_adjuncts(inverted)
        if not _DOUBLE_QUOTES.isdisjoint(present):
            self.is_empty = False
            self._find_quotations()
        if "?" in present or "?" in "".join(words[-2:]):
            self.is_empty = False
            self._find_questions()

    def _find_adjuncts(self, inverted: Sequence[Clause]) -> None:
        words = self._words
        self._parts: dict[int, list[Part]] = {}
        for part in (part for clause in self._clauses for part in clause.parts):
            self._parts.setdefault(part.start, []).append(part)
        self._verbs = sorted(clause.index for clause in self._clauses if clause.form != "noun")
        self._stops = [*(at for at, word in enumerate(words) if word in _STOPS), len(words)]
        starts = sorted({*self._condition_starts(), *(clause.group.start for clause in inverted)})
        conditions = [self._stretch(start, has_verb=True) for start in starts]
        reached = 0
        for start, end in conditions:
            start = max(start, reached)
            reached = max(end, reached)
            self.is_supposed[start:reached] = b"\1" * (reached - start)
        # Nothing depends on "even if it rains" or on "if any".
        self.condition_of = self._attached(
            [
                (start, end)
                for start, end in conditions
                if "even" not in words[max(start - 1, 0) : start + 1]
                and words[end - 1] not in ("any", "if")
            ]
        )
        sources = [
            self._stretch(at, has_verb=False)
            for at in range(len(words) - 2)
            if words[at] == "according" and words[at + 1] == "to"
        ]
        sources = [(a, b) for a, b in sources if b > a + 2 and words[b - 1] not in _STANDARDS]
        self.source_of = {c: (a + 2, b) for c, (a, b) in self._attached(sources).items()}

    def _condition_starts(self) -> Iterator[int]:
        words = self._words
        for at, word in enumerate(words):
            if word not in _FIRST_WORDS:
                continue
            phrase = next((p for p in _CONDITIONS if tuple(words[at : at + len(p)]) == p), None)
            if phrase is None or (word == "if" and not self._is_conditional_if(at)):
                continue
            if word == "where":
                if self._opens_rule(at):
                    yield at
                continue
            if phrase == ("provided", "that") and self._has_subject(at):
                continue  # "the charter provided that"
            start = at - 1 if at and words[at - 1] in ("only", "even") else at
            if start < at and not self._adjuncts_at(start, longer_than=1):
                start = at
            if phrase in _SURE or self._opens_clause(start, len(phrase)):
                yield start

    def _opens_rule(self, at: int) -> bool:
        """Whether "where" is as in "Where the tenant is late, the landlord may charge a fee"."""
        words = self._words
        has_modal = not {"shall", "must", "may", "will", "should"}.isdisjoint(words)
        return at == 0 and has_modal and "," in words and words[-1] != "?"

    def _has_subject(self, at: int) -> bool:
        parts = (part for clause in self._clauses if clause.index == at for part in clause.parts)
        return any(part.role == "ARG0" and 0 <= at - part.end <= 1 for part in parts)

    def _is_conditional_if(self, at: int) -> bool:
        """Not so in "as if" and in "asked if"."""
        before = self._words[at - 1] if at else ""
        if before == "as" or before in _ASKS_IF or ("whether", "") in entry_of(before):
            return False
        parts = self._parts.get(at, ())
        return not any(part.is_core and ("whether", "") in part.clause.entry for part in parts)

    def _opens_clause(self, start: int, length: int) -> bool:
        """Whether words such as "provided" open an adjunct that has a clause in it."""
        following = self._words[start + length : start + length + 1]
        if following in (["by"], ["in"], ["for"], ["to"], ["under"], ["with"]):
            return False
        verb = bisect_left(self._verbs, start + length)
        ends = [part.end for part in self._adjuncts_at(start, longer_than=length)]
        return verb < len(self._verbs) and self._verbs[verb] < max(ends, default=0)

    def _adjuncts_at(self, start: int, longer_than: int) -> list[Part]:
        parts = self._parts.get(start, ())
        return [part for part in parts if not part.is_core and part.end - start > longer_than]

    def _stretch(self, start: int, *, has_verb: bool) -> Span:
        """An adjunct ends where a frame says, or else at the next punctuation."""
        is_event = self._words[start : start + 3] == ["in", "the", "event"]
        if parts := self._adjuncts_at(start, longer_than=3 if is_event else 1):
            return start, min(part.end for part in parts)
        verb = bisect_left(self._verbs, start) if has_verb else len(self._verbs)
        is_short = _ELLIPTICAL.issuperset(self._words[start + 1 : start + 2])
        last = self._verbs[verb] if verb < len(self._verbs) and not is_short else start
        end = self._stops[bisect_left(self._stops, min(last + 1, len(self._words)))]
        if has_verb and self._words[end : end + 1] == [":"]:  # its clauses are a list's items
            end = len(self._words) - (self._words[-1] in (".", ";"))
        return start, max(end, start + 1)

    def _attached(self, stretches: Sequence[Span]) -> dict[Clause, Span]:
        """The clauses that have each stretch as an argument, or else the nearest that could."""
        attached: dict[Clause, Span] = {}
        loose = []
        for stretch in stretches:
            owners = [part.clause for part in self._adjuncts_at(stretch[0], longer_than=1)]
            owners = [clause for clause in owners if not stretch[0] <= clause.index < stretch[1]]
            for owner in owners:
                attached.setdefault(owner, stretch)
            if not owners:
                loose.append(stretch)
        if not loose:
            return attached
        siblings: dict[Span | None, list[Clause]] = {}
        for clause in sorted(self._clauses, key=lambda clause: clause.index):
            if clause.form != "noun" and not self.is_supposed[clause.index]:
                siblings.setdefault(clause.within.span if clause.within else None, []).append(
                    clause
                )
        holders = innermost([start for start, _ in loose], self._clauses)
        for stretch, holder in zip(loose, holders, strict=True):
            span, fallback = (holder.span, [holder.clause]) if holder else (None, [])
            candidates = siblings.get(span) or fallback
            if candidates:
                before = bisect_left(candidates, stretch[0], key=lambda clause: clause.index)
                attached.setdefault(candidates[max(before - 1, 0)], stretch)
        return attached

    def _find_questions(self) -> None:
        """A question runs back from its mark to its quotation mark, its bracket or a stop."""
        words, start, quote, bracket = self._words, 0, None, 0
        for at, word in enumerate(words):
            if "?" in word and not word.strip("?!"):
                is_in_quote = words[at + 1 : at + 2] and words[at + 1] in _CLOSING_QUOTES
                first = max(quote, start) if quote is not None and is_in_quote else start
                first = max(bracket, first) if words[at + 1 : at + 2] == [")"] else first
                first = self._question_start(first, at)
                self.is_asked[first:at] = b"\1" * (at - first)
                self._pass_over_asides(first, at)
                start = at + 1
            elif word in (";", "!", "…") or not word.strip("."):
                start = at + 1
            elif word in _OPENING_QUOTES:
                quote = at
            elif word == "(":
                bracket = at + 1

    def _pass_over_asides(self, start: int, end: int) -> None:
        """What stands in brackets within a question is not asked."""
        depth = 0
        for at in range(start, end):
            depth += self._words[at] == "("
            self.is_asked[at] = not depth
            depth -= depth > 0 and self._words[at] == ")"

    def _question_start(self, start: int, end: int) -> int:
        """In "Acme paid, but did Bo sign?", the question begins at "did"."""
        words, last_clause = self._words, start
        for at in range(start, end - 1):
            if at > start and words[at - 1] not in _JOINTS:
                continue
            if at > start and words[at - 1] != "," and at in self._subjects:
                last_clause = at
            is_asking_word = words[at] in _ASKING_WORDS and (words[at - 1] != "," or at == start)
            is_asking_word |= words[at] in _ASKING_WORDS and words[at + 1] in _ASKING_VERBS
            has_subject = words[at + 1] in _SUBJECTS or at in self._inversions or at == start
            if is_asking_word or (words[at] in _ASKING_VERBS and has_subject):
                is_tag = end - at <= 3 and words[at] in _ASKING_VERBS  # "Acme paid, did it not?"
                return last_clause if is_tag and words[at - 1] == "," else at
        return last_clause  # with no sign but its mark, as in "Acme paid, but Bo never signed?"

    @cached_property
    def _subjects(self) -> set[int]:
        """Where the subjects of the main clauses begin."""
        return {c.subject.start for c in self._clauses if c.subject and c.link == "root"}

    @cached_property
    def _inversions(self) -> set[int]:
        return {clause.group.start for clause in self._clauses if clause.group.is_inverted}

    def _find_quotations(self) -> None:
        """A quotation may have begun in an earlier sentence, or may end in a later one."""
        words = self._words
        marks = [at for at, word in enumerate(words) if word in _DOUBLE_QUOTES]
        first = marks[0]
        is_closing = words[first] != '"' or (len(marks) % 2 and self._ends_speech(first))
        if first and is_closing and words[first] not in ("“", "``"):
            marks.insert(0, 0)
        for start, end in zip(marks[::2], [*marks[1::2], len(words)], strict=False):
            is_term = start and words[start - 1].isalpha() and end - start <= 3  # they "won" it
            if not is_term or not words[end - 1].isalpha():
                self.is_quoted[start:end] = b"\1" * (end - start)

    def _ends_speech(self, mark: int) -> bool:
        """Whether a lone straight quotation mark closes. It opens in 'Bo said: "We paid.'"""
        before = self._words[mark - 1]
        signature = entry_of(self._words[max(mark - 2, 0)]).get(("that", ""))
        follows_saying = before == "," and signature is not None and signature.has_speaker
        return before in _STOPS and before != ":" and not follows_saying


def _is_inverted_condition(words: Sequence[str], clause: Clause) -> bool:
    """Whether a clause is like "had Acme paid", "should Acme pay" or "were Acme to pay"."""
    start = clause.group.start
    if "?" in words[-2:]:
        return False
    if clause.group.is_inverted:
        return not start or words[start - 1] not in ("nor", "neither", "never", "only", "sooner")
    has_consequence = words[start] == "were" or not {"would", "could", "might"}.isdisjoint(words)
    return start == clause.index == 0 and has_consequence
