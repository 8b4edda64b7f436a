import tarfile
import zlib

import pytest
from typer.testing import CliRunner

from whodid.cli.corpus import app
from whodid.core.errors import WhodidError
from whodid.core.sentence import Argument, Frame, Predicate
from whodid.formats import read
from whodid.tasks.corpora.examples import build_examples

EXAMPLE = """<example><text>{} woke up -LRB- `` early</text><propbank>
<rel relloc="1 2">woke up</rel><arg type="ARGM-PNC" start="3" end="5">-LRB- `` early</arg>
</propbank></example>"""
NAMES = [f"Owl{number}" for number in range(120)]
GOOD = EXAMPLE.format("Bat")
FAULTY = [
    GOOD.replace("</text>", "</txt>"),
    GOOD.replace('"1 2"', '"?"'),
    GOOD.replace('"1 2"', '"0 1"'),
    GOOD.replace('end="5"', 'end="6"'),
    GOOD.replace('start="3" end="5">', 'start="2" end="5">up '),
    GOOD.replace("arg", "note"),
    GOOD.replace("propbank", "amr"),
]


@pytest.mark.parametrize("packed", [False, True])
def test_sound_examples_are_split_by_their_text(tmp_path, packed):
    examples = "".join([*FAULTY, *map(EXAMPLE.format, NAMES)])
    (frames := tmp_path / "frames").mkdir()
    (frames / "wake.xml").write_text(
        f'<frameset><predicate><roleset id="wake.01"/><roleset id="wake_up.02">{examples}'
        "</roleset></predicate></frameset>"
    )
    if packed:
        with tarfile.open(frames := tmp_path / "frames.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / "frames", "frames")
    assert CliRunner().invoke(app, ["examples", str(frames), "-o", str(tmp_path)]).exit_code == 0
    found = []
    for split, role in {"train": "ARGM-PRP", "dev": "ARGM-PRP", "test": "ARGM-PNC"}.items():
        predicate = Predicate(1, sense="wake_up.02", particles=(2,))
        for sentence in read(tmp_path / f"{split}.jsonl"):
            assert sentence.words[1:] == ("woke", "up", "(", '"', "early")
            assert sentence.partial
            assert sentence.frames == (Frame(predicate, (Argument(role, span=(3, 6)),)),)
            checksum = zlib.crc32(" ".join(sentence.words).encode())
            assert (checksum % 12 == 0, checksum % 40 == 1) == (split == "test", split == "dev")
            found.append(sentence.words[0])
    assert sorted(found) == sorted(NAMES)


def test_a_folder_without_examples_writes_nothing(tmp_path):
    with pytest.raises(WhodidError, match="no sentence of the train split"):
        build_examples(tmp_path, tmp_path / "out")
    assert not (tmp_path / "out").exists()
