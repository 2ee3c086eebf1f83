"""Itemsets and rules from baskets that are kept in Apache Spark.

PySpark is imported only where it is used, so that its absence is a message and not a traceback.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.messages import Message, mention, omit
from basketry.mining.backend import Backend
from basketry.mining.itemsets import find_itemsets
from basketry.mining.rules.mine import find_rules
from basketry.model.results import Itemsets, Rules
from basketry.options.calls import takes
from basketry.options.checks import column_name
from basketry.options.declaring import option
from basketry.options.mining import ItemsetOptions, RuleOptions
from basketry.options.reading import ReadOptions
from basketry.spark.inputs import check_reading, open_input
from basketry.spark.source import load

__all__ = ["mine_itemsets", "mine_rules"]
_LOCAL_ALGORITHMS = ("apriori", "brute")


class _OnSpark(ReadOptions):
    topic: ClassVar[str] = "Spark"

    master: str | None = option(
        "For paths, the cluster to start a session on if none is running.", default=None
    )
    items: str | None = option(
        "In place of `item`, a column with an array of items in each row.",
        default=None,
        check=column_name,
    )


class _RulesOnSpark(RuleOptions, _OnSpark):
    pass


class _ItemsetsOnSpark(ItemsetOptions, _OnSpark):
    pass


@takes(_RulesOnSpark)
def mine_rules(data: Any, options: _RulesOnSpark) -> Rules:
    """Return what `bk.mine_rules` would, for a Spark DataFrame or for paths of Parquet or text."""
    with _loaded(data, options, options.algorithm) as (backend, job):
        return find_rules(backend, options, job)


@takes(_ItemsetsOnSpark)
def mine_itemsets(data: Any, options: _ItemsetsOnSpark) -> Itemsets:
    """Return what `bk.mine_itemsets` would. The data is given as for `mine_rules`."""
    with _loaded(data, options, options.algorithm) as (backend, job):
        return find_itemsets(backend, options, job)


@contextmanager
def _loaded(data: Any, options: _OnSpark, algorithm: str) -> Iterator[tuple[Backend, Job]]:
    """Yield the baskets, which the executors cache until the block ends."""
    if algorithm in _LOCAL_ALGORITHMS:
        raise BasketryError(
            Message(mention(algorithm=algorithm), " is not supported on Spark."),
            *("Leave out ", omit("algorithm"), ": every one gives the same result."),
        )
    reading = check_reading(options, options.items)
    with ExitStack() as stack, start_job(options.threads, options.progress) as job:
        yield load(open_input(data, options.master, reading, stack, job), stack, job), job
