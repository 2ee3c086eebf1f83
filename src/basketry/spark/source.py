"""Reading an input on Spark into baskets that stay on the executors."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.model.audit import Audit
from basketry.model.baskets import MAX_BASKETS
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.reading.naming import clean_names, describe_unmatched, find_excluded
from basketry.spark.gathering import BasketCounts, Gatherer
from basketry.spark.inputs import Input
from basketry.spark.parcels import Parcels
from basketry.spark.scanning import Names, Reader
from basketry.spark.search import SparkBackend, View

#: The entries that one task gathers into baskets.
PART_ENTRIES = 1 << 23
_READING, _GATHERING = "Reading on Spark", "Gathering baskets"


def load(opened: Input, stack: ExitStack, job: Job) -> SparkBackend:
    """Read the input once, and leave it on the executors until `stack` closes."""
    origin, plan = opened.reader.origin, opened.reader.plan
    with ExitStack() as first_pass:
        blocks = Parcels.of(opened.frame, opened.reader.scan).keep(first_pass)
        names = blocks.total(Names.plus, job, _READING)
        if names is None:
            raise BasketryError(
                f"{origin.name} has no rows of data.", "There must be at least one basket."
            )
        table, notes = job.run(lambda: _label(names, opened.reader), _READING)
        # Most data repeats no item in a basket, and then this is the final order already.
        labels = _commonest_first(table.group_by("label").agg(pl.sum("count")))["label"]
        ids = table["label"].replace_strict(labels, range(len(labels)), return_dtype=pl.UInt32)
        gatherer = Gatherer(table["name"], ids, len(labels), plan.keeps_empty)
        n_parts = blocks.count_tasks(names.n_cells, PART_ENTRIES)
        if plan.basket:
            dealt = blocks.cargo().map(partial(gatherer.deal, n_parts=n_parts))
            baskets = dealt.shuffle(n_parts).map(gatherer.from_parts)
        else:
            baskets = blocks.cargo().coalesce(n_parts).map(gatherer.from_rows)
        tally = baskets.keep(stack).total(BasketCounts.plus, job, _GATHERING)
    audit = _audit(opened, notes)
    return _ranked(baskets.cargo(), labels, _check(tally, audit), audit, origin.paths)


def _check(tally: BasketCounts | None, audit: Audit) -> BasketCounts:
    if tally is None or not tally.sizes.any():
        raise BasketryError(f"{audit.source} leaves no baskets.", audit.statement)
    if (n_baskets := tally.sizes.sum()) > MAX_BASKETS:
        raise BasketryError(
            f"The limit is {MAX_BASKETS:,} baskets, got {n_baskets:,}.",
            "Mine a part of the data, such as one year or one region.",
        )
    return tally


def _ranked(
    baskets: Parcels, labels: pl.Series, tally: BasketCounts, audit: Audit, paths: tuple[Path, ...]
) -> SparkBackend:
    counted = pl.DataFrame({"label": labels, "count": tally.item_counts}).with_row_index()
    order = _commonest_first(counted)["index"].to_numpy()
    id_of = np.argsort(order).astype(np.uint32)
    view = View(len(labels), None if (id_of == np.arange(len(labels))).all() else id_of)
    tally = BasketCounts(tally.item_counts[order], tally.reach[order], tally.sizes)
    provenance = Provenance(
        n_baskets=int(tally.sizes.sum()),
        labels=Labels(labels[order].rename("item")),
        item_counts=tally.item_counts,
        audit=audit,
        paths=paths,
    )
    return SparkBackend(baskets, view, tally, provenance)


def _label(names: Names, reader: Reader) -> tuple[pl.DataFrame, list[str]]:
    """Give a `label` to each name that is an item, and note the patterns that exclude none."""
    table, options, is_text = names.table, reader.options, reader.origin.is_text
    are_integers = names.are_integers and len(table) and not is_text
    labels = table["name"].cast(pl.Int64 if are_integers else pl.String)
    labels = clean_names(labels, table["count"].to_numpy(), options, is_text)
    flags, unused = find_excluded(options.exclude, labels)
    return table.with_columns(label=labels).filter(~flags), describe_unmatched(unused)


def _commonest_first(counted: pl.DataFrame) -> pl.DataFrame:
    return counted.sort("count", "label", descending=[True, False])


def _audit(opened: Input, notes: list[str]) -> Audit:
    origin, plan = opened.reader.origin, opened.reader.plan
    picks = {
        "basket": plan.basket,
        **plan.shown,
        "quantity": (plan.quantity,) * bool(plan.quantity),
    }
    return Audit(
        source=origin.name,
        layout=opened.layout,
        separator=origin.separator,
        columns={role: tuple(map(str, names)) for role, names in picks.items() if names},
        left_out=plan.left_out,
        notes=tuple(notes),
    )
