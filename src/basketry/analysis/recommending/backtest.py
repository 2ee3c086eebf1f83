"""Testing recommendations on baskets that the rules have not seen."""

from collections.abc import Callable
from datetime import date
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.analysis.given_rules import rules_of
from basketry.analysis.recommending.baselines import (
    UsualItems,
    best_sellers,
    first_lacking,
)
from basketry.analysis.recommending.best_rule import BestRuleIndex
from basketry.analysis.recommending.choosing import choose_score, refuse_changes
from basketry.analysis.recommending.fitted import FittedIndex
from basketry.analysis.recommending.holdout import (
    at_random,
    fixed_order,
    has_dates,
    hide_items,
    latest_weeks,
    part_of,
)
from basketry.analysis.recommending.index import OfferIndex, known_items
from basketry.analysis.recommending.pages import product_pages
from basketry.analysis.recommending.recommender import Recommender, finished_index
from basketry.errors import BasketryError
from basketry.evidence.intervals import confidence_interval
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Floats, Ids, Longs, Sets, offsets_of
from basketry.kernels.recommending.best_rule import NO_OFFER
from basketry.measures.cells import Cells
from basketry.messages import change
from basketry.model.baskets import Baskets, buyers_of
from basketry.model.entries import all_owners, places_in, singletons
from basketry.model.labels import Labels
from basketry.model.recommendations import BEST_SELLERS, EACH_ITEM, USUAL_ITEMS, Backtest
from basketry.model.saved import is_rules
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.recommending import FITTED, BacktestOptions, ScoreOptions
from basketry.randomness import Random, draw_below, stream
from basketry.reading import as_baskets
from basketry.wording.recommendations import (
    NO_GAIN,
    RANDOM_SPLIT,
    needs_new_baskets,
    no_latest_weeks,
    pages_need_rules,
    several_levels,
)

#: Gives the items, best first, that a method offers to each of some baskets.
Method = Callable[[Sets], Sets]


class Split(NamedTuple):
    """How many baskets of each row are held out and, for a split by date, the first day held."""

    held: Longs
    start: date | None = None
    notes: tuple[str, ...] = ()


@takes(BacktestOptions)
def backtest(source: BasketsLike | RulesLike | Recommender, options: BacktestOptions) -> Backtest:
    """Hide an item of each held-out basket, and see if it is among the `top` offered for the rest.

    Given only sales, it holds out the share `holdout`: the latest weeks if there are dates, or else
    random baskets. Given `baskets` too, such as a later month, it tests on those, and `source` may
    be rules or a recommender. The table starts with a row for each `score`, and ends with one for
    best-sellers.

    >>> sales = [["gin", "tonic"]] * 20 + [["map", "tent"]] * 80
    >>> result = backtest(sales, [["gin", "tonic"]], top=1)
    >>> result.hit_rate, result.best_seller_hit_rate
    (1.0, 0.0)
    """
    finished, top = finished_index(source), options.top
    if options.baskets is None and (finished or is_rules(source)):
        raise needs_new_baskets()
    if finished and options.each_item:
        raise pages_need_rules()
    random = stream(options.seed, "backtest")
    with start_job(options.threads, options.progress) as job:
        tested = as_baskets(source if options.baskets is None else options.baskets, job)
        if tested.levels is not None:
            raise several_levels()
        split = Split(tested.copies)
        learned: Any = source
        if options.baskets is None:
            split = job.run(lambda: split_baskets(tested, options, random), "Holding baskets out")
            learned = part_of(tested, tested.copies - split.held, job)
        elif not (finished or is_rules(source)):
            learned = as_baskets(source, job)
        if finished:
            refuse_changes(options)
        indexes, notes = ([finished], ()) if finished else _indexes(learned, options, job)
        first = indexes[0]
        trial = _Trial(tested, split.held, random)
        rows = [trial.run(each.score, _by_index(each, top, job), each.labels) for each in indexes]
        known = first.provenance.labels
        if options.each_item:
            method = _by_pages(learned, options, job)
            rows.append(trial.run(EACH_ITEM, method, known, is_for_pages=True))
        if options.baskets is None and tested.customers is not None:
            longest = top + int(trial.shown.sizes.max())
            usual = UsualItems(learned, tested.customers[trial.rows], longest)
            rows.append(trial.run(USUAL_ITEMS, partial(usual.offer, top=top), known))
        seller_ids = np.flatnonzero(known.index.flag(first.settings.consequent)).astype(np.uint32)
        rows.append(trial.run(BEST_SELLERS, partial(best_sellers, seller_ids, top=top), known))
    is_better = trial.beats(first.score, BEST_SELLERS)
    return Backtest(
        table=pl.DataFrame(rows),
        top=top,
        n_rules=first.n_rules,
        held_out_from=split.start,
        settings=first.settings,
        notes=(*notes, *split.notes, *([] if is_better else [NO_GAIN])),
        provenance=first.provenance.also_from(tested.provenance),
    )


def split_baskets(baskets: Baskets, options: BacktestOptions, random: Random) -> Split:
    """Hold out the latest weeks, or baskets at random."""
    if options.split != "random" and (found := latest_weeks(baskets, options.holdout)):
        return Split(*found)
    if options.split == "latest":
        raise no_latest_weeks(has_dates=has_dates(baskets))
    held = at_random(baskets, options.holdout, random)
    if held.sum() == len(baskets):
        raise BasketryError(
            "No basket is left to mine rules from.", "Give a smaller ", change("holdout"), "."
        )
    return Split(held, notes=(RANDOM_SPLIT,) if has_dates(baskets) and not options.split else ())


