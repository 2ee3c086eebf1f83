"""Histories to test with, and the order lines that they make."""

from datetime import datetime, timedelta

import polars as pl
from hypothesis import strategies as st

import basketry as bk
from tests.sequences.oracle import Visit

MONDAY = datetime(2024, 1, 1)


def histories(items="abcd", n_days=8, most_visits=5, most_customers=7):
    """Customers whose baskets often share a day, and sometimes the hour too."""
    basket = st.builds(
        lambda day, hour, held: Visit(24 * day + hour, day, held),
        st.integers(0, n_days - 1),
        st.sampled_from([1, 23]),
        st.frozensets(st.sampled_from(items), min_size=1, max_size=3),
    )
    history = st.lists(basket, min_size=1, max_size=most_visits)
    return st.lists(history, min_size=1, max_size=most_customers)


def by_day(history):
    """Merge the baskets of each day."""
    return [
        Visit(day, day, frozenset().union(*(v.items for v in history if v.day == day)))
        for day in sorted({visit.day for visit in history})
    ]


def order_lines(customers):
    rows = [
        (f"o{number}-{place}", f"c{number}", MONDAY + timedelta(hours=visit.time), item)
        for number, history in enumerate(customers)
        for place, visit in enumerate(history)
        for item in sorted(visit.items)
    ]
    lines = pl.DataFrame(rows, ["order", "customer", "time", "item"], orient="row")
    return lines.sample(fraction=1, shuffle=True, seed=0)


def read(customers, names_basket):
    """Return what to mine, and the visits that the oracle should see."""
    if not names_basket:
        return order_lines(customers).drop("order"), list(map(by_day, customers))
    columns = {"basket": "order", "item": "item", "customer": "customer", "time": "time"}
    return bk.read(order_lines(customers), **columns), customers


def as_steps(lists):
    return [[Visit(n, n, frozenset(items)) for n, items in enumerate(each)] for each in lists]


def counts_of(found):
    rows = found.table.select("sequence", "count").rows()
    counts = {tuple(map(frozenset, sequence)): count for sequence, count in rows}
    assert len(counts) == len(rows)
    return counts
