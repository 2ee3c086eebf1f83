"""Checks of what was guessed from the first rows, against all the rows."""

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.plan import Plan
from basketry.reading.sources.grid import Scan
from basketry.wording.audit import FATES

_TIME_OF_DAY = r"(?:^|[T ])[0-9]{1,2}:[0-9]{2}.*"
_FEW_BASKETS = 5


def check_scopes(scan: Scan, plan: Plan, source: str) -> None:
    """Ask about basket numbers that start again in each store, or on each day."""
    if not plan.scopes or not scan.n_rows:
        return
    keys = scan.columns[plan.basket[0]]
    scopes = [name for name in plan.scopes if _share_split(keys, scan.columns[name]) >= 0.2]
    if scopes:
        raise AmbiguousInputError(
            f"In {source}, the same {plan.basket[0]} comes with more than one "
            f"{' and '.join(scopes)}, as numbers do that start again.",
            [
                {"basket": [*scopes, *plan.basket], "item": plan.columns[0]},
                {"basket": plan.basket[0], "item": plan.columns[0]},
            ],
        )


def _share_split(keys: Column, scope: Column) -> float:
    """Return the share of the keys whose rows differ in `scope`, the time of day apart."""
    places = scope.values.cast(pl.String).str.replace(_TIME_OF_DAY, "").str.to_lowercase()
    scope = scope.holding(places).ordered()
    if (is_blank := scope.flags(scope.values.is_null())).any():
        keys, scope = keys.keep(~is_blank), scope.keep(~is_blank)
    one_place = np.empty(len(keys.values), np.uint32)
    one_place[keys.codes] = scope.codes
    split = keys.keep(one_place[keys.codes] != scope.codes)
    return int(np.count_nonzero(split.counts())) / max(1, int(np.count_nonzero(keys.counts())))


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
    if audit.layout == "long" and audit.kept == n_baskets == audit.n_rows:
        raise AmbiguousInputError(
            f"Read as order lines, each basket of {audit.source} has one line only.",
            [
                {"layout": "lists", "item": plan.columns[0]},
                {"layout": "table"},
                {"layout": "long", "basket": list(plan.basket), "item": plan.columns[0]},
            ],
        )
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
