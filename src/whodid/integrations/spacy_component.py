"""The spaCy component, which `nlp.add_pipe("whodid")` adds.

spaCy imports this module for every pipeline, so the model is loaded only when it is needed.
"""

import io
import logging
import shutil
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile, ZipFile

from whodid.core.errors import WhodidError, missing_extra
from whodid.core.limits import LONGEST_SENTENCE
from whodid.core.sentence import Sentence
from whodid.runtime.storage import check_replaceable

try:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

    from whodid.integrations.spacy_frames import KEY, add_frame, clear_frames, frames_of
except ImportError:
    raise missing_extra("spacy", "the spaCy component") from None

if TYPE_CHECKING:
    from whodid.models.model import Model

log = logging.getLogger(__name__)


class Labeller:
    """A component that labels a Doc's tokens, and puts the frames in `doc.spans["whodid"]`."""

    _carried: bytes | None = None  # a model that came by `from_bytes`, and so has no path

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
                (
                    sentence
                    for at, doc in enumerate(split)
                    for sentence in _as_sentences(doc, document=str(at))
                ),
                verbs_only=self._verbs_only,
            )
            for doc, sentences in zip(batch, split, strict=True):
                clear_frames(doc)
                for tokens in sentences:
                    for frame in next(labelled).frames or ():
                        add_frame(doc, frame, [token.i for token in tokens])
            yield from batch

    def _model(self) -> "Model":
        if self._loaded is None:
            from whodid.models.english import english
            from whodid.models.loading import load

            if self._carried is not None:
                model = _unpacked(self._carried)
            else:
                model = english() if self._path is None else load(self._path)
            if model.requires:  # spaCy's tag sets and trees need not be the model's
                raise WhodidError(
                    f"this model reads {', '.join(sorted(model.requires))}, "
                    "and the spaCy component gives it words alone",
                    "Train with `use='none'`, and any `syntax` but gold",
                )
            self._loaded = model
        return self._loaded

    @property
    def _is_bundled(self) -> bool:
        return self._path is None and self._carried is None

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save a copy of the model, unless it is the bundled one, so the pipeline can be moved."""
        if not self._is_bundled:
            self._model().save(path)
        elif Path(path).exists():  # This is the model of a pipeline that was saved here before.
            check_replaceable(path)
            shutil.rmtree(path)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Labeller":
        if Path(path).exists() or not self._is_bundled:
            self._path, self._carried, self._loaded = str(Path(path).resolve()), None, None
            self._model()
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Return the model's folder as a zip archive, or no bytes for the bundled model."""
        if self._is_bundled:
            return b""
        with TemporaryDirectory() as folder:
            self.to_disk(model := f"{folder}/model")
            return Path(shutil.make_archive(model, "zip", model)).read_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "Labeller":
        self._path, self._carried, self._loaded = None, data or None, None
        if data:
            self._model()
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the component without its model, which a worker process loads for itself."""
        return self.__dict__ | {"_loaded": None}


@Language.factory(
    KEY, default_config={"model": None, "verbs_only": False}, assigns=["doc.spans", f"doc._.{KEY}"]
)
def make_labeller(nlp: Language, name: str, model: str | None, verbs_only: bool) -> Labeller:
    return Labeller(model, verbs_only)


def _unpacked(archive: bytes) -> "Model":
    from whodid.models.loading import load

    with TemporaryDirectory() as folder:
        try:
            ZipFile(io.BytesIO(archive)).extractall(folder)
        except BadZipFile as error:
            cause = f"the model in these bytes is damaged ({error})"
            raise WhodidError(cause, "Save the pipeline again") from None
        return load(folder)


def _as_sentences(split: list[list[Token]], document: str) -> Iterator[Sentence]:
    """Convert a Doc's sentences to `Sentence`s, giving each list item its lead-in."""
    from whodid.text.lists import Lists

    lists = Lists()
    for tokens in split:
        doc, start, end = tokens[0].doc, tokens[0].i, tokens[-1].i + 1
        gap = doc[start - 1].text_with_ws if start else "\n"
        opens = "\n" in gap
        sentence = Sentence(
            tuple(token.text for token in tokens),
            document=document,
            text=doc[start:end].text,
            start=tokens[0].idx,
            offsets=tuple((token.idx, token.idx + len(token)) for token in tokens),
        )
        indent = len(gap.rpartition("\n")[2]) if opens else 0
        yield lists.placed(sentence, opens=opens, depth=indent)


def _sentences(doc: Doc) -> Iterator[list[Token]]:
    """Yield each sentence's tokens without white space, finding boundaries if none are set."""
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    else:
        from whodid.text.sentences import split_text

        offsets = {sentence.start for sentence in split_text(doc.text)}
        starts = [token.i for token in doc if token.i == 0 or token.idx in offsets]
    for start, end in pairwise([*starts, len(doc)]):
        tokens = [token for token in doc[start:end] if not token.text.isspace()]
        if len(tokens) > LONGEST_SENTENCE:
            log.warning("A sentence of %d tokens is labelled in parts.", len(tokens))
        for first in range(0, len(tokens), LONGEST_SENTENCE):
            yield tokens[first : first + LONGEST_SENTENCE]


# `Doc.from_json` sets what `to_json` got, which the spans already hold.
Doc.set_extension(KEY, getter=frames_of, setter=lambda doc, frames: None, force=True)
