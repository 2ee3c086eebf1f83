"""Charts of items and of the pairs between them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from basketry.analysis.pair_tables import PairGrid
from basketry.kernels.arrays import Floats
from basketry.options.inputs import Label
from basketry.present.charts.arrangement import clear_boxes, cluster_order, spread_nodes
from basketry.present.charts.style import (
    BLUE,
    Chart,
    Spec,
    distinct_labels,
    empty_chart,
    lift_colours,
    make_axis,
    make_layout,
    name_axis,
    tooltip,
)
from basketry.wording import charts as words
from basketry.wording.text import format_share

#: The network is laid out in pixels, for the narrowest width at which the report draws it.
_NETWORK_WIDTH = 980
_LABEL_CHARACTERS, _LABEL_LINES = 18, 3
_CHARACTER_WIDTH, _LINE_HEIGHT, _GAP = 8, 15, 20
_HEATMAP_CHARACTERS = 36


def item_frequency(items: Sequence[Label], counts: Sequence[int], n_baskets: int) -> Chart:
    """Plot the share of baskets that hold each item."""
    if not items:
        return empty_chart(words.FREQUENCY)
    shares = [count / n_baskets for count in counts]
    names = list(map(str, items))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "y": list(range(len(items))),
        "customdata": [[position] for position in range(len(items))],
        "marker": {"color": BLUE},
        "hoverinfo": "text",
        "hovertext": [
            tooltip(name, f"count {count:,}, support {format_share(share)}")
            for name, count, share in zip(names, counts, shares, strict=True)
        ],
    }
    layout = make_layout(
        max(240, 70 + 30 * len(items)),
        xaxis=make_axis("support", tickformat=".3~p"),
        yaxis=name_axis(names, 22, 2, range=[len(items) - 0.5, -0.5], tickfont={"size": 11}),
    )
    return Chart(words.FREQUENCY, [bars], layout, names)


def heatmap(grid: PairGrid) -> Chart:
    """Colour each pair by its lift."""
    items, counts, expected = grid
    if len(items) < 2:
        return empty_chart(words.HEATMAP)
    # A pair that never met is drawn as if it had met half a time, or as expected if that is less.
    log_lifts = np.log(np.where(counts == 0, np.minimum(0.5, expected), counts) / expected)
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
        "customdata": [[[a, b] for b in positions] for a in positions],
        "hoverinfo": "text",
        "hoverongaps": False,
        "coloraxis": "coloraxis",
        "xgap": 1,
        "ygap": 1,
    }
    longest, font = min(max(map(len, names)), _HEATMAP_CHARACTERS), {"size": 11}
    layout = make_layout(
        max(360, 60 + 7 * longest + 20 * len(names)),
        xaxis=name_axis(names, _HEATMAP_CHARACTERS, tickangle=-90, tickfont=font),
        yaxis=name_axis(names, _HEATMAP_CHARACTERS, autorange="reversed", tickfont=font),
        # The pairs that never met are left out of the colour scale, which they would stretch.
        coloraxis=lift_colours(log_lifts[counts > 0], "#F7F7F7"),
    )
    return Chart(words.HEATMAP, [cells], layout, names)


def network(pairs: pl.DataFrame) -> Chart:
    """Draw each pair (`a`, `b`, `count`, `expected`, `lift`) as a line between its items."""
    caption = words.network_caption(pairs.height)
    if pairs.is_empty():
        return empty_chart(caption)
    ends = [(str(a), str(b)) for a, b in pairs.select("a", "b").iter_rows()]
    names = list(dict.fromkeys(name for pair in ends for name in pair))
    edges = np.array([[names.index(a), names.index(b)] for a, b in ends])
    labels = distinct_labels(names, _LABEL_CHARACTERS, _LABEL_LINES)
    points, height = _place(edges, names, labels)

    log_lifts = np.log(pairs["lift"].to_numpy())
    lines = [
        _at(points[edge], mode="lines", hoverinfo="skip", line={"color": "#A9CDE5", "width": width})
        for edge, width in zip(edges, (1 + 5 * log_lifts / log_lifts.max()).tolist(), strict=True)
    ]
    facts = zip(ends, pairs["count"], pairs["expected"], strict=True)
    middles = _at(
        points[edges].mean(axis=1),
        hovertext=[_pair_tooltip(*pair, count, expected) for pair, count, expected in facts],
        customdata=edges.tolist(),
        marker={"color": BLUE, "size": 7, "opacity": 0.6},
    )
    box = {"bgcolor": "white", "bordercolor": BLUE, "borderpad": 2, "font": {"size": 11}}
    nodes = [
        {"x": x, "y": y, "text": text, "hovertext": tooltip(name), "showarrow": False, **box}
        for (x, y), text, name in zip(points.tolist(), labels, names, strict=True)
    ]
    layout = make_layout(
        height + 20,
        xaxis={"visible": False, "range": [0, _NETWORK_WIDTH]},
        yaxis={"visible": False, "range": [0, height]},
        annotations=nodes,
        showlegend=False,
    )
    return Chart(caption, [*lines, middles], layout, names)


def _place(edges: np.ndarray, names: list[str], labels: list[str]) -> tuple[Floats, int]:
    """Return the middle of each node's label, with no two overlapping, and the height needed."""
    linked = np.zeros((len(names), len(names)))
    linked[edges[:, 0], edges[:, 1]] = linked[edges[:, 1], edges[:, 0]] = 1
    width = _GAP + _CHARACTER_WIDTH * min(max(map(len, names)) + 1, _LABEL_CHARACTERS)
    height = _GAP + _LINE_HEIGHT * (1 + max(text.count("<br>") for text in labels))
    spread = np.array([_NETWORK_WIDTH - width, (height + 35) * np.sqrt(len(names))])
    points = (
        clear_boxes(spread_nodes(linked) * spread, width, height) + np.array([width, height]) / 2
    )
    return points.round(1), int(points[:, 1].max() + height / 2)


def _at(points: Floats, **style: object) -> Spec:
    x, y = points.T.tolist()
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "hoverinfo": "text"} | style


def _pair_tooltip(a: str, b: str, count: float, expected: float) -> str:
    return tooltip(f"{a} + {b}", words.describe_cell(count, expected))
