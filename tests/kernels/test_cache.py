"""The kernel cache is only ever a speed-up."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest

import basketry as bk

INNER = "from basketry.kernels.jit import step\n@step\ndef inner():\n    return {}\n"
OUTER = """from basketry.kernels.inner import inner
from basketry.kernels.jit import kernel
@kernel
def outer():
    return inner()
"""
CALL = "from basketry.kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"
# The superuser may write anywhere, so permissions cannot stand in for a read-only file system.
READ_ONLY = "import os; os.access = lambda *_: False"
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"


class Call(NamedTuple):
    value: int
    is_warm: bool
    said: str = ""


COLD, WARM = Call(1, False), Call(1, True)


@pytest.fixture
def package(tmp_path):
    """A copy of the kernel policy, with a kernel that calls a step in another file."""
    kernels = tmp_path / "src" / "basketry" / "kernels"
    kernels.mkdir(parents=True)
    for name in ("jit.py", "cache.py", "pipeline.py"):
        shutil.copy(Path(bk.__file__).parent / "kernels" / name, kernels)
    (kernels.parent / "__init__.py").touch()
    (kernels / "__init__.py").touch()
    (kernels / "inner.py").write_text(INNER.format(1))
    (kernels / "outer.py").write_text(OUTER)
    return kernels


@pytest.fixture
def call(package, tmp_path):
    """Call the kernel in a new process, after the code `first`."""

    def call(first="", **variables):
        home = str(tmp_path / "home")
        inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        ours = {"PYTHONPATH": str(package.parents[1]), "HOME": home, "XDG_CACHE_HOME": home}
        command = [sys.executable, "-Bc", f"{first}\n{CALL}"]
        done = subprocess.run(
            command, env=inherited | ours | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        value, n_hits = map(int, done.stdout.split())
        return Call(value, n_hits > 0, done.stderr)

    return call


def test_a_change_to_a_step_in_another_file_renews_the_cache(package, call):
    assert [call(), call()] == [COLD, WARM]
    (package / "inner.py").write_text(INNER.format(2))
    assert call() == Call(2, False)


def test_a_damaged_file_is_compiled_again_and_replaced(package, call):
    call()
    (file,) = package.glob("__pycache__/*.nbc")
    sound = file.read_bytes()
    flipped = bytearray(sound)
    flipped[sound.index(b"\x7fELF" if sys.platform == "linux" else b"outer") + 100] ^= 1
    for damaged in (b"", sound[: len(sound) // 2], flipped):
        file.write_bytes(damaged)
        assert call() == COLD
    assert call() == WARM


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_is_named_and_leaves_nothing(package, call):
    done = call(FULL_DISK)
    assert done.value == 1
    assert "cannot be kept" in done.said
    assert list(package.glob("__pycache__/*")) == []


def test_with_nowhere_to_cache_the_way_out_is_named_and_works(package, call, tmp_path):
    # A file where each folder should be stops even the superuser.
    (package / "__pycache__").touch()
    (tmp_path / "home").touch()
    done = call()
    assert done.value == 1
    assert "every run compiles them again. Set NUMBA_CACHE_DIR" in done.said
    assert [call(NUMBA_CACHE_DIR=str(tmp_path / "kept")) for _ in range(2)] == [COLD, WARM]


def test_a_read_only_image_starts_warm_wherever_it_is_mounted(package, call, tmp_path):
    call()
    moved = shutil.copytree(package.parents[1], tmp_path / "moved", copy_function=shutil.copy)
    assert call(READ_ONLY, PYTHONPATH=str(moved)) == WARM


def test_code_with_bounds_checks_is_kept_apart(call):
    assert [call(), call(NUMBA_BOUNDSCHECK="1")] == [COLD, COLD]


@pytest.mark.parametrize(
    "release",
    [
        "from numba.core import caching\ncaching.NullCache.a_new_method = None",
        "from numba.core import caching, compiler\n"
        "result, keeper = compiler.CompileResult, caching.CompileResultCacheImpl\n"
        "reduce = result._reduce; del result._reduce\n"
        "keeper.reduce = lambda self, compiled: reduce(compiled)",
        "from numba.core import caching, compiler\n"
        "result, keeper = compiler.CompileResult, caching.CompileResultCacheImpl\n"
        "rebuild = result._rebuild; del result._rebuild\n"
        "keeper.rebuild = lambda self, context, payload: rebuild(context, *payload)",
    ],
    ids=["a new method", "saving renamed", "loading renamed"],
)
def test_numbas_own_cache_takes_over_if_its_private_methods_change(package, call, release):
    assert [call(release), call(release)] == [COLD, WARM]
    assert list(package.glob("__pycache__/*.nbi"))


def test_numba_compiles_in_its_own_way_if_its_private_names_change(call):
    release = (
        "from basketry.kernels import pipeline\n"
        "pipeline._LIBRARY_NAMES += ('_renamed',)\n"
        "pipeline._StepLibrary._finalize_final_module = None"
    )
    assert [call(release), call()] == [COLD, WARM]


def test_kernels_are_kept_from_a_zip(package, call, tmp_path):
    with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
        for file in package.parent.rglob("*.py"):
            archive.write(file, file.relative_to(package.parents[1]))
    assert [call(PYTHONPATH=str(tmp_path / "package.zip")) for _ in range(2)] == [COLD, WARM]
