"""From the names in the data to the labels of the items."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.options.reading import Pattern, ReadOptions
from basketry.reading.catalog import Listing, look_up
from basketry.reading.cleaning import match_names, merge_spellings
from basketry.reading.columns import Column
from basketry.reading.values import as_labels

_NULL_WORDS = ["NA", "N/A", "NULL", "NaN", "#N/A", "\\N", "NONE", "None", "null", "-1"]


@dataclass(frozen=True)
class Naming:
    """The label of each entry, which is null for one that is blank or excluded."""

    items: Column
    n_blank: int
    n_excluded: int
    spellings: dict[str, str]
    #: The patterns of `exclude` that matched nothing.
    unmatched: list[Pattern]
    remarks: tuple[str, ...]
    listing: Listing | None

    @property
    def notes(self) -> list[str]:
        """What the user should know."""
        unmatched = [
            f"No item matches {each!r}, so it excludes nothing." for each in self.unmatched
        ]
        return [*unmatched, *self.remarks]


def name_items(
    items: Column, options: ReadOptions, is_text: bool, own: list[str], job: Job
) -> Naming:
    """Clean the names, look them up, and leave out the excluded. The data has the columns `own`."""
    items = as_labels(items)
    items = items.holding(items.values.cast(pl.String)) if is_text else items
    counts = items.counts()
    names = items.values if counts.all() else items.values.set(pl.Series(counts == 0), None)
    labels = clean_names(names, counts, options, is_text)
    changes = (
        ()
        if labels is names
        else pl.DataFrame([names, labels.alias("to")]).filter(names != labels).rows()
    )
    known_as, listing, folds = [labels], None, is_text and not options.keep_case
    if options.catalog is not None:
        listing = look_up(labels, options, own, folds, job)
        if listing.names is not None:
            known_as.append(listing.names)
            labels = _tell_apart(labels.cast(pl.String), listing.names)
        if listing.levels is not None:
            labels = listing.levels.fill_null(labels.cast(pl.String))
        known_as.append(labels)
    n_blank, n_excluded, unmatched = _total(counts, labels.is_null()), 0, list[Pattern]()
    if options.exclude:
        every = pl.concat([each.cast(pl.String) for each in known_as])
        flags, unmatched = match_names(every, options.exclude, keep_case=not folds)
        is_excluded = pl.Series(np.logical_or.reduce(np.split(flags.to_numpy(), len(known_as))))
        n_excluded, labels = _total(counts, is_excluded), labels.set(is_excluded, None)
    remarks = (*(listing.notes if listing else ()), *(_doubt_null_words(labels) if is_text else ()))
    spellings = dict(sorted(changes))
    return Naming(
        items.holding(labels), n_blank, n_excluded, spellings, unmatched, remarks, listing
    )


def name_levels(
    items: Naming, level: Column, options: ReadOptions, is_text: bool, job: Job
) -> Naming:
    """Put each entry's cell of `level` in the place of its item."""
    is_gone = items.items.flags(items.items.values.is_null())
    codes = np.where(is_gone, np.uint32(len(level.values)), level.codes)
    column = Column(codes, level.values.extend_constant(None, 1))
    levels = name_items(column, replace(options, catalog=None), is_text, [], job)
    return replace(
        levels,
        n_blank=levels.n_blank - items.n_excluded,
        n_excluded=levels.n_excluded + items.n_excluded,
        unmatched=[pattern for pattern in levels.unmatched if pattern in items.unmatched],
        listing=items.listing and items.listing._replace(categories=None, prices=None),
    )


def clean_names(names: pl.Series, counts: Longs, options: ReadOptions, is_text: bool) -> pl.Series:
    """Merge the spellings of names that a person may have typed. Leave others as they are."""
    is_typed = is_text and names.dtype == pl.String
    return merge_spellings(names, counts, keep_case=options.keep_case) if is_typed else names


def _doubt_null_words(labels: pl.Series) -> list[str]:
    found = set(labels.filter(labels.is_in(_NULL_WORDS))) if labels.dtype == pl.String else ()
    return [
        f"{word!r} is read as an item. If it means none, give exclude={word!r}."
        for word in _NULL_WORDS
        if word in found
    ]


def _tell_apart(ids: pl.Series, names: pl.Series) -> pl.Series:
    """Name each item, adding its id where two would have the same name."""
    name = pl.col("name").fill_null(pl.col("id"))
    is_shared = (pl.col("id").n_unique().over(name) > 1) & pl.col("name").is_not_null()
    label = pl.when(is_shared).then(pl.format("{} ({})", "name", "id")).otherwise(name)
    return pl.DataFrame({"id": ids, "name": names}).select(label).to_series()


def _total(counts: Longs, flags: pl.Series) -> int:
    return int(counts[flags.to_numpy()].sum())
