"""Sentences and their frames. Words count from 0 and spans are half-open."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from operator import attrgetter
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.core.phrases import Phrase, well_formed

_LONGEST_REPR = 70  # characters of a sentence's text
# Props files and PropBank's skeleton files have these in place of words.
_PLACEHOLDERS = frozenset({"_", "[WORD]"})

Span = tuple[int, int]

# The layers with one value a word: the name that users see, and the field that holds it.
WORD_LAYERS = {
    "lemma": "lemmas",
    "pos": "tags",
    "morph": "morphology",
    "tree": "heads",
    "label": "relations",
}
# With those that no stage of ours predicts.
ALL_LAYERS = WORD_LAYERS | {"phrases": "phrases", "entities": "entities"}
_OF_EACH_WORD = ("words", *WORD_LAYERS.values(), "entities", "offsets")
_of_each_word = attrgetter(*_OF_EACH_WORD)

# How a sentence is shown as a "dict" and as "html". Higher layers know that, and
# `whodid/__init__.py` fills this in, so that `core` depends on none of them.
renderers: dict[str, Callable[["Sentence"], Any]] = {}


class CycleError(WhodidError):
    """A sentence's heads are no tree."""


@dataclass(frozen=True, slots=True)
class Predicate:
    """The word that evokes a frame. Its sentence fills in `text`, `start` and `end`.

    A `guessed` sense is one that no frame file has, or without frame files no training sentence.
    `happened` is the probability that the text presents the event as having taken place.
    """

    index: int
    _: KW_ONLY
    sense: str | None = None
    lemma: str | None = None
    particles: tuple[int, ...] = ()
    guessed: bool = False
    happened: float | None = field(default=None, compare=False)
    text: str = field(default="", compare=False)
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)

    def _at(self, text: str, start: int | None, end: int | None) -> "Predicate":
        """Copy it to a place in a text, in a third of the time that `replace` takes."""
        return Predicate(
            self.index,
            sense=self.sense,
            lemma=self.lemma,
            particles=self.particles,
            guessed=self.guessed,
            happened=self.happened,
            text=text,
            start=start,
            end=end,
        )


@dataclass(frozen=True, slots=True)
class Argument:
    """A role with its head word, its span, or both.

    Its sentence fills in `text`, `start` and `end`, from the span if there is one.
    """

    role: str
    _: KW_ONLY
    head: int | None = None
    span: Span | None = None
    probability: float | None = None
    description: str | None = None
    text: str = field(default="", compare=False)
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)

    def _at(self, text: str, start: int | None, end: int | None) -> "Argument":
        """Copy it to a place in a text, in a third of the time that `replace` takes."""
        return Argument(
            self.role,
            head=self.head,
            span=self.span,
            probability=self.probability,
            description=self.description,
            text=text,
            start=start,
            end=end,
        )


