"""The data that the names network learns from: marked passages, and pronouns put in for nouns."""

import random

import numpy as np
from rebuild.coreference import Document
from rebuild.more_pronouns import with_more_pronouns
from rebuild.written_names import kinds_of_nouns, written_documents

from whodid import Sentence
from whodid.tasks.names.mentions import GROUP_OF, KINDS, RELATIONS, Mention
from whodid.tasks.names.network import Found


def test_each_marked_pronoun_has_an_earlier_mention():
    lonely = 0
    for document in written_documents():
        seen = set()
        for (number, word), known in document.mentions.items():
            is_pronoun = document.sentences[number].words[word].lower() in GROUP_OF
            lonely += is_pronoun and isinstance(known.entity, str) and known.entity not in seen
            seen.add(known.entity)
    assert lonely == 2  # two passages begin with a pronoun


def test_a_listed_noun_and_its_plural_share_their_kinds():
    shares = dict(zip(KINDS, kinds_of_nouns()["counterparties"], strict=True))
    assert shares["person"] == shares["organization"] == 0.5


def rewritten(*texts):
    """Each text begins with its subject, which ends in "pump" or "pumps"."""
    sentences, founds = [Sentence(tuple(text.split())) for text in texts], []
    for words in (sentence.words for sentence in sentences):
        head = next(at for at, word in enumerate(words) if word.startswith("pump"))
        subject = RELATIONS.index("nsubj")
        mention = Mention(
            head, words[head], (0, head + 1), "thing", (), False, 0, subject, head + 1
        )
        founds.append(Found([mention], *[None] * 3, np.char.endswith(words, "s")))
    document = with_more_pronouns(Document(sentences, {}, "raw"), founds, random.Random(0))
    return " ".join(document.sentences[-1].words)


def test_a_repeated_phrase_becomes_a_pronoun_unless_it_says_more():
    assert rewritten("An old pump failed", "The pump leaked") == "It leaked"
    assert rewritten("Two pumps failed", "The pumps leaked") == "They leaked"
    assert rewritten("An old pump failed", "The new pump leaked") == "The new pump leaked"
    assert rewritten("A pump failed", "A pump leaked") == "A pump leaked"
