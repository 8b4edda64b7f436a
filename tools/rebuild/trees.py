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
_CONTENT = _SUBJECTS | _OBJECTS | {"iobj", "obl", "advmod", "advcl", "xcomp", "nmod", "dep"}
_OF_A_BARE_NOUN = {"det", "case", "flat", "compound", "fixed", "clf"}
_OF_A_BARE_VERB = {"aux", "compound", "expl", "fixed"}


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
        """The main verbs, the copulas, and the heads of clauses that have neither."""
        return [
            word
            for word, tag in enumerate(self.sentence.tags)
            if self.relations[word] == "cop"
            or (tag == "VERB" and self.relations[word] not in _NO_EVENT)
            or (self.having(word, _SUBJECTS) and not self.having(word, {"cop"}))
        ]

    def clause_head(self, predicate: int) -> int:
        return self.heads[predicate] if self.relations[predicate] == "cop" else predicate

    def negates(self, word: int) -> bool:
        return "Polarity=Neg" in (self.sentence.morphology or {word: ""})[word]

    def is_negated(self, predicate: int) -> bool:
        helpers = self.having(self.clause_head(predicate), {"advmod", "aux"})
        return any(map(self.negates, [predicate, *helpers]))

    def candidates(self, predicate: int) -> dict[int, Span]:
        """Return each word that could head an argument of the predicate, with its phrase."""
        top = self.clause_head(predicate)
        heads = [
            child for child in self.children[top] if self.relations[child] not in _NEVER_ARGUMENTS
        ]
        phrases = {}
        if top != predicate:
            heads = [w for w in heads if self.relations[w] in _OF_A_CLAUSE or self.negates(w)]
            phrases[top] = self._phrase(top, [*heads, *self.having(top, _OF_A_CLAUSE)])
        while self.relations[top] in _SHARES_ARGUMENTS and self.heads[top] is not None:
            inner, top = top, self.heads[top]
            if self.relations[inner] == "acl":
                phrases[top] = self._phrase(
                    top, [inner, *self.having(top, _OF_A_CLAUSE | {"case"})]
                )
                break
            has_subject = any(self.relations[word] in _SUBJECTS for word in heads)
            shared = _SHARED - _SUBJECTS if has_subject else _SHARED
            heads += [word for word in self.having(top, shared) if word != inner]
        return phrases | {head: self._phrase(head, []) for head in heads}

    def content_dependents(self, predicate: int) -> list[int]:
        """Return the dependents that nearly always bear some role."""
        return self.having(self.clause_head(predicate), _CONTENT)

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

    def plain_roles(self, predicate: int) -> dict[int, str]:
        """Return the roles that syntax alone shows, for nearly every verb."""
        top = self.clause_head(predicate)
        subjects, objects = self.having(top, _SUBJECTS)[:1], self.having(top, _OBJECTS)
        roles = {
            word: "ARGM-NEG" for word in self.having(top, {"advmod", "aux"}) if self.negates(word)
        }
        if self.relations[top] == "acl":  # a relative pronoun's role belongs to its noun
            return roles
        if top != predicate:
            return roles | dict.fromkeys(subjects, "ARG1") | {top: "ARG2"}
        if subjects and self.sentence.relations[subjects[0]].endswith(":pass"):
            return roles | {subjects[0]: "ARG1"}
        if len(objects) == 1 and not self.having(top, {"compound"}):
            return roles | dict.fromkeys(subjects, "ARG0") | {objects[0]: "ARG1"}
        return roles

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
