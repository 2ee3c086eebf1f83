"""Checks of what was guessed from the first rows, against all the rows."""

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.arrays import Longs, offsets_of
from basketry.kernels.order_lines import NO_VALUE
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.dates import without_clock
from basketry.reading.grouping import basket_ranges, dense_ranks
from basketry.reading.layouts.plan import Plan
from basketry.reading.sources.scan import Scan
from basketry.wording.audit import FATES

_RUN = 10
_FEW_BASKETS = 5


def check_scopes(scan: Scan, keys: Column | None, plan: Plan, source: str) -> None:
    """Ask about basket numbers that start again in each store, or on each day."""
    if not plan.scopes or not scan.n_rows or keys is None:
        return
    if scopes := [name for name in plan.scopes if _start_again(keys, scan.columns[name])]:
        raise AmbiguousInputError(
            f"In {source}, the same {plan.basket[0]} comes with more than one "
            f"{' and '.join(scopes)}, as numbers do that start again.",
            [
                {"basket": [*scopes, *plan.basket], "item": plan.columns[0]},
                {"basket": plan.basket[0], "item": plan.columns[0]},
            ],
        )


def _start_again(keys: Column, scope: Column) -> bool:
    """Say whether many of the ordered keys, or a whole run of them, have several scopes."""

    def are_split(values: Longs) -> bool:
        least, most = basket_ranges(scope, values, keys)
        is_split = (least != most)[least != NO_VALUE]
        if not is_split.any():
            return False
        n_split = offsets_of(is_split)
        return bool(is_split.mean() >= 0.2 or (n_split[_RUN:] - n_split[:-_RUN] == _RUN).any())

    # Most files pass on their raw codes, which spares reading each value.
    if not are_split(np.where(scope.values.is_null(), NO_VALUE, np.arange(len(scope.values)))):
        return False
    places = scope.values.cast(pl.String).str.to_lowercase()
    return are_split(dense_ranks(without_clock(places))[0])


def check_outcome(baskets: Baskets, plan: Plan, options: ReadOptions) -> None:
    """Refuse a result that has nothing in it, or that shows the guess at the layout to be wrong."""
    audit, n_baskets = baskets.audit, baskets.rows.n_sets
    if not n_baskets:
        counted = ", ".join(f"{n:,} {FATES[fate]}" for fate, n in audit.rows.items())
        raise BasketryError(
            f"{audit.source} leaves no baskets. Its rows: {counted}.", audit.statement
        )
    if options.layout or options.basket or n_baskets <= _FEW_BASKETS:
        return
    # Order lines that are sorted by item repeat no basket in their first rows.
    is_single = audit.layout in ("lines", "lists") and baskets.n_entries == n_baskets
    if is_single and plan.pool and baskets.ids is not None and baskets.ids.n_unique() < n_baskets:
        raise AmbiguousInputError(
            f"Each row of {audit.source} has one item, and {plan.id} repeats as in order lines.",
            [
                {"layout": "long", "basket": plan.id, "item": plan.pool.columns[0]},
                {"layout": audit.layout},
            ],
        )