@dataclass(frozen=True, slots=True)
class Frame:
    """One predicate with its arguments.

    In a `partial` frame, a word's role is unknown unless it is an argument's or in `no_role`.
    """

    predicate: Predicate
    arguments: tuple[Argument, ...] = ()
    _: KW_ONLY
    partial: bool = False
    no_role: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words with whatever layers are known. `None` means unannotated; `()` means no frames.

    `heads` holds each word's head, or `None` for a root. `morphology` holds `Case=Nom|Number=Sing`
    or `_`. When the input was text, `text` is the stretch of it that begins at `start`, and
    `offsets` places each word in the whole input; from HTML or Markdown, `text` has no markup.
    `place` has the `file`, `page` and `line` on which the sentence begins, where those are known.
    An item of a list has `with_lead_in`, the same sentence behind the words that lead in to it.
    `extra` holds a JSON line's unknown keys.
    A `partial` sentence may have more predicates than `frames` lists. `phrases` is a constituent
    tree, in preorder. `entities` holds `B-PERSON`, `I-PERSON` or `O` for each word. A
    `given_tree` is one that `label` passed through from its input, and did not predict.
    """

    words: tuple[str, ...]
    _: KW_ONLY
    lemmas: tuple[str, ...] | None = None
    tags: tuple[str, ...] | None = None
    morphology: tuple[str, ...] | None = None
    heads: tuple[int | None, ...] | None = None
    relations: tuple[str, ...] | None = None
    phrases: tuple[Phrase, ...] | None = None
    entities: tuple[str, ...] | None = None
    frames: tuple[Frame, ...] | None = None
    partial: bool = False
    given_tree: bool = field(default=False, compare=False, repr=False)
    document: str | None = None
    text: str | None = None
    start: int | None = None
    offsets: tuple[Span, ...] | None = field(default=None, repr=False)
    extra: Mapping[str, Any] | None = field(default=None, hash=False)
    place: Place | None = field(default=None, compare=False, repr=False)
    with_lead_in: "Sentence | None" = field(default=None, compare=False, repr=False)
    # Whether `place` is in a document, and so is kept when the sentence is written as JSON Lines.
    _keeps_place: bool = field(default=False, compare=False, repr=False)
    # Each word's place in `text`, if that has lost the markup which `offsets` count.
    _shown: tuple[Span, ...] | None = field(default=None, compare=False, repr=False)
    # The encoder's vector for each word, where a model was asked to keep them for its names.
    _vectors: Any = field(default=None, compare=False, repr=False)
    # The status of each frame, where a model was asked to keep that for a table of events.
    _readings: Any = field(default=None, compare=False, repr=False)
    # What a reader keeps so that its writer loses nothing. Only `formats` looks inside.
    _source: object = field(default=None, compare=False, repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.words, str):
            raise self._error("'words' is one string", "Give a list of words")
        for name, values in zip(_OF_EACH_WORD, _of_each_word(self), strict=True):
            if values is None:
                continue
            if type(values) is not tuple:
                object.__setattr__(self, name, tuple(values))
            if len(values) != len(self.words):
                raise self._error(
                    f"'{name}' has {len(values)} values for {len(self.words)} words",
                    "Give one value a word",
                )
        if self.heads is not None:
            self._check_heads(self.heads)
        if self.phrases is not None:
            try:
                object.__setattr__(self, "phrases", well_formed(self.phrases, len(self.words)))
            except ValueError as error:
                raise self._error(str(error), "Give a tree's phrases in preorder") from None
        if self.entities and not all(map(is_entity_tag, set(self.entities))):
            raise self._error("'entities' are not BIO tags", "Write them as B-ORG, I-ORG and O")
        if self.frames is not None:
            object.__setattr__(self, "frames", tuple(map(self._anchored, self.frames)))

    @property
    def end(self) -> int | None:
        if self._shown and self.offsets:
            return self.offsets[-1][1]
        return None if self.start is None or self.text is None else self.start + len(self.text)

    def text_of(self, span: Span) -> str:
        """A run of its words, spaced as in the text if that is known."""
        return self._locate(*span)[0]

    def _locate(self, first: int, stop: int) -> tuple[str, int | None, int | None]:
        """Return the `text`, `start` and `end` of a predicate or an argument with these words."""
        text, origin, offsets = self.text, self.start, self.offsets
        if text is None or origin is None or offsets is None:
            start = end = None
        else:
            start, end = offsets[first][0], offsets[stop - 1][1]
            if not self._shown:
                return text[start - origin : end - origin], start, end
        if self._shown and text is not None:
            return text[self._shown[first][0] : self._shown[stop - 1][1]], start, end
        return " ".join(self.words[first:stop]), start, end

    def to_dict(self) -> dict[str, Any]:
        """Return the sentence as a line of JSON Lines has it."""
        return dict(renderers["dict"](self))

    @property
    def layers(self) -> frozenset[str]:
        """The names of the layers that this sentence has."""
        return frozenset(k for k, name in ALL_LAYERS.items() if getattr(self, name) is not None)

    def __repr__(self) -> str:
        text = " ".join((self.text or " ".join(self.words)).split())
        shown = text if len(text) <= _LONGEST_REPR else text[: _LONGEST_REPR - 1] + "…"
        count = len(self.frames or ())
        frames = "unlabelled" if self.frames is None else f"{count} frame{'s' * (count != 1)}"
        return f"<Sentence {shown!r}, {frames}>"

    def _repr_html_(self) -> str:
        return str(renderers["html"](self))

    def _error(self, cause: str, remedy: str) -> WhodidError:
        return WhodidError(cause, remedy, self.place)

    def _check_span(self, what: str, span: Span) -> None:
        if not 0 <= span[0] < span[1] <= len(self.words):
            where = f"index {span[0]}" if span[1] == span[0] + 1 else f"span {list(span)}"
            raise self._error(
                f"{what} has {where}, which does not fit a sentence of {len(self.words)} words",
                "Count words from 0, and end a span one past its last word",
            )

    def _check_heads(self, heads: tuple[int | None, ...]) -> None:
        """Kernels walk up trees unchecked, so every walk must end at a root."""
        walked_from = [-1] * len(heads)
        for first in range(len(heads)):
            word: int | None = first
            while word is not None and walked_from[word] < 0:
                walked_from[word] = first
                head = heads[word]
                if head is not None and not 0 <= head < len(heads):
                    self._check_span(f"the head of {self.words[word]!r}", (head, head + 1))
                word = head
            if word is not None and walked_from[word] == first:
                raise CycleError(
                    f"the heads form a cycle through {self.words[word]!r}",
                    "Correct the heads so that each word leads to a root",
                    self.place,
                )

    def _anchored(self, frame: Frame) -> Frame:
        """Check a frame against the words, and return it with each piece's text and offsets."""
        predicate, length = frame.predicate, len(self.words)
        for particle in predicate.particles:
            self._check_span("a particle", (particle, particle + 1))
        for word in frame.no_role:
            self._check_span("a word in 'no_role'", (word, word + 1))
        is_in_place = type(frame.arguments) is tuple and type(frame.no_role) is tuple
        arguments = []
        for argument in frame.arguments:
            head, span = argument.head, argument.span
            if head is None and span is None:
                cause = f"the argument {argument.role} has no head and no span"
                raise self._error(cause, "Give it one or both")
            if head is not None and not 0 <= head < length:
                self._check_span(f"the argument {argument.role}", (head, head + 1))
            first, stop = span or extent_of(argument)
            if not 0 <= first < stop <= length:
                self._check_span(f"the argument {argument.role}", (first, stop))
            place = self._locate(first, stop)
            if place == (
                argument.text,
                argument.start,
                argument.end,
            ):
                arguments.append(argument)
            else:
                arguments.append(argument._at(*place))
                is_in_place = False
        if not 0 <= (index := predicate.index) < length:
            self._check_span("a predicate", (index, index + 1))
        place = self._locate(index, index + 1)
        if place != (predicate.text, predicate.start, predicate.end):
            predicate, is_in_place = predicate._at(*place), False
        if is_in_place:
            return frame
        return Frame(predicate, tuple(arguments), partial=frame.partial, no_role=(*frame.no_role,))


def extent_of(argument: Argument) -> Span:
    """Return an argument's span, or the span of its head word if it has none."""
    head = argument.head or 0
    return argument.span or (head, head + 1)


def has_words(words: Iterable[str]) -> bool:
    """Tell whether any of the words is a real word and not a placeholder."""
    return not _PLACEHOLDERS.issuperset(words)


def is_entity_tag(tag: object) -> bool:
    return isinstance(tag, str) and (tag == "O" or (tag[:2] in ("B-", "I-") and len(tag) > 2))
