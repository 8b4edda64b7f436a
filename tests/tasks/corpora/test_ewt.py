import json
import logging
import zipfile

import pytest
from typer.testing import CliRunner

from whodid.cli.corpus import app
from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate
from whodid.formats import read
from whodid.tasks.corpora.ewt import build_ewt

TREE = """\
1 The the DET DT Definite=Def 2 det _ _
2 owl owl NOUN NN Number=Sing 3 nsubj _ _
3 woke wake VERB VBD Tense=Past 0 root _ _
4 up up ADP RP _ 3 compound:prt _ _

""".replace(" ", "\t")
ROLES = """\
doc 0 0 [WORD] DT (TOP(S(NP* - - (ARG1*
doc 0 1 [WORD] NN *) - - *)
doc 0 2 [WORD] VBN (VP* waken wake_up.02 (V*
doc 0 3 [WORD] RP *))) - - *)

"""
NO_PREDICATE = "".join(f"doc 0 {word} [WORD] NN * - -\n" for word in range(4)) + "\n"
SHORT = "doc 0 0 [WORD] NN (TOP*) - -\n\n"
MISSED = ROLES.replace("(V*", "*").replace("*))) - - *)", "*))) - - (V*)")
# Each document's split, number of trees and skeleton.
DOCUMENTS = {
    "mixed": ("train", 4, SHORT + ROLES + MISSED + NO_PREDICATE),
    "uneven": ("train", 2, ROLES),
    "absent": ("train", 3, None),
    "second": ("dev", 1, ROLES),
    "third": ("test", 1, ROLES),
}


@pytest.fixture
def checkouts(tmp_path):
    skeletons, ud = tmp_path / "pb/data/google/ewt/email/00", tmp_path / "ud/not-to-release"
    for folder in (skeletons, ud / "sources/email", ud / "file-lists"):
        folder.mkdir(parents=True)
    for name, (split, count, skeleton) in DOCUMENTS.items():
        (ud / f"sources/email/{name}.xml.conllu").write_text(
            f"# newdoc id = {name}\n" + TREE * count
        )
        with (ud / f"file-lists/files.{split}").open("a") as names:
            print(f"email/{name}.xml.conllu", file=names)
        if skeleton:
            (skeletons / f"{name}.xml.gold_skel").write_text(skeleton)
    return tmp_path / "pb", tmp_path / "ud"


def test_the_command_joins_and_reports(checkouts, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    result = CliRunner().invoke(app, ["ewt", *map(str, checkouts), "-o", str(tmp_path / "a/b")])
    assert result.exit_code == 0
    joined, bare = read(tmp_path / "a/b/train.jsonl")
    assert (joined.document, joined.words) == ("mixed", ("The", "owl", "woke", "up"))
    assert (joined.tags, joined.heads) == (("DT", "NN", "VBD", "RP"), (1, 2, None, 2))
    assert joined.layers == {"lemma", "pos", "morph", "tree", "label"}
    predicate = Predicate(2, sense="wake_up.02", lemma="wake", particles=(3,))
    assert joined.frames == (Frame(predicate, (Argument("ARG1", head=1, span=(0, 2)),)),)
    assert bare.frames == ()
    assert [s.document for s in read(tmp_path / "a/b/test.jsonl")] == ["third"]
    assert [message.strip() for message in caplog.messages] == [
        "train: 2 sentences, 1 predicates.",
        "3 left out: their document is not in PropBank.",
        "2 left out: their document has another number of sentences.",
        "1 left out: the numbers of words differ.",
        "1 left out: a V span misses its predicate.",
        "dev: 1 sentences, 1 predicates.",
        "test: 1 sentences, 1 predicates.",
    ]


def test_swapped_checkouts_are_named(checkouts, tmp_path):
    with pytest.raises(WhodidError, match="no folder data/google/ewt"):
        build_ewt(*reversed(checkouts), tmp_path / "out")


def test_a_fault_in_the_last_split_writes_nothing(checkouts, tmp_path):
    next(checkouts[0].rglob("third.*")).unlink()
    with pytest.raises(WhodidError, match="no sentence of the test split"):
        build_ewt(*checkouts, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def wheel(path, answers):
    """Raters' (yes, confidence) for "woke", in train; in dev the sentence has another word."""
    rated = {
        "value": {f"r{n}": yes for n, (yes, _) in enumerate(answers)},
        "confidence": {f"r{n}": sure for n, (_, sure) in enumerate(answers)},
    }
    texts = {"train": "The owl woke up", "dev": 'The " woke up', "test": "The owl woke up"}
    ratings = {
        f"ewt-{split}-1": {f"ewt-{split}-1-semantics-pred-{n}": {"factuality": {"factual": rated}}}
        for split, n in [("train", 3), ("dev", 3), ("test", 2)]
    }
    with zipfile.ZipFile(path, "w") as archive:
        root = "decomp/data/2.0"
        archive.writestr(
            f"{root}/raw/sentence/annotations/factuality.json", json.dumps({"data": ratings})
        )
        for split, text in texts.items():
            nodes = [
                {"form": word, "lemma": word, "id": f"ewt-{split}-1-syntax-{n}"}
                for n, word in enumerate(text.split(), 1)
            ]
            archive.writestr(
                f"{root}/normalized/sentence/uds-ewt-sentences-{split}-normalized.json",
                json.dumps({"data": {f"ewt-{split}-1": {"nodes": nodes}}}),
            )
    return str(path)


@pytest.mark.parametrize(
    "answers, expected", [([(1, 4)], 1), ([(0, 4), (0, 3)], 0), ([(0, 4), (1, 2)], 0.312)]
)
def test_only_a_rated_word_of_the_same_sentence_has_happened(
    checkouts, tmp_path, answers, expected
):
    options = ["-o", str(tmp_path), "--happened", wheel(tmp_path / "d.whl", answers)]
    assert CliRunner().invoke(app, ["ewt", *map(str, checkouts), *options]).exit_code == 0
    found = [
        next(read(tmp_path / f"{split}.jsonl")).frames[0].predicate.happened
        for split in ("train", "dev", "test")
    ]
    assert found == [expected, None, None]


@pytest.mark.parametrize(
    "name, cause", [("text", "not the whole wheel"), ("gone", "cannot be read")]
)
def test_another_file_than_the_wheel_is_refused(checkouts, tmp_path, name, cause):
    (tmp_path / "text").write_text("owls")
    with pytest.raises(WhodidError, match=cause):
        build_ewt(*checkouts, tmp_path / "out", tmp_path / name)
