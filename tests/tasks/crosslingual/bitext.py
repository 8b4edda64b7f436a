"""Short ways to write labelled sentences and their links."""

from whodid import Argument, Frame, Predicate, Sentence


def _role(name):
    return name if name.startswith("PB") else name.replace("_", "-")


def frame(index, sense=None, **roles):
    """A role's value is its head, or (head, start, end)."""
    arguments = (
        Argument(_role(role), head=at)
        if isinstance(at, int)
        else Argument(_role(role), head=at[0], span=at[1:])
        for role, at in roles.items()
    )
    return Frame(Predicate(index, sense=sense), tuple(arguments))


def sentence(text, *frames, **layers):
    return Sentence(tuple(text.split()), frames=frames, **layers)


def links(text):
    return [tuple(map(int, link.split("-"))) for link in text.split()]


BOUGHT = sentence(
    "She bought an old book yesterday .", frame(1, "buy.01", ARG0=0, ARG1=(4, 2, 5), ARGM_TMP=5)
)
FINNISH = ["Hän", "osti", "eilen", "vanhan", "kirjan", "."]
LINKS = "0-0 1-1 3-3 4-4 5-2 6-5"
