"""Everything that a report says, worked out before any of it is laid out."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from basketry.analysis.explain import find_shorter_rules
from basketry.analysis.findings import choose_findings, pairs_apart
from basketry.analysis.holdings import (
    SIDES,
    HeldRules,
    count_rules_by_item,
    hold_items,
    hold_rules,
    is_pair,
    side_ids,
)
from basketry.analysis.pair_tables import (
    PairGrid,
    best_confirmed_pairs,
    count_grid,
    grid_of,
    items_of,
    pairs_in,
)
from basketry.analysis.sampling import representative_rows, rows_with
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.mine import find_rules
from basketry.model.baskets import Baskets
from basketry.model.findings import Findings
from basketry.model.results import Pairs, Rules
from basketry.options.mining import APART, BELIEVED, RuleOptions

STAGE = "Making the report"

_MARKS = 1_200
_NETWORK_ITEMS = 40
_HEATMAP_ITEMS = 24
#: As in `impact`: up to two items that lead to a third.
_LINK_SIZE = 3
#: Each redundant rule whose shorter rule is named has to be counted again.
_SHORTER_RULES = 50_000
_MOST_OTHERS = 50_000


@dataclass(frozen=True, kw_only=True)
class Study:
    """The contents of a report."""

    rules: Rules
    findings: Findings
    #: None if there were no baskets to search.
    apart: Pairs | None
    #: The believed short rules behind the network and the panels, whatever the user's filters hid.
    links: Rules
    held: HeldRules
    #: The held rules, and after them those that only a panel or a chart leads to. It has a flag for
    #: those that panels list, `is_link`, and the shorter rule behind some of the redundant ones.
    carried: pl.DataFrame
    #: A row for each item that has a panel, by rising `item_id`.
    items: pl.DataFrame
    #: The positions of the held rules that scatter plots mark.
    marks: Longs
    network: pl.DataFrame
    grid: PairGrid


def make_study(rules: Rules, baskets: Baskets | None, job: Job) -> Study:
    """Draw the findings from `rules`, and from their `baskets` where those are at hand."""
    if baskets is not None:
        sides = pl.col(SIDES).cast(pl.List(baskets.labels.dtype))
        if rules.provenance.labels is not baskets.labels:
            rules = replace(rules, table=job.run(lambda: rules.table.with_columns(sides), STAGE))
        rules = replace(rules, provenance=baskets.provenance)
    apart = searched = None
    if baskets is not None and rules.settings.evidence:
        searched = _search_links(rules, baskets, job)
        apart = pairs_apart(baskets, rules.settings.alpha, job)
    return job.run(lambda: _assemble(rules, baskets, searched, apart, job), STAGE)


def _assemble(
    rules: Rules, baskets: Baskets | None, searched: Rules | None, apart: Pairs | None, job: Job
) -> Study:
    findings, provenance = choose_findings(rules), rules.provenance
    links = rules.filter(_is_link(rules.table)) if searched is None else searched
    network = best_confirmed_pairs(links, _NETWORK_ITEMS)
    grid = _choose_grid(baskets or pairs_in(rules), network, apart, job)
    marks = representative_rows(rules.table, _MARKS)
    shown = [*findings.links, *findings.misleading, *findings.examples.values()]
    needed = np.array([finding.row for finding in shown], np.int64)
    held = hold_rules(rules, np.concatenate([needed, marks, _rows_in_grid(rules, grid)]))

    cells = grid.pairs().with_columns(pl.col("a", "b").cast(provenance.labels.dtype))
    parts = [
        held.table.with_columns(is_link=searched is None and _is_link(held.table)),
        *(each.with_columns(is_link=True) for each in _other_links(searched, apart)),
        Pairs(table=cells, settings=rules.settings, provenance=provenance).as_rules().table,
    ]
    as_text = pl.col("^verdict$").cast(pl.String)
    carried = pl.concat([part.with_columns(as_text) for part in parts], how="diagonal_relaxed")
    if baskets is not None and "verdict" in held.table:
        carried = _with_shorter_rules(carried, held.table, baskets, job)

    named = [side_ids(carried[side], provenance.labels).item_ids for side in SIDES]
    item_ids = hold_items(provenance, named)
    items = provenance.items[item_ids].with_columns(
        item_id=item_ids, n_rules=count_rules_by_item(rules)[item_ids]
    )
    return Study(
        rules=rules,
        findings=findings,
        apart=apart,
        links=links,
        held=held,
        carried=carried,
        items=items,
        marks=np.sort(held.positions(marks)),
        network=network,
        grid=grid,
    )


def _is_link(rules: pl.DataFrame) -> pl.Expr:
    if "verdict" not in rules:
        return pl.lit(False)
    left, right = (pl.col(side).list.len() for side in SIDES)
    return pl.col("verdict").is_in(BELIEVED) & (left < _LINK_SIZE) & (right == 1)


def _search_links(rules: Rules, baskets: Baskets, job: Job) -> Rules | None:
    """Search again for the believed short rules, if the user's filters may have hidden some."""
    asked = rules.settings
    is_targeted = asked.antecedent or asked.consequent
    is_narrowed = is_targeted or asked.min_confidence or asked.min_lift or asked.min_size > 2
    is_cut = any(len(rows_with(rules.table, v)) < rules.funnel.get(v, 0) for v in BELIEVED)
    if not is_narrowed and not is_cut:
        return None
    max_size = min(asked.max_size or _LINK_SIZE, 1 + (asked.max_antecedent or _LINK_SIZE))
    options = RuleOptions(
        # A search for named items can go lower than a search for all could bear.
        min_count=None if is_targeted or asked.threshold_chosen else asked.min_count,
        max_size=min(max_size, _LINK_SIZE),
        verdict=BELIEVED,
        alpha=asked.alpha,
    )
    return find_rules(LocalBackend(baskets), options, job)


