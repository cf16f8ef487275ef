"""Every Python example in the docs runs, and what they name is there. The manual's build checks its anchors too."""

import re
from pathlib import Path

import pytest

from limner_app.state.project.tasks import TASKS
from limner_app.state.workspaces import WORKSPACES

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


def links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    return {(page.parent / link).resolve() for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose)}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    for example in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        exec(compile(example, page.name, "exec"), variables)
    assert [link for link in links(page) if not link.exists()] == []


def test_every_picture_is_shown():
    assert set((DOCS / "pictures").resolve().iterdir()) - set().union(*map(links, PAGES)) == set()


def test_each_task_and_workspace_has_the_page_that_the_app_links_to():
    assert {page.stem for page in (DOCS / "tutorials").iterdir()} == {*TASKS, "learn", "python"}
    assert {page.stem for page in (DOCS / "workspaces").iterdir()} == set(WORKSPACES)


@pytest.mark.parametrize("page", [*DOCS.glob("tutorials/*"), *DOCS.glob("workspaces/*")], ids=lambda page: page.stem)
def test_what_a_page_says_to_press_is_named_so_in_the_app(page):
    sources = [ROOT / "static/index.html", ROOT / "static/samples/samples.json", *ROOT.glob("static/lessons/*")]
    sources += [*ROOT.glob("app/**/*.py"), *ROOT.glob("app/**/*.toml"), *ROOT.glob("static/js/page/**/*.js")]
    app = "".join(file.read_text("utf-8") for file in sources)
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(page.read_text("utf-8").split()))
    composed = {"Load seeds…", "Load mask…", "Load start…", "Load cytoplasm…", "Save prior", "+ Classify"}
    composed |= {"Start for Contour", "Coverage for Distance"}
    assert {name for path in bold for name in path.split(" ▸ ") if name not in app} <= composed
