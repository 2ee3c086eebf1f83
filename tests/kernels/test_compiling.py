"""`basketry compile` leaves no kernel for a later job to compile."""

import ast
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil

import basketry as bk
from basketry.cli import assistant
from basketry.host import resources
from basketry.kernels import cache

SOURCE = Path(bk.__file__).parent
# In a process of its own, since the other tests have loaded kernels into this one.
LIST_KERNELS = """
from basketry.kernels.jit import KERNELS
print(*(f"{k.py_func.__module__}.{k.__name__}" for k in KERNELS if k.signatures))
"""


def kernels_called_from_python():
    """Return the kernels that a module outside `kernels` imports. The rest are parts of those."""
    defined, imported = set(), set()
    for path in SOURCE.rglob("*.py"):
        module = ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if "kernel" in map(ast.unparse, getattr(node, "decorator_list", ())):
                defined.add(f"{module}.{node.name}")
            elif isinstance(node, ast.ImportFrom) and not module.startswith("basketry.kernels"):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name for name in defined if {name, name.rpartition(".")[0]} & imported}


def kernels_used_by(code):
    done = subprocess.run(
        [sys.executable, "-c", code + LIST_KERNELS], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_every_kernel_is_compiled():
    used = kernels_used_by("from basketry.cli import run; assert run(['compile']) == 0")
    needed = kernels_called_from_python()
    assert "basketry.kernels.frequent.eclat" in needed
    assert not needed - used, "add a call that uses these to compiling.py"


def test_with_nowhere_to_keep_them_it_says_so_at_once(cli, monkeypatch):
    monkeypatch.setattr(cache, "writable_folder", lambda: None)
    done = cli("compile")
    assert (done.status, "NUMBA_CACHE_DIR" in done.err) == (2, True)


def test_the_assistant_leaves_reading_and_the_search_to_the_command():
    used = kernels_used_by("from basketry import compiling; compiling.compile_after_the_search()")
    modules = {name.split(".")[2] for name in used}
    assert modules >= {"lattice", "rules", "verdicts", "ranking"}
    assert not modules & {"text", "names", "frequent"}


def test_the_assistant_ends_with_its_command(monkeypatch):
    monkeypatch.setattr(resources, "count_cores", lambda: 2)
    others = set(psutil.Process().children())
    with ExitStack() as scope:
        assistant.start(scope)
        (process,) = set(psutil.Process().children()) - others
    assert not process.is_running()
