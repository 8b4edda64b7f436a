"""Make short, clean phrases from the glosses and role descriptions of PropBank's frame files.

Those were written as notes for annotators: "agent, hitter - animate only!" becomes "hitter".
"""

import re
from functools import cache, lru_cache
from pathlib import Path

LONGEST = 48  # characters

_CORRECTIONS = Path(__file__).with_name("corrections.tsv")
_JOINED_BRACKETS = re.compile(r"(?<=\w)\((?:s|es)\)|(?<!\w)\(\w+-?\)(?=\w)|(?<=\w)\(\w+\)")
_BRACKETS = re.compile(r"\([^()]*(?:\)|$)|\[[^\[\]]*\]|\*[^*]*\*")
_SEPARATOR = re.compile(r"[,;:=!?)–]|\.(?:\s|$)|\.\.\.|\s-+\s?|-+\s|--+|\s/\s")
_FOR_EXAMPLE = re.compile(r"(?i)\b(?:e\.g|i\.e)\.?,?")
_LETTERS = re.compile(r"[A-Za-z]+")
_QUOTATION_MARK = re.compile(r"""["`]|(?<!\w)'|(?<!s)'(?!\w)""")
_SLASH = re.compile(r"\s*/\s*")
# Each of these begins a note on usage, which runs to the next separator.
_NOTE = re.compile(
    r"\b(?:cf|see also|see exs?|see example|eg|ie|etc|such as|esp|especially|(?:and|or) so on"
    r"|usually|often|sometimes|typically|generally|normally|mostly|rarely"
    r"|probably|possibly|maybe|perhaps|might|should|must be|may (?:be|require|need|not)"
    r"|can also|can be (?:used|a|an|the)|likely to occur|introduced by"
    r"|(?<=\s)(?:only )?(?:if|when|unless)|^(?:only|if|when|unless|but|however|which is)"
    r"|as in|as opposed to|in addition to|(?:separate|separately|distinct) from arg"
    r"|not (?:to be confused|the same as|really))\b.*"
)
# A piece with one of these is about the annotation, and not about the event.
_JARGON = re.compile(
    # grammar
    r"\b(?:preposition\w*|particle|(?:in|di)?transitive|causative|inchoative|unaccusative|ergative"
    r"|completive|syntactic\w*|infinitival|sentential|aspectual|cognate|partitive|intensifier"
    r"|phrasal|multiword|light verb|logical subject|non-predicative|noun predicate|^adjective$"
    r"|^verb of|(?:verb|adjective) (?:frame|construction)|(?:non-?)?vpc|lvc|mwe|np|pp|vp"
    # register
    r"|usage|variant|idiom\w*|metaphor\w*|figurative\w*|literal\w*|slang\w*"
    # the frame files and their sources
    r"|rolesets?|frame ?(?:file|set)s?|frame only|annotat\w+|concatenat\w*|args|unmentioned"
    r"|wsj|verbnet|framenet|amr|nom|nomadj|nomlike|animate only|^default$|^no agent|^same as"
    r"|sense two|(?<!make )(?<!no )(?<!common )(?<=\w )sense$|kennen\w*|erwarten|sterben"
    # asides
    r"|weird|^rare|^unlikely|unattested|^i|we|my|sorry$|^sic|^no$|^dude$)\b"
    # the id of a roleset or an alias
    r"|\w\.\d\d|\w-[vnj]\b"
)
_FUNCTION_TAG = re.compile(r"\b(?:EXT|DIR|LOC|MNR|GOL|PAG|PPT|PRD|CAU|TMP|VSP|COM|PRP)\b")
_FILLER = re.compile(
    r"^(?:(?:explicit|extracted|redundant|mention of|the(?= .* itself$)) )+| itself$"
)
_ROLE_NUMBER = r"(?:the\ )?\barg\ ?-?\d"
_TRAILING_ROLE = re.compile(
    rf"(?i)(?<!\w\ )^(\w+(?:\ \w+)?)\ (?:of|on|for)\ {_ROLE_NUMBER}(?:\ or\ {_ROLE_NUMBER})?$"
)
_GENERIC = frozenset({"agent", "patient", "theme", "experiencer", "causer", "cause", "entity"})
_CLAUSE_START = re.compile(r" (?:that|which|who|whose|where|by|with|from|for|in|on|as|to|or|and) ")
_DANGLING = re.compile(r"(?:\s+(?:and|or|but|so|a|an|the|either|and/or))+$")
_PLAINER = {
    "anti-benefactive": "party affected",
    "anti-beneficiary": "party affected",
    "malefactive": "party affected",
    "benefactive": "beneficiary",
    "attributive": "attribute",
    "ablative": "source",
    "secondary-theme": "subject matter",
    "secondary theme": "subject matter",
    "secondary predication": "attribute",
    "secondary predicate": "attribute",
    "secondary attribute": "attribute",
    "instrumental": "instrument",
    "comitative": "companion",
}
_OF_FUNCTION = {
    "PAG": "agent",
    "PPT": "thing affected",
    "GOL": "goal",
    "DIR": "source",
    "LOC": "location",
    "MNR": "manner",
    "EXT": "extent",
    "CAU": "cause",
    "PRP": "purpose",
    "TMP": "time",
    "COM": "companion",
}


