"""Tables of documents, as people save and type them."""

import datetime
import json
import zipfile

import pytest
from commands import run

import whodid
from whodid.core import limits

ONE, TWO = "Late, the ferry left the pier.", "The skipper lost\nthe key."
CLEAN = f'key,stars,remark\nk7,4,"{ONE}"\nk8,5,"{TWO}"\n'
SEMICOLONS = f'key;stars;remark\nk7;4;{ONE}\nk8;5;"{TWO}"\n'
EXPECTED = [("k7", ONE), ("k8", TWO)]


def read(folder, name, content, **options):
    if content is not None:
        (folder / name).write_bytes(content.encode())
    return [(s.document, s.text) for s in whodid.read(folder / name, **options)]


def workbook(path, *sheets):
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        SEMICOLONS,
        "\ufeff" + CLEAN.rstrip(),
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", "|"),
        "Harbour log, May\n\n" + SEMICOLONS,
        "Harbour log,,\nExported,2024-05-01,\n,,\n" + CLEAN,
        CLEAN.replace("\nk8", "\n\n,,\nk8") + ",,\n",
        CLEAN.replace("\nk8", "\nkey,stars,remark\nk8"),
        f'key, stars, remark\nk7, 4, "{ONE}"\nk8, 5,"{TWO}"\n',
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("key,stars,remark", " KEY ,Stars,What happened?,,"),
    ],
)
@pytest.mark.parametrize("name", ["log.csv", "LOG.TSV"])
def test_a_table_reads_the_same_however_it_was_saved(content, name, tmp_path):
    assert read(tmp_path, name, content, id_column="key") == EXPECTED
    assert read(tmp_path, name, content) == [("1", ONE), ("2", TWO)]


@pytest.mark.parametrize(
    "content",
    [f"text\n{ONE}\nCold, we slept.\n", f'"{ONE}"\n"Cold, we slept."\n', f"{ONE}\nCold, we slept."],
)
def test_one_column_keeps_its_commas(content, tmp_path):
    assert read(tmp_path, "a.csv", content) == [("1", ONE), ("2", "Cold, we slept.")]


def test_a_column_of_ids_alone_is_no_text(tmp_path):
    with pytest.raises(whodid.WhodidError, match="none of the columns 'id'"):
        read(tmp_path, "a.csv", "id\n7\n8\n")


def test_without_a_header_no_row_is_lost(tmp_path):
    content = "a1,the van came late\na2,the driver lost it\n"
    assert read(tmp_path, "a.csv", content, id_column="1")[0] == ("a1", "the van came late")


def test_in_tsv_a_lone_quotation_mark_is_a_letter(tmp_path):
    found = read(tmp_path, "a.tsv", 'id\ttext\n1\t"Go, she said\n2\t"No," he said.\n3\tIt left.\n')
    assert found == [("1", '"Go, she said'), ("2", '"No," he said.'), ("3", "It left.")]


def test_a_wide_table_with_numbered_rows_is_no_treebank(tmp_path):
    rows = "".join(f"{k}\t{ONE}" + "\t_" * 8 + "\n" for k in (1, 2, 3))
    assert len(read(tmp_path, "a.tsv", "id\ttext" + "\tx" * 8 + "\n" + rows)) == 3


def test_other_cells_pass_through_and_offsets_count_in_the_cell(tmp_path):
    (tmp_path / "a.csv").write_text("id,text,tags,unchecked\n7,  It left. It sank.,x,y\n8,,z,\n")
    _, second, blank = whodid.read(tmp_path / "a.csv")
    assert (second.start, second.end) == (11, 19)
    assert second.extra == {"id": "7", "document_tags": "x", "document_unchecked": "y"}
    assert (blank.document, blank.words) == ("8", ())


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (f'title,body\n"{ONE}","{ONE}"\n', {}, "several columns hold text: 'title', 'body'"),
        ("size,stars\n1,2\n", {}, "none of the columns 'size', 'stars'"),
        (CLEAN, {"text_column": "body"}, "no column 'body'. Choose from 'key', 'stars', 'remark'"),
        (
            f"id,text\n1,It left.\n2,{ONE}\n",
            {},
            r"csv:3: this row has 3 cells, and the table has 2",
        ),
        ('id,text\n1,It left.\n2,"It sank.\n', {}, "csv:3: the quotation mark that opens column 2"),
    ],
)
def test_what_is_ambiguous_is_named(content, options, message, tmp_path):
    with pytest.raises(whodid.WhodidError, match=message):
        read(tmp_path, "a.csv", content, **options)


def test_a_bad_row_is_set_aside_and_the_rest_keep_their_numbers(tmp_path):
    (tmp_path / "a.csv").write_text('n,text\n5,It left.\n6,"It sank.\n7,We swam.\n')
    run("convert", "a.csv", "-o", "out.jsonl", "--on-error", "skip", cwd=tmp_path)
    assert read(tmp_path, "out.jsonl", None) == [("1", "It left."), ("3", "We swam.")]
    assert json.loads((tmp_path / "out.jsonl.rejects.jsonl").read_text())["record"] == '6,"It sank.'


def test_among_files_a_rows_number_has_its_files_name(tmp_path):
    for name in "a.csv", "b.csv":
        (tmp_path / name).write_text("text\nIt left.\n")
    lines = run("convert", "a.csv", "b.csv", cwd=tmp_path).stdout.splitlines()
    assert [json.loads(line)["document"] for line in lines] == ["a.csv:1", "b.csv:1"]


