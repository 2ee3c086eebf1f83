"""Everything that is known about one rule."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from textwrap import fill
from typing import Any

from basketry.model.facts import RuleFacts
from basketry.model.verdicts import APART, MEANINGS
from basketry.model.wording import describe_rule, two_by_two, unit_of
from basketry.options.inputs import Label
from basketry.wording.grid import Grid, html_block
from basketry.wording.text import (
    escape_controls,
    for_json,
    format_amount,
    format_count,
    format_items,
    format_number,
    format_rule,
    format_share,
    format_some,
    terminal_width,
)

_PROSE_WIDTH = 88
_ITEMS_SHOWN = 12
_UNDEFINED = "undefined"


@dataclass(frozen=True, kw_only=True)
class Example:
    """A basket that holds both sides of a rule."""

    #: The user's name for it, such as its order number.
    basket: str | None
    items: list[Label]

    def __str__(self) -> str:
        shown = format_some(self.items, _ITEMS_SHOWN)
        return shown if self.basket is None else f"{self.basket}: {shown}"


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(RuleFacts):
    """What `explain` gives: a rule's columns as attributes, and the evidence behind its verdict."""

    verdict: str
    #: P(X|Y), and P(X), which is its baseline.
    reverse_confidence: float | None
    coverage: float
    added_value: float | None
    alpha: float
    #: At 1 - alpha, for this rule taken alone.
    confidence_interval: tuple[float, float] | None
    lift_interval: tuple[float, float] | None
    #: Fisher's one-sided p for this rule taken alone, and the most that it may be after a search.
    #: Both can round to 0, so their logarithms are kept too.
    fisher_p: float
    level: float
    log10_fisher_p: float
    log10_level: float
    survives_search: bool
    #: The count that basket sizes alone predict.
    size_expected: float | None
    examples: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The rule with its arrow."""
        return format_rule(self.antecedent, self.consequent)

    @property
    def sentences(self) -> list[str]:
        """The rule in plain words."""
        return describe_rule(self)

    def to_dict(self) -> dict[str, Any]:
        """Return every attribute, in a form that is valid JSON."""
        values = asdict(self)
        cells = ("both", "antecedent_only", "consequent_only", "neither")
        values |= {"cells": dict(zip(cells, self.cells, strict=True)), "sentences": self.sentences}
        return dict(for_json(values))

    def figures(self) -> list[tuple[str, str, str]]:
        """Return the name, the value and a remark for each figure, as text."""
        x, y = format_items(self.antecedent), format_items(self.consequent)
        unit = unit_of(self)
        figures = [
            ("observed", format_count(self.count, unit), f"support {format_share(self.support)}"),
            ("expected", format_amount(self.expected), "if the two sides were unrelated"),
            ("confidence", _shown(format_share, self.confidence), f"P({y} | {x})"),
            ("  interval", *self._interval(format_share, self.confidence_interval)),
            ("  baseline", format_share(self.baseline), f"P({y})"),
            ("reversed", _shown(format_share, self.reverse_confidence), f"P({x} | {y})"),
            ("  baseline", format_share(self.coverage), f"P({x})"),
            ("lift", _shown(format_number, self.lift), "confidence / baseline, the same both ways"),
            ("  interval", *self._interval(format_number, self.lift_interval)),
            ("added value", _shown(_points, self.added_value), "confidence - baseline"),
        ]
        if self.size_expected is not None:
            remark = f"basket sizes alone predict {format_amount(self.size_expected)}"
            figures.append(("adjusted lift", _shown(format_number, self.adjusted_lift), remark))
        outcome = "survives" if self.survives_search else "does not survive"
        return [
            *figures,
            ("Fisher's p", _probability(self.log10_fisher_p), "for this rule taken alone"),
            ("  must be under", _probability(self.log10_level), f"so it {outcome} the search"),
        ]

    def _interval(
        self, show: Callable[[float], str], ends: tuple[float, float] | None
    ) -> tuple[str, str]:
        shown = _UNDEFINED if ends is None else " to ".join(map(show, ends))
        return shown, f"at {100 * (1 - self.alpha):g}%"

    def text(self, width: int | None = None) -> str:
        """Return the explanation for a terminal of that width, without its notes."""
        prose_width = min(width or _PROSE_WIDTH, _PROSE_WIDTH)
        blocks = (
            part.text(width)
            if isinstance(part, Grid)
            else fill(part, prose_width, break_on_hyphens=False)
            for part in self._parts()
        )
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return "\n\n".join([self.text(terminal_width() or _PROSE_WIDTH), *self.notes])

    def _repr_html_(self) -> str:
        return html_block(*self._parts(), *self.notes)

    def _parts(self) -> list[str | Grid]:
        headings, *counts = two_by_two(self)
        verdict = f"{self.verdict} and {APART}" if self.apart else self.verdict
        parts: list[str | Grid] = [
            f"{self.title}: {verdict}. {MEANINGS[APART if self.apart else self.verdict]}",
            escape_controls(" ".join(self.sentences)),
            _grid(headings, counts, numeric=headings[1:]),
            _grid(["figure", "value", "meaning"], self.figures(), numeric=["value"]),
        ]
        if self.examples:
            heading = f"some {unit_of(self)}s with both sides"
            parts.append(_grid([heading], [[str(example)] for example in self.examples]))
        return parts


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
