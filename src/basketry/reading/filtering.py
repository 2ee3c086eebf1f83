"""The rows that are no purchase, or that the user did not ask for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.messages import Message, use
from basketry.model.baskets import MAX_BASKETS
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import plain_ids
from basketry.reading.expressions import Formula
from basketry.reading.grouping import filled_down
from basketry.reading.layouts.plan import Plan
from basketry.reading.sources.scan import Scan
from basketry.reading.values import (
    as_labels,
    refuse_rounded_codes,
    refuse_values,
    require_numbers,
    without_missing,
)
from basketry.reading.vocabulary import role_of


def filter_rows(
    scan: Scan,
    plan: Plan,
    conditions: Sequence[Formula],
    options: ReadOptions,
    is_text: bool,
    *,
    is_whole: bool = True,
) -> Scan:
    """Drop the rows that do not count, and turn keys into labels and amounts into numbers.

    If the scan is only a part of the input, blank keys are not filled from the line above, and the
    caller must run `check_conditions` on the whole.
    """
    if is_text:
        scan = without_headers(scan)
    typed = dict(scan.columns)
    for name in plan.basket:
        key = as_labels(typed[name])
        typed[name] = key.holding(without_missing(plain_ids(key.values))) if is_text else key
    if plan.quantity:
        hint = Message("Correct that cell, or take every line with ", use(quantity="none"), ".")
        typed[plan.quantity] = require_numbers(typed[plan.quantity], "quantity", hint)
    for role, money in (("price", options.price), ("revenue", options.revenue)):
        if money in typed:
            typed[money] = require_numbers(typed[money], role)
    if options.weight:
        weights = require_numbers(typed[options.weight], "weight")
        is_count = weights.values.is_between(0, MAX_BASKETS) & (weights.values % 1 == 0)
        refuse_values(weights, ~is_count.fill_null(False), "a whole number of baskets, 0 or more")
        typed[options.weight] = weights.holding(weights.values.cast(pl.Int64, strict=False))
    scan = replace(scan, columns=typed)
    if is_whole and may_fill_down(plan, is_text):
        scan = _filled_down(scan, plan.basket[0])
    n_meeting = [scan.n_rows]
    for condition in conditions:
        meets = condition.test(scan.columns, scan.n_rows, folds=is_text and not options.keep_case)
        scan = scan.drop(~meets.to_numpy(), "filtered")
        n_meeting.append(scan.n_rows)
    scan = replace(scan, n_meeting=tuple(n_meeting))
    if is_whole:
        check_conditions(conditions, n_meeting)
    for name in plan.basket:
        keys = scan.columns[name]
        scan = scan.drop(keys.flags(keys.values.is_null()), "without_basket")
        if is_text:
            refuse_rounded_codes(scan.columns[name], "Correct those cells")
    for column, fate in ((plan.quantity, "returns"), (options.weight, "weightless")):
        if column:
            amounts = scan.columns[column]
            scan = scan.drop(amounts.flags(amounts.values <= 0), fate)
    return scan


def check_conditions(conditions: Sequence[Formula], n_meeting: Sequence[int]) -> None:
    """Refuse the first condition that no row meets, going by the counts for the whole input."""
    for condition, (n_before, n_after) in zip(conditions, pairwise(n_meeting), strict=True):
        if n_before and not n_after:
            raise BasketryError(
                f"No row meets the condition {condition.text}.",
                "Text must be spelled as in the data, in the same letter case.",
            )


def may_fill_down(plan: Plan, is_text: bool) -> bool:
    """Say whether a line without a basket could belong to the one above, as under merged cells."""
    has_one_key = len(plan.basket) == 1 and role_of(plan.basket[0]) != "customer"
    return is_text and has_one_key and not plan.pool


def _filled_down(scan: Scan, name: str) -> Scan:
    keys = scan.columns[name]
    if (filled := filled_down(keys)) is None:
        return scan
    n_blank = np.count_nonzero(keys.flags(keys.values.is_null()))
    note = f"No {name} comes twice, so the {n_blank:,} lines without one belong to the one above."
    return replace(scan, columns=scan.columns | {name: filled}, notes=(note,))


def without_headers(scan: Scan) -> Scan:
    """Drop the headers in the middle of files that were joined end to end."""
    texts = {n: column for n, column in scan.columns.items() if column.values.dtype == pl.String}
    if len(texts) < 2 or not all((column.values == n).any() for n, column in texts.items()):
        return scan
    is_name = [column.flags(column.values == name) for name, column in texts.items()]
    scan = scan.drop(np.logical_and.reduce(is_name), "headings")
    # A value that is in no cell must not make a column of numbers look like text.
    return replace(scan, columns={name: column.pruned() for name, column in scan.columns.items()})
