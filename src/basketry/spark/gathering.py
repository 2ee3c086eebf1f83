"""Shuffling the rows of each basket to one task, where the local reader's code groups them."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.mining.guard import check_memory
from basketry.reading.amounts import Payments, choose_payments
from basketry.reading.building import rank_items
from basketry.reading.columns import Column, encode
from basketry.reading.gathering import Counted, context_values, count_rows, find_weights, repeats
from basketry.reading.grouping import as_integers, combine_keys, group
from basketry.reading.layouts.plan import Entries
from basketry.reading.recipe import Recipe
from basketry.reading.sources.scan import Scan
from basketry.reading.values import as_labels
from basketry.reading.verification import find_split_keys
from basketry.reading.visits import Found, count_baskets
from basketry.spark.blocks import BasketCounts, Block, Packed, join_blocks, parts_for
from basketry.spark.scanning import EntryBlock
from basketry.spark.worker import Parcel, in_runs, with_report

#: The entries that one task gathers into baskets.
PART_ENTRIES = 1 << 23
_BYTES_PER_ENTRY = 48

#: Rows of item ids, which need not be whole baskets yet, with the columns that describe each row.
Piece = tuple[Block, pl.DataFrame]


class Part(NamedTuple):
    """Whole baskets. Their customer and store codes are positions in the part's `labels`."""

    block: Block
    labels: dict[str, pl.Series]
    #: The number of baskets of each customer, before the empty baskets were dropped.
    customer_counts: Longs | None


class GatherReport(NamedTuple):
    """What the executors report to the driver about the gathered baskets."""

    counts: BasketCounts
    counted: Counted
    #: Numbers of baskets, by a condition and the role or column that it applies to, if any. For
    #: example, ("mixed", "store") counts the baskets whose lines name several stores.
    n_baskets: Counter[tuple[str, str]]
    #: For each role whose column could not be read, the error.
    faults: dict[str, BasketryError]
    stores: pl.DataFrame

    @classmethod
    def nothing(cls) -> "GatherReport":
        """Return the report for an input in which no row is left."""
        counts = BasketCounts(*np.empty((3, 0), np.int64))
        stores = pl.DataFrame(schema={"store": pl.String})
        return cls(counts, Counted(0, 0, 0, 0, 0), Counter(), {}, stores)

    def plus(self, other: "GatherReport") -> "GatherReport":
        """Combine the reports of two parts."""
        shared = self.faults.keys() & other.faults.keys()
        first = {role: min(self.faults[role], other.faults[role], key=str) for role in shared}
        return GatherReport(
            self.counts.plus(other.counts),
            Counted(*np.add(self.counted, other.counted).tolist()),
            self.n_baskets + other.n_baskets,
            self.faults | other.faults | first,
            pl.concat([self.stores, other.stores]).unique(),
        )


