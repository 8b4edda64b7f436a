"""The kinds of HTML element, by how a browser shows and parses them."""

import re

# ruff: noqa: SIM905

# These start a new line. Any other element, known or not, lies within its line.
BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu "
    "nav ol p plaintext pre search section summary table tbody td tfoot th thead tr ul xmp".split()
)
HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
LISTS = frozenset("ul ol dir menu".split())
PREFORMATTED = frozenset("pre listing plaintext xmp".split())
STRUCK = frozenset("s strike del".split())

# What these hold is not shown as text.
EMBEDDING = frozenset("audio canvas iframe noembed noframes object title video".split())
UNSEEN = EMBEDDING | frozenset("datalist head rp rt script select style svg template xml".split())

# These have no end tag.
VOID = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()
)

# If one of these is left open, the parser opens it again in each later paragraph.
FORMATTING = frozenset("b big code em font i nobr s small strike strong tt u".split())

_OTHERS = frozenset(
    "a abbr acronym bdi bdo button cite colgroup data dfn html ins kbd label map mark math "
    "noscript o:p optgroup option picture q ruby samp span sub sup textarea time var".split()
)
KNOWN = BLOCKS | UNSEEN | VOID | FORMATTING | _OTHERS | STRUCK

_EMPTY_ELEMENT = re.compile(r"<([A-Za-z][^\s/<>]*+)[^<>]*+(?<=/)>")


def with_end_tags(html: str) -> str:
    """Close each element such as <iframe/>, which in HTML would hold the rest of the page."""

    def closed(element: re.Match[str]) -> str:
        return element[0] if element[1].lower() in VOID else f"{element[0][:-2]}></{element[1]}>"

    return _EMPTY_ELEMENT.sub(closed, html)
