"""The offers on each product's own page."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.analysis.given_rules import is_pair, number_sides, rules_of
from basketry.analysis.recommending.best_rule import score_rules
from basketry.analysis.recommending.index import exclusive_groups
from basketry.analysis.recommending.links import LinkFinder
from basketry.analysis.recommending.pair_rules import (
    cells_of,
    judge_pairs,
    measures_of,
    rule_filters,
)
from basketry.evidence.intervals import confidence_interval
from basketry.evidence.pairs import pairs_of
from basketry.evidence.size_test import log_binomial
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Floats, Ids
from basketry.mining.census import census_of
from basketry.mining.thresholds import least_count
from basketry.model.baskets import Baskets, buyers_of
from basketry.model.provenance import Provenance
from basketry.model.recommendations import BEST_SELLER, CATEGORY, RULE, ProductPages
from basketry.model.results import Rules
from basketry.model.saved import is_rules
from basketry.model.settings import Settings
from basketry.options.mining import BELIEVED
from basketry.options.recommending import FITTED, ScoreOptions
from basketry.reading import as_baskets
from basketry.reading.building import build_baskets
from basketry.wording.recommendations import pages_refuse

#: The low end of the confidence's 95% interval, minus the confidence that chance would give.
SURE_GAIN = "sure_gain"
#: The fewest baskets, and the fewest customers, behind a link that is offered unproven.
LEAST_COUNT = 3

#: The tiers of offers, in the order in which they fill a page.
_BELIEVED, _OF_CATEGORY, _UNPROVEN, _FILLER = range(4)
_SOURCES = pl.Series(
    [RULE, CATEGORY, RULE, BEST_SELLER], dtype=pl.Enum([RULE, CATEGORY, BEST_SELLER])
)
_FIGURES = ("count", "confidence", "baseline", "lift", "adjusted_lift", "customers", "verdict")
_STAGE = "Filling the pages"


class _Catalogue(NamedTuple):
    """The items, and which of them may be offered for which."""

    provenance: Provenance
    is_allowed: Flags
    #: The group of each item. No page offers an item from the group of its own product.
    groups: Ids

    def permitted(self, offers: pl.DataFrame) -> pl.DataFrame:
        """Return the offers that may be made."""
        pages, item_ids = offers["page"].to_numpy(), offers["item_id"].to_numpy()
        may_offer = self.is_allowed[item_ids] & (self.groups[pages] != self.groups[item_ids])
        if self.provenance.levels is not None:
            may_offer &= ~self.provenance.levels.overlap(pages, item_ids)
        return offers.filter(may_offer)


def product_pages(source: Any, options: ScoreOptions, top: int, job: Job) -> ProductPages:
    """Return `top` offers or fewer for each product of some sales, or of some rules."""
    if options.score == FITTED:
        raise pages_refuse("score", FITTED)
    if not options.evidence:
        raise pages_refuse("evidence", False)
    score = options.score or SURE_GAIN
    baskets = None if is_rules(source) else as_baskets(source, job)
    is_searched = bool(rule_filters(baskets, options))
    if baskets is None or is_searched:
        fixed: dict[str, Any] = {} if baskets is None else {"max_size": 2}
        rules = rules_of(source if baskets is None else baskets, options, job, top=None, **fixed)
        provenance, settings, links = rules.provenance, rules.settings, _links_among(rules)
    else:
        min_count = least_count(options, n_baskets=len(baskets), default=LEAST_COUNT)
        settings = Settings.applying(options, min_count=min_count, max_size=2, algorithm="links")
        provenance, links = baskets.provenance, _find_links(baskets, settings, job)
    catalogue = _catalogue(provenance, settings)
    offers = [_worth_offering(links, provenance, settings, score)]
    if baskets is not None and baskets.categories is not None and not is_searched:
        offers.append(_by_category(baskets, catalogue, settings, score, top, job))
    linked = job.run(lambda: _first_of_each_page(offers, catalogue, top), _STAGE)
    is_covered = np.isin(np.arange(len(provenance.labels)), linked["page"].to_numpy())
    if options.fallback:
        linked = _first_of_each_page([linked, _filler(catalogue, top)], catalogue, top)
    revenue = None if baskets is None else _revenue_of(baskets)
    if provenance.levels is not None:
        # The categories that were added to the baskets are not products.
        is_product = ~provenance.levels.is_added
        is_covered = is_covered[is_product]
        revenue = None if revenue is None else revenue[is_product]
    return ProductPages(
        table=_page_table(linked, provenance),
        settings=replace(settings, top=None, sort=None),
        provenance=provenance,
        score=score,
        n_rules=links.height,
        product_coverage=float(is_covered.sum() / max(1, len(is_covered))),
        revenue_coverage=None
        if revenue is None
        else float(revenue[is_covered].sum() / revenue.sum()),
    )


def _catalogue(provenance: Provenance, settings: Settings) -> _Catalogue:
    labels = provenance.labels
    groups = exclusive_groups(labels, provenance, settings.across)
    return _Catalogue(provenance, labels.index.flag(settings.consequent), groups)


def _links_among(rules: Rules) -> pl.DataFrame:
    """Return the rules with one item a side, as a `page`, an `item_id` and their figures."""
    table = rules.table.filter(is_pair(rules.table))
    left, right, _ = number_sides(table, rules.provenance.labels)
    figures = table.select(name for name in _FIGURES if name in table.columns)
    links = figures.with_columns(page=left.item_ids, item_id=right.item_ids)
    return links.filter(pl.max_horizontal("page", "item_id") < len(rules.provenance.labels))


def _find_links(baskets: Baskets, settings: Settings, job: Job) -> pl.DataFrame:
    """Return every confirmed or likely link, and each item's strongest others, with verdicts."""
    judge = Judge(census_of(baskets, job), settings.alpha)
    strongest = LinkFinder(baskets, settings.min_count, job).find(baskets.copies)
    rarer, commoner, counts = judge.pair_tests.find_believed(settings.min_count, job)
    found = pl.DataFrame(
        {
            "page": np.concatenate([strongest.sources, rarer, commoner]),
            "item_id": np.concatenate([strongest.targets.item_ids, commoner, rarer]),
            "count": np.concatenate([strongest.counts, counts, counts]),
        }
    )
    found = found.filter(pl.col("count") >= settings.min_count).unique(maintain_order=True)
    columns = [column.to_numpy(writable=True) for column in found]
    measures = measures_of(cells_of(baskets.provenance, *columns))
    judged = judge_pairs(judge, pairs_of(*columns), job, count_customers=True)
    return found.hstack([*measures, *judged])


