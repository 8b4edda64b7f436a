"""The PyTorch form of the network that finds mentions and links them."""

import warnings
from collections.abc import Sequence
from functools import partial
from io import BytesIO

import torch
from torch import Tensor, nn
from torch.nn import functional

from rebuild.word_table import STEPS_A_UNIT, WIDTH, WordTable
from whodid.tasks.names.mentions import KINDS, REACH, RELATIONS, WINDOW
from whodid.tasks.names.network import MOST_FOR_NO_MENTION, PAIR_INPUTS, WORD_INPUTS, WORD_OUTPUTS

GOVERNOR_REACH = 14
_FINDER, _EDGE = 256, 24
_HIDDEN, _PAIR = 128, 48
_IMPOSSIBLE = -1e4


class _Pointer(nn.Module):
    """Scores the words that stand at the given steps from each word."""

    def __init__(self, steps: Tensor) -> None:
        super().__init__()
        self.steps, self.output = steps, nn.Linear(_FINDER, len(steps) + 2 * _EDGE)

    def forward(self, hidden: Tensor) -> Tensor:
        of_step, wants, offers = self.output(hidden).split([len(self.steps), _EDGE, _EDGE], -1)
        position = torch.arange(hidden.shape[0])[:, None]
        reached = (position + self.steps).clamp(min=0).clamp(max=position[-1])
        return of_step + 0.3 * (functional.embedding(reached, offers) * wants[:, None]).sum(-1)


class MentionFinder(nn.Module):
    """Scores each word's kind, its phrase's first and last word, its governor and its relation.

    The last scores say whether it is a noun, a proper one, and plural.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(width, _FINDER), nn.GELU(), nn.Dropout(0.15)
        )
        self.outputs = nn.ModuleList(
            [
                nn.Linear(_FINDER, len(KINDS)),
                _Pointer(-torch.arange(REACH)),
                _Pointer(torch.arange(REACH)),
                _Pointer(torch.arange(-GOVERNOR_REACH, GOVERNOR_REACH + 1)),
                nn.Linear(_FINDER, len(RELATIONS)),
                nn.Linear(_FINDER, 3),
            ]
        )

    def forward(self, vectors: Tensor) -> list[Tensor]:
        hidden = self.hidden(vectors)
        return [output(hidden) for output in self.outputs]


class Linker(nn.Module):
    """Scores an anaphor with each earlier mention, and lastly with none of them."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.width = width
        self.hidden = nn.Sequential(nn.Dropout(0.3), nn.Linear(width, _HIDDEN))
        self.grammar = nn.Linear(len(KINDS) + len(RELATIONS) + 3 + 3 * WIDTH, _HIDDEN)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(0.15), nn.Linear(_HIDDEN, 4 * _PAIR))
        self.features = nn.Linear(features, _PAIR)
        self.first = nn.Sequential(nn.SiLU(), nn.Linear(_PAIR, _PAIR + 2))
        self.rivals = nn.Linear(3, _PAIR)
        self.second = nn.Sequential(nn.SiLU(), nn.Linear(_PAIR, 1))
        self.none = nn.Sequential(nn.GELU(), nn.Linear(4 * _PAIR, 1))

    def traits(self, described: Tensor) -> Tensor:
        """A mention is described by its head's vector, by what the finder made of it,
        and by the rows of its words in the table.
        """
        vectors, grammar = described[:, : self.width], described[:, self.width :]
        return self.output(
            self.hidden(vectors) + 3 * self.grammar(functional.dropout(grammar, 0.1, self.training))
        )

    def forward(
        self, traits: Tensor, anaphors: Tensor, earlier: Tensor, features: Tensor
    ) -> Tensor:
        later, gate, as_earlier, gated = (part.contiguous() for part in traits.split(_PAIR, -1))
        of_earlier, absent = partial(functional.embedding, earlier.clamp(min=0)), earlier < 0
        pairs = later[anaphors, None] + of_earlier(as_earlier) + 3 * self.features(features)
        hidden, fit = self.first(pairs + gate[anaphors, None] * of_earlier(gated)).split(_PAIR, -1)
        # A mention that fits is passed over if a nearer one fits too.
        fit = fit.sigmoid() * ~absent[:, :, None]
        nearer, anywhere = fit.cumsum(1) - fit, fit[:, :, :1].sum(1, keepdim=True)
        rivals = torch.cat([nearer, anywhere - fit[:, :, :1]], -1)
        hidden = hidden + self.rivals((1 + rivals).log())
        scores = self.second(hidden)[..., 0].masked_fill(absent, _IMPOSSIBLE)
        return torch.cat([scores, self.none(traits[anaphors])], 1)


class _WordGraph(nn.Module):
    def __init__(self, finder: MentionFinder, linkers: Sequence[Linker], table: WordTable) -> None:
        super().__init__()
        self.table = nn.Buffer(torch.as_tensor(table.rows))
        self.finder, self.linkers = finder, nn.ModuleList(linkers)

    def forward(self, vectors: Tensor, rows: Tensor) -> tuple[Tensor, ...]:
        kinds, before, after, governor, relation, flags = self.finder(vectors)
        kinds, position = kinds.softmax(-1), torch.arange(vectors.shape[0])
        syntax = [
            position - before.argmax(1),
            position + after.argmax(1),
            position + governor.argmax(1) - GOVERNOR_REACH,
            relation.argmax(1),
        ]
        first = syntax[0].clamp(min=0)  # the word before the head is often a first name
        read = torch.stack([position, torch.maximum(position - 1, first), first], 1)
        words = self.table[rows[read]].float().flatten(1) * (0.3 / STEPS_A_UNIT)
        described = torch.cat([vectors, kinds, relation.softmax(-1), flags.sigmoid(), words], 1)
        described = described[kinds[:, 0] < MOST_FOR_NO_MENTION]
        traits = [linker.traits(described) for linker in self.linkers] or [described]
        return kinds, flags[:, :2], torch.stack(syntax, 1).float(), torch.cat(traits, 1)


class _PairGraph(nn.Module):
    def __init__(self, linkers: Sequence[Linker]) -> None:
        super().__init__()
        self.linkers = nn.ModuleList(linkers)

    def forward(self, traits: Tensor, *pairs: Tensor) -> Tensor:
        parts = zip(self.linkers, traits.split(4 * _PAIR, 1), strict=True)
        links = sum(linker(part, *pairs).softmax(-1) for linker, part in parts)
        return links[:, :-1] / len(self.linkers)


def word_graph(finder: MentionFinder, linkers: Sequence[Linker], table: WordTable) -> bytes:
    """With no linkers, the graph's `traits` are what a linker is to be trained on."""
    vectors = torch.zeros(3, finder.hidden[1].in_features)
    return _traced(
        _WordGraph(finder, linkers, table),
        (vectors, torch.zeros(3).long()),
        WORD_INPUTS,
        WORD_OUTPUTS,
    )


def pair_graph(linkers: Sequence[Linker]) -> bytes:
    """The graph gives the mean of the linkers' probabilities."""
    traits, earlier = torch.zeros(3, 4 * _PAIR * len(linkers)), torch.zeros(2, WINDOW).long()
    features = torch.zeros(2, WINDOW, linkers[0].features.in_features)
    sample = traits, earlier[:, 0], earlier, features
    return _traced(_PairGraph(linkers), sample, PAIR_INPUTS, ("links",))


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
            dynamic_axes={name: {0: f"rows of {name}"} for name in (*inputs, *outputs)},
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
