"""Rules, indexed by their antecedents, to answer baskets."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from basketry.analysis.given_rules import number_sides
from basketry.errors import BasketryError
from basketry.evidence.intervals import confidence_interval
from basketry.jobs import Job, spans, start_job
from basketry.kernels.arrays import Floats, Ints, Sets, offsets_of
from basketry.kernels.offers import NO_OFFER, OfferSpace, OfferTree, find_offers, pass_best_up
from basketry.measures.catalogue import find_measure
from basketry.measures.cells import Cells
from basketry.mining.guard import check_memory
from basketry.mining.tables import best_first
from basketry.mining.trees import tree_holding
from basketry.model.labels import Labels
from basketry.model.recommendations import SOURCES, Recommendations
from basketry.model.results import Rules
from basketry.model.saved import as_rules
from basketry.options.checks import as_tuple, whole_number
from basketry.options.inputs import BasketsLike, Label, RulesLike
from basketry.options.recommending import DEFAULT_TOP, SURE_CONFIDENCE, Score, check_score
from basketry.progress import Progress
from basketry.reading import as_baskets
from basketry.wording.recommendations import describe_unknown
from basketry.wording.text import format_count

_STAGE = "Recommending"
_BASKETS_PER_TASK = 1 << 12
_BYTES_PER_OFFER = 120
_RULE_COLUMNS = ("antecedent", "consequent", "count", "confidence", "baseline", "lift", "verdict")


class Recommender:
    """An index of rules. Build it once, then ask it from any number of threads.

    An item's score is that of the best rule with a lift above 1 that leads to it from the basket.
    With `fallback`, an item that no rule does better for is scored by its sales alone.

    >>> from basketry import mine_rules
    >>> rules = mine_rules([["gin", "tonic"]] * 3 + [["gin"]] + [["map"]] * 2)
    >>> Recommender(rules).for_basket(["gin"]).table.select("item", "source", "confidence").rows()
    [('tonic', 'rule', 0.75), ('map', 'best_seller', None)]
    """

    def __init__(
        self,
        rules: RulesLike,
        *,
        score: Score = SURE_CONFIDENCE,
        fallback: bool = True,
    ) -> None:
        rules, scored_by = as_rules(rules, both_ways=True), check_score("score", score)
        sellers = rules.item_counts
        left, right, others = number_sides(rules.table, rules.provenance.labels)
        names = others.cast(pl.Int64 if others.dtype.is_integer() else pl.String)
        codes = rules.provenance.labels.codes
        self.labels = Labels(
            pl.concat([sellers["item"].cast(names.dtype), names]).rename("item"),
            None if codes is None else codes.extend_constant(None, len(names)),
        )

        seller_ids = np.arange(sellers.height if fallback else 0, dtype=np.uint32)
        if rules.settings.consequent and seller_ids.size:
            seller_ids = self.labels.index.find(rules.settings.consequent)
        sales = sellers["count"].gather(seller_ids)
        # A best-seller is a rule with nothing on its left, so it is scored like any other.
        cells = _cells(rules, sales)
        scores, n_rules = _score(cells, scored_by), len(rules)
        is_usable = cells.cross > 0
        is_usable[n_rules:] = True
        ranked = best_first(scores)
        ranked = ranked[is_usable[ranked]]
        offsets = np.append(right.offsets, right.offsets[-1] + np.arange(1, 1 + len(sales)))
        offered = Sets(offsets, np.append(right.item_ids, seller_ids)).take(ranked)
        row_of = np.repeat(ranked, offered.sizes)
        #: The item id of each offer.
        self.offered = offered.item_ids
        nodes, (node_of,) = tree_holding([left])
        self._tree = _plant(nodes, np.pad(node_of, (0, len(sales)))[row_of], self.offered)
        self._offers = pl.DataFrame(
            [
                self.labels.column(self.offered).alias("item"),
                pl.Series("score", scores[row_of], nan_to_null=True),
                *_reasons(rules, sales)[row_of],
            ]
        ).rechunk()
        self._id_of = dict(
            zip(self.labels.names.cast(pl.String), range(len(self.labels)), strict=True)
        )
        self._facts: dict[str, Any] = {
            "settings": replace(rules.settings, top=None),
            "score": scored_by,
            "n_rules": len(rules),
        }
        self._provenance = rules.provenance

    def __repr__(self) -> str:
        n_rules, score = self._facts["n_rules"], self._facts["score"]
        return f"A recommender of {format_count(n_rules, 'rule')}, scored by {score}"

    def __contains__(self, item: object) -> bool:
        return self._find(item) is not None

    def for_basket(self, have: Label | Iterable[Label], top: int = DEFAULT_TOP) -> Recommendations:
        """Return the `top` items to offer to a basket that has these."""
        found = {name: self._find(name) for name in as_tuple(have)}
        item_ids = np.array([*{*found.values()} - {None}], np.uint32)
        offers = self._search(Sets(np.array([0, len(item_ids)]), item_ids), self._places(top))[0]
        # Slices, unlike a gather, wake no other thread, which is slow on a busy machine.
        rows = [self._offers.slice(offer, 1) for offer in offers[offers != NO_OFFER].tolist()]
        table = reduce(pl.DataFrame.vstack, rows) if rows else self._offers.clear()
        table.insert_column(0, pl.Series("rank", np.arange(1, len(rows) + 1)))
        unknown = [str(name) for name, item_id in found.items() if item_id is None]
        notes = describe_unknown(pl.Series(unknown)) if unknown else ()
        return Recommendations(table=table, notes=notes, provenance=self._provenance, **self._facts)

    def for_baskets(
        self,
        baskets: BasketsLike,
        top: int = DEFAULT_TOP,
        *,
        threads: int | None = None,
        progress: Progress | bool | None = None,
    ) -> Recommendations:
        """Return the `top` items for each basket, which is named by its id or its number from 1."""
        with start_job(threads, progress) as job:
            baskets = as_baskets(baskets, job)
            id_of = self.labels.index.match(baskets.labels.names)
            rows = Sets(baskets.rows.offsets, id_of[baskets.rows.item_ids])
            offers = self.search(rows, top, job)
            row, place = np.nonzero(offers != NO_OFFER)
            names = pl.Series(row + 1) if baskets.ids is None else baskets.ids.gather(row)
            picks = offers[row, place].astype(np.uint32)
            table = job.run(lambda: self._offers[picks], "Building the table")
        return Recommendations(
            table=pl.DataFrame({"basket": names, "rank": place + 1}).hstack(table),
            notes=describe_unknown(baskets.labels.names.filter(id_of == len(self.labels))),
            provenance=self._provenance.also_from(baskets.provenance),
            **self._facts,
        )

    def search(self, rows: Sets, top: int, job: Job) -> Ints:
        """Return a row of offers for each row of item ids, which may be in any order."""
        places = self._places(top)
        check_memory(_BYTES_PER_OFFER * places * rows.n_sets, "recommendations")

        def search_some(part: slice) -> Ints:
            offsets = rows.offsets[part.start : part.stop + 1]
            return self._search(Sets(offsets, rows.item_ids), places)

        parts = spans(rows.n_sets, max(1, _BASKETS_PER_TASK // (1 + places // 32) ** 2))
        return np.concatenate(job.map(search_some, parts or [slice(0, 0)], _STAGE))

    def _search(self, rows: Sets, places: int) -> Ints:
        out = np.full((rows.n_sets, places), NO_OFFER, np.int32)
        # One more flag, for every item that the rules do not know.
        space = OfferSpace(
            np.zeros(len(self.labels) + 1, np.bool_),
            np.empty(len(self._tree.nodes), np.int32),
            np.empty(places, np.uint32),
        )
        find_offers(self._tree, rows, space, out)
        return out

    def _places(self, top: int) -> int:
        return min(whole_number("top", top), max(1, len(self.labels)))

    def _find(self, name: object) -> int | None:
        if not isinstance(name, str | Integral):
            raise BasketryError(f"An item must be text or a whole number, got {name!r}.")
        if (item_id := self._id_of.get(str(name))) is not None:
            return item_id
        found = self.labels.index.candidates(str(name), patterns=False)
        return found[0] if len(found) == 1 else None


def _cells(rules: Rules, sales: pl.Series) -> Cells:
    """Return the table of each rule, then that of each best-seller."""
    everyone = np.full(len(sales), rules.n_baskets)
    counts: dict[str, Any] = {
        "antecedent_count": everyone,
        "consequent_count": sales,
        "count": sales,
    }
    return Cells(
        rules.n_baskets, *(np.append(rules.table[name], more) for name, more in counts.items())
    )


def _score(cells: Cells, score: str) -> Floats:
    if score == SURE_CONFIDENCE:
        return confidence_interval(cells, 0.05)[0]
    return find_measure(score).compute(cells)


def _plant(nodes: Ints, node_of: Ints, item_ids: np.ndarray) -> OfferTree:
    """Hang each offer on the node of its antecedent."""
    offers = np.argsort(node_of, kind="stable").astype(np.int32)
    offsets = offsets_of(np.bincount(node_of, minlength=len(nodes)))
    has_offers = np.flatnonzero(np.diff(offsets))
    best_below = np.full(len(nodes), NO_OFFER, np.int32)
    best_below[has_offers] = offers[offsets[has_offers]]
    pass_best_up(nodes, best_below)
    return OfferTree(nodes, offsets, offers, item_ids[offers], best_below)


def _reasons(rules: Rules, sales: pl.Series) -> pl.DataFrame:
    """Return what is shown of each rule, then of each best-seller."""
    names = [name for name in _RULE_COLUMNS if name in rules.table.columns]
    if rules.settings.max_consequent == 1:
        names.remove("consequent")
    by_rule, by_sales = (pl.lit(name, pl.Enum(SOURCES)) for name in SOURCES)
    from_rules = rules.table.with_columns(source=by_rule).select("source", *names)
    from_sales = pl.DataFrame({"baseline": sales.cast(pl.Int64).to_numpy() / rules.n_baskets})
    return pl.concat([from_rules, from_sales.with_columns(source=by_sales)], how="diagonal")
