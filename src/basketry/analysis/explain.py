"""The evidence for rules that a user names, with no search."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.analysis.given_rules import number_sides
from basketry.errors import BasketryError
from basketry.evidence.findings import Findings, closest_shorter, examine
from basketry.evidence.intervals import confidence_interval, lift_interval
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Floats, Ids, Sets
from basketry.kernels.tree import MISSING, Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p
from basketry.mining.census import census_of
from basketry.mining.counting import count_rules
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.table import rule_table
from basketry.model.baskets import Baskets
from basketry.model.explanation import Example, Explanation, ShorterRule
from basketry.model.labels import Labels
from basketry.options.analysis import ExplainOptions
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.reading import as_baskets

#: A rule rests on sets whose items add up to the square of its length.
MAX_ITEMS = 200
_N_EXAMPLES = 3


@takes(ExplainOptions)
def explain(baskets: BasketsLike, options: ExplainOptions) -> Explanation:
    """Count one rule, frequent or not, and say what it shows.

    Each side is an item, or several that must all be in a basket. The verdict is the one that
    `mine_rules` would give at the same `alpha`.

    >>> baskets = [["tea", "jam"]] * 3 + [["tea"], ["jam"]] + [["map"]] * 5
    >>> rule = explain(baskets, "tea", "jam")
    >>> rule.cells, rule.confidence, rule.lift, rule.verdict
    ((3, 1, 1, 5), 0.75, 1.875, 'unproven')
    """
    with start_job(options.threads, options.progress) as job:
        baskets = as_baskets(baskets, job)
        sides = _find_sides(baskets.labels, options)
        antecedents, consequents = (Sets(np.array([0, len(side)]), side) for side in sides)
        [rule] = explain_rules(baskets, antecedents, consequents, job, alpha=options.alpha)
        examples = job.run(
            lambda: _find_examples(baskets, np.concatenate(sides)), "Finding baskets"
        )
        return replace(rule, examples=examples)


def explain_rules(
    baskets: Baskets, antecedents: Sets, consequents: Sets, job: Job, *, alpha: float = 0.05
) -> list[Explanation]:
    """Explain many rules in one count of the baskets, without their examples."""
    judge = Judge(census_of(baskets, job), alpha)
    lattice, nodes = count_rules(baskets, antecedents, consequents, job)
    findings = examine(judge, lattice, nodes, job)
    rules = CountedRules(lattice, nodes, findings.judgement)
    table = rule_table(rules, baskets.labels, job, ["added_value", "coverage", "fisher_p"])
    table = table.hstack(_further_columns(rules.cells(), findings, judge.alpha))
    shorter = _spell_shorter(lattice, findings.shorter, baskets.labels, job)
    shared = {"n_baskets": len(baskets), "is_table": baskets.is_table, "alpha": judge.alpha}
    return [
        Explanation.from_row(
            row,
            confidence_interval=_interval(row, "confidence"),
            lift_interval=_interval(row, "lift"),
            shorter_rule=shorter.get(position),
            notes=judge.notes,
            **shared,
        )
        for position, row in enumerate(table.iter_rows(named=True))
    ]


def find_shorter_rules(rules: pl.DataFrame, baskets: Baskets, job: Job) -> dict[int, ShorterRule]:
    """Return the rule that explains each redundant rule of a table, by its row number."""
    if "verdict" not in rules.columns:
        return {}
    rows = (rules["verdict"] == "redundant").arg_true()
    if rows.is_empty():
        return {}
    left, right, _ = number_sides(rules[rows], baskets.labels)
    lattice, nodes = count_rules(baskets, left, right, job)
    spelled = _spell_shorter(lattice, closest_shorter(lattice, nodes), baskets.labels, job)
    return {rows[position]: rule for position, rule in spelled.items()}


def _find_sides(labels: Labels, options: ExplainOptions) -> tuple[Ids, Ids]:
    left, right = (
        labels.index.find(side, patterns=False) for side in (options.antecedent, options.consequent)
    )
    if not left.size or not right.size:
        raise BasketryError(
            f"The {'consequent' if left.size else 'antecedent'} is empty.",
            "Name at least one item on each side of the rule.",
        )
    if shared := labels.names.gather(np.intersect1d(left, right)).to_list():
        raise BasketryError(
            f"{shared[0]!r} is on both sides of the rule.", "Put each item on one side only."
        )
    if (n_items := left.size + right.size) > MAX_ITEMS:
        raise BasketryError(f"A rule can have up to {MAX_ITEMS} items, got {n_items:,}.")
    return left, right


def _further_columns(cells: Cells, findings: Findings, alpha: float) -> list[pl.Series]:
    log_p = log_fisher_p(cells)
    mirrored = Cells(cells.n, cells.b, cells.a, cells.c)
    columns: dict[str, Floats] = {
        "reverse_confidence": MEASURES["confidence"].compute(mirrored),
        "level": np.exp(findings.log_level),
        "log10_fisher_p": log_p / math.log(10),
        "log10_level": findings.log_level / math.log(10),
        "size_expected": findings.judgement.size_expected,
    }
    columns["confidence_low"], columns["confidence_high"] = confidence_interval(cells, alpha)
    columns["lift_low"], columns["lift_high"] = lift_interval(cells, alpha)
    return [
        *(pl.Series(name, values, nan_to_null=True) for name, values in columns.items()),
        pl.Series("survives_search", log_p <= findings.log_level),
        pl.Series("apart", findings.apart),
    ]


def _interval(row: dict[str, Any], measure: str) -> tuple[float, float] | None:
    return None if row[measure] is None else (row[f"{measure}_low"], row[f"{measure}_high"])


def _spell_shorter(
    lattice: Lattice, shorter: RuleNodes, labels: Labels, job: Job
) -> dict[int, ShorterRule]:
    rows = np.flatnonzero(shorter.whole != MISSING)
    table = rule_table(CountedRules(lattice, take_rules(shorter, rows)), labels, job)
    spelled = table.select(list(ShorterRule.__annotations__)).iter_rows(named=True)
    return {row: ShorterRule(**values) for row, values in zip(rows.tolist(), spelled, strict=True)}


def _find_examples(baskets: Baskets, item_ids: Ids) -> tuple[Example, ...]:
    """Pick a small, a middling and a large basket, whatever the order of the rows."""
    is_wanted = np.zeros(len(baskets.labels), np.bool_)
    is_wanted[item_ids] = True
    rows = np.flatnonzero(
        baskets.rows.keep(is_wanted[baskets.rows.item_ids]).sizes == len(item_ids)
    )
    sets = baskets.rows.take(rows)
    found = pl.DataFrame({"size": sets.sizes, "items": baskets.labels.lists(sets)}).with_columns(
        basket=None if baskets.ids is None else baskets.ids.gather(rows).cast(pl.String)
    )
    n_shown = min(_N_EXAMPLES, len(rows))
    picks = [(2 * place + 1) * len(rows) // (2 * n_shown) for place in range(n_shown)]
    shown = found.sort("size", "items", "basket")[picks]
    own = set(baskets.labels.names.gather(item_ids))
    # The rule's own items go first, since a long basket is cut short when it is shown.
    return tuple(
        Example(basket=basket, items=sorted(items, key=lambda item: item not in own))
        for _, items, basket in shown.iter_rows()
    )
