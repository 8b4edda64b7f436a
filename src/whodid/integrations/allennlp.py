"""A stand-in for the predictor of AllenNLP's role labeller."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.integrations.exports import to_allennlp
from whodid.models.english import english
from whodid.models.loading import load
from whodid.models.model import Model
from whodid.runtime.paths import FilePath
from whodid.text.sentences import one_sentence

Prediction = dict[str, Any]


class Predictor:
    """A predictor that, like AllenNLP's, labels only verbs and takes each input as one sentence.

    `Predictor.from_path(name)` takes a ready model's name or a model's folder, also as
    `archive_path=name`. It ignores AllenNLP's other arguments.
    """

    def __init__(self, model: Model | None = None) -> None:
        self._model = model or english()

    @classmethod
    def from_path(
        cls, model: FilePath = "english", *_: Any, archive_path: FilePath | None = None, **__: Any
    ) -> Self:
        model = model if archive_path is None else archive_path
        if os.fspath(model).endswith(".tar.gz"):
            cause = "AllenNLP's own models cannot be loaded"
            raise WhodidError(cause, "Give 'english', another ready model's name, or a folder")
        return cls(load(model))

    def predict(self, sentence: str) -> Prediction:
        """Label a sentence, and return its `verbs` and `words` as `to_allennlp` does."""
        return self.predict_json({"sentence": sentence})

    def predict_tokenized(self, tokenized_sentence: Sequence[str]) -> Prediction:
        """Label a sentence that is already split into words."""
        return self._predictions([Sentence(tokenized_sentence)])[0]  # type: ignore[arg-type]

    def predict_json(self, inputs: Mapping[str, str]) -> Prediction:
        """Label a sentence given as `{"sentence": "..."}`."""
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: Iterable[Mapping[str, str]]) -> list[Prediction]:
        """Label several sentences, each given as `{"sentence": "..."}`."""
        texts = [item.get("sentence") if isinstance(item, Mapping) else None for item in inputs]
        if not all(isinstance(text, str) for text in texts):
            raise WhodidError("an input has no 'sentence'", 'Give each as {"sentence": "..."}')
        return self._predictions(one_sentence(text or "") for text in texts)

    def _predictions(self, sentences: Iterable[Sentence]) -> list[Prediction]:
        return list(map(to_allennlp, self._model.label(sentences, verbs_only=True)))
