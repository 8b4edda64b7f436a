"""What a Universal Dependencies tree says about a sentence's events, in any language."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from rebuild.noise import without_words
from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.sentence import Span

_NO_EVENT = {"aux", "case", "mark", "fixed", "flat", "cc", "compound"}  # as a verb's relation
_SUBJECTS, _OBJECTS = {"nsubj", "csubj"}, {"obj", "ccomp"}
_NEVER_ARGUMENTS = {"punct", "conj", "mark", "case", "cop", "det", "fixed", "flat", "clf"}
_OF_A_CLAUSE = _SUBJECTS | {"cop", "aux", "mark", "advcl", "obl", "parataxis", "discourse", "expl"}
_SHARES_ARGUMENTS = {"conj", "xcomp", "advcl", "acl", "ccomp", "csubj", "parataxis", "dep"}
_SHARED = _SUBJECTS | {"obj", "iobj", "obl", "advmod", "advcl", "aux", "dislocated"}
_CONTENT = _SUBJECTS | _OBJECTS | {"iobj", "obl", "advmod", "advcl", "xcomp"}
_MODIFIES_NOUN = {"acl", "amod"}
_OF_A_BARE_NOUN = {"det", "case", "flat", "compound", "fixed", "clf"}
_OF_A_BARE_VERB = {"aux", "compound", "expl", "fixed"}
# The Chinese and Korean treebanks tag these as verbs, though they serve as prepositions.
_PREPOSITIONS = {"在", "用", "從", "从", "以", "對", "对", "向", "於", "于", "通過", "通过", "根據"}
_PREPOSITIONS |= {"根据", "통해", "위해", "대해", "대한", "위한", "따라", "따르면"}


class Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.heads = sentence, sentence.heads
        self.relations = [relation.split(":")[0] for relation in sentence.relations]
        self.children: list[list[int]] = [[] for _ in sentence.words]
        for word, head in enumerate(self.heads):
            if head is not None:
                self.children[head].append(word)

    def having(self, head: int, relations: set[str]) -> list[int]:
        return [child for child in self.children[head] if self.relations[child] in relations]

    def subtree(self, word: int) -> set[int]:
        return {word}.union(*map(self.subtree, self.children[word]))

    @cached_property
    def predicates(self) -> list[int]:
        """The main verbs, the copulas, and the heads of clauses that have neither.

        A verb that serves as a preposition counts only if there is no other: "He is at home".
        """
        found = [
            word
            for word, tag in enumerate(self.sentence.tags)
            if self.relations[word] == "cop"
            or (tag == "VERB" and self.relations[word] not in _NO_EVENT)
            or (self.having(word, _SUBJECTS) and not self.having(word, {"cop"}))
        ]
        return [word for word in found if self.sentence.words[word] not in _PREPOSITIONS] or found

    def clause_head(self, predicate: int) -> int:
        return self.heads[predicate] if self.relations[predicate] == "cop" else predicate

    def negates(self, word: int) -> bool:
        return "Polarity=Neg" in (self.sentence.morphology or {word: ""})[word]

    def negations(self, predicate: int) -> list[int]:
        """Return the adverbs and auxiliaries that negate the predicate."""
        helpers = self.having(self.clause_head(predicate), {"advmod", "aux"})
        return list(filter(self.negates, helpers))

    def is_negated(self, predicate: int) -> bool:
        return self.negates(predicate) or bool(self.negations(predicate))

    def candidates(self, predicate: int) -> dict[int, Span]:
        """Return each word that could head an argument of the predicate, with its phrase."""
        top = self.clause_head(predicate)
        heads = [
            child for child in self.children[top] if self.relations[child] not in _NEVER_ARGUMENTS
        ]
        phrases = {}
        if top != predicate:
            of_clause = [w for w in heads if self.relations[w] in _OF_A_CLAUSE or self.negates(w)]
            phrases[top] = self._phrase(top, [*of_clause, *self.having(top, _OF_A_CLAUSE)])
            heads = [w for w in heads if w in of_clause or self.relations[w] in ("advmod", "cc")]
        climbs = _SHARES_ARGUMENTS | _MODIFIES_NOUN
        while self.relations[top] in climbs and self.heads[top] is not None:
            inner, top = top, self.heads[top]
            if self.relations[inner] in _MODIFIES_NOUN:
                phrases[top] = self._phrase(
                    top, [inner, *self.having(top, _OF_A_CLAUSE | {"case"})]
                )
                break
            has_subject = any(self.relations[word] in _SUBJECTS for word in heads)
            shared = _SHARED - _SUBJECTS if has_subject else _SHARED
            heads += [word for word in self.having(top, shared) if word != inner]
        return phrases | {head: self._phrase(head, []) for head in heads}

    def content_dependents(self, predicate: int) -> list[int]:
        """Return the words that nearly always bear some role.

        Beside a copula, an adverb or an oblique may belong to the complement: "very fond of her".
        """
        top = self.clause_head(predicate)
        if top != predicate:
            return [top, *self.having(top, _SUBJECTS | {"advcl"})]
        return self.having(top, _CONTENT)

    def can_bear(self, predicate: int, word: int, role: str, *, has_agent: bool) -> bool:
        """Tell whether a role from a translation suits the word's place in the clause.

        A translation may turn a clause round, as "I like it" becomes "es gefällt mir". The subject
        of a transitive verb is no agent only if the translation has none, as in "it costs a euro".
        """
        top, role = self.clause_head(predicate), role.removeprefix("R-")
        if word in self.having(top, _SUBJECTS):
            if top != predicate or self.sentence.relations[word].endswith(":pass"):
                return role in ("ARG1", "ARG2")
            must_be_agent = has_agent and self.having(top, {"obj"})
            return role == "ARG0" or (role == "ARG1" and not must_be_agent)
        if word in self.having(top, _OBJECTS) or word == top != predicate:
            return role != "ARG0" and not role.startswith("ARGM")
        return True

    def _phrase(self, head: int, left_out: list[int]) -> Span:
        """Return the run of the head's subtree that surrounds it, less punctuation at its ends."""
        words = self.subtree(head).difference(*map(self.subtree, left_out))
        start, end = head, head + 1
        while start - 1 in words:
            start -= 1
        while end in words:
            end += 1
        inner = [w for w in range(start, end) if w == head or self.relations[w] != "punct"]
        return inner[0], inner[-1] + 1

    def certain_roles(self, predicate: int) -> dict[int, str]:
        """Return the roles that syntax alone shows: negations, and those beside a copula."""
        top = self.clause_head(predicate)
        roles = dict.fromkeys(self.negations(predicate), "ARGM-NEG")
        if top == predicate or self._is_relative(top):
            return roles
        return roles | dict.fromkeys(self.having(top, _SUBJECTS)[:1], "ARG1") | {top: "ARG2"}

    def plain_roles(self, predicate: int) -> dict[int, str]:
        """Return those too that syntax shows for most verbs, when passive or transitive."""
        subjects, objects = self.having(predicate, _SUBJECTS)[:1], self.having(predicate, _OBJECTS)
        roles = self.certain_roles(predicate)
        if self._is_relative(predicate):
            return roles
        if subjects and self.sentence.relations[subjects[0]].endswith(":pass"):
            return roles | {subjects[0]: "ARG1"}
        if len(objects) == 1 and not self.having(predicate, {"compound"}):
            return roles | dict.fromkeys(subjects, "ARG0") | {objects[0]: "ARG1"}
        return roles

    def _is_relative(self, top: int) -> bool:
        """In such a clause, a relative pronoun's role belongs to its noun."""
        return self.relations[top] == "acl"

    def words_without_role(self, predicate: int) -> tuple[int, ...]:
        return tuple(sorted(set(range(len(self.heads))) - self.candidates(predicate).keys()))


