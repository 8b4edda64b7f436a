"""Suffix rules, and using English spelling to choose a lemma where they allow several."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from os.path import commonprefix

# Irregular forms that are too rare for a corpus of web text to teach.
_FORMS = """
arisen:arise awoke:awake awoken:awake bade:bid beaten:beat befallen:befall befell:befall begot:beget
begotten:beget beheld:behold besought:beseech bidden:bid bitten:bite bled:bleed borne:bear
clad:clothe clung:cling drank:drink dreamt:dream dug:dig dwelt:dwell fled:flee flung:fling
forbade:forbid foreseen:foresee foretold:foretell forgave:forgive forgiven:forgive forgone:forgo
forsaken:forsake forsook:forsake forwent:forgo froze:freeze knelt:kneel lain:lie leant:lean
leapt:leap lent:lend misled:mislead mistook:mistake mown:mow outdid:outdo outdone:outdo
outgrew:outgrow outgrown:outgrow outran:outrun overcame:overcome overdid:overdo overdone:overdo
overran:overrun overridden:override overrode:override oversaw:oversee overseen:oversee
overslept:oversleep overtaken:overtake overthrew:overthrow overthrown:overthrow partaken:partake
partook:partake rebuilt:rebuild redid:redo redone:redo remade:remake repaid:repay retaken:retake
retook:retake rewritten:rewrite rewrote:rewrite risen:rise rung:ring sang:sing sank:sink sewn:sew
shone:shine shook:shake shorn:shear shrank:shrink shrunk:shrink slain:slay slew:slay slid:slide
slung:sling slunk:slink smelt:smell smitten:smite smote:smite snuck:sneak spat:spit sped:speed
spelt:spell spilt:spill sprung:spring spun:spin stank:stink strewn:strew striven:strive
strode:stride strove:strive strung:string stung:sting sung:sing sunk:sink swam:swim swollen:swell
swore:swear swum:swim tore:tear trod:tread trodden:tread undergone:undergo undertook:undertake
underwent:undergo undid:undo undone:undo unwound:unwind upheld:uphold wept:weep withheld:withhold
withstood:withstand wove:weave woven:weave wrung:wring
"""

ENGLISH_LEMMAS = dict(pair.split(":") for pair in _FORMS.split())

_LAST_CHARACTER = "\U0010ffff"
_SHORT_SYLLABLE = "(?:qu|[^aeiou])[aeiou][^aeiouwxy]"  # its last letter may double
_MUST_DOUBLE = re.compile(f"[^aeiouy]*{_SHORT_SYLLABLE}").fullmatch
_MAY_DOUBLE = re.compile(f"{_SHORT_SYLLABLE}$").search


def suffix_rule(form: str, lemma: str) -> tuple[str, str]:
    """What to take off a form's end and put on. Without a shared stem, the rule fits no other."""
    stem = len(commonprefix([form, lemma]))  # noqa: RUF071 (these are words, not paths)
    return form[stem:], lemma[stem:]


def regular_forms(verb: str) -> set[str]:
    """Return a verb's regular forms in -s, -ed and -ing, in British or American spelling."""
    if verb.endswith("e"):
        stem = verb[:-2] + "y" if verb.endswith("ie") else verb[:-1]
        keeps_e = verb.endswith(("ee", "oe", "ye"))
        return {verb + "s", verb + "d", (verb if keeps_e else stem) + "ing"}
    if re.search("[^aeiou]y$", verb):
        return {verb[:-1] + "ies", verb[:-1] + "ied", verb + "ing"}
    stems = set() if _MUST_DOUBLE(verb) else {verb}
    if _MAY_DOUBLE(verb):
        stems.add(verb + ("k" if verb.endswith("c") else verb[-1]))
    plural = "es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s"
    return {verb + plural, *(stem + ending for stem in stems for ending in ("ed", "ing"))}


def misspelt(form: str, verbs: Collection[str]) -> set[str]:
    """Return the verbs whose -ed or -ing form is not spelt like `form`, provided that one is."""
    if not form.endswith(("ed", "ing")):
        return set()
    fitting = {verb for verb in verbs if form in regular_forms(verb)}
    if form.endswith("nging") and form[:-3] in fitting:
        # A verb such as "singe" keeps its e ("singeing") to avoid this very clash.
        fitting.discard(form[:-3] + "e")
    return set(verbs) - fitting - {form} if fitting else set()


class VerbEndings:
    """Guesses the lemma of an unknown verb from the endings of the known verbs."""

    def __init__(self, verbs: Iterable[str]) -> None:
        self._backwards = sorted({verb[::-1] for verb in verbs})

    def _count(self, ending: str) -> int:
        """Return how many verbs have an ending."""
        first, past_last = ending[::-1], ending[::-1] + _LAST_CHARACTER
        return bisect_left(self._backwards, past_last) - bisect_left(self._backwards, first)

    def lemma(self, form: str, lemmas: Iterable[str]) -> str:
        """Of the lemmas that give this form, return the one that ends most like a known verb."""

        def shared_ending(lemma: str) -> tuple[int, int, int]:
            counts = ((k, self._count(lemma[k:])) for k in range(len(lemma)))
            start, count = next((pair for pair in counts if pair[1]), (len(lemma), 0))
            return -start, count, len(lemma)

        fitting = [lemma for lemma in lemmas if form in regular_forms(lemma)]
        return max(fitting, key=shared_ending, default=form)
