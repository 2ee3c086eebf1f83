"""The tables of a comparison: a row for each rule, or for each rule in each group."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from basketry.analysis.comparing.groups import Groups
from basketry.analysis.given_rules import number_sides
from basketry.evidence.clustering import Clustering, measure_clustering
from basketry.evidence.strata import GroupedRules, Strata, weigh_strata
from basketry.evidence.subrules import sets_at, take_rules
from basketry.jobs import Job, spans, start_job
from basketry.kernels.arrays import Bytes, Longs
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.mining.census import census_of
from basketry.mining.counting import count_sets, unite
from basketry.mining.guard import check_memory
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.table import STANDARD_MEASURES, rule_table
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.model.categories import with_categories
from basketry.model.comparison import FINDINGS
from basketry.options.analysis import CompareOptions
from basketry.options.mining import BELIEVED
from basketry.wording.comparison import WIDE_GROUPS

_STAGE = "Comparing groups"
_BYTES_PER_RULE = 200
_RULES_PER_TASK = 1 << 14
_CELLS_PER_TASK = 1 << 19
_CELLS_PER_BATCH = 1 << 25


def comparison_table(
    rules: CountedRules, baskets: Baskets, groups: Groups, options: CompareOptions, job: Job
) -> pl.DataFrame:
    """Test every rule across the groups, and return the `top` rows."""
    n_groups, level = len(groups.names), options.alpha / max(1, len(rules))
    is_wide = n_groups <= WIDE_GROUPS
    check_memory(len(rules) * (_BYTES_PER_RULE + 16 * n_groups * is_wide), "comparison")
    at_once = is_wide or len(rules.lattice.nodes) * n_groups <= _CELLS_PER_BATCH
    batches = [] if at_once else spans(len(rules), _CELLS_PER_BATCH // n_groups // 2)
    parts: list[Strata] = []
    measure = _clustering_in(baskets, groups, job)

    def weigh(grouped: GroupedRules, span: slice) -> Strata:
        return weigh_strata(grouped.part(span), level, options.min_difference)

    for batch in batches or [slice(None)]:
        some = rules.part(batch)
        counts, rows = count_groups(some.lattice, some.nodes, baskets, groups, job)
        grouped = GroupedRules(counts, groups.sizes, rows, some.cells(), measure(some))
        tasks = spans(len(some), min(_RULES_PER_TASK, _CELLS_PER_TASK // n_groups))
        parts += job.map(partial(weigh, grouped), tasks or [slice(0)], _STAGE)

    order = _order(rules, np.concatenate([part.finding for part in parts]))[: options.top]
    columns = list(zip(*parts, strict=True))
    strata = Strata(*job.map(lambda column: np.concatenate(column)[order], columns, _STAGE))
    table = rule_table(rules.take(order, job), baskets.labels, job)
    table = table.hstack(_test_columns(strata, groups, len(rules)))
    if is_wide:
        own_columns = partial(_own_columns, counts, take_rules(rows, order), groups)
        table = table.hstack([*chain(*job.map(own_columns, range(n_groups), _STAGE))])
    return with_categories(table, baskets.provenance)


def _clustering_in(
    baskets: Baskets, groups: Groups, job: Job
) -> Callable[[CountedRules], Clustering]:
    """Return a function that measures the design effects of rules.

    To test a link, the unit is the customer. To test a difference, the unit is a customer's baskets
    within one group, because a habit that shows in several groups does not make them differ.
    """
    whole = within = census_of(baskets, job)
    if baskets.customers is not None and whole.has_customers:
        is_known = baskets.customers != UNKNOWN
        cells = baskets.customers[is_known].astype(np.int64) * len(groups.names)
        distinct, units = np.unique(cells + groups.of_row[is_known], return_inverse=True)
        if (np.diff(distinct // len(groups.names)) == 0).any():
            codes = baskets.customers.copy()
            codes[is_known] = units
            within = census_of(replace(baskets, customers=codes), job)

    def measure(rules: CountedRules) -> Clustering:
        found = measure_clustering(within, rules.lattice, rules.nodes)
        if within is whole:
            return found
        return found._replace(link=measure_clustering(whole, rules.lattice, rules.nodes).link)

    return measure


def _own_columns(counts: Longs, rows: RuleNodes, groups: Groups, group: int) -> list[pl.Series]:
    own, name = np.ascontiguousarray(counts[:, group]), groups.names[group]
    count, a, b = (own[side] for side in rows)
    lift = MEASURES["lift"].compute(Cells(groups.sizes[group], a, b, count))
    return [pl.Series(f"count: {name}", count), pl.Series(f"lift: {name}", lift, nan_to_null=True)]


def _order(rules: CountedRules, findings: Bytes) -> Longs:
    """Put the confirmed and likely rules that have a finding first, and then sort by finding."""
    assert rules.judgement is not None
    is_plain = findings == FINDINGS.index("no_difference")
    is_doubted = rules.judgement.codes >= len(BELIEVED)
    keys = findings + np.uint8(len(FINDINGS)) * (is_doubted | is_plain)
    return np.argsort(keys, kind="stable")


def _test_columns(strata: Strata, groups: Groups, n_rules: int) -> list[pl.Series]:
    def numbers(*names: str) -> list[pl.Series]:
        return [pl.Series(name, getattr(strata, name), nan_to_null=True) for name in names]

    places = pl.Series(strata.standout)
    has_standout = places >= 0
    names = pl.Series("standout", groups.names, pl.Enum(groups.names))
    return [
        *numbers("mh_lift", "mh_odds_ratio", "mh_p", "differ_p"),
        pl.Series("differ_corrected_p", np.minimum(strata.differ_p * n_rules, 1)),
        pl.Series("differs", strata.differs),
        pl.Series("simpson", strata.finding < FINDINGS.index("differs")),
        pl.Series("finding", strata.finding).cat.to(pl.Enum(FINDINGS)),
        names.gather(places.set(~has_standout, None)),
        pl.Series("standout_count", strata.standout_count).set(~has_standout, None),
        *numbers("standout_lift"),
    ]


def count_groups(
    lattice: Lattice, rules: RuleNodes, baskets: Baskets, groups: Groups, job: Job
) -> tuple[Longs, RuleNodes]:
    """Count the rules' itemsets in each group. Also return each rule's rows in those counts."""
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
    check_memory(_BYTES_PER_RULE * rules.height * n_groups, "table by group")

    def build(job: Job) -> pl.DataFrame:
        left, right, _ = number_sides(rules, baskets.labels)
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
