"""Benchmarks and fuzzers reach into the package, and take too long for the tests to run."""

import ast
import inspect
import runpy
import sys
from pathlib import Path
from unittest.mock import MagicMock, patch

import pytest

import whodid

ROOT = Path(__file__).parents[1]
SCRIPTS = sorted([*ROOT.glob("benchmarks/*.py"), *ROOT.glob("fuzz/*.py")])


def misfits(source, names):
    """The calls of the package's functions and classes whose arguments they do not take."""
    for call in ast.walk(ast.parse(source)):
        if not isinstance(call, ast.Call) or any(isinstance(a, ast.Starred) for a in call.args):
            continue
        first, *rest = ast.unparse(call.func).split(".")
        called = names.get(first)
        home = called.__name__ if inspect.ismodule(called) else getattr(called, "__module__", "")
        if not (home or "").startswith("whodid") or not all(map(str.isidentifier, rest)):
            continue
        keywords = dict.fromkeys(keyword.arg for keyword in call.keywords)
        try:
            for member in rest:
                called = getattr(called, member)
            if None not in keywords:
                inspect.signature(called).bind(*call.args, **keywords)
        except (AttributeError, TypeError):
            yield ast.unparse(call)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: str(script.relative_to(ROOT)))
def test_it_imports_and_its_calls_fit(script, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(script.parent), *sys.path])
    monkeypatch.setitem(sys.modules, "atheris", MagicMock())  # only fuzzing installs it
    with patch.dict("os.environ"):
        names = runpy.run_path(str(script))
    assert list(misfits(script.read_bytes(), names)) == []


def test_a_call_that_does_not_fit_is_noticed():
    calls = ["whodid.load('model')", "whodid.load()", "whodid.load('a', b=1)", "whodid.lode('a')"]
    assert list(misfits("\n".join(calls), {"whodid": whodid})) == calls[1:]
