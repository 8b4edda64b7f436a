"""Wrappers around the PDFium library.

PDFium is not thread-safe, even across documents, so a caller holds `LOCK` around every use.
"""

import ctypes
import re
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import repeat
from typing import IO, Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from whodid.core.errors import Place, WhodidError
from whodid.formats.documents.pdf.page import Font

LOCK = threading.RLock()

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|medi(?:ital)|^(?:cm|sf)\w*bx|[-.]bd?$|TB$", re.I)
_FAMILY = re.compile(r"(?:[A-Z]{6}\+)?([A-Za-z]{0,5})")
_UNREAD_ANNOTATIONS = {
    pdfium.FPDF_ANNOT_TEXT: "comments",
    pdfium.FPDF_ANNOT_FREETEXT: "comments",
    pdfium.FPDF_ANNOT_WIDGET: "form fields",
}
_PATHS_OF_OUTLINED_TEXT = 500


def _for_loops(function: Any, result: Any, pointers: int) -> Any:
    """Rebind a function of a text page and an index, to take plain addresses and keep the GIL.

    It is called for each word, and pypdfium2's own binding takes three times as long.
    """
    prototype = ctypes.PYFUNCTYPE(
        result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * pointers
    )
    return prototype(ctypes.cast(function, ctypes.c_void_p).value or 0)


_get_unicode = _for_loops(pdfium.FPDFText_GetUnicode, ctypes.c_uint, 0)
_get_size = _for_loops(pdfium.FPDFText_GetFontSize, ctypes.c_double, 0)
_get_origin = _for_loops(pdfium.FPDFText_GetCharOrigin, None, 2)
_get_box = _for_loops(pdfium.FPDFText_GetLooseCharBox, None, 1)
_get_matrix = _for_loops(pdfium.FPDFText_GetMatrix, None, 1)
_has_no_unicode = _for_loops(pdfium.FPDFText_HasUnicodeMapError, ctypes.c_int, 0)


def open_document(stream: IO[bytes], name: str) -> Any:
    """Open a PDF, or say why it cannot be read. The caller closes it."""
    try:
        document = pypdfium2.PdfDocument(stream)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            cause = "this PDF is locked"
            remedy = "Save a copy without the password, for example with 'qpdf --decrypt'"
        else:
            cause = "this PDF is damaged, cut short or has no pages"
            remedy = "Download or export it again"
        raise WhodidError(cause, remedy, Place(name)) from None
    if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        document.close()
        cause = "this PDF is an XFA form, whose pages only Adobe Reader can draw"
        raise WhodidError(cause, "Print it to a new PDF from there", Place(name))
    return document


@contextmanager
def loaded_page(document: Any, index: int) -> Iterator["LoadedPage | None"]:
    """Load a page for the length of the block. A damaged page gives None."""
    page = pdfium.FPDF_LoadPage(document, index)
    if not page:
        yield None
        return
    loaded = LoadedPage(page)
    try:
        yield loaded
    finally:
        loaded.close()


