"""Counting rules on baskets other than those that they were found in."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.given_rules import count_named
from basketry.evidence.clustering import Clustering, measure_clustering
from basketry.evidence.replication import find_outcomes
from basketry.evidence.verdicts import Judge
from basketry.jobs import start_job
from basketry.kernels.arrays import Longs
from basketry.measures.cells import Cells
from basketry.mining.census import census_of
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.table import rule_numbers
from basketry.model.recount import OUTCOMES, Recount
from basketry.model.saved import as_rules
from basketry.options.analysis import RecountOptions
from basketry.options.calls import takes
from basketry.options.inputs import RulesLike
from basketry.reading import as_baskets
from basketry.wording.comparison import describe_absent
from basketry.wording.text import Terms

_KEPT = ("count", "confidence", "lift", "customers", "verdict")


@takes(RecountOptions)
def recount(rules: RulesLike, options: RecountOptions) -> Recount:
    """Count rules or pairs, or a file of them, on other baskets, and say which held up.

    Of the rules that are said to have held, a share `alpha` at most is expected to have no link.
    Where there are customers, they are the unit of each test.

    >>> from basketry import mine_rules
    >>> rules = mine_rules([["gin", "tonic"]] * 30 + [["map"]] * 70, consequent="tonic")
    >>> later = [["gin", "tonic"]] * 9 + [["gin"], ["tonic"]] + [["map"]] * 39
    >>> recount(rules, later).table.select("old_confidence", "confidence", "outcome").rows()
    [(1.0, 0.9, 'held')]
    """
    rules = as_rules(rules)
    old = rules.table
    with start_job(options.threads, options.progress) as job:
        baskets = as_baskets(options.baskets, job)
        judge = Judge(census_of(baskets, job), options.alpha)
        counted, is_absent, absent_items = count_named(old, baskets, judge, job)
        numbers = pl.DataFrame(rule_numbers(counted, job))
        old_cells = Cells(
            rules.n_baskets, old["antecedent_count"], old["consequent_count"], old["count"]
        )
        clustering = _clustering(old, counted, np.flatnonzero(~is_absent), judge)
        both = old_cells, counted.cells()
        outcomes = job.run(
            lambda: find_outcomes(*both, clustering, is_absent, judge.alpha), "Comparing"
        )
    table = (
        old.select("antecedent", "consequent")
        .hstack(numbers.with_columns(pl.when(pl.Series(~is_absent)).then("verdict")))
        .hstack([old[name].alias(f"old_{name}") for name in _KEPT if name in old.columns])
        .with_columns(outcome=pl.Series(outcomes).cat.to(pl.Enum(OUTCOMES)))
    )
    return Recount(
        table=table,
        n_old_baskets=rules.n_baskets,
        settings=replace(rules.settings, alpha=judge.alpha, top=None),
        notes=(*describe_absent(absent_items, Terms(baskets.is_table)), *judge.notes),
        provenance=baskets.provenance.also_from(rules.provenance),
    )


def _clustering(old: pl.DataFrame, counted: CountedRules, rows: Longs, judge: Judge) -> Clustering:
    """Measure the design effects of the rules at `rows`. Those of the others are 1."""
    effects = np.ones((len(Clustering._fields), len(counted)))
    effects[:, rows] = measure_clustering(judge.census, counted.lattice, counted.part(rows).nodes)
    clustering = Clustering(*effects)
    if "customers" in old.columns:
        # Of the old baskets this much is known: their effect is at least the count for a customer.
        per_customer = (old["count"] / old["customers"]).to_numpy()
        np.fmax(clustering.odds, per_customer, out=clustering.odds)
    return clustering
