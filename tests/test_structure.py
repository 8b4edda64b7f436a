"""Limits on the source's shape, and how its messages name options."""

import ast
import inspect
import re
from collections import Counter
from pathlib import Path

import typer.main

import whodid
from whodid.cli import app
from whodid.core.errors import with_flags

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


def test_no_folder_has_over_25_modules():
    counts = Counter(Path(module).parent for module in MODULES)
    assert max(counts.values()) <= 25, counts.most_common(3)


def test_no_message_that_python_callers_get_names_a_flag_outside_a_whole_command():
    found = [
        (module, text)
        for module, tree in MODULES.items()
        if not module.startswith(COMMAND_LINE_ONLY)
        for text in strings(tree)
        if re.search(r"(?<![^\s(`'\"])--[a-z{]", re.sub(r"'whodid [^']*'", "", text))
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
