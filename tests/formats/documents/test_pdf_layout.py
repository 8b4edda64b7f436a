"""The layout of a PDF: columns, breaks, headers, footnotes, tables and lists."""

from collections import Counter

import pytest
from pdfs import Report, Text, column, drawn, handwritten

from whodid.formats.documents.pdf.reader import read_pdf
from whodid.formats.input import Input

FULL = "The harbour board met in the spring and asked the engineers of the"
OPENING = column(72, 100, FULL, "county to look at the old pier, which a storm had damaged in the")


def read(*pages, **options):
    file = Input("a.pdf", data=drawn(*pages, **options))
    return list(read_pdf(file)), dict(file.omissions.counts)


def texts(*pages, **options):
    return [passage.text for passage in read(*pages, **options)[0]]


@pytest.mark.parametrize("seed", range(60))
def test_every_sentence_of_a_report_comes_out_once_in_order_and_with_its_page(seed):
    report = Report(seed, pages=3)
    passages = read_pdf(Input("a.pdf", data=report.pdf))
    found = [(s.text, s.place.page) for passage in passages for s in passage.sentences("a")]
    assert [pair for pair in found if pair[0] not in report.asides] == report.prose
    assert Counter(text for text, _ in found if text in report.asides) == Counter(report.asides)


def test_a_title_and_an_abstract_span_the_columns():
    page = [
        *column(320, 200, "the pier was closed for a year and", "then sold."),
        *column(72, 200, "A storm came in March, and after", "the board had met twice about it"),
        Text(
            72, 150, "We describe how the harbour board looked after its pier for ten long years."
        ),
        Text(200, 100, "The Old Pier", 16),
    ]
    assert texts(page) == [
        "The Old Pier",
        "We describe how the harbour board looked after its pier for ten long years.",
        "A storm came in March, and after the board had met twice about it the pier was closed "
        "for a year and then sold.",
    ]


def test_two_articles_in_columns_are_read_one_after_the_other():
    page = [
        *column(72, 100, "The ferry left the harbour at noon", "and it crossed the bay in about"),
        *column(250, 100, "an hour, as it did on most days of", "the week."),
        *column(72, 300, "The baker opened a second shop", "and he hired four people from the"),
        *column(250, 300, "village to run it for him during the", "summer."),
    ]
    assert [(text[:9], text[-7:]) for text in texts(page)] == [
        ("The ferry", "e week."),
        ("The baker", "summer."),
    ]


def test_a_sentence_goes_on_past_a_page_that_holds_only_a_table():
    table = [
        Text(72, 100, "Table 1: What the repairs cost"),
        *[Text(x, y, cell) for y in (130, 142) for x, cell in ((72, "new planks"), (300, "40"))],
    ]
    found = texts(OPENING, table, [Text(72, 100, "winter of 1990.")])
    assert found[0].endswith("damaged in the winter of 1990.")
    assert found[1:] == ["Table 1: What the repairs cost", *["new planks", "40"] * 2]


def test_a_heading_on_the_next_page_does_not_finish_a_sentence():
    after = [Text(72, 100, "Costs", font="Helvetica-Bold"), Text(72, 112, "The board paid.")]
    assert texts(OPENING, after)[1:] == ["Costs", "The board paid."]


def test_wrapped_cells_are_whole_and_apart():
    page = [
        *column(72, 100, "The crew replaced the", "north pump"),
        *column(250, 100, "Acme Pumps"),
        *column(72, 124, "Bo closed the valve"),
        *column(250, 124, "The Harbour Board and", "the county"),
        *column(72, 148, "Al painted the gate"),
        *column(250, 148, "Nobody"),
    ]
    assert sorted(texts(page)) == [
        "Acme Pumps",
        "Al painted the gate",
        "Bo closed the valve",
        "Nobody",
        "The Harbour Board and the county",
        "The crew replaced the north pump",
    ]


def test_cells_in_lower_case_are_apart():
    rows = [("Bo", "the pump failed on Monday", "40"), ("Al", "the valve leaked on Friday", "50")]
    page = [
        Text(x, 300 + 18 * number, cell)
        for number, row in enumerate(rows)
        for x, cell in zip((72, 110, 260), row, strict=True)
    ]
    assert texts(page) == [cell for row in rows for cell in row]


def test_an_item_may_begin_on_the_line_of_its_parent():
    page = column(72, 300, "(1) (a) The tenant pays.", "(b) The landlord repairs.", "(2) Bo signs.")
    assert [(passage.depth, passage.text) for passage in read(page)[0]] == [
        (2, "The tenant pays."),
        (2, "The landlord repairs."),
        (1, "Bo signs."),
    ]


def test_the_lines_of_an_address_are_apart():
    lines = ["Maria Lopez", "Harbour Board of Leeds", "Mill Lane"]
    assert texts(column(72, 100, *lines)) == lines


