"""The commands that ask about a rule or an item."""

import json
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.output import AsJson, Output
from basketry.cli.source import Files, paths_of, read_files
from basketry.options.analysis import CompareOptions, ExplainOptions, Grouping, ImpactOptions
from basketry.options.declaring import option
from basketry.options.mining import Risk
from basketry.options.reading import ReadOptions
from basketry.options.running import RunOptions
from basketry.options.themes import ThemeOptions


def explain(files: Files, rule: ExplainOptions, output: AsJson, reading: ReadOptions) -> None:
    """Show the evidence for one rule, frequent or not."""
    from basketry.wording.explanation import explanation_text

    baskets = read_files(files, reading, "visits" if rule.within else "evidence")
    found = bk.explain(baskets, **rule.given())
    if output.json:
        console.say(json.dumps(found.to_dict(), indent=2))
    else:
        console.say(explanation_text(found, console.width()))
    for note in found.notes:
        console.note(note)


def impact(files: Files, search: ImpactOptions, output: Output, reading: ReadOptions) -> None:
    """Show what delisting an item touches: its sales, its buyers' other choices, linked sales."""
    output.check(paths_of(files, reading))
    output.deliver(bk.impact(read_files(files, reading), **search.given()))


def themes(files: Files, search: ThemeOptions, output: Output, reading: ReadOptions) -> None:
    """Sort linked items into groups, such as baking or barbecue."""
    output.check(paths_of(files, reading))
    output.deliver(bk.themes(read_files(files, reading), **search.given()))


class ComparisonOutput(Output):
    """The flags that say how a comparison is shown."""

    per_group: bool = option("Give a row for each rule in each group.", default=False)


def compare(
    files: Files, search: CompareOptions, output: ComparisonOutput, reading: ReadOptions
) -> None:
    """Check whether rules hold in every store, weekday or period."""
    from basketry.analysis.comparing.groups import read_for

    output.check([*paths_of(files, reading), *([str(search.rules)] if search.rules else [])])
    baskets, grouping = read_for(
        Grouping.sharing(search),
        lambda column: read_files(files, reading.but(context=[column, *reading.context])),
        only_once="-" in files,
    )
    comparison = bk.compare(baskets, **search.given() | grouping.given())
    output.deliver(comparison.per_group() if output.per_group else comparison)


def recount(
    rules: Annotated[
        str, typer.Argument(metavar="RULES", help="Rules or pairs saved with `-o FILE.parquet`.")
    ],
    files: Files,
    risk: Risk,
    output: Output,
    reading: ReadOptions,
) -> None:
    """Count saved rules in other baskets, and say which still hold."""
    output.check([rules, *paths_of(files, reading)])
    saved, baskets = bk.read_rules(rules), read_files(files, reading)
    output.deliver(bk.recount(saved, baskets, **risk.given(), **RunOptions.sharing(output).given()))
