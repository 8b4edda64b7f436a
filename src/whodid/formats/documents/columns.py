"""Detecting which columns of a table hold the text and the id."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from whodid.core.errors import Place, WhodidError

Row = Mapping[str, Any]

ROWS_TO_JUDGE = 200
_NAMES_SHOWN = 20
_LEAST_SHARE = 0.3  # A column is prose or phrases if this share of its filled cells are.
_LONGER_BY = 3  # A column is clearly the text if it has this many times the words of another.
_NAME_OF_TEXT = regex.compile(
    r"(?:\w+ )?(?:text|body|sentence|utterance|review|comment|content|message|feedback"
    r"|description|note|remark|narrative|detail|abstract|tweet|paragraph|transcript)s?"
)
_NAME_OF_ID = regex.compile(r"(?:\w+ )?id")
# These columns may hold several words, as in "Behind the old loading dock", and still no text.
_NAME_OF_LABEL = regex.compile(
    r"(?:\w+ )*(?:address|street|location|name|author|url|link|email|user agent|status|category"
    r"|tags|keywords|licen[cs]e)(?: \d)?"
)
_WORD = regex.compile(
    r"(?<![^\s>])\W{0,2}\p{L}[^\s/@\d<]*+(?![^\s<])"
    r"|[\p{Han}\p{Hiragana}]{2}|\p{Line_Break=SA}{4}"
)
_STOP = regex.compile(r"[.!?…。！？][\"'”’)]*(?:</\w+>)*$")


class Columns(NamedTuple):
    """The names of the columns of text and ids. One that is None is absent or not yet chosen."""

    text: str | None = None
    id: str | None = None

    def settled(self, rows: Sequence[Row], file: str) -> "Columns":
        """Choose both columns from a table's first rows, and spell them as those rows do."""
        names = column_names(rows)
        text = _named(self.text, names, file) if self.text else _text_column(rows, names, file)
        return Columns(text, _named(self.id, names, file) if self.id else usual_id(names))


def column_names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def plain_name(name: object) -> str:
    """Return a column's name without its letter case, underscores and spare spaces."""
    return " ".join(str(name).casefold().replace("_", " ").split())


def find_column(wanted: str, names: Sequence[str]) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if plain_name(name) == plain_name(wanted)), None)


def usual_id(names: Sequence[str]) -> str | None:
    return find_column("document", names) or find_column("id", names)


def _named(wanted: str, names: list[str], file: str) -> str:
    if (found := find_column(wanted, names)) is None:
        cause = f"there is no column {wanted!r}"
        raise WhodidError(cause, f"Choose from {listed(names)}", Place(file))
    return found


def _text_column(rows: Sequence[Row], names: list[str], file: str) -> str:
    candidates = text_candidates(rows)
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise several_texts(candidates, file)
    usual = [name for name in names if is_text_name(name)]
    if len(usual) == 1:
        return usual[0]
    if len(names) == 1 and not is_usual(names[0]):
        return names[0]
    cause = f"none of the columns {listed(names)} plainly holds text"
    raise WhodidError(cause, "Name one as `text_column`", Place(file))


def several_texts(candidates: Sequence[str], file: str) -> WhodidError:
    cause = f"several columns hold text: {listed(candidates)}"
    if all(name.isdecimal() for name in candidates):
        cause += " (a column without a header is named by its number)"
    return WhodidError(cause, "Name one as `text_column`", Place(file))


