"""What `label` accepts."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, cast

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence
from whodid.models.ids import with_ids
from whodid.models.pandas_input import is_pandas, numbered_sentences, row_ids
from whodid.text.sentences import split_text
from whodid.text.words import given_abbreviations

Item = str | Sequence[str] | Sentence
Input = str | Sentence | Iterable[Item | tuple[Any, str]] | Mapping[Any, Item]


def sentences_of(items: Input, abbreviations: Iterable[str] | None = None) -> Iterator[Sentence]:
    """Each text of several is a document, named by its id or else its place.

    A blank one is an empty sentence.
    """
    if isinstance(items, os.PathLike):
        raise WhodidError("label takes text or sentences, not a path", "Pass whodid.read(path)")
    if is_pandas(items):
        names = row_ids(items, None)
        for sentence in numbered_sentences(items, None, abbreviations):
            yield replace(sentence, document=str(names[int(sentence.document or 0)]))
        return
    if hasattr(items, "columns"):  # another library's table, which iterates over its columns
        raise WhodidError("this is a whole table", "Pass dict(zip(table['id'], table['text']))")
    known = given_abbreviations(abbreviations)
    alone = isinstance(items, str | Sentence) or _is_spacy_text(items)
    several = cast(Iterable[Any], [items] if alone else items)
    for index, (name, given) in enumerate(with_ids(several)):
        item = given.text if _is_spacy_text(given) else given
        if isinstance(item, Sentence):
            yield item if name is None else replace(item, document=name)
        elif isinstance(item, str):
            document = str(index) if name is None and not alone else name
            blank = Sentence((), text=item, start=0, offsets=(), document=document)
            sentences = split_text(item, document=document, abbreviations=known)
            yield next(sentences, blank)
            yield from sentences
        elif isinstance(item, Sequence) and all(isinstance(word, str) for word in item):
            yield Sentence(tuple(item), document=name)
        else:
            raise WhodidError(
                f"item {name or index} is of type {type(item).__name__}, which cannot be labelled",
                "Give texts, (id, text) pairs, lists of words or Sentences",
            )


def _is_spacy_text(item: object) -> bool:
    """Tell whether an item is a `Doc` or a `Span` of spaCy, without importing that."""
    return type(item).__module__ in ("spacy.tokens.doc", "spacy.tokens.span")


def only_sentence(given: str | Sequence[str] | Sentence) -> Sentence:
    item = given if isinstance(given, str | Sentence) else Sentence(tuple(given))
    found = list(islice(sentences_of([item]), 2))
    if len(found) > 1:
        raise WhodidError("the text has several sentences", "Give one at a time")
    if not found[0].words:
        raise WhodidError("the sentence has no words", "Give another", found[0].place)
    return found[0]
