"""Joining a short name to the full one that came before it: "Mr Geary" to "Tom Geary"."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from whodid.tasks.names.mentions import TYPES, TypeWeights

_MOST_NAMES = 500  # that are remembered, so that a book takes no more memory than a page
_SEX_OF_TITLE = dict.fromkeys(("mr", "sir", "lord"), "male")
_SEX_OF_TITLE |= dict.fromkeys(("mrs", "ms", "miss", "lady", "dame"), "female")
_NO_PART_OF_NAME = frozenset({*_SEX_OF_TITLE, "the", "dr", "prof", "professor", "'s", "’s", ""})
_PARTICLES = frozenset("al bin da de del der di du el ibn la le of van von".split())  # noqa: SIM905
# "Acme" is "Acme Corp", but "Leeds" is not "Leeds United".
_COMPANY_WORDS = frozenset(
    "inc incorporated corp corporation co company ltd limited llc llp plc group holdings gmbh ag "  # noqa: SIM905
    "sa nv industries international ,".split()
)


@dataclass(eq=False)
class Entity:
    """Something that a document mentions, under the best name that it has had so far."""

    name: str
    kind: str
    head: str  # of that name, in lower case
    parts: tuple[str, ...] = ()  # the words of its proper name, if it has one
    sex: str | None = None
    types: TypeWeights = (0.0,) * len(TYPES)  # the sum over its mentions

    @property
    def key(self) -> tuple[str, ...]:
        """What two entities share if either name would serve for both."""
        return self.parts or (self.head,)


def start_of_person(words: Sequence[str], start: int, head: int) -> int:
    """Return where the name itself begins in a phrase such as "the Leeds striker Tom Geary"."""
    plain = (at for at in range(head - 2, start - 1, -1) if words[at].islower())
    last = next((at for at in plain if words[at] not in _PARTICLES), start - 1)
    is_name = all(word[0].isupper() for word in (words[last + 1], words[head]))
    is_described = last >= start and words[last] not in ("the", "a", "an")
    return last + 1 if is_name and is_described else start


def proper_entity(name: str, words: Sequence[str], head: str, kind: str) -> Entity:
    plain = [word.lower().rstrip(".") for word in words]
    parts = tuple(word for word in plain if word not in _NO_PART_OF_NAME)
    return Entity(name, kind, head.lower(), parts, _SEX_OF_TITLE.get(plain[0]))


class ProperNames:
    """The proper names that a document has used lately."""

    def __init__(self) -> None:
        self._by_word: OrderedDict[str, list[Entity]] = OrderedDict()

    def joined(self, new: Entity) -> Entity:
        """Return the one entity that this name can stand for, or else remember it as a new one."""
        if not new.parts:
            return new
        words = dict.fromkeys((new.parts[0], new.parts[-1]))
        candidates = dict.fromkeys(old for word in words for old in self._by_word.get(word, ()))
        known = [old for old in candidates if _is_short_for(new, old)]
        if len(known) == 1:
            new, known[0].sex = known[0], known[0].sex or new.sex
        elif known:  # "Geary", after both Tom Geary and Ann Geary
            return new
        for word in dict.fromkeys((new.parts[0], new.parts[-1])):
            others = [old for old in self._by_word.pop(word, ()) if old is not new]
            self._by_word[word] = [*others[-9:], new]
        while len(self._by_word) > _MOST_NAMES:
            self._by_word.popitem(last=False)
        return new


def _is_short_for(short: Entity, full: Entity) -> bool:
    if short.sex and full.sex and short.sex != full.sex:
        return False
    count = len(short.parts)
    if short.parts == full.parts:
        return True
    if full.parts[:count] == short.parts and _COMPANY_WORDS.issuperset(full.parts[count:]):
        return True
    is_surname = short.parts == full.parts[-count:]
    is_surname |= len(full.parts) > 1 and short.parts[-len(full.parts) :] == full.parts  # a title
    is_first_name = short.parts == full.parts[:1] and short.sex is None
    return short.kind == full.kind == "person" and (is_surname or is_first_name)
