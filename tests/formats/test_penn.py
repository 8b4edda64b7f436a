"""Constituent trees in Penn files, parse columns and JSON Lines, and joined from a treebank."""

import json
from dataclasses import replace

import pytest
from formats.samples import FULL05, PROPBANK
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whodid import Sentence, WhodidError
from whodid.core.phrases import Phrase
from whodid.formats import open_corpus

TRACES = (
    "(TOP (S (NP-SBJ-1 (NNS Mice)) (VP (VBP are) (VP (VBN hunted) (NP (-NONE- *-1)) "
    "(PP-LOC=2 (-LRB- -LRB-) (IN in) (NP (NNS barns)))))))\n"
)
SPREAD = """\
*x* A notice (with a bracket
<S ID=1>
( (S
    (NP-SBJ-1 (NNS Mice) )

    (VP (VBP are)
      (VP (VBN
            hunted)
        (NP (-NONE- *-1) )
        (PP-LOC=2 (-LRB- -LRB-) (IN in) (NP (NNS barns) )))) ))
</S>
"""
PARSED = "(ROOT (S (NP (NNP Owls)) (VP (VB take) (PP (IN off)))))\n"


def test_function_tags_empty_elements_and_escapes(load, written):
    (sentence,) = load("a.ptb", TRACES)
    assert sentence.words == ("Mice", "are", "hunted", "(", "in", "barns")
    assert sentence.tags == ("NNS", "VBP", "VBN", "-LRB-", "IN", "NNS")
    assert sentence.phrases[2] == Phrase("NP", 0, 1, 1, ("SBJ",), "-1")
    assert sentence.phrases[5:8] == (
        Phrase("NP", 3, 3, 4),
        Phrase("-NONE-", 3, 3, 5, empty="*-1"),
        Phrase("PP", 3, 6, 4, ("LOC",), "=2"),
    )
    assert written([sentence], "ptb") == TRACES


@pytest.mark.parametrize(
    "text",
    [
        SPREAD * 2,
        "\ufeff" + (SPREAD * 2).replace("\n", "\r\n").rstrip(),
        TRACES.strip() * 2,
        TRACES.replace("TOP", "S1") + "\n\n  " + TRACES.replace("TOP", "ROOT").replace(" ", "\t"),
        (TRACES[5:-2] + "\n") * 2,
    ],
)
def test_layout_and_wrapper_make_no_difference(load, text):
    assert load("trees.txt", text) == load("a.ptb", TRACES) * 2


@pytest.mark.parametrize("text", ["(Applause)\n(Loud laughter)\n", "(a (b c)) is a list.\n"])
def test_text_with_brackets_stays_text(saved, text):
    assert open_corpus(saved("a.txt", text)).format == "text"


@pytest.mark.parametrize(
    "text, line, cause",
    [
        (PARSED + PARSED[:-2] + "\n" + PARSED, 2, "not closed when the next begins, on line 3"),
        (PARSED + "(S (NN a)\n(S (NN b))\n", 2, "not closed when the input ends"),
        (PARSED + PARSED.replace("Owls", "Owls)"), 2, "closes a bracket that is not open"),
        ("(S (NN a))\n  (VP (VB b)))\n", 2, "not open, in the tree that begins on line 1"),
        ("(S\n (DT the (NN owl)))", 2, r"\(DT the is not closed"),
        ("(S (NP (DT the)\n owl))", 2, "'owl' has no tag"),
        ("(S (NNP New York))", 1, "'York' has no tag"),
        ("(S (NN a) (-LRB- ()))", 1, "holds no word"),
        ("(S (NN a) ((NN b)))", 1, "has no label"),
        (PARSED + "-41.7\n", 2, "outside any tree"),
    ],
)
def test_faulty_brackets_get_file_line_and_cause(load, text, line, cause):
    with pytest.raises(WhodidError, match=f"bad.ptb:{line}: .*{cause}"):
        load("bad.ptb", text)


@pytest.mark.parametrize(
    "old, new, line, cause",
    [("*)))", "*))", 1, "never closed"), ("*)))", "*))))", 3, "not open"), ("(VP*", "*VP", 2, "")],
)
def test_faults_in_a_parse_column(load, old, new, line, cause):
    with pytest.raises(WhodidError, match=f"a.gold_conll:{line}: .*{cause}"):
        load("a.gold_conll", PROPBANK.replace(old, new))


def test_a_treebank_brings_its_own_tags(load, saved, written):
    (gold,) = load("propbank.gold_conll")
    (joined,) = load("propbank.gold_conll", treebank=saved("auto.txt", PARSED))
    assert (joined.tags, joined.frames) == (("NNP", "VB", "IN"), gold.frames)
    assert joined.phrases == load("auto.ptb", PARSED)[0].phrases != gold.phrases
    assert load("again.gold_conll", written([joined], "conll12")) == [joined]


@pytest.mark.parametrize("tag", ["XX", "_"])
def test_a_parser_that_does_not_tag_leaves_the_tags(load, saved, tag):
    trees = saved("auto.ptb", f"(S ({tag} Owls) (VP ({tag} take) ({tag} off)))")
    assert load("propbank.gold_conll", treebank=trees)[0].tags == ("NNS", "VBP", "RP")


