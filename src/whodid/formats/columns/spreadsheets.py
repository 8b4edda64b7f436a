"""Detecting and undoing the changes that a spreadsheet makes to a column file."""

import re

# Such a first cell would pass for a comment, and its word would be lost.
is_error_row = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)\t").match
has_quoted_tab = re.compile(r'\t"[^"\t\n]+\t[^"\t\n]+"\t').search

_QUOTED = re.compile(r'(?<![^\t\n])"((?:[^"\t\n]|"")*+)"(?![^\t\n])')
# A blank cell also counts, since some spreadsheets quote all text.
_NEEDS_QUOTES = re.compile(r'[",;]|\A[_*-]\Z')


def unquoted(text: str) -> str:
    """Remove the quotation marks that a spreadsheet put around a sentence's cells.

    The marks are kept as part of the words if any other quotation mark occurs, or if no cell needed
    quoting.
    """
    if '"' not in text or '"' in _QUOTED.sub("", text):
        return text
    if not any(map(_NEEDS_QUOTES.search, _QUOTED.findall(text))):
        return text
    return _QUOTED.sub(lambda cell: cell[1].replace('""', '"'), text)


def safe_from_unquoting(text: str) -> str:
    """Quote again any word that only looks as if a spreadsheet had quoted it."""
    if unquoted(text) == text:
        return text
    return _QUOTED.sub(lambda cell: '"' + cell[0].replace('"', '""') + '"', text)
