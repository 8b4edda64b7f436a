"""Which column, row or key of a table is its text, and what is said when that is in doubt."""

import datetime
import json

import pytest
from commands import run

import whodid

ONE, TWO, THREE = "The ferry left the pier.", "The skipper lost the key.", "A gull stole the map."


@pytest.fixture
def sentences(tmp_path):
    def read(content, name="log.csv", **options):
        if not isinstance(content, str):
            content, name = json.dumps(content, indent=1), "log.json"
        (tmp_path / name).write_bytes(content.encode())
        return list(whodid.read(tmp_path / name, **options))

    return read


@pytest.fixture
def read(sentences):
    return lambda *given, **options: [(s.document, s.text) for s in sentences(*given, **options)]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("n,Street address,remarks\n1,Next to the fish market,Rope snapped\n", "Rope snapped"),
        (f"n,title,reviewBody\n1,Late again,{ONE}\n2,Poor crew,{TWO}\n", ONE),
        (f"n,boat,said\n1,blue car ferry,{ONE}\n2,red tug,{TWO}\n", ONE),
        (f"n,address\n1,{ONE}\n", ONE),
        (f"n,said,comment\n1,{ONE},ok\n2,{TWO},\n", ONE),
    ],
)
def test_an_obvious_column_is_chosen(read, content, text):
    assert read(content)[0] == ("1", text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("n,where,what\n1,Next to the fish market,Rope snapped\n", "text: 'where', 'what'"),
        (f"n,fault,comment\n1,Rope snapped,\n2,Horn failed,{ONE}\n3,Hull leaked,\n", "'fault', 'c"),
        (f"n,Details,reply\n1,Rope snapped,{ONE}\n", "text: 'Details', 'reply'"),
        ("n,address\n1,Next to the fish market\n", "none of the columns 'n', 'address'"),
        ({"summary": ONE, "id": 3, "replies": [{"body": TWO}]}, "'summary', 'replies.body'"),
    ],
)
def test_a_doubtful_column_is_not_guessed(read, content, message):
    with pytest.raises(whodid.WhodidError, match=f"{message}.*`text_column`"):
        read(content)


def test_a_first_row_like_the_others_is_data(read, caplog):
    assert len(read(f"Ines,Rope snapped\nOlu,{ONE}\nBo,{TWO}\n")) == 3
    assert "csv:1: this row is read as data" in caplog.text
    assert len(read(f"Ines,Rope snapped\nOlu,{ONE}\n", text_column="rope snapped")) == 1


@pytest.mark.parametrize(
    ("header", "warns"),
    [("Name,Work done", False), ("Crew,What went wrong", False), ("Kunde,Meldung", True)],
)
def test_a_header_with_no_sign_of_being_one_gives_a_warning(read, caplog, header, warns):
    assert read(f"{header}\nOlu,{ONE}\nBo,{TWO}\n") == [("1", ONE), ("2", TWO)]
    assert ("taken as the header" in caplog.text) == warns


@pytest.mark.parametrize(
    "header",
    [
        'StartDate,Q1\nStart Date,Say what you saw.\n"{""ImportId"":""a""}","{""ImportId"":""b""}"',
        "StartDate,Q1\nStart Date,Say what you saw.",
        "Respondent,Say what you saw.\n,Open-Ended Response",
    ],
)
def test_a_surveys_further_header_rows_are_skipped_and_counted(read, caplog, header):
    assert read(f"{header}\n2024-05-01,{ONE}\n2024-05-02,{TWO}\n") == [("1", ONE), ("2", TWO)]
    assert "within a table's header" in caplog.text


@pytest.mark.parametrize("separator", ",;\t")
def test_a_cell_of_two_lines_is_one_row_and_each_sentence_has_its_line(sentences, separator):
    content = f'id,by,text,state\n7,"Ines\nOlu","{ONE}\n{TWO}",shut\n8,Bo,{THREE},open\n'
    found = sentences(content.replace(",", separator))
    assert [(s.document, s.place.line) for s in found] == [("7", 3), ("7", 4), ("8", 5)]


def test_two_stray_quotation_marks_do_not_join_rows(read, caplog):
    found = read(f'id,text\na1,"{ONE}\na2,{TWO}\na3,It grew by 2"\n')
    assert [document for document, _ in found] == ["a1", "a2", "a3"]
    assert "csv:2: a quotation mark opens here and closes on line 4" in caplog.text


def test_a_quoted_cell_whose_lines_have_commas_stays_one_row(read, caplog):
    assert {name for name, _ in read('id,text\n7,"Late, it left.\n8, we think, swam."\n')} == {"7"}
    assert not caplog.text
    assert {name for name, _ in read('id,text\n7,"It printed\nfail,disk"\n')} == {"7"}
    assert "these lines are one row" in caplog.text


def test_a_repeated_id_gives_one_warning(read, caplog):
    read(f"document,id,text\nlog,1,{ONE}\nlog,2,{TWO}\nlog,3,{THREE}\n")
    assert caplog.text.count("the id 'log' is repeated in the column 'document'") == 1


@pytest.mark.parametrize("name", ["log.json", "log.jsonl"])
def test_a_long_field_passes_through_once(sentences, name):
    row = {"text": f"{ONE} " * 50, "by": "Ines", "raw": "x" * 501, "marks": list(range(500))}
    first, *rest = sentences(json.dumps([row] if name == "log.json" else row), name)
    assert first.extra.keys() == {"by", "raw", "marks"}
    assert [sentence.extra for sentence in rest] == [{"by": "Ines"}] * 49