def test_a_header_whose_title_changes_goes_with_its_page_number():
    pages = [
        [Text(72, 40, title), Text(520, 40, str(number)), Text(72, 300, f"{title} cost money.")]
        for number, title in enumerate(["Piers", "Ferries", "Cranes"], 17)
    ]
    passages, left_out = read(*pages)
    assert [p.text for p in passages] == [
        f"{x} cost money." for x in ("Piers", "Ferries", "Cranes")
    ]
    assert left_out == {"running headers and footers": 3}


@pytest.mark.parametrize("sentence", ["The crew paid invoice {}.", "The crew paid."])
def test_prose_that_repeats_from_page_to_page_is_no_header(sentence):
    sentences = [sentence.format(number) for number in range(1, 7)]
    assert texts(*([Text(72, 72, text)] for text in sentences)) == sentences


def test_line_numbers_that_are_drawn_with_their_lines_are_left_out():
    lines = [FULL, "county to look at the old pier, which a storm had damaged in the"] * 3
    page = [
        text
        for row, line in enumerate(lines)
        for text in (Text(60, 100 + 24 * row, str(row + 1)), Text(72, 100 + 24 * row, line))
    ]
    passages, left_out = read(page)
    assert [passage.text for passage in passages] == [" ".join(lines)]
    assert left_out == {"line numbers": 6}


def test_years_in_a_column_are_no_line_numbers():
    years = [str(year) for year in range(2001, 2007)]
    page = [*column(72, 300, *years), *column(130, 300, *["The board met again."] * 6)]
    assert [text for text in texts(page) if text.isdigit()] == years


@pytest.mark.parametrize(
    "written, expected",
    [
        ("The pier opened in 2020^2^ and closed.", "The pier opened in 2020 and closed."),
        ("It sank.^12,13^ Bo^*^ saw it^a^, too.^[4]^", "It sank. Bo saw it, too."),
        ("The court (^3^) agreed^iv^ with Bo.", "The court agreed with Bo."),
        ("It cost 10^6^ dollars for 5 m^2^ of land.", "It cost 10⁶ dollars for 5 m² of land."),
        ("It fell in 2019^ii^ by 5^1^/2 feet.^1,iii^", "It fell in 2019 by 5 1/2 feet."),
        ("They met on the 4^th^ of May.", "They met on the 4th of May."),
    ],
)
def test_footnote_marks_go_but_exponents_and_endings_stay(written, expected):
    assert texts([Text(72, 300, written)]) == [expected]


