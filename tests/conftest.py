import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

# The first example of a test may compile kernels, so no example has a deadline.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and some tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which the project cannot carry."""
    folder = Path(os.environ.get("BASKETRY_DATA", "missing"))
    if not folder.is_dir():
        pytest.skip("BASKETRY_DATA does not name the folder of public data")
    return folder.resolve()


@pytest.fixture
def cli(capsys):
    """Run a command line in this process: `cli("rules", path)` gives `status`, `out` and `err`."""
    from basketry.cli import run

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield))


def _fail_if_skipped(report):
    """Where everything is meant to be installed, a skipped test is a hole in the checks."""
    if (
        report.skipped
        and os.environ.get("BASKETRY_REQUIRE_ALL")
        and not hasattr(report, "wasxfail")
    ):
        report.outcome = "failed"
        report.longrepr = f"BASKETRY_REQUIRE_ALL is set, but: {report.longrepr[2]}"
    return report
