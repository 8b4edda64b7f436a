"""Every sentence that is put into a generated table comes out once, under its row's id."""

import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workbooks import ENDINGS, Sheet, save

import whodid

SEEDED = settings(max_examples=25, derandomize=True, deadline=None, database=None)

PROSE = st.builds(
    "{} {} {}.".format,
    st.sampled_from(["The skipper", "Late, the crew", "Zoë", "The R&D team", "At 9:30 a gull"]),
    st.sampled_from(["lost", "mended", "found; then sold", "took | kept"]),
    st.sampled_from(["the key", 'a 5" bolt', "1,200 ropes", "the {map}", "a <Rope> [sic]"]),
)
TEXTS = st.lists(st.lists(PROSE, min_size=1, max_size=3), min_size=1, max_size=6)
ORDERS = st.permutations(["id", "stars", "remark"])
GAPS = st.sampled_from([" ", "\n", "\n\n"])
TITLES = st.sampled_from([[], [["Harbour log"]], [["Harbour log"], []], [[], []]])


@st.composite
def tables(draw):
    """Return the rows as dictionaries, and the ids and sentences that they hold."""
    texts, order, gap = draw(TEXTS), draw(ORDERS), draw(GAPS)
    rows = [{"id": f"k{k}", "stars": k, "remark": gap.join(t)} for k, t in enumerate(texts)]
    expected = [(f"k{k}", sentence) for k, text in enumerate(texts) for sentence in text]
    return [{name: row[name] for name in order} for row in rows], expected


def grid(rows, title):
    return [*title, list(rows[0]), *(list(row.values()) for row in rows)]


def read(path):
    return [(sentence.document, sentence.text) for sentence in whodid.read(path)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@settings(SEEDED, max_examples=100)
@given(tables(), TITLES, st.sampled_from(",;\t|"), st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_csv(folder, table, title, separator, quotes_all, ending):
    rows, expected = table
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if quotes_all else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending)
    writer.writerows(grid(rows, title))
    (folder / "log.csv").write_bytes(text.getvalue().encode())
    assert read(folder / "log.csv") == expected


@pytest.mark.parametrize("ending", ENDINGS)
@SEEDED
@given(tables(), TITLES, st.integers(1, 6))
def test_workbooks(folder, ending, table, title, cut):
    rows, expected = table
    parts = [part for part in (rows[:cut], rows[cut:]) if part]
    sheets = [Sheet(f"Week {k}", grid(part, title)) for k, part in enumerate(parts)]
    assert read(save(folder / f"log.{ending}", *sheets)) == expected


SHAPES = st.sampled_from(
    [
        lambda rows: rows,
        lambda rows: {"count": 1, "data": {"items": rows}},
        lambda rows: [{"id": row["id"], "review": row} for row in rows],
        lambda rows: {name: [row[name] for row in rows] for name in rows[0]},
        lambda rows: grid(rows, []),
    ]
)


@settings(SEEDED, max_examples=60)
@given(tables(), SHAPES, st.sampled_from([None, 2]))
def test_json(folder, table, shaped, indent):
    rows, expected = table
    (folder / "log.json").write_text(json.dumps(shaped(rows), indent=indent))
    assert read(folder / "log.json") == expected


@SEEDED
@given(tables())
def test_json_lines(folder, table):
    rows, expected = table
    (folder / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert read(folder / "log.jsonl") == expected


@SEEDED
@given(tables())
def test_parquet(folder, table):
    parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
    from pyarrow import Table

    rows, expected = table
    parquet.write_table(Table.from_pylist(rows), folder / "log.parquet", row_group_size=2)
    assert read(folder / "log.parquet") == expected


KEYS = st.sampled_from(["id", "text", "body", "data", "columns", "values", "index", "0", "a.b", ""])
ANY_JSON = st.recursive(
    st.none() | st.integers(0, 3) | st.floats() | PROSE | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)
ANY_CSV = st.lists(st.sampled_from([*',;\t"\n\r 7', "id", "text", "It left."])).map("".join)


@settings(SEEDED, max_examples=300)
@given(ANY_JSON.map(json.dumps) | ANY_CSV, st.sampled_from([None, "text", "data.body", "2"]))
def test_any_table_is_read_or_refused_with_a_message(folder, content, text_column):
    """No other error than WhodidError comes out, and each sentence has a document."""
    path = folder / ("any.json" if content.startswith(("[", "{")) else "any.csv")
    path.write_bytes(content.encode())
    with suppress(whodid.WhodidError):
        found = whodid.read(path, path.suffix[1:], text_column=text_column)
        assert all(sentence.document for sentence in found)
