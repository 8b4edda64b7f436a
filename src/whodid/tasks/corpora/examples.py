"""The annotated examples in PropBank's frame files, as sentences with one frame each."""

import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter
from xml.etree import ElementTree

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats.penn.brackets import unescaped
from whodid.formats.propbank import EXAMPLE, frame_files, predicates_in
from whodid.runtime.paths import FilePath
from whodid.runtime.progress import track
from whodid.tasks.corpora.splits import Splits, report_left_out

log = logging.getLogger(__name__)


class _Unusable(Exception):
    """Why an example is left out."""


def build_examples(frames: FilePath, folder: FilePath) -> None:
    """Write train.jsonl, dev.jsonl and test.jsonl, and report what is left out."""
    splits, files = Splits(folder), frame_files(frames)
    left_out: Counter[str] = Counter()
    for name, content in track(files, "Reading", len(files)):
        for sense, example in _examples(name, content):
            try:
                sentence = _sentence(sense, example)
            except _Unusable as cause:
                left_out[str(cause)] += 1
                continue
            split = _split(sentence)
            splits.add(split, sentence if split == "test" else _respelt(sentence))
    log.info("%s frame files.", f"{len(files):,}")
    report_left_out(left_out)
    splits.write(frames, "Give all of PropBank's frame files, of release 3.4 or later")


def _examples(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield each example's sense and XML.

    Examples are cut out and parsed separately, so that a malformed one does not affect the others.
    """
    cut: list[bytes] = []

    def numbered(example: re.Match[bytes]) -> bytes:
        cut.append(example[0])
        return b'<cut n="%d"/>' % (len(cut) - 1) + b"\n" * example[0].count(b"\n")

    for predicate in predicates_in(name, EXAMPLE.sub(numbered, content)):
        for roleset in predicate.iterfind("roleset[@id]"):
            for place in roleset.iterfind("cut"):
                yield roleset.attrib["id"].strip(), cut[int(place.attrib["n"])]


def _sentence(sense: str, xml: bytes) -> Sentence:
    try:
        example = ElementTree.fromstring(xml)
    except ElementTree.ParseError:
        raise _Unusable("their XML is not well-formed") from None
    words = tuple(example.findtext("text", "").split())
    if (verb := example.find("propbank/rel")) is None:
        raise _Unusable("they mark no predicate")
    marked = _positions(verb.get("relloc", "").split(), words)
    _check_text(verb, [words[index] for index in marked])
    arguments, covered = [], list(marked)
    for argument in example.iterfind("propbank/arg[@type]"):
        start, last = _positions([argument.get("start", ""), argument.get("end", "")], words)
        _check_text(argument, list(words[start : last + 1]))
        arguments.append(Argument(argument.attrib["type"], span=(start, last + 1)))
        covered += range(start, last + 1)
    if not arguments:
        raise _Unusable("they mark no argument")
    if len(set(covered)) < len(covered):
        raise _Unusable("their arguments overlap")
    arguments.sort(key=attrgetter("span"))
    predicate = Predicate(marked[0], sense=sense, particles=tuple(marked[1:]))
    plain = tuple('"' if word in ("``", "''") else unescaped(word) for word in words)
    return Sentence(plain, frames=(Frame(predicate, tuple(arguments)),), partial=True)


def _positions(numbers: list[str], words: tuple[str, ...]) -> list[int]:
    if not all(number.isdecimal() and int(number) < len(words) for number in numbers):
        raise _Unusable("their positions do not match their words")
    return list(map(int, numbers))


def _check_text(element: ElementTree.Element, words: list[str]) -> None:
    if not words or (element.text or "").split() != words:
        raise _Unusable("their positions do not match their words")


def _split(sentence: Sentence) -> str:
    """Choose a split by the text, so that an example used by several rolesets stays in one."""
    checksum = zlib.crc32(" ".join(sentence.words).encode())
    return "test" if checksum % 12 == 0 else "dev" if checksum % 40 == 1 else "train"


def _respelt(sentence: Sentence) -> Sentence:
    """Rename ARGM-PNC to ARGM-PRP, the newer name that the treebanks use."""
    (frame,) = sentence.frames or ()
    arguments = (replace(a, role=a.role.replace("ARGM-PNC", "ARGM-PRP")) for a in frame.arguments)
    return replace(sentence, frames=(replace(frame, arguments=tuple(arguments)),))
