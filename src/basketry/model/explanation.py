"""Everything that is known about one rule."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from basketry.model.sequences import FollowUp
from basketry.options.inputs import Label
from basketry.wording.explanation import (
    describe_example,
    show_explanation,
    show_explanation_as_html,
)
from basketry.wording.text import (
    for_json,
    format_rule,
)
from basketry.wording.verdicts import describe_habits, describe_rule


@dataclass(frozen=True, kw_only=True)
class ShorterRule:
    """The rule with one antecedent item fewer that a redundant rule does not improve on."""

    antecedent: list[Label]
    consequent: list[Label]
    count: int
    antecedent_count: int
    confidence: float


@dataclass(frozen=True, kw_only=True)
class RuleFacts:
    """A row of a rule table, with what else is needed to put it into words. 0/0 is None."""

    antecedent: list[Label]
    consequent: list[Label]
    count: int
    antecedent_count: int
    consequent_count: int
    expected: float
    support: float
    confidence: float | None
    baseline: float
    lift: float | None
    adjusted_lift: float | None = None
    #: How many customers have a basket with both sides.
    customers: int | None = None
    #: The share of those baskets that belongs to the customer with the most of them.
    top_customer_share: float | None = None
    #: The count that basket sizes and weeks predict.
    week_expected: float | None = None
    #: The count that basket sizes and stores predict.
    store_expected: float | None = None
    verdict: str | None = None
    n_baskets: int
    #: Whether the baskets are the rows of an attribute table.
    is_table: bool = False
    shorter_rule: ShorterRule | None = None
    #: Whether two items are together less often than chance, by the tests of `mine_pairs`.
    apart: bool = False

    @classmethod
    def from_row(cls, row: Mapping[str, Any], **others: Any) -> Self:
        """Take the columns that are fields from a row. `others` must give `n_baskets`."""
        return cls(**{f.name: row[f.name] for f in fields(cls) if f.name in row} | others)

    @property
    def cells(self) -> tuple[int, int, int, int]:
        """The baskets with both sides, the antecedent only, the consequent only, and neither."""
        only_consequent = self.consequent_count - self.count
        neither = self.n_baskets - self.antecedent_count - only_consequent
        return self.count, self.antecedent_count - self.count, only_consequent, neither


@dataclass(frozen=True, kw_only=True)
class Example:
    """A basket that holds both sides of a rule."""

    #: The user's name for it, such as its order number.
    basket: str | None
    items: list[Label]

    def __str__(self) -> str:
        return describe_example(self)


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation(RuleFacts):
    """What `explain` gives: a rule's columns as attributes, and the evidence behind its verdict."""

    verdict: str
    #: P(X|Y), the confidence of the rule from right to left.
    reverse_confidence: float | None
    #: P(X), which is the baseline of that reverse rule.
    coverage: float
    added_value: float | None
    alpha: float
    #: The interval of the confidence at the level 1 - alpha, for this rule taken alone.
    confidence_interval: tuple[float, float] | None
    lift_interval: tuple[float, float] | None
    #: Fisher's one-sided p for this rule taken alone.
    fisher_p: float
    #: The largest p that is significant, allowing for every rule that a search could find.
    level: float
    #: The logarithm of `fisher_p`, which can itself round to 0.
    log10_fisher_p: float
    log10_level: float
    survives_search: bool
    #: The logarithm of Fisher's p in the other direction, for being together so seldom.
    log10_apart_p: float
    #: The count that basket sizes alone predict.
    size_expected: float | None
    #: The logarithm of the customer test's p.
    log10_customer_p: float | None = None
    #: The baskets with both sides, among the customers who buy each side on some trips only.
    habit_count: int | None = None
    #: The number of such baskets that those customers' own habits predict.
    habit_expected: float | None = None
    #: "same_trip" or "same_people", by those two figures, or None if they do not tell.
    together: str | None = None
    #: What customers buy on later visits, if `within` was given.
    later: FollowUp | None = None
    examples: tuple[Example, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The rule with its arrow."""
        return format_rule(self.antecedent, self.consequent)

    @property
    def sentences(self) -> list[str]:
        """The rule in plain words."""
        return [*describe_rule(self), *describe_habits(self)]

    def to_dict(self) -> dict[str, Any]:
        """Return every attribute, in a form that is valid JSON."""
        values = asdict(self)
        cells = ("both", "antecedent_only", "consequent_only", "neither")
        values |= {"cells": dict(zip(cells, self.cells, strict=True)), "sentences": self.sentences}
        return dict(for_json(values))

    def __repr__(self) -> str:
        return show_explanation(self)

    def _repr_html_(self) -> str:
        return show_explanation_as_html(self)
