"""What to offer next: the one call, whatever the rules and the baskets come as."""

import os
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from basketry.analysis.given_rules import refuse_search
from basketry.analysis.recommending.backtest import backtest
from basketry.analysis.recommending.choosing import make_index, refuse_changes
from basketry.analysis.recommending.pages import product_pages
from basketry.analysis.recommending.recommender import Recommender, finished_index
from basketry.jobs import start_job
from basketry.kernels.arrays import Ids
from basketry.model.labels import Labels
from basketry.model.recommendations import Backtest, Recommendations
from basketry.model.results import Pairs, Rules
from basketry.options.calls import takes
from basketry.options.checks import as_tuple
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.recommending import BacktestOptions, RecommendOptions, ScoreOptions
from basketry.wording.recommendations import have_is_a_path, pages_need_rules

#: The cached recommenders of each `Rules` or `Pairs` object, by its `id`, until it is freed.
_kept: dict[int, dict[object, Recommender]] = {}


@takes(RecommendOptions)
def recommend(
    rules: BasketsLike | RulesLike | Recommender, options: RecommendOptions
) -> Recommendations | Backtest:
    """Offer the `top` items that a basket lacks, each once, with the rule behind it.

    `rules` may be sales, rules, a `Recommender` or a file of those. Give the items of one
    basket as `have`, or many `baskets`, or ask for `each_item`. Sales are fitted on every call, so
    a service should hold a `Recommender`. `backtest=True` calls `backtest` instead.

    >>> sales = [["flour", "yeast", "salt"]] * 2 + [["flour", "salt"], ["milk"]]
    >>> recommend(sales, have=["flour", "salt"]).table.select("item", "source").rows()
    [('yeast', 'rule'), ('milk', 'best_seller')]
    """
    have: Any = list(options.have) if isinstance(options.have, Iterator) else options.have
    baskets: Any = options.baskets
    if isinstance(have, os.PathLike):
        raise have_is_a_path()
    if have is not None and baskets is None and not _is_one_basket(have):
        have, baskets = None, have
        options = options.but(have=None, baskets=baskets)
    options.check_one_task()
    if options.backtest:
        return backtest(rules, **BacktestOptions.sharing(options).given())
    if options.each_item:
        if finished_index(rules):
            raise pages_need_rules()
        with start_job(options.threads, options.progress) as job:
            return product_pages(rules, ScoreOptions.sharing(options), options.top, job)
    recommender = _recommender_of(rules, options, have)
    if have is not None:
        return recommender.for_basket(have, options.top)
    return recommender.for_baskets(
        baskets,
        options.top,
        customer_ids=options.customer_ids,
        threads=options.threads,
        progress=options.progress,
    )


def _is_one_basket(have: object) -> bool:
    if isinstance(have, list | tuple | set | frozenset) or getattr(have, "shape", (0, 0))[1:] == ():
        items = have if isinstance(have, Iterable) else ()
        return all(isinstance(item, str) or not isinstance(item, Iterable) for item in items)
    return isinstance(have, str | int | np.integer | range)


def _recommender_of(source: Any, options: RecommendOptions, have: Any) -> Recommender:
    if isinstance(source, Recommender):
        refuse_changes(options)
        return source

    def items_held(labels: Labels) -> Ids:
        found = (labels.index.candidates(str(name), patterns=False) for name in as_tuple(have))
        return np.array([item_id for item_ids in found for item_id in item_ids], np.uint32)

    def make() -> Recommender:
        with start_job(options.threads, options.progress) as job:
            needed = None if have is None else items_held
            return Recommender.of_index(
                *make_index(source, ScoreOptions.sharing(options), job, needed)
            )

    if not isinstance(source, Rules | Pairs):
        return make()
    refuse_search(options, "top")
    if id(source) not in _kept:
        weakref.finalize(source, _kept.pop, id(source), None)
    known, key = _kept.setdefault(id(source), {}), (options.score, options.fallback)
    if key not in known:
        known[key] = make()
    return known[key]
