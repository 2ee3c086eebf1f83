"""From the names in the data to the labels of the items."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Longs
from basketry.messages import Message, use
from basketry.model.categories import UNCATEGORISED
from basketry.model.items import ItemIndex
from basketry.model.labels import Labels
from basketry.options.reading import Pattern, ReadOptions
from basketry.reading.catalog import Listing, look_up
from basketry.reading.cleaning import commonest, merge_spellings, trim, words_among
from basketry.reading.columns import Column
from basketry.reading.values import as_labels

_NULL_WORDS = ["NA", "N/A", "NULL", "NaN", "nan", "#N/A", "\\N", "NONE", "None", "null", "-1"]


@dataclass(frozen=True)
class Naming:
    """The label of each entry, which is null for one that is blank or excluded."""

    items: Column
    #: The same entries as the data has them, before they were given names or levels.
    codes: Column
    #: Whether each label is a name for one code.
    is_named: bool
    n_blank: int
    n_excluded: int
    spellings: dict[str, str]
    #: The patterns of `exclude` that matched nothing.
    unmatched: list[Pattern]
    remarks: tuple[str, ...]
    listing: Listing | None
    #: Where several levels are mined, the category at each of them for each value of `items`.
    groups: dict[str, pl.Series]
    #: How many lines each entry stands for, if not one.
    n_lines: Longs | None

    @property
    def notes(self) -> list[str]:
        """The notes on naming that go into the audit."""
        return [*describe_unmatched(self.unmatched), *self.remarks]

    @property
    def shown_codes(self) -> pl.Series | None:
        """The code beside each label, if results are to show both."""
        return self.codes.values if self.is_named else None

    def item_ids(self, labels: Labels) -> Column:
        """Return the id of each entry among `labels`."""
        every_id = pl.int_range(len(labels), dtype=pl.UInt32, eager=True)
        return self.items.holding(
            self.items.values.replace_strict(
                labels.names, every_id, default=None, return_dtype=pl.UInt32
            )
        )


def name_items(
    items: Column,
    names: list[Column],
    options: ReadOptions,
    is_text: bool,
    own: list[str],
    job: Job,
    levels: Mapping[str, Column] | None = None,
    n_lines: Longs | None = None,
) -> Naming:
    """Clean the items, name them from the `names` columns or the catalogue, and exclude some.

    The columns in `own` come from the sales, so they are not looked for in the catalogue. `levels`
    holds the ones among them that are to be mined together.
    """
    items = as_labels(items)
    items = items.holding(items.values.cast(pl.String)) if is_text else items
    counts = items.counts(n_lines)
    given = items.values if counts.all() else items.values.set(pl.Series(counts == 0), None)
    labels = codes = clean_names(given, counts, options, is_text)
    changes = (
        ()
        if codes is given
        else pl.DataFrame([given, codes.alias("to")]).filter(given != codes).rows()
    )
    parts = [commonest_for(items.holding(codes), each, options, is_text, n_lines) for each in names]
    listing = None
    if options.catalog is not None:
        listing = look_up(codes, options, own, is_text and not options.keep_case, job)
        parts += listing.names
    named = None
    if parts:
        named = trim(pl.select(pl.concat_str(parts, separator=" ", ignore_nulls=True)).to_series())
        labels = _tell_apart(codes.cast(pl.String), named)
    groups = {
        level: commonest_for(items.holding(codes), column, options, is_text, n_lines)
        for level, column in (levels or {}).items()
    } | (listing.levels if listing else {})
    known_as, has_levels = [codes, labels, named], bool(groups) and len(options.level) == 1
    if has_levels:
        labels = groups.popitem()[1].fill_null(UNCATEGORISED).set(codes.is_null(), None)
    n_blank = _total(counts, labels.is_null()) if labels.has_nulls() else 0
    n_excluded, unmatched = 0, list[Pattern]()
    if options.exclude:
        flags, unmatched = find_excluded(options.exclude, labels, *known_as, *groups.values())
        is_excluded = pl.Series(flags)
        n_excluded = _total(counts, is_excluded)
        labels, codes = labels.set(is_excluded, None), codes.set(is_excluded, None)
    return Naming(
        items=items.holding(labels),
        codes=items.holding(codes),
        is_named=bool(parts) and not has_levels,
        n_blank=n_blank,
        n_excluded=n_excluded,
        spellings=dict(sorted(changes)),
        unmatched=unmatched,
        remarks=(*(listing.notes if listing else ()), *_note_null_words(labels, options)),
        listing=listing,
        groups=groups,
        n_lines=n_lines,
    )


def name_levels(
    items: Naming, level: Column, options: ReadOptions, is_text: bool, job: Job
) -> Naming:
    """Replace each entry's item with its category in the column `level`."""
    is_gone = items.items.flags(items.items.values.is_null())
    codes = np.where(is_gone, np.uint32(len(level.values)), level.codes)
    column = Column(codes, level.values.extend_constant(None, 1))
    levels = name_items(
        column, [], options.but(catalog=None), is_text, [], job, None, items.n_lines
    )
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


def commonest_for(
    items: Column, text: Column, options: ReadOptions, is_text: bool, n_lines: Longs | None = None
) -> pl.Series:
    """Return, for each of the values of `items`, the text that most of its lines have."""
    text = as_labels(text)
    spellings = clean_names(text.values, text.counts(n_lines), options, is_text).cast(pl.String)
    pairs = pl.DataFrame({"item": items.codes, "text": text.codes})
    if n_lines is None:
        pairs = pairs.group_by("item", "text").len()
    else:
        pairs = pairs.with_columns(len=n_lines)
    counted = pl.DataFrame(
        {
            "item": items.values.gather(pairs["item"]),
            "text": spellings.gather(pairs["text"]),
            "count": pairs["len"],
        }
    )
    best = commonest(counted, "item", "text")
    return items.values.replace_strict(
        best["item"], best["text"], default=None, return_dtype=pl.String
    )


def find_excluded(
    patterns: Iterable[Pattern], labels: pl.Series, *other_names: pl.Series | None
) -> tuple[Flags, list[Pattern]]:
    """Flag the items that any pattern names, and list the patterns that name none.

    >>> flags, unused = find_excluded(["postage", "*bag", 7], pl.Series(["POSTAGE", "a bag", "x"]))
    >>> flags.tolist(), unused
    ([True, True, False], [7])
    """
    index, flags, unused = ItemIndex(labels, *other_names), np.zeros(len(labels), np.bool_), []
    for pattern in patterns:
        if found := index.candidates(pattern):
            flags[found] = True
        else:
            unused.append(pattern)
    return flags, unused


def describe_unmatched(patterns: Iterable[Pattern]) -> list[str]:
    """Return a note for each pattern of `exclude` that matched nothing."""
    return [f"No item matches {pattern!r}, so it excludes nothing." for pattern in patterns]


def _note_null_words(labels: pl.Series, options: ReadOptions) -> list[str]:
    found = words_among(labels, set(_NULL_WORDS)) if labels.dtype == pl.String else ()
    return [
        Message(
            f"{word!r} is read as an item. If it means none, give ",
            use(exclude=[*options.exclude, word] if options.exclude else word),
            ".",
        )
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
