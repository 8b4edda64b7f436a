"""Corpora as other tools and PropBanks write them."""

import json
from dataclasses import replace

import pytest
from formats.samples import DIALECTS, SAMPLES, roles, tabbed

from whodid.core.errors import WhodidError
from whodid.formats import open_corpus

TEXTS = {name: text for name, (_, text) in (SAMPLES | DIALECTS).items()}
WANT_SLEEP = [(2, None, [("A0", (0, 2)), ("A1", (3, 5))]), (4, None, [("A0", (0, 2))])]
HEADS = [("A0", 0), ("A1", 2)]
SPANS = [("ARG0", (0, 1)), ("ARG1", (2, 4))]


@pytest.mark.parametrize(
    "name, words, expected",
    [
        (
            "russian.conllu",
            "Совы ловят мышей",
            [[(1, "ловить.1", [("PBArg_0", 0), ("PBArg_1", 2)])]],
        ),
        ("supar.conllu", "Old owls want to sleep", [WANT_SLEEP]),
        ("supar-heads.conllu", "Owls hunt mice", [[(1, None, HEADS)]]),
        ("heads-br.conll", "Corujas caçam ratos", [[(1, None, HEADS)]]),
        ("spans-br.conll", "As corujas dormem", [[(2, "dormir.01", [("A0", (0, 2))])], []]),
        ("starless.props", "_ _ _", [[(1, None, [("A0", (0, 1)), ("A1", (2, 3))])]]),
        (
            "dkpro.conll",
            "Owls hunt sleep",
            [[(1, "hunt.01", [("A0", (0, 1))]), (2, "sleep.01", [("A0", (0, 1))])]],
        ),
        ("own-head.conll", "Eulen jagen Mäuse", [[(1, "hunt.01", HEADS)]]),
        ("gaps.conll", "Eulen jagen Mäuse", [[(1, "hunt.01", HEADS)]]),
        ("deep.txt", "Old owls want to sleep", [WANT_SLEEP, WANT_SLEEP[:1]]),
        ("lsgn.jsonlines", "Yes", [[], WANT_SLEEP]),
        ("allennlp.jsonl", "Owls hunt small mice", [[(1, None, SPANS)], []]),
        ("indented.json", "Owls hunt small mice", [[(1, None, SPANS)], []]),
        ("listed.json", "Owls hunt small mice", [[(1, None, SPANS)], []]),
        ("owls.bio", "Owls pick mice up", [[(1, "pick_up.04", [("ARG0", (0, 1))])], []]),
    ],
)
def test_frames_by_name_and_by_content(saved, load, name, words, expected):
    format, text = DIALECTS[name]
    sentences = load(name, text)
    assert (sentences[0].words, list(map(roles, sentences))) == (tuple(words.split()), expected)
    corpus = open_corpus(saved("corpus.txt", "\ufeff" + text.replace("\n", "\r\n")))
    assert (corpus.format, corpus.has_frames, list(corpus)) == (format, True, sentences)
    assert load("corpus", text, format=format) == sentences


@pytest.mark.parametrize("name", [name for name in DIALECTS if "conll" in DIALECTS[name][0]])
def test_they_are_written_back_in_their_own_layout(load, written, name):
    format, text = DIALECTS[name]
    sentences = load(name, text)
    assert written(sentences, format) == text
    first = sentences[0].frames[0]
    changed = replace(sentences[0], frames=(replace(first, arguments=first.arguments[-1:]),))
    assert load(name, written([changed], format)) == [changed]


def test_layers_and_documents(load):
    heads, spans, native, gaps, lsgn, dkpro, bio = (
        load(name, TEXTS[name])[0]
        for name in (
            *("heads-br.conll", "spans-br.conll", "own-head.conll", "gaps.conll"),
            *("lsgn.jsonlines", "dkpro.conll", "owls.bio"),
        )
    )
    assert (heads.lemmas[1], heads.tags[1], heads.relations[0]) == ("caçar", "V-FIN", "SUBJ")
    assert heads.heads == native.heads == gaps.heads == (1, None, 1)
    assert [phrase.label for phrase in spans.phrases] == ["TOP", "FCL", "NP", "VP"]
    assert (spans.morphology[0], spans.heads, lsgn.document) == ("F|P", None, "barn")
    assert [frame.predicate.particles for frame in (*dkpro.frames, *bio.frames)] == [(), (), (3,)]


