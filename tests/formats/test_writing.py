import json
import re
from dataclasses import replace

import numpy as np
import pytest
from formats.samples import ENGLISH, FINNISH, SAMPLES, roles, tabbed

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats import output_format, write


def framed(words, *arguments, index=0, **predicate):
    return Sentence(words, frames=(Frame(Predicate(index, **predicate), arguments),))


def relabelled(sentence):
    """One new frame on the first word, if there is a second to be its argument."""
    if len(sentence.words) == 1:
        return replace(sentence, frames=())
    argument = Argument("NEW", head=1, span=(1, 2))
    return replace(sentence, frames=(Frame(Predicate(0, sense="new.09"), (argument,)),))


@pytest.mark.parametrize("name", SAMPLES)
def test_writing_back_changes_nothing_and_warns_of_nothing(load, written, caplog, name):
    format, text = SAMPLES[name]
    sentences = load(name)
    caplog.clear()
    assert written(sentences, format) == text
    assert not caplog.records


def test_comments_that_stand_alone_are_kept(load, written):
    text = f"# licence\n\n{ENGLISH}# end\n\n"
    sentences = load("a.conllu", text)
    assert written(sentences, "conllu") == text
    changed = written(map(relabelled, sentences), "conllu")
    assert changed.startswith("# licence\n\n# newdoc") and changed.endswith("\n\n# end\n\n")


@pytest.mark.parametrize("name", SAMPLES)
def test_nothing_of_the_old_roles_survives_relabelling(load, written, name):
    format, sentences = SAMPLES[name][0], [relabelled(s) for s in load(name)]
    text = written(sentences, format)
    assert not re.search(r"ARG[\dM]|A\d|Arg|C-V|SU|\.0?[17]\b(?!\tturn)|\b01\b(?<!part 001)", text)
    for new, again in zip(sentences, load(name, text), strict=True):
        assert replace(again, frames=()) == replace(new, frames=())
        found = [(f.predicate.index, a.role, a.text) for f in again.frames for a in f.arguments]
        assert found == [(0, "NEW", word) for word in new.words[1:2]]


def test_changed_layers_are_written_over_the_rest(load, written):
    sentence = replace(relabelled(load("finnish.conllu")[1]), heads=(None, 0), relations=None)
    assert written([sentence], "conllu") == tabbed("""
# newdoc id = pöllöt
1 Pöllö pöllö NOUN N Case=Nom 0 _ 2:nsubj PBSENSE=new.09
2 lentää lentää VERB V _ 1 _ 1:PB:NEW SpaceAfter=No
""")
    sentence = replace(load("gold.conll09")[0], heads=(None, 0), tags=("A", "B"))
    assert written([sentence], "conll09") == tabbed("""
1 Cats cat cats A NNP _ _ 0 0 SBJ ROOT _ _ A0|A1
2 wash wash wash B NN _ _ 1 0 ROOT ROOT Y wash.01 V
""")


def test_relabelling_keeps_the_columns_that_no_layer_holds(load, written):
    text = written(map(relabelled, load("ontonotes.v4_gold_conll")), "conll12")
    assert [line.split()[5:] for line in text.split("\n")[1:3]] == [
        ["(TOP(S(NP*)", "new", "09", "1", "Ann", "(NORP)", "(V*)", "(4)"],
        ["(VP*)))", "-", "-", "-", "Ann", "*", "(NEW*)", "-"],
    ]
    text = written(map(relabelled, load("english.conllu")), "conllu")
    assert tabbed("3.1 turn turn VERB VB _ _ _ 3:conj _ _ _") in text


def test_a_labelled_blind_file_gets_its_columns_in_every_sentence(load, written):
    text = written(map(relabelled, load("blind.conll09")), "conll09")
    assert [len(line.split("\t")) for line in text.split("\n") if line] == [14, 15, 15]


def test_sentences_of_several_layouts_are_written_in_the_first(load, written):
    sentences = load("multilingual.conllu") + load("finnish.conllu") + load("plain.conllu")
    again = load("all.conllu", written(sentences, "conllu"))
    assert [s.frames for s in again] == [s.frames for s in sentences]


def test_changing_layout_keeps_the_rest_of_conllu(load, written, saved):
    english = written(load("finnish.conllu"), "conllu", layout="english")
    assert "2:nsubj\t_\t_\tPBArg_0\n" in english
    assert written(load("a.conllu", english), "conllu", layout="finnish") == FINNISH.replace(
        "1\tNiin", "# propbank = no-predicates\n1\tNiin"
    )
    joined = load("standoff.conllup", treebank=saved("plain.conllu"))
    assert tabbed("1 Owls owl NOUN NNS Number=Plur 2 nsubj _ _ _ A0") in written(joined, "conllu")
    assert written(joined, "conllup") == SAMPLES["standoff.conllup"][1]


@pytest.mark.parametrize(
    "name, format, lost",
    [
        ("english.conllu", "jsonl", "XPOS,enhanced dep,MISC,comments,multiword,empty nodes"),
        ("english.conllu", "conll08", "morphology,particles,documents"),
        ("gold.conll09", "conllu", "PLEMMA,PPOS,PHEAD,labelled V"),
        ("ontonotes.v4_gold_conll", "conll05", "words,tags,constituent trees,coreference"),
        ("owls.jsonl", "conllu", "spans,probabilities,offsets,JSON keys,descriptions"),
    ],
)
def test_each_loss_is_named_once(load, written, caplog, name, format, lost):
    written(load(name) * 2, format)
    for thing in lost.split(","):
        assert " ".join(caplog.messages).count(thing) == 1


