"""The PyTorch network: an encoder that runs once a sentence, and a scorer of predicate-word pairs.

The two are exported separately, because predicates are chosen between them. An exported graph is
never given padding, and then `lengths` and `present` are None. The scorer has far more pairs than
words or predicates, so it does for each pair only what it cannot do for those.
"""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from whodid.core.spelling import standard_role
from whodid.families.encoder.low_rank import add_deltas
from whodid.families.encoder.prototypes import Layers
from whodid.families.encoder.runtime import MARKS
from whodid.families.encoder.senses import NO_FEATURE, NUMBERED_ROLES, WORD_CLASSES, SenseIndex
from whodid.families.encoder.widths import Widths
from whodid.learn.encoders.pieces import MULTILINGUAL_PIECES, SHAPES

_FARTHEST = 16  # words; greater distances are all alike
_KINDS_OF_KIN = 5  # child, parent, sibling, grandchild and grandparent
_DROPOUT = 0.15
_IMPOSSIBLE = -1e4  # finite, so that padding gives no NaN
_LINK_WITHOUT_ROLE = -3.0  # breaks the symmetry that would leave arcs unrelated to roles
_LACKING_ROLE = -0.75  # where the bias against a role that a roleset lacks starts
_UNTAUGHT_MARK = -5.0  # the log odds of a mark until it is taught, so that it has no effect
_LAYER_NUMBER = re.compile(r"\blayers?\.(\d+)\.")


class PairScores(NamedTuple):
    sense: Tensor  # [predicate, reading]: log probabilities
    role: Tensor  # [predicate, word, label]
    link: Tensor  # as `role`; without a latent tree it has no labels
    arc: Tensor  # [sentence, 1 + head, word]; row 0 is the root's
    start: Tensor  # [predicate, head, word]: log probability that the head's span starts there
    end: Tensor  # and that the word is its last


def _zeros(rows: int, width: int) -> nn.Embedding:
    table = nn.Embedding(rows, width)
    nn.init.zeros_(table.weight)
    return table


def _layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.GELU())


def _distance(offset: Tensor) -> Tensor:
    return offset.clamp(-_FARTHEST, _FARTHEST) + _FARTHEST


def _rows(table: Tensor, rows: Tensor) -> Tensor:
    """Index the first two axes of a table as one, which exports as a single lookup."""
    return functional.embedding(rows, table.flatten(0, 1))


def _in_parts(layer: nn.Linear, inputs: Tensor, width: int) -> list[Tensor]:
    """Return a layer's output in parts. Splitting its weights saves copying the output."""
    parts = zip(torch.split(layer.weight, width), torch.split(layer.bias, width), strict=True)
    return [functional.linear(inputs, weight, bias) for weight, bias in parts]


