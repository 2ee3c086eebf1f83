"""Where a result goes: the terminal, or a file."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.flags import Flags
from basketry.cli.running_options import Running
from basketry.present.destination import TABLE_SUFFIXES, check_destination
from basketry.wording.text import format_count

if TYPE_CHECKING:
    from basketry.model.results import Result
    from basketry.wording.grid import Grid

_ROWS = 20
_ADVICE = "For more, use --show N or -o FILE."
_STANDARD_OUTPUT = "-"
_COLOURS = {"confirmed": "green", "apart": "green", "basket_size": "yellow", "no_lift": "red"}


class Output(Flags):
    """The flags of a command that gives a table."""

    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write every row: .csv, .jsonl, .parquet or .xlsx; - is CSV on standard output.",
        ),
    ] = None
    show: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help=f"How many rows to print. Default: {_ROWS}."),
    ] = None

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a file that cannot be written. Call it before any long work."""
        if self.output not in (None, _STANDARD_OUTPUT):
            check_destination(self.output, TABLE_SUFFIXES, inputs)

    def deliver(self, result: "Result", running: Running, baskets: object = None) -> None:
        """Print the head of `result`, or write all of it."""
        if self.output is None:
            show_result(result, self.show or result.settings.top or _ROWS)
            return
        for line in [*result.summary(), *result.remarks()]:
            console.note(line)
        if self.output == _STANDARD_OUTPUT:
            from basketry.jobs import Job
            from basketry.present.lines import write_csv

            write_csv(result.table, sys.stdout.buffer, Job(running.threads))
            sys.stdout.flush()
            return
        bk.write(result, self.output, baskets=baskets, **running.keywords())
        console.note(f"Wrote {format_count(len(result), result.noun)} to {self.output!r}.")
        if self.show and len(result):
            show_grid(result.preview(self.show).grid)


def show_result(result: "Result", limit: int = _ROWS, advice: str = _ADVICE) -> None:
    """Print a result's summary and first rows, then its remarks on standard error."""
    *context, outcome = map(console.wrap, result.summary())
    console.say("\n".join([*context, console.style(outcome, bold=True)]))
    if len(result):
        preview = result.preview(limit)
        console.say()
        show_grid(preview.grid)
        cut = result.describe_cut(preview)
        cut = cut and f"{cut} {advice}".rstrip()
        if footer := "\n".join(filter(None, [preview.legend, cut])):
            console.say("\n" + console.style(console.wrap(footer), dim=True))
        # A filter such as grep would swallow the line that says rows are missing.
        if cut and sys.stderr.isatty() and not sys.stdout.isatty():
            console.note(cut)
    for remark in result.remarks():
        console.note(remark)


def show_grid(grid: "Grid") -> None:
    """Print a table: fitted to a terminal, and at its full width anywhere else."""
    console.say(grid.text(console.width(), _paint))


def _paint(column: str | None, cell: str) -> str:
    if column is None:
        return console.style(cell, bold=True)
    return console.style(cell, fg=_COLOURS.get(cell)) if column == "verdict" else cell
