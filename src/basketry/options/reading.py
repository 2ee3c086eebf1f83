"""The options that say how to read baskets."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from basketry.errors import BasketryError
from basketry.options.checks import as_tuple, column_name, refusal, zero_or_more
from basketry.options.declaring import Converted, Options, Several, option
from basketry.options.inputs import Data, Expression, Label
from basketry.options.running import RunOptions

Layout = Literal["long", "lines", "lists", "onehot", "table"]
DateOrder = Literal["dmy", "mdy", "ymd"]
Pattern = Label | re.Pattern[str]
Definitions = tuple[tuple[str, Expression], ...]
SEPARATOR_NAMES = {
    "comma": ",",
    "tab": "\t",
    "\\t": "\t",
    "semicolon": ";",
    "bar": "|",
    "space": " ",
}


def is_off(column: object) -> bool:
    """Say whether an option for a column has been turned off, by False or "none"."""
    return str(column).lower() in ("false", "none")


def _column_or_off(name: str, value: Any) -> str | Literal[False]:
    return False if value is False else column_name(name, value)


def _plainly_named(text: str) -> Any:
    text += " Default: a column whose name clearly says so. `none` turns this off."
    return option(text, default=None, check=_column_or_off, metavar="COLUMN")


def _separator(name: str, value: Any) -> str:
    text = str(value)
    separator = SEPARATOR_NAMES.get(text, text.strip() or text)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        hint = "You can also write comma, tab, semicolon, bar or space."
        raise refusal(name, "one ASCII character", text, hint)
    return separator


def _encoding(name: str, value: Any) -> str:
    try:
        "".encode(str(value))
    except LookupError:
        raise BasketryError(
            f"There is no encoding called {value!r}.",
            "Common ones are utf-8, cp1252 (Windows in the West), latin-1 and utf-16.",
        ) from None
    return str(value)


def _definitions(name: str, value: Any) -> Definitions:
    if isinstance(value, Mapping):
        return tuple(value.items())
    return tuple(_definition(name, each) for each in as_tuple(value))


def _definition(name: str, value: Any) -> tuple[str, Expression]:
    if isinstance(value, tuple):
        return value
    if hasattr(value, "meta"):
        return value.meta.output_name(), value
    if parts := re.fullmatch(r"\s*([^:'\"]*[^:'\"\s])\s*:(?!:)(.+)", str(value), re.S):
        return parts[1], parts[2].strip()
    hint = 'Write it like "busy: hires >= 300".'
    raise refusal(name, "a name, a colon and a condition", value, hint)


class _FileFormat(Options):
    topic: ClassVar[str] = "File format"

    keep_case: bool = option(
        "In a text file or a workbook, treat names that differ in letter case as different.",
        default=False,
    )
    separator: str | None = option(
        "What separates the cells of a line: one character, `tab` or `space`.",
        default=None,
        check=_separator,
        metavar="CHAR",
    )
    item_separator: str | None = option(
        "What separates the items within one cell.", default=None, check=_separator, metavar="CHAR"
    )
    header: bool | None = option("Whether the first line names the columns.", default=None)
    skip_rows: int | None = option(
        "How many lines come before the table.", default=None, check=zero_or_more
    )
    encoding: str | None = option(
        "The encoding of text that is not UTF-8.", default=None, check=_encoding
    )
    query: str | None = option(
        "The query to run on a database. It is not needed if the database has only one table.",
        default=None,
        metavar="SQL",
    )
    date_order: DateOrder | None = option(
        "The order of day, month and year, if the dates are ambiguous.", default=None
    )
    sheet: str | int | None = option(
        "The sheet of a workbook to read: its name, its number from 1, or `all`.", default=None
    )


class _Attributes(Options):
    topic: ClassVar[str] = "Tables of attributes"

    derive: Converted[
        Expression | Sequence[Expression] | Mapping[str, Expression] | None, Definitions
    ] = option(
        "A column to compute, such as `busy: hires >= 300`. It gives items in a table of "
        "attributes, and context in any other layout.",
        default=(),
        check=_definitions,
        metavar="NAME:SQL",
        repeats=True,
    )
    columns: Several[str] = option(
        "The columns to use, or the names for the columns of a matrix.",
        default=(),
        check=column_name,
        metavar="COLUMNS",
    )
    bins: int | str | Sequence[str] | Mapping[str, int | Sequence[float]] | None = option(
        "How many ranges to cut each numeric column into, or the cut points, as in `age=30,50`. "
        "Default: 4 ranges.",
        default=None,
        metavar="BINS",
        repeats=True,
    )


class _Columns(Options):
    topic: ClassVar[str] = "Reading"

    layout: Layout | None = option(
        "How the baskets are laid out. Default: detected from the data.", default=None
    )
    basket: Several[str] = option(
        "The column, or the combination of columns, that identifies the basket.",
        default=(),
        check=column_name,
    )
    item: str | None = option("The column that holds the items.", default=None, check=column_name)
    quantity: str | Literal[False] | None = option(
        "The column of quantities. Lines with 0 or less are left out; `none` keeps every line.",
        default=None,
        check=_column_or_off,
        metavar="COLUMN",
    )
    weight: str | None = option(
        "The column that says how many baskets a row stands for.", default=None, check=column_name
    )
    exclude: Several[Pattern] = option(
        "Items to leave out: names, or patterns such as `gift*`.", default=(), metavar="ITEM"
    )
    where: Several[Expression] = option(
        "A condition that rows must meet.", default=(), metavar="SQL"
    )
    name: Several[str] = option(
        "The column, or the combination of columns, that gives each item code a readable name.",
        default=(),
        check=column_name,
    )
    customer: str | Literal[False] | None = _plainly_named(
        "The column that identifies the customer."
    )
    time: str | Literal[False] | None = _plainly_named("The column of dates, or of numbered steps.")
    store: str | Literal[False] | None = _plainly_named("The column that identifies the store.")
    customers: Data | None = option(
        "A table with a row for each customer. `compare` can group baskets by its columns.",
        default=None,
        metavar="FILE",
    )
    price: str | None = option("The column of unit prices.", default=None, check=column_name)
    revenue: str | None = option("The column of line totals.", default=None, check=column_name)
    category: str | None = option("The column of categories.", default=None, check=column_name)
    catalog: Data | None = option(
        "A table with a row for each item, which gives its name and its categories.",
        default=None,
        metavar="FILE",
    )
    level: Several[str] = option(
        "The column of categories to mine in place of the items. Give several to mine those "
        "levels together; `item` stands for the items themselves.",
        default=(),
        check=column_name,
    )
    context: Several[str] = option(
        "Columns to keep for each basket, so that `compare` can group by them.",
        default=(),
        check=column_name,
    )


class ReadOptions(RunOptions, _FileFormat, _Attributes, _Columns):
    """The options of `read`."""

    @property
    def category_levels(self) -> tuple[str, ...]:
        """The levels other than the items themselves."""
        is_mixed = len(self.level) > 1
        return tuple(name for name in self.level if not (is_mixed and name.casefold() == "item"))

    @property
    def roles(self) -> dict[str, str]:
        """The columns that were given a role other than holding items, with that role."""
        single = {"weight": self.weight, "price": self.price, "category": self.category}
        for role in ("revenue", "customer", "time", "store"):
            single[role] = None if is_off(name := getattr(self, role)) else name
        return {
            **dict.fromkeys(self.context, "context"),
            **dict.fromkeys(self.name, "name"),
            **{name: role for role, name in single.items() if name},
            **dict.fromkeys(self.basket, "basket"),
        }
