"""Counting rules on baskets other than those that they were found in."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.given_rules import count_named
from basketry.evidence.clustering import Clustering, measure_clustering
from basketry.evidence.replication import Counts, find_outcomes
from basketry.evidence.verdicts import Judge
from basketry.jobs import start_job
from basketry.kernels.arrays import Longs
from basketry.measures.cells import Cells
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.table import rule_numbers
from basketry.mining.rules.value import expected_counts, value_notes, with_value
from basketry.model.categories import with_categories
from basketry.model.excess import excess
from basketry.model.recount import OUTCOMES, Recount
from basketry.model.results import Rules
from basketry.model.saved import as_rules
from basketry.options.analysis import RecountOptions
from basketry.options.calls import takes
from basketry.options.inputs import RulesLike
from basketry.reading import as_baskets
from basketry.wording.comparison import describe_absent

_KEPT = ("count", "confidence", "lift", "customers", "verdict")


@takes(RecountOptions)
def recount(rules: RulesLike, options: RecountOptions) -> Recount:
    """Count rules or pairs, or a file of them, in other baskets, and say which still hold.

    The false discovery rate among the rules marked `held` is at most `alpha`. If the data has
    customers, every test allows for one customer's baskets being alike.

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
        backend = LocalBackend(baskets)
        judge = backend.judge(options.alpha, job)
        counted, is_absent, absent_items = count_named(rules, baskets, judge, job)
        present = np.flatnonzero(~is_absent)
        known = with_value(counted.part(present), backend, judge.alpha, job)
        numbers = pl.DataFrame(rule_numbers(counted, job))
        expected = np.full(len(counted), np.nan)
        expected[present] = expected_counts(known, judge, job)
        after = Counts(counted.cells(), expected if judge.chance.is_sized else expected * np.nan)
        clustering = _clustering(old, counted, present, judge)
        outcomes = job.run(
            lambda: find_outcomes(_old_counts(rules), after, clustering, is_absent, judge.alpha),
            "Comparing",
        )
    places = pl.Series(np.cumsum(~is_absent) - 1).set(pl.Series(is_absent), None)
    money = [column.gather(places) for column in known.value.columns()] if known.value else []
    table = (
        old.select("antecedent", "consequent")
        .hstack(numbers.with_columns(pl.when(pl.Series(~is_absent)).then("verdict"), *money))
        .with_columns(excess=(pl.col("count") - pl.Series(expected)).fill_nan(None))
        .hstack([old[name].alias(f"old_{name}") for name in _KEPT if name in old.columns])
        .hstack(old.select(old_excess=excess(old)))
        .with_columns(outcome=pl.Series(outcomes).cat.to(pl.Enum(OUTCOMES)))
        .pipe(with_categories, rules.provenance)
    )
    notes = *describe_absent(absent_items, backend.terms), *judge.notes
    return Recount(
        table=table,
        n_old_baskets=rules.n_baskets,
        settings=replace(rules.settings, alpha=judge.alpha, top=None),
        notes=(*notes, *value_notes(table.filter(~is_absent), [known], backend)),
        provenance=baskets.provenance.also_from(rules.provenance),
    )


def _old_counts(rules: Rules) -> Counts:
    old = rules.table
    cells = Cells(rules.n_baskets, old["antecedent_count"], old["consequent_count"], old["count"])
    lifts = old.get_column("adjusted_lift", default=pl.Series([None], dtype=pl.Float64))
    return Counts(cells, (old["count"] / lifts).to_numpy())


def _clustering(old: pl.DataFrame, counted: CountedRules, rows: Longs, judge: Judge) -> Clustering:
    """Measure the design effects of the rules at `rows`. Those of the others are 1."""
    effects = np.ones((len(Clustering._fields), len(counted)))
    effects[:, rows] = measure_clustering(judge.census, counted.lattice, counted.part(rows).nodes)
    clustering = Clustering(*effects)
    if "customers" in old.columns:
        # The old baskets are not at hand, but their design effect is at least count / customers.
        per_customer = (old["count"] / old["customers"]).to_numpy()
        np.fmax(clustering.odds, per_customer, out=clustering.odds)
    return clustering
