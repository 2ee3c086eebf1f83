"""The calls and the flags agree with the declared options, and an editor can see them all."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

import basketry as bk
import basketry.spark as bks
from basketry.cli import COMMANDS
from basketry.cli.flags import flag_of
from basketry.measures.catalogue import MEASURES, MeasureName
from tests.manual import ROOT, text_of

CALLS = [
    each
    for module in (bk, bks, bk.plot, bk.datasets)
    for each in (getattr(module, name) for name in module.__all__)
    if inspect.isfunction(each)
]


@pytest.mark.parametrize("call", CALLS, ids=lambda call: f"{call.__module__}.{call.__name__}")
def test_every_keyword_is_in_the_signature_with_its_type(call):
    hints = get_type_hints(call)
    for name, parameter in inspect.signature(call).parameters.items():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert hints[name] is not object


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_has_a_flag_for_each_keyword_of_its_call(command, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    flags = set(re.findall(r"--[a-z-]+", cli(command, "--help").out))
    assert "--help" in flags
    call = getattr(bk, f"mine_{command}", None) or getattr(bk, command, None)
    for each in (call, bk.read) if call else ():
        declared = each.options_class.declared().values()
        assert {flag_of(option) for option in declared if option.flags != ()} <= flags


def test_the_measures_that_an_editor_offers_are_those_of_the_catalogue():
    assert list(get_args(MeasureName)) == list(MEASURES)


def test_a_type_checker_sees_the_keywords_and_the_choices(tmp_path):
    lines = [
        "import basketry as bk",
        'rules: bk.Rules = bk.mine_rules("a.csv", verdict=["confirmed"], sort="lift", top=3)',
        'bk.impact(bk.read("a.csv", basket="order", layout="long"), of="tea")',
        'bk.mine_rules("a.csv", algorithm="magic")',
        'bk.mine_itemsets("a.csv", min_suport=0.1)',
        "bk.mine_pairs(7)",
    ]
    (script := tmp_path / "script.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", script]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert set(re.findall(r"script\.py:(\d+): error", done.stdout)) == {"4", "5", "6"}, done.stdout


def test_a_type_checker_is_told_of_every_name_that_loads_on_first_use():
    tree = ast.parse(Path(bk.__file__).read_text("utf-8"))
    aliases = (node for node in ast.walk(tree) if isinstance(node, ast.alias))
    assert {alias.asname for alias in aliases if alias.asname} == set(bk.__all__)


def test_every_type_and_error_that_the_manual_names_is_exported():
    classes = {
        name
        for path in Path(bk.__file__).parent.rglob("*.py")
        for name in re.findall(r"^class (\w+)", path.read_text("utf-8"), re.MULTILINE)
    }
    pages = [page for page in (ROOT / "docs").glob("*.md") if page.stem != "architecture"]
    named = {name for page in pages for name in re.findall(r"`([A-Z]\w+)`", text_of(page))}
    assert named & classes <= {*bk.__all__, *bk.datasets.__all__}
