"""The counts of rules in each group of baskets."""

import numpy as np
import polars as pl

from basketry.analysis.groups import Groups
from basketry.analysis.matching import number_sides
from basketry.evidence.subrules import sets_at
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.mining.counting import count_sets, unite
from basketry.mining.guard import check_memory
from basketry.mining.rule_table import STANDARD_MEASURES
from basketry.model.baskets import Baskets

_BYTES_PER_ROW = 200


def count_groups(
    lattice: Lattice, rules: RuleNodes, baskets: Baskets, groups: Groups, job: Job
) -> tuple[Longs, RuleNodes]:
    """Return the count in each group of every set that the rules use, and the rules as its rows."""
    is_used = np.zeros(len(lattice.nodes), np.bool_)
    for nodes in rules:
        is_used[nodes] = True
    row_of = np.cumsum(is_used, dtype=np.int32) - np.int32(1)
    sets = sets_at(lattice, np.flatnonzero(is_used).astype(np.int32))
    check_memory(8 * sets.n_sets * len(groups.names), "counts by group")
    counts = count_sets(baskets, sets, job, groups.of_row, len(groups.names))
    return counts, RuleNodes(*(row_of[nodes] for nodes in rules))


def per_group_table(
    baskets: Baskets, groups: Groups, threads: int | None, rules: pl.DataFrame
) -> pl.DataFrame:
    """Return a row for each of the rules in each group."""
    n_groups = len(groups.names)
    check_memory(_BYTES_PER_ROW * rules.height * n_groups, "table by group")

    def build(job: Job) -> pl.DataFrame:
        left, right, _ = number_sides(rules, baskets.labels.names)
        c, a, b = (
            count_sets(baskets, sets, job, groups.of_row, n_groups).ravel()
            for sets in (unite(left, right), left, right)
        )
        rule, group = np.divmod(np.arange(len(c)), n_groups)
        cells = Cells(groups.sizes[group], a, b, c)
        measures = {name: MEASURES[name].compute(cells) for name in STANDARD_MEASURES}
        return rules.select("antecedent", "consequent")[rule].with_columns(
            group=pl.Series(groups.names, dtype=pl.Enum(groups.names)).gather(group),
            n_baskets=groups.sizes[group],
            count=c,
            antecedent_count=a,
            consequent_count=b,
            **{name: pl.Series(values, nan_to_null=True) for name, values in measures.items()},
        )

    with start_job(threads) as job:
        return job.run(lambda: build(job))
