import gzip
import os
import subprocess
import sys
import threading

import pytest
from formats.samples import ENGLISH, FINNISH, JSONL, PLAIN, PROPBANK, SAMPLES, roles, tabbed

from whodid.core.errors import WhodidError
from whodid.formats import open_corpus, read


def test_ranges_empty_nodes_and_hash_words_leave_roles_on_their_words(load):
    first, second = load("english.conllu")
    assert first.words == ("We", "'ll", "turn", "#", "off")
    assert first.heads == (2, 2, None, 2, 2)
    assert roles(first) == [(2, "turn_off.01", [("ARG0", 0), ("ARGM-MOD", 1), ("ARG1", 3)])]
    assert first.frames[0].predicate.particles == (4,)
    assert (second.frames, second.document, second.place.line) == ((), "lamps", 11)


def test_layers_do_not_flicker(load):
    first, second = load("english.conllu")
    assert (second.lemmas, second.morphology) == (("_",), ("_",))
    assert first.layers == second.layers == {"lemma", "pos", "morph", "tree", "label"}
    text = tabbed("1 _ _ _ _ _ _ _ _ _\n\n1 Owls owl _ NNS _ _ _ _ _\n")
    first, second = load("late.conllu", text)
    assert first.layers == second.layers == {"lemma", "pos", "morph"}
    assert second.tags == ("NNS",)
    assert not load("bare.conllu", tabbed("1 Owls _ _ _ _ _ _ _ _\n"))[0].layers


@pytest.mark.parametrize(
    "name, number, expected",
    [
        ("multilingual.conllu", 0, []),
        ("multilingual.conllu", 1, [(1, "hunt.01", [("A0", 0)])]),
        ("finnish.conllu", 0, []),
        ("finnish.conllu", 1, [(1, "lentää.1", [("PBArg_0", 0)])]),
        ("gold.conll09", 0, [(1, "wash.01", [("A0", 0), ("A1", 0), ("V", 1)])]),
        ("blind.conll09", 1, [(1, None, [])]),
        ("gold.conll08", 0, [(3, "rinse.01", [("A0|A1", 2), ("SU", 3)])]),
        ("gold.props", 0, [(2, None, [("A1", (0, 2)), ("C-A1", (3, 4)), ("A2", (3, 4))])]),
        ("full.conll05", 0, [(1, "hum.01", [("A0", (0, 1))])]),
        ("propbank.gold_conll", 0, [(1, "take_off.07", [("ARG0", (0, 1))])]),
        ("ontonotes.v4_gold_conll", 0, [(1, "hunt.01", [("ARG0", (0, 1))])]),
    ],
)
def test_frames(load, name, number, expected):
    assert roles(load(name)[number]) == expected


def test_what_bracket_formats_tell_besides_roles(load):
    props, full, propbank = (
        load(name)[0] for name in ("gold.props", "full.conll05", "propbank.gold_conll")
    )
    assert (props.words, props.layers) == (("_",) * 5, set())
    assert (props.frames[0].predicate.lemma, props.frames[0].predicate.particles) == ("turn", (4,))
    assert (full.words, full.tags) == (("#", "hums"), ("NN", "VBZ"))
    assert (propbank.document, propbank.frames[0].predicate.particles) == ("a/b.xml", (2,))
    fused = load("fused.gold_skel", PROPBANK.replace("Owls  ", "[WORD]"))[0]
    assert (fused.words[0], fused.tags[0]) == ("[WORD]", "NNS")


def test_unannotated_sentences_have_no_frames_at_all(load):
    assert [s.frames for s in load("plain.conllu")] == [None, None]
    text = ENGLISH + "# propbank = no-up\n1\tHi\thi\tINTJ\tUH\t_\t0\troot\t_\t_\t\t\n"
    assert [s.frames for s in load("some.conllu", text)][1:] == [(), None]
    lines = '{"words": ["a"]}\n{"words": ["a"], "frames": []}\n'
    assert [s.frames for s in load("some.jsonl", lines)] == [None, ()]


def test_a_flag_without_a_sense_is_no_predicate_where_others_have_senses(load):
    text = SAMPLES["gold.conll09"][1].replace("ROOT\t_\t_\n", "ROOT\tY\t_\n")
    assert load("system.conll09", text)[1].frames == ()


