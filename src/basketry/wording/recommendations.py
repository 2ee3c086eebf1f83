"""Offers and their backtest, in words."""

from typing import TYPE_CHECKING, ClassVar

import polars as pl

from basketry.errors import BasketryError
from basketry.messages import FILE, OMITTED, Message, change, mention, omit, one_of, use
from basketry.options.recommending import FITTED, SURE_CONFIDENCE
from basketry.wording.columns import LABEL, SHARE, STANDARD_FORMATS, Formats
from basketry.wording.results import Preview, View
from basketry.wording.text import format_count, format_items, format_share, format_some

if TYPE_CHECKING:
    from basketry.model.provenance import Provenance
    from basketry.model.recommendations import Backtest, ProductPages, Recommendations

NO_GAIN = "On these baskets the rules are not shown to do better than offering best-sellers."
_TOO_FEW_WEEKS = "The dates do not divide into earlier and later weeks near that share."
RANDOM_SPLIT = f"Baskets were held out at random. {_TOO_FEW_WEEKS}"
IDS_HIDDEN = Message(
    "The baskets are numbered from 1, because their ids identify customers. ",
    *("To join the offers to your own data by those ids, give ", use(customer_ids=True), "."),
)

_REASON = ("because_of", "score", "count", "confidence", "baseline", "lift", "verdict")
_OPTIONAL = ("baseline", "count", "score")


