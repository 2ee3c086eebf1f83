"""Everything that is known about one rule."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from html import escape
from textwrap import fill
from typing import Any

from basketry.model.facts import RuleFacts
from basketry.model.labels import Label
from basketry.model.verdicts import MEANINGS
from basketry.model.wording import (
    amount,
    count_of,
    describe_rule,
    percent,
    ratio,
    two_by_two,
    unit_of,
)

_WIDTH = 80
_ITEMS_SHOWN = 12
_UNDEFINED = "undefined"


@dataclass(frozen=True, kw_only=True)
class Example:
    """A basket that holds both sides of a rule."""

    #: The user's name for it, such as its order number.
    basket: str | None
    items: list[Label]

    def __str__(self) -> str:
        hidden = len(self.items) - _ITEMS_SHOWN
        shown = _listed(self.items[:_ITEMS_SHOWN]) + (f" and {hidden:,} more" if hidden > 0 else "")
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
    #: The measures that were asked for.
    measures: Mapping[str, float | None] = field(default_factory=dict)
    examples: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The rule with its arrow."""
        return f"{_listed(self.antecedent)} → {_listed(self.consequent)}"

    @property
    def sentences(self) -> list[str]:
        """The rule in plain words."""
        return describe_rule(self)

    def to_dict(self) -> dict[str, Any]:
        """Return every attribute, in a form that is valid JSON: an infinite value becomes None."""
        values = asdict(self)
        values = values | values.pop("measures")
        cells = ("both", "antecedent_only", "consequent_only", "neither")
        values |= {"cells": dict(zip(cells, self.cells, strict=True)), "sentences": self.sentences}
        return {name: _for_json(value) for name, value in values.items()}

    def figures(self) -> list[tuple[str, str, str]]:
        """Return the name, the value and a remark for each figure, as text."""
        x, y = _listed(self.antecedent), _listed(self.consequent)
        unit = unit_of(self)
        figures = [
            ("observed", count_of(self.count, unit), f"support {percent(self.support)}"),
            ("expected", amount(self.expected), "if the two sides were unrelated"),
            ("confidence", _shown(percent, self.confidence), f"P({y} | {x})"),
            ("  interval", *self._interval(percent, self.confidence_interval)),
            ("  baseline", percent(self.baseline), f"P({y})"),
            ("reversed", _shown(percent, self.reverse_confidence), f"P({x} | {y})"),
            ("  baseline", percent(self.coverage), f"P({x})"),
            ("lift", _shown(ratio, self.lift), "confidence / baseline, the same both ways"),
            ("  interval", *self._interval(ratio, self.lift_interval)),
            ("added value", _shown(_points, self.added_value), "confidence - baseline"),
        ]
        if self.size_expected is not None:
            remark = f"basket sizes alone predict {amount(self.size_expected)}"
            figures.append(("adjusted lift", _shown(ratio, self.adjusted_lift), remark))
        outcome = "survives" if self.survives_search else "does not survive"
        return [
            *figures,
            *((name, _shown("{:.4g}".format, value), "") for name, value in self.measures.items()),
            ("Fisher's p", _probability(self.log10_fisher_p), "for this rule taken alone"),
            ("  must be under", _probability(self.log10_level), f"so it {outcome} the search"),
        ]

    def _interval(
        self, show: Callable[[float], str], ends: tuple[float, float] | None
    ) -> tuple[str, str]:
        shown = _UNDEFINED if ends is None else " to ".join(map(show, ends))
        return shown, f"at {100 * (1 - self.alpha):g}%"

    def _examples_heading(self) -> str:
        return f"Some {unit_of(self)}s with both sides"

    def __repr__(self) -> str:
        blocks = [
            f"{self.title}\n{_wrapped(f'{self.verdict}: {MEANINGS[self.verdict]}')}",
            _wrapped(" ".join(self.sentences)),
            _aligned(two_by_two(self), "<>>>"),
            _aligned(self.figures(), "<><"),
        ]
        if self.examples:
            lines = (_wrapped(str(example), "  ") for example in self.examples)
            blocks.append("\n".join([f"{self._examples_heading()}:", *lines]))
        blocks.extend(map(_wrapped, self.notes))
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        headings, *counts = two_by_two(self)
        parts = [
            _tag("h4", self.title),
            f"<p>{_tag('strong', self.verdict)}: {escape(MEANINGS[self.verdict])}</p>",
            _tag("p", " ".join(self.sentences)),
            f"<table><tr>{''.join(_tag('th', name) for name in headings)}</tr>{_rows(counts)}</table>",
            f"<table>{_rows(self.figures())}</table>",
        ]
        if self.examples:
            listed = "".join(_tag("li", str(example)) for example in self.examples)
            parts.append(f"{_tag('p', f'{self._examples_heading()}:')}<ul>{listed}</ul>")
        parts.extend(_tag("p", note) for note in self.notes)
        # The class stops a notebook from reading dollar signs in labels as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _listed(items: Iterable[Label]) -> str:
    return ", ".join(map(str, items))


def _shown(show: Callable[[float], str], value: float | None) -> str:
    return _UNDEFINED if value is None else show(value)


def _points(difference: float) -> str:
    return f"{'-' if difference < 0 else '+'}{amount(100 * abs(difference))} points"


def _probability(log10: float) -> str:
    """Show a probability that may be too small for a float.

    >>> [_probability(log10) for log10 in (0, -2.2017, -400.0001)]
    ['1', '0.006285', '1.0e-400']
    """
    if log10 > -4:
        return f"{10**log10:.4g}"
    digits, carry = f"{10 ** (log10 % 1):.1e}".split("e")
    return f"{digits}e{math.floor(log10) + int(carry)}"


def _for_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _wrapped(text: str, indent: str = "") -> str:
    return fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=2 * indent, break_on_hyphens=False
    )


def _aligned(rows: Iterable[Iterable[str]], sides: str) -> str:
    columns = [
        [f"{cell:{side}{max(map(len, column))}}" for cell in column]
        for side, column in zip(sides, zip(*rows, strict=True), strict=True)
    ]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _rows(rows: Iterable[Iterable[str]]) -> str:
    return "".join(
        f"<tr>{_tag('th', name)}{''.join(_tag('td', cell) for cell in cells)}</tr>"
        for name, *cells in rows
    )