def test_predicted_columns(load):
    gold, predicted = load("gold.conll09")[0], load("gold.conll09", predicted_columns=True)[0]
    assert (gold.tags, gold.heads) == (("NNS", "VBP"), (1, None))
    assert (predicted.tags, predicted.heads) == (("NNP", "NN"), (None, None))
    gold, predicted = load("gold.conll08")[0], load("gold.conll08", predicted_columns=True)[0]
    assert gold.words == ("Ice", "-", "cold", "rinses")
    assert gold.tags == ("NN", "HYPH", "JJ", "NNS")
    assert (predicted.tags[-1], predicted.heads) == ("VBZ", None)
    with pytest.raises(WhodidError, match="conllu has no predicted columns"):
        load("english.conllu", predicted_columns=True)


def test_joining_a_treebank_in_another_order(load, saved):
    first, second = load("standoff.conllup", treebank=saved("plain.conllu"))
    assert [(a.text, a.head, a.span) for a in first.frames[0].arguments] == [
        ("Owls", 0, (0, 1)),
        ("mice", 2, (2, 3)),
    ]
    assert (first.heads, second.words, second.frames) == ((1, None, 1), ("Hello",), ())
    for text, cause in [
        (PLAIN.replace("= b", "= c"), "no sentence with the sent_id 'b'"),
        (PLAIN[: PLAIN.index("3\tmice")], "3 words here but 2 words"),
    ]:
        with pytest.raises(WhodidError, match=cause):
            load("standoff.conllup", treebank=saved("other.conllu", text))


def test_conllup_follows_its_header(load):
    text = (
        "# global.columns = X:ID X:FORM GOLD:PRED GOLD:ARGHEADS\n1 Sowy _ _\n2 śpią sleep.01 A0:1"
    )
    [sentence] = load("gold.conllup", tabbed(text))
    assert (sentence.words, roles(sentence)) == (("Sowy", "śpią"), [(1, "sleep.01", [("A0", 0)])])


def test_json_offsets_and_unknown_keys(load):
    [sentence] = load("owls.jsonl")
    argument = sentence.frames[0].arguments[0]
    assert (argument.start, argument.end, argument.description) == (15, 19, "prey")
    assert sentence.extra == {"id": 7}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \t\n\n") + "\n\n",
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: text.replace("\t", " \t"),
    ],
)
def test_files_as_people_save_them(load, name, change):
    assert load(name, change(SAMPLES[name][1])) == load(name)


@pytest.mark.parametrize("name", SAMPLES)
def test_content_tells_the_format(saved, load, name):
    format, text = SAMPLES[name]
    corpus = open_corpus(saved("corpus.txt", text))
    assert (corpus.format, list(corpus)) == (format, load(name))


@pytest.mark.parametrize(
    "text",
    ["Owls hunt mice.\n", "1.\tOwls hunt.\n2.\tMice hide.\n", "# Notes\nsee *\n", "{curly} text\n"],
)
def test_prose_is_not_taken_for_a_corpus(saved, text):
    assert open_corpus(saved("prose.txt", text)).format == "text"


def test_gzip(tmp_path, load):
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(ENGLISH.encode()))
    assert list(read(tmp_path / "a.conllu.gz")) == load("english.conllu")


@pytest.mark.parametrize(
    "early, late, has_frames",
    [
        (FINNISH[: FINNISH.index("\n\n") + 2], FINNISH, True),
        ('{"words": ["a"]}\n', JSONL, True),
        ('{"words": ["a"]}\n', '{"words": ["b"]}\n', False),
        (PLAIN, PLAIN, False),
    ],
)
def test_a_pipe_may_show_its_first_mark_late(tmp_path, load, early, late, has_frames):
    text = early * 600 + late
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[text.encode()]).start()
    corpus = open_corpus(tmp_path / "pipe")
    assert corpus.has_frames == has_frames
    assert list(corpus) == load("file.txt", text)
    with pytest.raises(WhodidError, match="only once"):
        list(corpus)


def test_standard_streams_and_no_numba():
    code = (
        "import sys; from whodid.formats import read, write; write(read('-'), '-', 'conllu');"
        "assert 'numba' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], input=FINNISH.encode(), capture_output=True)
    assert (done.returncode, done.stdout.decode(), done.stderr) == (0, FINNISH, b"")
