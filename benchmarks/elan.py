"""Count what is read from ELAN files against their XML, and check the files that are written.

python benchmarks/elan.py FILE.eaf... [EAFv3.0.xsd]

Each file gets a frame on every utterance, and is written. That must open in pympi, be as valid
against the schema as the original, and read back as the same sentences.
"""

import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pympi
import regex
import xmlschema

import whodid
from whodid import Argument, Frame, Predicate
from whodid.formats.field.elan.reader import transcript_of
from whodid.formats.field.elan.writer import with_frames


def pieces(texts):
    return Counter(piece for text in texts for piece in regex.findall(r"[\w\p{M}]+", text))


def read_for(job, sentence):
    if job in ("text", "words"):
        return [sentence.text] if job == "text" else sentence.words
    values = [v for key, v in (sentence.extra or {}).items() if key.partition(":")[0] == job]
    return [text for value in values for text in ([value] if type(value) is str else value)]


def counted(path, transcript):
    """For each job, count the annotations in the XML, and the pieces of them that were not read."""
    in_xml = {
        tier.get("TIER_ID"): [text for v in tier.iter("ANNOTATION_VALUE") if (text := v.text)]
        for tier in ElementTree.parse(path).iter("TIER")
    }
    for job in "text", "words", "morphemes", "glosses", "translation":
        tiers = [tier.name for tier, given in transcript.jobs.items() if given == job]
        if values := [value for name in tiers for value in in_xml[name] if value.strip()]:
            read = pieces(text for s in transcript.sentences for text in read_for(job, s))
            yield f"{job} {len(values):,} (lost {(pieces(values) - read).total()})"


def with_frame(sentence):
    last = len(sentence.words) - 1
    arguments = (Argument("ARG0", span=(0, last)),) if last else ()
    return replace(sentence, frames=(Frame(Predicate(last), arguments),))


def check_written(path, transcript, schema):
    written = with_frames(transcript, list(map(with_frame, transcript.sentences)), path.name)
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(written.text.encode())
        tiers = pympi.Elan.Eaf(str(copy), suppress_version_warning=True).tiers.values()
        frames = sum(len(t[1]) for t in tiers if t[2]["LINGUISTIC_TYPE_REF"] == "whodid-frames")
        assert frames == len(transcript.sentences)
        assert list(whodid.read(copy)) == transcript.sentences
        faults = [sum(1 for _ in schema.iter_errors(file)) for file in (path, copy) if schema]
    return "written" + (", schema faults before {} and after {}".format(*faults) if faults else "")


def main(paths):
    schema = next((xmlschema.XMLSchema(path) for path in paths if path.suffix == ".xsd"), None)
    for path in (path for path in paths if path.suffix != ".xsd"):
        start = time.process_time()
        transcript = transcript_of(path.read_bytes().decode("utf-8-sig"), (), path.name)
        ours = time.process_time() - start
        pympi.Elan.Eaf(str(path), suppress_version_warning=True)
        ratio = ours / (time.process_time() - start - ours)
        print(f"{path.name}: {len(transcript.spoken):,} utterances in {ratio:.1f} of pympi's time")
        print(f"  {', '.join(counted(path, transcript))}")
        print(f"  {check_written(path, transcript, schema)}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
