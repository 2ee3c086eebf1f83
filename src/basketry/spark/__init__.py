"""Itemsets, rules and pairs from baskets that are kept in Apache Spark.

PySpark is imported only where it is used, so that if it is missing, the user gets a message and
not a traceback.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.messages import Message, mention, omit, use
from basketry.mining.backend import Backend
from basketry.mining.itemsets import find_itemsets
from basketry.mining.rules.mine import find_pairs, find_rules
from basketry.model.results import Itemsets, Pairs, Rules
from basketry.options.calls import takes
from basketry.options.checks import column_name
from basketry.options.declaring import option
from basketry.options.mining import ItemsetOptions, PairOptions, RuleOptions
from basketry.options.reading import ReadOptions
from basketry.reading.visits import Purpose
from basketry.spark.inputs import Request, is_spark_frame, open_input
from basketry.spark.loading import load

__all__ = ["mine_itemsets", "mine_pairs", "mine_rules"]

_LOCAL_ALGORITHMS = ("apriori", "brute")
#: An option of `read` that is not listed here is refused, so a new one is never ignored.
_SUPPORTED = {
    *("layout", "basket", "item", "columns", "quantity", "weight", "exclude", "where"),
    *("customer", "time", "store", "price", "revenue", "context"),
    *("name", "category", "catalog", "level"),
    *("keep_case", "separator", "item_separator", "header", "skip_rows", "date_order"),
}


class _OnSpark(ReadOptions):
    topic: ClassVar[str] = "Spark"

    master: str | None = option(
        "For paths, the cluster to start a session on if none is running, or the `sc://` address "
        "of a Spark Connect server.",
        default=None,
    )
    items: str | None = option(
        "In place of `item`, a column with an array of items in each row.",
        default=None,
        check=column_name,
    )


class _RulesOnSpark(RuleOptions, _OnSpark):
    pass


class _PairsOnSpark(PairOptions, _OnSpark):
    pass


class _ItemsetsOnSpark(ItemsetOptions, _OnSpark):
    pass


@takes(_RulesOnSpark)
def mine_rules(data: Any, options: _RulesOnSpark) -> Rules:
    """Return what `bk.mine_rules` would, for a Spark DataFrame or for paths of Parquet or text."""
    with _loaded(data, options, options.purpose) as (backend, job):
        return find_rules(backend, options, job)


@takes(_PairsOnSpark)
def mine_pairs(data: Any, options: _PairsOnSpark) -> Pairs:
    """Return what `bk.mine_pairs` would. The data is given as for `mine_rules`."""
    with _loaded(data, options, options.purpose) as (backend, job):
        return find_pairs(backend, options, job)


@takes(_ItemsetsOnSpark)
def mine_itemsets(data: Any, options: _ItemsetsOnSpark) -> Itemsets:
    """Return what `bk.mine_itemsets` would. The data is given as for `mine_rules`."""
    with _loaded(data, options, "items") as (backend, job):
        return find_itemsets(backend, options, job)


@contextmanager
def _loaded(data: Any, options: _OnSpark, purpose: Purpose) -> Iterator[tuple[Backend, Job]]:
    """Yield a backend of the baskets, which the executors cache until the `with` block ends."""
    reading = _check(options)
    catalog: Any = options.catalog
    if is_spark_frame(catalog):
        rows = list(map(tuple, catalog.collect()))
        catalog = pl.DataFrame(rows, catalog.columns, orient="row", infer_schema_length=None)
    # Only the driver reads the catalogue. The executors need to know just that there is one.
    request = Request(reading.but(catalog=None if catalog is None else "catalogue"), purpose)
    with ExitStack() as stack, start_job(options.threads, options.progress) as job:
        try:
            backend = load(open_input(data, options.master, request, stack, job), catalog, stack)
        except BasketryError as error:
            if not any("encoding" in remedy for remedy in error.remedies):
                raise
            hint = "Spark reads only UTF-8. Save the file so, or mine on one machine."
            raise BasketryError(error.fact, hint) from None
        yield backend, job


def _check(options: _OnSpark) -> ReadOptions:
    """Return the options for reading. Refuse, by name, any that Spark does not support."""
    if (algorithm := options.given().get("algorithm")) in _LOCAL_ALGORITHMS:
        raise BasketryError(
            Message(mention(algorithm=algorithm), " is not supported on Spark."),
            *("Leave out ", omit("algorithm"), ": every one gives the same result."),
        )
    reading = ReadOptions.sharing(options, threads=None, progress=None)
    if options.items is not None:
        if reading.item is not None:
            both = mention("item"), " for order lines or ", mention("items"), " for arrays"
            raise BasketryError(Message("Give ", *both, ", not both."))
        reading = reading.but(item=options.items, layout="lists")
    if refused := sorted(reading.given().keys() - _SUPPORTED):
        fact = Message(mention(refused[0]), " is not supported on Spark.")
        raise BasketryError(fact, "Leave out ", omit(*refused), ", or mine on one machine.")
    if len(reading.level) > 1:
        fact = Message("Spark mines one ", mention("level"), " at a time.")
        one = use(level=(reading.category_levels or reading.level)[0])
        raise BasketryError(fact, "Give ", one, ", or mine on one machine.")
    return reading
