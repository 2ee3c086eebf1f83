"""Charts with a mark for each rule."""

from typing import Any

import numpy as np
import polars as pl

from basketry.present.charts.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    ORANGE,
    Chart,
    Spec,
    empty_chart,
    lift_colours,
    make_axis,
    make_layout,
    name_axis,
    tooltip,
)
from basketry.wording import charts as words
from basketry.wording.text import format_rule, format_share
from basketry.wording.verdicts import PHRASES

_SYMBOLS = {
    "confirmed": "circle",
    "likely": "hexagon",
    "season": "triangle-up",
    "store": "triangle-down",
    "few_customers": "cross",
    "basket_size": "diamond",
    "redundant": "square",
    "no_lift": "x",
}
_PERCENT_TICKS = {"tickformat": ".3~p"}
_LOG = {"type": "log", "dtick": "D2"}
_DASHED = {"color": INK, "width": 1, "dash": "dash"}
_FEW_RULES = 20
_NEAR = 0.05


def with_words(rules: pl.DataFrame) -> pl.DataFrame:
    """Add the `rule` and `tooltip` columns that these charts need. A `row` column is passed on."""
    rows = rules.to_dicts()
    titles = [format_rule(row["antecedent"], row["consequent"]) for row in rows]
    tooltips = [tooltip(t, *words.describe_mark(row)) for t, row in zip(titles, rows, strict=True)]
    return rules.with_columns(
        rule=pl.Series(titles, dtype=pl.String), tooltip=pl.Series(tooltips, dtype=pl.String)
    )


def confidence_baseline(rules: pl.DataFrame) -> Chart:
    """Plot each rule's confidence against how common its consequent is anyway."""
    if rules.is_empty():
        return empty_chart(words.BASELINE)
    right, top = (1.06 * rules[name].to_numpy().max() for name in ("baseline", "confidence"))
    below = {"type": "path", "path": "M0,0 L1.1,1.1 L1.1,0 Z", "line": {"width": 0}}
    layout = make_layout(
        xaxis=make_axis(
            "baseline: how common the right side is", range=[0, right], **_PERCENT_TICKS
        ),
        yaxis=make_axis("confidence", range=[0, max(top, right)], **_PERCENT_TICKS),
        shapes=[below | {"fillcolor": ORANGE, "opacity": 0.08, "layer": "below"}],
        annotations=[_remark("below the line: no lift", x=1, y=0, xanchor="right")],
    )
    return Chart(
        words.BASELINE,
        [*_by_verdict(rules, "baseline", "confidence"), _line("lift = 1", [0, 1], [0, 1], _DASHED)],
        layout,
    )


def support_confidence(rules: pl.DataFrame) -> Chart:
    """Plot each rule's support against its confidence, coloured by lift."""
    if rules.is_empty():
        return empty_chart(words.SUPPORT)
    rules = rules.sort("lift", maintain_order=True)
    log_lifts = np.log(rules["lift"].to_numpy())
    # Ticks at 1, 2 and 5 would collide on a phone if there were many powers of ten.
    supports = rules["support"].to_numpy()
    ticks = 1 if supports.max() > 50 * supports.min() else _LOG["dtick"]
    marker = {"color": log_lifts.round(3).tolist(), "coloraxis": "coloraxis", "size": 7}
    layout = make_layout(
        xaxis=make_axis("support (log scale)", type="log", dtick=ticks, **_PERCENT_TICKS),
        yaxis=make_axis("confidence", rangemode="tozero", **_PERCENT_TICKS),
        coloraxis=lift_colours(log_lifts, "#D5D9DD"),
        showlegend=False,
    )
    return Chart(
        words.SUPPORT,
        [_points(rules, "support", "confidence", marker=marker | {"opacity": 0.85})],
        layout,
    )


