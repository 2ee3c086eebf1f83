"""Frequent sequences, against brute force and the counts of other miners."""

import os
import signal
import threading

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.errors import BasketryError, TooManyResultsError
from basketry.jobs import Job
from basketry.mining.sequences import search
from basketry.mining.sequences.histories import histories_of
from tests.sequences.oracle import frequent_sequences
from tests.sequences.samples import as_steps, counts_of, histories, read

GAPS = st.sampled_from(
    [(None, None), (None, 0), (0, 1), (None, 2), (1, None), (3, None), (2, 2), (2, 4)]
)


def random_lists(seed, n_customers, n_visits, n_items, size):
    rng = np.random.default_rng(seed)
    return rng.integers(0, n_items, (n_customers, n_visits, size)).tolist()


@pytest.fixture(params=[0, 10**9], ids=["gathering", "projecting"])
def either_way(request, monkeypatch):
    """Make a search with a max_gap take each of its two ways, whatever the data."""
    monkeypatch.setattr(search, "_GATHER_RATIO", request.param)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("names_basket", [False, True])
@given(histories(), st.integers(1, 3), st.sampled_from([None, 1, 2, 4]), GAPS)
def test_sequences_match_brute_force(names_basket, customers, min_count, max_size, gaps):
    source, visits = read(customers, names_basket)
    limits = {"max_size": max_size, "min_gap": gaps[0], "max_gap": gaps[1]}
    found = bk.mine_sequences(source, min_count=min_count, **limits)
    assert counts_of(found) == frequent_sequences(visits, min_count, **limits)
    assert found.table["support"].to_list() == [n / len(customers) for n in found.table["count"]]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("n_visits", [63, 64, 65, 129])
@pytest.mark.parametrize("gaps", [(None, None), (None, 3), (60, 70), (64, None)])
def test_long_histories_match_brute_force(n_visits, gaps):
    lists = random_lists(n_visits, 3, n_visits, 40, 1) + random_lists(0, 2, 5, 40, 6)
    limits = {"max_size": 2 if gaps == (None, None) else 3, "min_gap": gaps[0], "max_gap": gaps[1]}
    found = bk.mine_sequences(lists, min_count=2, **limits)
    assert counts_of(found) == frequent_sequences(as_steps(lists), 2, **limits)


def test_a_max_gap_admits_a_sequence_whose_shortening_it_rules_out():
    found = counts_of(bk.mine_sequences([[["a"], ["b"], ["c"]]] * 2, min_count=2, max_gap=1))
    assert tuple(map(frozenset, "abc")) in found
    assert tuple(map(frozenset, "ac")) not in found


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("max_gap", [None, 2])
def test_a_search_that_runs_out_of_room_goes_on_where_it_was(monkeypatch, max_gap):
    lists = random_lists(1, 30, 6, 8, 2)
    roomy = bk.mine_sequences(lists, min_count=5, max_gap=max_gap)
    monkeypatch.setattr(search, "_FIRST_ROOM", 1)
    monkeypatch.setattr(search, "_NODES_PER_CALL", 7)
    assert bk.mine_sequences(lists, min_count=5, max_gap=max_gap) == roomy


def test_the_table_depends_on_neither_the_threads_nor_the_order_of_the_customers():
    lists = random_lists(2, 200, 6, 30, 3)
    alone = bk.mine_sequences(lists, min_count=8, threads=1)
    assert alone.table.equals(bk.mine_sequences(lists[::-1], min_count=8, threads=3).table)
    assert alone.table["count"].is_sorted(descending=True)


def test_a_support_is_exact():
    lists = [[["a"], ["b"]]] * 7 + [[["c"]]] * 93
    assert len(bk.mine_sequences(lists, min_support=0.07)) == 4
    assert len(bk.mine_sequences(lists, min_support=0.0701)) == 1


