"""Offers that need no rule: best-sellers, and a customer's own usual items."""

import numpy as np
import polars as pl

from basketry.kernels.arrays import Ids, Ints, Longs, Sets, offsets_of
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.model.entries import entry_keys, places_in


def first_lacking(lists: Sets, list_of: Longs, held: Sets, top: int) -> Sets:
    """Give basket `i` of `held` the first `top` items of list `list_of[i]` that it lacks."""
    sizes = np.minimum(lists.sizes[list_of], top + held.sizes)
    offsets, owners = offsets_of(sizes), np.repeat(np.arange(held.n_sets), sizes)
    places = np.arange(len(owners)) - offsets[owners]
    listed = Sets(offsets, lists.item_ids[lists.offsets[list_of][owners] + places])
    lacking = listed.keep(~np.isin(entry_keys(*listed), entry_keys(*held), assume_unique=True))
    return lacking.keep(places_in(lacking) < top)


def best_sellers(seller_ids: Ids, held: Sets, top: int) -> Sets:
    """Offer each basket the first of `seller_ids` that it lacks."""
    one_list = Sets(np.array([0, len(seller_ids)]), seller_ids)
    return first_lacking(one_list, np.zeros(held.n_sets, np.int64), held, top)


class UsualItems:
    """Each customer's items, the most often bought first, followed by the best-sellers."""

    def __init__(self, baskets: Baskets, customers: Ints, longest: int) -> None:
        """List at least `longest` items for the customer of each basket that will get offers."""
        assert baskets.customers is not None
        known, self._list_of = np.unique(customers, return_inverse=True)
        sizes, n_filling = baskets.rows.sizes, min(longest, len(baskets.labels))
        bought = pl.DataFrame(
            {
                "customer": np.repeat(baskets.customers, sizes),
                "item_id": baskets.rows.item_ids,
                "count": np.repeat(baskets.copies, sizes),
            }
        ).filter(pl.col("customer") != UNKNOWN, pl.col("customer").is_in(known.tolist()))
        filling = pl.DataFrame({"customer": known}).join(
            pl.DataFrame({"item_id": np.arange(n_filling, dtype=np.uint32)}), how="cross"
        )
        ranked = (
            pl.concat([bought, filling], how="diagonal")
            .group_by("customer", "item_id")
            .sum()
            .sort("customer", -pl.col("count"), "item_id")
        )
        offsets = np.append(np.searchsorted(ranked["customer"].to_numpy(), known), ranked.height)
        self._lists = Sets(offsets, ranked["item_id"].to_numpy())

    def offer(self, held: Sets, top: int) -> Sets:
        """Offer each basket the usual items of its customer that it lacks."""
        return first_lacking(self._lists, self._list_of, held, top)
