"""The look that all charts share."""

import html
from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from textwrap import wrap
from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import Floats
from basketry.wording.charts import Caption
from basketry.wording.text import escape_controls

Spec = dict[str, Any]

#: After Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = {
    "confirmed": "#0072B2",
    "likely": "#56B4E9",
    "season": "#009E73",
    "store": "#B8AC00",
    "few_customers": "#3B3B3B",
    "basket_size": "#E69F00",
    "redundant": "#CC79A7",
    "unproven": "#A9B2BB",
    "no_lift": "#D55E00",
}
BLUE, ORANGE, GREY, INK = COLOURS["confirmed"], COLOURS["no_lift"], COLOURS["unproven"], "#1C2733"

_GRID = "#E8ECF0"
_LIFT_TICKS = (0.01, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100, 1000, 10000)


class Chart(NamedTuple):
    """A figure, with the words that go above it."""

    caption: Caption
    data: list[Spec]
    layout: Spec
    #: A mark's `customdata` is the row of a rule, or the positions of one or two of these items.
    items: Sequence[str] = ()


def make_layout(height: int = 400, **overrides: Any) -> Spec:
    """Return a chart's layout."""
    return {
        "height": height,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "bgcolor": "white", "font": {"color": INK}},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "itemsizing": "constant",
        },
    } | overrides


def make_axis(title: str = "", **overrides: Any) -> Spec:
    """Return an axis."""
    base = {"automargin": True, "gridcolor": _GRID, "zeroline": False, "ticklabelstandoff": 4}
    return {"title": {"text": title, "standoff": 8}, **base} | overrides


def name_axis(names: list[str], width: int = 24, n_lines: int = 1, **overrides: Any) -> Spec:
    """Return an axis with a name at 0, 1, 2 and so on, so that no name is taken for a number."""
    ticks = distinct_labels(names, width, n_lines)
    return make_axis(tickvals=list(range(len(names))), ticktext=ticks, showgrid=False, **overrides)


def lift_colours(log_lifts: Floats, middle: str) -> Spec:
    """Return a colour axis for the logarithm of lift: orange below 1, blue above, evenly."""
    # A few extreme lifts would wash out the colour of all the rest.
    sizes = np.abs(log_lifts[np.isfinite(log_lifts)])
    reach = float(max(np.quantile(sizes, 0.97) if len(sizes) else 0, np.log(2)))
    ticks = [lift for lift in _LIFT_TICKS if abs(np.log(lift)) <= reach]
    ticks = [lift for lift in ticks if lift == 1 or abs(np.log(lift)) > reach / 4]
    return {
        "colorscale": [
            [0, "#9C3D00"],
            [0.25, "#F0A060"],
            [0.5, middle],
            [0.75, "#4FA3D6"],
            [1, "#053B66"],
        ],
        "cmin": -reach,
        "cmax": reach,
        "colorbar": {
            "title": {"text": "lift"},
            "tickvals": np.log(ticks).tolist(),
            "ticktext": [f"{lift:g}" for lift in ticks],
            "thickness": 12,
            "outlinewidth": 0,
        },
    }


def label(text: object, width: int = 24, n_lines: int = 1) -> str:
    """Return users' text wrapped to a few lines, with nothing that Plotly would take for markup.

    >>> label("<b>$5 gift</b> with a very long name", 16, 2)
    '&lt;b&gt;&#36;5 gift&lt;/b&gt;<br>with a very lon…'
    """
    plain = escape_controls(str(text))
    if any(character >= "\u2e80" for character in plain):  # CJK characters are twice as wide.
        width = width * 3 // 5
    lines = [plain] if len(plain) <= width else wrap(plain, width, break_on_hyphens=False)
    if len(lines) > n_lines:
        lines[n_lines - 1 :] = [" ".join(lines[n_lines - 1 :])[: width - 1] + "…"]
    return "<br>".join(html.escape(line, quote=False).replace("$", "&#36;") for line in lines)


def distinct_labels(names: Sequence[str], width: int, n_lines: int = 1) -> list[str]:
    """Return a short label for each name. If two would be the same, cut out their shared middle.

    >>> distinct_labels(["regency teacup, green", "regency teacup, pink", "regency plate"], 14)
    ['rege… green', 'rege… pink', 'regency plate']
    """
    labels = [label(name, width, n_lines) for name in names]
    for alike in _alike(labels):
        columns = takewhile(
            lambda each: len(set(each)) == 1, zip(*(names[n] for n in alike), strict=False)
        )
        shared = "".join(column[0] for column in columns)
        kept = width * n_lines // 3
        # Go back to the start of the word in which the names first differ, unless that is far.
        cut = max(shared.rfind(" "), shared.rfind("="), len(shared) - kept, 0)
        for n in alike:
            labels[n] = label(f"{names[n][: min(kept, cut)]}…{names[n][cut:]}", width, n_lines)
    for alike in _alike(labels):
        for turn, n in enumerate(alike, 1):
            labels[n] += f" ({turn})"
    return labels


def _alike(labels: list[str]) -> list[list[int]]:
    positions = defaultdict(list)
    for position, text in enumerate(labels):
        positions[text].append(position)
    return [each for each in positions.values() if len(each) > 1]


def tooltip(subject: str, *details: str) -> str:
    """Return hover text: users' text in bold, then lines of our own."""
    return "<br>".join([f"<b>{label(subject, 44, 6)}</b>", *details])


def empty_chart(caption: Caption) -> Chart:
    """Return a chart that says why it has nothing to show."""
    note = {"text": caption.if_empty, "showarrow": False, "xref": "paper", "yref": "paper"}
    hidden = {"visible": False}
    layout = make_layout(200, xaxis=hidden, yaxis=hidden, annotations=[note])
    return Chart(caption._replace(text=caption.if_empty), [], layout)
