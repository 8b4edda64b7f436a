"""Find where an argument's phrase begins and ends in a dependency tree.

Universal Dependencies hangs function words on content words, so a head often dominates more than
its phrase: in "she is a doctor", *doctor* dominates the whole clause. The rules here go by UD
relations. A tree without them gets the rules that need only positions, tags and punctuation.
"""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from whodid.core.sentence import Sentence, Span
from whodid.core.spelling import standard_role
from whodid.core.tags import is_punctuation, is_verb
from whodid.roles.quotes import QUOTES, partners

# Dependents that stand outside the clause that their head leads.
_LOOSE = frozenset({"cc", "discourse", "dislocated", "list", "parataxis", "vocative"})
# Dependents that show their head to lead a clause.
_CLAUSAL = frozenset({"aux", "cop", "csubj", "expl", "nsubj"})
# Dependents that belong to the clause or prepositional phrase around a noun phrase.
_AROUND_NOUN = _LOOSE | _CLAUSAL | {"advcl", "case", "mark", "obl"}
# A word with one of these universal tags nearly always has this relation.
_RELATION_OF_TAG = {"ADP": "case", "AUX": "aux", "CCONJ": "cc", "PUNCT": "punct", "SCONJ": "mark"}
# PropBank marks only the head of either half of a light verb construction ("take a walk").
_ONE_WORD_ROLES = ("-PRR", "-LVB")
_OBJECT_ROLE = "ARG1"


class Tree:
    """A sentence's tree or forest, arranged for walking."""

    def __init__(self, sentence: Sentence, heads: Sequence[int | None]) -> None:
        self.words = sentence.words
        self.heads = heads
        self.tags = sentence.tags or ("",) * len(heads)
        self.children: list[list[int]] = [[] for _ in heads]
        for word, head in enumerate(heads):
            if head is not None:
                self.children[head].append(word)
        labels = sentence.relations or ("",) * len(heads)
        # The shared tasks' treebanks name their roots otherwise, and mean other things by `cc`.
        is_ud = "root" in labels
        self.relations = [
            _universal(label) if is_ud else _guessed(label, tag)
            for label, tag in zip(labels, self.tags, strict=True)
        ]
        self.punctuation = [
            relation == "punct" or (not is_ud and _looks_like_punctuation(word))
            for word, relation in zip(self.words, self.relations, strict=True)
        ]

    def branches_to(self, word: int) -> dict[int, int]:
        """Map each ancestor of the word to its child on the path down to the word."""
        branches = {}
        while (head := self.heads[word]) is not None:
            branches[head], word = word, head
        return branches

    def below(self, top: int, blocked: Collection[int] = ()) -> list[int]:
        """List a word and its descendants, heads first, skipping the subtrees of blocked words."""
        words = [top]
        for word in words:
            words += [child for child in self.children[word] if child not in blocked]
        return words

    def depths(self) -> list[int]:
        depths = [0] * len(self.heads)
        for root in (word for word, head in enumerate(self.heads) if head is None):
            for word in self.below(root):
                for child in self.children[word]:
                    depths[child] = depths[word] + 1
        return depths

    def has_child(self, word: int, relations: Collection[str]) -> bool:
        return any(self.relations[child] in relations for child in self.children[word])

    @cached_property
    def partners(self) -> dict[int, int]:
        return partners(self.words, self.punctuation)


def _universal(relation: str) -> str:
    """Return a relation without its subtype, and under its name in UD 2."""
    return "obj" if relation == "dobj" else relation.partition(":")[0].removesuffix("pass")


def _guessed(label: str, tag: str) -> str:
    """Guess a UD relation for a word of a non-UD tree. `PRN` is CoNLL-2008's parenthetical."""
    return "parataxis" if label == "PRN" else _RELATION_OF_TAG.get(tag, "")


def _looks_like_punctuation(word: str) -> bool:
    # Unicode calls these punctuation, but they stand for words, or for a dropped subject.
    return word == "``" or (is_punctuation(word) and word not in ("%", "#", "&", "@", "_"))


