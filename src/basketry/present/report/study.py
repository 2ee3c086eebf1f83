"""Everything that the report says, worked out before any of it is laid out."""

from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from basketry.jobs import Job
from basketry.mining.rules.mine import mine_rules
from basketry.model.baskets import Baskets
from basketry.model.results import Pairs, Rules
from basketry.present.charts import items as item_charts
from basketry.present.charts import rules as rule_charts
from basketry.present.charts.pair_tables import (
    best_confirmed_pairs,
    items_of,
    pairs_in,
    square_tables,
)
from basketry.present.charts.style import Chart
from basketry.present.findings import Finding, Findings, pairs_apart
from basketry.present.report.explorer import Explorer, make_explorer
from basketry.present.report.impacts import ItemPanel, make_item_panels

_MARKS = 1_200
_NETWORK_ITEMS = 44
_HEATMAP_ITEMS = 24
_BARS = 22
#: As in `impact`: up to two items that lead to a third.
_IMPACT_SIZE = 3


@dataclass(frozen=True, kw_only=True)
class Study:
    """The contents of a report."""

    findings: Findings
    links: list[Finding]
    misleading: list[Finding]
    #: None if there were no baskets to search.
    apart: Pairs | None
    #: The rules behind the network and the impact of each item.
    short_rules: Rules
    explorer: Explorer
    item_panels: list[ItemPanel]
    #: By the name that the page knows each by. A chart with nothing to show is left out.
    charts: dict[str, Chart]
    n_marks: int


def make_study(rules: Rules, baskets: Baskets | None, job: Job) -> Study:
    """Draw the findings from `rules`, and from their `baskets` where those are at hand."""
    findings = Findings(replace(rules, provenance=baskets.provenance) if baskets else rules)
    links, misleading = findings.links(), findings.misleading()
    explorer = make_explorer(findings, [each.row for each in (*links, *misleading)], baskets, job)
    short_rules, apart = rules, None
    if baskets and rules.settings.evidence:
        short_rules = _confirmed_short_rules(rules, baskets, job)
        apart = pairs_apart(baskets, rules.settings.alpha, job)
    sides = explorer.table.select(pl.concat_list("antecedent", "consequent")).to_series().to_list()
    items = list(dict.fromkeys(chain(*sides)))

    marks = rule_charts.with_words(explorer.table.head(_MARKS).sort("row"))
    chosen = explorer.table.head(len(links))
    confirmed_pairs = best_confirmed_pairs(short_rules, _NETWORK_ITEMS)
    charts = {
        "network": item_charts.network(confirmed_pairs),
        "baseline": rule_charts.confidence_baseline(marks),
        "observed": rule_charts.observed_expected(rule_charts.with_words(chosen)),
        "support": rule_charts.support_confidence(marks),
        "curve": rule_charts.lift_curve(marks),
        **_item_charts(baskets or pairs_in(rules), confirmed_pairs, apart, job),
    }
    return Study(
        findings=findings,
        links=links,
        misleading=misleading,
        apart=apart,
        short_rules=short_rules,
        explorer=explorer,
        item_panels=make_item_panels(items, short_rules, baskets, apart),
        charts={name: chart for name, chart in charts.items() if chart.data},
        n_marks=marks.height,
    )


def _confirmed_short_rules(rules: Rules, baskets: Baskets, job: Job) -> Rules:
    """Return the rules behind the network and the impacts, whatever the user's filters hid."""
    asked = rules.settings
    is_targeted = asked.antecedent or asked.consequent
    max_size = min(asked.max_size or _IMPACT_SIZE, 1 + (asked.max_antecedent or _IMPACT_SIZE))
    max_size = min(max_size, _IMPACT_SIZE)
    is_narrowed = is_targeted or asked.min_confidence or asked.min_lift or asked.min_size > 2
    if not is_narrowed and asked.sort == "evidence" and sum(rules.funnel.values()) == len(rules):
        short = rules.filter(pl.col("antecedent").list.len() < max_size, verdict="confirmed")
        return replace(short, settings=replace(asked, max_size=max_size))
    return mine_rules(
        baskets,
        # A search for named items can go lower than a search for all could bear.
        min_count=None if is_targeted else asked.min_count,
        max_size=max_size,
        verdict="confirmed",
        alpha=asked.alpha,
        threads=job.threads,
        progress=job.progress,
    )


def _item_charts(
    counted: Baskets | pl.DataFrame, confirmed: pl.DataFrame, apart: Pairs | None, job: Job
) -> dict[str, Chart]:
    """Return a heat map of the items in the findings, and if baskets are at hand, the commonest."""
    avoided = [] if apart is None else items_of(apart.table, _HEATMAP_ITEMS // 4)
    others = counted.items if isinstance(counted, Baskets) else items_of(counted, _HEATMAP_ITEMS)
    shown = [*avoided, *items_of(confirmed, _HEATMAP_ITEMS), *others[:_HEATMAP_ITEMS]]
    shown = list(dict.fromkeys(shown))[:_HEATMAP_ITEMS]
    charts = {"heatmap": item_charts.heatmap(shown, *square_tables(counted, shown, job))}
    if isinstance(counted, Baskets):
        counts = counted.item_counts[:_BARS].tolist()
        charts["items"] = item_charts.item_frequency(others[:_BARS], counts, len(counted))
    return charts
