"""The past participles of English verbs, by which a passive is recognized and written."""

import re
from functools import lru_cache

_IRREGULAR_FORMS = """
arise:arisen awake:awoken bear:borne,born beat:beaten become:become begin:begun bend:bent bet:bet
bid:bid bind:bound bite:bitten bleed:bled blow:blown break:broken breed:bred bring:brought
build:built burn:burned,burnt burst:burst buy:bought cast:cast catch:caught choose:chosen
cling:clung come:come cost:cost creep:crept cut:cut deal:dealt dig:dug do:done draw:drawn
drink:drunk drive:driven eat:eaten fall:fallen feed:fed feel:felt fight:fought find:found flee:fled
fling:flung fly:flown forbid:forbidden forget:forgotten forsake:forsaken freeze:frozen
get:gotten,got give:given go:gone grind:ground grow:grown hang:hung,hanged have:had hear:heard
hide:hidden hit:hit hold:held hurt:hurt keep:kept know:known lay:laid lead:led learn:learned,learnt
leave:left lend:lent let:let light:lit,lighted lose:lost make:made mean:meant meet:met pay:paid
prove:proven,proved put:put quit:quit read:read rid:rid ride:ridden ring:rung rise:risen run:run
say:said see:seen seek:sought sell:sold send:sent set:set sew:sewn shake:shaken shed:shed
shoot:shot show:shown shrink:shrunk shut:shut sing:sung sink:sunk sit:sat slay:slain sleep:slept
slide:slid slit:slit sow:sown speak:spoken spell:spelled,spelt spend:spent spill:spilled,spilt
spin:spun split:split spread:spread spring:sprung stand:stood steal:stolen stick:stuck sting:stung
strike:struck,stricken swear:sworn sweep:swept swell:swollen swim:swum swing:swung take:taken
teach:taught tear:torn tell:told think:thought throw:thrown thrust:thrust wake:woken wear:worn
weave:woven win:won wind:wound write:written be:been
"""
_IRREGULAR = {
    verb: tuple(forms.split(","))
    for verb, _, forms in (entry.partition(":") for entry in _IRREGULAR_FORMS.split())
}
# With these, a verb keeps its irregular forms: "overtaken", "withheld".
_PREFIX = re.compile("broad|fore|for|mis|off|out|over|re|sub|under|un|up|with")
_REGULAR_DESPITE_PREFIX = frozenset({"relay"})
# A stressed last syllable doubles its consonant: "stopped", "admitted", "referred".
_DOUBLES = re.compile(
    r"^(?:[^aeiouy]*|s?qu)[aeiou][^aeiouwxy]$"
    r"|(?:(?<!li)(?<!vo)mit|(?<!f)fer|cur|pel|trol|gret|quip|quit|ship|nap)$"
)


@lru_cache(1 << 12)
def participles(verb: str) -> tuple[str, ...]:
    """Return the past participles of a verb, with the usual one first."""
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    prefix = _PREFIX.match(verb)
    if prefix and verb[prefix.end() :] in _IRREGULAR and verb not in _REGULAR_DESPITE_PREFIX:
        return tuple(prefix[0] + form for form in _IRREGULAR[verb[prefix.end() :]])
    if verb.endswith("e"):
        return (verb + "d",)
    if re.search("[^aeiou]y$", verb):
        return (verb[:-1] + "ied",)
    return (verb + verb[-1] + "ed",) if _DOUBLES.search(verb) else (verb + "ed",)


def may_be_participle(word: str, lemma: str) -> bool:
    """Tell whether a word is spelt as a past participle. "Paid" is, although it may be a past."""
    return word in participles(lemma) or (word != lemma and word.endswith("ed"))
