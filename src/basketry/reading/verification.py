"""Checks of what was guessed from the first rows, against all the rows."""

from collections.abc import Callable

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.arrays import Flags, Longs, offsets_of
from basketry.kernels.order_lines import NO_VALUE
from basketry.model.audit import Audit
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.dates import without_clock
from basketry.reading.grouping import basket_ranges, dense_ranks
from basketry.reading.layouts.plan import Plan
from basketry.reading.sources.scan import Scan
from basketry.wording.audit import FATES

#: Basket numbers start again if this share of them, or this many in a row, have several scopes.
SPLIT_SHARE, SPLIT_RUN = 0.2, 10
_FEW_BASKETS = 5


def no_rows(source: str) -> BasketryError:
    """Return the error for an input that is empty."""
    return BasketryError(f"{source} has no rows of data.", "There must be at least one basket.")


def check_scopes(scan: Scan, keys: Column | None, plan: Plan, source: str) -> None:
    """Ask about basket numbers that start again in each store, or on each day."""
    if not plan.scopes or not scan.n_rows or keys is None:
        return
    flags = {name: find_split_keys(keys, scan.columns[name])[1] for name in plan.scopes}
    restarting = [
        name
        for name, is_split in flags.items()
        if is_split.any() and (is_split.mean() >= SPLIT_SHARE or has_split_run(is_split))
    ]
    ask_about_scopes(restarting, plan, source)


def find_split_keys(keys: Column, scope: Column) -> tuple[Flags, Flags]:
    """Flag the keys that have a scope and, among those, the ones that have several."""

    def compare(values: Longs) -> tuple[Flags, Flags]:
        least, most = basket_ranges(scope, values, keys)
        return least != NO_VALUE, (least != most)[least != NO_VALUE]

    # Most files pass on their raw codes, which spares reading each value.
    found = compare(np.where(scope.values.is_null(), NO_VALUE, np.arange(len(scope.values))))
    if not found[1].any():
        return found
    places = scope.values.cast(pl.String).str.to_lowercase()
    return compare(dense_ranks(without_clock(places))[0])


def has_split_run(is_split: Flags) -> bool:
    """Say whether many consecutive keys each occur in several stores or on several days."""
    n_split = offsets_of(is_split)
    return bool((n_split[SPLIT_RUN:] - n_split[:-SPLIT_RUN] == SPLIT_RUN).any())


def ask_about_scopes(restarting: list[str], plan: Plan, source: str) -> None:
    """Ask whether the columns in which the numbers start again are part of the basket's key."""
    if restarting:
        raise AmbiguousInputError(
            f"In {source}, the same {plan.basket[0]} comes with more than one "
            f"{' and '.join(restarting)}, as numbers do that start again.",
            [
                {"basket": [*restarting, *plan.basket], "item": plan.columns[0]},
                {"basket": plan.basket[0], "item": plan.columns[0]},
            ],
        )


def check_outcome(baskets: Baskets, plan: Plan, options: ReadOptions) -> None:
    """Refuse a result that has nothing in it, or that shows the guess at the layout to be wrong."""
    ids, n_baskets = baskets.ids, baskets.rows.n_sets

    def ids_repeat() -> bool:
        return ids is not None and ids.n_unique() < n_baskets

    check_counts(baskets.audit, n_baskets, baskets.n_entries, ids_repeat, plan, options)


def check_counts(
    audit: Audit,
    n_baskets: int,
    n_entries: int,
    ids_repeat: Callable[[], bool],
    plan: Plan,
    options: ReadOptions,
) -> None:
    """Do what `check_outcome` does, without the baskets themselves."""
    if not n_baskets:
        counted = ", ".join(f"{n:,} {FATES[fate]}" for fate, n in audit.rows.items())
        raise BasketryError(
            f"{audit.source} leaves no baskets. Its rows: {counted}.", audit.statement
        )
    if options.layout or options.basket or n_baskets <= _FEW_BASKETS:
        return
    # Order lines that are sorted by item repeat no basket in their first rows.
    is_single = audit.layout in ("lines", "lists") and n_entries == n_baskets
    if is_single and plan.pool and ids_repeat():
        raise AmbiguousInputError(
            f"Each row of {audit.source} has one item, and {plan.id} repeats as in order lines.",
            [
                {"layout": "long", "basket": plan.id, "item": plan.pool.columns[0]},
                {"layout": audit.layout},
            ],
        )
