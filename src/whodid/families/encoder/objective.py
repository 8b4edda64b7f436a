"""The training loss, which adds terms for spans, senses and syntax to the role model's loss."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from whodid.core.arrays import Ints, Scores
from whodid.families.encoder.examples import CERTAIN, UNKNOWN, Batch
from whodid.families.encoder.likelihood import role_loss
from whodid.families.encoder.network import Network, PairScores

# These weights are relative to the roles' weight of 1.
SPANS_WEIGHT = 0.5
SENSES_WEIGHT = 0.5
_MARKS = 0.7, 0.2, 0.7, 0.3  # in the order of `MARKS`
_ARCS = 0.3
_TAGS = 0.2
_ENTITIES = 0.4


class Outputs(NamedTuple):
    words: Tensor
    marks: Tensor
    pairs: PairScores


def run(network: Network, batch: Batch) -> Outputs:
    """Run the network on a batch, in bfloat16 if the device has it."""
    device, layout = network.tag.weight.device, batch.layout
    predicates, candidates = np.stack(layout[1:], 1), list(batch.candidates[:-1])
    if not len(predicates):  # arcs are still wanted, and the scorer needs a row to work on
        predicates = np.zeros((1, 2), np.int64)
        candidates = [np.zeros((1, 1, *array.shape[2:]), np.int64) for array in candidates]
    with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
        inputs = (torch.as_tensor(array, device=device) for array in batch.inputs)
        words, marks, *_ = network.words(*inputs)
        arrays = layout.lengths, predicates, *candidates
        pairs = network.pairs(words, *(torch.as_tensor(a, device=device) for a in arrays))
    return Outputs(words.float(), marks.float(), pairs)


def has_bfloat16(device: torch.device) -> bool:
    """Tell whether the device has native bfloat16. Emulation is slower than full precision."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def flat_scores(pairs: PairScores, batch: Batch) -> tuple[Tensor, ...]:
    """Return the role model's potentials without padding: `role`, then any `arc` and `link`."""
    device, layout = pairs.role.device, batch.layout
    position = torch.arange(pairs.arc.shape[1], device=device)
    lengths = torch.as_tensor(layout.lengths, device=device)[:, None]
    present = position[:-1] < lengths
    real = present[torch.as_tensor(layout.sentence, device=device)]
    if not pairs.link.shape[-1]:
        return (pairs.role[real],)
    arcs = (position <= lengths)[:, :, None] & present[:, None]
    return pairs.role[real], pairs.arc[arcs], pairs.link[real]


def total_loss(
    network: Network, outputs: Outputs, batch: Batch, rng: np.random.Generator
) -> Tensor:
    """Return the weighted sum of the losses on words, roles, senses and spans."""
    loss = word_loss(network, outputs, batch)
    if not len(batch.layout.predicate):
        return loss
    pairs, labels = outputs.pairs, batch.roles.labels

    def draw_heads(probability: Scores) -> Ints:
        nonlocal labels
        labels = batch.roles.with_heads(probability, rng)
        return labels

    loss = loss + role_loss(
        batch.layout, draw_heads, *flat_scores(pairs, batch), partial_labels=batch.partial_labels
    )
    right = torch.as_tensor(batch.candidates.gold > 0, device=loss.device)
    loss = loss - SENSES_WEIGHT * pairs.sense.masked_fill(~right, -torch.inf).logsumexp(1).sum()
    frame, head, first, last = torch.as_tensor(_headed_spans(batch, labels), device=loss.device)
    return (
        loss - SPANS_WEIGHT * (pairs.start[frame, head, first] + pairs.end[frame, head, last]).sum()
    )


def _headed_spans(batch: Batch, labels: Ints) -> Ints:
    """Return the spans' frames, heads, first words and last words, as four rows.

    A latent head is taken from `labels`.
    """
    spans, frame_bounds = batch.spans.copy(), batch.layout.frame_bounds
    for row in np.flatnonzero(spans[:, 1] == UNKNOWN):
        frame, _, first, last, label = spans[row]
        spans[row, 1] = first + (labels[frame_bounds[frame] :][first : last + 1] == label).argmax()
    return spans[:, :4].T


def word_loss(network: Network, outputs: Outputs, batch: Batch) -> Tensor:
    """Return the loss on what is known of each word: its marks, tag, entity type and arc."""
    words, marks, pairs = outputs
    gold = batch.targets._asdict()
    target = {name: torch.as_tensor(array, device=words.device) for name, array in gold.items()}
    rows = torch.arange(len(words), device=words.device)[:, None]
    governors = words[rows, (target["head"] - 1).clamp(min=0)]
    tasks = [
        (_TAGS, network.tag(words), "tag"),
        (_ENTITIES, network.entity(words), "entity"),
        (_ARCS, pairs.arc.transpose(1, 2), "head"),
        (_ARCS, network.relation(torch.cat([words, governors], -1)), "relation"),
    ]
    losses = [
        weight * functional.cross_entropy(s.flatten(0, 1), target[name].flatten(), reduction="sum")
        for weight, s, name in tasks
    ]
    weights = marks.new_tensor(_MARKS) * (target["marks"] != UNKNOWN)
    of_marks = functional.binary_cross_entropy_with_logits(
        marks, target["marks"].clamp(min=0) / CERTAIN, weights, reduction="sum"
    )
    return torch.stack(losses).sum() + of_marks
