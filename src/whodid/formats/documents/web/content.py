"""Tell a page's main content from its menus, banners and other furniture."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from whodid.formats.documents.web import tags
from whodid.formats.documents.web.blocks import Attributes, Block, Region
from whodid.runtime.omissions import Omissions

# The kinds of region
_MAIN, _ARTICLE, _SECTION = "main", "article", "section"
_DECLARED = "declared furniture"  # Its tag or role says so.
_NAMED = "named furniture"  # A word in its class or id says so, and may mislead.
_COMMENTS = "comments"
_FURNITURE = (_DECLARED, _NAMED, _COMMENTS)

# ruff: noqa: SIM905
_ROLES = frozenset(
    "alertdialog banner complementary contentinfo dialog doc-toc menu menubar navigation search "
    "tablist toolbar".split()
)
_WORDS = frozenset(
    "ad ads advert advertisement breadcrumb breadcrumbs consent cookie cookies dropdown footer "
    "masthead menu menubar modal nav navbar navbox navigation newsletter outbrain pager pagination "
    "paywall popup promo recirc recommended related share sharing sidebar signup social "
    "sphinxsidebar submenu subnav subscribe taboola toc toolbar topbar topnav trending".split()
)
_COMMENT_LIST = re.compile(r"(?:^|[_-])(?:comments|comment-?list|disqus|respond)(?:$|[_-])", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These classes describe the content or its layout, as "tag-cookies" and "has-sidebar" do.
_DESCRIPTIVE = re.compile(r"(?:tag|category|topic|has|no|is)[_-]|.*[_-](?:has|no|with|without)[_-]")
_NOTE = re.compile(r"note|admonition|callout|warning|tip\b|caution", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[^.][.!?。！？][\"'”’)]?\s*\Z")

_SUBSTANTIAL = 500  # characters of prose, which is more than a banner holds
_MOSTLY = 0.75  # A block is a link if more than this share of its text is linked.
_LONGEST_LABEL = 20  # characters beside a link, as in "Read more:"
_FEWEST_TEASERS = 3
_FEWEST_WORDS = 3  # A sentence, or the lead-in to a list, has at least this many words.


def region_kind(tag: str, attributes: Attributes, outer: Region | None) -> str | None:
    """Name the purpose of a block element, if its tag, role, class or id tells."""
    role, classes = attributes.get("role"), attributes.get("class") or ""
    if tag == "main" or role == "main":
        return _MAIN
    if tag in ("nav", "noscript") or role in _ROLES:
        return _DECLARED
    if tag == "article" or attributes.get("itemprop") == "articleBody":
        return _ARTICLE
    is_in_content = outer is not None and outer.kind in (_MAIN, _ARTICLE)
    is_note = tag in ("aside", "footer") and _NOTE.search(
        f"{role} {classes} {attributes.get('id')}"
    )
    if is_note:
        return None
    heads_a_section = tag == "header" and outer is not None and outer.kind == _SECTION
    if tag in ("header", "footer", "aside") and not is_in_content and not heads_a_section:
        return _DECLARED
    # The id of a section or a heading is made from its title, as in "related-work".
    is_titled = tag == "section" or tag in tags.HEADINGS or "section" in classes.split()
    identifier = attributes.get("id") or ""
    if is_titled and identifier != "comments":
        identifier = ""
    kind = _kind_by_names(f"{classes} {identifier}")
    return _SECTION if tag == "section" and not kind and not is_in_content else kind


@lru_cache(maxsize=4096)
def _kind_by_names(names: str) -> str | None:
    for name in names.split():
        if _DESCRIPTIVE.match(name):
            continue
        if _COMMENT_LIST.search(name):
            return _COMMENTS
        if not _WORDS.isdisjoint(map(str.lower, _WORD.findall(name))):
            return _NAMED
    return None


def main_content(blocks: list[Block], left_out: Omissions) -> list[Block]:
    """Return the blocks of the main content, and count the stretches of the others."""
    furniture = _furniture(blocks)
    content = [block for block in blocks if block.context.region not in furniture]
    content = _within(content, [region for region in _regions(content) if region.kind == _MAIN])
    if len(titled := _titled_articles(content)) == 1:
        content = _within(content, titled)
    kept = set(_without_bare_links(_without_teasers(content)))
    titles = (block for block in blocks if block.context.tag == "h1")
    # The title may be in the page's banner.
    if (title := next(titles, None)) and not _is_link(title):
        kept.add(title)
    stretches = sum(not is_kept for is_kept, _ in groupby(blocks, kept.__contains__))
    left_out.add("menus and other parts around a page's content", stretches)
    return [block for block in blocks if block in kept]


def _prose(blocks: Iterable[Block]) -> int:
    """Count the characters that lie outside links."""
    return sum(block.length - block.linked for block in blocks)


def _regions(blocks: list[Block]) -> list[Region]:
    """List the regions that hold the blocks, each after the one that holds it."""
    found: dict[Region, None] = {}
    for block in blocks:
        unseen = takewhile(lambda region: region not in found, _outward(block.context.region))
        found.update(dict.fromkeys(reversed(list(unseen))))
    return list(found)


def _outward(region: Region | None) -> Iterator[Region]:
    while region is not None:
        yield region
        region = region.parent


def _grouped(blocks: list[Block], kinds: tuple[str, ...]) -> dict[Region | None, list[Block]]:
    """Group blocks by the nearest region of these kinds that holds them."""
    nearest: dict[Region | None, Region | None] = {None: None}
    for region in _regions(blocks):
        nearest[region] = region if region.kind in kinds else nearest[region.parent]
    groups: dict[Region | None, list[Block]] = {}
    for block in blocks:
        groups.setdefault(nearest[block.context.region], []).append(block)
    return groups


def _furniture(blocks: list[Block]) -> set[Region]:
    """Find the regions to leave out. One that seems furniture stays if it holds the content."""
    regions = _regions(blocks)
    holders = [region for region in regions if region.kind == _MAIN] + _titled_articles(blocks)
    holders += _misleading_regions(_grouped(blocks, _FURNITURE))
    spared: set[Region] = set()
    for holder in holders:
        spared.update(list(takewhile(lambda outer: outer not in spared, _outward(holder))))
    furniture: set[Region] = set()
    for region in regions:
        if region.parent in furniture or (region.kind in _FURNITURE and region not in spared):
            furniture.add(region)
    return furniture


def _misleading_regions(suspects: dict[Region | None, list[Block]]) -> Iterator[Region]:
    """Find the regions that only seem furniture, by how little prose the rest of the page has."""
    rest = suspects.get(None, [])
    elsewhere, sentences = _prose(rest), list(filter(_is_sentence, rest))
    main_has_sentence = any(_is_in_main(block.context.region) for block in sentences)
    for suspect, group in sorted(suspects.items(), key=lambda item: -_prose(item[1])):
        if suspect is None or (main_has_sentence and not _is_in_main(suspect)):
            continue
        prose = _prose(group)
        if suspect.kind == _DECLARED:
            is_content = not sentences and prose >= _SUBSTANTIAL > elsewhere
        elif elsewhere < _SUBSTANTIAL:
            is_content = prose >= _SUBSTANTIAL or (prose > 0 and not elsewhere)
        else:
            is_content = suspect.kind == _NAMED and prose > 2 * elsewhere
        if is_content:
            elsewhere += prose
            yield suspect


def _is_in_main(region: Region | None) -> bool:
    return any(outer.kind == _MAIN for outer in _outward(region))


def _is_sentence(block: Block) -> bool:
    return _has_enough_words(block) and _SENTENCE_END.search(block.text[-20:]) is not None


def _has_enough_words(block: Block) -> bool:
    return len(block.text.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS


def _titled_articles(blocks: list[Block]) -> list[Region]:
    """Find the articles that have both the page's main heading and substantial prose."""
    return [
        article
        for article, group in _grouped(blocks, (_ARTICLE,)).items()
        if article is not None
        and _prose(group) >= _SUBSTANTIAL
        and any(block.context.tag == "h1" for block in group)
    ]