class LoadedPage:
    """A page's characters, in the order in which they are drawn. Here, y grows upward."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self._load_text()
        self._font_name = ctypes.create_string_buffer(256)
        box = pdfium.FS_RECTF()
        pdfium.FPDF_GetPageBoundingBox(page, box)
        self.box: tuple[float, ...] = box.left, box.top, box.right, box.bottom

    def _load_text(self) -> None:
        self._text = pdfium.FPDFText_LoadPage(self._page)
        self._address = ctypes.cast(self._text, ctypes.c_void_p).value
        self.length: int = max(0, pdfium.FPDFText_CountChars(self._text))

    def close(self) -> None:
        pdfium.FPDFText_ClosePage(self._text)
        pdfium.FPDF_ClosePage(self._page)

    def turn(self, quarter_turns: int) -> bool:
        """Show the page turned clockwise, and tell whether that changes it.

        PDFium keeps the characters in order only where it shows them upright.
        """
        if pdfium.FPDFPage_GetRotation(self._page) == quarter_turns:
            return False
        pdfium.FPDFText_ClosePage(self._text)
        pdfium.FPDFPage_SetRotation(self._page, quarter_turns)
        self._load_text()
        return True

    def code_points(self) -> Integers:
        """Return each character's code. PDFium adds spaces and line breaks where it sees gaps."""
        buffer = (ctypes.c_ushort * (2 * self.length + 1))()
        written = pdfium.FPDFText_GetText(self._text, 0, self.length, buffer)
        if written == self.length + 1:
            return np.frombuffer(bytes(buffer), np.uint16, self.length).astype(np.int64)
        # The text omits some characters, so its indices are not those of the other functions.
        return np.fromiter(map(_get_unicode, repeat(self._address), range(self.length)), np.int64)

    def font_sizes(self, indices: list[int]) -> Floats:
        """Return the sizes before the characters' matrices scale them."""
        return np.fromiter(map(_get_size, repeat(self._address), indices), np.float64)

    def origins(self, indices: list[int]) -> Floats:
        """Return x and y of the point on the baseline at which each character starts."""
        origins = np.zeros((len(indices), 2))
        xs, ys = _row_addresses(origins), _row_addresses(origins[:, 1:])
        deque(map(_get_origin, repeat(self._address), indices, xs, ys), maxlen=0)
        return origins

    def boxes(self, indices: list[int]) -> Floats:
        """Return the left, top, right and bottom of the room that each character takes."""
        return self._structures(_get_box, indices, 4)

    def matrices(self, indices: list[int]) -> Floats:
        """Return a, b, c, d, e and f of the matrix that scales and turns each character."""
        return self._structures(_get_matrix, indices, 6)

    def _structures(self, function: Any, indices: list[int], fields: int) -> Floats:
        rows = np.zeros((len(indices), fields), np.float32)
        deque(map(function, repeat(self._address), indices, _row_addresses(rows)), maxlen=0)
        return rows.astype(np.float64)

    def font(self, index: int) -> Font:
        name = self._font_name
        name.value = b""
        pdfium.FPDFText_GetFontInfo(self._text, index, name, len(name), None)
        return _font_named(name.value)

    def has_no_unicode(self, index: int) -> bool:
        """Return whether the font does not say which letter a character is."""
        return bool(_has_no_unicode(self._address, index) == 1)

    def is_picture(self) -> bool:
        """Return whether images cover much of the page, or it has shapes enough to be text."""
        count = pdfium.FPDFPage_CountObjects(self._page)
        if count >= _PATHS_OF_OUTLINED_TEXT and not self.length:
            return True
        covered = 0.0
        for index in range(min(count, _PATHS_OF_OUTLINED_TEXT)):
            shape = pdfium.FPDFPage_GetObject(self._page, index)
            if _holds_image(shape):
                left, bottom, right, top = (ctypes.c_float() for _ in range(4))
                pdfium.FPDFPageObj_GetBounds(shape, left, bottom, right, top)
                covered += (right.value - left.value) * (top.value - bottom.value)
        share = 0.7 if self.length else 0.2
        return covered > share * (self.box[2] - self.box[0]) * (self.box[1] - self.box[3])

    def unread_annotations(self) -> Iterator[str]:
        """Name the kind of each annotation that may hold text of its own."""
        for index in range(pdfium.FPDFPage_GetAnnotCount(self._page)):
            annotation = pdfium.FPDFPage_GetAnnot(self._page, index)
            kind = pdfium.FPDFAnnot_GetSubtype(annotation)
            pdfium.FPDFPage_CloseAnnot(annotation)
            if kind in _UNREAD_ANNOTATIONS:
                yield _UNREAD_ANNOTATIONS[kind]


def _row_addresses(rows: NDArray[Any]) -> range:
    start, step = rows.ctypes.data, rows.strides[0] or 1
    return range(start, start + step * len(rows), step)


def _holds_image(shape: Any) -> bool:
    kind = pdfium.FPDFPageObj_GetType(shape)
    if kind == pdfium.FPDF_PAGEOBJ_FORM:  # PDFium itself limits how deeply forms nest.
        count = min(pdfium.FPDFFormObj_CountObjects(shape), _PATHS_OF_OUTLINED_TEXT)
        return any(_holds_image(pdfium.FPDFFormObj_GetObject(shape, i)) for i in range(count))
    return bool(kind == pdfium.FPDF_PAGEOBJ_IMAGE)


@lru_cache(maxsize=1024)
def _font_named(encoded: bytes) -> Font:
    """Guess a font's family and weight from a name such as "ABCDEF+Arial-BoldMT"."""
    name = encoded.decode("latin-1")
    family = _FAMILY.match(name)
    return Font(family[1] if family else "", bool(_BOLD.search(name.rpartition("+")[2])))
