import pytest
import typer
from typer.testing import CliRunner

from whodid.cli.cluster import cluster
from whodid.core.errors import WhodidError
from whodid.learn.clusters import read_paths


def run(*arguments):
    app = typer.Typer()
    app.command()(cluster)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_files_to_paths(tmp_path):
    (tmp_path / "a").write_text("the cat sat\na cat ran\n")
    (tmp_path / "b").write_text("the dog ran\na dog sat\n")
    run(tmp_path / "a", tmp_path / "b", "-o", tmp_path / "out", "--clusters", 3, "--threads", 2)
    paths = read_paths(tmp_path / "out")
    assert paths["the"] == paths["a"] != paths["cat"] == paths["dog"] != paths["sat"]


def test_a_bad_output_path_is_reported_before_any_reading(tmp_path):
    with pytest.raises(WhodidError, match="cannot be written"):
        run(tmp_path / "missing", "-o", tmp_path / "no" / "out")