def _indexes(
    source: Any, options: BacktestOptions, job: Job
) -> tuple[list[OfferIndex], tuple[str, ...]]:
    """Return an index for each score. Rules are mined once for all the scores that need them."""
    chosen = dict(choose_score(source, options, asked) for asked in options.score or [None])
    mined = cache(lambda: rules_of(source, options, job, top=None))
    fallback = options.fallback is not False
    indexes: list[OfferIndex] = [
        FittedIndex.fit(source, options, job)
        if score == FITTED
        else BestRuleIndex(mined(), score, fallback=fallback)
        for score in chosen
    ]
    return indexes, sum(chosen.values(), ())


def _by_index(index: OfferIndex, top: int, job: Job) -> Method:
    def offer(baskets: Sets) -> Sets:
        offers = index.search(baskets, top, job).offers
        is_made = offers != NO_OFFER
        return Sets(offsets_of(is_made.sum(axis=1)), index.offered[offers[is_made]])

    return offer


def _by_pages(source: Any, options: BacktestOptions, job: Job) -> Method:
    pages = product_pages(source, ScoreOptions.sharing(options, score=None), options.top, job)
    labels = pages.provenance.labels
    n_items = len(labels)
    for_ids, item_ids = (labels.ids_of(pages.table[side]) for side in ("for_item", "item"))
    # An extra, empty list serves the products that the pages do not know.
    lists = Sets(offsets_of(np.bincount(for_ids, minlength=n_items + 1)), item_ids)

    def offer(baskets: Sets) -> Sets:
        list_of = np.full(baskets.n_sets, n_items)
        list_of[baskets.sizes > 0] = baskets.item_ids
        return first_lacking(lists, list_of, baskets, options.top)

    return offer


class _Trial:
    """The held-out baskets, each with an item hidden, and what each method found in them."""

    def __init__(self, tested: Baskets, held: Longs, random: Random) -> None:
        order = fixed_order(tested)
        self.shown, self._hidden, self.rows = hide_items(tested, order[held[order] > 0], random)
        if not self.rows.size:
            raise BasketryError(
                "No held-out basket has two items, so there is nothing to hide and find again.",
                "A backtest needs more baskets.",
            )
        self._labels, self._weights = tested.labels, held[self.rows]
        places = draw_below(random, self.shown.sizes, len(self.rows))
        viewed = self.shown.item_ids[self.shown.offsets[:-1] + places]
        self._pages = singletons(viewed)
        # One customer's baskets are alike, so they count as one observation.
        self._clusters = np.unique(buyers_of(tested)[self.rows], return_inverse=True)[1]
        self._hits: dict[str, Floats] = {}

    def run(
        self, name: str, method: Method, known: Labels, *, is_for_pages: bool = False
    ) -> dict[str, object]:
        """Return the figures of a method whose item ids are those of `known`."""
        id_of = known.match(self._labels)
        hidden, weights = id_of[self._hidden], self._weights
        offers = method(known_items(self._pages, id_of, len(known)))
        page_hit_rate = np.average(_places_of(hidden, offers) > 0, weights=weights)
        figures: dict[str, object] = {"method": name, "n_baskets": int(weights.sum())}
        if not is_for_pages:
            offers = method(known_items(self.shown, id_of, len(known)))
            places = _places_of(hidden, offers)
            hits = self._hits[name] = (places > 0).astype(np.float64)
            low, high = self._interval(hits)
            figures |= {
                "hit_count": int(weights[places > 0].sum()),
                "hit_rate": np.average(hits, weights=weights),
                "hit_rate_low": low,
                "hit_rate_high": high,
                "mean_reciprocal_rank": np.average(hits / np.maximum(1, places), weights=weights),
            }
        coverage = len(np.unique(offers.item_ids)) / max(1, len(known))
        return figures | {"page_hit_rate": page_hit_rate, "coverage": coverage}

    def beats(self, name: str, other: str) -> bool:
        """Say whether one method beats another by two standard errors, on the same baskets."""
        gains = np.bincount(self._clusters, self._weights * (self._hits[name] - self._hits[other]))
        return bool(gains.sum() > 2 * np.linalg.norm(gains))

    def _interval(self, hits: Floats) -> tuple[float, float]:
        """Return Wilson's 95% interval, with the effective sample size of clustered baskets."""
        total, rate = self._weights.sum(), np.average(hits, weights=self._weights)
        spread = np.linalg.norm(np.bincount(self._clusters, self._weights * (hits - rate))) / total
        n_effective = rate * (1 - rate) / spread**2 if spread else self._clusters.max() + 1
        n = np.array([min(n_effective, len(hits))], np.float64)
        (low,), (high,) = confidence_interval(Cells(n[0], n, n, rate * n), 0.05)
        return float(low), float(high)


def _places_of(hidden: Ids, offers: Sets) -> Longs:
    """Return where each hidden item was offered, from 1, or 0 if it was not."""
    owners = all_owners(offers)
    is_hit = offers.item_ids == hidden[owners]
    places = np.zeros(len(hidden), np.int64)
    places[owners[is_hit]] = places_in(offers)[is_hit] + 1
    return places