def test_a_cell_past_the_limit_names_its_row_and_column(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LONGEST_CELL", 20)
    with pytest.raises(whodid.WhodidError, match="csv:2: the cell in the column 'remark' passes"):
        read(tmp_path, "a.csv", CLEAN)


ROWS = [{"key": "k7", "remark": ONE}, {"key": "k8", "remark": TWO}]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "value",
    [
        ROWS,
        {"count": 2, "results": ROWS},
        [{"key": row["key"], "review": {"remark": row["remark"]}} for row in ROWS],
        {"key": {"0": "k7", "1": "k8"}, "remark": {"0": ONE, "1": TWO}},
        {"key": ["k7", "k8"], "remark": [ONE, TWO]},
    ],
)
def test_json_in_its_usual_shapes(value, indent, tmp_path):
    assert read(tmp_path, "a.json", json.dumps(value, indent=indent), id_column="key") == EXPECTED


def test_json_of_texts_alone_and_json_lines_with_keys_of_their_own(tmp_path):
    assert read(tmp_path, "a.json", json.dumps(dict(EXPECTED))) == EXPECTED
    assert read(tmp_path, "a.json", json.dumps([ONE, TWO])) == [("1", ONE), ("2", TWO)]
    lines = "".join(json.dumps(row) + "\n" for row in ROWS)
    assert read(tmp_path, "a.jsonl", lines) == [("1", ONE), ("2", TWO)]
    assert read(tmp_path, "a.jsonl", lines, text_column="remark", id_column="key") == EXPECTED


def test_a_workbook_is_read_from_each_sheet_with_that_column(tmp_path, caplog):
    day = datetime.datetime(2024, 5, 1)
    first = [["Harbour log"], [], [None, "ID", "day", "remark"], [None, 7.0, day, ONE]]
    workbook(tmp_path / "a.xlsx", first, [["total", "mean"], [1, 2]], [["Remark", "id"], [TWO, 8]])
    assert read(tmp_path, "a.xlsx", None) == [("7", ONE), ("8", TWO)]
    assert next(whodid.read(tmp_path / "a.xlsx")).extra["day"] == "2024-05-01T00:00:00"
    assert "sheets named 'Sheet1'" in caplog.text


def test_a_workbook_that_is_vast_or_broken_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/a.xml", " " * 5000)
    with pytest.raises(whodid.WhodidError, match="cannot be read as an Excel workbook"):
        read(tmp_path, "a.xlsx", None)
    monkeypatch.setattr(limits, "LARGEST_UNPACKED", 4000)
    with pytest.raises(whodid.WhodidError, match="unpacked, this passes the limit"):
        read(tmp_path, "a.xlsx", None)


def test_parquet(tmp_path):
    arrow = pytest.importorskip("pyarrow", reason="needs the parquet extra")
    from pyarrow.parquet import write_table

    write_table(arrow.Table.from_pylist(ROWS), tmp_path / "a.parquet")
    assert read(tmp_path, "a.parquet", None, id_column="key") == EXPECTED
    whodid.write(whodid.read(tmp_path / "a.parquet"), tmp_path / "b.parquet")
    with pytest.raises(whodid.WhodidError, match="whodid's table of arguments"):
        read(tmp_path, "b.parquet", None)


@pytest.mark.parametrize(
    ("name", "content", "count"),
    [
        ("a.csv", "Name,Said\nAnn,It left.\nBo,Comment\nCy,It sank.\n", 3),
        ("a.csv", "Respondent,Please say what happened.\nR1,It left.\nR2,It sank.\n", 2),
        ("a.csv", "id,text,2022,2023,2024\n1,It left.,3,4,5\n", 1),
        ("a.csv", "id,text,\n1,It left.,x\n", 1),
        ("a.csv", f'id, text\n1, "{ONE}"\n', 1),
        ("a.tsv", 'id\ttext\n1\t"Go, she said\n2\tIt left.\n3\tIt is 5"\n', 3),
        ("a.json", json.dumps({"data": {"items": ROWS}, "message": "It all went well."}), 2),
        ("a.json", json.dumps({"text": "May", "rows": [{"text": "It broke"}] * 2}, indent=1), 2),
        ("a.jsonl", '{"id": 1, "review": "It broke"}', 1),
    ],
)
def test_each_row_is_one_document(name, content, count, tmp_path):
    assert [document for document, _ in read(tmp_path, name, content)] == list("123")[:count]


def test_a_cover_sheet_and_a_note_at_the_side_change_nothing(tmp_path):
    rows = [["key", "remark"], ["k7", ONE], ["k8", TWO, None, "check"]]
    workbook(tmp_path / "a.xlsx", [["About"], ["We log the ferries."]], rows)
    assert read(tmp_path, "a.xlsx", None, id_column="key") == EXPECTED


def test_too_long_a_json_object_is_told_its_own_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("whodid.core.limits.LONGEST_RECORD", 5)
    monkeypatch.setattr("whodid.core.limits.LONGEST_OBJECT", 20)
    file = tmp_path / "reports.json"

    def read(count):
        rows = ",\n".join(['{"text": "The belt broke on Monday."}'] * count)
        file.write_text('{"reports": [\n' + rows + "\n]}\n")
        return list(whodid.read(file))

    assert len(read(10)) == 10
    with pytest.raises(whodid.WhodidError, match=r"object that starts here .* limit of 20 lines"):
        read(30)


def test_a_json_object_may_open_its_list_on_its_first_line(tmp_path):
    rows = ",\n".join(json.dumps({"id": key, "text": text}) for key, text in EXPECTED)
    assert read(tmp_path, "typed.json", f'{{"reports": [\n{rows}\n]}}\n') == EXPECTED
