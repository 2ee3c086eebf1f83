"""Counted pairs of item ids, as rules with their figures."""

import numpy as np
import polars as pl

from basketry.evidence.confounders import sum_rules
from basketry.evidence.pairs import take_pairs
from basketry.evidence.verdicts import NOT_COUNTED, Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Longs
from basketry.kernels.linked_pairs import Pairs
from basketry.kernels.verdicts import NO_LIFT
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.model.baskets import Baskets
from basketry.model.provenance import Provenance
from basketry.options.recommending import Offering


def rule_filters(source: object, options: Offering) -> list[str]:
    """Return the options given that need a search for rules, which the fitted score skips."""
    # Only a search leaves out the rules between a product and its own category.
    has_levels = isinstance(source, Baskets) and source.levels is not None
    return options.rule_filters + ["level"] * has_levels


def cells_of(provenance: Provenance, sources: Ids, targets: Ids, counts: Longs) -> Cells:
    """Return the 2x2 table of each rule."""
    sold = provenance.item_counts
    return Cells(provenance.n_baskets, sold.take(sources), sold.take(targets), counts)


def measures_of(cells: Cells) -> pl.DataFrame:
    """Return the measures that an offer shows."""
    names = ("confidence", "baseline", "lift")
    return pl.DataFrame({name: MEASURES[name].compute(cells) for name in names})


def judge_pairs(
    judge: Judge, pairs: Pairs, job: Job, *, count_customers: bool = False
) -> pl.DataFrame:
    """Return each pair's `adjusted_lift`, its `customers` if the sales have any, and `verdict`.

    Customers are counted where the verdict needs them, or on request for every pair with a lift.
    """
    found = judge.of_pairs(pairs, job)
    if count_customers and found.customers is not None:
        rows = np.flatnonzero((found.customers == NOT_COUNTED) & (found.codes != NO_LIFT))
        if rows.size:
            rules = judge.pair_tests.as_rules(take_pairs(pairs, rows), found.size_expected[rows])
            found.customers[rows] = sum_rules(
                judge.chance, rules, None, np.ones(rows.size)
            ).customers
    return pl.DataFrame(found.columns(pairs.counts / found.size_expected, job))
