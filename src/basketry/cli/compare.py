"""`basketry compare`."""

from dataclasses import asdict
from typing import Annotated

import typer

import basketry as bk
from basketry.cli.flags import Flags, flag
from basketry.cli.mining_options import Limits, Risk, RuleChoice
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


class GroupFlags(Flags):
    """How the baskets are sorted into groups."""

    by: Annotated[
        str,
        flag("Groups", "The column to compare by; or weekday or month, of the dates.", "COLUMN"),
    ]
    period: Annotated[
        str | None,
        flag(
            "Groups",
            "For dates: day, weekday, week, month, month-of-year, quarter or year.",
            "NAME",
        ),
    ] = None
    split: Annotated[
        str | None, flag("Groups", "For dates: compare before this day and from it on.", "DATE")
    ] = None
    date_order: Annotated[
        str | None, flag("Groups", "dmy, mdy or ymd, if the dates leave it open.", "ORDER")
    ] = None


class ComparedRules(RuleChoice, Risk, Limits):
    """Which rules are compared."""

    rules: Annotated[
        str | None, flag("Rules", "Compare these saved rules, with no search.", "FILE")
    ] = None


def compare(
    source: Source,
    groups: GroupFlags,
    search: ComparedRules,
    output: Output,
    running: Running,
    per_group: Annotated[
        bool, typer.Option("--per-group", help="Give a row for each rule in each group.")
    ] = False,
) -> None:
    """Check whether rules hold in every store, weekday or period."""
    from basketry.analysis.groups import Grouping

    output.check([*source.paths, *([search.rules] if search.rules else [])])
    baskets, grouping = Grouping(**groups.keywords()).read(
        lambda column: source.read(running, context=[column, *(source.context or [])]),
        only_once="-" in source.files,
    )
    comparison = bk.compare(baskets, **asdict(grouping), **search.keywords(), **running.keywords())
    output.deliver(comparison.per_group() if per_group else comparison, running)