def observed_expected(rules: pl.DataFrame) -> Chart:
    """Set each rule's count beside the count that chance predicts."""
    if rules.is_empty():
        return empty_chart(words.OBSERVED)
    rules = rules.with_columns(position=pl.int_range(pl.len()))
    bars = [
        _points(rules, column, "position", name=name, marker={"color": colour})
        for column, name, colour in (
            ("count", "observed", BLUE),
            ("expected", "expected by chance", GREY),
        )
    ]
    for bar in bars:
        bar.update(type="bar", orientation="h")
        del bar["mode"]
    layout = make_layout(
        max(240, 90 + 48 * rules.height),
        xaxis=make_axis("count"),
        yaxis=name_axis(rules["rule"].to_list(), 32, 3, autorange="reversed"),
        bargap=0.3,
    )
    return Chart(words.OBSERVED, bars, layout)


def lift_curve(rules: pl.DataFrame, confidence: float | None = None) -> Chart:
    """Show how one confidence gives any lift as the baseline varies, and mark the rules near it."""
    if confidence is None:
        best = rules["confidence"].head(_FEW_RULES).to_numpy()
        confidence = float(f"{np.quantile(best, 0.5, method='higher'):.2g}") if len(best) else 0.5
    rules = rules_near(rules, confidence)
    rarest = rules["baseline"].to_numpy().min(initial=confidence / 4) / 1.5
    baselines = np.geomspace(rarest, 1, 40)
    name = f"confidence {format_share(confidence)}"
    lines = [
        _line(
            name,
            baselines.tolist(),
            (confidence / baselines).tolist(),
            {"color": INK, "width": 1.5},
        ),
        _line("lift = 1", [rarest, 1], [1, 1], _DASHED),
    ]
    layout = make_layout(
        xaxis=make_axis("baseline (log scale)", **_LOG, **_PERCENT_TICKS),
        annotations=[_remark("lift = 1", x=0, xanchor="left", y=0, yref="y", yanchor="bottom")],
        yaxis=make_axis("lift (log scale)", **_LOG, tickformat=".3~r"),
    )
    return Chart(
        words.curve_caption(confidence),
        [*lines, *_by_verdict(rules, "baseline", "lift")],
        layout,
    )


def rules_near(rules: pl.DataFrame, confidence: float) -> pl.DataFrame:
    """Return the rules near a confidence, or all of them if they are few."""
    if rules.height <= _FEW_RULES:
        return rules
    gap = (pl.col("confidence") / confidence - 1).abs()
    return rules.filter((gap <= _NEAR) | (gap.rank("ordinal") <= _FEW_RULES // 4))


def _by_verdict(rules: pl.DataFrame, x: str, y: str) -> list[Spec]:
    """Return a trace for each verdict, the weakest first so that the confirmed lie on top."""
    if "verdict" not in rules.columns:
        return [_points(rules, x, y, name="rules", marker={"color": BLUE, "opacity": 0.7})]
    traces = []
    for rank, (verdict, colour) in enumerate(COLOURS.items()):
        marker = {"color": colour, "symbol": _SYMBOLS.get(verdict, "circle-open"), "opacity": 0.75}
        if (some := rules.filter(verdict=verdict)).height:
            marker["size"] = 9 if some.height < 60 else 6
            traces.append(
                _points(some, x, y, name=PHRASES[verdict], marker=marker, legendrank=rank)
            )
    return traces[::-1]


def _points(rules: pl.DataFrame, x: str, y: str, **style: Any) -> Spec:
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": rules[x].to_list(),
        "y": rules[y].to_list(),
        "hovertext": rules["tooltip"].to_list(),
        "hoverinfo": "text",
    }
    if "row" in rules.columns:
        trace["customdata"] = rules["row"].to_list()
    return trace | style


def _line(name: str, x: list[float], y: list[float], line: Spec) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": line,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _remark(text: str, **place: Any) -> Spec:
    font = {"color": "#8A3B00"}
    return {
        "text": text,
        "showarrow": False,
        "xref": "paper",
        "yref": "paper",
        "font": font,
    } | place
