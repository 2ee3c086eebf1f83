"""The figures for each item's panel in a report, apart from its rules."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from basketry.analysis.given_rules import is_pair
from basketry.analysis.holdings import SIDES, hold_items
from basketry.analysis.impact_tables import weigh_items
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.model.baskets import Baskets
from basketry.model.entries import entries_of
from basketry.model.provenance import Provenance
from basketry.model.results import Rules
from basketry.model.sequences import FollowUps
from basketry.model.themes import Themes
from basketry.wording.impact import FEW_CUSTOMERS

_SWITCHES = 3
_TWO_ITEMS = {"item": pl.Int64, "other": pl.Int64}


@dataclass(frozen=True, kw_only=True)
class Panels:
    """Tables about items, in which `item` and `other` are row numbers of `items`."""

    #: A row for each item that has a panel: its `label`, with whichever figures are known.
    items: pl.DataFrame
    #: The id of each of those items, rising.
    item_ids: Longs
    #: Where the buyers of each `item` would switch.
    switches: pl.DataFrame
    #: What the buyers of each `item` go on to try.
    follow_ups: pl.DataFrame

    def positions(self, item_ids: pl.Series) -> Longs:
        """Return the row of each of these items, which must have a panel."""
        rows = np.zeros(self.item_ids.max(initial=0) + 1, np.int64)
        rows[self.item_ids] = np.arange(len(self.item_ids))
        return rows.take(item_ids.to_numpy())

    def clearest_switches(self, limit: int) -> pl.DataFrame:
        """Return the largest switches that rest on enough customers, each pair of items once."""
        if self.switches.is_empty():
            return self.switches
        figures = self.items.select("at_risk", buyers="customers")[self.switches["item"]]
        pair = pl.struct(a=pl.min_horizontal("item", "other"), b=pl.max_horizontal("item", "other"))
        return (
            self.switches.hstack(figures)
            .filter(pl.col("customers") >= FEW_CUSTOMERS, pl.col("item").is_first_distinct())
            .with_columns(pl.col("share").round(12))
            .sort("share", descending=True, maintain_order=True)
            .filter(pair.is_first_distinct())
            .head(limit)
        )


def make_panels(
    provenance: Provenance,
    rules: Rules,
    links: Rules,
    carried: pl.DataFrame,
    baskets: Baskets | None,
    themes: Themes | None,
    follow_ups: FollowUps | None,
    job: Job,
) -> Panels:
    """Gather the figures of the items that the `carried` rules name, and of the commonest.

    Only `provenance` has the names: elsewhere each item is labelled with its id.
    """
    later, known = pl.DataFrame(schema=_TWO_ITEMS), []
    named = [entries_of(carried[side]) for side in SIDES]
    if follow_ups is not None:
        later = _list_follow_ups(follow_ups)
        named += [later["item"], later["other"]]
        again = {"again_share": "share", "came_back": "eligible"}
        known.append(follow_ups.repeats.table.select("item", **again))
    if themes is not None:
        named.append(themes.table["item"])
        known.append(themes.table.select("item", "theme"))
    item_ids = hold_items(provenance, named)

    switches = pl.DataFrame(schema=_TWO_ITEMS)
    if baskets is not None and not baskets.is_table and "verdict" in links.table:
        figures, switches = _weigh(links, baskets, item_ids, job)
        known.append(figures)
        # What a buyer would switch to needs a panel too, so that it has a name.
        item_ids = np.union1d(item_ids, switches["other"])
    in_rules = np.concatenate([entries_of(rules.table[side]) for side in SIDES])
    n_rules = np.bincount(in_rules, minlength=rules.n_items)[item_ids]
    items = provenance.items[item_ids].rename({"item": "label"})
    items = items.with_columns(item=item_ids, n_rules=n_rules)
    for table in known:
        items = items.join(table, "item", "left", maintain_order="left")
    return Panels(
        items=pl.DataFrame([c for c in items.drop("item") if c.count() or not len(c)]),
        item_ids=item_ids,
        switches=_as_rows(switches, item_ids),
        follow_ups=_as_rows(later, item_ids),
    )


def _weigh(
    links: Rules, baskets: Baskets, item_ids: Longs, job: Job
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return what `impact` says of each item, and the switches."""
    pairs = links.filter(is_pair(links.table))
    found = weigh_items(baskets, pairs, job, items=item_ids.tolist(), top=_SWITCHES)
    is_few = pl.col("at_risk").is_not_null() & (pl.col("customers") < FEW_CUSTOMERS)
    figures = found.items.drop("count", "anonymous").with_columns(
        pl.col("n_exposed", "customers").replace(0, None), few_customers=pl.when(is_few).then(1)
    )
    return figures, found.switches.rename({"of": "item", "item": "other"})


def _list_follow_ups(follow_ups: FollowUps) -> pl.DataFrame:
    item, other = (pl.col(side).list.first() for side in SIDES)
    figures = "eligible", "count", "confidence", "expected", "median_days"
    return follow_ups.table.select(*figures, item=item, other=other)


def _as_rows(table: pl.DataFrame, item_ids: Longs) -> pl.DataFrame:
    return table.with_columns(
        **{name: np.searchsorted(item_ids, table[name].to_numpy()) for name in _TWO_ITEMS}
    )
