"""Parallel files, Pharaoh files and computed links."""

import numpy as np
import pytest
from tasks.crosslingual.bitext import BOUGHT, FINNISH, LINKS, frame, links, sentence

import whodid
from whodid.tasks.crosslingual.aligner import MiddleLayer, computed_links, mutual_best
from whodid.tasks.crosslingual.links import read_links
from whodid.tasks.crosslingual.parallel import read_pairs

PAIRS = [(BOUGHT, whodid.Sentence(FINNISH))] * 3
CLEAN = "0-0 1-1\n\n4-4 5-2\n"


def pairs(source, target, split=None, aligned=False):
    return read_pairs(source, target, format=None, split=split, aligned=aligned)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN + "\n \n",
        " 1-1\t0-0  0-0 \n \n4-4\xa05-2\n",
        "0-0 1-1 2?2\n3p3\n4-4 5-2\n",
    ],
)
def test_pharaoh_files_as_saved(saved, text):
    assert read_links(saved("links", text), PAIRS) == [{(0, 0), (1, 1)}, set(), {(4, 4), (5, 2)}]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("0-0\n7-0\n0-0\n", 2, "7-0 is out of range: source sentence 2 has 7 words"),
        ("0-0\n0-0\n0-6\n", 3, "0-6 is out of range: target sentence 3 has 6 words"),
        ("0-0\n0-0\n", 3, "alignments for 2 sentence pairs, and the text has 3"),
        ("0-0\n" * 4, 4, "alignments for 4 sentence pairs"),
        ("0-0\n\n0-0\n\n0-0\n", 4, "alignments for 5 sentence pairs"),
        ("0-0\n0:1\n0-0\n", 2, "'0:1' is not a link"),
        ("0-0\n0-0\n-1-0\n", 3, "'-1-0' is not a link"),
    ],
)
def test_unsound_links_are_refused_with_the_line(saved, text, line, cause):
    with pytest.raises(whodid.WhodidError, match=f"links:{line}: .*{cause}"):
        read_links(saved("links", text), PAIRS)


@pytest.mark.parametrize("given", [[[(0, -1)]], [[(0.0, 1)]], ["0-0"], [(0, 0)], []])
def test_unsound_lists_are_refused(given):
    with pytest.raises(whodid.WhodidError, match=r"out of range|alignments"):
        whodid.project([BOUGHT], [FINNISH], alignments=given)


def test_a_line_is_one_sentence_with_offsets_in_its_file(saved):
    text = "Mene. Tule.\r\nHän jätti EU:n.\r\n\r\n"
    found = pairs(saved("en.txt", "Go. Come.\nShe bought it."), saved("fi.txt", "\ufeff" + text))
    assert [target.words for _, target in found] == [
        ("Mene", ".", "Tule", "."),
        ("Hän", "jätti", "EU:n", "."),
    ]
    assert all(
        text[a:b] == w for _, s in found for w, (a, b) in zip(s.words, s.offsets, strict=True)
    )


@pytest.mark.parametrize("order", [1, -1])
def test_sides_of_different_lengths_are_refused_with_the_line(saved, order):
    sides = saved("long.txt", "One\nTwo\nThree\n"), saved("short.txt", "Yksi\nKaksi\n")
    with pytest.raises(whodid.WhodidError, match=r"long.txt:3: .*'Three'\) has no translation"):
        pairs(*sides[::order])


def test_a_blank_line_on_one_side_is_pointed_out(saved, caplog):
    pairs(saved("en.txt", "One\n\nThree\n"), saved("fi.txt", "Yksi\nKaksi\nKolme\n"))
    assert "en.txt:2" in caplog.text


def test_given_links_must_say_which_words_they_count(saved):
    sides = saved("en.txt", "Go\nShe left.\n"), saved("fi.txt", "Mene\nHän lähti.\n")
    with pytest.raises(whodid.WhodidError, match=r"en.txt:2: .*`split='spaces'`"):
        pairs(*sides, aligned=True)
    assert pairs(*sides, "spaces", aligned=True)[1][0].words == ("She", "left.")
    assert pairs(*sides, "rules", aligned=True)[1][0].words == ("She", "left", ".")


