"""Charts for a notebook, as Plotly figures. A chart of rules also accepts baskets to mine."""

from collections.abc import Iterable
from dataclasses import replace
from textwrap import wrap

import numpy as np
import plotly.graph_objects as go
import polars as pl

from basketry.analysis.pair_tables import (
    best_confirmed_pairs,
    count_grid,
    grid_of,
    items_of,
    pairs_in,
)
from basketry.analysis.sampling import representative_rows
from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.mining.rules.mine import mine_pairs, mine_rules
from basketry.model.baskets import Baskets
from basketry.model.labels import Labels
from basketry.model.results import Result, Rules
from basketry.model.saved import as_rules, is_rules
from basketry.options.checks import as_tuple, refusal, whole_number
from basketry.options.inputs import BasketsLike, Label, RulesLike
from basketry.present.charts import items as item_charts
from basketry.present.charts import rules as rule_charts
from basketry.present.charts.style import Chart, Spec
from basketry.reading import as_baskets
from basketry.wording.charts import describe_marks
from basketry.wording.results import fold_mirrors

__all__ = [
    "confidence_baseline",
    "heatmap",
    "item_frequency",
    "lift_curve",
    "network",
    "observed_expected",
    "support_confidence",
]

_MARKS = 3_000
_MOST_ITEMS = 200


def confidence_baseline(rules: RulesLike | BasketsLike, *, top: int = _MARKS) -> go.Figure:
    """Plot confidence against baseline. Misleading rules fall below the line where lift is 1.

    If there are more than `top` rules, the best are drawn, with some of each verdict.
    """
    marks, note = _marks(rules, top)
    return _figure(rule_charts.confidence_baseline(marks), note)


def support_confidence(rules: RulesLike | BasketsLike, *, top: int = _MARKS) -> go.Figure:
    """Plot support against confidence, coloured by lift, for up to `top` rules."""
    marks, note = _marks(rules, top)
    return _figure(rule_charts.support_confidence(marks), note)


def lift_curve(
    rules: RulesLike | BasketsLike, *, confidence: float | None = None, top: int = _MARKS
) -> go.Figure:
    """Plot the lift that one confidence gives as the baseline varies, with rules marked.

    If there are more than 20 rules, only those near `confidence` are marked. Its default is the
    median confidence of the best rules.
    """
    if confidence is not None and not (isinstance(confidence, int | float) and 0 < confidence <= 1):
        raise BasketryError(
            f"confidence must be above 0 and at most 1, got {confidence!r}.", "For 50% write 0.5."
        )
    found = _as_rules(rules)
    if confidence is not None:
        found = replace(found, table=rule_charts.rules_near(found.table, confidence))
    return _figure(rule_charts.lift_curve(_marks(found, top)[0], confidence))


def observed_expected(rules: RulesLike | BasketsLike, *, top: int = 12) -> go.Figure:
    """Plot observed beside expected counts for the first `top` rules. Choose with `filter`."""
    folded = fold_mirrors(_as_rules(rules).table, _checked(top))
    return _figure(rule_charts.observed_expected(rule_charts.with_words(folded)))


def network(source: RulesLike | BasketsLike, *, top: int = 45) -> go.Figure:
    """Draw the best confirmed pairs of rules, pairs or baskets, over at most `top` items."""
    found = as_rules(source) if is_rules(source) else mine_pairs(_as_baskets(source))
    pairs = best_confirmed_pairs(found, _checked(top, _MOST_ITEMS))
    return _figure(item_charts.network(pairs))


def heatmap(
    source: RulesLike | BasketsLike, *, items: Iterable[Label] | None = None, top: int = 25
) -> go.Figure:
    """Colour each pair of items by its lift, in an order that shows clusters.

    For baskets, every pair of `items`, or of the `top` commonest, is counted. For rules or pairs,
    the first `top` items named are shown, and a pair that the result lacks is blank.
    """
    found: Baskets | pl.DataFrame
    if is_rules(source):
        rules = as_rules(source)
        found, labels = pairs_in(rules), rules.provenance.labels
        chosen = _named(labels, items) or items_of(found, _checked(top, _MOST_ITEMS))
    else:
        found = _as_baskets(source)
        chosen = _named(found.labels, items) or found.items[: _checked(top, _MOST_ITEMS)]
    if len(chosen) > _MOST_ITEMS:
        raise BasketryError(f"A heat map takes up to {_MOST_ITEMS} items, got {len(chosen):,}.")
    grid = (
        count_grid(found, chosen, Job()) if isinstance(found, Baskets) else grid_of(found, chosen)
    )
    if isinstance(found, Baskets) and found.is_table:
        grid = grid.without_impossible(found.labels, list(map(found.items.index, chosen)))
    return _figure(item_charts.heatmap(grid))


def item_frequency(baskets: BasketsLike, *, top: int = 20) -> go.Figure:
    """Plot the support of the `top` commonest items."""
    found, n_items = _as_baskets(baskets), _checked(top)
    counts = found.item_counts[:n_items].tolist()
    return _figure(item_charts.item_frequency(found.items[:n_items], counts, len(found)))


def _named(labels: Labels, items: object) -> list[Label]:
    return labels.names.gather(labels.index.find(as_tuple(items))).to_list()


def _as_baskets(source: object) -> Baskets:
    if isinstance(source, Result):
        raise BasketryError(
            f"This chart cannot be drawn from {type(source).__name__}.", "Pass the baskets instead."
        )
    return as_baskets(source, Job())


def _as_rules(source: object) -> Rules:
    return as_rules(source, both_ways=True) if is_rules(source) else mine_rules(_as_baskets(source))


def _checked(top: int, most: int | None = None) -> int:
    if (count := whole_number("top", top)) > (most or count):
        raise refusal("top", f"from 1 to {most}", top)
    return count


def _marks(source: object, top: int) -> tuple[pl.DataFrame, str]:
    table = _as_rules(source).table
    marks = table[np.sort(representative_rows(table, _checked(top)))]
    return rule_charts.with_words(marks), describe_marks(marks.height, table.height)


def _figure(chart: Chart, note: str = "") -> go.Figure:
    lines = wrap(f"{chart.caption.text} {note}", 100)
    room = 80 + 16 * len(lines)
    title = {"text": chart.caption.title, "subtitle": {"text": "<br>".join(lines)}, "x": 0.01}
    title |= {"y": 1, "yanchor": "top", "pad": {"t": 14}}
    layout: Spec = chart.layout | {"title": title, "template": "none"}
    layout["margin"] = layout["margin"] | {"t": room}
    layout["height"] += room
    return go.Figure(chart.data, layout)
