"""Convert between argument heads and argument spans, using a dependency tree."""

from dataclasses import replace

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Sentence
from whodid.core.spelling import CONTINUATION
from whodid.roles.phrases import Phrases, Tree


def heads_to_spans(sentence: Sentence, *, plain: bool = False) -> Sentence:
    """Give each argument that has a head, and no span yet, the span that its head dominates.

    An argument that dominates its predicate loses the branch that leads there (Johansson and
    Nugues, 2008, Algorithm 2), and each word goes to the nearest argument above it, so spans
    never overlap, but for two roles of one head. Unless `plain`, the span is then fitted to the
    head's phrase: see `Phrases`.

    A discontinuous span becomes several arguments. The first keeps the role and the head, even if
    that lies in a later piece. The others are `C-` pieces with no head, so that the frame's
    heads, and their score, stay as they were.
    """
    frames = sentence.frames or ()
    if all(argument.span is not None for frame in frames for argument in frame.arguments):
        return sentence
    tree = _tree(sentence, "turning heads into spans")
    return replace(sentence, frames=tuple(_with_spans(frame, tree, plain) for frame in frames))


def spans_to_heads(sentence: Sentence) -> Sentence:
    """Give each argument with no head its span's shallowest word, the leftmost on a tie.

    Punctuation is a head only of a span that holds nothing else.
    """
    frames = sentence.frames or ()
    if all(argument.head is not None for frame in frames for argument in frame.arguments):
        return sentence
    tree = _tree(sentence, "turning spans into heads")
    rank = [(tree.punctuation[word], depth) for word, depth in enumerate(tree.depths())]

    def headed(argument: Argument) -> Argument:
        if argument.head is not None or argument.span is None:
            return argument
        return replace(argument, head=min(range(*argument.span), key=rank.__getitem__))

    with_heads = (
        replace(f, arguments=tuple(map(headed, _without_added_pieces(f)))) for f in frames
    )
    return replace(sentence, frames=tuple(with_heads))


def _without_added_pieces(frame: Frame) -> list[Argument]:
    """Return the arguments without the headless `C-` pieces that `heads_to_spans` adds."""
    headed = (a.role for a in frame.arguments if a.head is not None)
    continued = {CONTINUATION + role.removeprefix(CONTINUATION) for role in headed}
    return [a for a in frame.arguments if a.head is not None or a.role not in continued]


def _tree(sentence: Sentence, purpose: str) -> Tree:
    if sentence.heads is None:
        raise WhodidError(
            f"{purpose} needs a dependency tree, and this sentence has none",
            "Use a file with heads, or a model that predicts them",
            sentence.place,
        )
    return Tree(sentence, sentence.heads)


def _with_spans(frame: Frame, tree: Tree, plain: bool) -> Frame:
    predicate = frame.predicate.index
    phrases = Phrases(tree, predicate)
    taken = {predicate, *frame.predicate.particles}
    taken.update(a.head for a in frame.arguments if a.head is not None)
    taken.update(word for a in frame.arguments if a.span is not None for word in range(*a.span))
    spans = {predicate: [(predicate, predicate + 1)]}

    arguments: list[Argument] = []
    for argument in frame.arguments:
        head, role = argument.head, argument.role
        if argument.span is not None or head is None:
            arguments.append(argument)
            continue
        if head not in spans:
            spans[head] = (
                phrases.subtree(head, taken) if plain else phrases.phrase(head, role, taken)
            )
            taken.update(word for span in spans[head] for word in range(*span))
        first, *others = spans[head]
        continued = CONTINUATION + role.removeprefix(CONTINUATION)
        arguments.append(replace(argument, span=first))
        arguments += [replace(argument, role=continued, head=None, span=span) for span in others]
    return replace(frame, arguments=tuple(arguments))