class RecommendationsView(View["Recommendations"]):
    """Offers, each with its reason."""

    noun = "recommendation"

    def summary(self) -> list[str]:
        """Return the rules that were used, then the number of offers."""
        offers = format_count(self.table.height, self.noun)
        if "basket" in self.table.columns:
            offers += f" for {format_count(self.table.filter(rank=1).height, 'basket')}"
        by = "all their rules, with fitted weights" if self.result.score == FITTED else None
        return [_describe_rules(self), f"{offers}, scored by {by or self.result.score}"]

    def remarks(self) -> list[str]:
        """Return the notes, and how many offers are only best-sellers."""
        n_filled = self.table.filter(source="best_seller").height
        filled = (
            f"Where no rule does better, best-sellers are offered: {n_filled:,} of "
            f"{format_count(self.table.height, self.noun)}."
        )
        return [*self.result.notes, *([filled] if n_filled else [])]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` offers, each with its reason."""
        head = self.table.head(limit)
        reasons = [
            format_items(held) if held else "(best-seller)" for held in head["antecedent"].to_list()
        ]
        shown = head.with_columns(because_of=pl.Series(reasons, dtype=pl.String))
        shown = shown.select(name for name in ("basket", "item", *_REASON) if name in shown.columns)
        return Preview(self.grid(shown, optional=_OPTIONAL), head.height)


class PagesView(View["ProductPages"]):
    """The offers on each product's page."""

    noun = "recommendation"
    formats: ClassVar[Formats] = {
        **STANDARD_FORMATS,
        **dict.fromkeys(("for_item", "for_item_code", "item_code"), LABEL),
    }

    def summary(self) -> list[str]:
        """Return the rules that were used, the offers by their source, and what they cover."""
        pages = self.result
        phrases = {
            "rule": "from the product's own links",
            "category": "from its category's links",
            "best_seller": "best-sellers",
        }
        counts = ((self.table.filter(source=name).height, said) for name, said in phrases.items())
        sources = ", ".join(f"{count:,} {said}" for count, said in counts if count)
        offers = format_count(self.table.height, self.noun) + (sources and f": {sources}")
        covered = f"Links cover {format_share(pages.product_coverage)} of the products"
        if pages.revenue_coverage is not None:
            covered += f" and {format_share(pages.revenue_coverage)} of the revenue"
        return [_describe_rules(self), offers, covered]

    def remarks(self) -> list[str]:
        """Return the notes, and what to do about empty pages."""
        n_empty = self.result.n_items - self.table["for_item"].n_unique()
        is_filled = bool(self.table.filter(source="best_seller").height)
        if not n_empty or is_filled or self.settings.antecedent:
            return list(self.result.notes)
        fact = f"There is no offer for {format_count(n_empty, 'product')}. "
        by_category = "Sales that are read with categories can fall back on the links of those. "
        lacks_categories = self.result.provenance.categories is None
        filler = Message("To fill pages with best-sellers, use ", use(fallback=True), ".")
        return [*self.result.notes, Message(fact, by_category if lacks_categories else "", filler)]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` offers."""
        head = self.table.head(limit)
        names = ("for_item", "item", "source", *_REASON)
        shown = head.select(name for name in names if name in head.columns)
        return Preview(self.grid(shown, optional=_OPTIONAL), head.height)


class BacktestView(View["Backtest"]):
    """How often each method found the hidden item."""

    noun = "method"
    formats: ClassVar[Formats] = {
        **STANDARD_FORMATS,
        **dict.fromkeys(("hit_rate", "hit_rate_low", "hit_rate_high"), SHARE),
        **dict.fromkeys(("page_hit_rate", "coverage"), SHARE),
    }

    def summary(self) -> list[str]:
        """Return the rules that were used, the test, then its outcome."""
        if (
            "best_sellers" not in self.table["method"].tail(1)
            or not self.table["hit_rate"][:-1].count()
        ):
            return [_describe_rules(self), format_count(self.table.height, self.noun)]
        first, start = (
            self.table.drop_nulls("hit_rate").row(0, named=True),
            self.result.held_out_from,
        )
        tested = format_count(first["n_baskets"], "held-out basket")
        rate, low, high = (format_share(first[f"hit_rate{end}"]) for end in ("", "_low", "_high"))
        return [
            _describe_rules(self),
            f"Hid one item in each of {tested}{f' from {start} on' if start else ''}, "
            f"and offered {format_count(self.result.top, 'item')}",
            f"Hit rate {rate}, against {format_share(self.result.best_seller_hit_rate)} for "
            f"best-sellers; its 95% interval is {low} to {high}",
        ]

    def preview(self, limit: int) -> Preview:
        """Return the first `limit` methods."""
        head = self.table.head(limit).drop("n_baskets")
        legend = (
            "The page hit rate is with only one of the basket's items shown. "
            "Coverage is the share of the catalogue that was ever offered."
        )
        optional = ("hit_count", "mean_reciprocal_rank")
        return Preview(self.grid(head, optional=optional), head.height, legend)


def _describe_rules(view: RecommendationsView | PagesView | BacktestView) -> str:
    return f"{format_count(view.result.n_rules, 'rule')} from {view.describe_search()}"


def describe_unknown(items: pl.Series, provenance: "Provenance") -> tuple[str, ...]:
    """Return a note on the items of a basket that the rules do not know, if there are any."""
    # Rules that were saved from a very large catalogue list only some of its items.
    where = "the rules" if provenance.n_unlisted else "the baskets that the rules came from"
    ignored = format_count(len(items), "unknown item")
    said = f"Ignored {ignored}, in none of {where}: {format_some(items)}."
    return (said,) if len(items) else ()


def describe_best_rule(filters: list[str]) -> str:
    """Say why sales were not given the fitted score."""
    return Message(
        *(mention(*filters), " chooses among mined rules, so each offer is scored by its best "),
        *("rule. For the fitted score, leave out ", omit(*filters), "."),
    )


def cannot_fit(filters: list[str]) -> BasketryError:
    """Refuse the fitted score, for rules or with options that choose among rules."""
    other = use(score=SURE_CONFIDENCE)
    if not filters:
        fact = "The fitted score needs the sales, and these are rules."
        return BasketryError(fact, "Give the sales in their place, or use ", other, ".")
    return BasketryError(
        Message("The fitted score picks its own rules, so it takes no ", mention(*filters), "."),
        *("Leave out ", omit(*filters), ", or use ", other, "."),
    )


def already_fitted(given: dict[str, object]) -> BasketryError:
    """Refuse options that a finished recommender cannot follow."""
    return BasketryError(
        Message("This recommender is already made, so ", mention(**given), " does not apply."),
        *("Leave out ", omit(*given), ", or give the sales in its place."),
    )


def no_adjusted_lift() -> BasketryError:
    """Refuse to score by a column that the rules lack."""
    return BasketryError(
        "These rules have no verdicts, and so no adjusted lift.", "Use ", use(score="lift"), "."
    )


def pages_refuse(name: str, value: object) -> BasketryError:
    """Refuse an option that does not suit product pages, which rank single rules by verdict."""
    fact = "A product's page is ranked by single rules and their verdicts, so it takes no "
    return BasketryError(
        Message(fact, mention(**{name: value}), "."), "Leave out ", omit(name), "."
    )


def have_is_a_path() -> BasketryError:
    """Refuse a file in place of items."""
    fact = Message(mention("have"), " takes the items of one basket, and never a file.")
    return BasketryError(fact, "For a file of baskets use ", use(baskets=FILE, have=OMITTED), ".")


def pages_need_rules() -> BasketryError:
    """Refuse to make product pages from a recommender, which keeps only each item's best links."""
    fact = Message(
        "A recommender answers baskets, and lacks what ", mention("each_item"), " needs."
    )
    return BasketryError(fact, "Give the sales, or rules, in its place.")


def needs_new_baskets() -> BasketryError:
    """Refuse to backtest rules without baskets that they have not seen."""
    return BasketryError(
        "A backtest needs baskets that the rules were not mined from.",
        *("Give the sales in place of the rules, or later baskets with ", use(baskets=FILE), "."),
    )


def several_levels() -> BasketryError:
    """Refuse a backtest in which a hidden item's category would stay in sight."""
    fact = "A backtest cannot hide an item whose category stays in the basket."
    return BasketryError(fact, "Read the sales at one level.")


def no_latest_weeks(*, has_dates: bool) -> BasketryError:
    """Refuse to hold out the latest weeks, where the dates do not allow it."""
    ways = one_of([use(split="random"), *([Message("another ", change("holdout"))] * has_dates)])
    fact = _TOO_FEW_WEEKS if has_dates else "These baskets have no dates."
    return BasketryError(f"The latest weeks cannot be held out. {fact}", "Try ", ways, ".")
