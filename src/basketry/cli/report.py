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
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The heading. Default: the file's name.")
    ] = None,
) -> None:
    """Write one offline page of findings, charts and rules. FILE is sales or saved rules."""
    from basketry.analysis.rule_source import rules_of
    from basketry.model.saved import is_saved
    from basketry.present.report import Recipe

    check_destination(output, PAGE_SUFFIXES, source.paths)
    first, *others = source.files
    baskets = None if is_saved(first) and not others else source.read(running)
    found = first if baskets is None else baskets
    rules = rules_of(found, search.keywords(), **running.keywords())
    typed = Flags.keywords(source) | Flags.keywords(search)
    files = shlex.join(typed.pop("files"))
    arguments = f"{files} {as_arguments(typed)}".rstrip()
    titled = f" --title {shlex.quote(title)}" if title else ""
    export = f"basketry rules {arguments} -o rules.parquet"
    recipe = Recipe(
        repeat=f"basketry report {arguments}{titled} -o report.html",
        export=f"bk.read_rules({first!r})" if baskets is None else export,
        reword=console.reword,
    )
    bk.report(found, output, rules=rules, title=title, recipe=recipe, **running.keywords())
    for line in [*rules.summary(), *rules.remarks()]:
        console.note(line)
    console.note(f"Wrote the report to {output!r}.")
