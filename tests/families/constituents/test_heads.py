"""Head rules, and the dependencies that they give."""

import json

import pytest

import whodid
from whodid.cli.convert import convert
from whodid.roles.head_rules import HeadRules, head_rules, language_of, with_dependencies

CHINESE = (
    "(IP (NP (DNP (NP (PN 我)) (DEG 的)) (NP (NN 猫))) (VP (PP (P 在) (LCP (NP (NN 家)) (LC 里)))"
    " (VP (VV 吃) (AS 了) (NP (NN 鱼)))) (PU 。))"
)
OWLS = """\
d 0 0 The  DT  (TOP(S(NP-SBJ-1* -   -      (ARG0*
d 0 1 owl  NN  *)               -   -      *)
d 0 2 sat  VBD (VP*             sit sit.01 (V*)
d 0 3 on   IN  (PP-LOC*         -   -      (ARG2*
d 0 4 hay  NN  (NP*)))          -   -      *)
d 0 5 .    .   *))              -   -      *
"""


@pytest.fixture
def tree(tmp_path):
    def read(text):
        (tmp_path / "tree.ptb").write_text(text, "utf-8")
        return next(whodid.read(tmp_path / "tree.ptb"))

    return read


@pytest.mark.parametrize(
    "text, head",
    [
        ("(NP (DT the) (NN barn) (NNS owls))", "owls"),
        ("(NP (NP (NN owl)) (PP (IN of) (NP (NN prey))))", "owl"),
        ("(NP (NP (NNP Ann)) (POS 's))", "'s"),
        ("(NP (DT the) (JJ rich))", "rich"),
        ("(NP (NNS owls) (, ,) (CC and) (NNS bats))", "owls"),
        ("(S (NP (PRP we)) (VP (MD may) (VP (VB go))) (. .))", "may"),
        ("(SBAR (IN if) (S (VP (VB go))))", "if"),
        ("(PP (IN out) (IN of) (NP (NN hay)))", "out"),
        ("(FRAG (NP (NN hay)) (ADJP (JJ dry)) (. !))", "dry"),
        ("(UNHEARD (`` ``) (NN a) (NN b))", "a"),
        ("(X (. ?) (. !))", "?"),
        ("(S (NP (NN hay)) (VP (-NONE- *?*)))", "hay"),
    ],
)
def test_english_heads(tree, text, head):
    sentence = with_dependencies(tree(text), head_rules("english"))
    assert [w for w, h in zip(sentence.words, sentence.heads, strict=True) if h is None] == [head]


def test_chinese_is_told_by_its_labels(tree):
    assert language_of([tree("(S (NP (NN hay)))")]) == "english"
    rules = head_rules(language_of([tree(CHINESE)]))
    assert with_dependencies(tree(CHINESE), rules).heads == (1, 2, 6, 6, 5, 3, None, 6, 6, 6)


def test_an_order_of_preference_differs_from_a_set_of_equals(tree):
    sentence = tree("(P (A a) (B b) (C c))")
    for text, head in [("P left B A", 1), ("P left B|A", 0), ("P left Z\nP right Y", 2)]:
        assert HeadRules(text).head_words(sentence.phrases, sentence.tags) == [head, head]


def test_faulty_rules(tmp_path):
    (tmp_path / "rules.txt").write_text("# mine\nNP right NN\nVP first VB\n")
    with pytest.raises(whodid.WhodidError, match=r"rules\.txt:3: 'VP first VB' is not a head rule"):
        head_rules(tmp_path / "rules.txt")
    with pytest.raises(whodid.WhodidError, match="invisible"):
        HeadRules("NP\u200b right NN")
    with pytest.raises(whodid.WhodidError, match="neither a language nor a file"):
        head_rules("englisch")


def test_convert_gives_dependencies_and_argument_heads(tmp_path):
    (tmp_path / "a.gold_conll").write_text(OWLS)
    convert(files=[str(tmp_path / "a.gold_conll")], output=str(tmp_path / "a.conllu"))
    (sentence,) = whodid.read(tmp_path / "a.conllu")
    assert sentence.heads == (1, 2, None, 2, 3, 2)
    assert sentence.relations == ("DT", "NP-SBJ", "ROOT", "PP-LOC", "NP", ".")
    assert [(a.role, a.head) for a in sentence.frames[0].arguments] == [("ARG0", 1), ("ARG2", 3)]


def test_only_named_rules_replace_a_files_dependencies(tmp_path):
    frame = {"predicate": {"index": 0}, "arguments": [{"role": "A", "head": 1, "span": [1, 3]}]}
    line = {"words": list("abc"), "heads": [None, 0, 1], "phrases": "(P (T a) (T b) (T c))"}
    (tmp_path / "a.jsonl").write_text(json.dumps(line | {"frames": [frame]}))
    (tmp_path / "rules").write_text("* right\n")
    output = tmp_path / "a.conllu"
    for rules, heads, head in [(None, (None, 0, 1), 1), (str(tmp_path / "rules"), (2, 2, None), 2)]:
        convert(files=[str(tmp_path / "a.jsonl")], output=str(output), head_rules=rules)
        (sentence,) = whodid.read(output)
        assert (sentence.heads, sentence.frames[0].arguments[0].head) == (heads, head)


def test_a_very_deep_tree(tree):
    sentence = tree("(VP (VB a) " * 3000 + "(NN z)" + ")" * 3000)
    frames = [whodid.Frame(whodid.Predicate(0), (whodid.Argument("A", span=(1, 3001)),))]
    framed = whodid.Sentence(
        sentence.words, tags=sentence.tags, phrases=sentence.phrases, frames=frames
    )
    converted = with_dependencies(framed, head_rules("english"))
    assert converted.heads == (None, *range(3000))
    assert converted.frames[0].arguments[0].head == 1