def test_skipped_ids_are_pointed_out_and_closed_in_every_column(load, written, caplog):
    text = tabbed("1 a _ _ _ _ 5 dep 5:PBArg_0 _\n4-5 bc _ _ _ _ _ _ _ _\n")[:-1]
    text = text.replace("4-5", "2-5") + tabbed(
        "2 b _ _ _ _ 5 dep _ _\n5 c _ _ _ _ 0 root _ PBSENSE=c.1\n"
    )
    [sentence] = load("gaps.conllu", text)
    assert "skip numbers" in caplog.text
    assert (sentence.heads, roles(sentence)) == ((2, 2, None), [(2, "c.1", [("PBArg_0", 0)])])
    again = written([replace(sentence, lemmas=("x", "y", "z"))], "conllu")
    assert again.startswith(tabbed("1 a x _ _ _ 3 dep 3:PBArg_0 _\n2-3 bc _ _ _ _ _ _ _ _"))


@pytest.mark.parametrize(
    "name, old, new, line, cause",
    [
        ("gaps.conll", "\t4\tnsubj", "\t2\tnsubj", 1, "names the ID 2"),
        ("gaps.conll", "1\tEulen", "2\tEulen", 1, "ID is '2' where 1"),
        ("gaps.conll", "7\tMäuse", "3\tMäuse", 3, "ID is '3' where 5"),
        ("russian.conllu", "PBARG=2:", "PBARG=3:", 1, "not a predicate"),
        ("supar.conllu", "3:B-A1", "2:B-A1", 4, "not a role of a predicate"),
        ("deep.txt", "|||", "\t", 1, "between its words and its tags"),
        ("deep.txt", "O O B-V", "O O B-V|", 2, "not a BIO tag"),
        ("deep.txt", "4 Old", "5 Old", 2, "not the index"),
        ("deep.txt", "O O B-V", "O B-V", 2, "5 words but 4 tags"),
        ("deep.txt", "O O B-V", "O A1 B-V", 2, "not a BIO tag"),
        ("lsgn.jsonlines", "[3, 1, 2", "[3, 0, 2", 1, "does not fit its sentence"),
        ("lsgn.jsonlines", "[[], ", "[", 1, "one list for each"),
        ("allennlp.jsonl", '"B-V", ', "", 1, "one BIO tag for each"),
        ("owls.bio", "B-ARG0", "ARG0", 1, "not a BIO tag"),
    ],
)
def test_a_fault_is_named_with_its_line(load, name, old, new, line, cause):
    with pytest.raises(WhodidError, match=cause) as caught:
        load(name, TEXTS[name].replace(old, new))
    assert caught.value.place.line == line


def test_a_verb_that_allennlp_left_untagged_is_found_by_its_order(load):
    verbs = [{"verb": "had", "tags": tags} for tags in (["O"] * 3, ["B-ARG0", "O", "B-V"])]
    [sentence] = load("a.jsonl", json.dumps({"verbs": verbs, "words": ["We", "had", "had"]}))
    assert roles(sentence) == [(1, None, []), (2, None, [("ARG0", (0, 1))])]


def test_a_users_own_verbs_pass_through(load):
    [sentence] = load("a.jsonl", '{"words": ["Owls", "hunt"], "verbs": ["hunt"]}')
    assert (sentence.frames, sentence.extra) == (None, {"verbs": ["hunt"]})


def test_allennlps_input_is_a_document(load):
    line = '{"id": "a", "%s": "Owls hunt. Mice hide."}'
    assert load("a.jsonl", line % "sentence") == load("a.jsonl", line % "text")


@pytest.mark.parametrize("indent", ["\n", ""])
def test_indented_json_without_a_text_is_refused(load, indent):
    with pytest.raises(WhodidError, match="none of the columns 'words', 'id' plainly holds text"):
        load("a.txt", f'{{{indent}"words": ["Owls"],\n  "id": 1\n}}\n')
