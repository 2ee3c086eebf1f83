"""A catalogue, which gives names, categories and prices to the items."""

import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.model.items import fold_keys
from basketry.options.reading import ReadOptions
from basketry.reading.cleaning import commonest, merge_spellings
from basketry.reading.column_names import find_column, match_column
from basketry.reading.columns import Column
from basketry.reading.sample import Profile, Sample, mostly
from basketry.reading.sources.opening import open_source
from basketry.reading.values import as_labels, require_numbers
from basketry.reading.vocabulary import is_id_name

_NAME = re.compile(r"(?i)name|title|label|desc")


class Listing(NamedTuple):
    """What the catalogue says of each of some items; null where it does not list one."""

    names: pl.Series | None
    levels: pl.Series | None
    categories: pl.Series | None
    prices: pl.Series | None
    picks: tuple[str, ...]
    paths: tuple[Path, ...]
    notes: tuple[str, ...]


def look_up(
    items: pl.Series, options: ReadOptions, own: list[str], folds: bool, job: Job
) -> Listing:
    """Find `items` in the catalogue. The data has the columns `own`, which are not sought here."""
    with ExitStack() as stack:
        reading = ReadOptions(layout="table", header=True, encoding=options.encoding)
        grid = open_source(_as_table(options.catalog), reading, stack)
        sample, origin = grid.sample, grid.origin
        flat = [name for name in sample.names if name not in sample.list_columns]
        columns = grid.scan(flat, None, job).columns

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
    picks = _pick_columns(sample, key, options, own)

    def fetch(role: str) -> pl.Series | None:
        if (name := picks.get(role)) is None:
            return None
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
        fetch("name"),
        fetch("level"),
        fetch("category"),
        fetch("price"),
        (
            f"{origin.name}, by {key}"
            + "".join(f", {role} from {name}" for role, name in picks.items()),
        ),
        origin.paths,
        tuple(notes),
    )


def _as_table(catalog: Any) -> Any:
    """Turn a dict of names for codes, or of categories for items, into two columns."""
    if not isinstance(catalog, Mapping) or not all(isinstance(v, str) for v in catalog.values()):
        return catalog
    is_distinct = len(set(catalog.values())) == len(catalog)
    is_names = is_distinct and all(re.search(r"\d", str(key)) for key in catalog)
    return {"item": list(catalog), "name" if is_names else "category": list(catalog.values())}


def _pick_columns(sample: Sample, key: str, options: ReadOptions, own: list[str]) -> dict[str, str]:
    def given(name: str | None) -> str | None:
        if name is None or name in own:
            return None
        return find_column(name, sample.names, " in the catalogue")

    is_plain_level = options.level == "category" and not match_column("category", sample.names)
    picks = {"category": given(options.category), "price": given(options.price)}
    picks["level"] = None if is_plain_level else given(options.level)
    free = [
        c for c in sample.apart_from({key, *picks.values()}) if c.distinct and c.role != "price"
    ]
    name = _name_column(sample[key], free)
    picks["name"] = name.name if name else None
    if picks["level"]:
        # Only a level to the right of the one that is mined can be coarser.
        free = [c for c in free if sample.names.index(c.name) > sample.names.index(picks["level"])]
    groups = [c for c in free if c.role == "category"] or [
        c for c in free if c.is_words and c is not name and c.role != "item"
    ]
    if options.category is None and groups:
        picks["category"] = groups[0].name
    if is_plain_level and options.level not in own:
        picks["level"] = picks["category"] or given(options.level)
    return {role: name for role, name in picks.items() if name}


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
