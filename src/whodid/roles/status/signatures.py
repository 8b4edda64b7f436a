"""Looking words up in signatures.toml."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from whodid.roles.status.stance import Signature

# A word's signatures, by the kind of complement and by the class's `only` (or "").
Entry = dict[tuple[str, str], Signature]
_ENDINGS = (("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""))
# For a word that has no frame, or a model that gives no lemmas.
_IRREGULAR = {
    **{"has": "have", "had": "have", "came": "come", "grew": "grow", "went": "go"},
    **{"began": "begin", "chose": "choose", "forgot": "forget", "sought": "seek"},
}
_GERUND_ENDINGS = (("ing", "e"), ("ing", ""))


@cache
def data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("signatures.toml").read_text("utf-8"))


@cache
def _entries() -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for group in data()["class"]:
        affirmed, negated = group["implies"]
        signature = Signature(affirmed, negated, group.get("speaker", False))
        for word in group["words"].split():
            for kind in group["takes"]:
                entries.setdefault(word, {})[kind, group.get("only", "")] = signature
    return entries


@cache
def listed(name: str) -> frozenset[str]:
    """One of the file's plain lists of words."""
    return frozenset(data()["lists"][name].split())


@cache
def modifiers() -> dict[str, Signature]:
    """The adverbs and adjectives that bear on the event they stand with, such as "allegedly"."""
    key = ("modified", "")
    return {word: entry[key] for word, entry in _entries().items() if key in entry}


@lru_cache(maxsize=1 << 14)
def base_forms(word: str) -> tuple[str, ...]:
    """The word itself, and then each word of which it may be a regular inflection."""
    forms = [word]
    for ending, restored in (*_ENDINGS, *_GERUND_ENDINGS):
        if word.endswith(ending) and len(stem := word.removesuffix(ending)) > 1:
            forms.append(stem + restored)
            if not restored and stem[-1] == stem[-2]:  # "planned"
                forms.append(stem[:-1])
    return tuple(forms)


@cache
def _particles() -> frozenset[str]:
    return frozenset(word.partition("_")[2] for word in _entries())


def entry_of(word: str, lemma: str | None = None, following: str = "") -> Entry:
    """The signatures of a word in lower case. It may have others if its particle follows it."""
    return _entry(word, lemma, following if following in _particles() else "")


@lru_cache(maxsize=1 << 14)
def _entry(word: str, lemma: str | None, particle: str) -> Entry:
    lemma = lemma or _IRREGULAR.get(word)
    forms = [*base_forms(word), *([lemma] if lemma else [])]
    entry: Entry = {}
    for form in reversed([*(f"{form}_{particle}" for form in forms), *forms]):
        found = _entries().get(form, {})
        kinds = {kind for kind, _ in found}
        entry = {key: value for key, value in entry.items() if key[0] not in kinds} | found
    return entry
