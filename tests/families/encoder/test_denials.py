import pytest

import whodid
from whodid import Argument, Frame, Predicate
from whodid.families.encoder.denials import DENIED, with_denials


@pytest.mark.parametrize(
    "text, happened",
    [
        ("The tenant paid the rent.", True),
        ("The tenant never paid.", False),
        ("The tenant didn't pay the rent.", False),
        ("The tenant not only paid the rent but also mended the roof.", True),
        ("The tenant failed to pay.", False),
        ("The tenant refused to pay the rent.", False),
        ("The tenant forgot that she paid the rent.", True),
        ("The tenant did not manage to pay the rent.", False),
    ],
)
def test_a_denied_payment_is_no_payment(text, happened):
    (sentence,) = whodid.label(text)
    (pay,) = (f.predicate for f in sentence.frames if f.predicate.lemma == "pay")
    assert (pay.happened > 0.5) == happened


def test_two_denials_and_a_delay_deny_nothing():
    def frame(index, lemma, *arguments):
        marked = tuple(Argument(role, head=head, span=span) for role, head, span in arguments)
        return Frame(Predicate(index, lemma=lemma, happened=0.7), marked)

    never = ("ARGM-NEG", 0, (0, 1))
    frames = [frame(1, "fail", never, ("ARG2", 3, (2, 4))), frame(3, "pay")]
    failed, pay = with_denials(frames, ["never", "failed", "to", "pay"])
    assert (failed.predicate.happened, pay.predicate.happened) == (DENIED, 0.7)

    late = frame(1, "pay", never, ("ARGM-TMP", 3, (2, 4)))
    assert with_denials([late], ["never", "paid", "until", "May"]) == (late,)
