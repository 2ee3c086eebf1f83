"""Tables beside the sales: the catalogue of items, and the table of customers."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Ints
from basketry.model.baskets import UNKNOWN
from basketry.model.items import fold_keys
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import commonest, merge_spellings
from basketry.reading.column_names import find_column, match_column
from basketry.reading.columns import Column
from basketry.reading.sample import Profile, Sample, mostly
from basketry.reading.sources.opening import open_source
from basketry.reading.sources.scan import Origin
from basketry.reading.values import as_labels, customer_labels, require_numbers
from basketry.reading.vocabulary import is_id_name, role_of

_NAME = re.compile(r"(?i)name|title|label|desc")
_NO_CATEGORY = re.compile(
    r"(?i)size|colou?r|unit|brand|supplier|vendor|manufacturer|status|url|note"
)


class Listing(NamedTuple):
    """What the catalogue says of each of some items; null where it does not list one."""

    #: The parts that make up each name.
    names: list[pl.Series]
    #: By the name that the level was asked for with.
    levels: dict[str, pl.Series]
    categories: pl.Series | None
    prices: pl.Series | None
    picks: tuple[str, ...]
    paths: tuple[Path, ...]
    notes: tuple[str, ...]


def look_up(
    items: pl.Series, options: ReadOptions, own: list[str], folds: bool, job: Job
) -> Listing:
    """Find `items` in the catalogue.

    The columns in `own` come from the sales, so they are not looked for in the catalogue.
    """
    origin, sample, columns = _read_table(_as_table(options.catalog), options, job)

    def as_keys(labels: pl.Series) -> pl.Series:
        return fold_keys(labels.cast(pl.String)) if folds else labels.cast(pl.String)

    def as_text(column: Column) -> pl.Series:
        column = as_labels(column)
        text = column.values.cast(pl.String)
        keep_case = options.keep_case or not origin.is_text
        return column.holding(merge_spellings(text, column.counts(), keep_case=keep_case)).cells()

    wanted = as_keys(items)
    keys = {name: as_keys(as_labels(column).cells()) for name, column in columns.items()}
    n_found = {
        name: wanted.drop_nulls().unique().is_in(each.implode()).sum()
        for name, each in keys.items()
    }
    key = max(keys, key=lambda name: (n_found[name] > 0 and name in own, n_found[name]))
    if not n_found[key]:
        raise BasketryError(
            f"The catalogue {origin.name} lists none of the items.",
            "One of its columns must hold the items as the data has them, under a header.",
        )
    picks = _pick_columns(sample, columns, key, options, own)

    def fetch(role: str) -> pl.Series | None:
        return fetch_column(picks[role][0], role) if role in picks else None

    def fetch_column(name: str, role: str) -> pl.Series:
        cells = (
            require_numbers(columns[name], "price").cells()
            if role == "price"
            else as_text(columns[name])
        )
        best = commonest(
            pl.DataFrame({"key": keys[key], "value": cells, "count": 1}), "key", "value"
        )
        return wanted.replace_strict(
            best["key"], best["value"], default=None, return_dtype=cells.dtype
        )

    missing = items.filter(~wanted.is_in(keys[key].implode())).unique().sort()
    notes = (
        [f"Items not in the catalogue: {len(missing):,}, such as {missing[0]!r}."]
        if len(missing)
        else []
    )
    return Listing(
        [fetch_column(name, "name") for name in picks.get("name", ())],
        {
            level: fetch_column(name, "level")
            for level, name in zip(
                _listed_levels(options, own), picks.get("level", ()), strict=True
            )
        },
        fetch("category"),
        fetch("price"),
        (
            f"{origin.name}, by {key}"
            + "".join(f", {role} from {' + '.join(names)}" for role, names in picks.items()),
        ),
        origin.paths,
        tuple(notes),
    )


class CustomerTable(NamedTuple):
    """A table with a row for each customer."""

    name: str
    paths: tuple[Path, ...]
    columns: dict[str, Column]
    #: The columns that the user asked for as context.
    asked: tuple[str, ...]

    @classmethod
    def open(cls, options: ReadOptions, job: Job) -> "CustomerTable":
        """Read the table that the options name."""
        origin, _, columns = _read_table(options.customers, options, job)
        asked = (match_column(name, list(columns)) for name in options.context)
        return cls(origin.name, origin.paths, columns, tuple(filter(None, asked)))

    @property
    def names(self) -> list[str]:
        """The names of the columns."""
        return list(self.columns)

    def describe(self, ids: pl.Series, customers: Ints) -> tuple[dict[str, pl.Series], list[str]]:
        """Return the table's columns for each basket.

        Each basket's customer is given as a position in `ids`.
        """
        ids = ids.cast(pl.String)
        keys = {n: customer_labels(c).cells().cast(pl.String) for n, c in self.columns.items()}
        n_found = {name: int(ids.is_in(each.implode()).sum()) for name, each in keys.items()}
        # A count or an age may well match a few ids, so the name of the column comes first.
        key = max(keys, key=lambda n: (n_found[n] > 0 and role_of(n) == "customer", n_found[n]))
        if not n_found[key]:
            raise BasketryError(
                f"The table {self.name} lists none of the customers.",
                "One of its columns must hold their ids as the sales have them, under a header.",
            )
        names = self.asked or [name for name in self.columns if name != key]
        cells = [
            keys[key].alias(key),
            *(self.columns[name].cells() for name in names if name != key),
        ]
        listed = pl.DataFrame(cells).drop_nulls(key).unique()
        if listed[key].is_duplicated().any():
            raise BasketryError(
                f"The table {self.name} has rows that differ for the same {key}.",
                "Keep one row for each customer.",
            )
        found = ids.to_frame(key).join(listed, on=key, how="left", maintain_order="left")
        rows = pl.Series(np.asarray(customers, np.int64)).replace(UNKNOWN, None)
        n_missing = len(ids) - n_found[key]
        notes = [f"Customers not in {self.name}: {n_missing:,} of {len(ids):,}."] * bool(n_missing)
        return {name: found[name].gather(rows) for name in names}, notes


def _read_table(
    table: Any, options: ReadOptions, job: Job
) -> tuple[Origin, Sample, dict[str, Column]]:
    with ExitStack() as stack:
        reading = ReadOptions(layout="table", header=True, encoding=options.encoding)
        opened = open_source(table, reading, stack)
        flat = [name for name in opened.sample.names if name not in opened.sample.list_columns]
        return opened.origin, opened.sample, opened.scan(flat, None, job).columns


def _as_table(catalog: Any) -> Any:
    """Turn a dict of names for codes, or of categories for items, into two columns."""
    if not isinstance(catalog, Mapping) or not all(isinstance(v, str) for v in catalog.values()):
        return catalog
    is_distinct = len(set(catalog.values())) == len(catalog)
    is_names = is_distinct and all(re.search(r"\d", str(key)) for key in catalog)
    return {"item": list(catalog), "name" if is_names else "category": list(catalog.values())}


def _pick_columns(
    sample: Sample, columns: dict[str, Column], key: str, options: ReadOptions, own: list[str]
) -> dict[str, tuple[str, ...]]:
    """Return the catalogue's columns by their role."""

    def given(name: str | None) -> str | None:
        if name is None or name in own:
            return None
        return find_column(name, sample.names, " in the catalogue")

    asked = _listed_levels(options, own)
    # The level `category` is whichever column holds the categories, unless one has that name.
    has_no_such = not match_column("category", sample.names)
    levels = [None if name == "category" and has_no_such else given(name) for name in asked]
    picks = {"category": given(options.category), "price": given(options.price)}
    names = tuple(filter(None, map(given, options.name)))
    taken = {key, *names, *picks.values(), *levels}
    free = [c for c in sample.apart_from(taken) if c.distinct and c.role != "price"]
    if not options.name and (name := _name_column(sample[key], free)):
        names = (name.name,)
    groups = [c for c in free if c.role == "category"] or [
        c for c in free if c.name not in names and _could_be_category(c)
    ]
    if len(options.level) > 1 and None not in levels:
        groups = []
    elif len(levels) == 1 and levels[0]:
        groups = [c for c in groups if _is_coarser(columns[c.name], columns[levels[0]])]
    if options.category is None and groups:
        picks["category"] = groups[0].name
    found = tuple(
        filter(None, (level or picks["category"] or given("category") for level in levels))
    )
    by_role = {role: (name,) for role, name in picks.items() if name}
    return by_role | {role: each for role, each in (("level", found), ("name", names)) if each}


