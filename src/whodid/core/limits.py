"""Sizes past which whodid refuses input at once. docs/large-corpora.md lists them."""

from collections.abc import Collection, Iterable

from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence

LONGEST_LINE = 2**27  # bytes; some corpora for clustering are one line of 100 million
LONGEST_RECORD = 50_000  # lines
LONGEST_CELL = 2**24  # characters; Excel's own limit is 32,767
LONGEST_PAGE = 2**27  # bytes of HTML, Markdown or XML, which are read whole
LONGEST_OBJECT = 10_000_000  # lines of a JSON object, which may hold every document
LARGEST_DOCUMENT = 2**28  # bytes of any other file that is read whole
LARGEST_UNPACKED = 2**31  # bytes in a zip archive, such as a workbook, once unpacked
LARGEST_MESSAGE = 2**28  # bytes of one mail message; the largest that servers take is 150 MB
MOST_SHEET_ROWS = 2**24  # LibreOffice's limit; Excel's is 2**20
MOST_SHEET_COLUMNS = 2**14  # as in both
MOST_ATTACHMENTS = 1000  # of one message
DEEPEST_ATTACHMENT = 20  # a message that is forwarded as an attachment is one level
DEEPEST_HTML = 5000  # elements; old pages leave thousands of them open
DEEPEST_MARKDOWN = 50  # lists within lists
DEEPEST_XML = 200  # elements in a Word or OpenDocument file; a table in a table adds three
DEEPEST_RTF = 1000  # groups
MOST_PDF_PAGES = 50_000
LARGEST_PDF_STREAM = 2**26  # bytes of one page's drawing or of one font, once unpacked
LONGEST_PDF_PAGE = 200_000  # characters; a dense page has 10,000
DEEPEST_JSON = 200
DEEPEST_TREE = 5000
LONGEST_SENTENCE = 1000  # trees take cubic time, and pair features square memory
MOST_LABELS = 512


class LimitError(WhodidError):
    """A file passes a limit. Nothing more of it is read, even if the cause is an attachment."""


def check_sheet_size(*, rows: int, columns: int = 0, characters: int = 0) -> None:
    """Refuse a sheet that declares more than any spreadsheet program would write."""
    if rows > MOST_SHEET_ROWS or columns > MOST_SHEET_COLUMNS or characters > LARGEST_UNPACKED:
        raise LimitError(
            f"a sheet passes the limit of {MOST_SHEET_ROWS:,} rows, {MOST_SHEET_COLUMNS:,} columns "
            f"or {LARGEST_UNPACKED:,} characters",
            "Split it into several",
        )


def check_lengths(sentences: Iterable[Sentence]) -> None:
    for sentence in sentences:
        if len(sentence.words) > LONGEST_SENTENCE:
            raise WhodidError(
                f"this sentence has {len(sentence.words):,} words, "
                f"and the limit for this model is {LONGEST_SENTENCE:,}",
                "Split it, or look for missing blank lines between sentences",
                sentence.place,
            )


def check_roles(roles: Collection[str]) -> None:
    if len(roles) >= MOST_LABELS:
        raise WhodidError(
            f"the training data has {len(roles):,} different roles, "
            f"and the limit is {MOST_LABELS - 1}",
            "Merge rare roles, or check that the role columns hold roles",
        )
