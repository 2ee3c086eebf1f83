"""A study, laid out as HTML."""

from collections.abc import Iterable
from importlib.resources import files

import polars as pl
from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from basketry.analysis.study import Study
from basketry.options.mining import APART, BELIEVED
from basketry.options.output import Commands
from basketry.present.charts import items as item_charts
from basketry.present.charts import rules as rule_charts
from basketry.present.charts.style import BLUE, COLOURS, Chart
from basketry.present.report.bundle import bundle_script
from basketry.present.report.payload import make_payload, pack
from basketry.wording.cards import make_cards
from basketry.wording.findings import tell_apart, tell_link, tell_trap, title_of
from basketry.wording.report import describe_verdicts, page_words
from basketry.wording.templates import FORMATS
from basketry.wording.text import escape_controls

_BARS = 22
_PAIRS_APART = 4


def render_page(study: Study, recipe: Commands, title: str | None) -> str:
    """Return the whole page."""
    rules, terms, charts = study.rules, study.rules.view.terms, _draw_charts(study)
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )
    environment.filters |= FORMATS
    environment.filters |= {"link": tell_link, "trap": tell_trap, "rule_title": title_of}
    environment.filters["position"] = lambda finding: study.held.positions([finding.row])[0]
    apart = [] if study.apart is None else study.apart.table.head(_PAIRS_APART).to_dicts()
    plotly = files("plotly").joinpath("package_data", "plotly.min.js")
    return environment.from_string(_asset("page.html")).render(
        title=str(title or rules.audit.source),
        study=study,
        words=page_words(study, recipe.dialect),
        verdicts=describe_verdicts(terms),
        is_believed=study.findings.best_verdict in BELIEVED,
        apart=[tell_apart(pair, terms) for pair in apart],
        cards=make_cards(study),
        charts=charts,
        recipe=recipe,
        colours=COLOURS | {APART: BLUE},
        style=Markup(_asset("page.css")),
        data=Markup(make_payload(study, charts)),
        script=Markup(bundle_script()),
        plotly=Markup(pack(plotly.read_bytes()) if charts else ""),
    )


def _draw_charts(study: Study) -> dict[str, Chart]:
    """Return the charts that have something to show, by the name that the page knows each by."""

    def marked(rows: Iterable[int]) -> pl.DataFrame:
        rows = list(rows)
        table = study.rules.table[rows].with_columns(row=study.held.positions(rows))
        return rule_charts.with_words(table)

    marks, commonest = marked(study.marks), study.panels.items.head(_BARS)
    bars = commonest["label"].to_list(), commonest["count"].to_list(), study.rules.n_baskets
    charts = {
        "network": item_charts.network(study.network),
        "heatmap": item_charts.heatmap(study.grid),
        "items": item_charts.item_frequency(*bars),
        "baseline": rule_charts.confidence_baseline(marks),
        "observed": rule_charts.observed_expected(
            marked(link.row for link in study.findings.links)
        ),
        "support": rule_charts.support_confidence(marks),
        "curve": rule_charts.lift_curve(marks) if marks.height else None,
    }
    return {name: chart for name, chart in charts.items() if chart and chart.data}


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
