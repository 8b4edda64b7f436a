"""Fuzz one of whodid's own parsers with atheris (`pip install atheris`).

    python fuzz/parsers.py PARSER [-max_total_time=60] [other libFuzzer flags]

Any input must give a result or a WhodidError. A corpus that reads must also be written, and what
is written must read back with the same words and frames. A failing input is saved as `crash-*`.
"""

import logging
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["whodid"]):
    import whodid
    from whodid.families.constituents import templates as phrase_templates
    from whodid.formats import FORMATS, open_corpus
    from whodid.learn.clusters import read_paths
    from whodid.learn.features.template_files import read_templates
    from whodid.learn.features.voice import Voice
    from whodid.metrics.role_maps import read_role_map
    from whodid.roles.head_rules import head_rules
    from whodid.tasks.crosslingual.links import read_links

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/formats"))
from samples import DIALECTS, OTHERS, SAMPLES

LAYERS = frozenset({"lemma", "pos", "morph", "tree", "label", "clusters", "predicates"})
PAIRS = [(whodid.Sentence(tuple("abc")),) * 2] * 2


def outline(sentences):
    return [
        (len(s.words), s.frames and [len(f.arguments) for f in s.frames])
        for s in sentences
        if s.words
    ]


def corpus(format, path):
    opened = open_corpus(path, format)
    sentences = list(opened)
    for target in dict.fromkeys([opened.format, "jsonl"]):
        if FORMATS[target].write:
            whodid.write(sentences, copy := path.with_name("copy"), target)
            try:
                again = list(open_corpus(copy, target).with_unchecked())
            except whodid.WhodidError as error:
                raise AssertionError(f"our own {target} does not read back: {error}") from None
            assert outline(again) == outline(sentences), target


PARSERS = {
    **{name: partial(corpus, name) for name, format in FORMATS.items() if format.open},
    "detect": partial(corpus, None),
    "paths": read_paths,
    "links": lambda path: read_links(path, PAIRS),
    "templates": lambda path: read_templates(path, LAYERS, ["role", "link"]),
    "phrase-templates": phrase_templates.read_templates,
    "head-rules": head_rules,
    "voice": Voice.read,
    "role-map": read_role_map,
}


def main():
    if len(sys.argv) < 2 or sys.argv[1] not in PARSERS:
        sys.exit(f"{__doc__}\nParsers: {' '.join(PARSERS)}")
    name = sys.argv[1]
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        (seeds := Path(scratch, "seeds")).mkdir()
        for file, (kind, text) in (SAMPLES | DIALECTS | OTHERS).items():
            if name in (kind, "detect"):
                (seeds / file).write_text(text, "utf-8")

        def attempt(data):
            (path := Path(scratch, "input")).write_bytes(data)
            with suppress(whodid.WhodidError):
                PARSERS[name](path)

        atheris.Setup([sys.argv[0], str(seeds), "-timeout=5", *sys.argv[2:]], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
