"""`nlp.add_pipe("whodid")`. spaCy imports this for every pipeline, so the model loads late."""

import logging
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from whodid.core.errors import WhodidError, missing_extra
from whodid.core.limits import LONGEST_SENTENCE
from whodid.core.sentence import Frame, Sentence
from whodid.core.spelling import PARTICLE

try:
    from spacy.language import Language
    from spacy.tokens import Doc, Span, SpanGroup, Token
except ImportError:
    raise missing_extra("spacy", "the spaCy component") from None

if TYPE_CHECKING:
    from whodid.pipeline.model import Model

log = logging.getLogger(__name__)

_KEY = "whodid"


class DocArgument(NamedTuple):
    role: str
    span: Span
    head: Token | None
    probability: float | None
    description: str | None


class DocFrame(NamedTuple):
    predicate: Span
    sense: str | None
    lemma: str | None
    particles: list[Token]
    arguments: list[DocArgument]


class Labeller:
    """Labels a Doc's own tokens, and puts the frames in `doc.spans["whodid"]`."""

    def __init__(self, model: str | None, verbs_only: bool) -> None:
        self._path = model
        self._verbs_only = verbs_only
        self._loaded: Model | None = None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        waiting = iter(docs)
        while batch := list(islice(waiting, batch_size)):
            split = [list(_sentences(doc)) for doc in batch]
            labelled = self._model().label(
                (Sentence(tuple(t.text for t in tokens)) for doc in split for tokens in doc),
                verbs_only=self._verbs_only,
            )
            for doc, sentences in zip(batch, split, strict=True):
                group = SpanGroup(doc, name=_KEY, attrs={"details": []})
                for tokens in sentences:
                    for frame in next(labelled).frames or ():
                        _add_frame(group, frame, [token.i for token in tokens])
                doc.spans[_KEY] = group
            yield from batch

    def _model(self) -> "Model":
        if self._loaded is None:
            from whodid.pipeline.english import english
            from whodid.pipeline.model import load

            model = english() if self._path is None else load(self._path)
            if model.requires:  # spaCy's tag sets and trees need not be the model's
                raise WhodidError(
                    f"this model reads {', '.join(sorted(model.requires))}, "
                    "and the spaCy component gives it words alone",
                    "Train with --use none, and any --syntax but gold",
                )
            self._loaded = model
        return self._loaded

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline holds a copy of any model but the bundled one, so that it can move."""
        if self._path is not None:
            self._model().save(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Labeller":
        if self._path is not None:
            self._path, self._loaded = str(Path(path).resolve()), None
            self._model()
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A worker process loads the model for itself."""
        return self.__dict__ | {"_loaded": None}


@Language.factory(
    _KEY,
    default_config={"model": None, "verbs_only": False},
    assigns=["doc.spans", f"doc._.{_KEY}"],
)
def make_labeller(nlp: Language, name: str, model: str | None, verbs_only: bool) -> Labeller:
    return Labeller(model, verbs_only)


def _sentences(doc: Doc) -> Iterator[list[Token]]:
    """Each sentence's tokens, less white space. Without boundaries, whodid finds them."""
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    else:
        from whodid.formats.text import split_text

        offsets = {sentence.start for sentence in split_text(doc.text)}
        starts = [token.i for token in doc if token.i == 0 or token.idx in offsets]
    for start, end in pairwise([*starts, len(doc)]):
        tokens = [token for token in doc[start:end] if not token.text.isspace()]
        if len(tokens) > LONGEST_SENTENCE:
            log.warning("A sentence of %d tokens is labelled in parts.", len(tokens))
        for first in range(0, len(tokens), LONGEST_SENTENCE):
            yield tokens[first : first + LONGEST_SENTENCE]


def _add_frame(group: SpanGroup, frame: Frame, places: list[int]) -> None:
    """`places` has each word's token index. A group's `attrs` are saved with its spans."""
    predicate = frame.predicate
    identity = {"kb_id": predicate.sense or "", "span_id": str(places[predicate.index])}

    def add(label: str, start: int, end: int, **details: object) -> None:
        group.append(Span(group.doc, places[start], places[end - 1] + 1, label, **identity))  # type: ignore[arg-type]
        group.attrs["details"].append(details)

    add("V", predicate.index, predicate.index + 1, lemma=predicate.lemma)
    for particle in predicate.particles:
        add(PARTICLE, particle, particle + 1)
    for argument in frame.arguments:
        head = argument.head
        add(
            argument.role,
            *argument.span or (head or 0, (head or 0) + 1),
            head=None if head is None else places[head],
            probability=None if argument.probability is None else float(argument.probability),
            description=argument.description,
        )


def _frames(doc: Doc) -> list[DocFrame] | None:
    """The spans, gathered by frame. Nothing of this is stored, so user data need not be saved."""
    if _KEY not in doc.spans:
        return None
    group = doc.spans[_KEY]
    if len(group.attrs.get("details", ())) != len(group):
        raise WhodidError(
            f'doc.spans["{_KEY}"] was changed or merged after labelling',
            "Run the component on this Doc again",
        )
    frames: list[DocFrame] = []
    for span, details in zip(group, group.attrs["details"], strict=True):
        if "lemma" in details:
            frames.append(DocFrame(span, span.kb_id_ or None, details["lemma"], [], []))
        elif not details:
            frames[-1].particles.append(span[0])
        else:
            head = None if details["head"] is None else doc[details["head"]]
            frames[-1].arguments.append(
                DocArgument(span.label_, span, head, details["probability"], details["description"])
            )
    return frames


Doc.set_extension(_KEY, getter=_frames, force=True)
