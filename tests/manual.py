"""Running the examples on a page of the manual.

In order: `python` blocks run in one namespace, an `output` block is what the block before it
printed, and each `$` line of a `console` block is a command that must succeed.
"""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def run_examples(page, capsys, cli):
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
    return namespace