def with_plain_roles(sentence: Sentence) -> Sentence:
    """Give each predicate the roles that the tree shows, and leave its other candidates unknown."""
    tree, frames = Tree(sentence), []
    for index in tree.predicates:
        spans, roles = tree.candidates(index), sorted(tree.plain_roles(index).items())
        arguments = tuple(Argument(role, head=head, span=spans[head]) for head, role in roles)
        no_role = tree.words_without_role(index)
        frames.append(Frame(Predicate(index), arguments, partial=True, no_role=no_role))
    return replace(sentence, frames=tuple(frames), partial=False)


def bare_clauses(sentence: Sentence) -> Iterator[Sentence]:
    """Yield the main clause cut down to its subject, verb and objects, if it has a subject.

    Treebanks have few sentences as short as "Owls hunt mice."
    """
    tree = Tree(sentence)
    root = sentence.heads.index(None)
    nouns = tree.having(root, {"nsubj", "obj", "iobj"})
    is_plain = sentence.tags[root] == "VERB" and not tree.having(root, {"ccomp", "xcomp"})
    if not (is_plain and tree.having(root, {"nsubj"})):
        return
    kept = {root, *nouns, *filter(tree.negates, tree.having(root, {"advmod"}))}
    kept.update(
        tree.having(root, _OF_A_BARE_VERB), *(tree.having(n, _OF_A_BARE_NOUN) for n in nouns)
    )
    kept.update(word for word in tree.having(root, {"punct"}) if word == len(sentence.words) - 1)
    if 2 * len(kept) < len(sentence.words):
        short = without_words(sentence, set(range(len(sentence.words))) - kept)
        first, *rest = short.words
        yield replace(short, words=(first[:1].upper() + first[1:], *rest))
