"""Choosing the rules and the items that a report embeds, when there is no room for all."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from basketry.analysis.given_rules import is_pair
from basketry.analysis.sampling import first_of_each, highest, representative_rows, rows_with
from basketry.kernels.arrays import Longs, offsets_of
from basketry.mining.rules.table import STANDARD_MEASURES
from basketry.model.baskets import Baskets
from basketry.model.entries import entries_of
from basketry.model.labels import Labels, list_column
from basketry.model.provenance import Provenance
from basketry.model.results import Rules
from basketry.options.mining import BELIEVED, VALUE

SIDES = ("antecedent", "consequent")

#: If a search has no more rules than this, the page holds them all.
_USUAL_RULES = 50_000
#: The compressed bytes that all the rules may take, and about what a rule and a fraction take.
_RULE_BYTES, _BYTES_PER_RULE, _BYTES_PER_FRACTION = 3_200_000, 16, 5
MOST_ITEMS = 100_000
_MOST_NAME_BYTES = 5_000_000
_COMMONEST_PAIRS = 20_000
_COMMONEST_RULES = 10_000
#: So many of the highest by each figure are held, so that a sorted table opens with the true top.
_LEADERS = 250
_SORTABLE = ("count", "expected", "confidence", "baseline", "lift", "adjusted_lift", "customers")


@dataclass(frozen=True, kw_only=True)
class HeldRules:
    """Some rows of a table of rules."""

    #: Their row numbers, sorted.
    rows: Longs
    table: pl.DataFrame
    #: Every rule with this count or more is among them.
    whole_from_count: int

    def positions(self, rows: Iterable[int]) -> Longs:
        """Return where each of these rows is among those held."""
        return np.searchsorted(self.rows, np.fromiter(rows, np.int64))

    @cached_property
    def tally(self) -> dict[str, int]:
        """How many of them have each verdict."""
        return tally_verdicts(self.table)


def tally_verdicts(rules: pl.DataFrame) -> dict[str, int]:
    """Return how many rules of a table have each of the verdicts in it."""
    return dict(rules["verdict"].value_counts().rows()) if "verdict" in rules else {}


def hold_rules(rules: Rules, needed: Longs) -> HeldRules:
    """Hold the `needed` rows, the believed and the commonest rules, and then a sample."""
    table, counts = rules.table, rules.table["count"].to_numpy()
    rows = np.arange(table.height)
    if table.height > _USUAL_RULES:
        rows = np.sort(_choose_rows(rules, needed))
    left_out = np.delete(counts, rows)
    return HeldRules(
        rows=rows, table=table[rows], whole_from_count=int(left_out.max(initial=-1)) + 1
    )


def _choose_rows(rules: Rules, needed: Longs) -> Longs:
    table, counts = rules.table, rules.table["count"].to_numpy()
    figures = [name for name in (*_SORTABLE, VALUE, *rules.settings.measures) if name in table]
    leaders = [highest(table[name].to_numpy(), _LEADERS) for name in figures]
    believed = [rows_with(table, verdict) for verdict in BELIEVED if "verdict" in table]
    pairs = is_pair(table).arg_true().to_numpy().astype(np.int64)
    commonest = pairs[highest(counts[pairs], _COMMONEST_PAIRS)], highest(counts, _COMMONEST_RULES)
    wanted = first_of_each(np.concatenate([needed, *leaders, *believed, *commonest]))
    rows = first_of_each(np.append(wanted, representative_rows(table, _USUAL_RULES)))
    # The standard measures follow from the counts, and any other fraction has to be stored.
    n_stored = sum(t.is_float() and n not in STANDARD_MEASURES for n, t in table.schema.items())
    most = _RULE_BYTES // (_BYTES_PER_RULE + _BYTES_PER_FRACTION * n_stored)
    return rows[: max(len(needed), min(most, max(_USUAL_RULES, len(wanted))))]


def hold_items(provenance: Provenance, needed: Iterable[pl.Series]) -> Longs:
    """Return the sorted ids of the `needed` items, and of as many others as there is room for."""
    names = provenance.labels.names.head(MOST_ITEMS).cast(pl.String)
    n_commonest = np.searchsorted(names.str.len_bytes().cum_sum(), _MOST_NAME_BYTES)
    is_held = np.arange(len(provenance.labels)) < n_commonest
    for item_ids in needed:
        is_held[item_ids.to_numpy()] = True
    return np.flatnonzero(is_held)


def by_item_id(rules: Rules, baskets: Baskets | None) -> Rules:
    """Return the same rules, with each item labelled with its id among these baskets."""
    provenance, own = (baskets or rules).provenance, rules.provenance.labels
    # Saved rules may list only some of the items.
    is_same = own is provenance.labels
    new_ids = np.arange(len(own)) if is_same else provenance.labels.index.match(own.names)

    def as_ids(side: str) -> pl.Series:
        lists = rules.table[side]
        item_ids = new_ids.astype(np.int64)[own.ids_of(entries_of(lists))]
        return list_column(offsets_of(lists.list.len().to_numpy()), item_ids).alias(side)

    labels = Labels(pl.int_range(len(provenance.labels), eager=True))
    table = rules.table.with_columns(map(as_ids, SIDES))
    return replace(rules, table=table, provenance=replace(provenance, labels=labels))
