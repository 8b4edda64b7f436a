"""Write docs/cli.md and docs/api.md from the code. `make docs` runs this."""

import inspect
import re
from pathlib import Path

import typer.main

import whodid
import whodid.inference
from whodid.cli import app

DOCS = Path(__file__).parents[1] / "docs"
NOTICE = "<!-- Written by tools/references.py. Change the help texts and docstrings, not this. -->"
TOPICS = {
    "[Labelling](labelling.md)": "label Model load download",
    "[Events](events.md)": "events events_frame ask triples",
    "[Sentences](formats.md)": "Sentence Frame Predicate Argument read write",
    "[Training](training.md)": "train cluster write_paths suggest",
    "[Scoring and explaining](scoring.md)": "score Scores Explanation",
    "[Inference](results.md#inference)": "Marginals",
    "[Parallel text](parallel-text.md)": "project align Alignment",
    "[Other tools](labelling.md#showing-frames)": "show to_records to_allennlp Predictor label_bag",
    "Errors": "WhodidError",
}


def commands(group, prefix):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def row(parameter):
    if parameter.param_type_name == "argument":
        name = parameter.metavar + "..." * (parameter.nargs < 0)
    else:
        value = "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        name = ", ".join([*parameter.opts, *parameter.secondary_opts]) + value.replace("|", "/")
    default = parameter.show_default
    if not isinstance(default, str):
        default = default and parameter.default
    ending = " Required." if parameter.required else f" Default: {default}." if default else ""
    return f"| `{name}` | {parameter.help}{ending} |"


def command_line():
    yield from ("# Command line", "", NOTICE, "")
    yield "Results go to standard output, and progress and warnings to standard error. A mistake"
    yield "gives one message with its file, line, cause and remedy, and a non-zero exit."
    for name, command in commands(typer.main.get_command(app), "whodid"):
        yield from ("", f"## {name}", "", inspect.cleandoc(command.help), "")
        yield from ("| Argument | Meaning |", "|---|---|", *map(row, command.params))


def entry(name, value):
    """A heading, the signature without types, and the docstring."""
    yield from ("", f"### {name}", "")
    # Of the classes, users make only these themselves.
    if inspect.isfunction(value) or name in ("Sentence", "Frame", "Predicate", "Argument"):
        parameters = [
            parameter.replace(annotation=parameter.empty)
            for parameter in inspect.signature(value).parameters.values()
            if parameter.name != "self" and not parameter.name.startswith("_")
        ]
        yield from (f"`{name}{inspect.Signature(parameters)}`", "")
    text, *lists = re.split(r"(?:Args|Attributes):\n", inspect.getdoc(value))
    yield text.strip()
    for items in lists:
        yield ""
        yield re.sub(r"(?m)^    (\w+):", r"- `\1`:", items.replace("\n        ", " "))
    for member, own in vars(value).items() if inspect.isclass(value) else ():
        if not member.startswith("_") and inspect.isfunction(own) and own.__doc__:
            yield from entry(f"{name}.{member}", own)
        elif isinstance(own, property) and not member.startswith("_") and own.__doc__:
            yield from ("", f"`{name}.{member}`: {inspect.getdoc(own)}")


def python_api():
    yield from ("# Python API", "", NOTICE, "")
    yield "These names, all in `whodid`, are the public API. Its other modules are internal."
    assert sorted(" ".join(TOPICS.values()).split()) == sorted(whodid.__all__)
    for topic, names in TOPICS.items():
        yield from ("", f"## {topic}")
        for name in names.split():
            yield from entry(name, getattr(whodid, name))
        for name in whodid.inference.__all__ if "Marginals" in names else ():
            yield from entry(f"inference.{name}", getattr(whodid.inference, name))


def pages():
    lines = {"cli.md": command_line(), "api.md": python_api()}
    return {DOCS / name: "\n".join(own) + "\n" for name, own in lines.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
