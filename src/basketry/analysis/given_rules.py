"""Taking the rules that a call was given, and finding their items in other baskets."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.evidence.subrules import take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Sets, offsets_of
from basketry.messages import Message, mention, omit
from basketry.mining.backend import LocalBackend
from basketry.mining.counting import count_rules
from basketry.mining.database import rising
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.mine import find_rules
from basketry.model.baskets import Baskets
from basketry.model.entries import entries_of
from basketry.model.labels import Labels
from basketry.model.results import Rules
from basketry.model.saved import as_rules, is_rules
from basketry.options.declaring import Options
from basketry.options.inputs import BasketsLike, RulesLike
from basketry.options.mining import RuleOptions
from basketry.options.running import RunOptions
from basketry.reading import as_baskets


def rules_of(
    source: BasketsLike | RulesLike, options: RuleOptions, job: Job, **fixed: Any
) -> Rules:
    """Return `source` if it is rules, or else mine it. `fixed` overrides the search's options."""
    if is_rules(source):
        refuse_search(options, *fixed)
        return as_rules(source, both_ways=True)
    mining = RuleOptions.sharing(options, **fixed)
    return find_rules(LocalBackend(as_baskets(source, job, mining.purpose)), mining, job)


def refuse_search(options: Options, *allowed: str) -> None:
    """Refuse any option of a search but those `allowed`, since the rules are already mined."""
    unfit = RuleOptions.declared().keys() - {*RunOptions.declared(), *allowed}
    if given := {name: value for name, value in options.given().items() if name in unfit}:
        raise BasketryError(
            Message("These rules are already mined, so ", mention(**given), " does not apply."),
            *("Leave out ", omit(*given), ", or give the sales in place of the rules."),
        )


def check_mined_from(rules: Rules, baskets: Baskets) -> None:
    """Refuse baskets other than those that `rules` were found in."""
    counts = dict(zip(baskets.items, baskets.item_counts.tolist(), strict=True))
    if len(baskets) != rules.n_baskets or dict(rules.item_counts.iter_rows()) != counts:
        raise BasketryError(
            "These rules were mined from other baskets.",
            "To test them on these baskets, use bk.recount.",
        )


def is_pair(rules: pl.DataFrame) -> pl.Series:
    """Flag the rules that have one item a side."""
    return rules["antecedent"].list.len() + rules["consequent"].list.len() == 2


def number_sides(
    rules: pl.DataFrame, labels: Labels, own: Labels | None = None
) -> tuple[Sets, Sets, pl.Series]:
    """Return both sides of each rule as ids among `labels`, and the items that `labels` lacks.

    Those items get new ids, after the last label's. If the rules come from other baskets, give
    their `own` labels too, so that a renamed item can be found by its code.
    """
    sides = [rules["antecedent"], rules["consequent"]]
    entries = [entries_of(side) for side in sides]
    names = pl.concat(entries).unique().sort()
    if own is None or own.codes is None:
        item_ids = labels.index.match(names)
    else:
        item_ids = np.append(labels.match(own), np.uint32(len(labels)))[own.index.match(names)]
    is_absent = item_ids == len(labels)
    item_ids[is_absent] += np.arange(np.count_nonzero(is_absent), dtype=np.uint32)
    codes = names.to_physical().to_numpy()

    def as_sets(side: pl.Series, items: pl.Series) -> Sets:
        sizes = side.list.len().cast(pl.Int64).to_numpy()
        places = np.searchsorted(codes, items.to_physical().to_numpy())
        return rising(offsets_of(sizes), item_ids[places])

    left, right = map(as_sets, sides, entries)
    return left, right, names.filter(is_absent)


def count_named(
    rules: Rules, baskets: Baskets, judge: Judge, job: Job
) -> tuple[CountedRules, Flags, pl.Series]:
    """Count rules in other baskets. Also flag those with an item in no basket, and list such items.

    The verdict on a flagged rule means nothing.
    """
    left, right, absent_items = job.run(
        lambda: number_sides(rules.table, baskets.labels, rules.provenance.labels), "Matching items"
    )
    item_counts = np.pad(baskets.item_counts, (0, len(absent_items)))
    lattice, nodes = count_rules(replace(baskets, item_counts=item_counts), left, right, job)
    is_absent = lattice.item_ids[lattice.offsets[nodes.whole + 1] - 1] >= len(baskets.labels)
    present = np.flatnonzero(~is_absent)
    judgement = judge.blank(len(rules))
    judgement.put(present, judge.verdicts(lattice, take_rules(nodes, present), job))
    return CountedRules(lattice, nodes, judgement), is_absent, absent_items
