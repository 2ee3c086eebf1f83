"""What to offer next: the one call, whatever the rules and the baskets come as."""

import os
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from basketry.analysis.backtest import backtest as run_backtest
from basketry.analysis.given_rules import rules_of
from basketry.analysis.recommender import Recommender
from basketry.errors import BasketryError
from basketry.jobs import start_job
from basketry.messages import FILE, ITEM, Message, mention, omit, use
from basketry.model.recommendations import Backtest, Recommendations
from basketry.model.results import Rules
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.recommending import BacktestOptions, RecommendOptions, Score

#: The indexes of each `Rules` that is alive, by its identity.
_indexes: dict[int, dict[tuple[str, bool], Recommender]] = {}


@takes(RecommendOptions)
def recommend(
    rules: BasketsLike | RulesLike, options: RecommendOptions
) -> Recommendations | Backtest:
    """Offer the `top` items that a basket lacks, each once, with the rule behind it.

    `rules` are `Rules`, a file of saved rules, or sales to mine.
    Give the items of one basket as `have`, or many `baskets`. The index of `Rules` is kept for as
    long as they are, so only the first call pays for it. `backtest=True` calls `backtest` instead.

    >>> sales = [["flour", "yeast", "salt"]] * 2 + [["flour", "salt"], ["milk"]]
    >>> recommend(sales, have=["flour", "salt"]).table.select("item", "source").rows()
    [('yeast', 'rule'), ('milk', 'best_seller')]
    """
    have: Any = options.have
    baskets: Any = options.baskets
    if have is not None and baskets is not None:
        both = mention("have"), " for one basket or ", mention("baskets"), " for many, not both."
        raise BasketryError(Message("Give ", *both))
    if have is not None and not isinstance(have, str):
        have = list(have) if isinstance(have, Iterator) else have
        if not _is_one_basket(have):
            have, baskets = None, have
    if options.backtest:
        if have is not None:
            fact = Message("A backtest picks its own baskets, so it takes no ", omit("have"), ".")
            raise BasketryError(fact)
        return run_backtest(rules, **BacktestOptions.sharing(options, baskets=baskets).given())
    if unused := sorted(options.given().keys() & {"holdout", "seed"}):
        fact = Message(mention(unused[0]), " is for a backtest.")
        raise BasketryError(fact, "Add ", use(backtest=True), ".")
    if have is None and baskets is None:
        raise BasketryError(
            "There is no basket to recommend for.",
            *("Give ", use(have=ITEM), " for one basket, ", use(baskets=FILE), " for many, or "),
            *(use(backtest=True), "."),
        )
    with start_job(options.threads, options.progress) as job:
        found = rules_of(rules, options, job, top=None)
    index = _index_of(found, options.score, options.fallback)
    if isinstance(have, str) and have not in index and os.path.isfile(have):  # noqa: PTH113
        have, baskets = None, have
    if have is None:
        return index.for_baskets(
            baskets, options.top, threads=options.threads, progress=options.progress
        )
    return index.for_basket(have, options.top)


def _is_one_basket(have: object) -> bool:
    if isinstance(have, list | tuple | set | frozenset) or getattr(have, "shape", (0, 0))[1:] == ():
        items = have if isinstance(have, Iterable) else ()
        return all(isinstance(item, str) or not isinstance(item, Iterable) for item in items)
    return isinstance(have, int | range)


def _index_of(rules: Rules, score: Score, fallback: bool) -> Recommender:
    if id(rules) not in _indexes:
        weakref.finalize(rules, _indexes.pop, id(rules), None)
    known = _indexes.setdefault(id(rules), {})
    if (score, fallback) not in known:
        known[score, fallback] = Recommender(rules, score=score, fallback=fallback)
    return known[score, fallback]
