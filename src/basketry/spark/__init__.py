"""Itemsets and rules from baskets that are kept in Apache Spark.

PySpark is imported only where it is used, so that its absence is a message and not a traceback.
"""

from collections.abc import Callable
from contextlib import ExitStack
from inspect import signature
from typing import Any, TypeVar

import basketry as bk
from basketry.errors import BasketryError
from basketry.model.results import Itemsets, Rules
from basketry.spark.inputs import READ_OPTIONS, check_reading
from basketry.spark.source import SparkSource

__all__ = ["mine_itemsets", "mine_rules"]

_Result = TypeVar("_Result")
_LOCAL_ALGORITHMS = ("apriori", "brute")


def mine_rules(data: Any, *, master: str | None = None, **options: Any) -> Rules:
    """Return what `bk.mine_rules` would, with the baskets left on the cluster.

    data: A Spark DataFrame, or the path or paths of Parquet or delimited text.
    basket, item: The columns of order lines. `basket` may be several.
    items: Instead of `item`, a column with an array of items in each row.
    master: For paths, the cluster to start a session on if none is running.

    `quantity`, `exclude`, `layout`, `columns`, `keep_case`, `separator`, `item_separator`, `header`
    and `skip_rows` are those of `bk.read`. All other options are those of `bk.mine_rules`.
    """
    return _mine(bk.mine_rules, data, master, options)


def mine_itemsets(data: Any, *, master: str | None = None, **options: Any) -> Itemsets:
    """Return what `bk.mine_itemsets` would. The data is given as for `mine_rules`."""
    return _mine(bk.mine_itemsets, data, master, options)


def _mine(
    mine: Callable[..., _Result], data: Any, master: str | None, options: dict[str, Any]
) -> _Result:
    reading = {name: options.pop(name) for name in READ_OPTIONS & options.keys()}
    if unknown := options.keys() - list(signature(mine).parameters)[1:]:
        raise BasketryError(f"{mine.__name__} has no option {min(unknown)!r}.")
    if (algorithm := str(options.get("algorithm")).lower()) in _LOCAL_ALGORITHMS:
        raise BasketryError(
            f"algorithm={algorithm!r} is not supported on Spark.",
            "Leave it out: every algorithm gives the same result.",
        )
    with ExitStack() as stack:
        return mine(SparkSource(data, master, check_reading(reading), stack), **options)
