"""Full disks, signals, closed streams and narrow terminals."""

import os
import shlex
import signal
import subprocess
import sys

import pytest

import basketry as bk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")

SALES = "tea,jam,茶\ntea,jam\ntea,jam\ntea,bun\nfig\n"
# Stands for a write that takes long, in Python or inside a native call that ignores signals.
SLOW_WRITE = """
import hashlib, sys, time
from basketry import cli
def write(*_):
    print("writing", flush=True)
    {}
def run(arguments, real_run=cli.run):
    from basketry.present import export
    export.write_csv = write
    return real_run(arguments)
cli.run = run
cli.main()
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES, encoding="utf-8")
    bk.mine_rules(tmp_path / "sales.csv")  # The processes below then find the kernels in the cache.
    return tmp_path


def shell(line, folder, **variables):
    """Run a line in which `basketry` is this program."""
    line = line.replace("basketry", f"{shlex.quote(sys.executable)} -m basketry")
    environment = os.environ | variables
    return subprocess.run(["bash", "-c", line], cwd=folder, env=environment, capture_output=True)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("suffix", ["parquet", "csv", "xlsx"])
def test_a_full_disk_gets_one_message_and_keeps_the_old_file(folder, suffix):
    (old := folder / f"rules.{suffix}").write_text("old")
    done = shell(f"ulimit -f 0; basketry rules sales.csv -o {old.name}", folder)
    assert done.returncode == 1, done.stderr
    assert done.stderr.decode().endswith(f"Error: Cannot write '{old.name}': File too large.\n")
    assert b"Traceback" not in done.stderr
    assert (old.read_text(), names(folder)) == ("old", [old.name, "sales.csv"])


@pytest.mark.parametrize("redirection", ["2>&-", "2>/dev/full", "<&-"])
def test_the_result_needs_no_other_stream(folder, redirection):
    done = shell(f"basketry rules sales.csv {redirection}", folder)
    assert done.returncode == 0
    assert b"jam" in done.stdout


def test_a_mistake_keeps_its_status_with_nowhere_to_tell_it(folder):
    assert shell("basketry rules missing.csv 2>&-", folder).returncode == 2


@pytest.mark.parametrize("ending", [">&-", ">/dev/full", "-o - >/dev/full"])
def test_a_result_that_cannot_be_printed_is_a_failure(folder, ending):
    done = shell(f"basketry rules sales.csv {ending}", folder)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"Error: Cannot write to standard output: ")


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_terminal_gets_plain_signs_in_straight_columns(folder, encoding):
    done = shell("basketry rules sales.csv --min-count 1", folder, PYTHONIOENCODING=encoding)
    lines = done.stdout.decode(encoding).splitlines()
    heading = next(line for line in lines if line.startswith("rule "))
    rows = [line for line in lines if "-> " in line and "%" in line]
    assert "count >= 1" in lines[0]
    assert rows
    assert all(row[heading.index("count") + 4].isdigit() for row in rows)
    assert "\\u2" not in "".join(lines)


@pytest.mark.parametrize("output", ["r.xlsx", "r.parquet", "r.html"])
def test_a_file_name_need_not_be_utf_8(folder, cli, output):
    path = (folder / "sales.csv").rename(folder / os.fsdecode(b"caf\xe9.csv"))
    done = cli("report" if output == "r.html" else "rules", path, "-o", folder / output)
    assert done.status == 0, done.err
    assert (folder / output).stat().st_size


@pytest.mark.parametrize(
    ("sign", "work"),
    [
        (signal.SIGTERM, "while True: time.sleep(0.01)"),
        (signal.SIGHUP, "time.sleep(600)"),
        (signal.SIGINT, "hashlib.pbkdf2_hmac('sha256', b'', b'', 2_000_000_000)"),
    ],
)
def test_a_signal_while_writing_leaves_nothing(folder, sign, work):
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_WRITE.format(work), "rules", "sales.csv", "-o", "rules.csv"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test run in the background inherits signals that are ignored.
        preexec_fn=lambda: signal.signal(sign, signal.SIG_DFL),
    ) as run:
        assert run.stdout.readline() == b"writing\n"
        assert len(names(folder)) == 2
        run.send_signal(sign)
        try:
            said = run.communicate(timeout=30)[1]
        finally:
            run.kill()
    assert (run.returncode, names(folder)) == (128 + sign, ["sales.csv"])
    assert b"Traceback" not in said