def _worth_offering(
    links: pl.DataFrame, provenance: Provenance, settings: Settings, score: str
) -> pl.DataFrame:
    """Return the believed links and the promising others, each with its `tier` and `score`.

    An unproven link is promising if it beats chance at a level that allows for the links of one
    page, and not of all pages, and if most of its baskets are of different customers.
    """
    cells = cells_of(provenance, *(links[name].to_numpy() for name in ("page", "item_id", "count")))
    lifts = links.select(pl.min_horizontal(pl.col("^(adjusted_)?lift$"))).to_series().to_numpy()
    expected = cells.c / lifts
    log_p = log_binomial(cells.a.astype(np.int64), expected, cells.c.astype(np.int64))
    beats_chance = log_p <= np.log(settings.alpha / max(1, provenance.n_items))
    verdict = pl.col("verdict").cast(pl.String) if "verdict" in links else pl.lit("unproven")
    customers = pl.col("customers" if "customers" in links else "count")
    is_promising = (verdict == "unproven") & pl.lit(pl.Series(beats_chance))
    is_promising &= (customers >= LEAST_COUNT) & (2 * customers > pl.col("count"))
    tier = pl.when(verdict.is_in(BELIEVED)).then(_BELIEVED).when(is_promising).then(_UNPROVEN)
    if score == SURE_GAIN:
        scores = confidence_interval(cells, 0.05)[0] - expected / cells.a
    else:
        scores = score_rules(links, cells, score)
    scored = links.with_columns(tier=tier, score=pl.Series(scores, nan_to_null=True))
    return scored.drop_nulls("tier")


