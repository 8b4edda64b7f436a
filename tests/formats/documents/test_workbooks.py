"""Workbooks in .xlsx, .xls and .ods: which cells are read, and as what."""

import datetime
import json
import zipfile

import pytest
from commands import run
from workbooks import ENDINGS, Sheet, Styled, save, save_ods

import whodid
from whodid.formats import open_corpus
from whodid.formats.documents.workbooks.number_formats import formatted

ONE, TWO, THREE = "The ferry left the pier.", "The skipper lost the key.", "A gull stole the map."
LOG = [["id", "remark"], [1, ONE], [2, TWO]]
DAY = datetime.datetime(2024, 5, 1)


@pytest.fixture(params=ENDINGS)
def path(request, tmp_path):
    return tmp_path / f"log.{request.param}"


def read(path, **options):
    return [(sentence.document, sentence.text) for sentence in whodid.read(path, **options)]


def extras(path, **options):
    return [sentence.extra for sentence in whodid.read(path, **options)]


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, change(part))


def test_a_hidden_column_is_left_out_and_a_hidden_row_is_read(path, caplog):
    rows = [["id", "wage", "review", "remark"], [1, 900, THREE, ONE], [2, 800, THREE, TWO]]
    save(path, Sheet("Log", rows, hidden_columns=(1, 2, 7), hidden_rows=(2,)))
    assert read(path) == [("1", ONE), ("2", TWO)]
    assert "Left out: hidden columns (2). To read hidden" in caplog.text
    assert extras(path)[0] == {"id": 1}
    assert extras(path, text_column="remark", hidden=True)[0]["wage"] == 900
    assert read(path, text_column="Review", id_column="wage")[0] == ("900", THREE)
    assert next(iter(open_corpus(path, kept_columns=["WAGE"]))).extra == {"id": 1, "wage": 900}


def test_a_message_says_that_the_text_may_be_hidden(path):
    save(path, Sheet("Log", LOG, hidden_columns=(1,)))
    with pytest.raises(whodid.WhodidError, match="The sheet hides 'remark'"):
        read(path)


def test_a_hidden_sheet_is_read_only_on_request(path, caplog):
    save(path, Sheet("Log", LOG), Sheet("Old", [LOG[0], [3, THREE]], hidden=True))
    assert len(read(path)) == 2
    assert "hidden sheets (1)" in caplog.text
    assert len(read(path, hidden=True)) == 3
    assert read(path, sheet="old") == [("3", THREE)]


def test_ids_are_as_shown_and_other_dates_and_numbers_keep_their_values(path):
    code, price = Styled(42, '"T-"0000', "T-0042"), Styled(1200, "#,##0.00", "1,200.00")
    rows = [
        ["id", "day", "price", "text"],
        [code, Styled(DAY, "dd/mm/yyyy", "01/05/2024"), price, ONE],
    ]
    save(path, Sheet("Log", rows))
    assert read(path) == [("T-0042", ONE)]
    assert read(path, id_column="day") == [("01/05/2024", ONE)]
    assert extras(path, id_column="price")[0]["id"] == "T-0042"
    assert extras(path) == [{"id": "T-0042", "day": "2024-05-01", "price": 1200}]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (7, "00000", "00007"),
        (123456, "000", "123456"),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (5550100, "[<=9999999]###-####;(###) ###-####", "555-0100"),
        (2025550100, "[<=9999999]###-####;(###) ###-####", "(202) 555-0100"),
        (1.1, "0.00", "1.10"),
        (1234567, "#,##0_);[Red](#,##0)", "1,234,567"),
        (7, '"No. "General', "No. 7"),
        (0.25, "0%", "0.25"),
        (DAY, "mm-dd-yy", "2024-05-01"),
        (DAY, "[$-409]d\\-mmm\\-yy;@", "1-May-24"),
        (DAY, "dddd, mmmm d, yyyy", "Wednesday, May 1, 2024"),
        (DAY.replace(hour=15, minute=7), "yyyy-mm-dd h:mm AM/PM", "2024-05-01 3:07 PM"),
    ],
)
def test_number_formats(value, code, shown):
    assert str(formatted(value, code)) == shown


def test_a_merged_id_names_each_row_and_a_merged_text_is_read_once(path):
    rows = [["id", "text", "by"], ["a", ONE, "Ines"], [None, TWO, "Olu"], ["b", None, "Bo"]]
    save(path, Sheet("Log", [*rows, [None, THREE]], merges=((0, 1, 2), (1, 2, 3))))
    assert read(path) == [("a", ONE), ("a", TWO), ("b", ""), (f"{path}:5", THREE)]


def test_a_cover_sheet_with_more_prose_does_not_displace_the_data(path, caplog):
    save(path, Sheet("Read me", [["Notes"], *[[THREE]] * 9]), Sheet("Log", LOG))
    assert read(path) == [("1", ONE), ("2", TWO)]
    assert "sheets named 'Read me'" in caplog.text


def test_sheets_with_different_texts_are_named_and_one_can_be_chosen(path):
    save(path, Sheet("Log", LOG), Sheet("Codes", [["code", "meaning"], ["x1", THREE]]))
    with pytest.raises(whodid.WhodidError, match=r"'Log' has 'remark'; 'Codes' has 'mean.*`sheet`"):
        read(path)
    assert read(path, sheet="codes") == read(path, sheet="2") == [("1", THREE)]
    assert len(read(path, text_column="remark")) == 2
    with pytest.raises(whodid.WhodidError, match=r"no sheet 'May'\. Choose from 'Log', 'Codes'"):
        read(path, sheet="May")


