"""Sentences with frames that are written as phrases, for the tests of status."""

from whodid import Argument, Frame, Predicate, Sentence
from whodid.roles.status import readings_of

LEMMAS = {"paid": "pay", "said": "say", "was": "be", "is": "be", "left": "leave", "has": "have"}
LEMMAS |= {"forgot": "forget", "made": "make", "had": "have", "knew": "know", "kept": "keep"}
LEMMAS |= {"took": "take", "missed": "miss", "got": "get", "hear": "hear", "spent": "spend"}
LEMMAS |= {"built": "build", "broke": "break", "dropped": "drop"}


def framed(text, *frames, happened=0.7):
    """A sentence with frames such as "paid: 0=Acme, NEG=not". The first match is meant."""
    words = tuple(text.split())

    def span(phrase):
        wanted = tuple(phrase.split())
        start = next(k for k in range(len(words)) if words[k : k + len(wanted)] == wanted)
        return start, start + len(wanted)

    def argument(written):
        role, _, phrase = written.partition("=")
        role = {"R": f"R-ARG{role[1:]}"}.get(role[0], f"ARG{'' if role.isdigit() else 'M-'}{role}")
        return Argument(role, span=span(phrase))

    built = []
    for frame in frames:
        word, _, arguments = frame.partition(": ")
        predicate = Predicate(span(word)[0], lemma=LEMMAS.get(word), happened=happened)
        built.append(Frame(predicate, tuple(map(argument, filter(None, arguments.split(", "))))))
    return Sentence(words, frames=tuple(built))


def last_reading(sentence):
    return readings_of(sentence)[sentence.frames[-1].predicate.index]
