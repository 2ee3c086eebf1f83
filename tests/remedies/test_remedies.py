"""Every piece of advice that a command can print works when it is followed.

Each `*_cases.py` beside this file has `CASES`, and may name in `NEVER_PRINTED` the functions whose
advice reaches only a caller in Python.
"""

import ast
import shlex
import sys
from importlib import import_module
from pathlib import Path

import pytest

import basketry as bk
from basketry import messages
from basketry.cli import console
from basketry.messages import OMITTED, Choice, Message, Placeholder, Remedy

SOURCE = Path(bk.__file__).parent
MODULES = [
    import_module(f"tests.remedies.{path.stem}")
    for path in sorted(Path(__file__).parent.glob("*_cases.py"))
]
CASES = [case for module in MODULES for case in module.CASES]
NEVER_PRINTED = {name for module in MODULES for name in getattr(module, "NEVER_PRINTED", ())}
MAKERS = {"use", "omit", "change", "AmbiguousInputError"}


@pytest.fixture
def advice_of(cli, monkeypatch, tmp_path_factory):
    """Run a case, or other arguments among its files, and return the outcome with its advice."""
    printed, show, init = [], console._for_terminal, Remedy.__init__

    def remember_origin(remedy, options):
        init(remedy, options)
        frame = sys._getframe(1)
        while Path(frame.f_code.co_filename).name in ("messages.py", "errors.py"):
            frame = frame.f_back
        object.__setattr__(remedy, "origin", (Path(frame.f_code.co_filename), frame.f_lineno))

    def run(case, arguments=None):
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path_factory.mktemp("case"))
            for name, content in case.files.items():
                write(Path(name), content)
            for name, value in case.patches.items():
                patch.setattr(name, value)
            printed.clear()
            done = cli(*(arguments or shlex.split(case.command)))
        dialect = console.dialect()
        shown = [(text, r) for text in printed for r in messages.find_remedies([text], dialect)]
        return done, shown, dialect

    monkeypatch.setattr(Remedy, "__init__", remember_origin)
    monkeypatch.setattr(console, "_for_terminal", lambda text: printed.append(text) or show(text))
    return run


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if callable(content):
        content(path)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def following(remedy, case, dialect):
    """Return the arguments that a user would type next."""
    if isinstance(remedy, Choice):
        return shlex.split(dialect.spell_call(remedy.options))[1:]
    words = shlex.split(case.command)
    for name, value in remedy.options.items():
        flag = dialect.spell({name: messages.UNSTATED})
        for typed in (flag, f"--no-{flag[2:]}"):
            while typed in words:
                place = words.index(typed)
                has_value = not "".join(words[place + 1 : place + 2]).startswith("--")
                del words[place : place + 1 + has_value]
        if value is not OMITTED:
            chosen = case.values[name] if isinstance(value, Placeholder) else value
            words += shlex.split(dialect.spell({name: chosen}))
    return words


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.command)
def test_each_remedy_works(case, advice_of):
    first, shown, dialect = advice_of(case)
    assert shown, first.err
    for text, remedy in shown:
        arguments = following(remedy, case, dialect)
        done, shown_again, _ = advice_of(case, arguments)
        story = f"{first.err}\n$ basketry {shlex.join(arguments)}\n{done.err}"
        assert done.status == 0, story
        assert text not in [again for again, _ in shown_again], story


def test_the_cases_print_every_remedy_in_the_source(advice_of):
    met = {getattr(r, "origin", None) for case in CASES for _, r in advice_of(case)[1]}
    unmet = [
        f"{path.relative_to(SOURCE)}:{call.lineno} in {function.name}"
        for path in sorted(SOURCE.rglob("*.py"))
        for function in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(function, ast.FunctionDef)
        and f"{path.relative_to(SOURCE).as_posix()}:{function.name}" not in NEVER_PRINTED
        for call in ast.walk(function)
        if isinstance(call, ast.Call)
        and getattr(call.func, "id", "") in MAKERS
        and (path, call.lineno) not in met
    ]
    assert not unmet, "\n".join(unmet)


def test_a_command_leaves_out_advice_for_flags_that_it_lacks(cli, tmp_path):
    giants = tmp_path / "giants.csv"
    giants.write_text((",".join(f"item {n}" for n in range(30)) + "\n") * 2 + "tea,jam\n" * 3)
    limits = ["--min-count", 2, "--max-results"]
    assert "--max-size" in cli("rules", giants, *limits, 1000).err
    refusal = cli("pairs", giants, *limits, 100).err
    assert "--min-count" in refusal
    assert not any(name in refusal for name in ("max-size", "max_size", "--then", "kind"))


def test_python_is_told_keywords_and_which_call_takes_them():
    with pytest.raises(bk.BasketryError) as refusal:
        bk.mine_rules([["tea", "jam"]], min_support=5)
    assert {"min_support": 0.05} in refusal.value.remedies
    with pytest.raises(bk.BasketryError, match=r"bk\.read\(\.\.\., \w+=COLUMN\)"):
        bk.mine_rules([["tea", "jam"]], sort="value")


def test_text_that_only_looks_like_an_option_is_left_alone(cli, tmp_path):
    (path := tmp_path / "max_size.csv").write_text("tea,jam\ntea,jam\n")
    assert "There is no item 'min_count=5'" in cli("rules", path, "--if", "min_count=5").err
    assert Message("kind=fruit").remedies == []
