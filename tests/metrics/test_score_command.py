import json

import pytest
import typer
from typer.testing import CliRunner

from whodid.cli.score import score


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = typer.Typer()
    app.command()(score)
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def write_roles(path, roles):
    frames = ({"predicate": {"index": 1}, "arguments": [{"role": r, "head": 0}]} for r in roles)
    lines = (json.dumps({"words": ["Owls", "hoot"], "frames": [frame]}) for frame in frames)
    path.write_text("\n".join(lines))


def test_every_part_of_the_report(run, tmp_path):
    write_roles(tmp_path / "gold.jsonl", ["A0"] * 4)
    write_roles(tmp_path / "new.jsonl", ["A0", "A0", "A0", "[/red]"])
    write_roles(tmp_path / "old.jsonl", ["A0", "A1", "A1", "A1"])
    line = "gold.jsonl new.jsonl --roles --beta 2 --intervals --baseline old.jsonl"
    figures = json.loads(run(line + " --json"))
    assert figures["arguments"]["f1"] == figures["arguments"]["f_beta"] == 75
    assert figures["intervals"]["arguments"] == {"low": 25, "high": 100}
    assert figures["comparisons"]["arguments"]["difference"] == 50
    report = " ".join(run(line).split())
    assert "[/red] 0.00 0.00 0.00 0.00 0 1 0" in report
    assert "Arguments, F1 75.00 25.00 100.00" in report
    assert "Arguments, F1 over baseline +50.00" in report


def test_the_rules_follow_the_gold_format(run, tmp_path, caplog):
    (tmp_path / "gold").write_text("- (A0*)\nhoot (V*)\n")
    (tmp_path / "system").write_text("owl (V*) (A0*)\nhoot (A1*) (V*)\n")
    line = "gold system --from conll05 --json"
    assert json.loads(run(line + " --charge-invented"))["arguments"]["precision"] == 50
    assert json.loads(run(line + " --rules conll12"))["arguments"]["precision"] == 50
    assert not caplog.text
    assert json.loads(run(line))["arguments"]["precision"] == 100
    assert "--charge-invented" in caplog.text


def test_a_role_mapping_serves_the_baseline_too(run, tmp_path):
    write_roles(tmp_path / "gold.jsonl", ["A0", "A0"])
    write_roles(tmp_path / "new.jsonl", ["Agent", "Agent"])
    (tmp_path / "map.txt").write_text("Agent A0\n")
    figures = json.loads(run("gold.jsonl new.jsonl --baseline new.jsonl --role-map map.txt --json"))
    assert figures["arguments"]["f1"] == 100 and figures["mapped_roles"] == {"Agent": "A0"}
    assert figures["comparisons"]["arguments"]["difference"] == 0
