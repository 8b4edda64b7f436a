"""Tell a page's main content from its menus, banners and other furniture."""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby

from whodid.formats.documents.web import tags
from whodid.formats.documents.web.blocks import Attributes, Block, Region
from whodid.runtime.omissions import Omissions

# The kinds of region
_MAIN, _ARTICLE = "main", "article"
_DECLARED = "declared furniture"  # by its tag or role
_NAMED = "named furniture"  # by a word in its class or id, which may mislead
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
_MOSTLY = 0.75  # of a block's text
_FEWEST_WORDS = 4  # of a sentence, or of the lead-in to a list


def region_kind(tag: str, attributes: Attributes, outer: Region | None) -> str | None:
    """Name the purpose of a block element, if its tag, role, class or id tells."""
    role, classes = attributes.get("role"), attributes.get("class") or ""
    if tag == "main" or role == "main":
        return _MAIN
    if tag == "nav" or role in _ROLES:
        return _DECLARED
    if tag == "article" or attributes.get("itemprop") == "articleBody":
        return _ARTICLE
    is_in_content = outer is not None and outer.kind in (_MAIN, _ARTICLE)
    is_note = tag in ("aside", "footer") and _NOTE.search(
        f"{role} {classes} {attributes.get('id')}"
    )
    if is_note:
        return None
    if tag in ("header", "footer", "aside") and not is_in_content:
        return _DECLARED
    # The id of a section or a heading is made from its title, as in "related-work".
    is_titled = tag == "section" or tag in tags.HEADINGS or "section" in classes.split()
    identifier = attributes.get("id") or ""
    if is_titled and identifier != "comments":
        identifier = ""
    return _kind_by_names(f"{classes} {identifier}")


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
    content = _within_main([block for block in blocks if block.context.region not in furniture])
    kept = set(map(id, _without_bare_links(content)))
    stretches = groupby(blocks, lambda block: id(block) in kept)
    left_out.add("menus and other parts around a page's content", sum(not k for k, _ in stretches))
    return [block for block in blocks if id(block) in kept]


def _prose(block: Block) -> int:
    return block.length - block.linked


def _regions(blocks: list[Block]) -> list[Region]:
    """List the regions that hold the blocks, each after the one that holds it."""
    found: dict[Region, None] = {}
    for block in blocks:
        region, chain = block.context.region, []
        while region is not None and region not in found:
            chain.append(region)
            region = region.parent
        found.update(dict.fromkeys(reversed(chain)))
    return list(found)


def _furniture(blocks: list[Block]) -> set[Region]:
    """Find the regions to leave out. One that seems furniture stays if it holds the content."""
    regions = _regions(blocks)
    nearest: dict[Region | None, Region | None] = {None: None}  # the suspect around each region
    for region in regions:
        nearest[region] = region if region.kind in _FURNITURE else nearest[region.parent]
    prose: Counter[Region | None] = Counter()
    for block in blocks:
        prose[nearest[block.context.region]] += _prose(block)
    elsewhere = prose.pop(None, 0)
    holders = [region for region in regions if region.kind == _MAIN]
    for suspect, _ in prose.most_common():
        if suspect is not None and _holds_content(suspect, prose[suspect], elsewhere):
            holders.append(suspect)
            elsewhere += prose[suspect]
    spared: set[Region] = set()
    for holder in holders:
        outer: Region | None = holder
        while outer is not None and outer not in spared:
            spared.add(outer)
            outer = outer.parent
    furniture: set[Region] = set()
    for region in regions:
        if region.parent in furniture or (region.kind in _FURNITURE and region not in spared):
            furniture.add(region)
    return furniture


def _holds_content(suspect: Region, prose: int, elsewhere: int) -> bool:
    """Judge a region that seems furniture by its prose, and by the prose that is kept elsewhere."""
    if suspect.kind != _DECLARED and prose and not elsewhere:
        return True
    if suspect.kind == _COMMENTS and elsewhere >= _SUBSTANTIAL:
        return False
    return prose >= _SUBSTANTIAL and prose > elsewhere


def _within_main(blocks: list[Block]) -> list[Block]:
    """Keep to <main> and the title, unless the page has most of its prose outside <main>."""
    main: set[Region] = set()
    for region in _regions(blocks):
        if region.kind == _MAIN or region.parent in main:
            main.add(region)
    inside = sum(_prose(block) for block in blocks if block.context.region in main)
    outside = sum(map(_prose, blocks)) - inside
    if not inside or outside > max(inside, _SUBSTANTIAL):
        return blocks
    return [block for block in blocks if block.context.region in main or block.context.tag == "h1"]


def _without_bare_links(blocks: list[Block]) -> list[Block]:
    """Drop the blocks that are only links, unless they are sentences or complete one."""
    kept, lead_in_depth = [], None
    for block in blocks:
        depth, text = block.context.list_depth, block.text
        if lead_in_depth is not None and depth <= lead_in_depth:
            lead_in_depth = None
        has_enough_words = len(text.split(None, _FEWEST_WORDS)) >= _FEWEST_WORDS - 1
        is_link = block.linked > _MOSTLY * block.length
        is_sentence = has_enough_words and _SENTENCE_END.search(text[-20:])
        if is_link and not is_sentence and lead_in_depth is None and block.context.tag != "h1":
            continue
        kept.append(block)
        if lead_in_depth is None and has_enough_words and text.rstrip().endswith(":"):
            lead_in_depth = depth
    return kept
