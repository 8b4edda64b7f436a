import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.learn.clusters import read_paths, write_paths
from whodid.tasks.crosslingual.links import pharaoh, read_links
from whodid.tasks.jobs.changes import as_changes, with_changes

WORDS = st.sampled_from(["owl", "#", "_", '"', "1", "-", "Y", "猫", "a|b", "(", "*", "🙂"])
SENSES = st.sampled_from([None, "run.02", "v-w1f1", "make.LV", "a.m.01"])
ROLES = st.sampled_from(["A0", "C-A0", "ARGM-TMP", "PBArg_1", "eater", "a:b"])
fixtures_are_reused = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@st.composite
def sentences(draw, overlapping=False):
    words = draw(st.lists(WORDS, min_size=1, max_size=6))
    indices = st.integers(0, len(words) - 1)
    frames = []
    for index in sorted(draw(st.sets(indices, max_size=3))):
        starts = sorted(draw(st.sets(indices)))
        limits = [len(words)] * len(starts) if overlapping else [*starts[1:], len(words)]
        arguments = tuple(
            Argument(draw(ROLES), head=start, span=(start, draw(st.integers(start + 1, limit))))
            for start, limit in zip(starts, limits, strict=False)
        )
        particles = tuple(sorted(draw(st.sets(indices, max_size=2)) - {index}))
        frames.append(Frame(Predicate(index, sense=draw(SENSES), particles=particles), arguments))
    return Sentence(
        words,
        lemmas=[f"{word}x" for word in words],
        tags=["T"] * len(words),
        morphology=[draw(st.sampled_from(["_", "A=b|C=d"])) for _ in words],
        heads=[draw(st.sampled_from([None, *range(word)])) for word in range(len(words))],
        relations=["dep"] * len(words),
        frames=frames,
        document=draw(st.sampled_from(["one", "two"])),
    )


def view(sentence, kept):
    def pick(owner):
        return [getattr(owner, name) for name in kept if hasattr(owner, name)]

    frames = [(pick(f.predicate), list(map(pick, f.arguments))) for f in sentence.frames]
    return pick(sentence), frames


TREES = "words lemmas tags heads relations sense head"


@pytest.mark.parametrize(
    "format, layout, kept",
    [
        ("jsonl", None, f"{TREES} morphology document particles span"),
        ("conllu", "english", f"{TREES} morphology document particles"),
        ("conllu", "multilingual", f"{TREES} morphology document"),
        ("conllu", "finnish", f"{TREES} morphology document"),
        ("conllup", None, f"{TREES} morphology document span"),
        ("conll09", None, f"{TREES} morphology"),
        ("conll08", None, TREES),
        ("conll05", "props", "span particles"),
        ("conll05", "words", "words tags sense span particles"),
        ("conll12", "propbank", "words tags document sense span particles"),
        ("conll12", "ontonotes", "words tags document sense span particles"),
    ],
)
@fixtures_are_reused
@given(corpus=st.lists(sentences(), min_size=1, max_size=3).filter(lambda c: c[-1].frames))
def test_all_that_a_format_holds_comes_back(load, written, format, layout, kept, *, corpus):
    names = [*kept.split(), "index", "role"]
    text = written(corpus, format, layout=layout)
    again = load("corpus", text, format=format)
    assert [view(s, names) for s in again] == [view(s, names) for s in corpus]
    assert written(again, format) == text


@fixtures_are_reused
@given(sentence=sentences(overlapping=True))
def test_bio_is_well_formed_whatever_overlaps(written, sentence):
    rows = [line.split("\t") for line in written([sentence], "bio").split("\n") if line]
    words, _, *columns = zip(*rows, strict=True)
    assert words == sentence.words
    for frame, tags in zip(sentence.frames, columns, strict=True):
        assert re.fullmatch(r"(O |B-(\S+) (I-\2 )*)+", " ".join(tags) + " ")
        assert tags[frame.predicate.index] in ("B-V", "I-V")


@pytest.mark.parametrize("layout", ["english", "multilingual", "finnish"])
def test_unannotated_sentences_stay_so_in_conllu(load, written, layout):
    blank = Sentence(("a",))
    corpus = [blank, replace(blank, frames=()), replace(blank, frames=[Frame(Predicate(0))])]
    assert load("a.conllu", written(corpus, "conllu", layout=layout)) == corpus


@given(corpus=st.lists(sentences(overlapping=True), max_size=3), chance=st.floats(0, 1))
def test_a_journal_gives_back_what_labelling_changed(corpus, chance):
    def sure(frame):
        return replace(
            frame, arguments=tuple(replace(a, probability=chance) for a in frame.arguments)
        )

    labelled = [replace(s, frames=tuple(map(sure, s.frames)), relations=None) for s in corpus]
    given = [Sentence(s.words, relations=s.relations, document=s.document) for s in corpus]
    assert with_changes(given, as_changes(given, labelled)) == labelled


@fixtures_are_reused
@given(st.dictionaries(st.text(min_size=1, max_size=4), st.text("01", min_size=1), min_size=1))
def test_paths_come_back_or_are_refused(tmp_path, paths):
    paths = {word: bits.ljust(40, "0") for word, bits in paths.items()}  # the leaves of a tree
    try:
        write_paths([(bits, word, 1) for word, bits in paths.items()], tmp_path / "paths")
    except WhodidError:
        assert any(not w.strip() or w != w.strip(" ") or set(w) & set("\t\r\n\0") for w in paths)
    else:
        assert read_paths(tmp_path / "paths") == paths


@fixtures_are_reused
@given(st.lists(st.frozensets(st.tuples(st.integers(0, 11), st.integers(0, 11))), min_size=1))
def test_alignments_come_back(tmp_path, rows):
    (tmp_path / "links").write_text("".join(f"{pharaoh(links)}\n" for links in rows))
    assert read_links(tmp_path / "links", [(Sentence(["w"] * 12),) * 2] * len(rows)) == rows
