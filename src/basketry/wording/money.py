"""What a sum of money covers, and what it rests on."""

from datetime import date

import polars as pl

from basketry.errors import BasketryError
from basketry.messages import COLUMN, one_of, use
from basketry.options.mining import LARGEST_SHARE, VALUE
from basketry.wording.columns import MONEY
from basketry.wording.text import format_count, format_rule, format_share

#: Where this holds, one basket paid most of a row's revenue.
IS_LOPSIDED = (pl.col(LARGEST_SHARE) > 0.5) & (pl.col("count") > 1)
_NAMED = 3


def format_money(amount: float) -> str:
    """Write an amount, in whatever currency the data has."""
    return MONEY.show(amount)


def describe_period(period: tuple[date, date] | None, n_baskets: int) -> str:
    """Say which sales a sum covers.

    >>> describe_period((date(2025, 3, 1), date(2025, 3, 31)), 900)
    'from 2025-03-01 to 2025-03-31 (31 days)'
    >>> describe_period(None, 900)
    'over all 900 baskets'
    """
    if period is None:
        return f"over all {format_count(n_baskets, 'basket')}"
    first, last = period
    days = format_count((last - first).days + 1, "day")
    return f"on {first}" if first == last else f"from {first} to {last} ({days})"


def describe_values(table: pl.DataFrame, covered: str, n_partial: int = 0) -> tuple[str, ...]:
    """Return the notes on the excess values of rules or pairs, if the table has any.

    `covered` is the period, and `n_partial` counts the rows that lack some baskets' amounts.
    """
    if VALUE not in table.columns or not table.height:
        return ()
    noun, paid = ("pair", "both items") if "a" in table.columns else ("rule", "the right side")
    said = [
        f"Excess value is what was paid for {paid} in the baskets beyond chance, {covered}. "
        "It measures association, not what a promotion would earn."
    ]
    if n_blank := table[VALUE].null_count():
        said.append(f"It is blank where a price is missing ({format_count(n_blank, noun)}).")
    if n_partial:
        rows = format_count(n_partial, noun)
        said.append(f"It is too low for {rows}, where some lines have no amount.")
    return " ".join(said), *_describe_lopsided(table.filter(IS_LOPSIDED), noun)


def _describe_lopsided(rows: pl.DataFrame, noun: str) -> tuple[str, ...]:
    named = [
        f"{format_rule([row['a']], [row['b']], both_ways=True)} ({share})"
        if noun == "pair"
        else f"{format_rule(row['antecedent'], row['consequent'])} ({share})"
        for row in rows.head(_NAMED).rows(named=True)
        for share in [format_share(row[LARGEST_SHARE])]
    ]
    which = ", first" if rows.height > _NAMED else ""
    said = f"One order makes up most of the value of {format_count(rows.height, noun)}{which}: "
    return (f"{said}{'; '.join(named)}. See {LARGEST_SHARE}.",) if named else ()


def no_amounts() -> BasketryError:
    """Return the refusal to sort by value when the money paid is not known."""
    fact = "Sorting by value needs line totals or prices, and these baskets have none."
    return BasketryError(fact, "Give ", one_of([use(revenue=COLUMN), use(price=COLUMN)]), ".")
