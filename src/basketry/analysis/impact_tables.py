"""The impact of any number of items, worked out together from the rules about them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from basketry.analysis.given_rules import number_sides
from basketry.analysis.switching import find_switching
from basketry.jobs import Job
from basketry.kernels.arrays import Ids
from basketry.mining.backend import LocalBackend
from basketry.mining.counting import unite
from basketry.mining.rules.value import find_value
from basketry.model.baskets import Baskets
from basketry.model.categories import with_categories
from basketry.model.excess import excess
from basketry.model.impact import (
    BOUGHT_APART,
    IT_SELLS,
    ROLES,
    SELLS_IT,
    SUBSTITUTE,
    SWITCHES_TO,
    Impact,
)
from basketry.model.provenance import Provenance
from basketry.model.results import Pairs, Rules
from basketry.model.saved import as_rules
from basketry.options.inputs import Label
from basketry.options.mining import APART, BELIEVED, VALUE, VERDICTS
from basketry.wording.impact import describe_limits

#: The verdicts of an impact's rows.
VERDICT = pl.Enum([*VERDICTS, APART])

_ROLE = pl.Enum(ROLES)
_LEFT, _RIGHT = pl.col("antecedent").list, pl.col("consequent").list


@dataclass(frozen=True, eq=False)
class ImpactTables:
    """The figures and the tables of `Impact`, for many items at once."""

    #: A row for each `item`: its `count`, `customers`, `anonymous` baskets, `revenue`, share
    #: `at_risk`, and its `n_exposed` links with their `exposed_value`. Unknown figures are null.
    items: pl.DataFrame
    #: `of`, `item`, `share` and `customers`, with each item's largest share first.
    switches: pl.DataFrame
    #: The other rows of every item's `Impact.table`.
    links: pl.DataFrame
    rules: Rules
    period: tuple[date, date] | None

    def of(self, item: Label) -> Impact:
        """Return the impact of one of the items, given by its exact label."""
        figures, provenance = self.items.filter(item=item).row(0, named=True), self.rules.provenance
        table = self.links.filter(item=item)
        if (switches := self.switches.filter(of=item)).height:
            as_rows = with_categories(_switches_as_rows(switches), provenance)
            table = pl.concat([table.clear(), as_rows, table], how="diagonal")
        return Impact(
            **figures,
            table=table,
            period=self.period,
            provenance=provenance,
            settings=self.rules.settings,
            notes=(*self.rules.notes, *describe_limits(provenance, figures["customers"])),
        )


def weigh_items(
    baskets: Baskets,
    rules: Rules | Pairs,
    job: Job,
    *,
    items: Iterable[Label],
    top: int | None = None,
) -> ImpactTables:
    """Return the impact of the items with these exact labels, from rules with verdicts.

    The rules may include some with the verdict `apart`. `top` keeps that many rows of each role.
    """
    rules = as_rules(rules, both_ways=True)
    provenance, labels = rules.provenance, rules.provenance.labels
    item_ids = np.flatnonzero(labels.names.is_in(list(items)).to_numpy()).astype(np.uint32)
    links = _as_links(rules.table, provenance, item_ids, baskets, job)
    links = links.sort("role", maintain_order=True)
    figures, switches = _own_figures(baskets, provenance, item_ids, job, top)
    figures = figures.join(_sum_exposure(links), "item", "left", maintain_order="left")
    if top is not None:
        links = links.filter(pl.int_range(pl.len()).over("item", "role") < top)
    figures = figures.with_columns(pl.col("n_exposed").fill_null(0))
    return ImpactTables(figures, switches, links, rules, baskets.period)


def _own_figures(
    baskets: Baskets, provenance: Provenance, item_ids: Ids, job: Job, top: int | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return a row for each item, and the switches."""
    labels = provenance.labels
    buyers, switches = find_switching(baskets, item_ids, job, top)
    paid = baskets.item_revenue
    revenue = np.full(len(item_ids), np.nan) if paid is None else paid[item_ids]
    figures = buyers.select(
        labels.column(item_ids).alias("item"),
        pl.Series("count", provenance.item_counts[item_ids]),
        pl.Series("revenue", revenue, nan_to_null=True),
        pl.all(),
    )
    named = (labels.column(switches[name].to_numpy()).alias(name) for name in ("of", "item"))
    return figures, switches.with_columns(named)


