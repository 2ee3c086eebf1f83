"""The evidence for one rule, laid out."""

import math
from collections.abc import Callable, Sequence
from textwrap import fill
from typing import TYPE_CHECKING

from basketry.options.mining import APART
from basketry.wording.grid import Grid, html_block
from basketry.wording.sequences import describe_follow_up
from basketry.wording.text import (
    Terms,
    escape_controls,
    format_amount,
    format_count,
    format_items,
    format_number,
    format_share,
    format_some,
    terminal_width,
)
from basketry.wording.verdicts import MEANINGS, two_by_two

if TYPE_CHECKING:
    from basketry.model.explanation import Example, Explanation

_SAME_VISIT = "Bought on the same visit. Here each visit of a known customer is one basket:"
_PROSE_WIDTH = 88
_ITEMS_SHOWN = 12
_UNDEFINED = "undefined"


def show_explanation(rule: "Explanation") -> str:
    """Return the explanation with its notes."""
    return "\n\n".join([explanation_text(rule, terminal_width() or _PROSE_WIDTH), *rule.notes])


def show_explanation_as_html(rule: "Explanation") -> str:
    """Return the explanation with its notes, for a notebook."""
    return html_block(*_parts(rule), *rule.notes)


def _figures(rule: "Explanation") -> list[tuple[str, str, str]]:
    """Return the name, the value and a remark for each figure, as text."""
    x, y = format_items(rule.antecedent), format_items(rule.consequent)
    unit = Terms(rule.is_table).unit
    figures = [
        ("observed", format_count(rule.count, unit), f"support {format_share(rule.support)}"),
        ("expected", format_amount(rule.expected), "if the two sides were unrelated"),
        ("confidence", _shown(format_share, rule.confidence), f"P({y} | {x})"),
        ("  interval", *_interval(rule, format_share, rule.confidence_interval)),
        ("  baseline", format_share(rule.baseline), f"P({y})"),
        ("reversed", _shown(format_share, rule.reverse_confidence), f"P({x} | {y})"),
        ("  baseline", format_share(rule.coverage), f"P({x})"),
        ("lift", _shown(format_number, rule.lift), "confidence / baseline, the same both ways"),
        ("  interval", *_interval(rule, format_number, rule.lift_interval)),
        ("added value", _shown(_points, rule.added_value), "confidence - baseline"),
    ]
    if rule.size_expected is not None:
        remark = f"basket sizes alone predict {format_amount(rule.size_expected)}"
        figures.append(("adjusted lift", _shown(format_number, rule.adjusted_lift), remark))
    for groups, mean in (("weeks", rule.week_expected), ("stores", rule.store_expected)):
        if mean is not None:
            remark = f"from basket sizes and the {groups} that each side sells in"
            figures.append((f"expected by {groups}", format_amount(mean), remark))
    if rule.customers is not None and rule.top_customer_share is not None:
        remark = f"the top one has {format_share(rule.top_customer_share)} of the baskets"
        figures.append(("customers", f"{rule.customers:,}", remark))
    return figures + _p_values(rule)


def _p_values(rule: "Explanation") -> list[tuple[str, str, str]]:
    """Return the figures of the tests: for a pair below its expected count, of being apart."""
    level = _probability(rule.log10_level)
    if len(rule.antecedent) + len(rule.consequent) == 2 and rule.count < rule.expected:
        outcome = "so they are apart" if rule.apart else "so they are not shown to be apart"
        if not rule.apart and rule.log10_apart_p <= rule.log10_level:
            outcome = "it is, but they fail a further test of being apart"
        return [
            ("Fisher's p", _probability(rule.log10_apart_p), "for being together so seldom"),
            ("  must be under", level, outcome),
        ]
    outcome = "survives" if rule.survives_search else "does not survive"
    figures = [
        ("Fisher's p", _probability(rule.log10_fisher_p), "for this rule taken alone"),
        ("  must be under", level, f"so it {outcome} the search"),
    ]
    if rule.log10_customer_p is not None:
        log10_p = min(0, rule.log10_customer_p)
        figures.append(("customer p", _probability(log10_p), "with each customer counted once"))
    return figures


def _interval(
    rule: "Explanation", show: Callable[[float], str], ends: tuple[float, float] | None
) -> tuple[str, str]:
    shown = _UNDEFINED if ends is None else " to ".join(map(show, ends))
    return shown, f"at {100 * (1 - rule.alpha):g}%"


def explanation_text(rule: "Explanation", width: int | None = None) -> str:
    """Return the explanation for a terminal of that width, without its notes."""
    prose_width = min(width or _PROSE_WIDTH, _PROSE_WIDTH)
    blocks = (
        part.text(width)
        if isinstance(part, Grid)
        else fill(part, prose_width, break_on_hyphens=False)
        for part in _parts(rule)
    )
    return "\n\n".join(blocks)


def _parts(rule: "Explanation") -> list[str | Grid]:
    headings, *counts = two_by_two(rule)
    verdict = f"{rule.verdict} and {APART}" if rule.apart else rule.verdict
    parts: list[str | Grid] = [
        *([*describe_follow_up(rule.later), _SAME_VISIT] if rule.later else []),
        f"{rule.title}: {verdict}. {MEANINGS[APART if rule.apart else rule.verdict]}",
        escape_controls(" ".join(rule.sentences)),
        _grid(headings, counts, numeric=headings[1:]),
        _grid(["figure", "value", "meaning"], _figures(rule), numeric=["value"]),
    ]
    if rule.examples:
        heading = f"some {Terms(rule.is_table).unit}s with both sides"
        parts.append(_grid([heading], [[describe_example(example)] for example in rule.examples]))
    return parts


def describe_example(example: "Example") -> str:
    """Name a basket and some of its items."""
    shown = format_some(example.items, _ITEMS_SHOWN)
    return shown if example.basket is None else f"{example.basket}: {shown}"


def _grid(
    headings: Sequence[str], rows: Sequence[Sequence[str]], numeric: Sequence[str] = ()
) -> Grid:
    cells = ([escape_controls(cell) for cell in column] for column in zip(*rows, strict=True))
    return Grid(dict(zip(headings, cells, strict=True)), frozenset(numeric), verbatim=True)


def _shown(show: Callable[[float], str], value: float | None) -> str:
    return _UNDEFINED if value is None else show(value)


def _points(difference: float) -> str:
    return f"{'-' if difference < 0 else '+'}{format_amount(100 * abs(difference))} points"


def _probability(log10: float) -> str:
    """Show a probability that may be too small for a float.

    >>> [_probability(log10) for log10 in (0, -2.2017, -400.0001)]
    ['1', '0.006285', '1.0e-400']
    """
    if log10 > -4:
        return f"{10**log10:.4g}"
    digits, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{digits}e{math.floor(log10) + int(carry)}"
