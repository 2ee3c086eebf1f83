"""What was paid for each item of each basket."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.jobs import spans
from basketry.kernels.arrays import Floats, Ids, Sets
from basketry.kernels.order_lines import add_amounts
from basketry.messages import Message, use
from basketry.options.reading import ReadOptions
from basketry.reading.columns import Column
from basketry.reading.layouts.plan import Plan
from basketry.reading.naming import Naming
from basketry.reading.sources.scan import Scan

_LINES_AT_ONCE = 2**20
LINES_COMPARED = 200_000
_FEWEST_COMPARED = 3


class Payments(NamedTuple):
    """The cells that say what each line cost: its total, or else its unit price and quantity."""

    money: Column
    quantity: Column | None = None
    #: The quantities, if the column that was given as the price turned out to hold totals.
    units_in_price: Column | None = None
    notes: tuple[str, ...] = ()

    def per_line(self) -> Iterator[tuple[slice, Floats]]:
        """Yield the lines in blocks, with the cost of each line, or NaN where it is unknown."""
        money = self.money.values.cast(pl.Float64).to_numpy()
        units = self.quantity and self.quantity.values.fill_null(1).to_numpy()
        for lines in spans(len(self.money.codes), _LINES_AT_ONCE):
            paid = money[self.money.codes[lines]]
            if self.quantity and units is not None:
                paid *= units[self.quantity.codes[lines]]
            yield lines, paid

    def per_entry(self, rows: Sets, row_of: Ids, item_ids: Column) -> Floats:
        """Sum the lines of each entry of `rows`. An entry with a line of unknown cost gets NaN."""
        amounts = np.zeros(len(rows.item_ids))
        ids = item_ids.values.fill_null(2**32 - 1).to_numpy()
        for lines, paid in self.per_line():
            add_amounts(rows, row_of[lines], ids[item_ids.codes[lines]], paid, amounts)
        return amounts


def find_payments(scan: Scan, plan: Plan, naming: Naming, options: ReadOptions) -> Payments | None:
    """Find the columns that say what was paid, if the user has named a revenue or a price."""
    price, quantity = price_and_quantity(scan, plan, options)
    are_totals = bool(price and quantity and are_line_totals(price, quantity, naming.codes))
    return choose_payments(scan, plan, listed_prices(naming), options, are_totals=are_totals)


def price_and_quantity(
    scan: Scan, plan: Plan, options: ReadOptions
) -> tuple[Column | None, Column | None]:
    """Return the price and quantity columns of order lines, if they were read."""
    price = scan.columns.get(options.price or "") if not plan.pool else None
    return price, scan.columns[plan.quantity] if plan.quantity else None


def listed_prices(naming: Naming) -> Column | None:
    """Return the catalogue's price for each entry, if it has prices."""
    prices = naming.listing.prices if naming.listing else None
    return None if prices is None else naming.codes.holding(prices)


def choose_payments(
    scan: Scan, plan: Plan, listed: Column | None, options: ReadOptions, *, are_totals: bool
) -> Payments | None:
    """Do what `find_payments` does, once it is known whether the prices are the lines' totals."""
    price, quantity = price_and_quantity(scan, plan, options)
    if totals := (scan.columns[options.revenue] if options.revenue else are_totals and price):
        notes = describe_totals(options) if are_totals else ()
        return Payments(totals, None, quantity if are_totals else None, notes)
    price = price or listed
    return Payments(price, quantity) if price else None


def describe_totals(options: ReadOptions) -> tuple[str, ...]:
    """Return a note that the prices are read as line totals, unless a revenue was also named."""
    said = f"{options.price} grows with the quantity, so it is read as each line's total. "
    advice = Message(said, "To say so, give ", use(revenue=options.price), ".")
    return (advice,) if options.revenue is None else ()


def are_line_totals(prices: Column, quantities: Column, items: Column) -> bool:
    """Say whether "prices" grow with the quantity, as the totals of lines do.

    Each line of two units or more is set against what one unit of its item usually costs.
    """
    if not (quantities.values >= 2).any():
        return False
    step = max(1, len(items.codes) // LINES_COMPARED)
    named = {"price": prices, "quantity": quantities}
    lines = pl.DataFrame(
        {"item": items.codes[::step]}
        | {name: column.values.gather(column.codes[::step]) for name, column in named.items()}
    ).filter(pl.col("price") > 0)
    price, quantity = pl.col("price"), pl.col("quantity")
    unit = price.filter(quantity == 1).median().over("item")
    # Halfway, on a scale of ratios, between costing the same and costing `quantity` times as much.
    grows = (price / unit > quantity.sqrt()).filter(quantity >= 2).drop_nulls()
    n_compared, share = lines.select(n=grows.len(), share=grows.mean()).row(0)
    return bool(n_compared >= _FEWEST_COMPARED and share > 0.6)
