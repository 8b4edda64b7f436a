"""Read template files, both a user's own and the sets that come with whodid."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.core.sentence import WORD_LAYERS
from whodid.learn.features.contexts import OF_VERBS
from whodid.learn.features.properties import RESOURCES
from whodid.learn.features.templates import Template, parse_template
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath

# The templates of each kind of factor.
TemplateSet = dict[str, tuple[Template, ...]]

MOST_TEMPLATES = 2000
_SETS = Path(__file__).parent / "sets"
_CONDITION = re.compile(r"\s+(if|unless)\s+(\S+)$")
_CHOICES = re.compile(r"\{([^{}]*)\}")
_REMEDIES = {
    "tree": "train with a `syntax` that supplies trees",
    "label": "train with `syntax` gold or supervised",
    "clusters": "give `clusters`",
    "frames": "give `frames`",
    "entities": "train on files that all have named entities, without `use`",
}
LAYERS = (*WORD_LAYERS, "entities", *RESOURCES)


def built_in(name: str, layers: frozenset[str], sections: Sequence[str]) -> TemplateSet:
    """Read a set that comes with whodid, without the templates that need more than `layers`."""
    return read_templates(_SETS / f"{name}.txt", layers, sections, drop_denied=True)


def read_templates(
    path: FilePath, layers: frozenset[str], sections: Sequence[str], *, drop_denied: bool = False
) -> TemplateSet:
    """Read a template file.

    Lines before the first [header] go to all the given `sections`, and a header may name any of
    those or `sense`.
    """
    found: dict[str, dict[str, Template]] = {section: {} for section in (*sections, "sense")}
    current = list(sections)
    for number, line in read_lines(path):
        text = line.partition("#")[0].strip()
        try:
            if text.startswith("[") and text.endswith("]"):
                current = [name.strip() for name in text[1:-1].split(",")]
                if unknown := [name for name in current if name not in found]:
                    raise WhodidError(
                        f"[{unknown[0]}] is not a kind of factor", f"Choose from {', '.join(found)}"
                    )
                continue
            for template in _templates(text, layers, drop_denied):
                for section in current:
                    found[section][template.text] = template
            if any(len(found[section]) > MOST_TEMPLATES for section in current):
                raise _too_many()
        except WhodidError as error:
            raise WhodidError(error.cause, error.remedy, Place(str(path), number)) from None
    return {section: tuple(templates.values()) for section, templates in found.items()}


def properties_read(templates: TemplateSet) -> set[str]:
    """Return the names of all the properties that the templates read."""
    atoms = (atom for group in templates.values() for template in group for atom in template.atoms)
    return {name for atom in atoms for name in atom.properties}


def reads_verbs(templates: TemplateSet) -> bool:
    """Tell whether the templates need a lexicon that holds `Verbs`."""
    return not properties_read(templates).isdisjoint(OF_VERBS)


def _too_many() -> WhodidError:
    return WhodidError(f"a factor may have {MOST_TEMPLATES:,} templates", "Remove some")


def _templates(line: str, layers: frozenset[str], drop_denied: bool) -> Iterator[Template]:
    wanted = bool(line)
    while condition := _CONDITION.search(line):
        line, (word, layer) = line[: condition.start()], condition.groups()
        if layer not in LAYERS:
            raise WhodidError(f"{layer} is not a layer", f"Choose from {', '.join(LAYERS)}")
        wanted &= (layer in layers) == (word == "if")
    texts = list(islice(expanded(line), MOST_TEMPLATES + 1)) if wanted else []
    if len(texts) > MOST_TEMPLATES:
        raise _too_many()
    for text in texts:
        template = parse_template(text)
        denied = sorted(template.requires(layers) - layers)
        if not denied:
            yield template
        elif not drop_denied:
            remedy = _REMEDIES.get(denied[0], "train on a file that has it, and allow it in `use`")
            raise WhodidError(
                f"{template.text} needs the layer '{denied[0]}', which this model may not read",
                f"Remove this template, or {remedy}",
            )


def expanded(line: str) -> Iterator[str]:
    """Yield each template that a line stands for. `{pos|lemma}({p|a})` gives four."""
    pending = [line]
    while pending:
        text = pending.pop()
        if choices := _CHOICES.search(text):
            before, after = text[: choices.start()], text[choices.end() :]
            pending += [before + choice + after for choice in reversed(choices[1].split("|"))]
        else:
            yield text
