"""More examples of "it" and "they", made by putting a pronoun in the place of a repeated noun.

GUM has about 2,000 of these pronouns, and too few to teach what fits where.
"""

import gzip
import random
from collections.abc import Iterator, Mapping, Sequence

from rebuild.coreference import Document, Known
from rebuild.corpora import DATA
from whodid import Sentence
from whodid.tasks.names.mentions import DEFINITE, HE, RELATIONS, SHE, Mention
from whodid.tasks.names.network import Found
from whodid.text.sentences import split_text

_FEWEST_WORDS, _LONGEST_SENTENCE = 45, 70
_NEWS_PARAGRAPHS = 6  # only the news keeps its paragraphs in order, so several make a passage
_SHARE_AFTER_PREPOSITION = 0.25  # where a pronoun is often unidiomatic
_INDEFINITE = frozenset("a an no any each some all other another many".split())  # noqa: SIM905
_POSSESSIVES = ("'s", "’s", "'", "’")
_GOES_ON = ("of", "that", "which", "who", "(", "-", "/", "and", "or")
_OPENS = ("-", "/", "(", "“", '"')
# As a subject, as an object and as a possessor.
_IT, _THEY = ("it", "it", "its"), ("they", "them", "their")
_OF_PERSON = {HE: ("he", "him", "his"), SHE: ("she", "her", "her")}
_CASE_OF = {"nsubj": 0, "nsubj:pass": 0, "obj": 1, "obl": 1, "nmod": 1}


def raw_documents(words_of_genre: Mapping[str, int]) -> Iterator[Document]:
    """Yield unlabelled passages of several sentences, about so many words from each genre."""
    for genre, wanted in words_of_genre.items():
        with gzip.open(DATA / f"genres/{genre}.txt.gz", "rt", encoding="utf-8") as file:
            lines = file.read().splitlines()
        step = _NEWS_PARAGRAPHS if genre == "news" else 1
        texts = [" ".join(lines[at : at + step]) for at in range(0, len(lines), step)]
        texts = [text for text in texts if len(text.split()) > _FEWEST_WORDS]
        for text in random.Random(0).sample(texts, len(texts)):
            sentences = [Sentence(sentence.words) for sentence in split_text(text)]
            lengths = [len(sentence.words) for sentence in sentences]
            if len(lengths) > 1 and max(lengths) < _LONGEST_SENTENCE:
                yield Document(sentences, {}, "raw")
                if (wanted := wanted - sum(lengths)) <= 0:
                    break


def with_more_pronouns(document: Document, founds: Sequence[Found], rng: random.Random) -> Document:
    """Replace the phrases whose entity was mentioned in the same sentence or the one before.

    In raw text, phrases are of one entity if they have one head, and the later adds no word.
    The new pronouns are the only mentions that have a `kind`.
    """
    is_raw = document.corpus == "raw"
    rewritten = Document([], {}, "raw" if is_raw else "rewritten")
    last_seen: dict[object, tuple[int, int, set[str]]] = {}
    of_person: dict[object, tuple[str, ...]] = {}
    for number, (sentence, found) in enumerate(zip(document.sentences, founds, strict=True)):
        words, known = list(sentence.words), {}
        for mention in found.mentions:
            gold = document.mentions.get((number, mention.head))
            entity = mention.word if is_raw and not mention.names_nothing else gold and gold.entity
            if entity is None or not words[mention.head]:
                continue
            known[mention.head], (start, end) = Known(entity), mention.span
            if mention.pronoun_group in _OF_PERSON:
                of_person[entity] = _OF_PERSON[mention.pronoun_group]
            if RELATIONS[mention.relation] == "compound":
                continue
            phrase = {word.lower() for word in sentence.words[start:end]}
            seen_in, seen_at, earlier_words = last_seen.get(entity, (-2, 0, set()))
            last_seen[entity] = number, mention.head, phrase
            is_recent = seen_in == number - 1 or (seen_in == number and seen_at < start)
            is_same = not is_raw or phrase <= {*earlier_words, *DEFINITE, *_POSSESSIVES}
            is_free = tuple(words[start:end]) == sentence.words[start:end]
            case = _case_of(mention, sentence.words, rng)
            forms = of_person.get(entity) if mention.kind == "person" else _IT
            forms = _THEY if found.is_plural[mention.head] else forms
            if is_recent and is_same and is_free and forms and case is not None:
                words[start:end] = [""] * (end - start)
                words[mention.head] = forms[case] if start else forms[case].title()
                known[mention.head] = Known(entity, mention.kind)
        kept = [at for at, word in enumerate(words) if word]
        rewritten.sentences.append(Sentence(tuple(words[at] for at in kept)))
        rewritten.mentions.update(
            ((number, place), known[at]) for place, at in enumerate(kept) if at in known
        )
    return rewritten


def _case_of(mention: Mention, words: Sequence[str], rng: random.Random) -> int | None:
    """Return which of a pronoun's forms could stand in the place of a phrase, if any could."""
    (start, end), relation = mention.span, RELATIONS[mention.relation]
    is_possessor = words[end - 1] in _POSSESSIVES
    is_whole = end - is_possessor == mention.head + 1 and "".join(words[end:][:1]) not in _GOES_ON
    is_whole &= start == 0 or words[start - 1] not in _OPENS
    is_noun = mention.word.isalpha() and not mention.names_nothing and mention.word not in _GOES_ON
    if not is_whole or not is_noun or mention.kind == "time" or words[start].lower() in _INDEFINITE:
        return None
    if is_possessor:
        return 2
    is_rare = mention.kind == "place" or rng.random() > _SHARE_AFTER_PREPOSITION
    return None if relation in ("obl", "nmod") and is_rare else _CASE_OF.get(relation)
