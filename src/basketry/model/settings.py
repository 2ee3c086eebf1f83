"""How a result was made."""

from dataclasses import dataclass, fields
from typing import Any, Self

from basketry.options.declaring import Options
from basketry.options.inputs import Label


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The record of a search: its options as they were applied. JSON can hold every value."""

    #: The count that an itemset needed, whether given, worked out from `min_support`, or chosen.
    min_count: int
    min_support: float | None = None
    #: Whether no threshold was given, so that `min_count` is the default one.
    threshold_chosen: bool = False
    min_size: int = 1
    max_size: int | None = None
    kind: str = "all"
    #: The algorithm that ran, never "auto". It is "lcm" for closed and maximal itemsets,
    #: and "prefixspan" for sequences and follow-ups.
    algorithm: str = "eclat"
    min_confidence: float = 0
    min_lift: float | None = None
    max_antecedent: int | None = None
    max_consequent: int | None = 1
    antecedent: tuple[Label, ...] = ()
    consequent: tuple[Label, ...] = ()
    across: str | None = None
    verdict: tuple[str, ...] = ()
    top: int | None = None
    sort: str | None = None
    evidence: bool = False
    alpha: float = 0.05
    measures: tuple[str, ...] = ()
    #: The limits on the days, or steps, between a customer's visits.
    min_gap: int | None = None
    max_gap: int | None = None
    within: int | None = None

    @classmethod
    def applying(cls, options: Options, **decided: Any) -> Self:
        """Record `options`, with the values that the search `decided` in place of those asked."""
        names = (each.name for each in fields(cls) if each.name in options.declared())
        return cls(**{name: getattr(options, name) for name in names} | decided)