def test_the_sheet_is_a_flag(tmp_path):
    save(tmp_path / "log.ods", Sheet("May", LOG), Sheet("June", [LOG[0], [3, THREE]]))
    line = json.loads(run("convert", "log.ods", "--sheet", "June", cwd=tmp_path).stdout)
    assert (line["text"], line["found_in"]) == (THREE, {"file": "log.ods", "page": 2, "line": 2})


def test_a_row_of_several_sheets_can_be_traced(path):
    save(path, Sheet("May", LOG), Sheet("June", [[], ["Remark", "ID"], [THREE, 3]]))
    last = list(whodid.read(path))[-1]
    assert (last.place, last.extra) == ((str(path), 3, 2), {"sheet": "June", "id": 3})


@pytest.mark.parametrize("stored", ["<v></v>", "<v>0</v>"])
def test_a_formula_that_was_never_calculated_is_named(tmp_path, stored):
    path = save(tmp_path / "log.xlsx", Sheet("Log", [*LOG, [3, "=B2&B3"]]))
    rewrite(path, lambda xml: xml.replace("<v />", "<v></v>").replace("<v></v>", stored))
    with pytest.raises(whodid.WhodidError, match=r"xlsx:4: .*'remark' is a formula with no stored"):
        read(path)


def test_a_formula_gives_its_stored_result_and_errors_are_counted(tmp_path, caplog):
    path = save(tmp_path / "log.xlsx", Sheet("Log", [LOG[0], [1, "=X1"], [2, "#N/A"], [3, "=X2"]]))

    def calculate(xml):
        xml = xml.replace('r="B2"', 'r="B2" t="str"').replace('r="B4"', 'r="B4" t="str"')
        return xml.replace("<v />", "<v></v>").replace("X1</f><v>", f"X1</f><v>{ONE}")

    rewrite(path, calculate)
    assert read(path) == [("1", ONE), ("2", ""), ("3", "")]
    assert "cells with an error such as #N/A (1)" in caplog.text


def test_strict_open_xml(tmp_path):
    path = save(tmp_path / "log.xlsx", Sheet("Log", LOG))
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    for kind, name in ("spreadsheetml", "main"), ("officeDocument", "relationships"):
        pair = f"{usual}{kind}/2006/{name}", f"{strict}{kind}/{name}"
        rewrite(path, lambda xml, pair=pair: xml.replace(*pair))
    assert read(path) == [("1", ONE), ("2", TWO)]


def test_the_content_tells_the_kind_whatever_the_ending(path):
    misnamed = save(path, Sheet("Log", LOG)).rename(path.with_name("export.xls"))
    assert len(read(misnamed)) == 2
    misnamed.write_text(f"id\tremark\n7\t{ONE}\n")
    assert read(misnamed) == [("7", ONE)]


def test_a_workbook_that_is_cut_short_is_refused(path):
    content = save(path, Sheet("Log", LOG)).read_bytes()
    path.write_bytes(content[: len(content) // 3])
    with pytest.raises(whodid.WhodidError, match="cannot be read as"):
        read(path)


def ods_row(inner, rows=1, columns=1):
    return (
        f'<table:table><table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}">{inner}</table:table-cell>'
        "</table:table-row></table:table>"
    )


def test_an_ods_cell_has_its_spaces_and_not_its_comment(tmp_path):
    comment = "<office:annotation><text:p>Olu doubts this.</text:p></office:annotation>"
    text = '<text:p>The <text:span>ferry</text:span><text:s text:c="2"/>left.</text:p>'
    path = save_ods(tmp_path / "log.ods", ods_row(comment + text, rows=2))
    assert read(path) == [("1", "The ferry  left."), ("2", "The ferry  left.")]


@pytest.mark.parametrize(("rows", "columns"), [(10**9, 1), (1, 10**9), (10**6, 10**4)])
def test_an_ods_sheet_that_repeats_past_the_limits_is_refused(tmp_path, rows, columns):
    path = save_ods(tmp_path / "log.ods", ods_row(f"<text:p>{ONE}</text:p>", rows, columns))
    with pytest.raises(whodid.WhodidError, match=r"log\.ods: a sheet passes the limit"):
        read(path)


def test_an_xlsx_row_past_the_limit_is_refused(tmp_path):
    path = save(tmp_path / "log.xlsx", Sheet("Log", LOG))
    rewrite(path, lambda xml: xml.replace('<row r="3"', '<row r="9999999999"'))
    with pytest.raises(whodid.WhodidError, match="a sheet passes the limit"):
        read(path)


def test_events_keep_a_named_column_that_is_hidden_or_long(tmp_path):
    rows = [["id", "wage", "raw", "text"], [1, 900, "x" * 600, f"{ONE} {TWO}"], [1, 8, None, THREE]]
    save(tmp_path / "log.xlsx", Sheet("Log", rows, hidden_columns=(1,)))
    kept = "--keep-column", "wage", "--keep-column", "raw"
    lines = run("events", "log.xlsx", *kept, "--threads", "1", cwd=tmp_path).stdout.splitlines()
    found = [(int(row["wage"]), len(row["raw"] or "")) for row in map(json.loads, lines)]
    assert found == [(900, 600), (900, 600), (8, 0)]
