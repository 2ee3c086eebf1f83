"""The search for pairs that are bought apart, which no support threshold can find."""

import numpy as np
import polars as pl

from basketry.errors import TooManyResultsError
from basketry.evidence.apart import are_apart, count_partners
from basketry.evidence.subrules import only_items, take_rules
from basketry.evidence.verdicts import Judge, Judgement
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Ints, Longs, offsets_of
from basketry.kernels.tree import ITEM, RuleNodes
from basketry.kernels.verdicts import NO_LIFT
from basketry.mining.counting import count_tree
from basketry.mining.database import Database
from basketry.mining.guard import Guard
from basketry.mining.lattice import spell_out
from basketry.mining.scoring import CountedRules
from basketry.mining.trees import adopt, bare_nodes
from basketry.model.baskets import Baskets
from basketry.model.verdicts import APART, VERDICTS
from basketry.wording.text import format_count

_CHUNK = 1 << 16
_BYTES_PER_CANDIDATE = 100


def find_apart(
    database: Database, judge: Judge, min_count: int, guard: Guard, job: Job
) -> tuple[CountedRules, str]:
    """Return the pairs apart among the items in `min_count` baskets, and a note on the search."""
    counts = database.item_counts
    n_partners = count_partners(judge, counts[counts >= min_count])
    n_partners = n_partners[: np.flatnonzero(n_partners).max(initial=-1) + 1]
    n_roots, n_candidates = len(n_partners), int(n_partners.sum())
    try:
        guard.check(n_candidates, "pairs to test", n_bytes=_BYTES_PER_CANDIDATE * n_candidates)
    except TooManyResultsError as error:
        raise TooManyResultsError(str(error), "Leave out rare items with min_count.") from None

    tree, rarer = _staircase(n_partners)
    count_tree(database, tree, job)
    lattice = spell_out(tree, guard, job)
    wholes = np.arange(1 + n_roots, len(tree), dtype=np.int32)
    candidates = RuleNodes(wholes, rarer, 1 + tree[wholes, ITEM])
    apart, size_expected = np.empty(n_candidates, np.bool_), np.empty(n_candidates)

    def test(rows: slice) -> None:
        apart[rows], size_expected[rows] = are_apart(judge, lattice, take_rules(candidates, rows))

    job.map(test, spans(n_candidates, _CHUNK), "Weighing the evidence")
    judgement = Judgement(np.full(n_candidates, NO_LIFT, np.uint8), size_expected)
    pairs = CountedRules(lattice, candidates, judgement).take(np.flatnonzero(apart), job)
    return pairs, _describe_search(n_candidates, min_count)


def across_columns(pairs: CountedRules, baskets: Baskets, job: Job) -> CountedRules:
    """Drop the pairs that are two values of one column of a table, which no row can hold."""
    if not baskets.is_table:
        return pairs
    columns = baskets.labels.names.cast(pl.String).str.split("=").list.first()
    first, second = _of_each_item(columns, pairs)
    have_met = pairs.lattice.counts[pairs.nodes.whole] > 0
    return pairs.take(np.flatnonzero((first != second).to_numpy() | have_met), job)


def mark_apart(table: pl.DataFrame, pairs: CountedRules, baskets: Baskets) -> pl.DataFrame:
    """Set the verdict. If categories are known, say which pairs lie within one."""
    table = table.with_columns(verdict=pl.lit(APART, pl.Enum([*VERDICTS, APART])))
    if baskets.categories is None:
        return table
    first, second = _of_each_item(baskets.categories, pairs)
    return table.with_columns(likely_substitutes=first == second)


def _of_each_item(values: pl.Series, pairs: CountedRules) -> list[pl.Series]:
    return [values.gather(only_items(pairs.lattice, nodes)) for nodes in pairs.nodes[1:]]


def _staircase(n_partners: Longs) -> tuple[Ints, Ints]:
    """Return a tree that pairs each item with that many of the commonest, and each pair's root."""
    n_roots = len(n_partners)
    roots = np.repeat(np.arange(1, 1 + n_roots, dtype=np.int32), n_partners)
    tree = bare_nodes(1 + n_roots + len(roots))
    tree[1 : 1 + n_roots, ITEM] = np.arange(n_roots)
    tree[1 + n_roots :, ITEM] = np.arange(len(roots)) - offsets_of(n_partners)[roots - 1]
    adopt(tree, np.zeros(n_roots, np.int64), 0, 1)
    adopt(tree, roots, 1, 1 + n_roots)
    return tree, roots


def _describe_search(n_candidates: int, min_count: int) -> str:
    among = f" among the items in {format_count(min_count, 'basket')} or more" if min_count else ""
    if not n_candidates:
        return f"No pair{among} is common enough to be shown apart, even if it never met."
    return f"{format_count(n_candidates, 'pair')}{among} had items common enough to test."
