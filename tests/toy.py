"""A made-up corpus with every layer, regular enough to learn from a hundred sentences."""

import random
from dataclasses import replace

from whodid import Argument, Frame, Predicate, Sentence

NOUNS = ["owl", "baker", "goat", "pilot", "river", "clerk", "lamp", "crate"]
VERBS = ["chase", "paint", "move", "watch"]
ADJECTIVES = ["old", "small", "green"]


def _sentence(rng, document):
    rows, arguments = [], []  # word, lemma, tag, morphology, head, relation

    def noun_phrase(role, relation, preposition=None):
        start, noun, plural = len(rows), rng.choice(NOUNS), rng.random() < 0.3
        before = [(preposition, "ADP", "case")] if preposition else []
        before += [("the", "DET", "det")]
        before += [(rng.choice(ADJECTIVES), "ADJ", "amod")] * (rng.random() < 0.4)
        head = start + len(before)
        rows.extend((word, word, tag, "_", head, label) for word, tag, label in before)
        number = "Number=Plur" if plural else "Number=Sing"
        rows.append((noun + "s" * plural, noun, "NOUN", number, "verb", relation))
        arguments.append(Argument(role, head=head, span=(start, head + 1)))

    passive, lemma = rng.random() < 0.3, rng.choice(VERBS)
    noun_phrase("ARG1" if passive else "ARG0", "nsubj")
    if passive:
        rows.append(("was", "be", "AUX", "Tense=Past", "verb", "aux"))
    verb = len(rows)
    voice = "Tense=Past|Voice=Pass" if passive else "Tense=Past"
    rows.append((lemma.removesuffix("e") + "ed", lemma, "VERB", voice, None, "root"))
    noun_phrase(*(("ARG0", "obl", "by") if passive else ("ARG1", "obj")))
    if rng.random() < 0.4:
        noun_phrase("ARGM-LOC", "obl", "near")
    rows.append((".", ".", "PUNCT", "_", "verb", "punct"))
    words, lemmas, tags, morphology, heads, relations = zip(*rows, strict=True)
    sense = "move.02" if lemma == "move" and passive else f"{lemma}.01"
    return Sentence(
        words,
        lemmas=lemmas,
        tags=tags,
        morphology=morphology,
        heads=tuple(verb if head == "verb" else head for head in heads),
        relations=relations,
        frames=(Frame(Predicate(verb, sense=sense), tuple(arguments)),),
        document=document,
    )


def corpus(size, seed=0):
    rng = random.Random(seed)
    return [_sentence(rng, f"d{seed}-{k // 5}") for k in range(size)]


def with_arguments(sentences, **changes):
    """The sentences with `changes` made to every argument, such as `span=None`."""
    return [
        replace(
            sentence,
            frames=tuple(
                Frame(f.predicate, tuple(replace(a, **changes) for a in f.arguments))
                for f in sentence.frames
            ),
        )
        for sentence in sentences
    ]
