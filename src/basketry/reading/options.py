"""The options of `read`, checked once."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import polars as pl

from basketry.errors import BasketryError, UnknownColumnError

LAYOUTS = ("long", "lines", "lists", "onehot", "table")
SEPARATOR_NAMES = {
    "comma": ",",
    "tab": "\t",
    "\\t": "\t",
    "semicolon": ";",
    "bar": "|",
    "space": " ",
}

Expression = str | pl.Expr
Pattern = str | int | re.Pattern[str]
_NAMES_SHOWN = 20


@dataclass(frozen=True, kw_only=True)
class Options:
    """What the user asked for. `read` describes each field."""

    layout: str | None = None
    basket: tuple[str, ...] = ()
    item: str | None = None
    quantity: str | Literal[False] | None = None
    weight: str | None = None
    exclude: tuple[Pattern, ...] = ()
    where: tuple[Expression, ...] = ()
    derive: tuple[tuple[str, Expression], ...] = ()
    columns: tuple[str, ...] = ()
    bins: Any = None
    price: str | None = None
    category: str | None = None
    catalog: Any = None
    level: str | None = None
    context: tuple[str, ...] = ()
    keep_case: bool = False
    separator: str | None = None
    item_separator: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    encoding: str | None = None
    sheet: str | int | None = None

    @property
    def roles(self) -> dict[str, str]:
        """The columns that were given a role other than holding items, with that role."""
        single = {"weight": self.weight, "price": self.price, "category": self.category}
        return {
            **dict.fromkeys(self.context, "context"),
            **{name: role for role, name in single.items() if name},
            **dict.fromkeys(self.basket, "basket"),
        }

    def with_names(self, names: Sequence[str]) -> "Options":
        """Return the options with each column spelled as it is in `names`."""

        def one(name: str | None, *, is_in_catalog: bool = False) -> str | None:
            if name is None or (is_in_catalog and self.catalog is not None):
                return name and (match_column(name, names) or name)
            return find_column(name, names)

        def several(wanted: tuple[str, ...]) -> tuple[str, ...]:
            parts = [[name] if match_column(name, names) else name.split(",") for name in wanted]
            return tuple(dict.fromkeys(find_column(n, names) for part in parts for n in part))

        is_off = str(self.quantity).lower() in ("false", "none") and self.quantity not in names
        return replace(
            self,
            basket=several(self.basket),
            context=several(self.context),
            columns=several(self.columns),
            item=one(self.item),
            quantity=False if self.quantity is not None and is_off else one(self.quantity or None),
            weight=one(self.weight),
            price=one(self.price, is_in_catalog=True),
            category=one(self.category, is_in_catalog=True),
            level=self.level and (match_column(self.level, names) or self.level),
        )


def check_options(**given: Any) -> Options:
    """Bring the keywords of `read` into one form, and refuse those that make no sense."""
    options = {name: value for name, value in given.items() if value is not None}
    if options.get("layout", "long") not in LAYOUTS:
        raise BasketryError(f"layout must be one of {', '.join(LAYOUTS)}, got {given['layout']!r}.")
    for name in ("basket", "columns", "context"):
        options[name] = tuple(_column_name(name, value) for value in _as_tuple(given[name]))
    for name in ("item", "quantity", "weight", "price", "category", "level"):
        if name in options and (name, options[name] is False) != ("quantity", True):
            options[name] = _column_name(name, options[name])
    for name in {"separator", "item_separator"} & options.keys():
        options[name] = _check_separator(name, str(options[name]))
    if not (isinstance(skipped := options.get("skip_rows", 0), int) and skipped >= 0):
        raise BasketryError(f"skip_rows must be a whole number, 0 or more, got {skipped!r}.")
    try:
        if "encoding" in options:
            options["encoding"] = str(options["encoding"])
            "".encode(options["encoding"])
    except LookupError:
        raise BasketryError(
            f"There is no encoding called {given['encoding']!r}.",
            "Common ones are utf-8, cp1252 (Windows in the West), latin-1 and utf-16.",
        ) from None
    options |= {name: _as_tuple(given[name]) for name in ("exclude", "where")}
    options["derive"] = _definitions(given["derive"])
    return Options(**options)


def match_column(name: str, names: Sequence[str]) -> str | None:
    """Return the column called `name`, whatever its letter case, if there is one."""
    if name in names:
        return name
    return next((n for n in names if n.strip().casefold() == name.strip().casefold()), None)


def find_column(name: str, names: Sequence[str], where: str = "") -> str:
    """Return the column called `name`, or say which there are."""
    if (found := match_column(name, names)) is not None:
        return found
    close = difflib.get_close_matches(name, names, 1)
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    listed = f"The columns are {', '.join(names[:_NAMES_SHOWN])}{more}."
    raise UnknownColumnError(
        f"There is no column {name!r}{where}.",
        (f"Did you mean {close[0]!r}? " if close else "")
        + (listed if names else "There are none."),
        name,
        names,
    )


def _as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _column_name(option: str, value: Any) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise BasketryError(f"{option} takes the name of a column, got a {type(value).__name__}.")
    return str(value)


def _check_separator(option: str, value: str) -> str:
    separator = SEPARATOR_NAMES.get(value, value.strip() or value)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise BasketryError(
            f"{option} must be one ASCII character, got {value!r}.",
            "You can also write comma, tab, semicolon, bar or space.",
        )
    return separator


def _definitions(derive: Any) -> tuple[tuple[str, Expression], ...]:
    if isinstance(derive, Mapping):
        return tuple(derive.items())
    definitions: list[tuple[str, Expression]] = []
    for definition in _as_tuple(derive):
        if isinstance(definition, pl.Expr):
            definitions.append((definition.meta.output_name(), definition))
        elif parts := re.fullmatch(r"\s*([^:'\"]*[^:'\"\s])\s*:(?!:)(.+)", str(definition), re.S):
            definitions.append((parts[1], parts[2].strip()))
        else:
            raise BasketryError(
                f"derive takes a name, a colon and a condition, got {definition!r}.",
                'Write it like "busy: hires >= 300".',
            )
    return tuple(definitions)
