import math
import os
import signal
import threading
import tracemalloc
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import basketry as bk
from basketry.errors import TooManyResultsError
from basketry.host import resources
from basketry.messages import OMITTED
from basketry.mining import guard
from tests.mining.samples import ALGORITHMS, KINDS

GIANT = [f"item {i}" for i in range(40)]
GIANTS = [["tea", "milk"], GIANT, ["tea", "milk"], GIANT]
SEARCHES = [{"algorithm": name} for name in ALGORITHMS] + [{"kind": name} for name in KINDS[1:]]


def all_but_one(n_items):
    """Baskets in which every set is closed and a generator, and every half is maximal."""
    return [list(items) for items in combinations(range(n_items), n_items - 1)]


def test_two_giant_baskets_are_refused_by_name():
    with pytest.raises(TooManyResultsError) as refusal:
        bk.mine_rules(GIANTS, min_count=2)
    for part in ("baskets 2, 4 ", "share 40 items", "max_size=3", "max_results"):
        assert part in str(refusal.value)


def test_the_baskets_responsible_go_by_their_own_names():
    lines = [(f"order {n}", item) for n, basket in enumerate(GIANTS) for item in basket]
    frame = pl.DataFrame(lines, schema=["order", "item"], orient="row")
    with pytest.raises(TooManyResultsError, match="baskets order 1, order 3 share"):
        bk.mine_itemsets(bk.read(frame, basket="order", item="item"), min_count=2, max_results=9999)


def test_giant_baskets_are_no_trouble_to_a_narrower_search():
    sizes = {kind: len(bk.mine_itemsets(GIANTS, min_count=2, kind=kind)) for kind in KINDS[1:]}
    assert sizes == {"closed": 2, "maximal": 2, "generators": 42}
    assert len(bk.mine_itemsets(GIANTS, min_count=2, max_size=2)) == 823
    rules = bk.mine_rules(GIANTS, min_count=2, consequent="tea")
    assert rules.table["antecedent"].to_list() == [["milk"]]


@pytest.mark.parametrize("search", SEARCHES, ids=str)
def test_every_search_keeps_to_the_limit(search):
    with pytest.raises(TooManyResultsError, match=r"Try (min_count|max_size)="):
        bk.mine_itemsets(all_but_one(40), min_count=20, max_results=50_000, **search)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_limit_is_exact_and_can_be_raised(algorithm):
    baskets, options = [list(range(10))] * 2, {"min_count": 2, "algorithm": algorithm}
    assert len(bk.mine_itemsets(baskets, max_results=1023, **options)) == 1023
    with pytest.raises(TooManyResultsError, match="more than 1,022 itemsets"):
        bk.mine_itemsets(baskets, max_results=1022, **options)
    assert len(bk.mine_rules(baskets, max_results=5110, **options)) == 5110
    with pytest.raises(TooManyResultsError, match="more than 5,109 rules"):
        bk.mine_rules(baskets, max_results=5109, **options)


def test_the_top_rules_need_no_room_for_the_rest():
    baskets, options = [list(range(18))] * 2, {"min_count": 2, "max_results": 300_000}
    with pytest.raises(TooManyResultsError, match="rules"):
        bk.mine_rules(baskets, **options)
    assert len(bk.mine_rules(baskets, top=7, **options)) == 7


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_top_itemsets_need_no_search_for_the_rest(algorithm):
    baskets = [*[list(range(50))] * 2, *[[0, 1, 2]] * 5]
    found = bk.mine_itemsets(baskets, min_count=1, top=7, algorithm=algorithm)
    assert found.table["count"].to_list() == [7] * 7


@pytest.mark.parametrize(
    ("listed", "limit_file", "stat"),
    [
        ("0::/pod/box", "pod/memory.max", "anon 100000000\nfile 9"),
        ("3:cpu:/\n4:memory:/elsewhere", "memory/memory.limit_in_bytes", "total_rss 100000000"),
    ],
)
def test_a_containers_limit_is_minded(monkeypatch, tmp_path, listed, limit_file, stat):
    (tmp_path / "own").write_text(listed)
    (tmp_path / limit_file).parent.mkdir()
    (tmp_path / limit_file).write_text("150000000\n")
    (tmp_path / limit_file).with_name("memory.stat").write_text(stat)
    monkeypatch.setattr(resources, "_CGROUPS", tmp_path)
    monkeypatch.setattr(resources, "_OWN_CGROUPS", tmp_path / "own")
    assert resources.free_memory() == 50_000_000
    with pytest.raises(TooManyResultsError, match="memory"):
        bk.mine_itemsets([list(range(22))] * 2, min_count=2)


