"""Testing recommendations on baskets that the rules have not seen."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from basketry.analysis.given_rules import rules_of
from basketry.analysis.recommender import Recommender
from basketry.errors import BasketryError
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Ids, Longs, Sets
from basketry.kernels.offers import NO_OFFER
from basketry.messages import FILE, change, use
from basketry.model.baskets import Baskets
from basketry.model.recommendations import BEST_SELLERS, Backtest
from basketry.model.saved import is_rules
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.recommending import SURE_CONFIDENCE, BacktestOptions
from basketry.reading import as_baskets
from basketry.reading.building import build_baskets


@takes(BacktestOptions)
def backtest(source: BasketsLike | RulesLike, options: BacktestOptions) -> Backtest:
    """Hide an item of each held-out basket, and see if it is among the `top` offered for the rest.

    Given only sales, a random share `holdout` is held out, and rules are mined from the others.
    Given `baskets` too, such as a later month, those are held out, and
    `source` may be rules. The table has a row for each `score`, then one for best-sellers.

    >>> sales = [["gin", "tonic"]] * 20 + [["map", "tent"]] * 80
    >>> result = backtest(sales, [["gin", "tonic"]], top=1)
    >>> result.hit_rate, result.best_seller_hit_rate
    (1.0, 0.0)
    """
    baskets, top, scores = options.baskets, options.top, options.score or (SURE_CONFIDENCE,)
    if baskets is None and is_rules(source):
        raise BasketryError(
            "A backtest needs baskets that the rules were not mined from.",
            *(
                "Give the sales in place of the rules, or later baskets with ",
                use(baskets=FILE),
                ".",
            ),
        )
    random = np.random.default_rng(options.seed)
    with start_job(options.threads, options.progress) as job:
        tested = as_baskets(source if baskets is None else baskets, job)
        rows, weights = job.run(lambda: _in_fixed_order(tested), "Holding baskets out")
        if baskets is None:
            held = random.binomial(weights, options.holdout)
            source, weights = _the_rest(tested, rows, weights - held, job), held
        shown, hidden, weights = _hide_items(rows, weights, random)
        rules = rules_of(source, options, job, top=None)
        places = {}
        for name in [*scores, BEST_SELLERS]:
            how: dict[str, Any] = {"score": name, "fallback": options.fallback}
            used, how = (rules.head(0), {}) if name == BEST_SELLERS else (rules, how)
            index = job.run(partial(Recommender, used, **how), "Indexing the rules")
            id_of = index.labels.index.match(tested.labels.names)
            offers = index.search(Sets(shown.offsets, id_of[shown.item_ids]), top, job)
            places[name] = _places_of(id_of[hidden], offers, index.offered)
    return Backtest(
        table=pl.DataFrame([_figures(name, found, weights) for name, found in places.items()]),
        top=top,
        n_rules=len(rules),
        settings=replace(rules.settings, top=None),
        notes=_judge_gain(places[scores[0]] > 0, places[BEST_SELLERS] > 0, weights),
        provenance=rules.provenance.also_from(tested.provenance),
    )


def _in_fixed_order(baskets: Baskets) -> tuple[Sets, Longs]:
    """Return the rows and their weights in an order that only their contents decide."""
    rows = baskets.rows
    weights = np.ones(rows.n_sets, np.int64) if baskets.weights is None else baskets.weights
    marks = np.random.default_rng(0).integers(2**64, size=len(baskets.labels), dtype=np.uint64)
    totals = np.cumulative_sum(marks[rows.item_ids], include_initial=True)
    order = np.lexsort((weights, np.diff(totals[rows.offsets])))
    return rows.take(order), weights[order]


def _the_rest(baskets: Baskets, rows: Sets, weights: Longs, job: Job) -> Baskets:
    kept = np.flatnonzero(weights)
    if not kept.size:
        raise BasketryError(
            "No basket is left to mine rules from.", "Give a smaller ", change("holdout"), "."
        )
    kept_weights = None if baskets.weights is None else weights[kept]
    rest = build_baskets(*rows.take(kept), baskets.labels.names, kept_weights, job=job)
    return replace(rest, audit=baskets.audit)


def _hide_items(rows: Sets, weights: Longs, random: np.random.Generator) -> tuple[Sets, Ids, Longs]:
    """Return the rows that can be tested less one item each, those items, and their weights."""
    testable = np.flatnonzero((rows.sizes > 1) & (weights > 0))
    if not testable.size:
        raise BasketryError(
            "No held-out basket has two items, so there is nothing to hide and find again.",
            "A backtest needs more baskets.",
        )
    rows = rows.take(testable)
    hidden = rows.offsets[:-1] + random.integers(rows.sizes)
    is_shown = np.ones(rows.item_ids.size, np.bool_)
    is_shown[hidden] = False
    return rows.keep(is_shown), rows.item_ids[hidden], weights[testable]


def _places_of(hidden: Ids, offers: np.ndarray, offered: Ids) -> Longs:
    """Return where each hidden item was offered, from 1, or 0 if it was not."""
    row, place = np.nonzero(offers != NO_OFFER)
    is_hit = offered[offers[row, place]] == hidden[row]
    places = np.zeros(len(hidden), np.int64)
    places[row[is_hit]] = place[is_hit] + 1
    return places


def _figures(method: str, places: Longs, weights: Longs) -> dict[str, object]:
    n_baskets, is_hit = int(weights.sum()), places > 0
    return {
        "method": method,
        "n_baskets": n_baskets,
        "hit_count": int(weights[is_hit].sum()),
        "hit_rate": weights[is_hit].sum() / n_baskets,
        "mean_reciprocal_rank": (weights[is_hit] / places[is_hit]).sum() / n_baskets,
    }


def _judge_gain(by_rules: np.ndarray, by_sales: np.ndarray, weights: Longs) -> tuple[str, ...]:
    """Warn unless the rules beat the best-sellers by two standard errors, basket for basket."""
    gains = weights * (by_rules.astype(np.int64) - by_sales)
    if gains.sum() > 2 * np.linalg.norm(gains):
        return ()
    return ("On these baskets the rules are not shown to do better than offering best-sellers.",)
