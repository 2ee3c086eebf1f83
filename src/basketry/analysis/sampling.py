"""Which rules to show when there is no room for all."""

import numpy as np
import polars as pl

from basketry.kernels.arrays import Longs
from basketry.mining.tables import best_first
from basketry.options.mining import VERDICTS

#: The verdicts of links that are real in the data, but come from something other than the items.
CONFOUNDED = ("few_customers", "season", "store")

_SHARE_FOR_EACH_VERDICT = 0.08
#: A rule whose adjusted lift is above this is only doubtful, and is not called misleading.
_LITTLE_LIFT = 1.15


def representative_rows(rules: pl.DataFrame, limit: int) -> Longs:
    """Return up to `limit` row numbers: the best rules, and some of each verdict.

    Any prefix of the answer is as good a choice for a smaller limit, so it is not in table order.
    """
    rows = np.arange(min(limit, rules.height))
    if "verdict" not in rules.columns:
        return rows
    # Each lane is a list of rows with its pace: how many it adds for each row of the first lane.
    lanes = [(rows, 1.0), (rows_with(rules, VERDICTS[0])[: limit // 2], 0.5)]
    some = int(limit * _SHARE_FOR_EACH_VERDICT) + 1
    for verdict in VERDICTS[1:]:
        is_tempting = verdict == "no_lift"
        lane = most_misleading(rules, verdict, some) if is_tempting else rows_with(rules, verdict)
        lanes.append((lane[:some], _SHARE_FOR_EACH_VERDICT))
    rows = np.concatenate([lane for lane, _ in lanes])
    turns = np.concatenate([np.arange(len(lane)) / pace for lane, pace in lanes])
    return first_of_each(rows[np.lexsort((rows, turns))])[:limit]


def most_misleading(rules: pl.DataFrame, verdict: str, limit: int) -> Longs:
    """Return the row numbers of the rules of one verdict that look best at first sight."""
    has_verdict = pl.col("verdict") == verdict
    if verdict == "basket_size":
        has_verdict &= pl.col("adjusted_lift") < _LITTLE_LIFT
    if verdict == "unproven":
        # Where a confirmed rule has the same right side, this one may be that link with extras.
        right = pl.col("consequent").list.first().to_physical()
        has_verdict &= ~right.is_in(right.filter(pl.col("verdict") == "confirmed").implode())
    # A high confidence looks better on many baskets. But an unproven rule is shown as an example
    # of too few baskets, so there the fewest come first.
    doubt = (-1 if verdict == "unproven" else 1) / pl.col("antecedent_count").sqrt()
    score = pl.col("confidence") - doubt
    if verdict in CONFOUNDED:
        score = (pl.col("count") - pl.col("expected")) * (pl.col("confidence") - pl.col("baseline"))
    found = rules.lazy().with_row_index("row").filter(has_verdict).select("row", score=score)
    rows, scores = (column.to_numpy() for column in found.collect())
    return rows[highest(scores, limit)].astype(np.int64)


def rows_with(rules: pl.DataFrame, verdict: str) -> Longs:
    """Return the row numbers of the rules that have a verdict."""
    return (rules["verdict"] == verdict).arg_true().to_numpy().astype(np.int64)


def highest(scores: np.ndarray, limit: int) -> Longs:
    """Return the positions of the `limit` highest scores, best first, with ties in their order.

    >>> highest(np.array([1, 5, np.nan, 5, 3]), 3).tolist()
    [1, 3, 4]
    """
    known = np.flatnonzero(~np.isnan(scores))
    if len(known) > limit:
        known = np.flatnonzero(scores >= np.partition(scores[known], -limit)[-limit])
    return known[best_first(scores[known].astype(np.float64))[:limit]]


def first_of_each(rows: Longs) -> Longs:
    """Return the rows without their repeats, in the same order."""
    return pl.Series(rows).unique(maintain_order=True).to_numpy()
