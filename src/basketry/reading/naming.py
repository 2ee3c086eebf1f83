"""From the names in the data to the labels of the items."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.reading.catalog import Listing, look_up
from basketry.reading.cleaning import match_names, merge_spellings
from basketry.reading.columns import Column
from basketry.reading.options import Options
from basketry.reading.values import as_labels

_NULL_WORDS = ["NA", "N/A", "NULL", "NaN", "#N/A", "\\N", "NONE", "None", "null"]


@dataclass(frozen=True)
class Naming:
    """The label of each entry, which is null for one that is blank or excluded."""

    items: Column
    n_blank: int
    n_excluded: int
    spellings: dict[str, str]
    notes: tuple[str, ...]
    listing: Listing | None = None


def name_items(
    items: Column, level: Column | None, options: Options, own: list[str], is_text: bool, job: Job
) -> Naming:
    """Clean the names, look them up, and leave out the excluded.

    With `level`, which has a cell for each entry, that cell then stands in for the item.
    """
    items = as_labels(items)
    counts = items.counts()
    names = items.values if counts.all() else items.values.set(pl.Series(counts == 0), None)
    labels, spellings = _clean(names, counts, is_text, options)
    known_as, notes, listing = [labels], list[str](), None
    folds = is_text and not options.keep_case
    if options.catalog is not None:
        listing = look_up(labels, options, own, folds, job)
        notes += listing.notes
        if listing.names is not None:
            known_as.append(listing.names)
            labels = _tell_apart(labels.cast(pl.String), listing.names)
        if listing.levels is not None:
            labels = listing.levels.fill_null(labels.cast(pl.String))
            known_as.append(labels)
    n_blank, n_excluded = _total(counts, labels.is_null()), 0
    if level is not None:
        level = as_labels(level)
        level = level.holding(_clean(level.values, level.counts(), is_text, options)[0])
        known_as.append(level.values)
    if options.exclude:
        every = pl.concat([each.cast(pl.String) for each in known_as])
        flags, unused = match_names(every, options.exclude, keep_case=not folds)
        notes += [f"No item matches {pattern!r}, so it excludes nothing." for pattern in unused]
        n_own = len(every) - (0 if level is None else len(level.values))
        is_excluded = pl.Series(
            np.logical_or.reduce(flags[:n_own].to_numpy().reshape(-1, len(labels)))
        )
        n_excluded, labels = _total(counts, is_excluded), labels.set(is_excluded, None)
    items = items.holding(labels)
    if level is not None:
        codes = np.where(items.flags(labels.is_null()), np.uint32(len(level.values)), level.codes)
        items = Column(codes, level.values.extend_constant(None, 1))
        counts = items.counts()[:-1]
        n_blank += _total(counts, level.values.is_null())
        if options.exclude:
            n_excluded += _total(counts, flags[n_own:])
            items = items.holding(level.values.set(flags[n_own:], None).extend_constant(None, 1))
    if (
        is_text
        and items.values.dtype == pl.String
        and (word := next((word for word in _NULL_WORDS if (items.values == word).any()), None))
    ):
        notes.append(f"{word!r} is read as an item. If it means none, give exclude={word!r}.")
    return Naming(items, n_blank, n_excluded, spellings, tuple(notes), listing)


def _clean(
    names: pl.Series, counts: Longs, is_text: bool, options: Options
) -> tuple[pl.Series, dict[str, str]]:
    if not is_text or names.dtype != pl.String:
        return names, {}
    labels = merge_spellings(names, counts, keep_case=options.keep_case)
    if labels is names:
        return labels, {}
    changes = pl.DataFrame({"name": names, "label": labels}).filter(names != labels)
    return labels, dict(sorted(changes.iter_rows()))


def _tell_apart(ids: pl.Series, names: pl.Series) -> pl.Series:
    """Name each item, adding its id where two would have the same name."""
    name = pl.col("name").fill_null(pl.col("id"))
    is_shared = (pl.col("id").n_unique().over(name) > 1) & pl.col("name").is_not_null()
    label = pl.when(is_shared).then(pl.format("{} ({})", "name", "id")).otherwise(name)
    return pl.DataFrame({"id": ids, "name": names}).select(label).to_series()


def _total(counts: Longs, flags: pl.Series) -> int:
    return int(counts[flags.to_numpy()].sum())
