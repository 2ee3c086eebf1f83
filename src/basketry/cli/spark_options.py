"""The flag that moves a search to Spark."""

from importlib import import_module
from typing import Annotated, Any

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.flags import Flags
from basketry.cli.reading_options import Source, choices_as_commands
from basketry.cli.running_options import Running


class Cluster(Flags):
    """Where a search runs: on this machine, unless a Spark master is named."""

    spark: Annotated[
        str | None,
        typer.Option(
            metavar="MASTER", help="Mine Parquet or CSV on Spark: `local[4]`, `yarn` or a URL."
        ),
    ] = None

    def mine(self, call: str, source: Source, search: Flags, running: Running) -> Any:
        """Read `source` and give it to the library's function of that name."""
        options = search.keywords() | running.keywords()
        if self.spark is None:
            return getattr(bk, call)(source.read(running), **options)
        options |= source.keywords()
        mine = getattr(import_module("basketry.spark"), call)
        with choices_as_commands():
            found = mine(options.pop("files"), master=self.spark, **options)
        for line in (found.audit.statement, *found.audit.notes):
            console.note(line)
        return found