def test_json_keys_stay_with_a_predicate_but_not_with_a_changed_argument(load, written):
    [sentence] = load("owls.jsonl")
    frame = Frame(Predicate(1), (Argument("ARG0", head=np.int64(2), probability=np.float32(1)),))
    line = json.loads(written([replace(sentence, frames=(frame,))], "jsonl"))
    assert (line["id"], line["frames"][0]["predicate"]["voice"]) == (7, "active")
    assert line["frames"][0]["arguments"] == [
        {"role": "ARG0", "head": 2, "text": "mice", "start": 15, "end": 19, "probability": 1}
    ]


def test_json_offsets_survive_words_that_the_text_spells_otherwise(load, written):
    text = SAMPLES["owls.jsonl"][1].replace('["Owls"', '["owls"')
    assert written(load("a.jsonl", text), "jsonl") == text


@pytest.mark.parametrize(
    "format, expected", [("conllu", ("New York", "a_b_")), ("conll12", ("New_York", "a_b_"))]
)
def test_white_space_is_replaced_where_it_would_break_a_row(
    load, written, caplog, format, expected
):
    text = written([Sentence(("New York", "a\tb\n"), frames=())], format)
    assert load("a", text, format=format)[0].words == expected
    assert "'_' stands for" in caplog.text


@pytest.mark.parametrize(
    "format, argument, cause",
    [
        ("conll05", Argument("A0", head=1), "needs each argument's span"),
        ("conllu", Argument("A0", span=(1, 2)), "needs each argument's head"),
        ("conll09", Argument("A|B", head=1), "cannot hold the role"),
        ("conll12", Argument("A(0)", span=(1, 2)), "cannot hold the role"),
    ],
)
def test_what_cannot_be_written_leaves_the_old_file(tmp_path, format, argument, cause):
    (tmp_path / "out").write_text("old")
    with pytest.raises(WhodidError, match=cause):
        write([framed(("a", "b")), framed(("a", "b"), argument)], tmp_path / "out", format)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_brackets_never_cross(load, written, caplog):
    arguments = Argument("A0", span=(1, 3)), Argument("A1", span=(2, 4))
    [again] = load(
        "a.props", written([framed(tuple("abcd"), *arguments, particles=(1,))], "conll05")
    )
    assert roles(again) == [(0, None, [("A0", (1, 3))])]
    assert again.frames[0].predicate.particles == (1,)
    assert "cross" in caplog.text


def test_bio_lets_a_longer_span_go_on_as_a_continuation(written):
    arguments = Argument("A1", span=(0, 5)), Argument("A0", head=1)
    text = written([framed(tuple("abcdef"), *arguments, index=2, sense="c.01")], "bio")
    assert text == tabbed("a - B-A1\nb - B-A0\nc c.01 B-V\nd - B-C-A1\ne - I-C-A1\nf - O\n")


def test_conllu_has_what_the_validator_asks_for(load, written):
    text = written(load("a.txt", "Owls (two) hunt.\n\nOwls (two) hunt.\n"), "conllu")
    comments = [line for line in text.split("\n") if line.startswith("#")]
    assert comments == [x for n in "12" for x in (f"# sent_id = {n}", "# text = Owls (two) hunt.")]
    joined = [line.split("\t")[1] for line in text.split("\n") if line.endswith("SpaceAfter=No")]
    assert joined == ["(", "two", "hunt"] * 2
    respelt = written([Sentence(("can", "not"), text="cant")], "conllu")
    assert "# text = can not\n# text_orig = cant\n" in respelt


def test_only_universal_tags_go_in_upos(load, written):
    corpus = [Sentence(("a",), tags=(tag,), morphology=("_",)) for tag in ("NNS", "SYM", "NOUN")]
    text = written(corpus, "conllu")
    rows = [line.split("\t")[3:5] for line in text.split("\n") if line.startswith("1")]
    assert (rows, text.count("# text = a\n")) == ([["_", "NNS"], ["SYM", "_"], ["NOUN", "_"]], 3)
    assert load("a.conllu", text) == corpus
    custom_tags = load("b.conllu", tabbed("1 a _ Noun N _ _ _ _ _\n"))
    assert "\tNoun\tN\t" in written(custom_tags, "conllup")


def test_the_ending_tells_the_format(tmp_path, load):
    names = ("-", "a.CONLLU.gz", "a.props", "a.gold_skel", "a.bio")
    assert [output_format(n) for n in names] == ["jsonl", "conllu", "conll05", "conll12", "bio"]
    write(load("full.conll05"), tmp_path / "a.gold_conll")
    write(load("full.conll05"), tmp_path / "a.props")
    assert (tmp_path / "a.gold_conll").read_text().split()[-4:] == [
        "(VP*)))",
        "hum",
        "hum.01",
        "(V*)",
    ]
    assert (tmp_path / "a.props").read_text() == "-    (A0*)\nhum  (V*)\n\n"


@pytest.mark.parametrize(
    "name, options", [("a.txt", {}), ("a.jsonl", {"format": "xml"}), ("a.bio", {"layout": "x"})]
)
def test_a_bad_target_is_refused_before_any_sentence_is_taken(tmp_path, name, options):
    sentences = iter([Sentence(("a",))])
    with pytest.raises(WhodidError):
        write(sentences, tmp_path / name, **options)
    assert len(list(sentences)) == 1 and not list(tmp_path.iterdir())