@pytest.mark.parametrize(
    "first, second, expected",
    [
        ("docu-", "ments", "documents"),
        ("long-", "term lease", "long-term lease"),
        ("Anglo-", "French fleet", "Anglo-French fleet"),
        ("pre-", "and post-war piers", "pre- and post-war piers"),
        ("co-op and the other co-", "op", "co-op and the other co-op"),
        ("years 1990–", "1995", "years 1990–1995"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line(first, second, expected):
    page = column(72, 300, f"The board wrote about the {first}", f"{second} in May.")
    assert texts(page) == [f"The board wrote about the {expected} in May."]


@pytest.mark.parametrize("codes", [b"/fi/fl", b"/g1/g2"])
def test_ligatures_become_letters_even_if_the_font_does_not_name_them(codes):
    font = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[4%s]>>" % codes
    content = rb"BT /F 10 Tf 72 500 Td (The crew con\004rmed that the cellar \005ooded.) Tj ET"
    (passage,) = read_pdf(Input("a.pdf", data=handwritten(content, font)))
    assert passage.text == "The crew confirmed that the cellar flooded."


def test_a_drop_capital_opens_its_word():
    lines = column(
        93, 100, "he ferry left the harbour at noon and", "crossed the bay in an hour, as it"
    )
    page = [Text(72, 112, "T", 30), *lines, Text(72, 124, "did on most days.")]
    assert texts(page) == [
        "The ferry left the harbour at noon and crossed the bay in an hour, as it did on most days."
    ]


def test_a_watermark_and_a_table_of_contents_are_counted():
    def watermark(canvas):
        canvas.rotate(45)
        canvas.drawString(400, 100, "DRAFT")

    page = [Text(72, 300, "Repairs . . . . . . . . 12"), Text(72, 400, "Bo left."), watermark]
    passages, left_out = read(page)
    assert [passage.text for passage in passages] == ["Bo left."]
    assert left_out == {"watermarks and other slanted text": 1, "lines of a table of contents": 1}


def items(*rows):
    return [
        text
        for row, (indent, label, line) in enumerate(rows)
        for text in (
            Text(72 + indent, 200 + 12 * row, label),
            Text(102 + indent, 200 + 12 * row, line),
        )
    ]


def test_the_clauses_of_a_contract_have_their_depths():
    first = items(
        (0, "4.1", "The tenant shall:"),
        (30, "(h)", "pay the rent;"),
        (30, "(i)", "not do any of the following:"),
        (60, "(i)", "keep a dog, other than one that the landlord allows under clause"),
        (60, "", "(b) of the schedule; or"),
    )
    second = items((60, "(ii)", "paint the door."), (0, "4.2", "The landlord may enter."))
    assert [(p.depth, p.text[:18]) for p in read(first, second)[0]] == [
        (1, "The tenant shall:"),
        (2, "pay the rent;"),
        (2, "not do any of the "),
        (3, "keep a dog, other "),
        (3, "paint the door."),
        (1, "The landlord may e"),
    ]


def test_a_number_within_a_sentence_may_open_a_line():
    lines = [
        "The tenant must show (1) that the landlord knew of the leak, and",
        "(2) that the landlord did nothing about it for more than a month.",
    ]
    assert texts(column(72, 300, *lines)) == [" ".join(lines)]


def test_a_formula_is_not_carried_on_into_later_text():
    page = [
        *column(72, 300, FULL, "county to work out the load:"),
        Text(100, 330, "load = weight of the pier / number of all its old wooden piles"),
        *column(72, 350, FULL, "county to check it."),
    ]
    after = column(72, 100, "where the piles stand in the water, they rot within a few", "years.")
    assert texts(page, after)[1].endswith("wooden piles")


def test_signs_that_a_font_misnames():
    font = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[4/uni037E/uni00AD]>>"
    content = rb"BT /F 10 Tf 72 500 Td (The long\005term lease ran out\004 Bo left.) Tj ET"
    (passage,) = read_pdf(Input("a.pdf", data=handwritten(content, font)))
    assert passage.text == "The long-term lease ran out; Bo left."


def test_bullets_nest_by_their_indent():
    rows = (0, "•", "Close the valve"), (20, "•", "Turn it left"), (0, "•", "Drain the tank")
    page = [Text(72, 180, "Do this:"), *items(*rows), Text(72, 250, "Then go home.")]
    assert [passage.depth for passage in read(page)[0]] == [0, 1, 2, 1, 0]


@pytest.mark.parametrize("line", ["3.5 million people left.", "J. Smith left.", "- 4 is less."])
def test_a_quantity_or_an_initial_is_no_label(line):
    assert texts([Text(72, 300, line)]) == [line]


def test_a_narrow_space_that_is_only_a_gap_parts_two_words():
    drawing = b"BT /F 10 Tf 72 700 Td [(ferry) -%d (left)] TJ ET"
    for gap, text in (0, "ferryleft"), (125, "ferry left"):
        (passage,) = read_pdf(Input("a.pdf", data=handwritten(drawing % gap)))
        assert passage.text == text


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("stop-", "and-go", "stop-and-go"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("per-", "missions", "permissions"),
        ("dis-", "connect", "disconnect"),
    ],
)
def test_a_hyphen_before_a_word_that_could_stand_alone(first, second, word):
    page = column(72, 100, f"{FULL} {first}", f"{second} to the quay.")
    assert texts(page) == [f"{FULL} {word} to the quay."]


def test_a_number_that_touches_its_paragraph_is_a_label():
    assert texts(column(72, 100, "10.The ferry left.", "11.The pier sank.")) == [
        "The ferry left.",
        "The pier sank.",
    ]


def test_no_sentence_runs_past_a_heading_that_is_only_larger():
    rest = column(
        72, 190, "Builders came in May and they worked on the pier for all of the", "summer."
    )
    unstopped = "county to look at the old pier, which a storm had damaged badly"
    page = [*column(72, 100, FULL, unstopped), Text(72, 160, "The Repairs", 14), *rest]
    assert texts(page)[:2] == [f"{FULL} {unstopped}", "The Repairs"]


def test_a_label_in_a_figure_does_not_end_a_sentence():
    label = column(200, 80, "is the", "pier", "safe?")
    found = texts(OPENING, [*label, *column(72, 300, "winter, and to say what it would cost.")])
    assert found[0].endswith("damaged in the winter, and to say what it would cost.")


def test_a_caption_without_a_full_stop_does_not_take_the_prose_under_it():
    caption = (
        "Figure 2: The old pier as it was seen from the harbour wall",
        "in the last winter before the great storm came to the town",
    )
    page = [*column(72, 100, *caption), *column(72, 136, "winter, and to say what it would cost.")]
    assert texts(OPENING, page)[1] == " ".join(caption)


def test_a_line_in_title_case_at_the_foot_of_a_page_is_a_heading():
    title = "Rules for Mooring Large Vessels Along the Northern Quay"
    assert texts([Text(72, 700, title)], column(72, 100, FULL, "county to help."))[0] == title


def test_a_hyphen_that_is_drawn_stays_though_its_font_calls_it_soft():
    font = b"/Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[45/uni00AD]>>"
    data = handwritten(b"BT /F 10 Tf 72 700 Td (We use sdmx-code here.) Tj ET", font)
    assert [p.text for p in read_pdf(Input("a.pdf", data=data))] == ["We use sdmx-code here."]


def test_an_address_that_ends_in_a_slash_does_not_take_the_next_page():
    note = "https://example.org/harbour/board/minutes/of/the/spring/meeting/"
    assert texts([Text(72, 700, note)], column(72, 100, FULL, "county to help."))[0] == note


def test_a_dash_that_opens_a_wrapped_line_is_no_bullet():
    lines = f"{FULL} county", "– mostly young ones – to look at the pier."
    assert texts(column(72, 100, *lines)) == [" ".join(lines)]