class WordEncoder(nn.Module):
    """Gives each word a vector, and the log odds of each of its `MARKS`.

    With `context_layers`, it also gives the word's mean vector in those layers, for prototypes.
    """

    def __init__(self, transformer: Any, rank: int | None = None) -> None:
        super().__init__()
        self.transformer = transformer
        embeddings = transformer.get_input_embeddings().requires_grad_(False)
        self.width: int = transformer.config.hidden_size
        self.piece_shape = _zeros(SHAPES, embeddings.embedding_dim)
        self.word_class = _zeros(WORD_CLASSES, self.width)
        self.norm = nn.LayerNorm(self.width)
        self.dropout = nn.Dropout(_DROPOUT)
        self.marks = nn.Sequential(_layer(self.width, 128), nn.Linear(128, len(MARKS)))
        with torch.no_grad():
            last: Any = self.marks[-1]
            last.weight[MARKS.index("auxiliary")] = 0
            last.bias[MARKS.index("auxiliary")] = _UNTAUGHT_MARK
        self.context_layers: Layers | None = None
        self.is_multilingual: bool = embeddings.num_embeddings >= MULTILINGUAL_PIECES
        self._freeze(rank)

    def _freeze(self, rank: int | None) -> None:
        """Decide which of the encoder's weights are trained: all of them, or a low-rank delta.

        A multilingual encoder's lowest layers bring languages together, and training on one would
        pull them apart. A delta leaves some alone too, which saves their backward pass.
        """
        share = 1 / 3 if self.is_multilingual else 0 if rank is None else 1 / 4
        lowest = int(share * self.transformer.config.num_hidden_layers)

        def is_frozen(name: str) -> bool:
            layer = _LAYER_NUMBER.search(name)
            return int(layer[1]) < lowest if layer else name.startswith("embeddings.")

        # Only English words have a class, so predicates must not be found by it.
        self.word_class.requires_grad_(not self.is_multilingual)
        if share:
            self.piece_shape.requires_grad_(False)
            for name, weight in self.transformer.named_parameters():
                weight.requires_grad_(rank is None and weight.requires_grad and not is_frozen(name))
        if rank is not None:
            add_deltas(
                self.transformer, rank, lambda n: bool(_LAYER_NUMBER.search(n)) and not is_frozen(n)
            )

    def forward(
        self,
        ids: Tensor,
        shapes: Tensor,
        edges: Tensor,
        classes: Tensor,
        mask: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        # Scaled down, since piece vectors are small beside what the scorer's rate would learn.
        inputs = self.transformer.get_input_embeddings()(ids) + 0.1 * self.piece_shape(shapes)
        encoded = self.transformer(
            inputs_embeds=inputs,
            attention_mask=mask,
            output_hidden_states=self.context_layers is not None,
        )
        pieces = encoded.last_hidden_state
        edges = edges + ids.shape[1] * torch.arange(ids.shape[0], device=ids.device)[:, None, None]
        summed = _rows(pieces, edges[..., 0]) + _rows(pieces, edges[..., 1])
        words = self.dropout(self.norm(summed) + self.word_class(classes))
        if self.context_layers is None:
            return words, self.marks(words)
        first, last = self.context_layers
        middle = torch.stack(encoded.hidden_states[first : last + 1]).mean(0)
        return words, self.marks(words), _rows(middle, edges).mean(2)


class ArcScorer(nn.Module):
    """Scores each word as the head of each other word, and as the root."""

    def __init__(self, width: int, widths: Widths) -> None:
        super().__init__()
        self.head = nn.Sequential(_layer(width, widths.arc), nn.Linear(widths.arc, widths.arc))
        self.dependent = _layer(width, widths.arc)
        self.root = nn.Linear(widths.arc, 1)
        self.distance = _zeros(2 * _FARTHEST + 1, 1)

    def forward(self, words: Tensor, offset: Tensor, present: Tensor | None) -> Tensor:
        dependents = self.dependent(words)
        by_distance = (4 * self.distance.weight[:, 0])[_distance(offset)]
        arc = (self.head(words) @ dependents.transpose(1, 2)).float() * 0.25
        arc = arc + by_distance.masked_fill(offset == 0, _IMPOSSIBLE)
        if present is not None:
            arc = arc.masked_fill(~present[:, :, None], _IMPOSSIBLE)
        return torch.cat([self.root(dependents).transpose(1, 2).float(), arc], 1)


class SenseScorer(nn.Module):
    """Scores each candidate sense, and summarizes the likely ones for the role scorer."""

    def __init__(self, width: int, features: int, widths: Widths) -> None:
        super().__init__()
        self.features = nn.Embedding(features + 2, 2 * widths.sense, padding_idx=NO_FEATURE)
        nn.init.zeros_(self.features.weight)
        self.query = nn.Linear(width, widths.sense)
        self.anchor = nn.Linear(width, widths.sense)
        self.summary = nn.Linear(widths.sense, widths.pair)

    def forward(
        self, words: Tensor, first_word: Tensor, predicate: Tensor, candidates: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return log probabilities, the summary, and the meanings of the best sense's roles.

        `predicate` holds each predicate's vector, and `first_word` the row at which its sentence
        begins.
        """
        features, anchors, roles, *prototype_scores = candidates
        keys, values = self.features(features).sum(2).split(self.query.out_features, -1)
        keys = keys + _rows(0.25 * self.anchor(words), first_word[:, None] + anchors)
        scores = (keys @ self.query(predicate)[..., None]).float().squeeze(2)
        scores = sum(prototype_scores, scores)
        scores = scores.masked_fill(features[..., 0] == NO_FEATURE, _IMPOSSIBLE).log_softmax(-1)
        best = torch.arange(roles.shape[0], device=roles.device) * roles.shape[1] + scores.argmax(1)
        summary = self.summary((scores.detach().exp()[:, None] @ values).squeeze(1))
        return scores, summary, self.features(roles.flatten(0, 1)[best]).sum(2)


class MeaningScorer(nn.Module):
    """Scores how well each word fits each numbered role, from that role's frame file entry.

    All rolesets share these weights, so "with a knife" is an instrument under any number.
    """

    def __init__(self, roles: Sequence[str], widths: Widths) -> None:
        super().__init__()
        self.fit = nn.Linear(widths.pair, 2 * widths.sense - 1)
        self.summary = nn.Linear(2 * widths.sense, widths.pair, bias=False)
        # Starting at zero, this layer does not disturb a scorer that is already trained.
        nn.init.zeros_(self.summary.weight)
        bare = [standard_role(role).removeprefix("R-").removeprefix("C-") for role in ("", *roles)]
        numbers = [[name[:4] == f"ARG{number}" for name in bare] for number in NUMBERED_ROLES]
        self.numbers = nn.Buffer(torch.tensor(numbers).float(), persistent=False)

    def forward(self, pairs: Tensor, meanings: Tensor) -> Tensor:
        """Return the scores [predicate, word, label].

        A meaning's first value is a bias, which can rule out a role that a roleset lacks.
        """
        # This is `fit(pairs)` times the meanings, multiplied in the order that takes less work.
        biases, vectors = torch.split(meanings, [1, self.fit.out_features], -1)
        biases = 4 * biases + vectors @ (0.5 * self.fit.bias[:, None])
        weights = vectors @ (0.5 * self.fit.weight)
        scores: Tensor = (pairs @ weights.transpose(1, 2) + biases.transpose(1, 2)) @ self.numbers
        return scores


class BoundaryScorer(nn.Module):
    """Scores where a span ends on one side of its head."""

    def __init__(self, direction: int, widths: Widths) -> None:
        super().__init__()
        self.direction, self.width = direction, widths.boundary
        self.project = nn.Linear(widths.pair, 2 * widths.boundary + 1)
        self.distance = _zeros(2 * _FARTHEST + 1, 1)

    def forward(self, pairs: Tensor, offset: Tensor, present: Tensor | None) -> Tensor:
        outward = offset * self.direction
        heads, edges, inside = self.project(pairs).split([self.width, self.width, 1], -1)
        scores = (heads @ edges.transpose(1, 2)).float() * 0.25
        # Each word that the span takes in adds its own score.
        scores = scores + 0.25 * self.direction * inside.float().transpose(1, 2).cumsum(2)
        by_distance = (4 * self.distance.weight[:, 0])[_distance(outward)]
        scores = scores + by_distance.masked_fill(outward < 0, _IMPOSSIBLE)
        if present is not None:
            scores = scores.masked_fill(~present[:, None], _IMPOSSIBLE)
        return functional.log_softmax(scores, -1)


class PairScorer(nn.Module):
    """Reads the sentence once more for each predicate, with a layer far smaller than an encoder."""

    def __init__(
        self,
        width: int,
        roles: Sequence[str],
        senses: SenseIndex,
        widths: Widths,
        *,
        latent_tree: bool,
    ) -> None:
        super().__init__()
        labels = len(roles) + 1
        self.widths = widths
        self.arcs = ArcScorer(width, widths)
        self.senses = SenseScorer(width, len(senses.features), widths)
        self.meanings = MeaningScorer(roles, widths)
        self.predicate = nn.Linear(width, 2 * widths.pair)
        self.word = nn.Linear(width, 2 * widths.pair)
        self.distance = _zeros(2 * _FARTHEST + 1, widths.pair)
        self.kinship = nn.Linear(_KINDS_OF_KIN, widths.pair)
        self.rightward = nn.LSTM(widths.pair, widths.pair // 2, batch_first=True)
        self.leftward = nn.LSTM(widths.pair, widths.pair // 2, batch_first=True)
        self.mix = nn.Sequential(nn.LayerNorm(widths.pair), _layer(widths.pair, widths.pair))
        self.dropout = nn.Dropout(_DROPOUT)
        self.labels, self.has_tree = labels, latent_tree
        self.output = nn.Linear(widths.pair, labels * (1 + latent_tree))
        self.start, self.end = BoundaryScorer(-1, widths), BoundaryScorer(1, widths)
        with torch.no_grad():
            self.output.bias[0] = 6.0  # few pairs have a role
            self.output.bias[labels : labels + 1] = _LINK_WITHOUT_ROLE
            self.senses.features.weight[senses.lacking_features, 0] = _LACKING_ROLE

    def forward(
        self,
        words: Tensor,
        lengths: Tensor | None,
        predicates: Tensor,  # [predicate, (sentence, word)]
        *candidates: Tensor,
    ) -> PairScores:
        sentence, predicate = predicates[:, 0], predicates[:, 1]
        first_word = sentence * words.shape[1]
        predicate_row = first_word + predicate
        position = torch.arange(words.shape[1], device=words.device)
        offset = position[None] - position[:, None]
        present = None if lengths is None else position < lengths[:, None]
        arc = self.arcs(words, offset, present)
        vector = _rows(words, predicate_row)
        sense, summary, meanings = self.senses(words, first_word, vector, candidates)
        summary = summary + self.meanings.summary(meanings.sum(1))

        of_predicate, gate = _in_parts(self.predicate, vector, self.widths.pair)
        of_word, gated = _in_parts(self.word, words, self.widths.pair)
        kinship = _rows(_kinship(arc, present), predicate_row)
        kinship = kinship.reshape(-1, _KINDS_OF_KIN, words.shape[1]).transpose(1, 2)
        pairs = of_word[sentence] + gate[:, None] * gated[sentence]
        pairs = pairs + (of_predicate + summary + self.kinship.bias)[:, None]
        pairs = pairs + self.distance(_distance(offset)[predicate])
        pairs = functional.gelu(pairs + kinship @ (2 * self.kinship.weight.T))
        if lengths is not None and present is not None:
            lengths, present = lengths[sentence], present[sentence]
        pairs = self.dropout(self.mix(pairs + self._in_context(pairs, lengths)))

        role = self.output(pairs).float()
        if self.has_tree:
            role, link = role.split(self.labels, -1)
        else:
            link = role[..., :0]
        role = role + self.meanings(pairs, meanings)
        start, end = self.start(pairs, offset, present), self.end(pairs, offset, present)
        return PairScores(sense, role, link, arc, start, end)

    def _in_context(self, pairs: Tensor, lengths: Tensor | None) -> Tensor:
        """Run a bidirectional LSTM in which neither direction reads padding before words.

        The sentences are mirrored by hand, because packed sequences are far slower.
        """
        if lengths is None:
            state = pairs.new_zeros(2, pairs.shape[0], self.rightward.hidden_size)
            weights = [*self.rightward.parameters(), *self.leftward.parameters()]
            settings = {"dropout": 0.0, "train": False, "bidirectional": True, "batch_first": True}
            lstm: Any = torch.lstm
            states: Tensor = lstm(pairs, (state, state), weights, True, 1, **settings)[0]
            return 2 * states
        rows = torch.arange(pairs.shape[0], device=pairs.device)[:, None]
        position = torch.arange(pairs.shape[1], device=pairs.device)
        mirror = torch.where(position < lengths[:, None], lengths[:, None] - 1 - position, position)
        # On a GPU an LSTM is cast to float16, in which its small gradients would vanish.
        pairs = pairs.float() if pairs.is_cuda else pairs
        with torch.autocast("cuda", enabled=False) if pairs.is_cuda else nullcontext():
            leftward = self.leftward(pairs[rows, mirror])[0][rows, mirror]
            return 2 * torch.cat([self.rightward(pairs)[0], leftward], -1)


def _kinship(arc: Tensor, present: Tensor | None) -> Tensor:
    """Estimate, for each pair of words, how likely the second is the first's child, parent, etc.

    The result is [sentence, first word, (kind of kin, second word)].
    """
    parent = arc.transpose(1, 2).softmax(2)[..., 1:]
    if present is not None:
        parent = parent * present[..., None]
    child = parent.transpose(1, 2)
    return torch.cat([child, parent, parent @ child, child @ child, parent @ parent], 2)


class Network(nn.Module):
    """The word encoder and the pair scorer, with the output layers that only training uses."""

    def __init__(
        self, words: WordEncoder, pairs: PairScorer, tags: int, relations: int, entities: int
    ) -> None:
        super().__init__()
        self.words, self.pairs = words, pairs
        self.tag = nn.Linear(words.width, max(tags, 1))
        self.relation = nn.Linear(2 * words.width, max(relations, 1))
        self.entity = nn.Linear(words.width, max(entities, 1))
