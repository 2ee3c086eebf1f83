"""How a result was made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from basketry.options.inputs import Label

ALGORITHMS = ("auto", "eclat", "fpgrowth", "apriori", "brute")
KINDS = ("all", "closed", "maximal", "generators")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a search, as they were applied. Every value can be stored as JSON."""

    #: The count that an itemset needed, whether given, worked out from `min_support`, or chosen.
    min_count: int
    min_support: float | None = None
    #: Whether no threshold was given, so that `min_count` is the default one.
    threshold_chosen: bool = False
    min_size: int = 1
    max_size: int | None = None
    kind: str = "all"
    #: The algorithm that ran, never "auto". It is "lcm" for closed and maximal itemsets.
    algorithm: str = "eclat"
    min_confidence: float = 0
    min_lift: float | None = None
    max_antecedent: int | None = None
    max_consequent: int | None = 1
    antecedent: tuple["Label", ...] = ()
    consequent: tuple["Label", ...] = ()
    verdict: tuple[str, ...] = ()
    top: int | None = None
    sort: str | None = None
    evidence: bool = False
    alpha: float = 0.05
    measures: tuple[str, ...] = ()
