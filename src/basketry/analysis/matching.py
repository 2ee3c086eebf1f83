"""Finding the items of rules among the items of other baskets."""

import numpy as np
import polars as pl

from basketry.kernels.arrays import Ids, Sets, offsets_of
from basketry.model.items import fold_keys
from basketry.reading.cleaning import trim


def match_labels(names: pl.Series, labels: pl.Series) -> Ids:
    """Return the position in `labels` of each name, or `len(labels)` if it has none.

    Both hold distinct values, which are compared as text. Those left over are matched whatever
    their letter case and padding, where that leaves no choice.

    >>> match_labels(pl.Series(["7", "TEA", "jam"]), pl.Series(["tea", "7"])).tolist()
    [1, 0, 2]
    """
    sought, known = (
        pl.DataFrame({"key": each.cast(pl.String)}).with_row_index(place)
        for each, place in ((names, "name"), (labels, "label"))
    )
    found = np.full(len(names), len(labels), np.uint32)
    exact = sought.join(known, on="key")
    found[exact["name"]] = exact["label"]
    if exact.height < min(len(names), len(labels)):
        rests = (each.join(exact, on="key", how="anti") for each in (sought, known))
        sought, known = (
            rest.with_columns(fold_keys(trim(rest["key"]))).unique("key", keep="none")
            for rest in rests
        )
        loose = sought.join(known, on="key")
        found[loose["name"]] = loose["label"]
    return found


def number_sides(rules: pl.DataFrame, labels: pl.Series) -> tuple[Sets, Sets, pl.Series]:
    """Return both sides of each rule as positions in `labels`, and the items that are not there.

    Those items are numbered on from the last label.
    """
    sides = [rules["antecedent"], rules["consequent"]]
    entries = [side.explode(empty_as_null=False) for side in sides]
    names = pl.concat(entries).unique().sort()
    item_ids = match_labels(names, labels)
    is_absent = item_ids == len(labels)
    item_ids[is_absent] += np.arange(np.count_nonzero(is_absent), dtype=np.uint32)
    codes = names.to_physical().to_numpy()

    def as_sets(side: pl.Series, items: pl.Series) -> Sets:
        sizes = side.list.len().to_numpy()
        keys = np.repeat(np.arange(len(side)) << 32, sizes)
        keys += item_ids[np.searchsorted(codes, items.to_physical().to_numpy())]
        return Sets(offsets_of(sizes), np.sort(keys).astype(np.uint32))

    left, right = map(as_sets, sides, entries)
    return left, right, names.filter(is_absent)
