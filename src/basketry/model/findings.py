"""The few rules of a search that deserve a reader's attention."""

from dataclasses import dataclass

from basketry.model.explanation import RuleFacts


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One such rule."""

    #: Its row in the table of rules.
    row: int
    facts: RuleFacts
    #: Whether its mirror image has the same verdict.
    both_ways: bool = False
    #: The baskets beyond chance, and their value if that is known.
    excess: float
    value: float | None = None
    #: Whether one order makes up most of that value.
    is_lopsided: bool = False


@dataclass(frozen=True, kw_only=True)
class Findings:
    """What to act on, and what to beware of."""

    #: The best rules that can be believed, or else the best there are. Each adds a new item.
    links: list[Finding]
    #: Rules that invite an action which the evidence does not support.
    misleading: list[Finding]
    #: The confirmed links of the highest value, where the money paid is known.
    richest: list[Finding]
    #: A typical rule for each verdict.
    examples: dict[str, Finding]

    @property
    def best_verdict(self) -> str | None:
        """The verdict of the first link, if there is one."""
        return self.links[0].facts.verdict if self.links else None
