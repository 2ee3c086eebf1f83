"""The last step of reading: items get their final ids, and baskets are shuffled by customer."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.mining.guard import check_memory
from basketry.model.baskets import UNKNOWN, period_of
from basketry.reading.building import move_amounts, rank_items
from basketry.reading.columns import encode
from basketry.reading.grouping import as_integers, dense_ranks
from basketry.reading.visits import Visits, could_be_placeholders
from basketry.spark.blocks import Block, Packed, join_blocks, parts_for
from basketry.spark.gathering import Part
from basketry.spark.parcels import Parcels
from basketry.spark.worker import REPORT, Parcel, with_report

STAGE = "Arranging baskets"
_BYTES_PER_ENTRY = 32

Codes = tuple[Longs, Longs]
_NO_CODES: Codes = np.empty(0, np.int64), np.empty(0, np.int64)


class VisitSummary(NamedTuple):
    """The totals that the driver needs about customers, weeks and stores."""

    has_customers: bool = False
    n_anonymous: int = 0
    #: The sorted codes of the weeks and of the stores, with the number of baskets in each.
    weeks: Codes = _NO_CODES
    stores: Codes = _NO_CODES
    period: tuple[date, date] | None = None

    @classmethod
    def of(cls, block: Block, n_items: int, job: Job) -> "VisitSummary":
        """Summarise a block that holds all the baskets of each of its customers."""
        census = block.census(n_items, job)
        weeks, stores = census.count_codes("week"), census.count_codes("store")
        n_anonymous = 0 if block.customers is None else int((block.customers == UNKNOWN).sum())
        return cls(census.has_customers, n_anonymous, weeks, stores, period_of(block.times))

    def plus(self, other: "VisitSummary") -> "VisitSummary":
        """Combine the summaries of two blocks."""
        days = [*(self.period or ()), *(other.period or ())]
        return VisitSummary(
            self.has_customers or other.has_customers,
            self.n_anonymous + other.n_anonymous,
            _add_codes(self.weeks, other.weeks),
            _add_codes(self.stores, other.stores),
            (min(days), max(days)) if days else None,
        )


class Arranger(NamedTuple):
    """Turns the gathered parts into the blocks that are cached and searched."""

    #: The final item id for each provisional id in the parts.
    id_of: Ids
    #: Which of the customer, time and store columns are used.
    roles: frozenset[str]
    #: The label of every store, in the order of their codes.
    stores: pl.Series
    #: The ids, such as "Guest", that mean no customer.
    placeholders: pl.Series

    @property
    def keeps_ids(self) -> bool:
        """Whether the ids in the parts are the final ones."""
        return bool((self.id_of == np.arange(len(self.id_of))).all())

    def arrange(self, parts: Parcels, n_parts: int) -> Parcels:
        """Return the blocks, and a report with their `VisitSummary`."""
        if "customer" in self.roles:
            return parts.map(partial(self._deal, n_parts=n_parts)).map_keys(n_parts, self._join)
        return parts.map(lambda parts, job: self._report((self._open(p, job) for p in parts), job))

    def _open(self, part: Part, job: Job) -> Block:
        block = part.block
        if not self.keeps_ids:
            old = block.packed.rows()
            rows = rank_items(old, self.id_of, len(self.id_of), None, job, is_ranked=True).rows
            block = block._replace(packed=Packed.of(rows, block.weights))
            if block.amounts is not None:
                entries = Sets(old.offsets, self.id_of[old.item_ids])
                block = block._replace(amounts=move_amounts(block.amounts, entries, rows))
        stores = None
        if "store" in self.roles:
            own = part.labels["store"].cast(pl.String)
            codes = own.replace_strict(self.stores, range(len(self.stores)), return_dtype=pl.Int32)
            stores = np.append(codes.to_numpy(), UNKNOWN).astype(np.int32)[block.stores]
        times = block.times if "time" in self.roles else None
        return block._replace(customers=None, times=times, stores=stores)

    def _deal(self, parts: Iterator[Part], job: Job, *, n_parts: int) -> Iterator[Parcel]:
        """Send all of a customer's baskets to one part. A task's anonymous ones stay together."""
        from pyspark import TaskContext

        for part in parts:
            ids = part.labels["customer"]
            ids = ids.set(ids.cast(pl.String).is_in(self.placeholders.implode()), None)
            ids = ids.extend_constant(None, 1)
            homes = parts_for([ids], n_parts)
            homes[ids.is_null().to_numpy()] = TaskContext.get().partitionId() % n_parts
            assert part.block.customers is not None
            places = part.block.customers % len(ids)
            for home, positions, block in self._open(part, job).split(homes[places]):
                yield home, (block, ids.gather(places[positions]).to_frame("id"))

    def _join(self, pieces: Iterator[tuple[Block, pl.DataFrame]], job: Job) -> Iterator[Parcel]:
        blocks, ids = zip(*pieces, strict=True)
        n_entries = sum(len(block.packed.item_ids) for block in blocks)
        check_memory(_BYTES_PER_ENTRY * n_entries, "baskets of one task's customers")
        column = encode(pl.concat(ids, how="vertical_relaxed").to_series())
        codes: Ints = dense_ranks(column.values)[0].clip(UNKNOWN).astype(np.int32)[column.codes]
        return self._report(iter([join_blocks(blocks)._replace(customers=codes)]), job)

    def _report(self, blocks: Iterator[Block], job: Job) -> Iterator[Parcel]:
        filled = (block for block in blocks if len(block.packed.sizes))
        n_items = len(self.id_of)
        return with_report(
            ((each, VisitSummary.of(each, n_items, job)) for each in filled), VisitSummary.plus
        )


def sort_labels(labels: pl.Series) -> pl.Series:
    """Sort labels that were sent as text: in numeric order, if they are all numbers."""
    return as_integers(labels).sort().cast(pl.String)


def find_placeholders(parts: Parcels, n_parts: int, visits: Visits) -> pl.Series:
    """Return the ids that mean no customer. Only a few dozen ids reach the driver."""
    found = parts.map(partial(_deal_counts, n_parts=n_parts)).map_keys(n_parts, _count_customers)
    if (total := found.total(_add_customers, STAGE)) is None:
        return pl.Series(dtype=pl.String)
    table, n_baskets = total
    ids, counts = table["id"], table["count"].to_numpy()
    flags = visits.find_placeholders(ids, counts, n_baskets - int(counts.sum()))
    return ids.filter(flags).cast(pl.String)


def _add_codes(first: Codes, second: Codes) -> Codes:
    codes, places = np.unique(np.append(first[0], second[0]), return_inverse=True)
    return codes, np.bincount(places, np.append(first[1], second[1])).astype(np.int64)


def _deal_counts(parts: Iterator[Part], _: Job, *, n_parts: int) -> Iterator[Parcel]:
    for part in parts:
        ids = part.labels["customer"]
        homes = parts_for([ids], n_parts)
        table = pl.DataFrame({"id": ids, "count": part.customer_counts, "home": homes})
        for (home,), some in table.partition_by("home", as_dict=True, include_key=False).items():
            yield home, some


def _count_customers(tables: Iterator[pl.DataFrame], _: Job) -> Iterator[Parcel]:
    table = pl.concat(tables, how="vertical_relaxed").group_by("id").sum()
    yield REPORT, (_possible_placeholders(table), int(table["count"].sum()))


def _add_customers(
    first: tuple[pl.DataFrame, int], second: tuple[pl.DataFrame, int]
) -> tuple[pl.DataFrame, int]:
    return _possible_placeholders(pl.concat([first[0], second[0]], how="vertical_relaxed")), first[
        1
    ] + second[1]


def _possible_placeholders(table: pl.DataFrame) -> pl.DataFrame:
    table = table.sort("id")
    return table.filter(could_be_placeholders(table["id"], table["count"].to_numpy()))
