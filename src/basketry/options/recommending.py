"""The options that say what to offer."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal

from basketry.errors import BasketryError
from basketry.measures.catalogue import MeasureName, find_measure
from basketry.messages import FILE, ITEM, Message, mention, omit, one_of, use
from basketry.options.checks import fold_choice, proper_fraction, refusal, zero_or_more
from basketry.options.declaring import Several, option
from basketry.options.inputs import BasketsLike, Label, RulesLike
from basketry.options.mining import RuleOptions
from basketry.options.running import RunOptions

Score = Literal["fitted", "sure_confidence", "adjusted_lift"] | MeasureName
#: All the rules that a basket fires, with weights that were fitted on held-out baskets.
FITTED: Score = "fitted"
#: The lower end of the 95% interval of the confidence, so a rule on few baskets counts for less.
SURE_CONFIDENCE: Score = "sure_confidence"
ADJUSTED_LIFT: Score = "adjusted_lift"
DEFAULT_TOP = 5

#: The options of a search that the fitted score can obey, or that do not affect it.
_FIT_FOR_LINKS = {
    *("min_count", "min_support", "consequent", "across", "evidence", "alpha"),
    *("max_size", "max_antecedent", "max_consequent", "max_results", "algorithm", "sort"),
    *("measures", "top", *RunOptions.declared()),
}


def check_score(name: str, value: Any) -> str:
    """Return the canonical name of a score."""
    own = {fold_choice(each): each for each in (FITTED, SURE_CONFIDENCE, ADJUSTED_LIFT)}
    if fold_choice(value) in own:
        return own[fold_choice(value)]
    measure = find_measure(value)
    if not measure.from_cells or measure.lower_is_better:
        others = one_of(use(score=each) for each in (SURE_CONFIDENCE, "confidence", "lift"))
        allowed = "a measure of the 2x2 table for which higher is better"
        raise refusal(name, allowed, value, "Try ", others, ".")
    return measure.name


class Offering(RuleOptions):
    """Which rules make offers."""

    topic: ClassVar[str] = "Offers"

    # Longer rules cost more and recommend no better.
    max_size: int | None = RuleOptions.like("max_size", default=3)
    fallback: bool | None = option(
        "Fill any empty places with best-sellers. Default: on for baskets, off for product pages.",
        default=None,
    )

    @property
    def rule_filters(self) -> list[str]:
        """The options given that only a search for rules can follow."""
        return sorted(self.given().keys() & RuleOptions.declared().keys() - _FIT_FOR_LINKS)


class ScoreOptions(Offering):
    """Which rules make offers, and how they are ranked."""

    topic: ClassVar[str] = "Offers"

    score: Score | None = option(
        "How to rank the offers. `fitted` combines all the rules that apply, and is the default "
        "for sales. `sure_confidence` (the default for rules), `adjusted_lift` and measures such "
        "as `lift` score each item by its best rule.",
        default=None,
        check=check_score,
    )


class RecommenderOptions(ScoreOptions):
    """The options of `Recommender`."""

    rules: BasketsLike | RulesLike = option(
        "Sales to fit, rules, or the file of saved rules or of a saved recommender.", kw_only=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.top is not None:
            raise BasketryError(Message(omit("top"), " is given with each basket, not here."))


class _Testing(Offering):
    topic: ClassVar[str] = "Offers"

    top: int = option(
        "How many items to offer for each basket or product page.", default=DEFAULT_TOP
    )
    each_item: bool = option("Make the offers for every product's own page.", default=False)
    holdout: float = option(
        "The share of the baskets that a backtest holds out.",
        default=0.2,
        check=proper_fraction,
        metavar="FRACTION",
    )
    split: Literal["latest", "random"] | None = option(
        "Which baskets a backtest holds out. Default: the latest weeks, if there are dates.",
        default=None,
    )
    seed: int = option(
        "The random seed for the baskets and items that a backtest holds out.",
        default=0,
        check=zero_or_more,
    )


class BacktestOptions(_Testing):
    """The options of `backtest`."""

    baskets: BasketsLike | None = option(
        "Baskets to test on, such as a later month.", default=None, kw_only=False
    )
    score: Several[Score] = option(
        "The scores to try. Default: the one that `recommend` uses.", default=(), check=check_score
    )


class RecommendOptions(_Testing, ScoreOptions):
    """The options of `recommend`."""

    topic: ClassVar[str] = "Offers"

    have: Label | Iterable[Label] | None = option(
        "The items in one basket.", default=None, metavar="ITEM", repeats=True, kw_only=False
    )
    baskets: BasketsLike | None = option(
        "Many baskets to make offers for.", default=None, metavar="FILE"
    )
    customer_ids: bool = option(
        "Name each basket by its id even where that identifies a customer. Default: such baskets "
        "are numbered from 1.",
        default=False,
    )
    backtest: bool = option(
        "Hide one item of each held-out basket, and count how often it is offered.", default=False
    )

    def check_one_task(self) -> None:
        """Refuse options that ask for no offers, or for offers of two kinds."""
        given = self.given().keys()
        if self.backtest:
            if "have" in given:
                fact = "A backtest picks its own baskets, so it takes no ", omit("have"), "."
                raise BasketryError(Message(*fact))
            return
        if unused := sorted(given & {"holdout", "seed", "split"}):
            misplaced = Message(mention(unused[0]), " is for a backtest.")
            raise BasketryError(misplaced, "Add ", use(backtest=True), ".")
        asked = [name for name in ("have", "baskets", "each_item") if name in given]
        if len(asked) > 1:
            both = "Give ", mention(asked[0]), " or ", mention(asked[1]), ", not both."
            raise BasketryError(Message(*both), "Leave out ", omit(*asked[1:]), ".")
        if not asked:
            raise BasketryError(
                "There is no basket to recommend for.",
                *("Give ", use(have=ITEM), " for one basket, ", use(baskets=FILE), " for many, "),
                *(use(each_item=True), " for every product's page, or ", use(backtest=True), "."),
            )
