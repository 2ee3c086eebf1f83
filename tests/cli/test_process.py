"""What only a process of its own can show."""

import os
import signal
import subprocess
import sys

import pytest

import basketry as bk

BASKETRY = [sys.executable, "-m", "basketry"]


@pytest.fixture(scope="module")
def baskets(tmp_path_factory):
    path = tmp_path_factory.mktemp("process") / "baskets.csv"
    path.write_text("茶,b,c,d,e,f,g,h,i,j,k\n茶,b,c,d,e,f,g,h,i,j,k\nb\n", encoding="utf-8")
    bk.mine_rules(path)  # The processes below then find the kernels in the cache.
    return path


def loaded_modules(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.split("\n")}


@pytest.mark.parametrize(
    "arguments",
    [["-c", "import basketry"], [*BASKETRY[1:], "--help"], [*BASKETRY[1:], "rules", "-h"]],
)
def test_starting_loads_nothing_heavy(arguments):
    modules = loaded_modules(*arguments)
    assert "basketry" in modules
    assert not modules & {"numba", "polars", "numpy"}


def test_a_warm_run_loads_neither_the_compiler_nor_what_it_does_not_use(baskets):
    modules = loaded_modules(*BASKETRY[1:], "rules", baskets, "-o", baskets.with_name("out.csv"))
    assert "numba" in modules
    assert not modules & {"numba.np.linalg", "scipy.linalg", "pandas", "pyarrow", "plotly"}


@pytest.mark.parametrize("flags", [["--show", "5000"], ["-o", "-"]])
def test_a_closed_pipe_is_quiet_even_in_a_narrow_encoding(baskets, flags):
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*BASKETRY, "rules", baskets, *flags], env=environment, **pipes) as run:
        assert run.stdout.readline()
        run.stdout.close()
        assert b"Error" not in run.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_ends_the_program_even_while_it_compiles(baskets, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with subprocess.Popen(
        [*BASKETRY, "rules", baskets, "-o", tmp_path / "out.csv"],
        env=environment,
        stderr=subprocess.PIPE,
        # A test run in the background inherits a Ctrl-C that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert any(b"Compiling" in line for line in run.stderr)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
