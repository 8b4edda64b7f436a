"""Small PDF files for tests and benchmarks, drawn with ReportLab."""

import io
import random
import zlib
from dataclasses import dataclass
from typing import NamedTuple

from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT, MARGIN, GUTTER = 612, 792, 72, 18


class Text(NamedTuple):
    """Text at `x` from the left and `y` from the top. "^12^" within it is raised."""

    x: float
    y: float
    text: str
    size: float = 10
    font: str = "Helvetica"
    word_space: float = 0


def column(x, y, *lines, **style):
    return [Text(x, y + 12 * index, line, **style) for index, line in enumerate(lines)]


def drawn(*pages, turns=0, **options):
    """Make a PDF. A page is a list of texts, and of functions that draw on the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, (HEIGHT, WIDTH) if turns % 2 else (WIDTH, HEIGHT), **options)
    for page in pages:
        canvas.translate(*[(0, 0), (HEIGHT, 0), (WIDTH, HEIGHT), (0, WIDTH)][turns])
        canvas.rotate(90 * turns)
        for item in page:
            item(canvas) if callable(item) else _draw(canvas, item)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw(canvas, item):
    pen = canvas.beginText(item.x, HEIGHT - item.y)
    pen.setWordSpace(item.word_space)
    for index, part in enumerate(item.text.split("^")):
        is_raised = index % 2
        pen.setFont(item.font, item.size * (0.7 if is_raised else 1))
        pen.setRise(0.35 * item.size * is_raised)
        pen.textOut(part)
    pen.setRise(0)
    canvas.drawText(pen)


def handwritten(content, font=b"/Subtype/Type1/BaseFont/Helvetica", pages=1, kids=b""):
    """Make a PDF from a page's drawing commands and its font's dictionary."""
    packed = zlib.compress(content, 1)
    page = b"<</Type/Page/Parent 2 0 R/Contents 3 0 R/Resources<</Font<</F 4 0 R>>>>>>"
    kids = b"".join(b"%d 0 R " % (5 + index) for index in range(pages)) + kids
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/MediaBox[0 0 612 792]/Count %d/Kids[%s]>>" % (kids.count(b"R"), kids),
        b"<</Filter/FlateDecode/Length %d>>\nstream\n%s\nendstream" % (len(packed), packed),
        b"<</Type/Font%s>>" % font,
        *[page] * pages,
    ]
    file, table = bytearray(b"%PDF-1.4\n"), [b"0000000000 65535 f \n"]
    for number, body in enumerate(objects, 1):
        table.append(b"%010d 00000 n \n" % len(file))
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    end = b"trailer\n<</Root 1 0 R/Size %d>>\nstartxref\n%d\n%%%%EOF" % (len(table), len(file))
    return bytes(file) + b"xref\n0 %d\n" % len(table) + b"".join(table) + end


SUBJECTS = "The com|mit|tee", "Maria Lopez", "A con|trac|tor from Leeds", "The Harbour Board"
VERBS = "in|spec|ted", "re|placed", "never de|liv|ered", "sold", "ap|proved", "will ex|am|ine"
OBJECTS = "the equip|ment", "a long-term lease", "the North Bridge", "several doc|u|ments"
ENDINGS = (
    "on Monday",
    "be|cause the gov|ern|ment had asked for it",
    "after the storm, which flooded the cel|lar",
    "with help from Acme Holdings",
)


def some_sentence(rng, number):
    """Make a sentence that its number sets apart. "|" shows where a word may be hyphenated."""
    parts = [rng.choice(choices) for choices in (SUBJECTS, VERBS, OBJECTS, ENDINGS)]
    return f"{' '.join(parts)} for {1000 + number} dol|lars."


@dataclass
class Style:
    columns: int = 2
    font: str = "Times-Roman"
    size: float = 10
    leading: float = 1.2
    is_justified: bool = True
    is_hyphenated: bool = True
    is_indented: bool = True
    has_line_numbers: bool = False
    drawing_order: str = "columns"
    turns: int = 0

    @classmethod
    def random(cls, rng):
        columns = rng.choice([1, 2, 3])
        return cls(
            columns,
            rng.choice(["Times-Roman", "Helvetica", "Courier"][: 5 - columns]),
            rng.choice([9, 10, 11]),
            rng.choice([1.15, 1.2, 1.5, 2]),
            *(rng.random() < 0.5 for _ in range(3)),
            has_line_numbers=rng.random() < 0.2,
            drawing_order=rng.choice(["columns", "columns", "rows", "last column first"]),
            turns=rng.choice([0, 0, 0, 1, 2, 3]),
        )


class Report:
    """A typeset report with headings, footnotes, captions, a running header and page numbers.

    `prose` has each sentence of the running text with its page, and `asides` all the others.
    """

    def __init__(self, seed, pages, style=None):
        self._rng = rng = random.Random(seed)
        self.style = style = style or Style.random(rng)
        self.prose, self.asides, self._pages = [], [], []
        self._width = (WIDTH - 2 * MARGIN + GUTTER) / style.columns - GUTTER
        self._step = style.size * style.leading
        self._column, self._y, self._bottom = style.columns - 1, HEIGHT, 0
        while len(self._pages) < pages:
            self._add_paragraph()
        self.pdf = drawn(*map(self._finished, range(len(self._pages))), turns=style.turns)

    def _add_paragraph(self):
        rng, style = self._rng, self.style
        if rng.random() < 0.2 and self._y + 6 * self._step < self._bottom:
            self._y += self._step
            self.asides.append(rng.choice(["Findings", "Costs and Delays", "What the Board Did"]))
            self._put(self.asides[-1], 0, font="Helvetica-Bold")
        words = []  # each with the sentence that it opens, if any
        for number in range(len(self.prose), len(self.prose) + rng.randint(1, 6)):
            sentence = some_sentence(rng, number)
            marked = sentence + ("^7^" if rng.random() < 0.1 else "")
            first, *rest = marked.split()
            words += [(first, sentence.replace("|", "")), *((word, None) for word in rest)]
        indent = 1.5 * style.size * style.is_indented
        while words:
            self._make_room()
            line = self._take_line(words, self._width - indent)
            slack = self._width - indent - self._measured(line)
            is_stretched = style.is_justified and words and " " in line
            self._put(line, indent, word_space=slack / line.count(" ") if is_stretched else 0)
            indent = 0
        self._y += 0.6 * self._step * (not style.is_indented)

    def _measured(self, line):
        return stringWidth(line.replace("^", ""), self.style.font, self.style.size)

    def _take_line(self, words, width):
        line = ""
        while words:
            word, sentence = words[0]
            syllables = word.split("|")
            cuts = range(len(syllables) - 1, 0, -1) if self.style.is_hyphenated else ()
            for cut in (len(syllables), *cuts):
                rest = "|".join(syllables[cut:])
                longer = f"{line} {''.join(syllables[:cut])}{'-' * bool(rest)}".lstrip()
                if self._measured(longer) <= width:
                    break
            else:
                return line
            self.prose += [(sentence, len(self._pages))] if sentence else []
            line, words[:1] = longer, [(rest, None)] if rest else []
            if rest:
                break
        return line

    def _make_room(self):
        """If the column is full, begin the next, perhaps with a figure and a footnote."""
        if self._y <= self._bottom:
            return
        rng, size = self._rng, self.style.size
        self._column = (self._column + 1) % self.style.columns
        if not self._column:
            self._pages.append([])
        self._y, self._bottom = MARGIN + 10, HEIGHT - MARGIN
        if rng.random() < 0.3:
            self._y += 120
            self.asides.append(f"Figure {len(self.asides) + 1}: The old pier")
            self._put(self.asides[-1], 0, size=rng.choice([size, size - 1]))
            self._y += 2 * self._step
        if rng.random() < 0.3:
            self.asides.append(f"Ann filed note {rng.randrange(10**6)}.")
            note = Text(self._left(), self._bottom, f"^7^{self.asides[-1]}", size - 2)
            self._pages[-1].append(note)
            self._bottom -= 30

    def _left(self):
        return MARGIN + self._column * (self._width + GUTTER)

    def _put(self, text, indent, **changes):
        line = Text(self._left() + indent, self._y, text, self.style.size, self.style.font)
        self._pages[-1].append(line._replace(**changes))
        self._y += self._step

    def _finished(self, index):
        style, texts = self.style, self._pages[index]

        def column_of(text):
            return (text.x - MARGIN + 1) // (self._width + GUTTER)

        keys = {
            "columns": lambda text: (column_of(text), text.y),
            "rows": lambda text: (text.y, text.x),
            "last column first": lambda text: (-column_of(text), text.y),
        }
        texts = sorted(texts, key=keys[style.drawing_order])
        if style.has_line_numbers:
            rows = range(int((HEIGHT - 2 * MARGIN - 10) / self._step))
            texts += [Text(45, MARGIN + 10 + row * self._step, str(row + 1), 8) for row in rows]
        header = Text(MARGIN, 40, "The Harbour Board reviewed its year", style.size, style.font)
        return [header, *texts, Text(300, 760, str(index + 1), style.size, style.font)]