def test_respelled_leaves_match_and_the_words_stay(load, saved):
    words = ["[", '"', "1/2", ":-)", "New York", "”", "-RRB-"]
    leaves = ["-LSB-", "``", r"1\/2", ":--RRB-", "New\N{NO-BREAK SPACE}York", "''", "-RRB-"]
    trees = saved("a.ptb", f"(X {' '.join(f'(T {leaf})' for leaf in leaves)})")
    lines = f'{{"words": []}}\n{json.dumps({"words": words})}\n'
    assert [list(s.words) for s in load("a.jsonl", lines, treebank=trees)] == [[], words]


def test_a_treebank_gives_words_to_files_without_them(load, saved):
    trees = saved("a.ptb", PARSED)
    skeleton = PROPBANK.replace("Owls", "[WORD]").replace("take  VBP", "[WORD] VBP")
    for name, text in (
        ("a.props", "- (A0*)\ntake (V*)\n- *\n"),
        ("a.gold_skel", skeleton.replace(" off ", " [WORD] ")),
    ):
        assert load(name, text, treebank=trees)[0].frames[0].arguments[0].text == "Owls"


@pytest.mark.parametrize("failure", ["(())", "()", "(S1)"])
def test_a_failed_parse_is_flat_and_keeps_no_gold_tag(load, saved, caplog, failure):
    trees = saved("auto.ptb", f"{failure}\n{PARSED}")
    first, second = load("a.gold_conll", PROPBANK * 2, treebank=trees)
    assert (first.phrases, first.tags) == ((Phrase("TOP", 0, 3, None),), ("XX",) * 3)
    assert second.tags == ("NNP", "VB", "IN")
    assert "auto.ptb:1: this tree is empty" in caplog.text


@pytest.mark.parametrize(
    "second, message",
    [
        (PARSED.replace("take", "\n took"), "ptb:3: .*word 2 is 'took'.*conll:5 has 'take'"),
        ("(S (NN Owls))", "ptb:2: the tree has 1 word.*conll:5 has 3"),
        (PARSED.replace("(IN off)", "(IN off) (. .)"), "ptb:2: the tree has 4 word"),
        (PARSED.replace("Owls", "Owls))"), "ptb:2: .*not open"),
        ("", "conll:5: .*ptb ends after 1 tree"),
        (PARSED * 2, "ptb:3: this tree is left over"),
    ],
)
def test_trees_that_do_not_fit_their_sentences(load, saved, second, message):
    with pytest.raises(WhodidError, match=message):
        load("a.gold_conll", PROPBANK * 2, treebank=saved("auto.ptb", PARSED + second))


def test_json_lines_hold_trees_and_entities(load, written):
    for corpus in (load("ontonotes.v4_gold_conll"), load("a.conll05", FULL05)):
        assert load("a.jsonl", written(corpus, "jsonl")) == corpus
    assert corpus[0].phrases[1].label == "S"
    assert load("ontonotes.v4_gold_conll")[0].entities == ("B-NORP", "O")


@pytest.mark.parametrize(
    "tree, cause",
    [("(S (NN b))", "is 'b'"), ("(S (NN a)", "not closed"), ("(A a)(A a)", "2 trees")],
)
def test_faulty_trees_in_json_lines(load, tree, cause):
    with pytest.raises(WhodidError, match=f"a.jsonl:2: .*{cause}"):
        load("a.jsonl", "\n" + json.dumps({"words": ["a"], "phrases": tree}))


def test_users_own_keys_of_those_names_pass_through(load, written):
    line = {"words": ["a"], "entities": [{"label": "ORG"}], "phrases": ["a"], "frames": []}
    (sentence,) = load("a.jsonl", json.dumps(line))
    assert sentence.layers == frozenset()
    assert json.loads(written([sentence], "jsonl")) == line


def test_writing_brackets_needs_a_tree(written):
    with pytest.raises(WhodidError, match="no constituent tree"):
        written([Sentence(("a",))], "ptb")


LEAVES = st.sampled_from(["(NN owl)", "(SYM #)", "(SYM *)", "(NFP :-RRB-)", "(-NONE- *T*-1)"])
LABELS = st.sampled_from(["NP", "S-TPC-1", "PP-LOC-PRD=2"])
TREES = st.recursive(
    LEAVES,
    lambda trees: st.builds(
        lambda label, below: f"({label} {' '.join(below)})",
        LABELS,
        st.lists(trees, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40, derandomize=True
)
@given(before=TREES, after=TREES)
def test_any_tree_comes_back(load, written, before, after):
    text = f"(TOP {before} (VB go) {after})\n"
    (sentence,) = load("a.ptb", text)
    assert replace(sentence, phrases=list(sentence.phrases)) == sentence  # which checks the tree
    assert written(load("a.jsonl", written([sentence], "jsonl")), "ptb") == text
    (overt,) = load("a.conll12", written([sentence], "conll12"))
    assert [(p.full_label, p.span) for p in overt.phrases] == [
        (p.full_label, p.span) for p in sentence.phrases if p.start < p.end
    ]


@pytest.mark.parametrize("level", ["(NP ", "(NP (NN a) "], ids=["unary", "branching"])
def test_a_very_deep_tree_is_read_written_and_compared(load, written, level):
    text = f"(TOP {level * 1100}(NN z){')' * 1101}\n"
    (deep,) = load("deep.txt", text)
    for format in ("ptb", "jsonl", "conll12"):
        (again,) = load("again", written([deep], format))
        assert again.phrases == deep.phrases
        assert hash(again.phrases) == hash(deep.phrases)
        assert written([again], "ptb") == text
    with pytest.raises(WhodidError, match="not closed"):
        load("deep.ptb", text[:-2])
