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
    for part in ("baskets 2, 4 ", "share 40 items", "min_count=3", "max_size", "max_results"):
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
    with pytest.raises(TooManyResultsError, match="min_count"):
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


def test_the_advice_fits_what_was_asked_and_what_overflowed():
    def advice(baskets, **options):
        with pytest.raises(TooManyResultsError) as refusal:
            bk.mine_rules(baskets, **options)
        return str(refusal.value)

    too_many_rules = advice([list(range(10))] * 9, max_results=2000)
    assert "min_count above 2," in too_many_rules
    assert "top=1000" in too_many_rules
    narrow = advice(GIANTS, min_count=2, max_size=2, consequent="item*", max_results=100)
    assert not any(part in narrow for part in ("max_size", "consequent", "cause", "top="))
    assert "dense" in advice([list(range(30))] * 500, min_count=2, max_results=10_000)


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
