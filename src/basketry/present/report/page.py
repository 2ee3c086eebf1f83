"""A study, laid out as HTML."""

from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from basketry.options.output import Recipe
from basketry.present.charts.style import COLOURS
from basketry.present.report.explorer import to_json
from basketry.present.report.study import Study
from basketry.wording.columns import SHARE, STANDARD_FORMATS
from basketry.wording.text import escape_controls, format_count, format_number, format_share
from basketry.wording.verdicts import MEANINGS, PHRASES


def render_page(study: Study, recipe: Recipe, title: str | None) -> str:
    """Return the whole page."""
    findings, rules = study.findings, study.findings.rules
    data = {
        "figures": [
            {
                "name": name,
                "heading": name.replace("_", " "),
                "isShare": STANDARD_FORMATS.get(name) is SHARE,
            }
            for name in study.explorer.figures
        ],
        "verdicts": {
            name: {"phrase": PHRASES[name], "meaning": MEANINGS[name]} for name in COLOURS
        },
        "rules": sorted(study.explorer.entries, key=lambda entry: entry["row"]),
        "items": sorted(study.item_panels, key=lambda panel: panel["name"].casefold()),
        "charts": {name: {"data": c.data, "layout": c.layout} for name, c in study.charts.items()},
    }
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "count_of": format_count,
        "number": "{:,.0f}".format,
        "percent": format_share,
        "ratio": format_number,
        "shown": escape_controls,
    }
    plotly = files("plotly").joinpath("package_data", "plotly.min.js")
    return environment.from_string(_asset("page.html")).render(
        title=str(title or rules.audit.source),
        study=study,
        findings=findings,
        rules=rules,
        unit=findings.unit,
        remarks=findings.remarks(recipe.dialect),
        apart=None if study.apart is None else findings.describe_apart(study.apart),
        audit=repr(rules.audit).split("\n") if rules.audit.source else [],
        recipe=recipe,
        phrases=PHRASES,
        meanings=MEANINGS,
        colours=COLOURS,
        style=Markup(_asset("page.css")),
        data=Markup(to_json(data)),
        script=Markup(_asset("page.js")),
        plotly=Markup(plotly.read_text(encoding="utf-8") if study.charts else ""),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
