"""What there is to say about a search: why it found nothing, or too much, and what to try."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from basketry.messages import (
    OMITTED,
    UNSTATED,
    Message,
    Remedy,
    change,
    mention,
    one_of,
    use,
)
from basketry.wording.text import Terms, and_more, format_count

if TYPE_CHECKING:
    import polars as pl

    from basketry.model.settings import Settings

_MOST_NAMED = 10


def use_count(settings: "Settings", min_count: object = UNSTATED) -> Remedy:
    """Advise a count, which takes the place of a support if one was given."""
    replaced = {} if settings.min_support is None else {"min_support": OMITTED}
    return use(min_count=min_count, **replaced)


def why_no_itemsets(terms: Terms, settings: "Settings", commonest: int) -> str:
    """Say why no itemset was found, given the count of the commonest item."""
    needed = terms.count(settings.min_count)
    if commonest == 0:
        return f"The {terms.units} hold no items."
    if commonest < settings.min_count:
        fact = f"No item is in {needed}: the commonest is in {commonest:,}."
        return Message(fact, Message(" Try ", use_count(settings, commonest), "."))
    ways = [
        *[Message("a lower ", use_count(settings))] * (settings.min_count > 1),
        *[Message("a lower ", change("min_size"))] * (settings.min_size > 1),
        *[Message("a higher ", change("max_size"))] * bool(settings.max_size),
    ]
    fact = f"No itemset of that kind and size is in {needed} or more."
    return Message(fact, Message(" Try ", one_of(ways), "."))


def why_no_pairs(terms: Terms, settings: "Settings", reachable: int) -> str:
    """Say that no pair is frequent. `reachable` is a count that some pair has, or 0."""
    among = _among(settings)
    if not reachable:
        return f"No {terms.unit} holds a pair{among}, so there can be no rule."
    fact = f"No pair{among} is in {terms.count(settings.min_count)} or more."
    return Message(fact, Message(" Try ", use_count(settings, reachable), "."))


def why_no_rules(terms: Terms, settings: "Settings") -> str:
    """Say why frequent itemsets gave no rule."""
    limits = {
        "min_confidence": settings.min_confidence,
        "min_lift": settings.min_lift,
        "min_size": settings.min_size > 2 and settings.min_size,
        "max_antecedent": settings.min_size > 2 and settings.max_antecedent,
        "antecedent": list(settings.antecedent),
        "consequent": list(settings.consequent),
    }
    return Message(
        f"Some itemsets{_among(settings)} are in {terms.count(settings.min_count)} or more, ",
        "but none gives a rule with ",
        mention(**{name: value for name, value in limits.items() if value}),
        ".",
        Message(" Loosen that, or try a lower ", use_count(settings), "."),
    )


def _among(settings: "Settings") -> str:
    return " with the items named" if settings.antecedent or settings.consequent else ""


def describe_dense(terms: Terms, n_baskets: int, n_items: int) -> str:
    """Say that many baskets share many items."""
    return (
        f"The data is dense: {terms.count(n_baskets)} share the same {n_items:,} items, "
        "and every subset of those is frequent."
    )


def describe_giants(terms: Terms, names: "pl.Series", n_items: int, *, are_numbers: bool) -> str:
    """Name the few baskets that flood a search, by their ids or by their numbers."""
    listed = ", ".join(map(str, names.head(_MOST_NAMED))) + and_more(len(names) - _MOST_NAMED)
    listed += " (counting from 1)" if are_numbers else ""
    is_one = len(names) == 1
    subject = f"{terms.unit} {listed} has" if is_one else f"{terms.units} {listed} share"
    return (
        f"The cause: {subject} {n_items:,} items, and every subset of those is frequent. "
        f"Leave {'it' if is_one else 'them'} out if that is not typical."
    )


def ways_out(changes: Sequence[Mapping[str, object]], settings: "Settings") -> str:
    """List the changes that would each make a refused job fit."""
    if not changes:
        return "No threshold or size was found that fits and still gives a result."
    ways = []
    for options in changes:
        # Keep an automatic count as it is, or the next search would choose a lower one.
        pinned = {"min_count": settings.min_count} if settings.threshold_chosen else {}
        is_count = "min_count" in options
        ways.append(
            use_count(settings, options["min_count"]) if is_count else use(**pinned, **options)
        )
    return Message("Try ", one_of(ways), ".")


def describe_apart_search(terms: Terms, n_candidates: int, min_count: int) -> str:
    """Say how many pairs could be tested for being apart."""
    among = f" among the items in {terms.count(min_count)} or more" if min_count else ""
    if not n_candidates:
        return f"No pair{among} is common enough to be shown apart, even if it never met."
    return f"{format_count(n_candidates, 'pair')}{among} had items common enough to test."
