"""Templates that join a phrase's properties, and the groups of them that can be switched off."""

import os
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.families.constituents.properties import OfPair, OfPhrase, OfPredicate
from whodid.learn.features.template_files import MOST_TEMPLATES, expanded
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath, display_name

Template = tuple[str, ...]

BIAS = "bias"
HISTORY = ("previous_role", "earlier_roles")
PROPERTIES = (BIAS, *OfPredicate._fields, *OfPhrase._fields, *OfPair._fields, *HISTORY)
_KEYWORD = "keyword keyword_stem keyword_ending keyword_shape keyword_cluster keyword_left"
GROUPS = {
    "predicate": "lemma form tag particle next_word previous_word sense sense_number",
    "sense": "sense sense_number head_sense support_sense",
    "phrase-type": "type production last_production",
    "governing-category": "governing_category",
    "function-tags": "function",
    "path": "path short_path clause_path ancestor barriers support_path support_link",
    "compressed-paths": "short_path clause_path ancestor barriers",
    "subcategorization": "subcategorization marked_frame clause object",
    "position": "position",
    "voice": "voice",
    "head-word": f"head head_tag head_sense {_KEYWORD}",
    "content-word": f"content content_tag {_KEYWORD}",
    "keyword": _KEYWORD,
    "entities": "entity",
    "verb-clusters": "verb_cluster",
    "first-last": "first first_tag second penultimate last last_tag",
    "order-distance": "order type_order distance height length",
    "neighbours": "parent parent_head left_sister left_head right_sister right_head word_before "
    "word_after ancestor_head ancestor_verb governor",
    "argument-set": "argument_set",
    "previous-role": "previous_role",
    "argument-order": "earlier_roles",
    "support": "support support_sense supported support_link support_path",
}
CONJUNCTIONS = "conjunctions"
_BUILT_IN = Path(__file__).with_name("features.txt")


def parse_template(text: str) -> Template:
    """Split a template such as "position + voice" into the names of its properties."""
    template = tuple(name.strip() for name in text.split("+"))
    for name in template:
        if name not in PROPERTIES:
            raise WhodidError(
                f"{name!r} is not a property of a phrase",
                f"Join some of these with +: {', '.join(PROPERTIES)}",
            )
    return template


def read_templates(path: FilePath | None) -> tuple[Template, ...]:
    """Read the templates in a user's file, or the built-in ones."""
    file = _BUILT_IN if path in (None, "default") else path or ""
    if not Path(file).exists():
        cause = f"{os.fspath(file)!r} is not a file of templates for `syntax='constituents'`"
        raise WhodidError(cause, "Give one (see docs/constituents.md), or leave out `features`")
    found: dict[Template, None] = {}
    for number, line in read_lines(file):
        text = line.partition("#")[0].strip()
        try:
            for each in islice(expanded(text), MOST_TEMPLATES + 1) if text else ():
                found[parse_template(each)] = None
            if len(found) > MOST_TEMPLATES:
                raise WhodidError(f"there may be {MOST_TEMPLATES:,} templates", "Remove some")
        except WhodidError as error:
            place = Place(display_name(file), number)
            raise WhodidError(error.cause, error.remedy, place) from None
    if not found:
        remedy = "Write one a line, like position + voice"
        raise WhodidError("has no templates", remedy, Place(display_name(file)))
    return tuple(found)


def kept_templates(
    templates: Collection[Template], without: Collection[str], lacking: Collection[str] = ()
) -> tuple[Template, ...]:
    """Return the bias, then the templates that read nothing in `without` or `lacking`.

    `without` names groups, and `lacking` names properties. If conjunctions are switched off, each
    property of a template becomes a template by itself.
    """
    denied = {*lacking, *(name for group in without for name in GROUPS.get(group, "").split())}
    if CONJUNCTIONS in without:
        templates = [(name,) for template in templates for name in template]
    kept = (template for template in templates if denied.isdisjoint(template))
    return tuple(dict.fromkeys([(BIAS,), *kept]))
