"""The table that users get for rules."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from basketry.evidence.improvement import improvement
from basketry.jobs import Job, spans
from basketry.kernels.standard_measures import StandardColumns, fill_standard
from basketry.measures.catalogue import MEASURES
from basketry.mining.guard import check_memory
from basketry.mining.item_lists import ROWS_PER_TASK, STAGE, item_lists
from basketry.mining.lattice import sets_of
from basketry.mining.money import VALUE
from basketry.mining.scoring import CountedRules
from basketry.model.labels import Labels
from basketry.model.verdicts import VERDICTS

_COUNTS = ("count", "antecedent_count", "consequent_count")
STANDARD_MEASURES = ("expected", "support", "confidence", "baseline", "lift")
_STANDARD = (*_COUNTS, *STANDARD_MEASURES)


def rule_table(
    rules: CountedRules, labels: Labels, job: Job, measures: Iterable[str] = ()
) -> pl.DataFrame:
    """Return a row for each rule, with any further `measures` at the end."""
    sides = [rules.nodes.antecedent, rules.nodes.consequent]
    left, right = item_lists(sets_of(rules.lattice), sides, labels, job)
    numbers = rule_numbers(rules, job, measures)
    return pl.DataFrame([left.alias("antecedent"), right.alias("consequent"), *numbers])


def rule_numbers(rules: CountedRules, job: Job, measures: Iterable[str] = ()) -> list[pl.Series]:
    """Return every column of the table but the two sides."""
    further = [name for name in measures if name not in STANDARD_MEASURES]
    computed = [name for name in further if MEASURES[name].from_cells]
    check_memory(8 * len(rules) * (len(_STANDARD) + len(further) + 2), "table")
    columns: dict[str, np.ndarray] = {name: np.empty(len(rules), np.int64) for name in _COUNTS}
    columns |= {name: np.empty(len(rules), np.float64) for name in (*STANDARD_MEASURES, *computed)}
    if rules.judgement is not None:
        columns["adjusted_lift"] = np.empty(len(rules), np.float64)

    def fill(rows: slice) -> None:
        some = rules.part(rows)
        standard = StandardColumns(*(columns[name][rows] for name in _STANDARD))
        fill_standard(rules.lattice.counts, some.nodes, standard)
        if computed:
            cells = some.cells()
            for name in computed:
                columns[name][rows] = MEASURES[name].compute(cells)
        if some.judgement is not None:
            columns["adjusted_lift"][rows] = some.adjusted_lift()

    job.map(fill, spans(len(rules), ROWS_PER_TASK), STAGE)
    if "improvement" in further:
        columns["improvement"] = improvement(rules.lattice, rules.nodes, job)

    # A standard measure is undefined only for a side in no basket, which only a named rule has.
    has_zeros = not rules.lattice.counts.all()
    table = [pl.Series(name, columns[name], nan_to_null=has_zeros) for name in _STANDARD]
    if rules.judgement is not None:
        table.append(pl.Series("adjusted_lift", columns["adjusted_lift"], nan_to_null=True))
        table.append(pl.Series("verdict", rules.judgement.codes).cat.to(pl.Enum(VERDICTS)))
    if rules.pricing is not None:
        table.append(pl.Series(VALUE, job.run(rules.excess_value, STAGE), nan_to_null=True))
    return table + [pl.Series(name, columns[name], nan_to_null=True) for name in further]