def _by_category(
    baskets: Baskets, catalogue: _Catalogue, settings: Settings, score: str, top: int, job: Job
) -> pl.DataFrame:
    """For each believed link of a product's category, offer the other category's leading item."""
    assert baskets.categories is not None
    rolled = build_baskets(*baskets.rows, baskets.categories, baskets.weights, job=job)
    rolled = replace(rolled, customers=baskets.customers, stores=baskets.stores)
    rolled = replace(rolled, times=baskets.times, audit=baskets.audit)
    links = _worth_offering(_find_links(rolled, settings, job), rolled.provenance, settings, score)
    names = baskets.categories.cast(rolled.labels.names.dtype)
    items = pl.DataFrame(
        {
            "category": names.replace_strict(
                rolled.labels.names, np.arange(len(rolled.labels), dtype=np.uint32), default=None
            ),
            "item_id": np.arange(len(names), dtype=np.uint32),
            "buyers": _count_buyers(baskets),
        }
    ).drop_nulls()
    leaders = (
        items.filter(pl.lit(pl.Series(catalogue.is_allowed)).gather("item_id"))
        .filter(pl.col("buyers") >= LEAST_COUNT)
        .sort("buyers", descending=True, maintain_order=True)
        .unique("category", keep="first")
    )
    best = (
        links.filter(tier=_BELIEVED)
        .rename({"page": "category", "item_id": "other"})
        .join(leaders.select("item_id", other="category"), on="other")
        .sort("score", "item_id", descending=[True, False], nulls_last=True)
        .filter(pl.int_range(pl.len()).over("category") < top)
    )
    offers = items.select("category", page="item_id").join(best, on="category")
    return offers.drop("category", "other").with_columns(tier=_OF_CATEGORY)


def _count_buyers(baskets: Baskets) -> np.ndarray:
    """Return the customers of each item. A basket with no customer counts as one."""
    if baskets.customers is None:
        return baskets.item_counts
    keys = np.repeat(buyers_of(baskets) << 32, baskets.rows.sizes) + baskets.rows.item_ids
    item_ids = pl.Series(keys).unique().to_numpy() & 0xFFFFFFFF
    return np.bincount(item_ids, minlength=len(baskets.labels))


def _filler(catalogue: _Catalogue, top: int) -> pl.DataFrame:
    """Offer every page enough best-sellers to fill it."""
    provenance, groups = catalogue.provenance, catalogue.groups
    sellers = pl.DataFrame({"item_id": np.arange(len(groups), dtype=np.uint32), "group": groups})
    sellers = sellers.with_columns(baseline=provenance.item_counts / provenance.n_baskets)
    # A page rules out one group, so no group is given more than half of the list.
    leading = sellers.filter(catalogue.is_allowed).filter(
        pl.int_range(pl.len()).over("group") < top
    )
    offers = sellers.select(page="item_id").join(leading.head(2 * top).drop("group"), how="cross")
    return offers.with_columns(tier=_FILLER)


def _first_of_each_page(
    offers: list[pl.DataFrame], catalogue: _Catalogue, top: int
) -> pl.DataFrame:
    ranked = catalogue.permitted(pl.concat(offers, how="diagonal_relaxed")).sort(
        "page", "tier", -pl.col("score"), "item_id", nulls_last=True
    )
    distinct = ranked.unique(["page", "item_id"], keep="first", maintain_order=True)
    rank = pl.int_range(1, pl.len() + 1).over("page")
    return distinct.with_columns(rank=rank).filter(pl.col("rank") <= top)


def _page_table(offers: pl.DataFrame, provenance: Provenance) -> pl.DataFrame:
    labels, sides = provenance.labels, {"for_item": offers["page"], "item": offers["item_id"]}
    details = {"code": labels.codes, "category": provenance.categories}
    return offers.select(
        labels.column(offers["page"].to_numpy()).alias("for_item"),
        "rank",
        labels.column(offers["item_id"].to_numpy()).alias("item"),
        "score",
        _SOURCES.gather(offers["tier"]).alias("source"),
        *(name for name in _FIGURES if name in offers.columns),
        *(
            values.gather(item_ids).alias(f"{side}_{name}")
            for name, values in details.items()
            if values is not None
            for side, item_ids in sides.items()
        ),
    )


def _revenue_of(baskets: Baskets) -> Floats | None:
    """Return the revenue of each item, with 0 where it is unknown, or None if there is none."""
    if baskets.item_revenue is None:
        return None
    revenue = np.nan_to_num(baskets.item_revenue).clip(0)
    return revenue if revenue.any() else None
