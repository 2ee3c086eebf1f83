"""Named entries become baskets, with a count of what became of each row."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ints, Longs, Sets, offsets_of
from basketry.kernels.order_lines import NO_VALUE
from basketry.messages import Message, omit, use
from basketry.model.audit import Audit
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.amounts import Payments
from basketry.reading.building import BY_ROW, build_baskets
from basketry.reading.catalog import CustomerTable
from basketry.reading.columns import Column
from basketry.reading.dates import holds_dates, parse_times
from basketry.reading.grouping import STAGE, basket_ranges, dense_ranks, group
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.naming import Naming, clean_names
from basketry.reading.sources.scan import Scan
from basketry.reading.values import as_labels, without_missing
from basketry.reading.visits import Visits
from basketry.wording.audit import FATES, MIXED, describe_varying


@dataclass(frozen=True)
class BasketFacts:
    """What is known of each basket apart from its items. `Baskets` describes the fields."""

    ids: pl.Series | None
    weights: Longs | None
    context: dict[str, pl.Series]
    varying: dict[str, int]
    notes: list[str] = field(default_factory=list)
    customers: Ints | None = None
    stores: Ints | None = None
    times: pl.Series | None = None

    def with_visits(
        self, visits: Visits, table: CustomerTable | None, *, keeps_ids: bool
    ) -> "BasketFacts":
        """Add who bought, when and where, and what the table of customers says of them."""
        described: dict[str, pl.Series] = {}
        notes: list[str] = []
        if table and visits.customers is not None and visits.customer_ids is not None:
            described, notes = table.describe(visits.customer_ids, visits.customers)
        return replace(
            self,
            ids=self.ids if keeps_ids else None,
            context=described | self.context,
            notes=self.notes + notes,
            customers=visits.customers,
            stores=visits.stores,
            times=visits.times,
        )


def describe_baskets(
    scan: Scan, plan: Plan, keys: Column | None, context: list[str], options: ReadOptions
) -> BasketFacts:
    """Find each basket's name, weight and `context`, where `keys` says which one a row is in."""
    ids, notes = keys and keys.values, list[str]()
    if plan.id:
        ids = as_labels(scan.columns[plan.id]).cells()
        notes += [suggest_joining(plan.id)] if repeats(scan.columns[plan.id]) else []
    found = {name: context_values(scan.columns[name], keys, options) for name in context}
    weights = None
    if options.weight:
        weights, n_mixed = find_weights(scan.columns[options.weight], keys)
        check_weights(options.weight, n_mixed)
    values = {name: each for name, (each, _) in found.items()}
    return BasketFacts(
        ids, weights, values, {name: n for name, (_, n) in found.items() if n}, notes
    )


def repeats(column: Column) -> bool:
    """Say whether two cells have the same code."""
    return bool(column.counts().max(initial=0) > 1)


def suggest_joining(row_id: str) -> Message:
    """Return the note for rows that are baskets, though some have the same id."""
    return Message("Each row is a basket. To join those of one id, give ", use(basket=row_id), ".")


class Counted(NamedTuple):
    """What became of the rows that were not dropped.

    The counts for separate groups of baskets can be added together.
    """

    n_rows: int
    #: The rows that are in a basket, where a row holds several items.
    n_in_baskets: int
    #: The entries, the distinct ones among them that are kept, and the cells that were returns.
    n_entries: int
    n_kept: int
    n_returns: int


def gather(
    scan: Scan,
    plan: Plan,
    entries: Entries,
    naming: Naming,
    keys: Column | None,
    facts: BasketFacts,
    payments: Payments | None,
    job: Job,
) -> Baskets:
    """Build the baskets. Their audit holds only the counts and the notes of this step."""
    codes, offsets, owners = naming.items.codes, entries.offsets, None
    if keys is not None:
        owners = keys.codes if offsets is None else np.repeat(keys.codes, np.diff(offsets))
        offsets, codes = group(owners, len(keys.values), codes, job)
    assert offsets is not None
    labels = naming.items.values
    baskets = build_baskets(
        offsets, codes, labels, facts.weights, item_codes=naming.shown_codes, job=job
    )
    amounts = None
    if payments:
        if owners is None:
            owners = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint32), np.diff(offsets))
        item_ids = naming.item_ids(baskets.labels)
        amounts = job.run(lambda: payments.per_entry(baskets.rows, owners, item_ids), STAGE)

    is_basket, counted = count_rows(baskets.rows, plan, entries, keys)
    is_anonymous = facts.customers is not None and (facts.customers == UNKNOWN) & is_basket
    n_anonymous = int(np.count_nonzero(is_anonymous))
    audit = account(
        counted, scan.dropped, naming, facts.varying, n_anonymous, entries.offsets is None
    )
    baskets = replace(
        baskets,
        ids=facts.ids,
        context=pl.DataFrame(facts.context) if facts.context else None,
        customers=facts.customers,
        stores=facts.stores,
        times=facts.times,
        amounts=amounts,
        audit=replace(audit, notes=(*facts.notes, *audit.notes)),
    )
    return _only(baskets, is_basket)


