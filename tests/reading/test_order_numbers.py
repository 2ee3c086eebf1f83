"""Order numbers are put in order as integers, yet stay the text that the file has."""

import random

import pytest

import basketry as bk


def write(tmp_path, lines):
    path = tmp_path / "orders.csv"
    path.write_text("order,item\n" + "".join(f"{order},{item}\n" for order, item in lines))
    return path


@pytest.mark.parametrize(
    "orders", [["9", "10", "11"], ["-3", "0", "20000000000"], ["007", "7", "70"], ["10", "9", "A"]]
)
def test_the_ids_are_the_text_of_the_file_in_its_natural_order(tmp_path, orders):
    lines = [(order, item) for item in ("tea", "jam") for order in reversed(orders)]
    assert bk.read(write(tmp_path, lines)).ids.to_list() == orders


def test_an_order_number_that_is_also_context_stays_text(tmp_path):
    path = write(tmp_path, [(10, "tea"), (10, "jam"), (9, "tea")])
    baskets = bk.read(path, basket="order", item="item", context="order")
    assert baskets.context["order"].to_list() == baskets.ids.to_list() == ["9", "10"]


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_file_that_threads_share_is_read_as_one_thread_reads_it(tmp_path, is_shuffled):
    lines = [(order, f"p{order % n}") for order in range(540_000) for n in (7, 11)[: 1 + order % 2]]
    lines.append(("", "p1"))
    if is_shuffled:
        random.Random(0).shuffle(lines)
    path = write(tmp_path, lines)
    alone, shared = (bk.read(path, basket="order", item="item", threads=n) for n in (1, 3))
    assert shared.ids.to_list() == list(map(str, range(540_000)))
    assert shared.n_entries == len(set(lines)) - 1
    assert shared.audit == alone.audit
    assert (shared.rows.item_ids == alone.rows.item_ids).all()
