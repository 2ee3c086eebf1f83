"""Charts of items and of the pairs between them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry.kernels.arrays import Floats
from basketry.options.inputs import Label
from basketry.present.charts.arrangement import cluster_order, spread_nodes
from basketry.present.charts.style import (
    BLUE,
    Chart,
    Spec,
    empty_chart,
    label,
    lift_colours,
    make_axis,
    make_layout,
    name_axis,
    tooltip,
)
from basketry.wording.text import format_amount, format_number, format_share


def item_frequency(items: Sequence[Label], counts: Sequence[int], n_baskets: int) -> Chart:
    """Plot the share of baskets that hold each item."""
    title = "The commonest items"
    if not items:
        return empty_chart(title, "There are no items to show.")
    shares = [count / n_baskets for count in counts]
    names = list(map(str, items))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": list(range(len(items))),
        "marker": {"color": BLUE},
        "hoverinfo": "text",
        "hovertext": [
            tooltip(name, f"count {count:,}, support {format_share(share)}")
            for name, count, share in zip(names, counts, shares, strict=True)
        ],
    }
    layout = make_layout(
        max(240, 70 + 22 * len(items)),
        xaxis=make_axis("support", tickformat=".3~p"),
        yaxis=name_axis(names, 22, autorange="reversed"),
    )
    caption = "A rule that ends in one of these starts with a high confidence for free."
    return Chart(title, caption, [bars], layout)


def heatmap(items: Sequence[Label], counts: Floats, expected: Floats) -> Chart:
    """Colour each pair by its lift, from square tables of counts. NaN is a pair not counted."""
    title = "Together and apart"
    if len(items) < 2:
        return empty_chart(title, "There are no pairs to show.")
    # A pair that never met is drawn as if it had met half a time, or as expected if that is less.
    log_lifts = np.log(np.where(counts == 0, np.minimum(0.5, expected), counts) / expected)
    np.fill_diagonal(log_lifts, np.nan)
    order = cluster_order(np.nan_to_num(log_lifts))
    names = [str(items[position]) for position in order]
    counts, expected, log_lifts = (t[np.ix_(order, order)] for t in (counts, expected, log_lifts))

    def describe(a: int, b: int) -> str:
        if np.isnan(log_lifts[a, b]):
            return ""
        return _pair_tooltip(names[a], names[b], counts[a, b], expected[a, b])

    positions = range(len(names))
    cells = {
        "type": "heatmap",
        "z": [[None if np.isnan(z) else round(z, 3) for z in row] for row in log_lifts.tolist()],
        "hovertext": [[describe(a, b) for b in positions] for a in positions],
        "hoverinfo": "text",
        "hoverongaps": False,
        "coloraxis": "coloraxis",
        "xgap": 1,
        "ygap": 1,
    }
    layout = make_layout(
        max(360, 170 + 20 * len(names)),
        xaxis=name_axis(names, 20, tickangle=-55),
        yaxis=name_axis(names, 30, autorange="reversed"),
        coloraxis=lift_colours(log_lifts, "#F7F7F7"),
    )
    caption = "Blue pairs meet more often than chance (lift above 1), and orange pairs less often."
    return Chart(title, caption, [cells], layout)


def network(pairs: pl.DataFrame) -> Chart:
    """Draw each pair (`a`, `b`, `count`, `expected`, `lift`) as a line between its items."""
    title = "The network of confirmed pairs"
    if pairs.is_empty():
        return empty_chart(title, "No pair is confirmed.")
    ends = [(str(a), str(b)) for a, b in pairs.select("a", "b").iter_rows()]
    node_of = {name: node for node, name in enumerate(dict.fromkeys(n for e in ends for n in e))}
    edges = np.array([[node_of[a], node_of[b]] for a, b in ends])
    linked = np.zeros((len(node_of), len(node_of)))
    linked[edges[:, 0], edges[:, 1]] = linked[edges[:, 1], edges[:, 0]] = 1
    points = spread_nodes(linked).round(4)
    log_lifts = np.log(pairs["lift"].to_numpy())
    lines = [
        _at(points[edge], mode="lines", hoverinfo="skip", line={"color": "#A9CDE5", "width": width})
        for edge, width in zip(edges, (1 + 5 * log_lifts / log_lifts.max()).tolist(), strict=True)
    ]
    facts = zip(ends, pairs["count"], pairs["expected"], strict=True)
    middles = _at(
        points[edges].mean(axis=1),
        hovertext=[_pair_tooltip(*names, count, expected) for names, count, expected in facts],
        marker={"opacity": 0, "size": 12},
    )
    degrees = linked.sum(axis=1)
    # A label goes on the side away from its lines.
    is_low = points[:, 1] < linked @ points[:, 1] / degrees - 0.01
    nodes = _at(
        points,
        mode="markers+text",
        text=[label(name, 20, 2) for name in node_of],
        textposition=np.where(is_low, "bottom center", "top center").tolist(),
        textfont={"size": 11, "shadow": "0 0 3px white, 0 0 3px white, 0 0 3px white"},
        hovertext=[
            tooltip(n, f"links shown: {d:.0f}") for n, d in zip(node_of, degrees, strict=True)
        ],
        marker={"color": BLUE, "size": (7 + 4 * np.sqrt(degrees)).tolist(), "opacity": 1},
        cliponaxis=False,
    )
    layout = make_layout(
        int(120 + 76 * np.sqrt(len(node_of))),
        xaxis={"visible": False, "range": [-0.1, 1.1]},
        yaxis={"visible": False, "range": [-0.11, 1.11]},
        showlegend=False,
    )
    caption = f"The best confirmed pairs ({pairs.height:,} shown). A thicker line is a higher lift."
    return Chart(title, caption, [*lines, middles, nodes], layout)


def _at(points: Floats, **style: object) -> Spec:
    x, y = points.T.tolist()
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "hoverinfo": "text"} | style


def _pair_tooltip(a: str, b: str, count: float, expected: float) -> str:
    lift = format_number(count / expected)
    figures = f"count {count:,.0f}, expected {format_amount(expected)}, lift {lift}"
    return tooltip(f"{a} + {b}", figures)
