"""Choosing the encoding in which a file's bytes are read."""

import codecs
import logging
from typing import IO

from whodid.core.errors import WhodidError

logger = logging.getLogger(__name__)

UTF_8 = "utf-8-sig"  # This reads UTF-8 with or without a byte-order mark.
BLOCK = 1 << 20  # bytes
_CANDIDATES = ["utf_8", "utf_16", "cp1252"]  # Given more, the library misreads short texts.
# The library's default, 0.2, refuses ordinary Finnish and French. Greek and Russian score over 0.9.
_MOST_MESS = 0.8
_NOT_ASCII = bytes(range(0x80, 0x100))


def codec_named(name: str) -> str:
    """Check an encoding's name, and return Python's for it."""
    try:
        "a".encode(name)  # refuses codecs such as base64, too
    except (LookupError, ValueError):
        remedy = "Give a name such as utf-8, cp1251, shift_jis or gbk"
        raise WhodidError(f"`encoding` cannot be {name!r}", remedy) from None
    codec = codecs.lookup(name).name
    return UTF_8 if codec == "utf-8" else codec


def telling_block(stream: IO[bytes]) -> bytes:
    """Return the first block that is not ASCII, since only that shows the encoding."""
    while (block := stream.read(BLOCK)).isascii() and block:
        pass
    return without_cut_character(block) if len(block) == BLOCK else block


def without_cut_character(block: bytes) -> bytes:
    """Drop the end of a block, where a character of UTF-8 may have been cut in two."""
    return block if b"\0" in block else block.rstrip(_NOT_ASCII)


def detected_encoding(block: bytes, file: str) -> str:
    """Detect UTF-8, UTF-16 or Windows-1252. Anything else is read as UTF-8, and so refused."""
    if block.isascii() or block.startswith(codecs.BOM_UTF8):
        return UTF_8
    # One line decides, so that a stray byte elsewhere is a bad record and does not garble the rest.
    # UTF-16, which has zero bytes, cannot be cut into lines before it is decoded.
    sample = block if b"\0" in block else max(block.splitlines(), key=_richness)
    if sample.decode(errors="ignore").encode() == sample:
        return UTF_8  # The library may take valid UTF-8 with a control character for Windows-1252.
    from charset_normalizer import from_bytes

    matches = from_bytes(
        sample, cp_isolation=_CANDIDATES, threshold=_MOST_MESS, preemptive_behaviour=False
    )
    found = best.encoding if (best := matches.best()) else None
    if found == "utf_16":
        return "utf-16"
    if found != "cp1252" or b"\0" in sample:
        return UTF_8
    logger.warning(
        "%s: this is not UTF-8, so it is read as Windows-1252. If its letters come out wrong, "
        "name another `encoding`, such as cp1250.",
        file,
    )
    return "cp1252"


def _richness(line: bytes) -> tuple[int, int]:
    """Rank a line by how many of its bytes are not ASCII, and then by its length."""
    return len(line) - len(line.translate(None, _NOT_ASCII)), len(line)