def test_very_many_short_fields_are_not_all_repeated(sentences):
    first, second = sentences([{"text": f"{ONE} {TWO}"} | {f"k{n}": n for n in range(5000)}])
    assert len(second.extra) < len(first.extra) / 5


POST = {"id": "p", "body": ONE, "replies": [{"id": "r", "body": TWO}, {"body": THREE}]}


@pytest.mark.parametrize("content", [POST, [POST], {"posts": [POST]}])
def test_a_list_within_a_document_is_counted_and_can_be_named(read, caplog, content):
    prefix = "posts." if "posts" in content else ""
    assert read(content) == [("p", ONE)]
    assert f"texts under the key '{prefix}replies.body' (2)" in caplog.text
    replies = read(content, text_column=f"{prefix}replies.body")
    assert replies[0] == ("r", TWO)
    assert len(replies) == 2


def test_an_object_without_the_key_is_counted(read, caplog):
    read([{"body": ONE}, {"body": TWO}, {"body": ONE}, {"note": "", "n": 1}])
    assert "objects without the key 'body' (1)" in caplog.text


def test_texts_that_lie_only_in_lists_take_their_objects_ids(read):
    chats = [{"id": k, "turns": [{"role": "user", "content": ONE}] * k} for k in (1, 2)]
    lines = "".join(json.dumps(chat) + "\n" for chat in chats)
    assert read(lines, "log.jsonl") == [("1", ONE), ("2", ONE), ("2", ONE)]


@pytest.mark.parametrize(
    "content",
    [
        {"columns": ["n", "said"], "index": ["a", "b"], "data": [[1, ONE], [2, TWO]]},
        {"said": {"a": ONE, "b": TWO}, "user_id": {"a": 1, "b": 1}},
        {"range": "A1:B3", "values": [["id", "said"], ["a", ONE], ["b", TWO]]},
        [["id", "said"], ["a", ONE], ["b", TWO]],
        [[{"id": "a", "said": ONE}], [{"id": "b", "said": TWO}]],
        [{"id": "a", "said": ONE, "n": float("nan")}, {"id": "b", "said": TWO}],
        [{"id": "a", "said": [ONE], "tags": list("wxyz")}, {"id": "b", "said": [TWO]}],
        {"a": {"said": ONE}, "b": {"said": TWO}},
        {"meta": {"n": 2}, "hits": {"hits": [{"id": "a", "x": ONE}, {"id": "b", "x": TWO}]}},
    ],
)
def test_more_shapes_of_json(read, content):
    assert read(content) == [("a", ONE), ("b", TWO)]


def test_each_object_under_a_key_has_its_own_line(sentences):
    found = sentences({"n": "{[", "rows": [{"text": ONE, "tags": ["a"]}, {"text": TWO}]})
    assert [sentence.place.line for sentence in found] == [4, 10]


@pytest.mark.parametrize(
    ("index", "name", "ids"),
    [
        (range(70, 72), "ticket", ["70", "71"]),
        (["a", "b"], "ticket", ["a", "b"]),
        ([9, 4], None, ["9", "4"]),
        (range(2), None, ["1", "2"]),
    ],
)
def test_a_data_frames_index_gives_the_ids(tmp_path, index, name, ids):
    pandas = pytest.importorskip("pandas", reason="needs the pandas extra")
    pytest.importorskip("pyarrow", reason="needs the parquet extra")
    frame = pandas.DataFrame({"text": [ONE, TWO]}, pandas.Index(index, name=name))
    frame.to_parquet(tmp_path / "log.parquet")
    assert [sentence.document for sentence in whodid.read(tmp_path / "log.parquet")] == ids


def test_nanoseconds_reach_python_as_text_or_as_its_own_times():
    arrow = pytest.importorskip("pyarrow", reason="needs the parquet extra")
    from whodid.formats.documents.parquet import _values

    nanoseconds = arrow.timestamp("ns")
    assert _values(arrow.array([7, None], nanoseconds)) == ["1970-01-01T00:00:00.000000007", None]
    (nested,) = _values(arrow.array([{"at": [7]}], arrow.struct({"at": arrow.list_(nanoseconds)})))
    assert type(nested["at"][0]) is datetime.datetime  # and not that of pandas, which may be absent


@pytest.mark.parametrize("name", ["log.csv", "log.json", "log.jsonl"])
def test_markup_in_a_text_is_read_as_a_reader_sees_it(sentences, caplog, name):
    text = "<p>Ines sent a List<String> &amp; a <b>map</b>.</p><p><del>It sank.</del>It left</p>"
    content = {"log.csv": f"text\n{text}\n", "log.json": json.dumps([{"text": text}])}
    first, second = sentences(content.get(name, json.dumps({"text": text})), name)
    assert (first.text, second.text) == ("Ines sent a List<String> & a map.", "It left")
    assert text[slice(*second.offsets[1])] == "left"
    assert "struck-out passages (1)" in caplog.text


def test_a_list_in_a_text_keeps_its_lead_in(sentences):
    *_, item = sentences([{"text": "<p>The crew shall not:</p><ul><li>feed gulls.</li></ul>"}])
    assert " ".join(item.with_lead_in.words) == "The crew shall not feed gulls ."


def test_a_column_that_the_user_keeps_shows_which_row_is_the_header(tmp_path):
    (table := tmp_path / "log.csv").write_text(f"filed,gist\nlast spring,{ONE}\nunknown,{TWO}\n")
    assert "taken as the header" in run("events", table).stderr
    assert not run("events", table, "--keep-column", "filed").stderr
