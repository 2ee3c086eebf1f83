"""The commands that search for what goes together."""

from importlib import import_module
from typing import ClassVar

import basketry as bk
from basketry.cli.output import Output
from basketry.cli.source import Files, paths_of, read_files, tell_reading
from basketry.options.declaring import Options, option
from basketry.options.mining import ItemsetOptions, PairOptions, RuleOptions, Scoring
from basketry.options.reading import ReadOptions
from basketry.options.sequences import LaterOptions, SequenceOptions


class Cluster(Options):
    """Where a search runs: on this machine, unless a Spark master is named."""

    topic: ClassVar[str] = "Running"

    spark: str | None = option(
        "Mine Parquet or CSV on Spark: `local[4]`, `yarn`, `spark://...` or `sc://...`.",
        default=None,
        metavar="MASTER",
    )


def rules(
    files: Files, search: RuleOptions, output: Output, reading: ReadOptions, cluster: Cluster
) -> None:
    """Find association rules, and say which to believe."""
    _mine("mine_rules", files, search, output, reading, cluster)


def itemsets(
    files: Files, search: ItemsetOptions, output: Output, reading: ReadOptions, cluster: Cluster
) -> None:
    """Find the sets of items that are often bought together."""
    _mine("mine_itemsets", files, search, output, reading, cluster)


def pairs(
    files: Files, search: PairOptions, output: Output, reading: ReadOptions, cluster: Cluster
) -> None:
    """List pairs of items, bought together or apart."""
    _mine("mine_pairs", files, search, output, reading, cluster)


def sequences(files: Files, search: SequenceOptions, output: Output, reading: ReadOptions) -> None:
    """Find the sequences of purchases that many customers share."""
    output.check(paths_of(files, reading))
    output.deliver(bk.mine_sequences(read_files(files, reading, "visits"), **search.given()))


class LaterOutput(Output):
    """The flags that say what is shown of later purchases."""

    again: bool = option("List the items that are bought again, and how soon.", default=False)


def later(files: Files, search: LaterOptions, output: LaterOutput, reading: ReadOptions) -> None:
    """Find what customers go on to try after an item, and say which to believe."""
    output.check(paths_of(files, reading))
    found = bk.mine_later(read_files(files, reading, "visits"), **search.given())
    output.deliver(found.repeats if output.again else found)


def _mine(
    call: str,
    files: list[str],
    search: Options,
    output: Output,
    reading: ReadOptions,
    cluster: Cluster,
) -> None:
    """Give the files to the library's function of that name, here or on Spark."""
    output.check(paths_of(files, reading))
    if cluster.spark is None:
        baskets = read_files(
            files, reading, search.purpose if isinstance(search, Scoring) else "items"
        )
        output.deliver(getattr(bk, call)(baskets, **search.given()), baskets)
        return
    mine = getattr(import_module("basketry.spark"), call)
    found = mine(files, master=cluster.spark, **reading.given() | search.given())
    tell_reading(found.audit)
    output.deliver(found)
