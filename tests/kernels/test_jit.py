"""The policy for compiling and caching kernels."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import basketry as bk
from basketry.jobs import Job
from basketry.kernels.jit import KERNELS
from basketry.mining.algorithms.depth_first import Search
from basketry.mining.algorithms.eclat import search_eclat
from basketry.mining.database import Database
from basketry.mining.guard import Guard
from tests.mining.samples import ALGORITHMS, KINDS, skewed_baskets

INNER = "from basketry.kernels.jit import step\n@step\ndef inner():\n    return {}\n"
OUTER = """from basketry.kernels.inner import inner
from basketry.kernels.jit import kernel
@kernel
def outer():
    return inner()
"""
CALL = "from basketry.kernels.outer import outer; print(outer(), len(outer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    """A copy of the kernel policy, with a kernel that calls a step in another file."""
    kernels = tmp_path / "src" / "basketry" / "kernels"
    kernels.mkdir(parents=True)
    shutil.copy(Path(bk.__file__).parent / "kernels" / "jit.py", kernels)
    (kernels.parent / "__init__.py").touch()
    (kernels / "__init__.py").touch()
    (kernels / "inner.py").write_text(INNER.format(1))
    (kernels / "outer.py").write_text(OUTER)
    return kernels


def call(path, **variables):
    """Return what the kernel gives in a new process, and whether it came from the cache."""
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment = inherited | {"PYTHONPATH": str(path), **variables}
    done = subprocess.run([sys.executable, "-Bc", CALL], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return tuple(map(int, done.stdout.split()))


def test_a_change_to_a_step_in_another_file_renews_the_cache(package):
    assert [call(package.parents[1]), call(package.parents[1])] == [(1, 0), (1, 1)]
    (package / "inner.py").write_text(INNER.format(2))
    assert call(package.parents[1]) == (2, 0)


def test_kernels_run_with_nowhere_to_cache(package):
    # A file where each folder should be stops even the superuser.
    blocked = package / "__pycache__"
    blocked.touch()
    assert call(package.parents[1], HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == (1, 0)


def test_kernels_run_from_a_zip(package, tmp_path):
    with zipfile.ZipFile(tmp_path / "package.zip", "w") as archive:
        for file in package.parent.rglob("*.py"):
            archive.write(file, file.relative_to(package.parents[1]))
    assert call(tmp_path / "package.zip") == (1, 0)


def test_no_kernel_is_compiled_for_two_signatures():
    for lists in (skewed_baskets(0, 400, 14, 5), [["a", "b"], ["a"]], [[]]):
        for algorithm in ALGORITHMS:
            bk.mine_rules(lists, algorithm=algorithm, max_consequent=2, min_lift=1.1, top=9)
        for kind in KINDS:
            bk.mine_itemsets(lists, kind=kind, min_count=3)
    assert [kernel.__name__ for kernel in KERNELS if len(kernel.signatures) > 1] == []


@pytest.mark.filterwarnings("ignore:.*fork")
def test_kernels_run_in_a_forked_child():
    database = Database.of(bk.read([list(range(10))]))
    in_parent = search_eclat(database, Search(1, 99, Guard(), Job()))

    def search_again():
        in_child = search_eclat(database, Search(1, 99, Guard(), Job()))
        os._exit(0 if np.array_equal(in_child, in_parent) else 1)

    child = multiprocessing.get_context("fork").Process(target=search_again)
    child.start()
    child.join(60)
    assert child.exitcode == 0
