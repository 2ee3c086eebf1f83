"""Baskets in Spark as a source of itemsets and rules."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.evidence.census import Census
from basketry.jobs import Job
from basketry.mining.sources import Source
from basketry.model.audit import Audit
from basketry.model.baskets import MAX_BASKETS
from basketry.model.labels import Labels
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import match_names
from basketry.reading.naming import clean_names
from basketry.spark.census import SparkCensus
from basketry.spark.gathering import Gatherer, Tally
from basketry.spark.inputs import Input, open_input
from basketry.spark.parcels import Parcels
from basketry.spark.scanning import Names, Reader
from basketry.spark.search import SparkRows, View

#: The entries that one task gathers into baskets.
PART_ENTRIES = 1 << 23
_READING, _GATHERING = "Reading on Spark", "Gathering baskets"


class SparkSource(Source):
    """Baskets that the executors cache until `stack` closes."""

    rows: SparkRows

    def __init__(
        self, data: Any, master: str | None, options: ReadOptions, stack: ExitStack
    ) -> None:
        self._open, self._stack = partial(open_input, data, master, options, stack), stack

    def load(self, job: Job) -> None:
        """Read the input once, and leave it on the executors as rows of item ids."""
        opened = self._open(job)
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
            tally = baskets.keep(self._stack).total(Tally.plus, job, _GATHERING)
        self.paths, self.audit = origin.paths, _audit(opened, notes)
        self._rank(baskets.cargo(), labels, self._check(tally))

    def _check(self, tally: Tally | None) -> Tally:
        if tally is None or not tally.sizes.any():
            raise BasketryError(f"{self.audit.source} leaves no baskets.", self.audit.statement)
        if (n_baskets := tally.sizes.sum()) > MAX_BASKETS:
            raise BasketryError(
                f"The limit is {MAX_BASKETS:,} baskets, got {n_baskets:,}.",
                "Mine a part of the data, such as one year or one region.",
            )
        return tally

    def _rank(self, baskets: Parcels, labels: pl.Series, tally: Tally) -> None:
        counted = pl.DataFrame({"label": labels, "count": tally.item_counts}).with_row_index()
        order = _commonest_first(counted)["index"].to_numpy()
        id_of = np.argsort(order).astype(np.uint32)
        view = View(len(labels), None if (id_of == np.arange(len(labels))).all() else id_of)
        tally = Tally(tally.item_counts[order], tally.reach[order], tally.sizes)
        self.rows, self.labels = (
            SparkRows(baskets, view, tally),
            Labels(labels[order].rename("item")),
        )
        self.item_counts, self.n_baskets = tally.item_counts, self.rows.n_baskets

    def census(self, job: Job) -> Census:
        """Count on the executors."""
        return SparkCensus(self.rows, job)


def _label(names: Names, reader: Reader) -> tuple[pl.DataFrame, list[str]]:
    """Give a `label` to each name that is an item, and note the patterns that exclude none."""
    table, options, is_text = names.table, reader.options, reader.origin.is_text
    are_integers = names.are_integers and len(table) and not is_text
    labels = table["name"].cast(pl.Int64 if are_integers else pl.String)
    labels = clean_names(labels, table["count"].to_numpy(), options, is_text)
    flags, unused = match_names(labels, options.exclude, keep_case=options.keep_case or not is_text)
    notes = [f"No item matches {pattern!r}, so it excludes nothing." for pattern in unused]
    return table.with_columns(label=labels).filter(~flags), notes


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
