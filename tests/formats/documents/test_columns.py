"""Which rows are a table's header, and which column or key holds its text and its ids."""

import json

import pytest

import whodid

ONE, TWO, THREE = "The ferry left the pier.", "The skipper lost the key.", "A gull stole the map."


@pytest.fixture
def documents_of(sentences_of):
    return lambda *file, **options: [(s.document, s.text) for s in sentences_of(*file, **options)]


def test_two_columns_of_prose_are_named_even_if_one_has_a_usual_name(texts_of):
    table = f"key,What happened,Comment\nk1,{ONE},{THREE}\nk2,{TWO},\n"
    with pytest.raises(whodid.WhodidError, match=r"'What happened', 'Comment'.*`text_column`"):
        texts_of("a.csv", table)
    assert texts_of("a.csv", table, text_column="what happened") == [ONE, TWO]


def test_short_notes_are_the_text_beside_longer_addresses(texts_of):
    table = "key,location,note\n1,At the far end of the pier,Rope snapped\n"
    table += "2,Under the steps of the old mill,Lamp fell\n"
    assert texts_of("a.csv", table) == ["Rope snapped", "Lamp fell"]


@pytest.mark.parametrize(
    "header",
    [
        "Vessel,Text,Port where it was built",
        "Vessel,Description of the incident,Port where it was built",
    ],
)
def test_a_long_name_does_not_turn_the_header_into_data(header, sentences_of):
    sentences = sentences_of("a.csv", f"{header}\nAda,{ONE},Hull\nBea,{TWO},\n")
    assert [sentence.text for sentence in sentences] == [ONE, TWO]
    assert sentences[0].extra == {"Vessel": "Ada", "Port where it was built": "Hull"}


@pytest.mark.parametrize("first", ["Rope snapped", "Rope snapped at the bow"])
def test_a_first_row_without_a_full_stop_is_no_header(first, texts_of):
    assert texts_of("a.csv", f"Ada,{first}\nBea,{ONE}\nCy,{TWO}\n") == [first, ONE, TWO]


def test_the_extra_header_rows_of_a_survey_are_skipped_and_counted(texts_of, caplog):
    table = "ResponseId,Q7\nResponse ID,What did you see on the crossing?\n"
    table += f'"{{""ImportId"":""_recordId""}}","{{""ImportId"":""QID7""}}"\nR_a,{ONE}\n'
    assert texts_of("a.csv", table) == [ONE]
    assert "header (2)" in caplog.text


def test_a_quoted_cell_of_two_lines_is_one_row_in_tsv(sentences_of):
    sentences = sentences_of("a.tsv", f'id\ttext\tby\nx\t"{ONE}\n{TWO}"\tAda\ny\t{THREE}\tBea\n')
    assert [(s.document, s.place.line) for s in sentences] == [("x", 2), ("x", 3), ("y", 4)]


def test_stray_quotation_marks_join_no_rows(documents_of, caplog):
    table = f'id,text\n1,"{ONE}\n2,{TWO}\n3,It measured 8"\n'
    assert [document for document, _ in documents_of("a.csv", table)] == ["1", "2", "3"]
    assert "a.csv:2: a quotation mark opens here" in caplog.text


def test_a_repeated_id_gives_one_warning(documents_of, caplog):
    table = f"document,text\nlog,{ONE}\nlog,{TWO}\nlog,{THREE}\n"
    assert len(documents_of("a.csv", table)) == 3
    assert caplog.text.count("the id 'log' is repeated") == 1


def test_markup_in_a_cell_is_read_as_shown(texts_of):
    table = "text\nIt sank.<br>Bo &amp; Al swam.\nIt returns a Map<Key> today.\n"
    assert texts_of("a.csv", table) == ["It sank.", "Bo & Al swam.", "It returns a Map<Key> today."]


def test_a_nested_list_does_not_displace_the_document(documents_of, caplog):
    post = json.dumps({"id": "p", "text": ONE, "replies": [{"id": "r", "text": TWO}] * 2})
    assert documents_of("a.json", post) == [("p", ONE)]
    assert "'replies.text' (2)" in caplog.text
    assert documents_of("a.json", post, text_column="replies.text") == [("r", TWO)] * 2


def test_an_object_without_the_key_is_counted(texts_of, caplog):
    assert texts_of("a.json", json.dumps([{"text": ONE}, {"story": TWO}])) == [ONE, ""]
    assert "without the key 'text' (1). To read the key 'story'" in caplog.text


def test_a_long_cell_passes_through_once_and_a_short_one_to_each_sentence(sentences_of):
    row = {"text": f"{ONE} " * 50, "source": "x" * 2000, "by": "Ada"}
    sentences = sentences_of("a.json", json.dumps([row]))
    assert [sorted(s.extra) for s in sentences] == [["by", "source"]] + [["by"]] * 49


@pytest.mark.parametrize("index", ["vessel", "__index_level_0__"])
def test_parquet_gives_the_ids_of_a_pandas_index_and_times_in_nanoseconds(index, tmp_path):
    parquet = pytest.importorskip("pyarrow.parquet")
    import pyarrow

    times = pyarrow.array([10**18 + 1], pyarrow.timestamp("ns"))
    table = pyarrow.table({"text": [ONE], "at": times, index: ["Ada"]})
    metadata = {"pandas": json.dumps({"index_columns": [index], "columns": []})}
    parquet.write_table(table.replace_schema_metadata(metadata), tmp_path / "log")
    (sentence,) = whodid.read(tmp_path / "log")
    assert (sentence.document, sentence.extra["at"]) == ("Ada", "2001-09-09T01:46:40.000000001")


def test_json_lines_may_be_one_list_and_may_have_a_null_text(documents_of):
    rows = [{"id": "a", "text": None}, {"id": "b", "text": ONE}]
    for content in json.dumps(rows, indent=1), "\n".join(map(json.dumps, rows)):
        assert documents_of("a.jsonl", content) == [("a", ""), ("b", ONE)]


def test_a_line_without_text_or_words_is_told_the_flag(texts_of):
    with pytest.raises(whodid.WhodidError, match=r"a.jsonl:2: .*no 'text'.*`text_column`"):
        texts_of("a.jsonl", json.dumps({"text": ONE}) + "\n" + json.dumps({"story": TWO}))
