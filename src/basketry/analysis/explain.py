"""The evidence for rules that a user names, with no search."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, get_args

import numpy as np
import polars as pl

from basketry.analysis.given_rules import number_sides
from basketry.errors import BasketryError
from basketry.evidence.chance import Chance
from basketry.evidence.details import RuleDetails, closest_shorter, examine
from basketry.evidence.habits import Trips, weigh_habits
from basketry.evidence.intervals import confidence_interval, lift_interval
from basketry.evidence.margins import GroupKind, LocalMargins
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Flags, Floats, Ids, Sets
from basketry.kernels.tree import MISSING, Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.measures.formulas import log_fisher_p
from basketry.mining.census import census_of
from basketry.mining.counting import count_rules
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.table import rule_table
from basketry.mining.sequences.later import explain_follow_up
from basketry.model.baskets import UNKNOWN, Baskets
from basketry.model.entries import owners_of
from basketry.model.explanation import Example, Explanation, ShorterRule
from basketry.model.labels import Labels
from basketry.options.analysis import ExplainOptions
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.reading import as_baskets
from basketry.reading.privacy import without_customer_ids
from basketry.wording.verdicts import describe_untested

#: The work to judge a rule grows with the square of its length.
MAX_ITEMS = 200
_N_EXAMPLES = 3


@takes(ExplainOptions)
def explain(baskets: BasketsLike, options: ExplainOptions) -> Explanation:
    """Count one rule, frequent or not, and return the evidence for it.

    Each side is an item, or several that must all be in a basket. The verdict is the one that
    `mine_rules` would give at the same `alpha`. If `within` is given, `.later` holds the row that
    `mine_later` would give for the rule.

    >>> baskets = [["tea", "jam"]] * 3 + [["tea"], ["jam"]] + [["map"]] * 5
    >>> rule = explain(baskets, "tea", "jam")
    >>> rule.cells, rule.confidence, rule.lift, rule.verdict
    ((3, 1, 1, 5), 0.75, 1.875, 'unproven')
    """
    with start_job(options.threads, options.progress) as job:
        baskets = as_baskets(baskets, job, "visits" if options.within else "evidence")
        sides = _find_sides(baskets.labels, options)
        antecedents, consequents = (Sets(np.array([0, len(side)]), side) for side in sides)
        [rule] = explain_rules(baskets, antecedents, consequents, job, alpha=options.alpha)
        if options.within:
            later = explain_follow_up(baskets, sides, options.within, options.alpha, job)
            rule = replace(rule, later=later)
        holding = job.map(partial(_rows_holding, baskets), sides, "Finding baskets")
        rule = replace(rule, examples=_find_examples(baskets, sides, holding[0] & holding[1]))
        if rule.customers is None or len(sides[1]) > 1:
            return rule
        trips = _list_trips(baskets, sides, holding, job)
        # A link that already has another explanation is not attributed to customer habits.
        is_explained = rule.verdict in ("season", "store", "basket_size")
        lift = 1 if is_explained else rule.adjusted_lift or rule.lift or 0
        count, expected, together = job.run(lambda: weigh_habits(trips, lift, options.alpha))
        return replace(rule, habit_count=count, habit_expected=expected, together=together)


def explain_rules(
    baskets: Baskets, antecedents: Sets, consequents: Sets, job: Job, *, alpha: float = 0.05
) -> list[Explanation]:
    """Explain many rules in one count of the baskets, without their examples."""
    judge = Judge(census_of(baskets, job), alpha)
    lattice, nodes = count_rules(baskets, antecedents, consequents, job)
    details = examine(judge, lattice, nodes, job)
    rules = CountedRules(lattice, nodes, details.judgement)
    table = rule_table(rules, baskets.labels, job, ["added_value", "coverage", "fisher_p"])
    table = table.hstack(_further_columns(rules.cells(), details, judge.alpha))
    shorter = _spell_shorter(lattice, details.shorter, baskets.labels, job)
    shared = {"n_baskets": len(baskets), "is_table": baskets.is_table, "alpha": judge.alpha}
    return [
        Explanation.from_row(
            row,
            confidence_interval=_interval(row, "confidence"),
            lift_interval=_interval(row, "lift"),
            shorter_rule=shorter.get(position),
            notes=(*judge.notes, *describe_untested(baskets.audit)),
            **shared,
        )
        for position, row in enumerate(table.iter_rows(named=True))
    ]


def find_shorter_rules(redundant: pl.DataFrame, baskets: Baskets, job: Job) -> pl.DataFrame:
    """Return the rule that explains each of some redundant rules of these baskets."""
    if redundant.is_empty():
        return redundant
    left, right, _ = number_sides(redundant, baskets.labels)
    lattice, nodes = count_rules(baskets, left, right, job)
    return rule_table(CountedRules(lattice, closest_shorter(lattice, nodes)), baskets.labels, job)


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


def _further_columns(cells: Cells, details: RuleDetails, alpha: float) -> list[pl.Series]:
    log_p = log_fisher_p(cells)
    mirrored = Cells(cells.n, cells.b, cells.a, cells.c)
    without_consequent = Cells(cells.n, cells.a, cells.n - cells.b, cells.only_a)
    columns: dict[str, Floats] = {
        "reverse_confidence": MEASURES["confidence"].compute(mirrored),
        "level": np.exp(details.log_level),
        "log10_fisher_p": log_p / math.log(10),
        "log10_apart_p": log_fisher_p(without_consequent) / math.log(10),
        "log10_level": details.log_level / math.log(10),
        "size_expected": details.judgement.size_expected,
        **{f"{kind}_expected": means for kind, means in details.group_expected.items()},
        "top_customer_share": details.top_customer_share,
        "log10_customer_p": details.customer_log_p / math.log(10),
    }
    columns["confidence_low"], columns["confidence_high"] = confidence_interval(cells, alpha)
    columns["lift_low"], columns["lift_high"] = lift_interval(cells, alpha)
    return [
        *(pl.Series(name, values, nan_to_null=True) for name, values in columns.items()),
        pl.Series("survives_search", log_p <= details.log_level),
        pl.Series("apart", details.apart),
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


def _rows_holding(baskets: Baskets, item_ids: Ids) -> Flags:
    is_wanted = np.zeros(len(baskets.labels), np.bool_)
    is_wanted[item_ids] = True
    rows = owners_of(baskets.rows, np.flatnonzero(is_wanted[baskets.rows.item_ids]))
    holds: Flags = np.bincount(rows, minlength=baskets.rows.n_sets) == len(item_ids)
    return holds


def _list_trips(baskets: Baskets, sides: tuple[Ids, Ids], holding: list[Flags], job: Job) -> Trips:
    assert baskets.customers is not None
    margins = LocalMargins.of(baskets, job)
    chance = Chance(margins)
    bands = margins.bands_of_rows(chance.band_of_size)
    rooms = np.where(holding[0], chance.rooms(sides[0], sides[1][0])[bands], 1)
    partitions = filter(None, map(chance.partition, get_args(GroupKind)))
    groups = np.column_stack([bands, *map(margins.groups_of_rows, partitions)])
    weights = baskets.copies.astype(np.float64)
    trips = Trips(baskets.customers, groups, weights, holding[0], holding[1], rooms)
    return Trips._make(column[baskets.customers != UNKNOWN] for column in trips)


def _find_examples(
    baskets: Baskets, sides: tuple[Ids, Ids], has_both: Flags
) -> tuple[Example, ...]:
    """Pick a small, a middling and a large basket, whatever the order of the rows."""
    rows, item_ids = np.flatnonzero(has_both), np.concatenate(sides)
    sets, ids = baskets.rows.take(rows), without_customer_ids(baskets).ids
    found = pl.DataFrame({"size": sets.sizes, "items": baskets.labels.lists(sets)}).with_columns(
        basket=None if ids is None else ids.gather(rows).cast(pl.String)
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
