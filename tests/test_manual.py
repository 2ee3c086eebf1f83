"""The examples in the README and the docs run, and their links lead somewhere."""

import re

import pytest

from tests.manual import BLOCK, ROOT, run_examples, text_of

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tests of Spark run its page, on their cluster.
WITH_EXAMPLES = [page for page in PAGES if "```python" in text_of(page) and page.stem != "spark"]
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)")


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys, cli):
    monkeypatch.chdir(tmp_path)
    assert len(run_examples(page, capsys, cli)) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in LINK.findall(BLOCK.sub("", text_of(page))):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_is_left_out_of_the_examples_that_run(page):
    scripts = [code for language, code in BLOCK.findall(text_of(page)) if language == "sh"]
    commands = re.findall(r"^basketry .*", "".join(scripts), re.MULTILINE)
    # These need a cluster that is the reader's own.
    assert [command for command in commands if "sc://" not in command] == []
