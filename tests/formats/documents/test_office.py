"""Word, OpenDocument and RTF files."""

import pytest
from office import STRICT, docx, item, odt, paragraph, rtf, run, table, text_box

import whodid
from whodid.formats.base import Input
from whodid.formats.documents.office.opendocument import read_opendocument
from whodid.formats.documents.office.rtf import read_rtf
from whodid.formats.documents.office.word import read_word

RAISED = '<w:vertAlign w:val="superscript"/>'
DELETED = "<w:del><w:r><w:delText>sold</w:delText></w:r></w:del>"


def field(instruction, shown):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(shown)}{end}"


@pytest.mark.parametrize(
    "body",
    [
        paragraph("Bo ke", run("pt", "<w:b/>"), "<w:r><w:tab/></w:r>", "it."),
        paragraph("Bo ", DELETED, f"<w:ins>{run('kept')}</w:ins>", " it."),
        paragraph(
            f"<w:moveFrom>{run('it')}</w:moveFrom>",
            "Bo kept ",
            f"<w:moveTo>{run('it.')}</w:moveTo>",
        ),
        paragraph("Bo kept", properties="<w:rPr><w:del/></w:rPr>") + paragraph("it."),
        paragraph("B", properties='<w:framePr w:dropCap="drop"/>') + paragraph("o kept it."),
        paragraph("Bo ", run("sold ", "<w:strike/>"), run("kept", '<w:strike w:val="0"/>'), " it."),
        paragraph(
            "Bo ", run("never ", "<w:vanish/>"), "kept it.", run("1", RAISED), run("2", RAISED)
        ),
        paragraph(field("MERGEFIELD name", "Bo"), " kept it.")
        + paragraph(field("TOC \\o", "Sales 3")),
        table(paragraph("Bo sold it."), row_properties="<w:del/>")
        + table(paragraph("Bo kept it.")),
        f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{paragraph('Click here.')}"
        f"</w:sdtContent></w:sdt><w:sdt>{paragraph('Bo kept it.')}</w:sdt>",
    ],
    ids="runs changes moves joined initial struck hidden fields rows controls".split(),  # noqa: SIM905
)
def test_word_reads_as_it_shows_with_changes_accepted(body, texts_of):
    assert texts_of("a.docx", docx(body)) == ["Bo kept it."]


def test_a_strict_word_file_is_known_without_its_ending(texts_of):
    assert texts_of("report", docx(paragraph("It sank."), STRICT)) == ["It sank."]


def test_a_style_can_hide_text(texts_of, caplog):
    styles = (
        '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Hint"><w:basedOn w:val="Secret"/></w:style>'
    )
    body = paragraph("Fill this in.", properties='<w:pStyle w:val="Hint"/>') + paragraph("It sank.")
    content = docx(body, styles=styles, header=paragraph("Draft"), comments=paragraph("Did it?"))
    assert texts_of("a.docx", content) == ["It sank."]
    assert "hidden passages (1); reviewers' comments (1); headers and footers (1)" in caplog.text


def test_a_file_that_word_would_merge_in_is_read(texts_of):
    content = docx('<w:altChunk r:id="page.html"/>', files={"page.html": "<p>It sank."})
    assert texts_of("a.docx", content) == ["It sank."]


NOTE = '<w:r><w:footnoteReference w:id="2"/></w:r>'
ODT_NOTE = (
    "<text:note><text:note-citation>1</text:note-citation>"
    "<text:note-body><text:p>A note.</text:p></text:note-body></text:note>"
)
CLAUSES = {
    read_word: docx(
        paragraph("Bo", NOTE, text_box(paragraph("A box.")), " shall:")
        + item("pay for:", list_id=1)
        + item("fuel", list_id=7)
        + item("leave", list_id=1)
        + paragraph("The end."),
        footnotes=f'<w:footnote w:id="2">{paragraph("A note.")}</w:footnote>',
    ),
    read_opendocument: odt(
        f"<text:p>Bo{ODT_NOTE}<draw:frame><draw:text-box><text:p>A box.</text:p>"
        "</draw:text-box></draw:frame><text:s/>shall:</text:p>"
        "<text:list><text:list-item><text:p>pay for:</text:p>"
        "<text:list><text:list-item><text:p>fuel</text:p></text:list-item></text:list>"
        "</text:list-item><text:list-item><text:p>leave</text:p></text:list-item></text:list>"
        "<text:p>The end.</text:p>"
    ),
    read_rtf: rtf(
        r"Bo{\super\chftn{\footnote\pard{\chftn} A note.}}{\shp{\*\shpinst{\sp{\sn x}}"
        r"{\shptxt A box.\par}}{\shprslt A box.}} shall:\par"
        r"{\listtext 1.\tab}\pard\ls1 pay for:\par"
        r"\pard\ls1\ilvl1 fuel\par\pard\ls1 leave\par\pard The end."
    ),
}