def count_rows(
    gathered: Sets, plan: Plan, entries: Entries, keys: Column | None
) -> tuple[Flags, Counted]:
    """Flag the `gathered` rows that are baskets, and count the input that went into them."""
    is_basket = gathered.sizes > 0
    if plan.keeps_empty:
        is_basket = np.ones_like(is_basket) if keys is None else keys.counts() > 0
    n_rows = n_in_baskets = n_entries = len(entries.items.codes)
    if entries.offsets is not None:
        n_rows = len(entries.offsets) - 1
        n_in_baskets = int(np.count_nonzero(is_basket if keys is None else is_basket[keys.codes]))
    n_kept = len(gathered.item_ids)
    return is_basket, Counted(n_rows, n_in_baskets, n_entries, n_kept, entries.n_returns)


def account(
    counted: Counted,
    dropped: Mapping[str, int],
    naming: Naming,
    varying: dict[str, int],
    n_anonymous: int,
    are_lines: bool,
) -> Audit:
    """Count what became of the rows and of their entries.

    If the rows `are_lines` of one item each, the entries are not counted separately.
    """
    n_repeats = counted.n_entries - naming.n_blank - naming.n_excluded - counted.n_kept
    fates = {"kept": counted.n_kept, "excluded": naming.n_excluded, "repeats": n_repeats}
    if are_lines:
        audit = Audit(rows=_add(dropped, fates | {"without_item": naming.n_blank}))
    else:
        n_empty = counted.n_rows - counted.n_in_baskets
        audit = Audit(
            rows=_add(dropped, {"kept": counted.n_in_baskets, "without_item": n_empty}),
            entries=_add(fates, {"returns": counted.n_returns}),
        )
    audit = replace(audit, varying=varying, anonymous=n_anonymous)
    return replace(audit, notes=tuple(n for name in varying for n in describe_varying(audit, name)))


def context_values(
    column: Column, keys: Column | None, options: ReadOptions
) -> tuple[pl.Series, int]:
    """Return each basket's value, and the number of baskets that have several and so are mixed.

    Of several dates the earliest is taken, since a till stamps each line as it is rung up.
    """
    if keys is None:
        return column.cells(), 0
    values = column.values
    ranks, distinct = dense_ranks(values)
    least, most = basket_ranges(column, ranks, keys)
    if (least != most).any() and holds_dates(values):
        with suppress(BasketryError):
            moments = parse_times(without_missing(values), options.date_order)[0]
            ranks, distinct = dense_ranks(moments, values)
            least, _ = basket_ranges(column, ranks, keys)
        most = least
    elif (least != most).any() and values.dtype == pl.String:
        ranks, distinct = dense_ranks(clean_names(values, column.counts(), options, is_text=True))
        least, most = basket_ranges(column, ranks, keys)
    found = distinct.gather(pl.Series(least).replace(NO_VALUE, None)).rename(values.name)
    if not (is_mixed := least != most).any():
        return found, 0
    return found.cast(pl.String).set(pl.Series(is_mixed), MIXED), int(is_mixed.sum())


def find_weights(column: Column, keys: Column | None) -> tuple[Longs, int]:
    """Return how many baskets each row of the result stands for, and how many have two weights."""
    least, most = basket_ranges(column, column.values.fill_null(1).to_numpy(writable=True), keys)
    return np.where(least == NO_VALUE, 1, least), int(np.count_nonzero(least != most))


def check_weights(name: str, n_mixed: int) -> None:
    """Refuse a column of weights that differs within some baskets."""
    if n_mixed:
        raise BasketryError(
            f"The weight must be the same on all lines of a basket, and column "
            f"{name!r} differs within {n_mixed:,} of them.",
            "A weight says how many such baskets there were. For pieces sold, leave out ",
            omit("weight"),
            ".",
        )


def _add(counts: Mapping[str, int], more: dict[str, int]) -> dict[str, int]:
    return {fate: n for fate in FATES if (n := counts.get(fate, 0) + more.get(fate, 0))}


def _only(baskets: Baskets, rows: Flags) -> Baskets:
    """Keep the flagged rows. The others hold no items, so the item counts do not change."""
    if rows.all():
        return baskets
    kept = np.flatnonzero(rows)
    by_row = ((name, getattr(baskets, name)) for name in (*BY_ROW, "weights"))
    return replace(
        baskets,
        rows=Sets(offsets_of(baskets.rows.sizes[kept]), baskets.rows.item_ids),
        **{name: values[kept] for name, values in by_row if values is not None},
    )
