"""The examples in the README and the docs run, and their links lead somewhere.

On a page, in order: `python` blocks run in one namespace, an `output` block is what the block
before it printed, and each `$` line of a `console` block is a command that must succeed.
"""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)")


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in text_of(page)], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys, cli, request):
    if page.name == "spark.md":
        pytest.skip("tests/spark runs this page on its cluster")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    namespace, printed = {"__name__": "example"}, ""
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
            printed = capsys.readouterr().out
        elif language == "output":
            assert printed == code
        elif language == "console":
            for command in re.findall(r"^\$ basketry (.*)", code, re.MULTILINE):
                done = cli(*shlex.split(command))
                assert done.status == 0, done.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in LINK.findall(BLOCK.sub("", text_of(page))):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
