"""Scoring an item by the best one of the rules that lead to it."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.analysis.given_rules import number_sides
from basketry.analysis.recommending.index import (
    REASON_COLUMNS,
    OfferIndex,
    Ranking,
    exclusive_groups,
    with_best_sellers,
)
from basketry.evidence.intervals import confidence_interval
from basketry.kernels.arrays import Floats, Ids, Ints, Sets, offsets_of
from basketry.kernels.recommending.best_rule import (
    NO_OFFER,
    OfferSpace,
    OfferTree,
    find_offers,
    pass_best_up,
)
from basketry.measures.catalogue import find_measure
from basketry.measures.cells import Cells
from basketry.mining.tables import best_first
from basketry.mining.trees import tree_holding
from basketry.model.labels import Labels
from basketry.model.results import Rules
from basketry.options.recommending import ADJUSTED_LIFT, SURE_CONFIDENCE
from basketry.wording.recommendations import no_adjusted_lift


class BestRuleIndex(OfferIndex):
    """Rules with a lift above 1 in a tree of their antecedents. Offers are numbered best first.

    With `fallback`, a best-seller is a rule with nothing on its left, and is scored like any other.
    """

    def __init__(self, rules: Rules, score: str, *, fallback: bool) -> None:
        #: A copy. `recommend` caches an index until the original is freed, so it must not hold it.
        self.rules = replace(rules)
        self.score, self.fallback, self.n_rules = score, fallback, len(rules)
        self.provenance, self.settings = rules.provenance, replace(rules.settings, top=None)
        sellers = rules.item_counts
        left, right, others = number_sides(rules.table, rules.provenance.labels)
        names = others.cast(pl.Int64 if others.dtype.is_integer() else pl.String)
        codes = rules.provenance.labels.codes
        self.labels = Labels(
            pl.concat([sellers["item"].cast(names.dtype), names]).rename("item"),
            None if codes is None else codes.extend_constant(None, len(names)),
        )

        self._groups = exclusive_groups(self.labels, self.provenance)
        seller_ids = np.arange(sellers.height if fallback else 0, dtype=np.uint32)
        if rules.settings.consequent and seller_ids.size:
            seller_ids = self.labels.index.find(rules.settings.consequent)
        self._sales = sellers["count"].cast(pl.Int64).to_numpy()[seller_ids]
        cells = _cells(rules, self._sales)
        scores, is_usable = score_rules(rules.table, cells, score), cells.cross > 0
        is_usable[len(rules) :] = True
        ranked = best_first(scores)
        ranked = ranked[is_usable[ranked]]
        offsets = np.append(right.offsets, right.offsets[-1] + np.arange(1, 1 + len(seller_ids)))
        offered = Sets(offsets, np.append(right.item_ids, seller_ids)).take(ranked)
        self.offered, self._row_of = offered.item_ids, np.repeat(ranked, offered.sizes)
        # The last score stands for NO_OFFER.
        self._scores = np.append(scores[self._row_of], np.nan)
        nodes, (node_of,) = tree_holding([left])
        node_of = np.pad(node_of, (0, len(seller_ids)))[self._row_of]
        self._tree = _build_tree(nodes, node_of, self.offered)

    def describe_offers(self) -> pl.DataFrame:
        """Return a row for each offer."""
        table = self.rules.table
        sides = ["antecedent"] + ["consequent"] * (self.settings.max_consequent != 1)
        shown = table.select(*sides, *(name for name in REASON_COLUMNS if name in table.columns))
        reasons = with_best_sellers(shown, self._sales / self.provenance.n_baskets)[self._row_of]
        return reasons.insert_column(0, self.labels.column(self.offered).alias("item"))

    def _search(self, baskets: Sets, places: int) -> Ranking:
        offers = np.full((baskets.n_sets, places), NO_OFFER, np.int32)
        space = OfferSpace(
            np.zeros(len(self.labels), np.bool_),
            self._groups,
            np.zeros(len(self.labels), np.bool_),
            np.empty(len(self._tree.nodes), np.int32),
            np.empty(places, np.uint32),
        )
        find_offers(self._tree, baskets, space, offers)
        return Ranking(offers, self._scores.take(offers, mode="clip"))


def score_rules(rules: pl.DataFrame, cells: Cells, score: str) -> Floats:
    """Return the score of each of `cells`: those of the rules, then any of best-sellers."""
    if score == SURE_CONFIDENCE:
        return confidence_interval(cells, 0.05)[0]
    if score != ADJUSTED_LIFT:
        return find_measure(score).compute(cells)
    if ADJUSTED_LIFT not in rules.columns:
        raise no_adjusted_lift()
    # Where the sizes of baskets were not allowed for, there was nothing to adjust.
    lifts = rules[ADJUSTED_LIFT if rules[ADJUSTED_LIFT].count() else "lift"]
    return np.append(lifts.to_numpy(), np.ones(len(cells.c) - rules.height))


def _cells(rules: Rules, sales: np.ndarray) -> Cells:
    """Return the 2x2 table of each rule, then that of each best-seller."""
    everyone = np.full(len(sales), rules.n_baskets)
    counts: dict[str, Any] = {
        "antecedent_count": everyone,
        "consequent_count": sales,
        "count": sales,
    }
    return Cells(
        rules.n_baskets, *(np.append(rules.table[name], more) for name, more in counts.items())
    )


def _build_tree(nodes: Ints, node_of: Ints, item_ids: Ids) -> OfferTree:
    """Attach each offer to the node of its antecedent."""
    offers = np.argsort(node_of, kind="stable").astype(np.int32)
    offsets = offsets_of(np.bincount(node_of, minlength=len(nodes)))
    has_offers = np.flatnonzero(np.diff(offsets))
    best_below = np.full(len(nodes), NO_OFFER, np.int32)
    best_below[has_offers] = offers[offsets[has_offers]]
    pass_best_up(nodes, best_below)
    return OfferTree(nodes, offsets, offers, item_ids[offers], best_below)
