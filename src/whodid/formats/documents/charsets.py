"""The encoding that a web page or a message declares."""

import webencodings

# Programs write these when they do not know the encoding.
_UNINFORMATIVE = ("ascii", "us-ascii")


def declared_codec(label: str | None, sample: bytes) -> str | None:
    """Return Python's name for a declared encoding, or None if it must be detected instead.

    Labels mean what they do to a browser, for which "iso-8859-1" is Windows-1252.
    """
    encoding = webencodings.lookup(label) if label and label.lower() not in _UNINFORMATIVE else None
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    # An editor that saves a page as UTF-8 leaves its old declaration in place.
    is_utf_8 = not sample.isascii() and "\ufffd" not in sample.decode(errors="replace")
    return "utf-8" if is_utf_8 else str(encoding.codec_info.name)
