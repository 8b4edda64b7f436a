import csv
import io

import pytest
from formats.samples import SAMPLES, tabbed
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import whodid
from whodid.core.errors import WhodidError
from whodid.core.sentence import Sentence


@pytest.mark.parametrize(
    "name, old, new, line, cause",
    [
        ("english.conllu", "\tARGM-MOD", "", 5, "11 column.* but others"),
        ("english.conllu", "turn_off.01", "_", 4, "0 predicate.* but 1 argument column"),
        ("english.conllu", "_\t_\tC-V", "_\toff.01\tC-V", 9, "2 predicate.* but 1 argument"),
        ("english.conllu", "5\toff", "4\toff", 9, "ID is '4' where 5"),
        ("english.conllu", "5\toff", "#N/A\toff", 9, "spreadsheet's error"),
        ("english.conllu", "5\toff", '"5"\toff', 9, "in quotation marks"),
        ("english.conllu", "C-V\n\n", "C-V\n", 10, "without a blank line"),
        ("english.conllu", "3\taux", "9\taux", 5, "head is '9'"),
        ("english.conllu", "3\taux", "_\taux", 5, "head is '_'"),
        ("english.conllu", "\twill\t", "\t\t", 5, "column 3 is empty"),
        ("english.conllu", "1-2", "1-9", 3, "range 1-9"),
        ("english.conllu", "ARG1", "ARG1|", 8, "empty role"),
        ("plain.conllu", "1\tHello", "1\tHel\tlo", 3, "shifts its columns"),
        ("plain.conllu", "\t", " ", 3, "needs 10 columns"),
        ("plain.conllu", "DEPS MISC", "UP:PRED UP:ARGHEADS", 1, "other columns"),
        ("finnish.conllu", "2:PBArg", "1:PBArg", 4, "not a predicate"),
        ("gold.conll09", "\tY\t", "\tyes\t", 2, "FILLPRED is 'yes'"),
        ("gold.props", "-     *)", "-     *", 1, r"\(A1 is never closed"),
        ("gold.props", "(V*)", "*))", 3, "not open"),
        ("gold.props", "(V*)", "V", 3, "not a bracket cell"),
        ("gold.props", "turn  ", "turn\xa0", 3, "no-break spaces"),
        ("gold.props", "turn", "-", 1, "0 predicate"),
        ("propbank.gold_conll", "0  2", "0  0", 3, "without a blank line"),
        ("standoff.conllup", "A1:3-3", "A2:3-3", 4, "same roles"),
        ("standoff.conllup", "A1:3-3", "A1:3-2", 4, "ends before"),
        ("standoff.conllup", "hunt.01", "_", 4, "no sense"),
        ("standoff.conllup", "global.columns", "columns", 1, "naming its ID"),
        ("owls.jsonl", '"index": 1', '"index": true', 1, "'index' is true"),
        ("owls.jsonl", '"index": 1', '"index": 4', 1, "does not fit"),
        ("owls.jsonl", '"index": 1', '"index": 1, "index": 2', 1, "twice"),
        ("owls.jsonl", "[2, 3]", "[2.0, 3]", 1, "'span' is"),
        ("owls.jsonl", "0.5", "NaN", 1, "not a finite number"),
        ("owls.jsonl", '"words"', '"tokens"', 1, "no 'words'"),
        ("owls.jsonl", '"Owls",', '"\\ud800",', 1, "surrogate"),
        ("owls.jsonl", "}\n", "}\n[1]\n", 2, "not a JSON object"),
        ("owls.jsonl", "]}\n", "]\n", 1, "not JSON"),
    ],
)
def test_a_fault_is_named_with_its_line(load, name, old, new, line, cause):
    with pytest.raises(WhodidError, match=cause) as caught:
        load(name, SAMPLES[name][1].replace(old, new))
    assert caught.value.place.file.endswith(name)
    assert caught.value.place.line == line


@pytest.mark.parametrize("name", SAMPLES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    where=st.floats(0, 1),
    cut=st.integers(0, 30),
    pasted=st.text('\t\n _-|:*()#019.Y"[]{},²', max_size=3),
    detected=st.booleans(),
)
def test_damage_is_refused_or_read_and_kept(load, written, name, *, where, cut, pasted, detected):
    format, text = SAMPLES[name]
    at = int(where * len(text))
    try:
        options = {} if detected else {"format": format}
        sentences = load("damaged", text[:at] + pasted + text[at + cut :], **options)
    except WhodidError as error:
        assert error.place.file.endswith("damaged")
        return
    if not detected and format != "jsonl":
        assert load("damaged", written(sentences, format), format=format) == sentences


@pytest.mark.parametrize("format", ["conllu", "conll09", "bio"])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_spreadsheets_quoting_is_undone(load, written, format, quoting):
    corpus = [Sentence(("He", '"', '"hi"', ",", '5"'), frames=()), Sentence(("So",), frames=())]
    rows = [line.split("\t") if line else [] for line in written(corpus, format).split("\n")]
    csv.writer(saved := io.StringIO(), "excel-tab", quoting=quoting).writerows(rows)
    assert load("saved.txt", saved.getvalue()) == corpus


@pytest.mark.parametrize("format", ["conllu", "conll09", "bio"])
@pytest.mark.parametrize("word", ['"hi"', '","', '""""', '""'])
def test_a_words_own_quotation_marks_stay(load, written, format, word):
    corpus = [Sentence((word, "a"), frames=())]
    assert load("a", written(corpus, format), format=format) == corpus


@pytest.mark.parametrize("start", ['1 "Hel lo"', "# text = Hel lo\n1 Hel lo"])
def test_a_tab_in_a_lone_word_without_a_tree_is_refused(load, start):
    with pytest.raises(WhodidError, match="shifts its columns"):
        load("a.conllu", tabbed(start + " _" * 8))


@pytest.mark.parametrize(
    "name, text",
    [
        ("a.conllu", "1\ta\n" * 9),
        ("a.sheet", "status: done\n" + "# a\n" * 9),
        ("a.ptb", "(S\n" + " (N a)\n" * 9),
        ("deep.txt", "".join(f"{n} a ||| O\n" for n in range(9))),
    ],
)
def test_a_record_of_too_many_lines_is_refused(load, monkeypatch, name, text):
    monkeypatch.setattr("whodid.core.limits.LONGEST_RECORD", 5)
    with pytest.raises(WhodidError, match="limit of 5 lines"):
        load(name, text)


@pytest.mark.parametrize("name", ["a.conllu", "a.jsonl"])
def test_a_tree_with_a_cycle_is_dropped_and_the_roles_are_kept(tmp_path, caplog, name):
    rows = "1 Owls _ _ _ _ 2 nsubj _ _ _ ARG0\n2 hunt _ _ _ _ 1 root _ _ hunt.01 V\n"
    frame = '{"predicate": {"index": 1}, "arguments": [{"role": "ARG0", "head": 0}]}'
    line = f'{{"words": ["Owls", "hunt"], "heads": [1, 0], "frames": [{frame}]}}'
    (tmp_path / name).write_text(line if name == "a.jsonl" else rows.replace(" ", "\t"))
    (sentence,) = whodid.read(tmp_path / name)
    assert (sentence.heads, sentence.relations) == (None, None)
    assert [(a.role, a.text) for a in sentence.frames[0].arguments] == [("ARG0", "Owls")]
    assert f"{name}:1: the heads form a cycle" in caplog.text
    assert whodid.score([sentence], [sentence]).arguments.f1 == 100
