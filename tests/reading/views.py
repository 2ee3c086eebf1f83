"""Baskets as plain Python values."""

from collections import Counter
from itertools import pairwise


def sets(baskets):
    ids, items = baskets.rows.item_ids.tolist(), baskets.items
    return [{items[i] for i in ids[start:stop]} for start, stop in pairwise(baskets.rows.offsets)]


def bag(baskets):
    """The baskets in no order."""
    return Counter(map(frozenset, baskets if isinstance(baskets, list) else sets(baskets)))


def counts(baskets):
    return dict(zip(baskets.items, baskets.item_counts.tolist(), strict=True))


def count(baskets, *items):
    return sum(set(items) <= basket for basket in sets(baskets))
