"""Constituent trees for tests: from brackets, and over the made-up corpus."""

from dataclasses import replace

import toy

from whodid import Argument, Frame, Predicate, Sentence
from whodid.core.phrases import Phrase


def parsed(text, *frames):
    """`frames` are a predicate's index, alone or with {role: span}."""
    words, tags, phrases, open_ = [], [], [Phrase("TOP", 0, 0, None)], [0]
    tokens = text.replace("(", " (").replace(")", " ) ").split()[::-1]
    while tokens:
        token = tokens.pop()
        if token == ")":
            closed = open_.pop()
            phrases[closed] = phrases[closed]._replace(end=len(words))
        elif tokens[-1].startswith("("):
            label, *functions = token[1:].split("-")
            phrases.append(Phrase(label, len(words), 0, open_[-1], tuple(functions)))
            open_.append(len(phrases) - 1)
        else:
            tags.append(token[1:])
            words.append(tokens.pop())
            tokens.pop()
    phrases[0] = phrases[0]._replace(end=len(words))
    marked = ((frame, {}) if isinstance(frame, int) else frame for frame in frames)
    framed = tuple(
        Frame(Predicate(word), tuple(Argument(role, span=span) for role, span in roles.items()))
        for word, roles in marked
    )
    return Sentence(tuple(words), tags=tuple(tags), phrases=tuple(phrases), frames=framed)


def _with_phrases(sentence):
    (frame,), length = sentence.frames, len(sentence.words)
    subject, *others = (argument.span for argument in frame.arguments)
    is_passive = "was" in sentence.words
    phrases = [Phrase("TOP", 0, length, None), Phrase("S", 0, length, 0), Phrase("NP", *subject, 1)]
    phrases.append(Phrase("VP", subject[1], length - 1, 1))
    phrases += [Phrase("VP", subject[1] + 1, length - 1, 3)] * is_passive
    verb_phrase = len(phrases) - 1
    for start, end in others:
        if sentence.tags[start] == "ADP":
            phrases.append(Phrase("PP", start, end, verb_phrase))
            phrases.append(Phrase("NP", start + 1, end, len(phrases) - 1))
        else:
            phrases.append(Phrase("NP", start, end, verb_phrase))
    penn = {"ADP": "IN", "DET": "DT", "ADJ": "JJ", "NOUN": "NN", "AUX": "VBD", "PUNCT": "."}
    tags = [penn.get(tag, "VBN" if is_passive else "VBD") for tag in sentence.tags]
    return Sentence(
        sentence.words,
        tags=tuple(tags),
        phrases=tuple(phrases),
        frames=(replace(frame, arguments=[replace(a, head=None) for a in frame.arguments]),),
        document=sentence.document,
    )


def corpus(size, seed=0):
    return list(map(_with_phrases, toy.corpus(size, seed)))
