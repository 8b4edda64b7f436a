"""Word links from a multilingual encoder, after SimAlign (Jalili Sabet et al., 2020)."""

import logging
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec

import numpy as np
from scipy.special import softmax

from whodid.core.arrays import Floats
from whodid.core.errors import missing_extra
from whodid.models.loading import download, is_downloaded, load
from whodid.models.ready import bundled
from whodid.roles.stages import RoleStage
from whodid.runtime.threads import Workers, in_batches, thread_count
from whodid.tasks.crosslingual.parallel import Pair

Confidences = dict[tuple[int, int], float]

_DEPTH = 2 / 3  # layer 8 of 12: lower layers know spelling, and higher ones their own language
_TEMPERATURE = 0.1
_PAIRS_AT_ONCE = 128
_PIECES_AT_ONCE = 512


Vectors = Callable[[Sequence[Sequence[str]]], list[Floats]]


def computed_links(
    pairs: Sequence[Pair], encoder: str | None, threads: int | None
) -> Iterator[Confidences]:
    """Yield each pair's word links. The default encoder is the ready multilingual model."""
    vectors = _of_ready_model(threads) if encoder is None else MiddleLayer(encoder, threads).vectors
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        found = vectors(
            [side.words for pair in pairs[start : start + _PAIRS_AT_ONCE] for side in pair]
        )
        yield from map(mutual_best, found[::2], found[1::2])


def _of_ready_model(threads: int | None) -> Vectors:
    if not is_downloaded(folder := bundled("multilingual")):
        logging.getLogger(__name__).info("Fetching the model multilingual, to link words with.")
        download(folder)
    (stage,) = load(folder).stages
    assert isinstance(stage, RoleStage)

    def vectors(sentences: Sequence[Sequence[str]]) -> list[Floats]:
        groups = list(in_batches(sentences, len, _PIECES_AT_ONCE))
        with Workers(threads) as workers:
            return [
                sentence_vectors
                for found in workers.map(stage.vectors, groups)
                for sentence_vectors in found
            ]

    return vectors


class MiddleLayer:
    """An encoder cut off two thirds of the way up, which gives a vector for each word."""

    def __init__(self, encoder: str, threads: int | None) -> None:
        if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
            raise missing_extra("encoder", "aligning words with an `encoder`")
        import torch

        from whodid.learn.encoders.pretrained import load_encoder

        self._threads = thread_count(threads)
        self._encoder, self._splitter, *_ = load_encoder(encoder, None)
        config = self._encoder.config
        depth = max(round(_DEPTH * config.num_hidden_layers), 1)
        for module in list(self._encoder.modules()):
            if isinstance(module, torch.nn.ModuleList) and len(module) == config.num_hidden_layers:
                del module[depth:]
        config.num_hidden_layers = depth
        if torch.cpu.get_capabilities().get("avx512_bf16"):  # emulated, it would be slower
            self._encoder.to(torch.bfloat16)

    def vectors(self, sentences: Sequence[Sequence[str]]) -> list[Floats]:
        """Return each word's mean vector over its pieces, batching windows of similar length."""
        width = self._encoder.config.hidden_size
        found = [np.zeros((len(words), width), np.float32) for words in sentences]
        jobs = [
            (self._splitter.pieces(words[window.words.start : window.words.stop]), window, rows)
            for words, rows in zip(sentences, found, strict=True)
            for window in self._splitter.windows(words)
        ]
        jobs.sort(key=lambda job: -len(job[0].ids))
        while jobs:
            count = max(_PIECES_AT_ONCE // len(jobs[0][0].ids), 1)
            batch, jobs = jobs[:count], jobs[count:]
            encoded = self._encode([pieces.ids.tolist() for pieces, _, _ in batch])
            for (pieces, window, rows), states in zip(batch, encoded, strict=True):
                for word in window.core:
                    first, last = pieces.edges[word - window.words.start]
                    rows[word] = states[first : last + 1].mean(0)
        return found

    def _encode(self, batch: list[list[int]]) -> Floats:
        import torch

        ids = torch.full((len(batch), len(batch[0])), self._encoder.config.pad_token_id or 0)
        mask = torch.zeros_like(ids)
        for row, pieces in enumerate(batch):
            ids[row, : len(pieces)], mask[row, : len(pieces)] = torch.tensor(pieces), 1
        before = torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            with torch.inference_mode():
                output = self._encoder(ids, attention_mask=mask)
        finally:
            torch.set_num_threads(before)
        states: Floats = output.last_hidden_state.float().numpy()
        return states


def mutual_best(source: Floats, target: Floats) -> Confidences:
    """Return the pairs of words that are each other's best match, with their confidence.

    Confidence is the geometric mean of the softmax of cosines along the row and along the column,
    so it is low for a word with a close rival.
    """
    if not (len(source) and len(target)):
        return {}
    scores = _directions(source) @ _directions(target).T / _TEMPERATURE
    confidence = np.sqrt(softmax(scores, 0) * softmax(scores, 1))
    back = confidence.argmax(0)
    forward = enumerate(confidence.argmax(1).tolist())
    return {(i, j): float(confidence[i, j]) for i, j in forward if back[j] == i}


def _directions(vectors: Floats) -> Floats:
    """Return unit vectors after subtracting the sentence's mean, its language and topic.

    The mean is shrunk, so that a sentence of one word keeps something.
    """
    centred = vectors - vectors.sum(0) / (len(vectors) + 1)
    unit: Floats = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
    return unit
