"""The files that a command reads."""

from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from basketry.cli import console
from basketry.options.reading import ReadOptions
from basketry.options.urls import is_url

if TYPE_CHECKING:
    from basketry.model.audit import Audit
    from basketry.model.baskets import Baskets
    from basketry.reading.visits import Purpose

Files = Annotated[
    list[str],
    typer.Argument(metavar="FILE", help="The sales: files, or a database; - is standard input."),
]


def paths_of(files: list[str], reading: ReadOptions) -> list[str]:
    """Return every file that will be read, so that no output replaces one."""
    named = [
        *files,
        *(name for name in (reading.catalog, reading.customers) if isinstance(name, str)),
    ]
    matched = [match for name in files for match in glob(name, recursive=True)]  # noqa: PTH207
    return ["/dev/stdin" if name == "-" else name for name in named] + matched


def read_quietly(
    files: list[str], reading: ReadOptions, purpose: "Purpose" = "evidence"
) -> "Baskets":
    """Read the baskets, with the columns that `purpose` needs."""
    from basketry.jobs import start_job
    from basketry.reading import read_baskets

    console.expect_compiling()
    with start_job(reading.threads, reading.progress) as job:
        sources = [name if is_url(name) else Path(name) for name in files]
        return read_baskets(sources, reading, job, purpose)


def read_files(
    files: list[str], reading: ReadOptions, purpose: "Purpose" = "evidence"
) -> "Baskets":
    """Read the baskets, and say what was picked."""
    baskets = read_quietly(files, reading, purpose)
    tell_reading(baskets.audit)
    return baskets


def tell_reading(audit: "Audit") -> None:
    """Say how the input was read."""
    for line in (audit.statement, *audit.notes):
        console.note(line)
