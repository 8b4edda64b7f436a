"""Parse the template language, which docs/training.md describes."""

import ast
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from whodid.core.errors import WhodidError
from whodid.learn.features.positions import STEPS
from whodid.learn.features.properties import NAMES, layers_read

MOST_STEPS = 5
MOST_ATOMS = 8
MOST_SETS_OF_VALUES = 2
LONGEST_TEMPLATE = 500

_TREE = frozenset({"tree"})
ANCHORS = {"p": frozenset[str](), "a": frozenset[str](), "lca": _TREE, "root": _TREE}
# Each list of positions, with how many positions define it.
LISTS = {"span": 2, "between": 2, "path": 2, "arcs": 2, "children": 1, "inner_children": 1}
ORDERINGS = ("seq", "set", "collapsed", "each", "count", "repeats")
STANDALONE: dict[str, frozenset[str]] = {
    **dict.fromkeys(["bias", "side", "distance", "binned_distance", "offset"], frozenset()),
    "sentence_length": frozenset(),
    **dict.fromkeys(["kinship", "continuity", "path_length"], _TREE),
    "path_grams": frozenset({"tree", "pos"}),
}


@dataclass(frozen=True)
class Position:
    """A word, found by taking steps from an anchor. `head(a)` is one step from `a`."""

    anchor: str
    steps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Atom:
    """One of the parts that `+` joins in a template, such as `pos(head(a))`."""

    kind: str  # "word", "morph_item", an ordering, or a standalone template's name
    properties: tuple[str, ...] = ()
    positions: tuple[Position, ...] = ()
    listing: str | None = None
    directed: bool = False

    @property
    def gives_many(self) -> bool:
        return self.kind in ("each", "morph_item", "path_grams")

    @property
    def anchors(self) -> frozenset[str]:
        """The words of the pair that the atom depends on: "p", "a" or both."""
        if self.kind in ("bias", "sentence_length"):
            return frozenset("a")
        named = {position.anchor for position in self.positions}
        return frozenset(named if named in ({"p"}, {"a"}) else "pa")

    def requires(self, layers: frozenset[str]) -> frozenset[str]:
        needs = set(STANDALONE.get(self.kind, ()))
        names = list(self.properties)
        for position in self.positions:
            needs.update(ANCHORS[position.anchor], *(STEPS[step] for step in position.steps))
            names += ["class" for step in position.steps if step.endswith("unlike")]
        needs.update(*(layers_read(name, layers) or () for name in names))
        if self.listing not in (None, "span", "between"):
            needs.add("tree")
        return frozenset(needs - {"words"})


@dataclass(frozen=True)
class Template:
    """A parsed template, such as `pos(head(a)) + lemma(p)`."""

    text: str  # in normal form; it seeds the hash, so a template means the same in any file
    atoms: tuple[Atom, ...]

    def requires(self, layers: frozenset[str]) -> frozenset[str]:
        """Return the layers that the template reads in a model that may read `layers`."""
        return frozenset[str]().union(*(atom.requires(layers) for atom in self.atoms))


@lru_cache(maxsize=4096)
def parse_template(text: str) -> Template:
    """Parse a template's text, or raise an error that says what is wrong with it."""
    if len(text.replace(" ", "")) > LONGEST_TEMPLATE:  # the normal form may add spaces
        raise _error(f"this template is over the limit of {LONGEST_TEMPLATE} characters")
    try:
        # Python's parser reads the brackets; nothing is evaluated. `class` is its keyword.
        node = ast.parse(text.strip().replace("class", "class_"), mode="eval").body
        normal_form = _text(node)
    except (SyntaxError, ValueError, RecursionError):
        raise _error(f"{text.strip()!r} is not a template") from None
    parts: list[ast.expr] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        parts.insert(0, node.right)
        node = node.left
    parts = [node, *parts]
    atoms = tuple(map(_atom, parts))
    if len(atoms) > MOST_ATOMS or sum(atom.gives_many for atom in atoms) > MOST_SETS_OF_VALUES:
        raise WhodidError(
            f"a template may join {MOST_ATOMS} parts, "
            f"of which {MOST_SETS_OF_VALUES} may give several values",
            "Split this one",
        )
    return Template(normal_form, atoms)


def _text(node: ast.expr) -> str:
    return ast.unparse(node).replace("class_", "class")


def _error(cause: str, name: str = "", known: tuple[str, ...] = ()) -> WhodidError:
    close = get_close_matches(name, known, 1)
    if close:
        return WhodidError(cause, f"The nearest name is {close[0]}")
    hint = f"Choose from {', '.join(known)}" if known else "Write it like pos(head(a)) + lemma(p)"
    return WhodidError(cause, hint)


def _call(node: ast.expr) -> tuple[str, list[ast.expr]]:
    if isinstance(node, ast.Call) and not node.keywords:
        return _text(node.func), node.args
    return _text(node), []


def _atom(node: ast.expr, ordering: str | None = None) -> Atom:
    name, inner = _call(node)
    if ordering is None and name in STANDALONE and not inner:
        return Atom(name)
    if ordering is None and name in ORDERINGS and len(inner) == 1:
        return _atom(inner[0], name)
    if len(inner) != 1:
        raise _error(f"{_text(node)} is not a template", name, tuple(STANDALONE))
    listing, ends = _call(inner[0])
    if name == "morph_item" and ordering is None and listing not in LISTS:
        return Atom(name, ("morph",), (_position(inner[0]),))
    names = name.split(".")
    properties = tuple(name for name in names if name != "direction")
    for name in properties:
        if layers_read(name, frozenset()) is None:
            raise _error(f"{name} is not a property here", name, NAMES)
    if "direction" in names and listing not in ("path", "arcs"):
        raise WhodidError("only a path has a direction", "Write it like direction(path(p, a))")
    if listing not in LISTS:
        if ordering is not None:
            raise _error(f"{ordering} needs a list of words, not {listing}", listing, tuple(LISTS))
        return Atom("word", properties, (_position(inner[0]),))
    if len(ends) != LISTS[listing]:
        raise _error(f"{listing} takes {LISTS[listing]} position(s), not {len(ends)}")
    positions = tuple(map(_position, ends))
    return Atom(ordering or "seq", properties, positions, listing, "direction" in names)


def _position(node: ast.expr) -> Position:
    name, inner = _call(node)
    if name in ANCHORS and not inner:
        return Position(name)
    if name not in STEPS or len(inner) != 1:
        raise _error(f"{_text(node)} is not a position", name, (*ANCHORS, *STEPS, *LISTS))
    origin = _position(inner[0])
    if len(origin.steps) == MOST_STEPS:
        raise WhodidError(f"a position may take {MOST_STEPS} steps", "Use a nearer one")
    return Position(origin.anchor, (*origin.steps, name))