class _Profile(NamedTuple):
    """Statistics of the first cells of a column."""

    name: str
    filled: int
    phrases: int  # different cells of two words or more, so that a repeated label counts once
    prose: int
    sentences: int  # cells of prose that end as a sentence does
    words: int  # in the different cells

    @classmethod
    def of(cls, name: str, rows: Sequence[Row]) -> "_Profile":
        cells = [cell for row in rows if is_filled(cell := row.get(name))]
        texts = [text for cell in cells if not _is_word_list(cell) and (text := text_of(cell))]
        prose = list(filter(is_prose, texts))
        counts = list(map(word_count, set(texts)))
        phrases, sentences = sum(count > 1 for count in counts), sum(map(has_stop, prose))
        return cls(name, len(cells), phrases, len(prose), sentences, sum(counts))

    def has_many(self, count: int) -> bool:
        return count > 0 and count >= _LEAST_SHARE * self.filled

    @property
    def is_text(self) -> bool:
        """Whether the column holds prose, or short notes under a name such as "comment"."""
        return self.has_many(self.prose) or (is_text_name(self.name) and self.phrases > 0)

    @property
    def is_label(self) -> bool:
        is_named_so = bool(_NAME_OF_LABEL.fullmatch(_name_in_words(self.name)))
        return is_named_so and not self.has_many(self.sentences)

    def outweighs(self, other: "_Profile") -> bool:
        """Return whether this column is clearly the text, compared with one of short phrases."""
        is_marked = is_text_name(self.name) or self.has_many(self.sentences)
        is_as_full = 2 * self.filled > other.filled
        return (is_marked and is_as_full) or self.words >= _LONGER_BY * other.words


def text_candidates(rows: Sequence[Row]) -> list[str]:
    """Return the columns that could be the text. If there is only one, the choice is obvious."""
    names = column_names(rows)
    if named := find_column("text", names):
        return [named]
    profiles = [profile for name in names if not (profile := _Profile.of(name, rows)).is_label]
    texts = [profile for profile in profiles if profile.is_text]

    def is_rival(profile: _Profile) -> bool:
        has_phrases = bool(texts) and profile.has_many(profile.phrases)
        return has_phrases and not any(text.outweighs(profile) for text in texts)

    return [profile.name for profile in profiles if profile.is_text or is_rival(profile)]


def text_of(cell: object) -> str | None:
    """Return a cell's text, or None if it has none. A list of strings is read as paragraphs."""
    if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
        return "\n\n".join(cell)
    return cell if isinstance(cell, str) else None


def _is_word_list(cell: object) -> bool:
    """Return whether a cell lists tags or names, rather than paragraphs."""
    return isinstance(cell, list) and not any(
        is_prose(item) and has_stop(item) for item in cell[:20]
    )


def is_filled(cell: object) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def word_count(cell: object) -> int:
    """Count the words at a cell's start. A name, such as "Blue Ceramic Coffee Mug", has none."""
    return _word_count(cell[:500]) if isinstance(cell, str) else 0


@lru_cache(4096)  # the first rows are judged for their separator, their header and their columns
def _word_count(text: str) -> int:
    words = _WORD.findall(text)
    is_name = len(words) < 8 and all(word.istitle() for word in words)
    return 0 if is_name else len(words)


def is_prose(cell: object) -> bool:
    """Return whether a cell holds four words or more, or a sentence of two."""
    return isinstance(cell, str) and word_count(cell) >= (2 if has_stop(cell) else 4)


def has_stop(text: str) -> bool:
    return bool(_STOP.search(text.rstrip()[-30:]))


@lru_cache(1024)
def _name_in_words(name: str) -> str:
    """Spell `reviewText`, `review-text` and `post.review_text` alike, as "review text"."""
    last = name[-100:].rstrip(".:").rpartition(".")[2]
    return plain_name(regex.sub(r"(?<=\p{Ll})(?=\p{Lu})|-", " ", last))


def is_text_name(name: object) -> bool:
    """Return whether this is a usual name for a column of text, such as "body" or "Comments"."""
    if not isinstance(name, str) or has_stop(name):
        return False
    return bool(_NAME_OF_TEXT.fullmatch(_name_in_words(name)))


def is_usual(name: object) -> bool:
    """Return whether this is a usual name for a column of text or of ids."""
    is_id_name = isinstance(name, str) and bool(_NAME_OF_ID.fullmatch(_name_in_words(name)))
    return is_id_name or is_text_name(name)


def listed(names: Sequence[str]) -> str:
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return ", ".join(repr(name[:60]) for name in names[:_NAMES_SHOWN]) + more
