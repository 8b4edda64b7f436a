"""The PyTorch form of the network that finds mentions and links them."""

import warnings
from io import BytesIO

import torch
from torch import Tensor, nn

from whodid.families.encoder.exporting.int8 import OPSET
from whodid.tasks.names.mentions import KINDS, REACH, WINDOW
from whodid.tasks.names.network import PAIR_INPUTS, WORD_OUTPUTS

_HIDDEN, _EDGE, _PAIR = 160, 24, 64
_IMPOSSIBLE = -1e4


def _hidden_layer(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(0.15), nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Dropout(0.15))


class MentionFinder(nn.Module):
    """Scores each word's kind, whether it is a noun and a proper one, and its name's reach."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = _hidden_layer(width)
        self.sizes = [len(KINDS), 2, REACH, REACH, *[_EDGE] * 4]
        self.output = nn.Linear(_HIDDEN, sum(self.sizes))

    def forward(self, vectors: Tensor) -> tuple[Tensor, ...]:
        outputs = self.output(self.hidden(vectors)).split(self.sizes, -1)
        kinds, noun, before, after, wants_first, as_first, wants_last, as_last = outputs
        position, steps = torch.arange(vectors.shape[0])[:, None], torch.arange(REACH)
        first, last = (position - steps).clamp(min=0), (position + steps).clamp(max=position[-1])
        before = before + 0.3 * (as_first[first] * wants_first[:, None]).sum(-1)
        after = after + 0.3 * (as_last[last] * wants_last[:, None]).sum(-1)
        return kinds, noun, before, after


class Linker(nn.Module):
    """Scores an anaphor with each earlier mention, and lastly with none of them."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.traits = nn.Sequential(_hidden_layer(width), nn.Linear(_HIDDEN, 4 * _PAIR))
        self.features = nn.Linear(features, _PAIR)
        self.score = nn.Sequential(
            nn.GELU(), nn.Linear(_PAIR, _PAIR), nn.GELU(), nn.Linear(_PAIR, 1)
        )
        self.none = nn.Sequential(nn.GELU(), nn.Linear(4 * _PAIR, 1))

    def forward(
        self, anaphors: Tensor, antecedents: Tensor, features: Tensor, absent: Tensor
    ) -> Tensor:
        later, gate = anaphors[:, None, : 2 * _PAIR].split(_PAIR, -1)
        earlier, gated = antecedents[:, :, -2 * _PAIR :].split(_PAIR, -1)
        scores = self.score(later + earlier + gate * gated + 3 * self.features(features))[..., 0]
        return torch.cat([scores.masked_fill(absent, _IMPOSSIBLE), self.none(anaphors)], 1)


class _WordGraph(nn.Module):
    def __init__(self, finder: MentionFinder, linker: Linker) -> None:
        super().__init__()
        self.finder, self.traits = finder, linker.traits

    def forward(self, vectors: Tensor) -> tuple[Tensor, ...]:
        kinds, *others = self.finder(vectors)
        return kinds.softmax(-1), *others, self.traits(vectors)


class _PairGraph(nn.Module):
    def __init__(self, linker: Linker) -> None:
        super().__init__()
        self.linker = linker

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.linker(*inputs).softmax(-1)[:, :-1]


def exported(finder: MentionFinder, linker: Linker) -> dict[str, bytes]:
    """Return the two ONNX graphs, under the keys that `NamesNetwork` reads."""
    vectors = torch.zeros(3, finder.hidden[1].in_features)
    traits, features = torch.zeros(2, WINDOW, 4 * _PAIR), linker.features.in_features
    pair = traits[:, 0], traits, torch.zeros(2, WINDOW, features), torch.zeros(2, WINDOW).bool()
    return {
        "words": _traced(_WordGraph(finder, linker), (vectors,), ("vectors",), WORD_OUTPUTS),
        "pairs": _traced(_PairGraph(linker), pair, PAIR_INPUTS, ("links",)),
    }


def _traced(
    module: nn.Module, sample: tuple[Tensor, ...], inputs: tuple[str, ...], outputs: tuple[str, ...]
) -> bytes:
    file = BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            sample,
            file,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: "rows"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            dynamo=False,
        )
    return file.getvalue()
