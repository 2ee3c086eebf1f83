"""Everything that a report says, worked out before any of it is laid out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from operator import call
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.analysis.explain import find_shorter_rules
from basketry.analysis.findings import choose_findings, pairs_apart
from basketry.analysis.given_rules import is_pair
from basketry.analysis.holdings import SIDES, HeldRules, by_item_id, hold_rules
from basketry.analysis.pair_tables import (
    PairGrid,
    best_confirmed_pairs,
    count_grid,
    grid_of,
    items_of,
    pairs_in,
)
from basketry.analysis.panels import Panels, make_panels
from basketry.analysis.sampling import representative_rows, rows_with
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.mine import find_rules
from basketry.mining.sequences.later import find_follow_ups
from basketry.model.baskets import Baskets
from basketry.model.findings import Findings
from basketry.model.results import Pairs, Rules
from basketry.model.sequences import FollowUps
from basketry.model.settings import Settings
from basketry.model.themes import Themes
from basketry.options.mining import APART, BELIEVED, RuleOptions
from basketry.options.sequences import LaterOptions

STAGE = "Making the report"

_MARKS = 1_200
_NETWORK_ITEMS = 40
_HEATMAP_ITEMS = 24
#: As in `impact`: up to two items that lead to a third.
_LINK_SIZE = 3
_MOST_OTHERS = 50_000
#: So many of the commonest follow-ups are tested, and as many of the most surprising.
_FOLLOW_UPS = 20_000
#: Below this many entries, the search for follow-ups runs on one thread beside the other work.
_FEW_ENTRIES = 3_000_000


@dataclass(frozen=True, kw_only=True)
class Study:
    """The contents of a report."""

    rules: Rules
    findings: Findings
    #: None if there were no baskets to search.
    apart: Pairs | None
    #: The pairs for the network, and for the heat map.
    network: pl.DataFrame
    grid: PairGrid
    #: The rows of the rules that scatter plots mark, rising.
    marks: Longs
    period: tuple[date, date] | None

    # In the fields below, each item is labelled with its id and not its name.

    #: The confirmed and likely short rules for the network and the panels, ignoring any filters.
    links: Rules
    held: HeldRules
    #: Every rule that the page embeds: the held rules, then the pairs apart in both directions,
    #: then the rules that only a panel or a chart leads to. `is_link` flags those that panels list,
    #: and a redundant rule has its shorter rule in further columns.
    carried: pl.DataFrame
    panels: Panels
    #: Each is None where the data cannot tell.
    themes: Themes | None
    follow_ups: FollowUps | None


class _Chosen(NamedTuple):
    """The parts of a study that are chosen from the rules. All but the findings use item ids."""

    findings: Findings
    links: Rules
    network: pl.DataFrame
    grid: PairGrid
    marks: Longs
    held: HeldRules
    carried: pl.DataFrame
    themes: Themes | None


def make_study(rules: Rules, baskets: Baskets | None, job: Job) -> Study:
    """Draw the findings from `rules`, and from their `baskets` where those are at hand."""
    # Each step on a table of names takes time in proportion to the catalogue, so work with ids.
    numbered = job.run(lambda: by_item_id(rules, baskets), STAGE)
    named = replace(rules, provenance=(baskets or rules).provenance)
    by_id = None if baskets is None else replace(baskets, labels=numbered.provenance.labels)
    searched = apart = None
    if baskets is not None and by_id is not None and rules.settings.evidence:
        searched = _search_links(numbered, by_id, job)
        apart = pairs_apart(baskets, rules.settings.alpha, job)

    follow = partial(_follow, by_id, rules.settings, job)
    choose = partial(_choose, named, numbered, by_id, searched, apart, job)
    if baskets is not None and baskets.n_entries > _FEW_ENTRIES:
        follow_ups, chosen = follow(), job.run(choose, STAGE)
    else:
        steps: list[Callable[[], Any]] = [follow, choose]
        follow_ups, chosen = job.map(call, steps, STAGE)

    def finish() -> Study:
        provenance, names, grid = named.provenance, named.provenance.labels.names, chosen.grid
        links, carried, themes = chosen.links, chosen.carried, chosen.themes
        ends = {end: names.gather(chosen.network[end]) for end in "ab"}
        with_names = chosen._replace(
            network=chosen.network.with_columns(**ends),
            grid=grid._replace(items=names.gather(pl.Series(grid.items, dtype=pl.Int64)).to_list()),
        )
        return Study(
            **with_names._asdict(),
            rules=named,
            apart=apart,
            period=None if baskets is None else baskets.period,
            panels=make_panels(
                provenance, numbered, links, carried, by_id, themes, follow_ups, job
            ),
            follow_ups=follow_ups,
        )

    return job.run(finish, STAGE)


def _choose(
    named: Rules,
    rules: Rules,
    baskets: Baskets | None,
    searched: Rules | None,
    pairs: Pairs | None,
    job: Job,
) -> _Chosen:
    """Choose what to show. `rules`, `baskets` and the links `searched` for are by item id."""
    findings = choose_findings(named)
    links = rules.filter(_is_link(rules.table)) if searched is None else searched
    apart = _apart_as_rules(pairs, rules)
    network = best_confirmed_pairs(links, _NETWORK_ITEMS)
    grid = _choose_grid(rules, baskets, network, apart, job)
    if named.audit.is_table:
        grid = grid.without_impossible(named.provenance.labels, list(map(int, grid.items)))

    marks = representative_rows(rules.table, _MARKS)
    shown = [*findings.links, *findings.misleading, *findings.richest, *findings.examples.values()]
    needed = np.array([finding.row for finding in shown], np.int64)
    held = hold_rules(rules, np.concatenate([needed, marks, _rows_in_grid(rules.table, grid)]))
    listed = held.table.with_columns(is_link=searched is None and _is_link(held.table))
    others = [each.head(_MOST_OTHERS).table for each in (apart, searched) if each is not None]
    cells = Pairs(table=grid.pairs(), settings=rules.settings, provenance=rules.provenance)
    carried = _stack(
        _with_shorter_rules(listed, baskets, job),
        *(table.with_columns(is_link=True) for table in others),
        cells.as_rules().table,
    )

    themes = None
    if baskets is not None and not baskets.is_table and network.height:
        from basketry.analysis.themes import find_themes  # Its libraries are slow to load.

        themes = find_themes(baskets, links, job)
    return _Chosen(findings, links, network, grid, np.sort(marks), held, carried, themes)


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
    if not is_narrowed and not is_cut and not asked.across:
        return None
    max_size = min(asked.max_size or _LINK_SIZE, 1 + (asked.max_antecedent or _LINK_SIZE))
    options = RuleOptions(
        # The count of a search for named items may be too low for a search of all the items.
        min_count=None if is_targeted or asked.threshold_chosen else asked.min_count,
        max_size=min(max_size, _LINK_SIZE),
        verdict=BELIEVED,
        alpha=asked.alpha,
    )
    return find_rules(LocalBackend(baskets), options, job)


def _follow(baskets: Baskets | None, asked: Settings, job: Job) -> FollowUps | None:
    """Find what is confirmed to be bought later, if the baskets have customers and times."""
    if baskets is None or not asked.evidence or baskets.weights is not None:
        return None
    if baskets.customers is None or baskets.times is None:
        return None
    options = LaterOptions(verdict="confirmed", alpha=asked.alpha, max_results=_FOLLOW_UPS)
    return find_follow_ups(baskets, options, job)


def _apart_as_rules(apart: Pairs | None, numbered: Rules) -> Rules | None:
    """Return each pair apart as a rule both ways, by item id."""
    if apart is None:
        return None
    ends = {end: apart.provenance.labels.ids_of(apart.table[end]).astype(np.int64) for end in "ab"}
    pairs = replace(apart, table=apart.table.with_columns(**ends), provenance=numbered.provenance)
    rules = pairs.as_rules(both_ways=True)
    flags = pairs.table[np.arange(len(pairs)).repeat(2)].select("^likely_substitutes$")
    return replace(rules, table=rules.table.with_columns(*flags, verdict=pl.lit(APART)))


def _choose_grid(
    rules: Rules, baskets: Baskets | None, network: pl.DataFrame, apart: Rules | None, job: Job
) -> PairGrid:
    """Return the grid of the items in the findings, filled up with the commonest."""
    avoided = [] if apart is None else items_of(pairs_in(apart), _HEATMAP_ITEMS // 4)
    commonest = range(min(_HEATMAP_ITEMS, rules.n_items))
    shown = [*avoided, *items_of(network, _HEATMAP_ITEMS), *commonest]
    shown = list(dict.fromkeys(shown))[:_HEATMAP_ITEMS]
    return grid_of(pairs_in(rules), shown) if baskets is None else count_grid(baskets, shown, job)


def _rows_in_grid(rules: pl.DataFrame, grid: PairGrid) -> Longs:
    left, right = (rules[side].list.first().is_in(grid.items) for side in SIDES)
    return (is_pair(rules) & left & right).arg_true().to_numpy().astype(np.int64)


def _with_shorter_rules(rules: pl.DataFrame, baskets: Baskets | None, job: Job) -> pl.DataFrame:
    if baskets is None or "verdict" not in rules:
        return rules
    is_redundant = rules["verdict"] == "redundant"
    found = find_shorter_rules(rules.filter(is_redundant), baskets, job)
    places = pl.when(is_redundant).then(is_redundant.cast(pl.Int64).cum_sum() - 1)
    shorter = found.select(pl.col(*SIDES, "confidence").gather(places).name.prefix("shorter_"))
    return rules.hstack(shorter)


def _stack(*tables: pl.DataFrame) -> pl.DataFrame:
    plain = pl.exclude("^.*_category$")
    parts = (t.select(plain).with_columns(pl.col("^verdict$").cast(pl.String)) for t in tables)
    return pl.concat(parts, how="diagonal_relaxed")