def _within(blocks: list[Block], containers: list[Region]) -> list[Block]:
    """Keep to these regions and the title, unless the page has most of its prose outside them."""
    inner = set(containers)
    for region in _regions(blocks):
        if region.parent in inner:
            inner.add(region)
    inside = _prose(block for block in blocks if block.context.region in inner)
    if not inside or _prose(blocks) - inside > max(inside, _SUBSTANTIAL):
        return blocks
    return [block for block in blocks if block.context.region in inner or block.context.tag == "h1"]


def _is_link(block: Block) -> bool:
    return block.linked > _MOSTLY * block.length and _prose([block]) <= _LONGEST_LABEL


def _without_teasers(blocks: list[Block]) -> list[Block]:
    """Drop rows of headings that link to other pages, each with a line or two about its page."""
    starts = [at for at, b in enumerate(blocks) if b.context.tag in tags.HEADINGS and _is_link(b)]
    entries = (blocks[start:end] for start, end in pairwise(starts))
    teasers: set[Block] = set()
    for is_short, run in groupby(entries, lambda entry: _prose(entry) < _SUBSTANTIAL):
        if is_short and len(row := list(run)) >= _FEWEST_TEASERS:
            teasers.update(*row)
    for article, group in _grouped(blocks, (_ARTICLE,)).items():
        # A real article may have many linked headings, as when it reviews ten books.
        if article is not None and _prose(group) >= _SUBSTANTIAL:
            teasers.difference_update(group)
    if 2 * _prose(teasers) > _prose(blocks):  # The page is a list of such entries.
        return blocks
    return [block for block in blocks if block not in teasers]


def _without_bare_links(blocks: list[Block]) -> list[Block]:
    """Drop the blocks that are only links, unless they are sentences or complete one."""
    kept, lead_in_depth = [], None
    for block in blocks:
        depth = block.context.list_depth
        if lead_in_depth is not None and depth <= lead_in_depth:
            lead_in_depth = None
        is_needed = lead_in_depth is not None or block.context.tag == "h1"
        if _is_link(block) and not is_needed and not _is_sentence(block):
            continue
        kept.append(block)
        if lead_in_depth is None and block.text.rstrip().endswith(":") and _has_enough_words(block):
            lead_in_depth = depth
    return kept
