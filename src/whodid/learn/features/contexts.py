"""The properties of a word that depend on more than one of its strings.

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from whodid.core.sentence import Sentence
from whodid.core.tags import is_punctuation
from whodid.learn.features.lexicon import Lexicon
from whodid.learn.features.subwords import split_by_glosses

_HEAD_MARK = "*"
_FARTHEST = 4


class InContext(NamedTuple):
    """A context property: the layers that it needs, and how to compute its values."""

    needs: frozenset[str]
    values: Callable[[Sentence, Lexicon], Sequence[str]]  # one for each word


def dependents(sentence: Sentence) -> list[list[int]]:
    """Return each word's dependents from left to right, leaving out punctuation."""
    found: list[list[int]] = [[] for _ in sentence.words]
    for word, head in enumerate(sentence.heads or ()):
        if head is not None and not is_punctuation(sentence.words[word]):
            found[head].append(word)
    return found


def _subcategorizations(sentence: Sentence, kinds: Sequence[str]) -> list[str]:
    return [
        " ".join(_HEAD_MARK if word == head else kinds[word] for word in sorted([head, *children]))
        for head, children in enumerate(dependents(sentence))
    ]


def _slots(sentence: Sentence, kinds: Sequence[str]) -> list[str]:
    slots = [""] * len(kinds)
    for head, children in enumerate(dependents(sentence)):
        family = sorted([head, *children])
        names = [_HEAD_MARK if word == head else kinds[word] for word in family]
        for k, word in enumerate(family):
            if word != head:
                slots[word] = " ".join([*names[:k], f"[{names[k]}]", *names[k + 1 :]])
    return slots


def _orders(sentence: Sentence, kinds: Sequence[str]) -> list[str]:
    """Return each word's rank among its siblings of one kind, counted outwards from their head."""
    orders = [""] * len(kinds)
    for head, children in enumerate(dependents(sentence)):
        seen: Counter[tuple[str, str]] = Counter()
        for word in sorted(children, key=lambda word: abs(word - head)):
            side = "-" if word < head else "+"
            seen[side, kinds[word]] += 1
            orders[word] = f"{side}{min(seen[side, kinds[word]], _FARTHEST)}"
    return orders


_OF_KINDS = {"subcategorization": _subcategorizations, "slot": _slots, "like_order": _orders}
OF_VERBS = ("voice", "verb_cluster", "argument_set")  # these read `Lexicon.verbs`
NAMES = (*OF_VERBS, "order", *_OF_KINDS)


def _of_verbs(name: str, layers: frozenset[str]) -> InContext:
    def voices(sentence: Sentence, known: Lexicon) -> list[str]:
        morphology = sentence.morphology if "morph" in layers else None
        return known.of_verbs.voice.of(sentence.words, sentence.tags or (), morphology)

    def looked_up(sentence: Sentence, known: Lexicon) -> list[str]:
        find = known.of_verbs.cluster if name == "verb_cluster" else known.of_verbs.argument_set
        return list(map(find, ("lemma" in layers and sentence.lemmas) or sentence.words))

    if name == "voice":
        return InContext(layers & {"morph"} | {"pos"}, voices)
    frames = {"frames"} if name == "argument_set" else set()
    return InContext(layers & {"lemma"} | frames, looked_up)


def reads_glosses(name: str, layers: frozenset[str]) -> bool:
    """Whether a property takes a word's parts from its glosses or morphemes, if it has any."""
    is_word_part = name == "ending" or (name == "base" and "lemma" not in layers)
    return is_word_part and {"morph", "subwords"} <= layers


def _word_part(name: str) -> InContext:
    def parts(sentence: Sentence, known: Lexicon) -> list[str]:
        pairs = zip(sentence.words, sentence.morphology or (), strict=True)
        splits = (split_by_glosses(morphology) or known.split(word) for word, morphology in pairs)
        return [split.ending if name == "ending" else split.stem for split in splits]

    return InContext(frozenset({"morph", "subwords"}), parts)


def find_in_context(name: str, layers: frozenset[str]) -> InContext | None:
    """Return the context property with this name, or None if there is none.

    A dependent's kind is its relation if `layers` allows that, and otherwise its tag.
    """
    if reads_glosses(name, layers):
        return _word_part(name)
    if name in OF_VERBS:
        return _of_verbs(name, layers)
    if name == "order":
        return InContext(frozenset({"tree"}), lambda s, _: _orders(s, [""] * len(s.words)))
    if name not in _OF_KINDS:
        return None
    layer = "label" if "label" in layers else "pos"
    return InContext(
        frozenset({"tree", layer}),
        lambda s, _: _OF_KINDS[name](s, (s.relations if layer == "label" else s.tags) or ()),
    )
