"""The choice of the rules that a report or a workbook opens with."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np
import polars as pl

from basketry.analysis.sampling import CONFOUNDED, highest, most_misleading, rows_with
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.mine import find_pairs
from basketry.model.baskets import Baskets
from basketry.model.excess import excess
from basketry.model.explanation import RuleFacts
from basketry.model.findings import Finding, Findings
from basketry.model.results import Pairs, Rules
from basketry.options.mining import BELIEVED, LARGEST_SHARE, VALUE, VERDICTS, PairOptions
from basketry.wording.money import IS_LOPSIDED
from basketry.wording.results import fold_mirrors

_LINKS = 7
_RICHEST = 4
_CANDIDATES = 300
_TRAPS = (*CONFOUNDED, "no_lift", "basket_size", "unproven")
_TRAPS_OF_A_KIND = 2
_MOST_TRAPS = 3
_NEARLY = 0.7
_APART_ITEMS = 5_000


def choose_findings(rules: Rules) -> Findings:
    """Pick the links to act on, the rules that mislead, and an example of each verdict."""
    links = _links(rules)
    present = rules.table["verdict"].unique().to_list() if "verdict" in rules.table else []
    worst = {verdict: _worst(rules, verdict) for verdict in VERDICTS if verdict in present}
    # Where nothing is believed, the unproven rules are the best there is.
    is_believed = bool(links) and links[0].facts.verdict in BELIEVED
    kinds = [kind for kind in _TRAPS if kind in worst and (is_believed or kind != "unproven")]
    in_turn = chain(*zip_longest(*(worst[kind] for kind in kinds)))
    # A rule can mislead by its confidence only if that is near the confidence of the real links.
    least = _NEARLY * min([0.5, *(link.facts.confidence or 0 for link in links)])
    traps = [
        trap
        for trap in filter(None, in_turn)
        if trap.facts.verdict in CONFOUNDED or (trap.facts.confidence or 0) >= least
    ]
    return Findings(
        links=links,
        misleading=traps[:_MOST_TRAPS],
        richest=_richest(rules),
        examples={verdict: found[0] for verdict, found in worst.items() if found},
    )


def pairs_apart(baskets: Baskets, alpha: float, job: Job) -> Pairs:
    """Search the commonest items for pairs that are bought apart, likely substitutes first."""
    counts = baskets.item_counts
    least = int(counts[_APART_ITEMS]) + 1 if len(counts) > _APART_ITEMS else None
    options = PairOptions(apart=True, min_count=least, alpha=alpha)
    pairs = find_pairs(LocalBackend(baskets), options, job)
    if "likely_substitutes" not in pairs.table:
        return pairs
    is_other = ~pl.col("likely_substitutes").fill_null(False)
    return replace(pairs, table=pairs.table.sort(is_other, maintain_order=True))


def _best_rows(rules: Rules) -> Longs:
    """Return the confirmed rows, or else the likely ones, or else simply the first rows."""
    for verdict in BELIEVED if "verdict" in rules.table else ():
        if len(rows := rows_with(rules.table, verdict)):
            return rows
    return np.arange(min(len(rules), 2 * _CANDIDATES))


def _richest(rules: Rules) -> list[Finding]:
    if VALUE not in rules.table or "verdict" not in rules.table:
        return []
    rows = rows_with(rules.table, "confirmed")
    rows = rows[highest(rules.table[VALUE].to_numpy()[rows], _CANDIDATES)]
    sides = rules.table[rows].select(pl.concat_list("antecedent", "consequent")).to_series()
    return [_finding(rules, int(rows[n])) for n in _adding_items(sides.to_list(), _RICHEST)]


def _adding_items(itemsets: Iterable[list[object]], limit: int) -> list[int]:
    """Return the positions of the first itemsets that each add an item to those before."""
    positions: list[int] = []
    seen: set[object] = set()
    for position, items in enumerate(itemsets):
        if len(positions) < limit and not seen.issuperset(items):
            seen.update(items)
            positions.append(position)
    return positions


def _links(rules: Rules) -> list[Finding]:
    rows = _best_rows(rules)[: 2 * _CANDIDATES]
    folded = fold_mirrors(rules.table[rows].with_columns(row=rows), _CANDIDATES)
    itemsets = folded.select(pl.concat_list("antecedent", "consequent")).to_series().to_list()
    links = []
    for rule in folded[_adding_items(itemsets, _LINKS)].iter_rows(named=True):
        is_better_reversed = (rule["reverse"] or 0) > rule["confidence"]
        row = int(rows[rule["mirror"]]) if is_better_reversed else rule["row"]
        links.append(_finding(rules, row, both_ways=rule["mirror"] is not None))
    return links


def _worst(rules: Rules, verdict: str) -> list[Finding]:
    """Return the best-looking rules of one verdict. Each has a right side that is new."""
    if verdict in _TRAPS:
        rows = most_misleading(rules.table, verdict, _CANDIDATES)
    else:
        rows = rows_with(rules.table, verdict)[:1]
    kept: list[int] = []
    seen: set[object] = set()
    sides = rules.table.select("antecedent", "consequent")[rows]
    for row, (left, right) in zip(rows.tolist(), sides.iter_rows(), strict=True):
        if len(kept) < _TRAPS_OF_A_KIND and seen.isdisjoint(right):
            seen.update(left, right)
            kept.append(row)
    return [_finding(rules, row) for row in kept]


def _finding(rules: Rules, row: int, *, both_ways: bool = False) -> Finding:
    table = rules.table[row]
    values = table.with_columns(excess(table)).row(0, named=True)
    facts = RuleFacts.from_row(values, n_baskets=rules.n_baskets, is_table=rules.audit.is_table)
    return Finding(
        row=row,
        facts=facts,
        both_ways=both_ways,
        excess=values["excess"],
        value=values.get(VALUE),
        is_lopsided=LARGEST_SHARE in table and bool(table.select(IS_LOPSIDED).item()),
    )
