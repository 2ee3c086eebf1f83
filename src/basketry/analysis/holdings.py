"""The rules and the items that a report carries, chosen so that its answers are whole."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from basketry.analysis.sampling import first_of_each, highest, representative_rows, rows_with
from basketry.kernels.arrays import Longs, Sets, offsets_of
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.model.results import Rules
from basketry.options.mining import BELIEVED, VALUE

SIDES = ("antecedent", "consequent")

#: A search with no more rules than this is held whole.
_USUAL_RULES = 50_000
MOST_RULES = 150_000
MOST_ITEMS = 100_000
_MOST_NAME_BYTES = 5_000_000
_COMMONEST_PAIRS = 20_000
_COMMONEST_RULES = 10_000
#: So many of the highest by each figure are held, so that a sorted table opens with the true top.
LEADERS = 250
_SORTABLE = ("count", "expected", "confidence", "baseline", "lift", "adjusted_lift", "customers")


@dataclass(frozen=True, kw_only=True)
class HeldRules:
    """Some rows of a table of rules."""

    #: Their numbers, rising.
    rows: Longs
    table: pl.DataFrame
    #: Every rule with this count or more is among them.
    whole_from_count: int

    def positions(self, rows: Iterable[int]) -> Longs:
        """Return where each of these rows is among those held."""
        return np.searchsorted(self.rows, np.fromiter(rows, np.int64))

    def tally(self, verdict: str) -> int:
        """Return how many of them have a verdict."""
        return len(rows_with(self.table, verdict)) if "verdict" in self.table else 0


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


def is_pair(rules: pl.DataFrame) -> pl.Series:
    """Flag the rules that have one item a side."""
    return rules["antecedent"].list.len() + rules["consequent"].list.len() == 2


def _choose_rows(rules: Rules, needed: Longs) -> Longs:
    table, counts = rules.table, rules.table["count"].to_numpy()
    figures = [name for name in (*_SORTABLE, VALUE, *rules.settings.measures) if name in table]
    leaders = [highest(table[name].to_numpy(), LEADERS) for name in figures]
    believed = [rows_with(table, verdict) for verdict in BELIEVED if "verdict" in table]
    pairs = is_pair(table).arg_true().to_numpy().astype(np.int64)
    commonest = pairs[highest(counts[pairs], _COMMONEST_PAIRS)], highest(counts, _COMMONEST_RULES)
    wanted = first_of_each(np.concatenate([needed, *leaders, *believed, *commonest]))
    rows = first_of_each(np.append(wanted, representative_rows(table, _USUAL_RULES)))
    # Each further measure takes about as much of the page as half a rule.
    most = 2 * MOST_RULES // (2 + len(rules.settings.measures))
    return rows[: max(len(needed), min(most, max(_USUAL_RULES, len(wanted))))]


def hold_items(provenance: Provenance, needed: Iterable[np.ndarray]) -> Longs:
    """Return the ids, rising, of the `needed` items and of as many others as there is room for."""
    names = provenance.labels.names.head(MOST_ITEMS).cast(pl.String)
    n_commonest = np.searchsorted(names.str.len_bytes().cum_sum(), _MOST_NAME_BYTES)
    is_held = np.arange(len(provenance.labels)) < n_commonest
    for item_ids in needed:
        is_held[item_ids] = True
    return np.flatnonzero(is_held)


def side_ids(side: pl.Series, labels: Labels) -> Sets:
    """Return a column of lists of items as item ids, in the order that they are listed in."""
    sizes = side.list.len().fill_null(0).to_numpy()
    entries = side.explode(empty_as_null=False, keep_nulls=False)
    return Sets(offsets_of(sizes), labels.ids_of(entries))


def count_rules_by_item(rules: Rules) -> Longs:
    """Return how many rules hold each item id."""
    labels = rules.provenance.labels
    sides: Sequence[Sets] = [side_ids(rules.table[side], labels) for side in SIDES]
    return np.bincount(np.concatenate([side.item_ids for side in sides]), minlength=len(labels))