def _as_links(
    rules: pl.DataFrame, provenance: Provenance, item_ids: Ids, baskets: Baskets, job: Job
) -> pl.DataFrame:
    """Give each rule about one of the items its role, once for each such item."""
    wanted, verdict = provenance.labels.column(item_ids).implode(), pl.col("verdict")
    is_pair, is_apart = _LEFT.len() == 1, verdict == APART
    is_together = (pl.col("lift") > 1) & (is_pair | (verdict == "confirmed"))
    leads_to, leads_from = _RIGHT.first().is_in(wanted), _LEFT.first().is_in(wanted) & is_pair
    rules = rules.with_columns(verdict.cast(pl.String).cast(VERDICT)).drop("support")
    rules = rules.filter(_RIGHT.len() == 1, is_together | is_apart, leads_to | leads_from)
    beyond_chance = rules.select(excess(rules)).to_series()
    rules = rules.drop("excess", strict=False)
    rules.insert_column(rules.get_column_index("expected") + 1, beyond_chance)
    left, right, _ = number_sides(rules, provenance.labels)
    if baskets.amounts is not None and VALUE not in rules.columns:
        sides, counts = (unite(left, right), right), rules["count"].to_numpy()
        value = find_value(*sides, counts, beyond_chance.to_numpy(), LocalBackend(baskets), job)
        rules = rules.with_columns(value.columns())

    # Only an item of another category is exposed. Where levels are mixed, it must also be of the
    # same level, or a category and its own products would both be counted.
    first, other = left.item_ids[left.offsets[:-1]], right.item_ids
    kinds = provenance.category_ids
    is_sibling = np.zeros(len(other), np.bool_) if kinds is None else kinds[first] == kinds[other]
    may_count = ~is_sibling
    if baskets.levels is not None:
        may_count &= baskets.levels.is_added[first] == baskets.levels.is_added[other]
    outward_role = (
        pl.when(~is_apart)
        .then(pl.lit(IT_SELLS))
        .when(pl.Series(is_sibling))
        .then(pl.lit(SUBSTITUTE))
        .otherwise(pl.lit(BOUGHT_APART))
    )
    is_exposed = verdict.is_in(BELIEVED) & pl.Series(may_count)
    rules = with_categories(rules, provenance)

    def as_role(item: pl.Expr, role: pl.Expr, exposed: pl.Expr, applies: pl.Expr) -> pl.DataFrame:
        head = item.alias("item"), role.cast(_ROLE).alias("role")
        return rules.select(*head, pl.all(), exposed.alias("exposed")).filter(applies)

    inward = as_role(_RIGHT.first(), pl.lit(SELLS_IT), pl.lit(False), leads_to & ~is_apart)
    return pl.concat([inward, as_role(_LEFT.first(), outward_role, is_exposed, leads_from)])


def _sum_exposure(links: pl.DataFrame) -> pl.DataFrame:
    value = pl.col(VALUE) if VALUE in links.columns else pl.lit(None, pl.Float64)
    exposed = links.with_columns(value=value).filter("exposed").group_by("item")
    total = pl.when(pl.col("value").count() > 0).then(pl.col("value").sum())
    return exposed.agg(n_exposed=pl.len().cast(pl.Int64), exposed_value=total)


def _switches_as_rows(switches: pl.DataFrame) -> pl.DataFrame:
    return switches.select(
        pl.col("of").alias("item"),
        pl.lit(SWITCHES_TO, _ROLE).alias("role"),
        pl.concat_list("of").alias("antecedent"),
        pl.concat_list("item").alias("consequent"),
        "share",
        "customers",
    )
