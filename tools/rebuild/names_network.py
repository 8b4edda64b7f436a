"""The PyTorch form of the network that finds mentions and links them.

No result may depend on the other rows of a call. So each sum is a product of matrices or a running
sum, and never ONNX Runtime's ReduceSum, whose order depends on the shape of the whole tensor.
"""

import warnings
from collections.abc import Sequence
from functools import partial
from io import BytesIO

import torch
from torch import Tensor, nn
from torch.nn import functional

from rebuild.word_table import STEPS_A_UNIT, WIDTH, WordTable
from whodid.tasks.names.mentions import KINDS, REACH, RELATIONS
from whodid.tasks.names.network import MOST_FOR_NO_MENTION, PAIR_INPUTS, WORD_INPUTS, WORD_OUTPUTS
from whodid.tasks.names.pairs import WINDOW

GOVERNOR_REACH = 14
# A linker learns how these corpora differ from GUM, whose ways it follows when it is used.
UNLIKE_GUM = ("rewritten", "raw", "gap")
_FINDER, _EDGE = 224, 24
_HIDDEN, _PAIR = 96, 32
_ROW_SCALE = 0.2 / STEPS_A_UNIT  # which gives a row the spread of the encoder's vectors
_IMPOSSIBLE = -1e4
_OPSET = 20  # the first with Gelu


class _Pointer(nn.Module):
    """Scores, for some words, the words of their sentence that stand at the given steps."""

    def __init__(self, steps: Tensor) -> None:
        super().__init__()
        self.steps = steps
        self.wants, self.offers = nn.Linear(_FINDER, len(steps) + _EDGE), nn.Linear(_FINDER, _EDGE)

    def forward(self, hidden: Tensor, limits: Tensor, words: Tensor) -> Tensor:
        of_step, wants = self.wants(hidden[words]).split([len(self.steps), _EDGE], -1)
        wanted, (first, last) = words[:, None] + self.steps, limits[words].split(1, 1)
        reached = wanted.maximum(first).minimum(last)
        fit = functional.embedding(reached, self.offers(hidden)) @ wants[:, :, None]
        return (of_step + 0.3 * fit[:, :, 0]).masked_fill(reached != wanted, _IMPOSSIBLE)

    def best(self, hidden: Tensor, limits: Tensor, words: Tensor) -> Tensor:
        return words + self.steps[self(hidden, limits, words).argmax(1)]


class MentionFinder(nn.Module):
    """Gives each word a hidden vector, which its other parts read.

    They score the word's kind; its relation; whether it is a noun, a proper one, and plural;
    its phrase's first and last word; and its governor.
    """

    def __init__(self, width: int, table: WordTable) -> None:
        super().__init__()
        self.width, self.table = width, nn.Buffer(torch.as_tensor(table.rows))
        self.hidden = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(width + WIDTH, _FINDER), nn.GELU(), nn.Dropout(0.15)
        )
        self.kind, self.relation = (nn.Linear(_FINDER, len(of)) for of in (KINDS, RELATIONS))
        self.flags = nn.Linear(_FINDER, 3)
        self.first, self.last = _Pointer(-torch.arange(REACH)), _Pointer(torch.arange(REACH))
        self.governor = _Pointer(torch.arange(-GOVERNOR_REACH, GOVERNOR_REACH + 1))

    def forward(self, vectors: Tensor, rows: Tensor) -> Tensor:
        return self.hidden(torch.cat([vectors, self.looked_up(rows)], 1))

    def looked_up(self, rows: Tensor) -> Tensor:
        return self.table[rows].float() * _ROW_SCALE


