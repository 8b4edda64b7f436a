"""The marks that a spreadsheet leaves on a file of columns, where they would be misread."""

import re

# Such a first cell would pass for a comment, and its word would be lost.
is_error_row = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)\t").match
has_quoted_tab = re.compile(r'\t"[^"\t\n]+\t[^"\t\n]+"\t').search

_QUOTED = re.compile(r'(?<![^\t\n])"((?:[^"\t\n]|"")*+)"(?![^\t\n])')
_NEEDS_QUOTES = re.compile(r'[",;]|\A[_*-]\Z')  # or is a blank, quoted along with all other text


def unquoted(text: str) -> str:
    """A sentence's lines, less the quotation marks that a spreadsheet put around cells.

    They are a word's own if any stands otherwise, or if no cell shows a reason for them.
    """
    if '"' not in text or '"' in _QUOTED.sub("", text):
        return text
    if not any(map(_NEEDS_QUOTES.search, _QUOTED.findall(text))):
        return text
    return _QUOTED.sub(lambda cell: cell[1].replace('""', '"'), text)


def safe_from_unquoting(text: str) -> str:
    """Words that only look as if a spreadsheet had quoted them are quoted once more."""
    if unquoted(text) == text:
        return text
    return _QUOTED.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', text)
