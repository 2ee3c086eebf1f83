"""A rule and its mirror image as one row."""

import polars as pl

from basketry.wording.text import format_rule


def fold_mirrors(rules: pl.DataFrame, limit: int) -> pl.DataFrame:
    """Return the first `limit` rows left once B → A is folded into an earlier A → B.

    Three columns are added: `rule`, in words; and `mirror` and `reverse`, the row number and the
    confidence of the rule that was folded in, if one was. Rules with different verdicts stay apart.
    """
    head = rules.head(2 * limit)
    verdicts = head["verdict"].to_list() if "verdict" in head.columns else [None] * head.height
    sides = (map(tuple, head[side].to_list()) for side in ("antecedent", "consequent"))
    kept: dict[tuple[tuple[object, ...], tuple[object, ...], str | None], int] = {}
    mirrors: dict[int, int] = {}
    for row, (left, right, verdict) in enumerate(zip(*sides, verdicts, strict=True)):
        if (right, left, verdict) in kept:
            mirrors[kept[right, left, verdict]] = row
        elif len(kept) < limit:
            kept[left, right, verdict] = row
    words = [format_rule(*key[:2], both_ways=row in mirrors) for key, row in kept.items()]
    mirror_rows = pl.Series([mirrors.get(row) for row in kept.values()], dtype=pl.UInt32)
    return head[list(kept.values())].with_columns(
        rule=pl.Series(words, dtype=pl.String),
        mirror=mirror_rows,
        reverse=head["confidence"].gather(mirror_rows),
    )