@lru_cache(1 << 14)
def tidy_description(sense: str, number: str, function: str, description: str) -> str:
    """Return the first informative phrase of a role's description, or else name its function."""
    if corrected := _corrections().get(f"{sense} {number}"):
        return corrected
    phrases = [_plainer(phrase) for phrase in _clean_phrases(description)]
    informative = [phrase for phrase in phrases if phrase not in _GENERIC]
    short = [phrase for phrase in informative if len(phrase) <= LONGEST]
    fallback = _OF_FUNCTION.get(function, "attribute") if description else ""
    return _shortened(next(iter(short or informative or phrases), fallback))


@lru_cache(1 << 14)
def tidy_gloss(sense: str, gloss: str) -> str:
    """Return the first one or two phrases of a roleset's name, or else its verb."""
    if corrected := _corrections().get(sense):
        return corrected
    verb = sense.rpartition(".")[0].replace("_", " ")
    phrases = list(dict.fromkeys(_clean_phrases(gloss.removeprefix(f"{verb}:"))))
    both = ", ".join(phrases[:2])
    if not phrases:
        return verb if gloss else ""
    return both if len(both) <= LONGEST else _shortened(phrases[0])


def _clean_phrases(text: str) -> list[str]:
    """Cut a text at its punctuation, and keep the pieces that are not notes."""
    text = _JOINED_BRACKETS.sub("", text.replace("_", " ").replace("\xad", " "))
    text = _FOR_EXAMPLE.sub(" eg ", _BRACKETS.sub(" ", _BRACKETS.sub(" ", text)))
    return list(filter(None, map(_clean_phrase, _SEPARATOR.split(text))))


@lru_cache(1 << 14)
def _clean_phrase(piece: str) -> str:
    """Return a piece without its notes and stray marks, or "" if it is all a note."""
    phrase = _NOTE.sub("", _LETTERS.sub(_spelt, " ".join(piece.split())))
    phrase = _without_role_numbers(_QUOTATION_MARK.sub("", phrase).strip())
    phrase = _DANGLING.sub("", _SLASH.sub("/", phrase)).strip(" /-.'")
    is_note = _JARGON.search(phrase) or _FUNCTION_TAG.search(phrase)
    is_empty = len(phrase) <= 1 or phrase in ("or", "and", "also", "either")
    return "" if is_note or is_empty else phrase


def _plainer(phrase: str) -> str:
    """Replace grammarians' terms by everyday words."""
    phrase = _FILLER.sub("", phrase)
    for term, plain in _PLAINER.items():
        phrase = phrase.replace(term, plain)
    return phrase


def _spelt(word: re.Match[str]) -> str:
    """Correct a word's spelling, and put it in lower case unless it is an abbreviation."""
    lower = word[0].lower()
    is_abbreviation = _FUNCTION_TAG.fullmatch(word[0]) or lower in ("dna", "rna", "tv", "url")
    return word[0] if is_abbreviation else _corrections().get(lower, lower)


def _without_role_numbers(phrase: str) -> str:
    """Turn "attribute of arg1" into "attribute", and "what arg1 is for" into "what it is for"."""
    if "arg" not in phrase.lower():
        return "" if phrase == "it" else phrase
    phrase = _TRAILING_ROLE.sub(r"\1", phrase)
    phrase = re.sub(rf"(?i){_ROLE_NUMBER}'s", "its", phrase)
    phrase = re.sub(r"(?i)(?:the )?\barg ?-?0\b", "the agent", phrase)
    phrase = re.sub(rf"(?i){_ROLE_NUMBER}s?", "it", phrase)
    return "" if phrase == "it" else phrase


def _shortened(phrase: str) -> str:
    """Cut a long phrase before its last clause or preposition that fits, or else at a space."""
    if len(phrase) <= LONGEST:
        return phrase
    starts = [found.start() for found in _CLAUSE_START.finditer(phrase) if found.start() <= LONGEST]
    return _DANGLING.sub("", phrase[: max(starts, default=phrase.rfind(" ", 0, LONGEST + 1))])


@cache
def _corrections() -> dict[str, str]:
    """Read what replaces a misspelt word, a roleset's gloss, or a role's description."""
    lines = _CORRECTIONS.read_text("utf-8").splitlines()
    return dict(line.split("\t") for line in lines if not line.startswith("#"))
