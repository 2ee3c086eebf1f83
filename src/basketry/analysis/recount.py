"""Counting rules on baskets other than those that they were found in."""

import os
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.matching import number_sides
from basketry.evidence.replication import find_outcomes
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge, Judgement
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Flags
from basketry.measures.cells import Cells
from basketry.mining.census import census_of
from basketry.mining.counting import count_rules
from basketry.mining.rule_table import rule_numbers
from basketry.mining.scoring import CountedRules
from basketry.model.baskets import Baskets
from basketry.model.recount import OUTCOMES, Recount
from basketry.model.results import Rules
from basketry.model.saved import as_rules
from basketry.progress import Progress
from basketry.reading import as_baskets
from basketry.wording.text import format_count, format_some

_KEPT = ("count", "confidence", "lift", "verdict")


def recount(
    rules: Rules | str | os.PathLike[str],
    baskets: object,
    *,
    alpha: float = 0.05,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Recount:
    """Count rules, or a file of saved rules, on other baskets, and say which held up.

    Of the rules that are said to have held, a share `alpha` at most is expected to have no link.

    >>> from basketry import mine_rules
    >>> rules = mine_rules([["gin", "tonic"]] * 30 + [["map"]] * 70, consequent="tonic")
    >>> later = [["gin", "tonic"]] * 9 + [["gin"], ["tonic"]] + [["map"]] * 39
    >>> recount(rules, later).table.select("old_confidence", "confidence", "outcome").rows()
    [(1.0, 0.9, 'held')]
    """
    rules = as_rules(rules)
    old = rules.table
    with start_job(threads, progress) as job:
        baskets = as_baskets(baskets, job)
        judge = Judge(census_of(baskets, job), alpha)
        counted, is_absent, absent_items = count_named(old, baskets, judge, job)
        numbers = pl.DataFrame(rule_numbers(counted, job))
        old_cells = Cells(
            rules.n_baskets, old["antecedent_count"], old["consequent_count"], old["count"]
        )
        outcomes = job.run(
            lambda: find_outcomes(old_cells, counted.cells(), is_absent, judge.alpha), "Comparing"
        )
    table = (
        old.select("antecedent", "consequent")
        .hstack(numbers.with_columns(pl.when(pl.Series(~is_absent)).then("verdict")))
        .hstack([old[name].alias(f"old_{name}") for name in _KEPT if name in old.columns])
        .with_columns(outcome=pl.Series(outcomes).cat.to(pl.Enum(OUTCOMES)))
    )
    return Recount(
        table=table,
        n_baskets=len(baskets),
        n_old_baskets=rules.n_baskets,
        n_items=len(baskets.labels),
        settings=replace(rules.settings, alpha=judge.alpha, top=None),
        notes=(*describe_absent(absent_items), *judge.notes),
        paths=rules.paths + baskets.paths,
        audit=baskets.audit,
    )


def count_named(
    rules: pl.DataFrame, baskets: Baskets, judge: Judge, job: Job
) -> tuple[CountedRules, Flags, pl.Series]:
    """Count a table of rules. Also flag those with an item in no basket, and list such items.

    The verdict on a flagged rule means nothing.
    """
    left, right, absent_items = job.run(
        lambda: number_sides(rules, baskets.labels.names), "Matching items"
    )
    item_counts = np.pad(baskets.item_counts, (0, len(absent_items)))
    lattice, nodes = count_rules(replace(baskets, item_counts=item_counts), left, right, job)
    is_absent = lattice.item_ids[lattice.offsets[nodes.whole + 1] - 1] >= len(baskets.labels)
    present = np.flatnonzero(~is_absent)
    judgement = Judgement(np.zeros(rules.height, np.uint8), np.full(rules.height, np.nan))
    known = judge.verdicts(lattice, take_rules(nodes, present), job)
    judgement.codes[present], judgement.size_expected[present] = known
    return CountedRules(lattice, nodes, judgement), is_absent, absent_items


def describe_absent(items: pl.Series) -> tuple[str, ...]:
    """Return a note on the items of rules that are in no basket, if there are any."""
    said = (
        f"These baskets lack {format_count(len(items), 'item')} of the rules: {format_some(items)}."
    )
    return (said,) if len(items) else ()