@pytest.mark.parametrize("search", SEARCHES, ids=str)
def test_ctrl_c_ends_every_search_and_its_threads(search):
    rng, is_brute = np.random.default_rng(0), search == {"algorithm": "brute"}
    held = rng.random((200_000, 22) if is_brute else (20_000, 90)) < 0.5
    baskets, min_count = bk.read(held), 200
    bk.mine_itemsets(all_but_one(5), min_count=2, **search)
    before, stages = set(threading.enumerate()), []

    def interrupt(stage, done):
        stages.append(stage)
        os.kill(os.getpid(), signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        bk.mine_itemsets(baskets, min_count=min_count, progress=interrupt, **search)
    assert len(stages) == 1
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()


def remedies_that_work(call, baskets, **options):
    """Follow each piece of advice once, and return the options that they name."""
    with pytest.raises(TooManyResultsError) as refusal:
        call(baskets, **options)
    for remedy in refusal.value.remedies:
        changed = {k: v for k, v in (options | remedy).items() if v is not OMITTED}
        assert len(call(baskets, **changed)), remedy
    return refusal.value.remedies


def test_the_advice_for_equal_baskets_works_the_first_time():
    baskets = bk.read([GIANT] * 50)
    assert remedies_that_work(bk.mine_rules, baskets, min_count=2) == [{"max_size": 3}]
    assert remedies_that_work(bk.mine_itemsets, baskets, min_count=2) == [
        {"max_size": 3},
        {"kind": "closed"},
    ]


def test_the_count_that_is_advised_is_past_the_giants():
    baskets = bk.read([GIANT] * 50 + [["tea", "milk"]] * 60)
    remedies = remedies_that_work(bk.mine_rules, baskets, min_support=0.01, max_results=500)
    assert remedies == [{"min_count": 51, "min_support": OMITTED}]


@pytest.mark.parametrize("max_results", [40, 1_000])
@pytest.mark.parametrize(
    ("call", "options"),
    [
        (bk.mine_rules, {}),
        (bk.mine_rules, {"min_count": 2, "max_consequent": None}),
        (bk.mine_rules, {"min_count": 2, "consequent": "*e*", "min_size": 3}),
        (bk.mine_itemsets, {"min_count": 2, "kind": "closed"}),
        (bk.mine_itemsets, {"min_count": 2, "kind": "generators"}),
        (bk.mine_itemsets, {"min_count": 9, "algorithm": "brute"}),
        (bk.mine_pairs, {"min_count": 1}),
    ],
)
def test_all_advice_works_the_first_time(call, options, max_results):
    baskets = bk.read(bk.datasets.shop(600).lines.select("order", "product"))
    assert remedies_that_work(call, baskets, max_results=max_results, **options)


def test_two_changes_are_advised_where_one_will_not_do():
    remedies = remedies_that_work(bk.mine_rules, GIANTS, min_count=2, max_results=100)
    assert remedies == [{"max_size": 2, "max_results": 2 * math.comb(40, 2) + 2}]


def test_the_advice_for_pairs_apart_works():
    baskets = bk.read(bk.datasets.shop().lines.select("order", "product"))
    assert remedies_that_work(bk.mine_pairs, baskets, apart=True, max_results=100)


def test_the_top_is_advised_only_where_it_is_quick():
    assert {"top": 1000} in remedies_that_work(
        bk.mine_rules, [list(range(10))] * 9, min_count=2, max_results=2000
    )
    baskets, options = bk.read([list(range(20))] * 3), {"min_count": 2, "max_consequent": None}
    with pytest.raises(TooManyResultsError) as refusal:
        bk.mine_rules(baskets, **options)
    assert refusal.value.remedies == [{"max_size": 3}, {"max_consequent": 1}]
    # All 3**20 ways to put each item on the left, on the right or nowhere.
    with pytest.raises(TooManyResultsError, match="about 3,500,000,000 rules"):
        bk.mine_rules(baskets, top=1000, **options)


def test_the_top_of_few_confident_rules_is_not_refused_for_their_splits():
    options = {"min_count": 1, "max_consequent": None, "min_confidence": 0.9, "evidence": False}
    assert len(bk.mine_rules([*all_but_one(19), list(range(19))], top=5, **options)) == 5


@pytest.mark.parametrize("n_baskets", [3, 50, 500])
def test_dense_data_is_called_so(n_baskets):
    with pytest.raises(TooManyResultsError, match=f"dense: {n_baskets} baskets share the same 30"):
        bk.mine_rules([list(range(30))] * n_baskets, min_count=2, max_results=10_000)


def test_every_giant_is_named_so_that_leaving_them_out_works():
    with pytest.raises(TooManyResultsError, match=r"baskets 1, 2, .* 10 and 40 more"):
        bk.mine_rules([GIANT] * 50 + [["tea", "jam"]] * 900, min_count=2, max_results=10_000)


def test_long_closed_sets_are_refused_before_they_fill_the_memory(monkeypatch):
    monkeypatch.setattr(guard, "free_memory", lambda: 100_000_000)
    baskets = bk.read([[i for i in range(1000) if i != lacking] for lacking in range(30)])
    tracemalloc.start()
    with pytest.raises(TooManyResultsError, match="memory"):
        bk.mine_itemsets(baskets, min_count=1, kind="closed", threads=2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200_000_000


def test_sets_dropped_while_choosing_the_count_are_not_results():
    found = bk.mine_itemsets(all_but_one(24), max_results=100_000, threads=8)
    assert len(found) == sum(math.comb(24, size) for size in range(1, 6))


def test_the_hint_for_an_empty_result_does_not_run_away():
    rules = bk.mine_rules([list(range(i * 300, i * 300 + 300)) for i in range(1200)])
    assert (len(rules), rules.notes) == (0, ("No pair is in 5 baskets or more. Try min_count=1.",))
