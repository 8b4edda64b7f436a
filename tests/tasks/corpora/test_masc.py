import pytest
from typer.testing import CliRunner

from whodid.cli.corpus import app
from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.formats import read
from whodid.tasks.corpora.masc import build_masc

TREE = (
    "( (S (NP-1 (NNS Owls) (CODE <TURN>)) (VP (VBD hid) (NP (-NONE- *-1)) (-RRB- -RRB-)) (. /)))\n"
)
ROLES = """\
doc 0 0 [WORD] NNS (TOP(S(NP* - - (ARG1*
doc 0 1 [WORD] CODE *) - - *)
doc 0 2 [WORD] VBD (VP* hide hide.01 (V*)
doc 0 3 [WORD] -RRB- *) - - *
doc 0 4 [WORD] . *)) - - *

"""
NO_FRAMES = "".join(f"doc 0 {word} [WORD] NN * - -\n" for word in range(5)) + "\n"
# Each document's two names, trees and skeleton.
DOCUMENTS = [
    (
        *("owls-NEW", "owls.mrg.txt"),
        TREE.replace("(. /)", "( (. /))") + TREE * 3,
        ROLES + ROLES.replace("*))", "*") + NO_FRAMES + ROLES,
    ),
    ("sw2071-ms98-a-trans", "sw2071-UTF16-ms98-a-trans.mrg", TREE, ROLES),
    ("chZ", "chZ.mrg", TREE, ROLES),
    ("wsj_0001", "wsj_0001.mrg", TREE, ROLES),
]


@pytest.fixture
def sources(tmp_path):
    skeletons, trees = tmp_path / "pb/data/oanc/masc/written", tmp_path / "masc/deep"
    for folder in (skeletons, trees):
        folder.mkdir(parents=True)
    for name, file, text, skeleton in DOCUMENTS:
        (skeletons / f"{name}.gold_skel").write_text(skeleton)
        (trees / file).write_text(text)
    return tmp_path / "pb", tmp_path / "masc"


def test_whole_sentences_with_frames_go_to_their_documents_split(sources, tmp_path):
    result = CliRunner().invoke(app, ["masc", *map(str, sources), "-o", str(tmp_path)])
    assert result.exit_code == 0
    frame = Frame(Predicate(1, sense="hide.01"), (Argument("ARG1", span=(0, 1)),))
    for split, name in {"train": "owls", "dev": "sw2071-ms98-a-trans", "test": "chZ"}.items():
        expected = Sentence(("Owls", "hid", ")"), frames=(frame,), partial=True, document=name)
        assert list(read(tmp_path / f"{split}.jsonl")) == [expected]


def test_a_missing_document_is_named(sources, tmp_path):
    (sources[1] / "deep/chZ.mrg").unlink()
    with pytest.raises(WhodidError, match=r"no chZ\.mrg"):
        build_masc(*sources, tmp_path / "out")