@pytest.mark.parametrize("budget", [0, 1, 7, 40, 300, 2500, 10**6])
def test_the_automatic_count_is_the_lowest_within_the_budget(budget):
    baskets = bk.read(random_lists(3, 60, 4, 40, 2) + [[[1, 2], [3], [4, 5, 6]]] * 9)
    searcher = search.SequenceSearch(histories_of(baskets), 2)
    counts = searcher.frequent(2, 10**6, Job())["count"]
    nodes, min_count = searcher.commonest(budget, Job())
    assert min_count == next(n for n in range(2, 99) if (counts >= n).sum() <= budget)
    assert np.array_equal(nodes, searcher.frequent(min_count, 10**6, Job()))


def test_no_threshold_is_needed():
    found = bk.mine_sequences(random_lists(4, 300, 12, 12, 3))
    assert found.settings.threshold_chosen
    assert 50_000 < len(found) <= 100_000


@pytest.mark.parametrize("sort", ["count", "size"])
def test_top_and_min_size_cut_the_whole_table(sort):
    lists = random_lists(5, 100, 6, 12, 2)
    whole = bk.mine_sequences(lists, min_count=6, sort=sort).table
    size = pl.col("sequence").list.eval(pl.element().list.len()).list.sum()
    found = bk.mine_sequences(lists, min_count=6, sort=sort, min_size=4, top=25)
    assert found.table.equals(whole.filter(size >= 4).head(25))


def test_the_top_by_count_needs_no_search_of_the_rest():
    assert len(bk.mine_sequences(random_lists(6, 50, 30, 40, 5), min_count=1, top=10)) == 10


@pytest.mark.parametrize("lists", [random_lists(6, 50, 12, 40, 3), [[list(range(12))] * 9] * 9])
def test_too_many_sequences_are_refused_with_advice_that_works(lists):
    with pytest.raises(TooManyResultsError, match="more than 5,000 sequences") as refusal:
        bk.mine_sequences(lists, min_count=2, max_results=5000)
    assert refusal.value.remedies
    for remedy in refusal.value.remedies:
        assert len(bk.mine_sequences(lists, **{"min_count": 2, "max_results": 5000} | remedy))


@pytest.mark.parametrize(
    ("mine", "shape", "options"),
    [
        (bk.mine_sequences, (2000, 20, 30, 4), {"min_count": 100}),
        (bk.mine_later, (200, 1000, 2000, 1), {"min_count": 1, "within": 1000}),
    ],
)
def test_ctrl_c_ends_the_search_and_its_threads(mine, shape, options):
    baskets = bk.read(random_lists(7, *shape))
    mine(random_lists(7, 9, 3, 3, 1))
    before = set(threading.enumerate())

    def interrupt(stage, done):
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        mine(baskets, progress=interrupt, **options)
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_gap": 3, "max_gap": 2}, "min_gap"),
        ({"max_gap": -1}, "0 or more"),
        ({"max_gap": 1.5}, "whole number"),
    ],
)
def test_impossible_gaps_are_refused(options, words):
    with pytest.raises(BasketryError, match=words):
        bk.mine_sequences([[["a"], ["b"]]], **options)


def test_limits_beyond_any_data_change_nothing():
    lists = random_lists(8, 9, 4, 5, 2)
    vast = bk.mine_sequences(lists, min_count=3, max_gap=10**30, max_size=10**30)
    assert counts_of(vast) == frequent_sequences(as_steps(lists), 3)
    assert not len(bk.mine_sequences(lists, min_count=10**30))
    assert len(bk.mine_sequences(lists, min_count=1, min_gap=10**30, max_size=1)) == 5


@pytest.mark.parametrize(
    ("name", "columns", "min_count", "n_customers", "n_sequences"),
    [
        ("member_and_date.csv", {}, 4, 3898, 55_614),
        ("online_retail.csv.gz", {"item": "StockCode"}, 87, 4339, 5953),
        ("online_retail.csv.gz", {"item": "StockCode"}, 53, 4339, 65_530),
    ],
)
def test_public_data_gives_the_counts_of_cspade_and_spmf(
    data, name, columns, min_count, n_customers, n_sequences
):
    path = data / "files" / name
    found = bk.mine_sequences(bk.read(path, **columns) if columns else path, min_count=min_count)
    assert (found.n_customers, len(found)) == (n_customers, n_sequences)
