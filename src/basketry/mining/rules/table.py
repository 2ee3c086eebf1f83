"""The tables that users get for rules and for pairs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.evidence.subrules import improvement, only_items
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.standard_measures import StandardColumns, fill_standard
from basketry.kernels.tree import RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.mining.guard import check_memory
from basketry.mining.rules.counted import CountedRules
from basketry.mining.tables import ROWS_PER_TASK, STAGE, item_lists
from basketry.mining.trees import sets_of
from basketry.model.labels import Labels
from basketry.options.mining import MONEY_COLUMNS

_COUNTS = ("count", "antecedent_count", "consequent_count")
STANDARD_MEASURES = ("expected", "support", "confidence", "baseline", "lift")
_STANDARD = (*_COUNTS, *STANDARD_MEASURES)
_IF_KNOWN = ("adjusted_lift", "customers", "verdict", *MONEY_COLUMNS)


def rule_table(
    rules: CountedRules, labels: Labels, job: Job, measures: Iterable[str] = ()
) -> pl.DataFrame:
    """Return a row for each rule, with any further `measures` at the end."""
    return pl.DataFrame([*rule_sides(rules, labels, job), *rule_numbers(rules, job, measures)])


def rule_sides(rules: CountedRules, labels: Labels, job: Job) -> list[pl.Series]:
    """Return the first two columns of the table."""
    sides = [rules.nodes.antecedent, rules.nodes.consequent]
    left, right = item_lists(sets_of(rules.lattice), sides, labels, job)
    return [left.alias("antecedent"), right.alias("consequent")]


def rule_numbers(rules: CountedRules, job: Job, measures: Iterable[str] = ()) -> list[pl.Series]:
    """Return every column of the table but the two sides."""
    further = [name for name in measures if name not in STANDARD_MEASURES]
    computed = [name for name in further if MEASURES[name].from_cells]
    check_memory(8 * len(rules) * (len(_STANDARD) + len(further) + 2), "table")
    columns: dict[str, np.ndarray] = {name: allocate(len(rules), np.int64) for name in _COUNTS}
    columns |= {name: allocate(len(rules), np.float64) for name in (*STANDARD_MEASURES, *computed)}
    if rules.judgement is not None:
        columns["adjusted_lift"] = allocate(len(rules), np.float64)

    def fill(rows: slice) -> None:
        some = rules.part(rows)
        standard = StandardColumns(*(columns[name][rows] for name in _STANDARD))
        fill_standard(rules.lattice.counts, some.nodes, standard)
        if computed:
            cells = some.cells()
            for name in computed:
                columns[name][rows] = MEASURES[name].compute(cells)
        if some.judgement is not None:
            some.judgement.adjusted_lift(standard.both_count, columns["adjusted_lift"][rows])

    job.map(fill, spans(len(rules), ROWS_PER_TASK), STAGE)
    if "improvement" in further:
        columns["improvement"] = improvement(rules.lattice, rules.nodes, job)

    # A standard measure is undefined only for a side in no basket, which only a named rule has.
    has_zeros = not rules.lattice.counts.all()
    table = [pl.Series(name, columns[name], nan_to_null=has_zeros) for name in _STANDARD]
    if rules.judgement is not None:
        table += rules.judgement.columns(columns["adjusted_lift"], job)
    if rules.value is not None:
        table += rules.value.columns()
    return table + [pl.Series(name, columns[name], nan_to_null=True) for name in further]


def pair_table(pairs: CountedRules, labels: Labels, job: Job, asked: Sequence[str]) -> pl.DataFrame:
    """Return a row for each pair, with `a` before `b` and the measures `asked` for at the end."""
    lattice, (whole, left, right) = pairs.lattice, pairs.nodes
    # Nodes from 1 up are the single items, and `left` is the later of each pair.
    singles = only_items(lattice, np.arange(1 + left.max(initial=0), dtype=np.int32)[1:])
    item_ids = np.append(np.uint32(0), singles)
    codes = labels.stored.take(item_ids, mode="clip")
    a = np.where(codes.take(left) < codes.take(right), left, right)
    b = left + right - a
    directed = [name for name in asked if not MEASURES[name].symmetric and name != "confidence"]

    forth = _by_name(rule_numbers(replace(pairs, nodes=RuleNodes(whole, a, b)), job, asked))
    columns = {
        "a": labels.column(item_ids.take(a)),
        "b": labels.column(item_ids.take(b)),
        **{name: forth[name] for name in ("count", "expected", "lift")},
        "confidence_ab": forth["confidence"],
        "confidence_ba": pl.Series(forth["count"].to_numpy() / lattice.counts.take(b)),
        **{name: forth[name] for name in _IF_KNOWN if name in forth},
        **{name: forth[name] for name in asked if MEASURES[name].symmetric},
    }
    if directed:
        back = _by_name(rule_numbers(CountedRules(lattice, RuleNodes(whole, b, a)), job, directed))
        for name in directed:
            columns |= {f"{name}_ab": forth[name], f"{name}_ba": back[name]}
    return pl.DataFrame(columns)


def _by_name(columns: list[pl.Series]) -> dict[str, pl.Series]:
    return {column.name: column for column in columns}
