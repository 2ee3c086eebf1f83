"""Which rules to show when there is no room for all."""

import polars as pl

from basketry.options.mining import VERDICTS

_SHARE_FOR_EACH_VERDICT = 0.08
#: Above this, allowing for basket size leaves enough lift that a rule is doubtful, not misleading.
_LITTLE_LIFT = 1.15


def representative_rows(rules: pl.DataFrame, limit: int) -> pl.Series:
    """Return up to `limit` row numbers: the best rules, and some of each verdict.

    Any prefix of the answer is as good a choice for a smaller limit, so it is not in table order.
    """
    rows = pl.int_range(min(limit, rules.height), dtype=pl.UInt32, eager=True)
    if "verdict" not in rules.columns:
        return rows
    share = _SHARE_FOR_EACH_VERDICT
    lanes = [(rows, 1.0)] + [
        (
            most_misleading(rules, verdict, int(limit * share) + 1)
            if verdict == "no_lift"
            else (rules["verdict"] == verdict).arg_true().head(int(limit * share) + 1),
            share,
        )
        for verdict in VERDICTS[1:]
    ]
    lanes.append(((rules["verdict"] == VERDICTS[0]).arg_true().head(limit // 2), 0.5))
    turns = pl.concat(
        lane.to_frame("row").with_columns(turn=pl.int_range(pl.len()) / pace)
        for lane, pace in lanes
    )
    return turns.sort("turn", "row")["row"].unique(maintain_order=True).head(limit)


def most_misleading(rules: pl.DataFrame, verdict: str, limit: int) -> pl.Series:
    """Return the row numbers of the rules of one verdict whose confidence is most tempting."""
    has_verdict = pl.col("verdict") == verdict
    if verdict == "basket_size":
        has_verdict &= pl.col("adjusted_lift") < _LITTLE_LIFT
    if verdict == "unproven":
        # Where a confirmed rule has the same right side, this one may be that link with extras.
        sure = pl.col("consequent").list.first().filter(pl.col("verdict") == "confirmed")
        has_verdict &= ~pl.col("consequent").list.first().is_in(sure.implode())
    # A high confidence tempts more on many baskets, unless few baskets are the very fault.
    doubt = (-1 if verdict == "unproven" else 1) / pl.col("antecedent_count").sqrt()
    return (
        rules.lazy()
        .with_row_index("row")
        .filter(has_verdict)
        .select("row", score=doubt - pl.col("confidence"))
        .sort("score", "row")
        .head(limit)
        .collect()["row"]
    )
