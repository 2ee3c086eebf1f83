"""What to offer next: the one call, whatever the rules and the baskets come as."""

import os
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from basketry.analysis.backtest import backtest as run_backtest
from basketry.analysis.recommender import (
    DEFAULT_SCORE,
    DEFAULT_SIZE,
    DEFAULT_TOP,
    Recommender,
    check_score,
)
from basketry.analysis.rule_source import rules_of
from basketry.errors import BasketryError
from basketry.mining.options import whole_number
from basketry.model.recommendations import Backtest, Recommendations
from basketry.model.results import Rules
from basketry.progress import Progress

#: The indexes of each `Rules` that is alive, by its identity.
_indexes: dict[int, dict[tuple[str, bool], Recommender]] = {}


def recommend(
    rules: object,
    have: Any = None,
    *,
    baskets: object = None,
    top: int = DEFAULT_TOP,
    score: str = DEFAULT_SCORE,
    fallback: bool = True,
    backtest: bool = False,
    threads: int | None = None,
    progress: Progress | bool | None = None,
    **mining: Any,
) -> Recommendations | Backtest:
    """Offer the `top` items that a basket lacks, each once, with the rule behind it.

    `rules` are `Rules`, a file of saved rules, or sales to mine with the options in `mining`.
    Give the items of one basket as `have`, or many `baskets`. The index of `Rules` is kept for as
    long as they are, so only the first call pays for it. `backtest=True` calls `backtest` instead.

    >>> sales = [["flour", "yeast", "salt"]] * 2 + [["flour", "salt"], ["milk"]]
    >>> recommend(sales, have=["flour", "salt"]).table.select("item", "source").rows()
    [('yeast', 'rule'), ('milk', 'best_seller')]
    """
    running: dict[str, Any] = {"threads": threads, "progress": progress}
    if have is not None and baskets is not None:
        raise BasketryError("Give have=ITEM for one basket or baskets=FILE for many, not both.")
    if have is not None and not isinstance(have, str):
        have = list(have) if isinstance(have, Iterator) else have
        if not _is_one_basket(have):
            have, baskets = None, have
    if backtest:
        if have is not None:
            raise BasketryError("A backtest picks its own baskets, so it takes no have=ITEM.")
        return run_backtest(
            rules, baskets, top=top, score=score, fallback=fallback, **running, **mining
        )
    if have is None and baskets is None:
        raise BasketryError(
            "There is no basket to recommend for.",
            "Give have=ITEM for one basket, baskets=FILE for many, or backtest=True.",
        )
    top, score = whole_number("top", top), check_score(score)
    index = _index_of(rules_of(rules, mining, max_size=DEFAULT_SIZE, **running), score, fallback)
    if isinstance(have, str) and have not in index and os.path.isfile(have):  # noqa: PTH113
        have, baskets = None, have
    if have is None:
        return index.for_baskets(baskets, top, **running)
    return index.for_basket(have, top)


def _is_one_basket(have: object) -> bool:
    if isinstance(have, list | tuple | set | frozenset) or getattr(have, "shape", (0, 0))[1:] == ():
        items = have if isinstance(have, Iterable) else ()
        return all(isinstance(item, str) or not isinstance(item, Iterable) for item in items)
    return isinstance(have, int | range)


def _index_of(rules: Rules, score: str, fallback: bool) -> Recommender:
    if id(rules) not in _indexes:
        weakref.finalize(rules, _indexes.pop, id(rules), None)
    known = _indexes.setdefault(id(rules), {})
    if (score, fallback) not in known:
        known[score, fallback] = Recommender(rules, score=score, fallback=fallback)
    return known[score, fallback]
