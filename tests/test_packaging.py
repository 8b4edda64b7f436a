"""What the package declares about its licences."""

import json
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_declared_licences_cover_every_ready_model():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    notices = "".join((ROOT / name).read_text() for name in project["license-files"])
    models = json.loads((ROOT / "src/whodid/ready/models.json").read_text())
    licences = {entry["licence"].replace(" ", "-") for entry in models}
    assert set(project["license"].split(" AND ")) == {"MIT", *licences}
    assert all(licence in notices for licence in licences)