def test_an_unsplit_side_is_split():
    ((_, chinese),) = pairs(["We bought books."], ["我们买了书。"])
    assert chinese.words == ("我们", "买", "了", "书", "。")


def test_shuffled_vectors_are_linked_whatever_their_language(rng):
    source, order = rng.normal(size=(8, 64)), rng.permutation(8)
    found = mutual_best(source, source[order] + 0.2 * rng.normal(size=(8, 64)) + 0.5)
    assert set(found) == {(i, j) for j, i in enumerate(order)}
    assert min(found.values()) > 0.9


def test_a_close_rival_lowers_confidence(rng):
    source = rng.normal(size=(6, 64))
    found = mutual_best(source, source[[0, 1, 2, 3, 4, 5, 0]])
    assert len(found) == 6
    assert found[0, 0] < 0.75 < found[1, 1]
    assert mutual_best(source, source[:0]) == {}


def test_vectors_do_not_depend_on_the_batch_and_reach_past_the_window(encoder):
    aligner, short = MiddleLayer(encoder, 1), ["the", "owl", "opened"]
    beside, long, empty = aligner.vectors([short, ["lamp", "turned"] * 60, []])
    assert (len(long), len(empty)) == (120, 0)
    assert long.any(axis=1).all()
    np.testing.assert_allclose(aligner.vectors([short])[0], beside, atol=0.05)


def test_computed_links_project_and_can_be_reused(encoder, tmp_path):
    """Random weights know no translations, but they know a word from itself."""
    source = sentence("the cook opened her jar today", frame(2, ARG0=1, ARG1=4))
    target, path = ["today", "jar", "opened", "cook"], tmp_path / "links"
    found = whodid.project([source], [target], encoder=encoder, save_alignments=path, min_link=0)
    assert {a.role: a.text for a in found[0].frames[0].arguments} == {"ARG0": "cook", "ARG1": "jar"}
    assert whodid.project([source], [target], alignments=path) == found
    assert not whodid.project([source], [target], encoder=encoder, min_link=1)[0].frames


def test_by_default_a_ready_models_vectors_link_the_words(monkeypatch):
    """The English one stands in, since the multilingual one is a large download."""
    monkeypatch.setattr("whodid.tasks.crosslingual.aligner.bundled", lambda _: "english")
    long = [word for k in range(50) for word in f"The cook opened {k} jars .".split()]
    sides = [["Owls", "hunt", "mice"], long, []], [["Then", "owls", "hunt", "mice"], long, ["a"]]
    short, same, empty = computed_links(pairs(*sides), None, 1)
    assert (set(short), empty) == ({(0, 1), (1, 2), (2, 3)}, {})
    assert set(same) == {(word, word) for word in range(300)}


def test_unlike_sentences_are_reported_and_project_nothing(monkeypatch, encoder, caplog):
    weak = [dict.fromkeys(links(LINKS), 0.2)]
    monkeypatch.setattr("whodid.tasks.crosslingual.linking.computed_links", lambda *_: weak)
    assert not whodid.project([BOUGHT], [FINNISH], encoder=encoder, min_link=0)[0].frames
    assert "1 of 1 pairs do not look like translations" in caplog.text


def test_an_unloadable_encoder_is_named_before_any_labelling(torch, tmp_path):
    class Idle:
        requires = frozenset()

        def label(self, sentences, **options):
            yield pytest.fail("labelling began")

    for command in (whodid.project, whodid.align):
        with pytest.raises(whodid.WhodidError, match=f"{tmp_path.name}' cannot be loaded .* Give"):
            command(["Go"], ["Mene"], model=Idle(), encoder=str(tmp_path))
