"""One rule's numbers, as plain Python values."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from basketry.options.inputs import Label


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
    verdict: str | None = None
    n_baskets: int
    #: Whether the baskets are the rows of an attribute table.
    is_table: bool = False
    shorter_rule: ShorterRule | None = None
    #: Whether two items are together less often than chance and basket size allow.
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
