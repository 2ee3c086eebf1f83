"""Everything that the report says, worked out before any of it is laid out."""

from dataclasses import dataclass, replace

import polars as pl

from basketry.analysis.pairs import mine_pairs
from basketry.jobs import Job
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
from basketry.present.findings import Finding, Findings
from basketry.present.report.explorer import Explorer, make_explorer
from basketry.present.report.impacts import ItemPanel, make_item_panels

_MARKS = 1_200
_NETWORK_ITEMS = 44
_HEATMAP_ITEMS = 24
_BARS = 15


@dataclass(frozen=True, kw_only=True)
class Study:
    """The contents of a report."""

    findings: Findings
    links: list[Finding]
    misleading: list[Finding]
    #: None if there were no baskets to search.
    apart: Pairs | None
    explorer: Explorer
    item_panels: list[ItemPanel]
    #: By the name that the page knows each by. A chart with nothing to show is left out.
    charts: dict[str, Chart]
    n_marks: int


def make_study(rules: Rules, baskets: Baskets | None, job: Job) -> Study:
    """Draw the findings from `rules`, and from their `baskets` where those are at hand."""
    findings = Findings(replace(rules, audit=baskets.audit) if baskets else rules)
    links, misleading = findings.links(), findings.misleading()
    explorer = make_explorer(findings, [finding.row for finding in (*links, *misleading)])
    apart = None
    if baskets and rules.settings.evidence:
        alpha = rules.settings.alpha
        apart = mine_pairs(
            baskets, apart=True, alpha=alpha, threads=job.threads, progress=job.progress
        )

    marks = rule_charts.with_words(explorer.table.head(_MARKS).sort("row"))
    titles = pl.Series([link.title for link in links], dtype=pl.String)
    chosen = explorer.table.head(len(links)).with_columns(rule=titles)
    charts = {
        "baseline": rule_charts.confidence_baseline(marks),
        "observed": rule_charts.observed_expected(rule_charts.with_words(chosen)),
        "support": rule_charts.support_confidence(marks),
        "curve": rule_charts.lift_curve(marks),
        **_item_charts(rules, baskets, apart, job),
    }
    return Study(
        findings=findings,
        links=links,
        misleading=misleading,
        apart=apart,
        explorer=explorer,
        item_panels=make_item_panels(findings, explorer, baskets, apart, job),
        charts={name: chart for name, chart in charts.items() if chart.data},
        n_marks=marks.height,
    )


def _item_charts(
    rules: Rules, baskets: Baskets | None, apart: Pairs | None, job: Job
) -> dict[str, Chart]:
    settings = rules.settings
    source = baskets if baskets and settings.evidence else rules
    pairs = best_confirmed_pairs(
        source, _NETWORK_ITEMS, job, min_count=settings.min_count, alpha=settings.alpha
    )
    counted = baskets or pairs_in(rules)
    avoided = [] if apart is None else items_of(apart.table, _HEATMAP_ITEMS // 4)
    others = counted.items if isinstance(counted, Baskets) else items_of(counted, _HEATMAP_ITEMS)
    shown = [*avoided, *items_of(pairs, _HEATMAP_ITEMS), *others[:_HEATMAP_ITEMS]]
    shown = list(dict.fromkeys(shown))[:_HEATMAP_ITEMS]
    charts = {
        "network": item_charts.network(pairs),
        "heatmap": item_charts.heatmap(shown, *square_tables(counted, shown, job)),
    }
    if baskets:
        counts = baskets.item_counts[:_BARS].tolist()
        charts["items"] = item_charts.item_frequency(baskets.items[:_BARS], counts, len(baskets))
    return charts
