"""Any baskets, written in any layout, read back equal."""

import csv
import io
import json
import random

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import basketry as bk
from basketry.reading.sources import chunks
from tests.reading.views import bag, sets

AWKWARD = [
    "nuts, salted",
    '7" tablet',
    '"big" mug',
    "=1+1",
    "007",
    "7",
    "茶",
    "a;b",
    "it's",
    "x\ny",
]
NAMES = st.sampled_from(AWKWARD) | st.text("abcé ,;\"'\\[]", min_size=1, max_size=20).map(
    lambda name: f"k{name}z"
)
BASKETS = st.lists(st.lists(NAMES, min_size=1, max_size=6), min_size=1, max_size=12)


def as_long(baskets):
    lines = [[number, item] for number, basket in enumerate(baskets) for item in basket]
    random.Random(0).shuffle(lines)
    return [["order", "item"], *lines], {"layout": "long"}


def as_lines(baskets):
    return baskets, {"layout": "lines", "header": False}


def as_padded(baskets):
    header = ["id", *(f"Item {number + 1}" for number in range(6))]
    rows = [[n, *basket, *[""] * (6 - len(basket))] for n, basket in enumerate(baskets)]
    return [header, *rows], {}


def as_bars(baskets):
    rows = [[number, "|".join(basket)] for number, basket in enumerate(baskets)]
    return [["order", "items"], *rows], {"layout": "lists", "item_separator": "|"}


def as_json(baskets):
    return [["order", "items"], *enumerate(map(json.dumps, baskets))], {}


def as_python(baskets):
    return [["order", "items"], *enumerate(map(repr, baskets))], {}


def as_onehot(baskets):
    items = sorted({item for basket in baskets for item in basket})
    rows = [[n, *(int(item in basket) for item in items)] for n, basket in enumerate(baskets)]
    return [["id", *items], *rows], {"layout": "onehot"}


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return io.BytesIO(text.getvalue().encode())


LAYOUTS = [as_long, as_lines, as_padded, as_bars, as_json, as_python, as_onehot]


@pytest.mark.parametrize("layout", LAYOUTS)
@given(BASKETS, st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_text_reads_back_equal(layout, baskets, separator, end, quotes_all):
    rows, options = layout(baskets)
    text = as_text(rows, delimiter=separator, lineterminator=end, quoting=int(quotes_all))
    assert bag(bk.read(text, separator=separator, **options)) == bag(baskets)


@given(st.lists(st.lists(NAMES, max_size=6), min_size=1, max_size=12))
def test_objects_read_back_equal_with_their_empty_baskets(baskets):
    column = pl.Series("items", baskets, dtype=pl.List(pl.String))
    for source in (baskets, column, column.to_frame().lazy(), column.to_frame().to_pandas()):
        assert sets(bk.read(source, layout="lists")) == list(map(set, baskets))


def many_baskets(n_baskets, n_items):
    draw = random.Random(1)
    names = AWKWARD + [f"{'product ' * (n % 3)}{n}x" for n in range(n_items)]
    return [draw.choices(names, k=draw.randint(1, 6)) for _ in range(n_baskets)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("threads", [1, 3])
def test_many_chunks_on_threads_read_back_equal(layout, threads, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 1000)
    baskets = many_baskets(*((2_000, 40) if layout is as_onehot else (8_000, 9_000)))
    rows, options = layout(baskets)
    assert bag(bk.read(as_text(rows), threads=threads, **options)) == bag(baskets)


@pytest.mark.parametrize("n_items", [1, 63, 64, 65, 5_000])
def test_ids_follow_the_counts_and_rise_within_each_row(n_items):
    draw = np.random.default_rng(n_items)
    rows = [draw.integers(n_items, size=size).tolist() for size in draw.integers(12, size=30_000)]
    baskets = bk.read(rows, threads=3)
    tally = np.bincount([item for row in rows for item in set(row)])
    assert baskets.items == sorted(np.flatnonzero(tally), key=lambda item: (-tally[item], item))
    assert baskets.item_counts.tolist() == tally[baskets.items].tolist()
    assert sets(baskets) == list(map(set, rows))
    offsets, ids = baskets.rows
    assert set(np.flatnonzero(np.diff(ids.astype(int)) <= 0) + 1) <= set(offsets)


def test_the_order_of_the_lines_changes_nothing():
    lines = bk.datasets.shop(500).lines.with_columns(
        pl.when(pl.col("order") % 2 == 0)
        .then(pl.col("product").cast(str).str.to_uppercase())
        .otherwise(pl.col("product").cast(str))
        .alias("product"),
        price=pl.col("price") + pl.col("order") % 3,
        store=pl.col("quantity"),
    )
    options = {"price": "price", "category": "category", "context": "store"}
    first, second = (
        bk.read(io.StringIO(lines.sample(fraction=1, shuffle=True, seed=n).write_csv()), **options)
        for n in (1, 2)
    )
    assert first.items == second.items
    assert all(map(np.array_equal, first.rows, second.rows))
    for part in ("ids", "prices", "categories", "context"):
        assert getattr(first, part).equals(getattr(second, part))
