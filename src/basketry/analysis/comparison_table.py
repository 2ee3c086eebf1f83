"""The table of a comparison: one row for each rule."""

from functools import partial
from itertools import chain

import numpy as np
import polars as pl

from basketry.analysis.group_counts import count_groups
from basketry.analysis.groups import Groups
from basketry.evidence.strata import Strata, weigh_strata
from basketry.evidence.subrules import take_rules
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Bytes, Longs
from basketry.kernels.tree import RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.mining.guard import check_memory
from basketry.mining.rule_table import rule_table
from basketry.mining.scoring import CountedRules
from basketry.model.baskets import Baskets
from basketry.model.comparison import FINDINGS, WIDE_GROUPS
from basketry.model.verdicts import VERDICTS

_STAGE = "Comparing groups"
_BYTES_PER_RULE = 200
_RULES_PER_TASK = 1 << 14
_CELLS_PER_TASK = 1 << 19
_CELLS_PER_BATCH = 1 << 25


def comparison_table(
    rules: CountedRules, baskets: Baskets, groups: Groups, alpha: float, top: int | None, job: Job
) -> pl.DataFrame:
    """Test every rule across the groups, and return the `top` rows."""
    n_groups, level = len(groups.names), alpha / max(1, len(rules))
    is_wide = n_groups <= WIDE_GROUPS
    check_memory(len(rules) * (_BYTES_PER_RULE + 16 * n_groups * is_wide), "comparison")
    at_once = is_wide or len(rules.lattice.nodes) * n_groups <= _CELLS_PER_BATCH
    batches = [] if at_once else spans(len(rules), _CELLS_PER_BATCH // n_groups // 2)
    parts: list[Strata] = []
    for batch in batches or [slice(None)]:
        some = rules.part(batch)
        counts, rows = count_groups(some.lattice, some.nodes, baskets, groups, job)
        parts += _weigh(some, counts, rows, groups, level, job)

    order = _order(rules, np.concatenate([part.finding for part in parts]))[:top]
    columns = list(zip(*parts, strict=True))
    strata = Strata(*job.map(lambda column: np.concatenate(column)[order], columns, _STAGE))
    table = rule_table(rules.take(order, job), baskets.labels, job)
    table = table.hstack(_test_columns(strata, groups, len(rules), level))
    if is_wide:
        own_columns = partial(_own_columns, counts, take_rules(rows, order), groups)
        table = table.hstack([*chain(*job.map(own_columns, range(n_groups), _STAGE))])
    return table


def _weigh(
    rules: CountedRules, counts: Longs, rows: RuleNodes, groups: Groups, level: float, job: Job
) -> list[Strata]:
    def weigh(part: slice) -> Strata:
        pooled = rules.part(part).cells()
        return weigh_strata(counts, groups.sizes, take_rules(rows, part), pooled, level)

    tasks = spans(len(rules), min(_RULES_PER_TASK, _CELLS_PER_TASK // len(groups.names)))
    return job.map(weigh, tasks or [slice(0)], _STAGE)


def _own_columns(counts: Longs, rows: RuleNodes, groups: Groups, group: int) -> list[pl.Series]:
    own, name = np.ascontiguousarray(counts[:, group]), groups.names[group]
    count, a, b = (own[side] for side in rows)
    lift = MEASURES["lift"].compute(Cells(groups.sizes[group], a, b, count))
    return [pl.Series(f"count: {name}", count), pl.Series(f"lift: {name}", lift, nan_to_null=True)]


def _order(rules: CountedRules, findings: Bytes) -> Longs:
    """Put the rules with a finding first, the confirmed ones first among them, then by finding."""
    assert rules.judgement is not None
    is_plain = findings == FINDINGS.index("no_difference")
    is_doubted = rules.judgement.codes != VERDICTS.index("confirmed")
    keys = findings + np.uint8(len(FINDINGS)) * (is_doubted | is_plain)
    return np.argsort(keys, kind="stable")


def _test_columns(strata: Strata, groups: Groups, n_rules: int, level: float) -> list[pl.Series]:
    def numbers(*names: str) -> list[pl.Series]:
        return [pl.Series(name, getattr(strata, name), nan_to_null=True) for name in names]

    places = pl.Series(strata.standout)
    has_standout = places >= 0
    names = pl.Series("standout", groups.names, pl.Enum(groups.names))
    return [
        *numbers("mh_lift", "mh_odds_ratio", "mh_p", "differ_p"),
        pl.Series("differ_corrected_p", np.minimum(strata.differ_p * n_rules, 1)),
        pl.Series("differs", strata.differ_p <= level),
        pl.Series("simpson", strata.finding < FINDINGS.index("differs")),
        pl.Series("finding", strata.finding).cat.to(pl.Enum(FINDINGS)),
        names.gather(places.set(~has_standout, None)),
        pl.Series("standout_count", strata.standout_count).set(~has_standout, None),
        *numbers("standout_lift"),
    ]
