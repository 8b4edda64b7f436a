import subprocess
import sys

import pytest

from whodid.core.errors import WhodidError
from whodid.learn.clusters import ClusteredWord, read_paths, write_paths

WORDS = [ClusteredWord("00", "The", 9), ClusteredWord("010", "the", 7), ClusteredWord("1", "é", 2)]
PATHS = {"The": "00", "the": "010", "é": "1"}


@pytest.mark.parametrize("name", ["a.paths", "a.paths.gz"])
def test_round_trip(tmp_path, name):
    write_paths(WORDS, tmp_path / name)
    assert read_paths(tmp_path / name) == PATHS


def test_files_as_users_save_them(tmp_path):
    (tmp_path / "a").write_bytes("\ufeff00\tThe\t9 \r\n\r\n010\tthe\r\n1\té\t2".encode())
    assert read_paths(tmp_path / "a") == PATHS


@pytest.mark.parametrize(
    "line, cause",
    [
        ("01 cat 3", "not a bit string, a word"),
        ("cat\t01\t3", "0s and 1s"),
        ("01\t3\tcat", "not a count"),
        ("01\tdog\t3", "two clusters"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    (tmp_path / "a").write_text(f"00\tdog\t4\n{line}\n")
    with pytest.raises(WhodidError, match=f"a:2: .*{cause}"):
        read_paths(tmp_path / "a")


def test_a_word_that_would_break_its_line_is_refused(tmp_path):
    with pytest.raises(WhodidError, match="cannot hold"):
        write_paths([*WORDS, ClusteredWord("1", "a\tb", 2)], tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_an_empty_file_is_refused(tmp_path):
    (tmp_path / "a").write_text("\n")
    with pytest.raises(WhodidError, match="no clusters"):
        read_paths(tmp_path / "a")


def test_wcluster_output(shared):
    paths = read_paths(shared / "conformance/formats/brown-ewt.paths")
    assert (len(paths), len(set(paths.values()))) == (125, 12)


def test_import_leaves_numba_alone():
    code = "import sys, whodid.learn.clusters; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        '00\t,\t9\n01\t"\t7\n1\towl\t2\n',
        '00\t","\t9\n01\t""""\t7\n1\t owl \t2\n\t\t\n',
        'Clusters,,\npath,word,count\n00,",","1,200"\n01,"""",7\n1,owl,2\n',
        '00;,;9\n01;"""";7\n1;owl;2\n',
        '00 , 9\n01 " 7\n1  owl 2\n',
    ],
)
def test_other_separators_and_a_spreadsheets_quotes(text, tmp_path):
    (tmp_path / "paths").write_text(text)
    assert read_paths(tmp_path / "paths") == {",": "00", '"': "01", "owl": "1"}


def test_a_word_keeps_its_own_quotation_marks(tmp_path):
    (tmp_path / "paths").write_text('0\t"owl"\t9\n1\towl\t7\n')
    assert read_paths(tmp_path / "paths") == {'"owl"': "0", "owl": "1"}


def test_paths_without_their_leading_zeros_are_refused(tmp_path):
    (tmp_path / "paths").write_text("0\tthe\n10\towl\n11\tbat\n1\tand\n")
    with pytest.raises(WhodidError, match="leading zeros"):
        read_paths(tmp_path / "paths")
