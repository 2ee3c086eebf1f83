"""`basketry recount`."""

from typing import Annotated

import typer

import basketry as bk
from basketry.cli.mining_options import Risk
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


def recount(
    rules: Annotated[
        str, typer.Argument(metavar="RULES", help="Rules saved with `-o rules.parquet`.")
    ],
    source: Source,
    risk: Risk,
    output: Output,
    running: Running,
) -> None:
    """Count saved rules on other baskets, and say which held up."""
    output.check([rules, *source.paths])
    saved, baskets = bk.read_rules(rules), source.read(running)
    output.deliver(bk.recount(saved, baskets, **risk.keywords(), **running.keywords()), running)
