"""Questions, lists and long insertions, made from the plain clauses of labelled text.

Real documents have few of these, and the models failed on them. The teacher labels the variants.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whodid import Frame, Predicate, Sentence
from whodid.families.encoder.inflection import regular_forms

Words = tuple[str, ...]

_LONGEST_PART = 9  # words in a subject, an object, or the phrase after it
_NO_MAIN_VERBS = ("be", "have", "do", "say")
_OBJECT_FORMS = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
_PREPOSITIONS = ("to", "from", "with", "for", "in", "on", "at", "about", "into")
_ADVERBS = ("When", "Where", "Why", "How", "How often", "How long")
_MODALS = ("must", "may", "will", "can", "should", "shall", "would")
_LEAD_INS = ("shall not", "must", "may not", "agrees to", "will not", "may", "agrees not to")
_PARTIES = ("You", "The customer", "The supplier", "Each member", "The licensee", "The borrower")


class Clause(NamedTuple):
    """An active clause in a simple tense, such as "The firm sold its shares to a bank"."""

    subject: Words
    form: str
    lemma: str
    object: Words  # with any particle
    phrase: Words  # the argument that follows the object, if there is one

    @property
    def do(self) -> str:
        return "does" if self.form.endswith("s") else "did"

    @property
    def rest(self) -> Words:
        return self.object + self.phrase


class Shares(NamedTuple):
    """How many variants of each kind to make for each plain clause."""

    questions: float
    lists: float
    insertions: float


def variants_of(clauses: Sequence[Clause], shares: Shares, rng: random.Random) -> list[Sentence]:
    questions, lists, insertions = (range(int(share * len(clauses))) for share in shares)
    return [
        *(question(rng.choice(clauses), rng) for _ in questions),
        *(listed(rng.choices(clauses, k=rng.randint(2, 8)), rng) for _ in lists),
        *(with_insertion(rng.choices(clauses, k=3), rng) for _ in insertions),
    ]


def clauses_of(sentence: Sentence) -> Iterator[Clause]:
    for frame in sentence.frames:
        verb, spans = frame.predicate, [argument.span for argument in frame.arguments]
        form, lemma = sentence.words[verb.index].lower(), verb.lemma
        end_of = {start: end for start, end in spans if end - start <= _LONGEST_PART}
        subject = next((start for start, end in end_of.items() if end == verb.index), None)
        has_agent = any(a.role == "ARG0" and a.span[0] == subject for a in frame.arguments)
        after = verb.index + 1 + (verb.index + 1 in verb.particles)
        has_object = any(a.role == "ARG1" and a.span[0] == after for a in frame.arguments)
        is_finite = form != lemma and not form.endswith("ing") and lemma not in _NO_MAIN_VERBS
        if has_agent and has_object and is_finite and after in end_of:
            first, *others = sentence.words[subject : verb.index]
            is_name = first == "I" or (others and others[0].istitle() and first != "The")
            first = first if subject or is_name else first.lower()
            end = end_of[after]
            parts = sentence.words[verb.index + 1 : end], sentence.words[end : end_of.get(end, end)]
            yield Clause((first, *others), form, lemma, *parts)


def _sentence(*parts: str | Words) -> Sentence:
    first, *rest = (w for part in parts for w in (part.split() if isinstance(part, str) else part))
    return Sentence((first[:1].upper() + first[1:], *rest))


def question(clause: Clause, rng: random.Random) -> Sentence:
    subject, form, lemma, thing, phrase = clause
    subject = rng.choice([subject] * 6 + [("someone",), ("something",)])
    thing = rng.choice([thing] * 6 + [("something",)])
    do = rng.choice([clause.do] * 5 + [rng.choice(_MODALS), f"{clause.do} n't"])
    phrase, who = rng.choice([phrase, ()]), rng.choice(["Who", "What"])
    forms = [
        (who, form, thing, phrase),
        ("Who", rng.choice(_MODALS), lemma, thing),
        (who, do, subject, lemma, phrase),
        (rng.choice(_ADVERBS), do, subject, lemma, thing),
        (do, subject, lemma, thing, phrase),
    ]
    if clause.phrase and clause.phrase[0] in _PREPOSITIONS:
        forms.append((who, do, subject, lemma, thing, clause.phrase[0]))
    if form.endswith("ed") and form in regular_forms(lemma):  # so that it is the participle too
        by = rng.choice(
            [(), ("by", _OBJECT_FORMS.get(subject[0].lower(), subject[0]), *subject[1:])]
        )
        was = "were" if thing[-1].endswith("s") else "was"
        forms += [
            (who, "was", form, phrase, by),
            (rng.choice([*_ADVERBS, ""]), was, thing, form, by),
            (who, was, thing, form, "by"),
        ]
    return _sentence(*rng.choice(forms), "?")


def listed(clauses: Sequence[Clause], rng: random.Random) -> Sentence:
    """Return a contract's list under one lead-in, with each item's verb marked as a predicate."""
    words = list(_sentence(rng.choice(_PARTIES), rng.choice(_LEAD_INS)).words)
    labels = rng.choice(
        ["abcdefgh", "12345678", ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii")]
    )
    has_labels, separator = rng.random() < 0.7, rng.choice([";", ";", ","])
    words += [":"] * (rng.random() < 0.7)
    frames = []
    for label, clause in zip(labels, clauses, strict=False):
        words += [separator] * bool(frames)
        words += [rng.choice(["or", "and"])] * (len(frames) == len(clauses) - 1)
        words += ["(", label, ")"] * has_labels
        frames.append(Frame(Predicate(len(words)), partial=True))
        words += [clause.lemma, *(clause.object if len(clauses) > 3 else clause.rest)]
    return Sentence((*words, "."), frames=tuple(frames), partial=True)


def with_insertion(clauses: Sequence[Clause], rng: random.Random) -> Sentence:
    """Return the first clause, with the others between its subject and its verb."""
    main, aside, inner = clauses
    participle = min(form for form in regular_forms(aside.lemma) if form.endswith("ing"))
    that_clause = (*inner.subject, inner.form, *inner.rest)
    insertion = rng.choice(
        [
            (rng.choice(["who", "which"]), aside.form, aside.rest, "and", inner.form, inner.rest),
            (rng.choice(["after", "while", "without", ""]), participle, aside.rest),
            (rng.choice(["knowing", "seeing", "having heard", "fearing"]), "that", that_clause),
            (rng.choice(["although", "because", "when", "as soon as"]), that_clause),
        ]
    )
    opening, closing = rng.choice([(",", ",")] * 4 + [("(", ")"), ("--", "--")])
    more = rng.choice([(), (), (",", "and", aside.form, *aside.object)])
    return _sentence(main.subject, opening, *insertion, closing, main.form, main.rest, more, ".")
