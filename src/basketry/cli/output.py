"""Where a result goes: the terminal, or a file."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import basketry as bk
from basketry.cli import console
from basketry.cli.streams import as_printed
from basketry.options.declaring import Options, option
from basketry.options.running import RunOptions
from basketry.present.destination import TABLE_SUFFIXES, check_destination
from basketry.wording.text import format_count

if TYPE_CHECKING:
    from basketry.model.baskets import Baskets
    from basketry.model.results import Result
    from basketry.wording.grid import Grid

_ROWS = 20
_ADVICE = "For more, use --show N or -o FILE."
_STANDARD_OUTPUT = "-"
_COLOURS = {"confirmed": "green", "apart": "green", "likely": "cyan", "no_lift": "red"}
_COLOURS |= dict.fromkeys(("season", "store", "few_customers", "basket_size"), "yellow")


class Output(RunOptions):
    """The flags of a command that gives a table."""

    topic: ClassVar[str] = "Output"

    output: str | None = option(
        "Write every row to a .csv, .jsonl, .parquet, .xlsx, .sqlite or .duckdb file. "
        "`-` writes CSV to standard output.",
        default=None,
        metavar="FILE",
        flags=("--output", "-o"),
    )
    show: int | None = option(f"How many rows to print. Default: {_ROWS}.", default=None)

    def check(self, inputs: Iterable[str]) -> None:
        """Refuse a file that cannot be written. Call it before any long work."""
        if self.output not in (None, _STANDARD_OUTPUT):
            check_destination(self.output, TABLE_SUFFIXES, inputs)

    def deliver(self, result: "Result", baskets: "Baskets | None" = None) -> None:
        """Print the head of `result`, or write all of it."""
        if self.output is None:
            show_result(result, self.show or result.settings.top or _ROWS)
            return
        for line in [*result.view.summary(), *result.view.remarks()]:
            console.note(line)
        if self.output == _STANDARD_OUTPUT:
            from basketry.jobs import Job
            from basketry.present.lines import write_csv

            with console.writing_results():
                write_csv(result.table, sys.stdout.buffer, Job(self.threads))
                sys.stdout.flush()
            return
        bk.write(result, self.output, baskets=baskets, threads=self.threads, progress=self.progress)
        console.note(f"Wrote {format_count(len(result), result.view.noun)} to {self.output!r}.")
        if self.show and len(result):
            show_grid(result.view.preview(self.show).grid)


class AsJson(Options):
    """The flag of a command that gives facts and not a table."""

    topic: ClassVar[str] = "Output"

    json: bool = option("Print one JSON object.", default=False)


def show_result(result: "Result", limit: int = _ROWS, advice: str = _ADVICE) -> None:
    """Print a result's summary and first rows, then its remarks on standard error."""
    *context, outcome = map(console.wrap, result.view.summary())
    console.say("\n".join([*context, console.style(outcome, bold=True)]))
    if len(result):
        preview = result.view.preview(limit)
        console.say()
        show_grid(preview.grid)
        cut = result.view.describe_cut(preview)
        cut = cut and f"{cut} {advice}".rstrip()
        if footer := "\n".join(filter(None, [preview.legend, cut])):
            console.say("\n" + console.style(console.wrap(footer), dim=True))
        # A filter such as grep would swallow the line that says rows are missing.
        if cut and sys.stderr.isatty() and not sys.stdout.isatty():
            console.note(cut)
    for remark in result.view.remarks():
        console.note(remark)


def show_grid(grid: "Grid") -> None:
    """Print a table: fitted to a terminal, and at its full width anywhere else."""
    columns = {name: list(map(as_printed, cells)) for name, cells in grid.columns.items()}
    console.say(replace(grid, columns=columns).text(console.width(), _paint))


def _paint(column: str | None, cell: str) -> str:
    if column is None:
        return console.style(cell, bold=True)
    return console.style(cell, fg=_COLOURS.get(cell)) if column == "verdict" else cell
