"""PDF files as a whole: finding them, pages that cannot be read, limits and threads."""

import gzip
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from pdfs import Report, Text, drawn, handwritten
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

import whodid
from whodid.core import limits
from whodid.core.errors import WhodidError
from whodid.formats.documents.pdf import pages
from whodid.formats.documents.pdf.reader import read_pdf
from whodid.formats.input import Input

PROSE = [Text(72, 300, "The crew fixed the pump.")]
SHOWN = b"BT /F 10 Tf 72 500 Td (The crew fixed the pump.) Tj ET "


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 612, 792)


def parts(data):
    return list(read_pdf(Input("a.pdf", data=data)))


@pytest.mark.parametrize("name", ["a.pdf", "A.PDF", "download", "a.txt", "a.pdf.gz"])
def test_a_pdf_is_read_under_any_name(tmp_path, name):
    data = drawn([], PROSE)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    (sentence,) = whodid.read(tmp_path / name)
    assert (sentence.text, sentence.place.page) == ("The crew fixed the pump.", 2)


def test_a_scan_is_refused_even_with_a_stamp_on_each_page():
    with pytest.raises(WhodidError, match=r"only scanned pages.*ocrmypdf"):
        parts(drawn([scan, Text(72, 20, "Received in May")], [scan]))


def test_scanned_pages_among_others_are_named_and_counted(caplog):
    file = Input("a.pdf", data=drawn([scan], [scan], PROSE, [], [scan]))
    assert [passage.page for passage in read_pdf(file)] == [3]
    assert "scanned pages or pictures without text: 1-2, 5. Run OCR" in caplog.text
    assert file.omissions.counts == {"scanned pages or pictures without text": 3}


def test_a_short_text_on_a_picture_is_read():
    assert [part.text for part in parts(drawn([scan, *PROSE]))] == ["The crew fixed the pump."]


def test_a_font_without_real_letters_is_refused():
    font = (
        b"/Subtype/Type0/BaseFont/X/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2"
        b"/BaseFont/X/DW 500/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
    )
    shapes = b"".join(b"%04x" % (code - 29) for code in b"The crew fixed the pump on Monday.")
    with pytest.raises(WhodidError, match=r"no real letters.*--force-ocr"):
        parts(handwritten(b"BT /F 10 Tf 72 500 Td <%s> Tj ET" % shapes, font))


def test_a_password_is_needed_only_if_a_viewer_would_ask_for_it():
    with pytest.raises(WhodidError, match=r"locked.*without the password"):
        parts(drawn(PROSE, encrypt="secret"))
    assert len(parts(drawn(PROSE, encrypt=StandardEncryption("", "owner", canPrint=0)))) == 1


@pytest.mark.parametrize("data", [b"", b"%PDF-1.4\n", drawn(PROSE)[:600], b"Not found"])
def test_a_damaged_file_is_refused(data):
    with pytest.raises(WhodidError, match=r"a\.pdf: this PDF is damaged.*export it again"):
        parts(data)


def test_a_damaged_page_is_one_bad_record():
    found = parts(handwritten(SHOWN, kids=b"99 0 R"))
    assert [type(part).__name__ for part in found] == ["Passage", "WhodidError"]
    assert found[1].place.page == 2


def test_comments_and_form_fields_are_counted():
    def annotate(canvas):
        canvas.textAnnotation("Bo disagrees.", (0, 0, 20, 20))
        canvas.acroForm.textfield(name="name", value="Bo")

    file = Input("a.pdf", data=drawn([*PROSE, annotate]))
    assert len(list(read_pdf(file))) == 1
    assert file.omissions.counts == {"comments": 1, "form fields": 1}


@pytest.mark.parametrize(
    "limit, data, message",
    [
        ("MOST_PDF_PAGES", handwritten(SHOWN, pages=101), "101 pages"),
        ("LARGEST_PDF_STREAM", handwritten(b" " * 101), "unpacks past"),
        (
            "LONGEST_PDF_PAGE",
            handwritten(b"BT /F 1 Tf (%s) Tj ET" % (b"a" * 101)),
            "100 characters",
        ),
        ("LONGEST_PDF_PAGE", handwritten(SHOWN * 30), "100 characters"),
    ],
    ids=["pages", "unpacked", "characters", "characters before loading"],
)
def test_limits(monkeypatch, limit, data, message):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(limits.LimitError, match=message):
        parts(data)


def test_passages_come_before_the_last_page_is_read(monkeypatch):
    numbers, read_page = [], pages._read_page
    monkeypatch.setattr(pages, "_read_page", lambda *x: numbers.append(x[1]) or read_page(*x))
    next(read_pdf(Input("a.pdf", data=handwritten(SHOWN, pages=100))))
    assert len(numbers) < 10


def test_reopening_a_large_file_changes_nothing(monkeypatch):
    data = Report(0, pages=3).pdf
    expected = repr(parts(data))
    monkeypatch.setattr(pages, "_BYTES_BEFORE_REOPENING", 1)
    assert repr(parts(data)) == expected


def test_several_threads_read_at_once():
    files = [Report(seed, pages=2).pdf for seed in range(4)] * 3
    with ThreadPoolExecutor(6) as pool:
        assert repr(list(pool.map(parts, files))) == repr(list(map(parts, files)))


def test_random_drawing_commands_give_passages_or_a_clear_error():
    rng = random.Random(0)
    numbers = [0, 0, 1, 1, -1, 0.001, 10, 12, 72, 300, 700, -12, 10**9]
    strings = ["", " ", "1", "-", "(a)", "1.", "A", "the pump", "Bo left.", r"\002", r"\255", "*"]

    def command():
        values = " ".join(str(rng.choice(numbers)) for _ in range(6))
        one = rng.choice(numbers)
        shown = f"({rng.choice(strings)} {rng.choice(strings)}) Tj"
        moves = f"{rng.choice([0, 20, -20])} {rng.choice([0, -12, 3])} Td"
        rare = [f"{values} Tm", f"/F {one} Tf", f"{one} Ts", f"{one} Tc", f"{one} Tz"]
        return rng.choice(
            rare if rng.random() < 0.1 else [shown, f"({rng.choice(strings)}) Tj", moves]
        )

    read = 0
    for _ in range(300):
        content = f"BT /F 10 Tf 72 700 Td {' '.join(command() for _ in range(60))} ET"
        with suppress(WhodidError):
            for passage in parts(handwritten(content.encode(), pages=2)):
                read += len(list(passage.sentences("a")))
    assert read > 300