class Phrases:
    """Finds the phrases of one frame's arguments."""

    def __init__(self, tree: Tree, predicate: int) -> None:
        self._tree = tree
        self._predicate = predicate
        self._branches = tree.branches_to(predicate)

    def subtree(self, head: int, taken: set[int]) -> list[Span]:
        """Return the spans under a head, without `taken` words or the branch to the predicate."""
        return _contiguous_spans(self._tree.below(head, taken | {self._branches.get(head, head)}))

    def phrase(self, head: int, role: str, taken: set[int]) -> list[Span]:
        """Return the spans of a head's phrase.

        That is its subtree without edge punctuation, and without the words that hang on the head
        but lie outside its phrase.
        """
        spans = (
            self._trimmed(*run, head) for run in _contiguous_spans(self._words(head, role, taken))
        )
        # A piece before the head's is a fronted word ("the cost that experts said would rise"),
        # unless the predicate interrupts its own argument ("The bridge, she said, is icy").
        branch = self._branches.get(head)
        interrupted = branch is not None and self._tree.relations[branch] == "parataxis"
        return [(start, end) for start, end in spans if start < end and (end > head or interrupted)]

    def _words(self, head: int, role: str, taken: set[int]) -> list[int]:
        tree, role = self._tree, standard_role(role)
        if role.endswith(_ONE_WORD_ROLES):
            return [head]
        outside = {child for child in tree.children[head] if self._outside(child, head)}
        words = tree.below(head, taken | outside)
        if role == _OBJECT_ROLE:
            for complement in self._small_clause(head, taken):
                words += tree.below(complement, taken)
        return words

    def _small_clause(self, head: int, taken: set[int]) -> list[int]:
        """Return the complements that form one argument with this object.

        In "let me know", UD makes "me" and "know" sisters, though they are one argument.
        """
        tree = self._tree
        if tree.heads[head] != self._predicate or tree.relations[head] not in ("obj", "iobj"):
            return []
        sisters = tree.children[self._predicate]
        return [word for word in sisters if tree.relations[word] == "xcomp" and word not in taken]

    def _outside(self, child: int, head: int) -> bool:
        tree, relation = self._tree, self._tree.relations[child]
        branch = self._branches.get(head)
        if branch is None:
            return False
        if child == branch:
            return True
        link = tree.relations[branch]
        beyond = child < branch < head or head < branch < child
        if link == "parataxis":
            return relation in ("cc", "discourse")
        if link in ("cop", "aux"):  # "but she is a doctor, and he is not"
            if relation == "conj":
                return beyond or self._is_clause(child, head)
            if relation == "mark":
                return beyond or head < branch
            return beyond or relation in _LOOSE or relation in ("csubj", "expl")
        if link == "amod":  # "the rising oil price"
            return beyond or relation not in ("amod", "compound", "flat")
        if link != "acl" and is_verb(tree.tags[head]):  # the light verb of "she took a walk"
            return True
        if relation == "advmod":
            return beyond or self._modifies_more_than_noun(child, head)
        return beyond or relation in _AROUND_NOUN  # "in the book that I read"

    def _modifies_more_than_noun(self, adverb: int, noun: int) -> bool:
        """Tell whether an adverb modifies more than its noun phrase.

        It does in "it is also the book" and "only in the book", but not in "only the book".
        """
        tree = self._tree
        later = (tree.relations[sister] for sister in tree.children[noun] if sister > adverb)
        return "case" in later or tree.has_child(noun, ("cop",))

    def _is_clause(self, conjunct: int, head: int) -> bool:
        tree = self._tree
        verbal = is_verb(tree.tags[conjunct]) and not is_verb(tree.tags[head])
        return verbal or tree.has_child(conjunct, _CLAUSAL)

    def _trimmed(self, start: int, end: int, head: int) -> Span:
        """Strip punctuation from a span's edges, except paired marks. The result may be empty."""
        tree = self._tree
        while start < end:
            first, last = start, end - 1
            if last != head and tree.punctuation[last] and not self._closes(last, start):
                end -= 1
            elif first != head and tree.punctuation[first] and not self._opens(first, end):
                start += 1
            else:
                break
        return start, end

    def _closes(self, mark: int, start: int) -> bool:
        tree = self._tree
        # A closing quote after a comma or full stop leaves the phrase with it.
        if tree.words[mark - 1] in (",", ".") and tree.words[mark] in QUOTES.values():
            return False
        return start <= tree.partners.get(mark, -1) < mark

    def _opens(self, mark: int, end: int) -> bool:
        return mark < self._tree.partners.get(mark, -1) < end


def _contiguous_spans(words: Iterable[int]) -> list[Span]:
    held = set(words)
    starts = sorted(word for word in held if word - 1 not in held)
    ends = sorted(word + 1 for word in held if word + 1 not in held)
    return list(zip(starts, ends, strict=True))
