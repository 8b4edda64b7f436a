"""Storing frames on a spaCy Doc, and reading them back.

They live in two span groups, whose labels and `kb_id`s are all that every one of spaCy's formats
keeps. The second group has a span for each of the first:

    predicate   its word       label: the lemma         kb_id: "guessed" or nothing, and `happened`
    particle    its word
    argument    its head       label: the probability   kb_id: the description
"""

from typing import Any

from spacy.tokens import Doc, Span, SpanGroup, Token

from whodid.core.errors import WhodidError
from whodid.core.sentence import Frame
from whodid.core.spelling import PARTICLE

KEY, DETAILS = "whodid", "whodid_details"
_PREDICATE, _GUESSED = "V", "guessed"


class DocArgument(dict[str, Any]):
    """An argument. Its attributes are spaCy objects, and its items are indices for JSON."""

    def __init__(
        self,
        span: Span,
        head: Token | None = None,
        probability: float | None = None,
        description: str | None = None,
    ) -> None:
        self.role, self.span, self.head = span.label_, span, head
        self.probability, self.description = probability, description
        super().__init__(
            vars(self), span=[span.start, span.end], head=None if head is None else head.i
        )


class DocFrame(dict[str, Any]):
    """A frame. Its attributes are spaCy objects, and its items are indices for JSON."""

    def __init__(
        self,
        predicate: Span,
        lemma: str | None = None,
        guessed: bool = False,
        happened: float | None = None,
    ) -> None:
        self.predicate, self.sense, self.lemma = predicate, predicate.kb_id_ or None, lemma
        self.guessed, self.happened = guessed, happened
        self.particles: list[Token] = []
        self.arguments: list[DocArgument] = []
        super().__init__(vars(self), predicate=predicate.start, particles=[])


def clear_frames(doc: Doc) -> None:
    for key in KEY, DETAILS:
        doc.spans[key] = SpanGroup(doc, name=key)


def add_frame(doc: Doc, frame: Frame, places: list[int]) -> None:
    """Add a frame to a Doc's span groups. `places` has each word's token index."""
    predicate = frame.predicate
    identity = {"kb_id": predicate.sense or "", "span_id": str(places[predicate.index])}

    def add(role: str, word: int, span: tuple[int, int] | None, label: str, note: str) -> None:
        start, end = span or (word, word + 1)
        doc.spans[KEY].append(Span(doc, places[start], places[end - 1] + 1, role, **identity))  # type: ignore[arg-type]
        doc.spans[DETAILS].append(Span(doc, places[word], places[word] + 1, label, kb_id=note))

    happened = "" if predicate.happened is None else f" {predicate.happened:.4f}"
    note = (_GUESSED if predicate.guessed else "") + happened
    add(_PREDICATE, predicate.index, None, predicate.lemma or "", note)
    for particle in predicate.particles:
        add(PARTICLE, particle, None, "", "")
    for a in frame.arguments:
        assert a.head is not None  # Only a model that reads constituent trees gives no head.
        # Rounded, since each label stays in the vocabulary.
        probability = "" if a.probability is None else f"{a.probability:.4f}"
        add(a.role, a.head, a.span, probability, a.description or "")


def frames_of(doc: Doc) -> list[DocFrame] | None:
    """Build frames from a Doc's span groups, so that no user data needs to be saved."""
    if KEY not in doc.spans:
        return None
    spans = doc.spans[KEY]
    # An older Doc has its details in the group's `attrs`, or, if it went through JSON, nowhere.
    details = doc.spans.get(DETAILS, spans.attrs.get("details", [{}] * len(spans)))
    if len(details) != len(spans) or (spans and spans[0].label_ != _PREDICATE):
        raise WhodidError(
            f'doc.spans["{KEY}"] was changed or merged after labelling',
            "Run the component on this Doc again",
        )
    frames: list[DocFrame] = []
    for span, detail in zip(spans, details, strict=True):
        stored = _decoded(span, detail) if isinstance(detail, Span) else detail
        if span.label_ == _PREDICATE:
            frames.append(
                DocFrame(
                    span, stored.get("lemma"), stored.get("guessed", False), stored.get("happened")
                )
            )
        elif span.label_ == PARTICLE:
            frames[-1].particles.append(span[0])
            frames[-1]["particles"].append(span.start)
        else:
            head = None if stored.get("head") is None else doc[stored["head"]]
            argument = DocArgument(span, head, stored.get("probability"), stored.get("description"))
            frames[-1].arguments.append(argument)
    return frames


def _decoded(span: Span, detail: Span) -> dict[str, Any]:
    label, note = detail.label_ or None, detail.kb_id_ or None
    if span.label_ == _PREDICATE:
        mark, _, happened = (note or "").partition(" ")
        return {
            "lemma": label,
            "guessed": mark == _GUESSED,
            "happened": float(happened) if happened else None,
        }
    return {"head": detail.start, "probability": label and float(label), "description": note}
