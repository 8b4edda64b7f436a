"""The manual's first examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_readme_prints_what_it_shows(capsys):
    exec(first_block("README.md", "python"), {})
    assert capsys.readouterr().out == first_block("README.md", "text")


def test_the_api_example_runs(capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec(first_block("docs/labelling.md", "python"), {})
    assert "('ARG0', 'The kids', 0, 8)" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
