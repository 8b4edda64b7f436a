"""Rebuilding the PyTorch network from an exported one, so that training can go on from it.

The large matrices are read back from the int8 graph, which keeps a model small and needs no
download. The blueprint holds the rest: the encoder's shape, and the small weights.
"""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx.numpy_helper import to_array
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from whodid.core.errors import WhodidError
from whodid.core.spelling import standard_role
from whodid.core.stored import Stored
from whodid.families.encoder.examples import Vocabulary
from whodid.families.encoder.labeller import EncoderLabeller
from whodid.families.encoder.network import Network
from whodid.families.encoder.senses import NO_FEATURE

_NEVER_RUN = ".pooler."
_NAMES_CODE = re.compile("^_|implementation|auto_map|quantization|kernel_config|custom").search
_IS_WORD = re.compile(r"[\w|+-]*").fullmatch  # and so neither a module nor a repository


def matrix_names(network: Network, graph: onnx.ModelProto) -> dict[str, str]:
    """What a float graph calls each of the encoder's matrices. Tracing transposes and renames."""

    def fingerprint(matrix: np.ndarray) -> bytes:
        return hashlib.sha256(np.ascontiguousarray(matrix).data).digest()

    multiplied = {node.input[1] for node in graph.graph.node if node.op_type == "MatMul"}
    held = {
        fingerprint(to_array(t)): t.name for t in graph.graph.initializer if t.name in multiplied
    }
    found = {
        name: held.get(fingerprint(weight.detach().numpy().T))
        for name, weight in network.words.named_parameters(prefix="words")
        if weight.ndim == 2
    }
    return {name: initializer for name, initializer in found.items() if initializer}


def blueprint(network: Network, matrices: Mapping[str, str], pieces: str) -> Stored:
    """`matrices` and `pieces` name what the encoder's graph holds, and so need not be kept."""
    small = {
        name: weight.detach().half().contiguous()
        for name, weight in network.named_parameters()
        if name.startswith(("words.", "pairs.")) and name not in matrices and _NEVER_RUN not in name
    }
    config = _shape_of(network.words.transformer.config.to_dict())
    return {
        "config": json.dumps(config, sort_keys=True),
        "matrices": sorted(matrices.items()),
        "pieces": pieces,
        "weights": save(small),
    }


def _shape_of(config: Mapping[Any, Any]) -> dict[str, Any]:
    """Only plain settings, at any depth: others can name code to fetch."""
    return {
        key: _shape_of(value) if isinstance(value, Mapping) else value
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
def _reading(start: EncoderLabeller) -> Iterator[Stored]:
    try:
        yield start.network.blueprint or {}
    except (KeyError, IndexError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
        raise WhodidError(
            f"the model to start from cannot be rebuilt ({type(error).__name__}: {error})",
            "Copy it again, or install the release of transformers that trained it",
        ) from error


def empty_encoder(start: EncoderLabeller) -> Any:
    with _reading(start) as plan:
        config = transformers.AutoConfig.for_model(**_shape_of(json.loads(plan["config"])))
        build: Any = transformers.AutoModel.from_config
        return build(config, dtype=torch.float32, trust_remote_code=False)


def inherit(network: Network, vocabulary: Vocabulary, start: EncoderLabeller) -> None:
    """Give `network` the weights of `start`. Roles and sense features that it lacks stay fresh."""
    with _reading(start) as plan, torch.no_grad():
        _copy_weights(network, vocabulary, start, plan)


def _copy_weights(
    network: Network, vocabulary: Vocabulary, start: EncoderLabeller, plan: Stored
) -> None:
    graph = onnx.load_from_string(start.network.encoder.model)
    # Not those that name a file to take their values from.
    held = {t.name: t for t in graph.graph.initializer if t.data_location == t.DEFAULT}

    def dequantized(values: str, scales: str) -> Tensor:
        return torch.tensor(to_array(held[values])) * torch.tensor(to_array(held[scales]))

    pieces = dequantized(f"{plan['pieces']}.values", f"{plan['pieces']}.scales")
    table = network.words.transformer.get_input_embeddings().weight.copy_(pieces)
    weights = load(plan["weights"])
    for name, matrix in plan["matrices"]:  # quantized symmetrically, so with no zero point
        weights[name] = dequantized(f"{matrix}_quantized", f"{matrix}_scale").T

    labels = _same_labels(vocabulary.decoder.roles, start.decoder.roles)
    if start.has_tree and network.pairs.has_tree:
        new, old = network.pairs.labels, len(start.decoder.roles) + 1
        labels |= {new + row: old + source for row, source in labels.items()}
    rows = {
        "pairs.output.weight": labels,
        "pairs.output.bias": labels,
        "pairs.senses.features.weight": _same_features(vocabulary, start),
    }
    for name, weight in network.named_parameters():
        if name in rows:
            weight[list(rows[name])] = weights[name][list(rows[name].values())].float()
        elif (
            name.startswith(("words.", "pairs.")) and _NEVER_RUN not in name and weight is not table
        ):
            weight.copy_(weights[name].reshape(weight.shape))


def _same_labels(new: Sequence[str], old: Sequence[str]) -> dict[int, int]:
    """Each new label's old one, in any spelling. Label 0 is "no role"."""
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
