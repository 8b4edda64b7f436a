"""Reading a PDF page by page, within the size limits."""

import io
from collections.abc import Iterator
from typing import Any

from whodid.core import limits
from whodid.core.errors import Place
from whodid.formats.documents.pdf.extraction import extract_page
from whodid.formats.documents.pdf.library import LOCK, loaded_page, open_document
from whodid.formats.documents.pdf.page import DAMAGED, Page
from whodid.formats.documents.pdf.unpacking import check_streams, too_much_text
from whodid.formats.input import Input

# PDFium keeps every image that it has met until the file is closed.
_BYTES_BEFORE_REOPENING = 100_000_000


def read_pages(file: Input) -> Iterator[Page]:
    """Read the pages one at a time. Other threads may use PDFium between any two of them."""
    with file.binary() as stream:
        size = stream.seek(0, io.SEEK_END)
        check_streams(stream, file.name)
        with LOCK:
            document = open_document(stream, file.name)
        try:
            with LOCK:
                count = len(document)
                file.leave_out("files attached to a PDF", document.count_attachments())
            if count > limits.MOST_PDF_PAGES:
                cause = f"this PDF has {count:,} pages, and the limit is {limits.MOST_PDF_PAGES:,}"
                raise limits.LimitError(cause, "Split it into several", Place(file.name))
            pages_at_once = max(1, count * _BYTES_BEFORE_REOPENING // size)
            for index in range(count):
                with LOCK:
                    if index and index % pages_at_once == 0:
                        document.close()
                        document = open_document(stream, file.name)
                    page = _read_page(document, index + 1, file)
                yield page
        finally:
            with LOCK:
                document.close()


def _read_page(document: Any, number: int, file: Input) -> Page:
    with loaded_page(document, number - 1) as loaded:
        if loaded is None:
            return Page(number, height=0.0, problem=DAMAGED)
        if loaded.length > limits.LONGEST_PDF_PAGE:
            raise too_much_text(file.name, number)
        for kind in loaded.unread_annotations():
            file.leave_out(kind)
        return extract_page(loaded, number, file.leave_out)