class Linker(nn.Module):
    """Scores an anaphor with each earlier mention, and lastly with none of them."""

    def __init__(self, width: int, features: int) -> None:
        super().__init__()
        self.width = width
        self.hidden = nn.Sequential(nn.Dropout(0.45), nn.Linear(width, _HIDDEN))
        self.grammar = nn.Linear(len(KINDS) + len(RELATIONS) + 3 + WIDTH + 2, _HIDDEN)
        self.output = nn.Sequential(nn.GELU(), nn.Dropout(0.15), nn.Linear(_HIDDEN, 4 * _PAIR))
        self.features = nn.Linear(features, _PAIR, bias=False)
        self.corpus = nn.Linear(len(UNLIKE_GUM), _PAIR, bias=False)
        self.first = nn.Sequential(nn.SiLU(), nn.Linear(_PAIR, _PAIR + 2))
        self.rivals = nn.Linear(3, _PAIR, bias=False)
        self.second = nn.Sequential(nn.SiLU(), nn.Linear(_PAIR, 1))
        self.none = nn.Sequential(nn.GELU(), nn.Linear(4 * _PAIR, 1))

    def traits(self, described: Tensor) -> Tensor:
        """A mention is described by its head's vector, by what the finder made of it,
        and by its head's row in the table.
        """
        vectors, grammar = described[:, : self.width], described[:, self.width :]
        return self.output(
            self.hidden(vectors) + 3 * self.grammar(functional.dropout(grammar, 0.1, self.training))
        )

    def forward(
        self,
        traits: Tensor,
        anaphors: Tensor,
        earlier: Tensor,
        features: Tensor,
        corpus: Tensor | None = None,
    ) -> Tensor:
        later, gate, as_earlier, gated = (part.contiguous() for part in traits.split(_PAIR, -1))
        later = later[anaphors] if corpus is None else later[anaphors] + 3 * self.corpus(corpus)
        of_earlier, absent = partial(functional.embedding, earlier.clamp(min=0)), earlier < 0
        pairs = later[:, None] + of_earlier(as_earlier) + features @ (3 * self.features.weight.T)
        hidden, fit = self.first(pairs + gate[anaphors, None] * of_earlier(gated)).split(_PAIR, -1)
        # A mention that fits is passed over if a nearer one fits too.
        fit = fit.sigmoid() * ~absent[:, :, None]
        so_far = fit.cumsum(1)
        rivals = torch.cat([so_far - fit, so_far[:, -1:, :1] - fit[:, :, :1]], -1)
        hidden = hidden + self.rivals(rivals / (2 + rivals) * 3)
        scores = self.second(hidden)[..., 0].masked_fill(absent, _IMPOSSIBLE)
        return torch.cat([scores, self.none(traits[anaphors])], 1)


class _WordGraph(nn.Module):
    def __init__(self, finder: MentionFinder, linkers: Sequence[Linker]) -> None:
        super().__init__()
        self.finder, self.linkers = finder, nn.ModuleList(linkers)

    def forward(self, vectors: Tensor, rows: Tensor, limits: Tensor) -> tuple[Tensor, ...]:
        finder, hidden = self.finder, self.finder(vectors, rows)
        kinds, flags = finder.kind(hidden).softmax(1), finder.flags(hidden)
        heads = (kinds[:, 0] < MOST_FOR_NO_MENTION).nonzero()[:, 0]
        first, last, governor = (
            pointer.best(hidden, limits, heads)
            for pointer in (finder.first, finder.last, finder.governor)
        )
        relation = finder.relation(hidden[heads])
        syntax = first, last, governor, finder.governor.best(hidden, limits, governor)
        # Of the other words, only the sex is read. Their whole rows let a linker learn by rote.
        sexes = (finder.looked_up(rows[at])[:, -1:] for at in (first.maximum(heads - 1), first))
        grammar = kinds[heads], relation.softmax(1), flags[heads].sigmoid()
        described = torch.cat([vectors[heads], *grammar, finder.looked_up(rows[heads]), *sexes], 1)
        traits = [linker.traits(described) for linker in self.linkers] or [described]
        syntax = torch.stack([*syntax, relation.argmax(1)], 1).float()
        return kinds, flags, syntax, torch.cat(traits, 1)


class _PairGraph(nn.Module):
    def __init__(self, linkers: Sequence[Linker]) -> None:
        super().__init__()
        self.linkers = nn.ModuleList(linkers)

    def forward(self, traits: Tensor, *pairs: Tensor) -> Tensor:
        parts = zip(self.linkers, traits.split(4 * _PAIR, 1), strict=True)
        links = sum(linker(part, *pairs).softmax(-1) for linker, part in parts)
        return links[:, :-1] / len(self.linkers)


def word_graph(finder: MentionFinder, linkers: Sequence[Linker]) -> bytes:
    """With no linkers, the graph's `traits` are what a linker is to be trained on."""
    sample = torch.randn(9, finder.width), torch.zeros(9).long(), torch.tensor([[0, 8]] * 9)
    return _traced(_WordGraph(finder, linkers), sample, WORD_INPUTS, WORD_OUTPUTS)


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
            opset_version=_OPSET,
            dynamo=False,
        )
    return file.getvalue()
