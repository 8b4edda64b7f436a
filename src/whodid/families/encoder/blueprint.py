"""Rebuild the PyTorch network from an exported one, so that training can continue from it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx.numpy_helper import to_array
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load
from transformers.initialization import no_init_weights

from whodid.core.arrays import Floats
from whodid.core.errors import WhodidError
from whodid.core.spelling import standard_role
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.network import Network
from whodid.families.encoder.runtime import ExportedNetwork
from whodid.families.encoder.senses import NO_FEATURE

# A stored model may lack these weights. The exported graph does not use the pooler, and format 1
# has no `meanings`.
_MAY_STAY_FRESH = re.compile(r"\.pooler\.|^pairs\.meanings\.|\.(up|down)$").search
_NAMES_CODE = re.compile("^_|implementation|auto_map|quantization|kernel_config|custom").search
# Such a string names neither a module nor a repository.
_IS_WORD = re.compile(r"[\w|+-]*").fullmatch


def shape_of(config: Mapping[Any, Any]) -> dict[str, Any]:
    """Keep only a configuration's plain settings, at any depth. Others can name code to fetch."""
    return {
        key: shape_of(value) if isinstance(value, Mapping) else value
        for key, value in config.items()
        if not _NAMES_CODE(str(key)) and (isinstance(value, Mapping) or _is_plain(value))
    }


def _is_plain(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    return (
        bool(_IS_WORD(value)) if isinstance(value, str) else isinstance(value, int | float | None)
    )


@contextmanager
def _rebuilding() -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise WhodidError(
            f"the model to start from cannot be rebuilt ({type(error).__name__}: {error})",
            "Copy it again, or install the release of transformers that trained it",
        ) from error


def empty_encoder(start: EncoderLabeller) -> Any:
    """Build a transformer with the shape of a model's encoder, but without its weights."""
    weights, blueprint = start.network.weights, start.network.blueprint or {}
    with _rebuilding():
        shape = shape_of(json.loads(weights.config if weights else blueprint["config"]))
        config = transformers.AutoConfig.for_model(**shape)
        build: Any = transformers.AutoModel.from_config
        with no_init_weights() if weights and weights.base else nullcontext():
            return build(config, dtype=torch.float32, trust_remote_code=False)


def inherit(network: Network, vocabulary: Vocabulary, start: EncoderLabeller) -> None:
    """Copy the weights of `start` into `network`.

    Roles and sense features that `start` lacks keep their initial weights.
    """
    with _rebuilding(), torch.no_grad():
        stored = start.network.weights
        weights = stored.for_training() if stored else _from_format_1(start.network, network)
        waiting = {
            k: w for k, w in network.named_parameters() if k.startswith(("words.", "pairs."))
        }
        if stored and stored.base:
            # The base weights are memory-mapped, not copied, because they are frozen and few rows
            # of the embedding table are ever read.
            with safe_open(stored.base.on_disk(), "pt") as file:
                for name, key in (stored.base_names or {}).items():
                    weight = waiting.pop(name)
                    weight.data = file.get_tensor(key).float().reshape(weight.shape)
        _copy_weights(waiting, _moved_rows(network, vocabulary, start), weights)


def _from_format_1(start: ExportedNetwork, network: Network) -> Iterator[tuple[str, Floats]]:
    """Yield the named weights of a model stored in format 1.

    Its large matrices are in its encoder's graph, and its blueprint has the rest.
    """
    plan, graph = start.blueprint or {}, onnx.load_from_string(start.encoder.model).graph
    # Tensors that take their values from an external file are left out.
    held = {t.name: t for t in graph.initializer if t.data_location == t.DEFAULT}

    def dequantized(values: str, scales: str) -> Floats:  # symmetric, so with no zero point
        return np.asarray(to_array(held[values]) * to_array(held[scales]), np.float32)

    table = network.words.transformer.get_input_embeddings().weight
    table_name = next(name for name, weight in network.named_parameters() if weight is table)
    yield table_name, dequantized(f"{plan['pieces']}.values", f"{plan['pieces']}.scales")
    yield from ((name, array.astype(np.float32)) for name, array in load(plan["weights"]).items())
    for name, matrix in plan["matrices"]:
        yield name, dequantized(f"{matrix}_quantized", f"{matrix}_scale").T


def _moved_rows(
    network: Network, vocabulary: Vocabulary, start: EncoderLabeller
) -> dict[str, dict[int, int]]:
    """Map each new row to its old one, for the weights with a row for each label or feature."""
    labels = _same_labels(vocabulary.decoder.roles, start.decoder.roles)
    if start.has_tree and network.pairs.has_tree:
        new, old = network.pairs.labels, len(start.decoder.roles) + 1
        labels |= {new + row: old + source for row, source in labels.items()}
    return {
        "pairs.output.weight": labels,
        "pairs.output.bias": labels,
        "pairs.senses.features.weight": _same_features(vocabulary, start),
    }


def _copy_weights(
    waiting: dict[str, torch.nn.Parameter],
    rows: Mapping[str, Mapping[int, int]],
    weights: Iterator[tuple[str, Floats]],
) -> None:
    for name, values in weights:
        if name not in waiting:
            continue
        weight, source = waiting.pop(name), torch.tensor(values)
        if name in rows:
            weight[list(rows[name])] = source[list(rows[name].values())]
        elif name.startswith("words.marks."):  # an older model has fewer marks
            weight[: len(source)] = source
        else:
            weight.copy_(source.reshape(weight.shape))
    if missing := [name for name in waiting if not _MAY_STAY_FRESH(name)]:
        raise KeyError(missing[0])


def _same_labels(new: Sequence[str], old: Sequence[str]) -> dict[int, int]:
    """Map each new label to the old label for its role, in any spelling. Label 0 is "no role"."""
    known = {standard_role(role): label for label, role in enumerate(old, 1)}
    known |= {role: label for label, role in enumerate(old, 1)}
    found = (known.get(role) or known.get(standard_role(role)) for role in new)
    return {0: 0} | {label: source for label, source in enumerate(found, 1) if source}


def _same_features(vocabulary: Vocabulary, start: EncoderLabeller) -> dict[int, int]:
    new, old = vocabulary.senses, start.network.senses
    known = {name: row for row, name in enumerate(old.features, NO_FEATURE + 1)}
    numbered = enumerate(new.features, NO_FEATURE + 1)
    shared = {row: known[name] for row, name in numbered if name in known}
    return shared | {new.unknown_feature: old.unknown_feature}