def _other_links(searched: Rules | None, apart: Pairs | None) -> list[pl.DataFrame]:
    """Return the pairs apart as rules both ways, and the links that were searched for again."""
    tables = []
    if apart is not None:
        apart = apart.head(_MOST_OTHERS // 2)
        flags = apart.table.select("^likely_substitutes$")
        twice = [flag.gather(np.arange(len(flag)).repeat(2)) for flag in flags]
        tables.append(
            apart.as_rules(both_ways=True).table.with_columns(*twice, verdict=pl.lit(APART))
        )
    return tables if searched is None else [*tables, searched.table.head(_MOST_OTHERS)]


def _choose_grid(
    counted: Baskets | pl.DataFrame, network: pl.DataFrame, apart: Pairs | None, job: Job
) -> PairGrid:
    """Return the grid of the items in the findings, filled up with the commonest."""
    avoided = [] if apart is None else items_of(apart.table, _HEATMAP_ITEMS // 4)
    if isinstance(counted, Baskets):
        others = counted.labels.names.head(_HEATMAP_ITEMS).to_list()
    else:
        others = items_of(counted, _HEATMAP_ITEMS)
    shown = [*avoided, *items_of(network, _HEATMAP_ITEMS), *others]
    shown = list(dict.fromkeys(shown))[:_HEATMAP_ITEMS]
    return (
        count_grid(counted, shown, job) if isinstance(counted, Baskets) else grid_of(counted, shown)
    )


def _rows_in_grid(rules: Rules, grid: PairGrid) -> Longs:
    labels, rows = rules.provenance.labels, is_pair(rules.table).arg_true().to_numpy()
    wanted = labels.ids_of(pl.Series(grid.items, dtype=labels.dtype))
    left, right = (side_ids(rules.table[side][rows], labels).item_ids for side in SIDES)
    return rows[np.isin(left, wanted) & np.isin(right, wanted)].astype(np.int64)


def _with_shorter_rules(
    carried: pl.DataFrame, held: pl.DataFrame, baskets: Baskets, job: Job
) -> pl.DataFrame:
    rows = rows_with(held, "redundant")[:_SHORTER_RULES]
    found = find_shorter_rules(held[rows], baskets, job)
    places = np.full(carried.height, np.nan)
    places[rows] = np.arange(len(rows))
    shorter = found.select(*SIDES, "confidence").select(pl.all().name.prefix("shorter_"))
    return carried.hstack(
        shorter.select(pl.all().gather(pl.Series(places, nan_to_null=True).cast(pl.UInt32)))
    )