def _listed_levels(options: ReadOptions, own: list[str]) -> list[str]:
    """Return the levels that the data has no column for."""
    in_data = [*own, *(["category"] if options.category in own else [])]
    return [name for name in options.category_levels if name not in in_data]


def _could_be_category(column: Profile) -> bool:
    is_measure = mostly((cell[0].isdigit() for cell in column.filled), 0.5)
    is_otherwise = column.role == "item" or _NO_CATEGORY.search(column.name)
    return column.is_words and not is_measure and not is_otherwise


def _is_coarser(column: Column, level: Column) -> bool:
    """Say whether a column puts the categories of a level into fewer, larger ones."""
    rows = pl.DataFrame({"level": level.cells(), "group": column.cells()}).drop_nulls()
    agreeing = rows.group_by("level", "group").len().group_by("level").agg(pl.max("len"))["len"]
    return rows["group"].n_unique() < len(agreeing) and agreeing.sum() >= 0.8 * len(rows)


def _name_column(key: Profile, free: list[Profile]) -> Profile | None:
    """Return the column of names, if the key is a code and not a name itself."""
    is_code = (
        is_id_name(key.name)
        or re.search("(?i)sku|code", key.name)
        or mostly(re.search(r"\d", cell) for cell in key.filled)
    )
    words = [column for column in free if column.is_words and column.role != "category"]
    named = [column for column in words if _NAME.search(column.name) or column.role == "item"]
    is_telling = len(free) > 1 or len(key.filled) > 5
    unique = [column for column in words[:1] if column.is_unique and is_telling]
    is_plainly_named = [column for column in named if column.name.casefold() == "name"]
    return next(iter(named + unique if is_code else is_plainly_named), None)
