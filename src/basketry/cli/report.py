"""`basketry report`."""

import shlex
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.flags import Flags
from basketry.cli.mining_options import RuleSearch
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running
from basketry.cli.wording import as_arguments
from basketry.present.destination import PAGE_SUFFIXES, check_destination


def report(
    source: Source,
    search: RuleSearch,
    running: Running,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The page to write.")
    ] = "report.html",
) -> None:
    """Write the findings, charts and rules as one page that works offline."""
    from basketry.present.report import Recipe

    check_destination(output, PAGE_SUFFIXES, source.paths)
    baskets = source.read(running)
    rules = bk.mine_rules(baskets, **search.keywords(), **running.keywords())
    typed = Flags.keywords(source) | Flags.keywords(search)
    files = shlex.join(typed.pop("files"))
    arguments = f"{files} {as_arguments(typed)}".rstrip()
    recipe = Recipe(
        repeat=f"basketry report {arguments} -o report.html",
        export=f"basketry rules {arguments} -o rules.parquet",
        reword=console.reword,
    )
    bk.report(baskets, output, rules=rules, recipe=recipe, **running.keywords())
    for line in [*rules.summary(), *rules.remarks()]:
        console.note(line)
    console.note(f"Wrote the report to {output!r}.")
