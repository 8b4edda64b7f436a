"""Tables of events in Excel, GraphML and CSV, read back by other tools."""

import os
import threading

import openpyxl
import pytest

from whodid.formats.tables import excel
from whodid.formats.tables.writers import write_table

COLUMNS = {"document": "string", "agent": "string", "probability": "float64"}
TRIPLES = dict.fromkeys(("subject", "relation", "object", "label"), "string") | {"line": "int64"}
AWKWARD = ["007", "-12-A", "=1+1", "{=A1}", "#N/A", "https://a.example", "<r>a & b</r>", "1e5"]


def rows_of(ids):
    return ({"document": name, "agent": None, "probability": 0.5} for name in ids)


def test_a_workbook_keeps_text_as_text_under_a_frozen_header_with_filters(tmp_path):
    write_table(rows_of(AWKWARD), COLUMNS, tmp_path / "a.xlsx", "xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert list(sheet.values) == [tuple(COLUMNS), *((name, None, 0.5) for name in AWKWARD)]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C9")


def test_rows_past_a_sheets_limit_go_on_further_sheets(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(excel, "ROWS_A_SHEET", 2)
    write_table(rows_of("abcd"), COLUMNS, tmp_path / "a.xlsx", "xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [[cell.value for cell in sheet["A"]] for sheet in book] == [
        ["document", "a", "b"],
        ["document", "c", "d"],
    ]
    assert "further sheets" in caplog.text


def test_a_workbook_survives_control_characters_and_overlong_text(tmp_path, caplog):
    write_table(rows_of(["a\x07\udcffb", "x" * 40_000]), COLUMNS, tmp_path / "a.xlsx", "xlsx")
    _, odd, long = (cell.value for cell in openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"])
    assert (odd[0], odd[-1], len(long)) == ("a", "b", excel.LONGEST_TEXT)
    assert "cut short" in caplog.text


def test_networkx_opens_the_graph(tmp_path, caplog):
    networkx = pytest.importorskip("networkx", reason="needs the dev extra")
    odd = 'R&D <"lab">\x07'
    triples = [("Ana", "run", odd), ("Ana", "found", odd), ("The dam", "burst", None)]
    rows = (dict(zip(TRIPLES, (*triple, ["x"], 3), strict=True)) for triple in triples)
    write_table(rows, TRIPLES, tmp_path / "a.graphml", "graphml")
    graph, shown = networkx.read_graphml(tmp_path / "a.graphml"), odd.replace("\x07", "\ufffd")
    assert dict(graph.nodes(data="label")) == {name: name for name in ("Ana", shown, "The dam")}
    assert list(graph.edges(data="label")) == [("Ana", shown, "run"), ("Ana", shown, "found")]
    *_, data = next(iter(graph.edges(data=True)))
    assert (data["relation"], data["line"], data["input_label"]) == ("run", 3, '["x"]')
    assert "no object" in caplog.text


@pytest.mark.parametrize(
    ("name", "last", "is_marked"),
    [("a.csv", "café", True), ("a.csv", "cafe", False), ("a.tsv", "café", False)],
)
def test_only_a_csv_file_that_is_not_ascii_has_a_byte_order_mark(tmp_path, name, last, is_marked):
    ids = [*map(str, range(200)), last]
    write_table(rows_of(ids), COLUMNS, tmp_path / name, name[2:])
    text = (tmp_path / name).read_text("utf-8")
    assert text.startswith("\ufeffdocument" if is_marked else "document")
    assert [line[:-5] for line in text.splitlines()[1:]] == ids


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_gets_no_byte_order_mark_whatever_its_name(tmp_path):
    os.mkfifo(pipe := tmp_path / "a.csv")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text("utf-8")))
    reader.start()
    write_table(rows_of(["café"]), COLUMNS, pipe, "csv")
    reader.join()
    assert received == ["document,agent,probability\ncafé,,0.5\n"]


def test_parquet_takes_any_kept_value_as_text(tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    write_table(rows_of([7, ["a"], None]), COLUMNS, tmp_path / "a.parquet", "parquet")
    assert parquet.read_table(tmp_path / "a.parquet")["document"].to_pylist() == [
        "7",
        '["a"]',
        None,
    ]
