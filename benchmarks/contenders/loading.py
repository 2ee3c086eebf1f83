"""Reading a file into the lists that the peers take, as fast as plain code can."""

import gzip
from collections.abc import Callable
from importlib import import_module
from itertools import pairwise

from benchmarks.plan import Data

Lists = list[list[str]]


def loader(data: Data) -> Callable[[], Lists]:
    """Return the call that reads `data`, with its imports done."""
    if "item" not in data.options:
        return lambda: _lines(data)
    import_module("polars")
    return lambda: _order_lines(data)


def _lines(data: Data) -> Lists:
    content = data.path.read_bytes()
    text = (gzip.decompress(content) if data.path.suffix == ".gz" else content).decode()
    return [line.split(data.separator) for line in text.splitlines()]


def _order_lines(data: Data) -> Lists:
    import numpy as np
    import polars as pl

    basket, item = data.options["basket"], data.options["item"]
    lines = pl.scan_csv(data.path, schema_overrides={item: pl.String}, infer_schema_length=1000)
    if "quantity" in data.options:
        lines = lines.filter(pl.col(data.options["quantity"]) > 0)
    name = pl.col(item).str.to_uppercase() if data.mixed_case else pl.col(item)
    lists = (
        lines.select(basket, name.cast(pl.Categorical)).group_by(basket).agg(item).collect()[item]
    )
    items = lists.explode(empty_as_null=False)
    # With one string object for each name, the lists are made and hashed far sooner.
    distinct = items.unique()
    labels = np.empty(distinct.to_physical().max() + 1, object)
    labels[distinct.to_physical().to_numpy()] = distinct.to_list()
    flat = labels[items.to_physical().to_numpy()].tolist()
    return [flat[start:end] for start, end in pairwise([0, *lists.list.len().cum_sum()])]
