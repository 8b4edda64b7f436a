"""Limits on the source's shape, and how its messages name options."""

import ast
import inspect
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import typer.main

import whodid
from whodid.cli import app
from whodid.core.errors import with_flags
from whodid.families import STAGE_MODULES
from whodid.formats import registry

PACKAGE = Path(whodid.__file__).parent
MODULES = {
    file.relative_to(PACKAGE).as_posix(): ast.parse(file.read_bytes())
    for file in PACKAGE.rglob("*.py")
}
COMMAND_LINE_ONLY = ("cli/", "tasks/jobs/", "experiments/")
NAMING_AN_OPTION = ("one_of", "check_range", "check_share", "conflict")  # in their first argument


def strings(tree):
    """All but docstrings. `{}` stands for each value in an f-string."""
    if isinstance(tree, ast.JoinedStr):
        yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in tree.values)
        children = [part for part in tree.values if not isinstance(part, ast.Constant)]
    elif isinstance(tree, ast.Constant):
        yield from [tree.value] if isinstance(tree.value, str) else []
        children = []
    else:
        is_docstring = isinstance(tree, ast.Expr) and isinstance(tree.value, ast.Constant)
        children = [] if is_docstring else ast.iter_child_nodes(tree)
    for child in children:
        yield from strings(child)


def options(tree):
    """Each as a message shows it, with the words before it that decide which flag it is."""
    for text in strings(tree):
        for found in re.finditer(r"(?:the output's |\S)?`([a-z]\w*)(?:=[^`]*)?`", text):
            yield found[1], found[0].replace("={}", "='value'")
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(id=called), [ast.Constant(name), *_]):
                yield from [(name, f"`{name}`")] if called in NAMING_AN_OPTION else []


def test_no_train_function_has_a_body_of_over_60_lines():
    lengths = {
        (module, node.name): node.end_lineno - node.body[0].lineno + 1
        for module, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and "train" in node.name.split("_")
    }
    assert ("models/training.py", "train") in lengths
    assert {name: lines for name, lines in lengths.items() if lines > 60} == {}


def module_name(path):
    return f"whodid/{path}".removesuffix(".py").removesuffix("/__init__").replace("/", ".")


NAMES = set(map(module_name, MODULES))
# The modules that import others by a name worked out at run time, and all that each may import.
IMPORTED_BY_NAME = {
    "whodid": {f"whodid.{home}" for home in whodid._HOMES},
    "whodid.families": {n for n in NAMES if re.fullmatch(r"whodid\.families\.\w+\.recipe", n)},
    "whodid.formats.registry": {
        f"whodid.formats.{value.args[0]}"
        for value in vars(registry).values()
        if getattr(value, "func", None) is registry._import_and_call
    },
    "whodid.models.model": {f"whodid.{module}" for module in STAGE_MODULES.values()},
}


def imported_by(name, tree):
    """Wherever the import stands: in a function, under TYPE_CHECKING, or behind import_module."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases, level):
                assert level == 0, f"{name} has a relative import"
                members = (f"{module}.{alias.name}" for alias in aliases)
                yield from (member if member in NAMES else module for member in members)
            case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module"), [what]):
                yield from [what.value] if type(what) is ast.Constant else IMPORTED_BY_NAME[name]


def test_the_package_has_no_import_cycle_even_behind_import_module():
    graph = {
        module_name(path): NAMES.intersection(imported_by(module_name(path), tree))
        for path, tree in MODULES.items()
    }
    assert "whodid.families.encoder.labeller" in graph["whodid.models.model"]
    TopologicalSorter(graph).prepare()  # raises CycleError, which lists the cycle


def test_no_folder_has_over_25_modules():
    counts = Counter(Path(module).parent for module in MODULES)
    assert max(counts.values()) <= 25, counts.most_common(3)


def test_no_message_below_the_command_line_names_a_flag_outside_a_whole_command():
    found = [
        (module, text)
        for module, tree in MODULES.items()
        if not module.startswith("cli/")
        for text in strings(tree)
        if re.search(
            r"(?<![^\s(`'\"])--[a-z{]", re.sub(r"'(?:whodid|qpdf|ocrmypdf) [^']*'", "", text)
        )
    ]
    assert found == []


def test_each_option_in_a_message_is_a_keyword_in_python_and_a_flag_on_the_command_line():
    functions = [*filter(inspect.isfunction, (getattr(whodid, name) for name in whodid.__all__))]
    functions += filter(inspect.isfunction, vars(whodid.Model).values())
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for command in commands for p in command.params for flag in p.opts}
    named = [(module, *option) for module, tree in MODULES.items() for option in options(tree)]
    assert {"verbs_only", "syntax", "epochs"} <= {name for _, name, _ in named}
    for module, name, shown in named:
        assert name in keywords or module.startswith(COMMAND_LINE_ONLY), (module, shown)
        spelt = re.search(r"--[a-z0-9-]+", with_flags(shown))
        assert spelt and spelt[0] in flags, (module, shown)
