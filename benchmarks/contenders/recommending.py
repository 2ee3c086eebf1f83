"""Recommendations for many baskets, by our index and by a subset test with SciPy."""

import time
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

import basketry as bk
from benchmarks.contenders.ours import THREADS, read
from benchmarks.plan import Answer, Data, Trial

_N_RULES, _TOP = 100_000, 5
#: SciPy would take minutes over all the baskets. It gets the first few, and its time is scaled.
_N_CHECKED, _BLOCK = 1_000, 250
_OPTIONS = {"top": _TOP, "score": "confidence", "fallback": False}


def _prepare(data: Data, min_count: int) -> tuple[bk.Baskets, bk.Rules]:
    baskets = read(data)
    rules = bk.mine_rules(baskets, min_count=min_count, evidence=False, sort="count")
    rules = rules.filter(pl.col("lift") > 1).head(_N_RULES)
    assert len(rules) == _N_RULES
    return baskets, rules


def _answer(scores: Any, n_rows: int | None = None) -> Answer:
    return Answer(n_rows, f"{len(scores)} {scores.sum():.6f}")


def many_baskets(data: Data, min_count: int) -> Trial:
    baskets, rules = _prepare(data, min_count)

    def answer(offers: Any) -> Answer:
        first = range(1, _N_CHECKED + 1) if baskets.ids is None else baskets.ids[:_N_CHECKED]
        checked = offers.table.filter(pl.col("basket").is_in(list(first)))
        return _answer(checked["score"], len(offers))

    # A fresh copy of the rules has no index yet, so building it is timed too.
    return Trial(
        lambda: bk.recommend(rules.head(_N_RULES), baskets=baskets, **_OPTIONS, threads=THREADS),
        answer,
        warms_up=True,
    )


def one_basket(data: Data, min_count: int) -> Trial:
    baskets, rules = _prepare(data, min_count)
    wanted = baskets.labels.lists(baskets.rows.take(np.arange(_N_CHECKED))).to_list()

    def run() -> float:
        start = time.perf_counter()
        for have in wanted:
            bk.recommend(rules, have=have)
        return (time.perf_counter() - start) / len(wanted)

    return Trial(run, warms_up=True, seconds=float)


def subset_test(data: Data, min_count: int) -> Trial:
    """Time only the finding of the rules that apply. The offers are chosen off the clock."""
    baskets, rules = _prepare(data, min_count)
    id_of = {item: item_id for item_id, item in enumerate(baskets.items)}

    def matrix(lists: pl.Series) -> csr_array:
        item_ids = [id_of[item] for item in lists.explode(empty_as_null=False)]
        parts = (np.ones(len(item_ids), np.int8), item_ids, [0, *lists.list.len().cum_sum()])
        return csr_array(parts, shape=(len(lists), len(id_of)))

    held = matrix(baskets.labels.lists(baskets.rows.take(np.arange(_N_CHECKED))))
    antecedents = matrix(rules.table["antecedent"]).T.tocsr()
    sizes = rules.table["antecedent"].list.len().to_numpy().astype(np.int8)

    def run() -> tuple[float, list[Any]]:
        start, matches = time.perf_counter(), []
        for first in range(0, _N_CHECKED, _BLOCK):
            shared = held[first : first + _BLOCK] @ antecedents
            places = np.flatnonzero(shared.data == sizes[shared.indices])
            rows = first + np.searchsorted(shared.indptr, places, side="right") - 1
            matches.append((rows, shared.indices[places]))
        return (time.perf_counter() - start) * len(baskets) / _N_CHECKED, matches

    def answer(result: Any) -> Answer:
        rows, matched = map(np.concatenate, zip(*result[1], strict=True))
        best, offered = np.zeros(held.shape), matrix(rules.table["consequent"]).indices
        np.maximum.at(best, (rows, offered[matched]), rules.table["confidence"].to_numpy()[matched])
        best[held.nonzero()] = 0
        top = np.sort(best, axis=1)[:, -_TOP:]
        return _answer(top[top > 0])

    return Trial(run, answer, seconds=lambda result: result[0])
