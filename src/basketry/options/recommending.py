"""The options that say what to offer."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from basketry.measures.catalogue import MeasureName, find_measure
from basketry.messages import one_of, use
from basketry.options.checks import fold_choice, number, refusal, zero_or_more
from basketry.options.declaring import Several, option
from basketry.options.inputs import BasketsLike, Label
from basketry.options.mining import RuleOptions

Score = Literal["sure_confidence"] | MeasureName
#: The lower end of the 95% interval of the confidence, so a rule on few baskets counts for less.
SURE_CONFIDENCE: Score = "sure_confidence"
DEFAULT_TOP = 5


def check_score(name: str, value: Any) -> str:
    """Return the one name of a score."""
    if fold_choice(value) == fold_choice(SURE_CONFIDENCE):
        return SURE_CONFIDENCE
    measure = find_measure(value)
    if not measure.from_cells or measure.lower_is_better:
        others = one_of(use(score=each) for each in (SURE_CONFIDENCE, "confidence", "lift"))
        allowed = "a measure of the 2x2 table for which higher is better"
        raise refusal(name, allowed, value, "Try ", others, ".")
    return measure.name


def _holdout(name: str, value: Any) -> float:
    if 0 < (share := number(name, value)) < 1:
        return share
    raise refusal(name, "above 0 and below 1", value)


class _Offering(RuleOptions):
    topic: ClassVar[str] = "Offers"

    # Longer rules cost more and recommend no better.
    max_size: int | None = RuleOptions.like("max_size", default=3)
    top: int = option("How many items a basket is offered.", default=DEFAULT_TOP)
    fallback: bool = option("Fill up with best-sellers.", default=True)
    holdout: float = option(
        "The share of the baskets that a backtest holds out.",
        default=0.2,
        check=_holdout,
        metavar="FRACTION",
    )
    seed: int = option(
        "Decides which baskets and items a backtest holds out.", default=0, check=zero_or_more
    )


class BacktestOptions(_Offering):
    """The options of `backtest`."""

    baskets: BasketsLike | None = option(
        "Baskets to test on, such as a later month.", default=None, kw_only=False
    )
    score: Several[Score] = option(
        "The scores to try.", default=(SURE_CONFIDENCE,), check=check_score
    )


class RecommendOptions(_Offering):
    """The options of `recommend`."""

    have: Label | Iterable[Label] | None = option(
        "The items in one basket.", default=None, metavar="ITEM", repeats=True, kw_only=False
    )
    baskets: BasketsLike | None = option(
        "Many baskets to make offers for.", default=None, metavar="FILE"
    )
    score: Score = option(
        "What ranks the offers: `sure_confidence`, or a measure such as `lift`.",
        default=SURE_CONFIDENCE,
        check=check_score,
    )
    backtest: bool = option("Hide items of held-out baskets, and count the hits.", default=False)