class Gatherer(NamedTuple):
    """Turns rows into baskets. The id `n_items` stands for no item."""

    recipe: Recipe
    #: Each kind of line (see `scanning`) with its item `id`, and any `listed` catalogue price.
    kinds: pl.DataFrame
    n_items: int
    prices_are_totals: bool

    @property
    def dealt_by(self) -> tuple[str, ...]:
        """The columns to shuffle by: the basket's key, or else an id to check for repeats."""
        plan = self.recipe.plan
        return plan.basket or ((plan.id,) if plan.id else ())

    def deal(self, blocks: Iterator[EntryBlock], _: Job, *, n_parts: int) -> Iterator[Parcel]:
        """Send all the rows of a basket to one part."""
        for block, cells in map(self._with_ids, blocks):
            keys = [cells[name] for name in self.dealt_by]
            if not self.recipe.plan.basket:
                keys = [as_labels(encode(keys[0])).cells()]
            for part, positions, rows in block.split(parts_for(keys, n_parts)):
                yield part, (rows, cells[positions])

    def from_dealt(self, pieces: Iterator[Piece], job: Job) -> Iterator[Parcel]:
        """Yield the baskets of the rows that `deal` sent to one part, then report them."""
        return with_report([self._gather(list(pieces), job)], GatherReport.plus)

    def from_rows(self, blocks: Iterator[EntryBlock], job: Job) -> Iterator[Parcel]:
        """Yield the baskets of blocks in which each row is a whole basket, then report them."""
        batches = _batches(map(self._with_ids, blocks))
        return with_report((self._gather(pieces, job) for pieces in batches), GatherReport.plus)

    def list_split_keys(self, scope: str, pieces: Iterator[Piece]) -> pl.DataFrame:
        """List each basket `key` of a part, and whether it `is_split` over several scopes."""
        scan, keys = self._keyed(list(pieces))
        assert keys is not None
        has_scope, is_split = find_split_keys(keys, scan.columns[scope])
        return pl.DataFrame({"key": keys.values.filter(has_scope), "is_split": is_split})

    def _with_ids(self, entered: EntryBlock) -> Piece:
        """Give each entry of a block its item id, and the amount that was paid for it."""
        recipe, names = self.recipe, entered.kinds.columns
        own = entered.kinds.cast({name: self.kinds.schema[name] for name in names})
        known = own.join(self.kinds, on=names, how="left", nulls_equal=True, maintain_order="left")
        offsets, codes = entered.rows.rows()
        ids = known["id"].fill_null(self.n_items).to_numpy()[codes]
        listed = Column(codes, known["listed"]) if "listed" in known else None
        paid = None
        if entered.money or listed:
            scan, plan = Scan(len(codes), entered.money), recipe.plan
            payments = choose_payments(
                scan, plan, listed, recipe.options, are_totals=self.prices_are_totals
            )
            paid = payments and np.concatenate([[], *(each for _, each in payments.per_line())])
        return Block(Packed.of(Sets(offsets, ids)), amounts=paid), entered.cells

    def _keyed(self, pieces: list[Piece]) -> tuple[Scan, Column | None]:
        cells = pl.concat([cells for _, cells in pieces], how="vertical_relaxed")
        n_rows = sum(len(block.packed.sizes) for block, _ in pieces)
        scan = Scan(n_rows, {column.name: encode(column) for column in cells})
        keys = [scan.columns[name] for name in self.recipe.plan.basket]
        return scan, combine_keys(keys) if keys else None

    def _gather(self, pieces: list[Piece], job: Job) -> tuple[Part, GatherReport]:
        recipe, n_entries = self.recipe, sum(len(block.packed.item_ids) for block, _ in pieces)
        check_memory(_BYTES_PER_ENTRY * n_entries, "baskets of one task")
        lines, (scan, keys) = join_blocks([block for block, _ in pieces]), self._keyed(pieces)
        raw, every_id = lines.packed.rows(), np.arange(self.n_items + 1, dtype=np.uint32)
        row_of = np.arange(scan.n_rows, dtype=np.uint32) if keys is None else keys.codes
        owners: Ids = np.repeat(row_of, raw.sizes)
        grouped = raw if keys is None else group(owners, len(keys.values), raw.item_ids, job)
        rows = rank_items(grouped, every_id, self.n_items, None, job, is_ranked=True).rows
        items = Column(raw.item_ids, pl.Series(every_id).replace(self.n_items, None))
        amounts = None
        if lines.amounts is not None:
            paid = Column(np.arange(n_entries, dtype=np.uint32), pl.Series(lines.amounts))
            amounts = Payments(paid).per_entry(rows, owners, items)

        n_baskets, weights = self._check(scan, keys), None
        if name := recipe.options.weight:
            weights, n_baskets["mixed", "weight"] = find_weights(scan.columns[name], keys)
        found, faults = self._find_visits(scan, keys)
        for role, each in found.items():
            n_baskets["known", role], n_baskets["mixed", role] = each.n_known, each.n_mixed
        by_row: dict[str, Any] = {
            f"{role}s": each.values if each.codes is None else each.codes
            for role, each in found.items()
        }
        is_basket, counted = count_rows(rows, recipe.plan, Entries(items, raw.offsets), keys)
        n_baskets["kept", ""] = int(is_basket.sum())
        block = Block(Packed.of(rows, weights), amounts=amounts, **by_row)
        block = block if is_basket.all() else block.take(np.flatnonzero(is_basket))

        labels = {role: each.values for role, each in found.items() if each.codes is not None}
        part = Part(
            block, labels, count_baskets(found["customer"]) if "customer" in found else None
        )
        stores = labels.get("store", pl.Series()).cast(pl.String).to_frame("store")
        counts = BasketCounts.of(block, self.n_items)
        return part, GatherReport(counts, counted, n_baskets, faults, stores)

    def _check(self, scan: Scan, keys: Column | None) -> Counter[tuple[str, str]]:
        """Count the baskets that the reader's checks and notes depend on."""
        recipe, plan, n_baskets = self.recipe, self.recipe.plan, Counter[tuple[str, str]]()
        if keys is not None:
            named = keys.values.filter(keys.counts() > 0)
            n_baskets["named", ""] = len(named)
            if plan.scopes:
                n_baskets["named in text", ""] = not as_integers(named).dtype.is_integer()
            for name in plan.scopes:
                _, is_split = find_split_keys(keys, scan.columns[name])
                n_baskets["scoped", name] = len(is_split)
                n_baskets["split", name] = int(is_split.sum())
        if plan.id:
            n_baskets["repeated", ""] = repeats(scan.columns[plan.id])
        for name in recipe.context:
            _, n_baskets["varying", name] = context_values(scan.columns[name], keys, recipe.options)
        return n_baskets

    def _find_visits(
        self, scan: Scan, keys: Column | None
    ) -> tuple[dict[str, Found], dict[str, BasketryError]]:
        """Read the customer, time and store columns. Errors are left for the driver to judge."""
        found, faults = {}, {}
        for role in self.recipe.visits.columns:
            try:
                found[role] = self.recipe.visits.find(role, scan, keys)
            except BasketryError as error:
                faults[role] = error
        return found, faults


def _batches(pieces: Iterator[Piece]) -> Iterator[list[Piece]]:
    def count_cells(piece: Piece) -> int:
        return len(piece[0].packed.item_ids) + len(piece[0].packed.sizes)

    return in_runs(pieces, count_cells, PART_ENTRIES)