@pytest.mark.parametrize("read", CLAUSES)
def test_a_list_follows_its_lead_in_and_boxes_and_notes_come_after(read):
    passages = [(p.text, p.depth) for p in read(Input("a", data=CLAUSES[read]))]
    items = [("pay for:", 1), ("fuel", 2), ("leave", 1)]
    assert passages == [("Bo shall:", 0), *items, ("A box.", 0), ("The end.", 0), ("A note.", 0)]


def test_opendocument_leaves_out_deletions_comments_and_marks(texts_of):
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>Bo left.</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        '<text:p>Bo <text:span text:style-name="struck">sold</text:span> kept'
        "<office:annotation><text:p>Really?</text:p></office:annotation>\n  10"
        '<text:span text:style-name="raised">3</text:span> of them.</text:p>'
    )
    assert texts_of("a.odt", odt(body)) == ["Bo kept 10³ of them."]


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        (r"Zo\'eb\rquote s bo" + "\r\n" + r"at \{left\}.", "Zoë’s boat {left}."),
        (r"{\f1 \'cf\'e0\'f0\'ee\'ec} {\f2 \'91\'44\'95\\} \'e9", "Паром 船表 é"),
        (r"\u321?\uc2\u243\'6f\'6fd\uc0\u378  \u-10179\u-8704", "Łódź 😀"),
        (r"Bo {\deleted sold}{\v never }\strike lost \strike0 kept it.{\super 3}", "Bo kept it."),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Bo}} left.{\header Draft}', "Bo left."),
        (r"Bo {\pict\bin3 }}}}{\upr{l?ft}{\*\ud{left}}}{\b\*\cs7 .}", "Bo left."),
    ],
)
def test_rtf_reads_as_it_shows(body, seen, texts_of):
    assert texts_of("a.rtf", rtf(body)) == [seen]


@pytest.mark.parametrize(("text", "encoding"), [("Łódź 😀", "utf-8"), ("Zoë", "cp1252")])
def test_rtf_that_a_script_wrote_without_escapes(text, encoding, texts_of):
    assert texts_of("a.rtf", rf"{{\rtf1\ansi {text}\par}}".encode(encoding)) == [text]


COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
LOCK = "<m><file-entry><encryption-data/></file-entry></m>"
ENTITY = '<!DOCTYPE d [<!ENTITY x SYSTEM "secret.txt">]>'
REFUSED = [
    ("a.docx", COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le"), "locked with a password"),
    ("a.docx", COMPOUND_FILE, r"old \.doc format\. Save it as \.docx"),
    ("a.docx", docx(paragraph("It sank."))[:-30], "cannot be read as a Word file"),
    ("a.docx", docx(paragraph("&x;"), prolog=ENTITY), "declares the XML entity x"),
    ("a.docx", docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "limit of 200"),
    ("a.odt", odt("", {"META-INF/manifest.xml": LOCK}), "locked with a password"),
    ("a.rtf", rtf("It sank.")[:-3], "stops before its end"),
    ("a.rtf", rtf("{" * 2000), "limit of 1,000"),
]


@pytest.mark.parametrize(("name", "content", "cause"), REFUSED, ids=[c for _, _, c in REFUSED])
def test_a_file_that_cannot_be_read_is_named_with_its_cause(name, content, cause, texts_of):
    with pytest.raises(whodid.WhodidError, match=f"{name}: .*{cause}"):
        texts_of(name, content)


@pytest.mark.parametrize(
    "content",
    [
        docx(table(paragraph("It sank.")).join(["<w:sdt>" * 190, "</w:sdt>" * 190])),
        odt("<text:p>" + "<text:span>" * 190 + "It sank." + "</text:span>" * 190 + "</text:p>"),
    ],
    ids=["docx", "odt"],
)
def test_nesting_within_the_limit_is_read(content, texts_of):
    assert texts_of("report", content) == ["It sank."]
