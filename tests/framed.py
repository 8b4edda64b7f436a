"""Small labelled sentences for the tests of displays, exports and events."""

import re
from dataclasses import replace

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.text.sentences import split_text

MARKUP = "<script>alert(1)</script><img src=x>&amp;[bold]:smile:[/]\"'"

CLERK = replace(
    next(split_text("The clerk handed Ann's  parcel over to a\ncourier who waited.")),
    heads=(1, 2, None, 5, 3, 2, 2, 9, 9, 2, 11, 9, 2),
    relations=tuple(
        "det nsubj root nmod case obj compound:prt case det obl nsubj acl punct".split()  # noqa: SIM905
    ),
    frames=(
        Frame(
            Predicate(2, sense="hand_over.02", lemma="hand", particles=(6,)),
            (
                Argument("ARG0", head=1, span=(0, 2), probability=0.987, description="giver"),
                Argument("ARG1", head=5, span=(3, 6), probability=0.9, description="thing given"),
                Argument("ARG2", head=9, span=(7, 12), probability=0.75, description="recipient"),
            ),
        ),
        Frame(Predicate(11, sense="wait.01")),
    ),
)
HEADS_ONLY = Sentence(
    ("Owls", "hunt", "at", "night"),
    frames=(Frame(Predicate(1), (Argument("A0", head=0), Argument("AM-TMP", head=3))),),
)
HEBREW = Sentence(
    ("הילדה", "קראה", "ספר", "ישן", "."),
    heads=(1, None, 1, 2, 1),
    frames=(
        Frame(
            Predicate(1, sense="read.01"),
            (Argument("ARG0", head=0), Argument("ARG1", head=2, span=(2, 4), probability=0.5)),
        ),
    ),
)


def filled_with(text):
    """A sentence that has this text in every place where a user can put any."""
    argument = Argument(text, head=1, span=(1, 3), description=text)
    layer = (text,) * 5
    return Sentence(
        layer,
        tags=layer,
        relations=layer,
        heads=(None, 0, 1, 0, 0),
        document=text,
        frames=(Frame(Predicate(4, sense=text), (argument,)),),
    )


def sentence(text, *frames):
    """A frame is written as "3 break.01 ARG1:0-2", with half-open spans.

    A lemma that differs from its roleset's follows a slash: "sell.01/sale".
    """

    def frame(index, sense, *arguments):
        found = [re.split("[:-](?=\\d)", argument) for argument in arguments]
        spans = tuple(Argument(role, span=(int(a), int(b))) for role, a, b in found)
        sense, _, lemma = sense.partition("/")
        lemma = lemma or sense.partition(".")[0]
        return Frame(
            Predicate(int(index), sense=None if sense == "_" else sense, lemma=lemma), spans
        )

    return Sentence(tuple(text.split()), frames=tuple(frame(*each.split()) for each in frames))
