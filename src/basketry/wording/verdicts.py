"""Verdicts in plain sentences, which claim no cause. They are text: escape them for a page."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from basketry.messages import Message, mention, one_of
from basketry.options.mining import APART, VERDICTS
from basketry.wording.templates import fill
from basketry.wording.text import (
    Terms,
    format_amount,
    format_count,
    format_some,
    name_items,
)

if TYPE_CHECKING:
    import polars as pl

    from basketry.model.audit import Audit
    from basketry.model.explanation import Explanation, RuleFacts

_CONSTANTS_SHOWN = 20

APART_CAVEAT = "Items bought apart may stand in for each other, or just belong to different trips."

SEEN = (
    "Of the {antecedent_count:units} with {antecedent:names}, {count:count} ({confidence:share}) "
    "also {count:has|have} {consequent:names}, against {baseline:share} of all {units}."
)
#: The headings of the columns, and of the rows, of a rule's table of counts.
TWO_BY_TWO = (
    ("with {consequent:names}", "without", "all"),
    ("with {antecedent:names}", "without", "all"),
)

#: The words for each verdict after a number, as in "12 seasonal".
PHRASES = {
    "confirmed": "confirmed",
    "likely": "likely",
    "season": "seasonal",
    "store": "tied to stores",
    "few_customers": "from a few customers",
    "basket_size": "not beyond basket size",
    "redundant": "redundant",
    "unproven": "unproven",
    "no_lift": "with no lift",
    APART: "bought apart",
}

MEANINGS = {
    "confirmed": "Holds beyond chance, shorter rules and, where those are tested, basket size, "
    "a few customers, the season and the store. An association, not a cause.",
    "likely": "Passes the same tests as a confirmed pair, at a milder level. "
    "About 19 in 20 of the likely and confirmed pairs are real.",
    "season": "Mostly comes from the items selling in the same weeks.",
    "store": "Mostly comes from the items selling in the same stores.",
    "few_customers": "Rests on a few customers, so it may not hold for others.",
    "basket_size": "Mostly comes from big baskets holding more of everything.",
    "redundant": "Not shown to say more than a shorter rule.",
    "unproven": "Too little evidence to rule out chance, which is not the same as false.",
    "no_lift": "Together no more often than chance would put them.",
    APART: "Together less often than chance predicts. Basket size, a few customers, the season "
    "and the store do not account for that, where those are tested.",
}

#: For each column that a test needs, what that test rules out.
_TESTED_BY = {"customer": "a few customers", "time": "the season", "store": "the store"}


def no_cause(terms: Terms) -> str:
    """Warn that links do not show what a change would cause."""
    effect = "causes" if terms.is_table else "the effect of a promotion or a delisting"
    return f"These are associations, not {effect}."


def why_no_size_test(min_items: int, min_baskets: int, *, is_table: bool) -> str:
    """Say why basket size was not allowed for."""
    reason = f"it needs at least {min_items} items and {min_baskets} baskets"
    if is_table:
        reason = "the items are a table's attributes, so a row's size means nothing"
    return f"The basket-size test was skipped: {reason}."


def describe_untested(audit: "Audit") -> tuple[str, ...]:
    """Return notes on the tests that lack a column, and on the baskets that lack a customer."""
    return (*_describe_lacking_columns(audit), *_describe_anonymous(audit.anonymous))


def _describe_anonymous(n_baskets: int) -> tuple[str, ...]:
    said = f"No customer is known for {format_count(n_baskets, 'basket')}."
    return (f"{said} In a rule's customers, each such basket counts as one.",) if n_baskets else ()


def _describe_lacking_columns(audit: "Audit") -> tuple[str, ...]:
    lacking = [role for role in _TESTED_BY if role not in audit.columns]
    if audit.layout != "long" or not lacking:
        return ()
    causes, columns = one_of(_TESTED_BY[role] for role in lacking), one_of(map(mention, lacking))
    said = "Not tested: whether a link comes from ", causes, ". That takes a column for ", columns
    return (Message(*said, "."),)


def describe_added(
    terms: Terms, n_added: int, min_count: int, *, as_pairs: bool
) -> tuple[str, ...]:
    """Return a note on the findings that are below the default threshold, if there are any."""
    added = format_count(n_added, f"confirmed or likely {'pair' if as_pairs else 'rule'}")
    return (f"Included: {added} in fewer than {terms.count(min_count)}.",) if n_added else ()


def describe_constant_items(terms: Terms, names: "pl.Series") -> str:
    """Name the items that the default threshold left out."""
    return (
        f"Left out {format_count(len(names), 'item')} that every {terms.unit} holds: "
        f"{format_some(names, _CONSTANTS_SHOWN)}."
    )


def verdict_phrases(terms: Terms) -> dict[str, str]:
    """Return PHRASES as they suit the data, since nothing is bought in a table of attributes."""
    return PHRASES | {APART: "seldom together"} if terms.is_table else PHRASES


def describe_funnel(funnel: Mapping[str, int], terms: Terms, noun: str = "rule") -> str:
    """Say how many rules got each verdict.

    >>> funnel = {"confirmed": 0, "redundant": 0, "unproven": 1200, "no_lift": 3}
    >>> describe_funnel(funnel, Terms(is_table=False))
    '1,203 rules: 0 confirmed, 1,200 unproven, 3 with no lift'
    """
    total, phrases = sum(funnel.values()), verdict_phrases(terms)
    head = format_count(total, noun)
    if not total:
        return head
    shown = [
        name for name in PHRASES if funnel.get(name) or (name == VERDICTS[0] and name in funnel)
    ]
    return f"{head}: " + ", ".join(f"{funnel[name]:,} {phrases[name]}" for name in shown)


def why_none_confirmed(
    funnel: Mapping[str, int], terms: Terms, n_baskets: int, noun: str = "rule"
) -> str:
    """Say which test stopped the best rules; or nothing, if one is confirmed or none was judged.

    >>> why_none_confirmed({"confirmed": 0, "no_lift": 3}, Terms(is_table=False), 8)
    'No rule is confirmed: none has a lift above 1.'
    """
    reasons = {
        "likely": "the best are likely, and more data may confirm them",
        "season": "the best come from items selling in the same weeks",
        "store": "the best come from items selling in the same stores",
        "few_customers": "the best rest on a few customers",
        "basket_size": "the best may come from big baskets holding more of everything",
        "redundant": "the best say no more than shorter rules",
        "unproven": f"{n_baskets:,} {terms.units} are too few to tell these {noun}s from chance, "
        "which does not make them false",
        "no_lift": "none has a lift above 1",
    }
    best = next((name for name in VERDICTS if funnel.get(name)), None)
    return f"No {noun} is confirmed: {reasons[best]}." if best in reasons else ""


def describe_rule(rule: "RuleFacts") -> list[str]:
    """Say what was seen, what chance would give, and how far to believe the difference."""
    values = vars(rule) | {"shortfall": 1 - (rule.lift or 0)}
    if shorter := rule.shorter_rule:
        values |= {f"shorter_{name}": value for name, value in vars(shorter).items()}
        values["dropped"] = [item for item in rule.antecedent if item not in shorter.antecedent]
    return [fill(template, Terms(rule.is_table), **values) for template in rule_templates(rule)]


def rule_templates(rule: "RuleFacts") -> list[str]:
    """Return the sentences of `describe_rule` with their fields still to fill in.

    The report calls this once for each combination of `wording.report.SENTENCE_CASES`, so any new
    condition here must be added there too.
    """
    if rule.confidence is None or rule.lift is None:
        absent = "{consequent:names}" if rule.antecedent_count else "{antecedent:names}"
        return ["No {unit} has " + absent + " together, so there is nothing to measure."]
    chance = "If they were unrelated, about {expected:amount} would"
    if rule.lift > 1:
        chance += ", so they are together {lift:number} times as often as expected."
    elif 0 < rule.lift < 1:
        chance += ", so they are together {shortfall:share} less often than expected."
    else:
        chance += "."
    return [SEEN, chance, *_describe_customers(rule), *_describe_verdict(rule)]


def _describe_customers(rule: "RuleFacts") -> list[str]:
    if not rule.customers or rule.count == 1:
        return []
    said = "The {count:count} come from {customers:# customer|# customers}"
    if rule.top_customer_share is not None and 1 < rule.customers < rule.count:
        said += ", and the top one has {top_customer_share:share} of them"
    return [f"{said}."]


def describe_habits(rule: "Explanation") -> list[str]:
    """Say whether the sides go together on one trip, or are just bought by the same people."""
    if rule.habit_count is None or rule.habit_expected is None or (rule.lift or 0) <= 1:
        return []
    if rule.together != "same_trip" and rule.verdict in ("season", "store", "basket_size"):
        return []
    if rule.together is None:
        return [
            "These customers do not show whether the two sides go together on the same trip "
            "or are just bought by the same people."
        ]
    seen = (
        f"customers who buy each side on some of their trips have both on {rule.habit_count:,}, "
        f"where their own habits predict {format_amount(rule.habit_expected)}."
    )
    if rule.together == "same_trip":
        return [f"They go together on the same trip: {seen}"]
    return [f"They are just bought by the same people: {seen}"]


def _describe_verdict(rule: "RuleFacts") -> list[str]:
    if rule.apart:
        return ["That is too few to be chance.", *([] if rule.is_table else [APART_CAVEAT])]
    if rule.verdict == "no_lift":
        if rule.lift is not None and rule.lift > 1:
            return ["But for one item on the right alone, {antecedent:names} makes it no likelier."]
        return [
            "So a {unit} with {antecedent:names} is no likelier than any other "
            "to have {consequent:names}."
        ]
    if rule.verdict == "few_customers":
        return ["That is the habit of too few people to show that others share it."]
    if rule.verdict in ("season", "store"):
        return [_describe_groups(rule)]
    if rule.verdict == "unproven":
        return [
            "Among the many rules that could be tried, chance alone throws up some as strong"
            f"{_allowed_for(rule)}.",
            "The link may be real, but it would take more {units} to show it.",
        ]
    if rule.verdict == "redundant":
        return [_describe_shorter(rule), "The shorter rule is the safer one."]
    if rule.verdict == "basket_size":
        allowed = "" if rule.adjusted_lift is None else " (the lift is then {adjusted_lift:number})"
        return [
            f"But big baskets hold more of everything, and once that is allowed for{allowed} "
            "too little is left to rule out chance."
        ]
    return [*_describe_confirmed(rule), "It does not show that one leads to the other."]


def _describe_groups(rule: "RuleFacts") -> str:
    group = "week" if rule.verdict == "season" else "store"
    mean = f"{group}_expected"
    said = f"But both sides sell in the same {group}s, which accounts for most of the link"
    if getattr(rule, mean) is None or len(rule.antecedent) > 1:
        return f"{said}."
    return f"{said}: allowing for that, about {{{mean}:amount}} would have both."


def _allowed_for(rule: "RuleFacts") -> str:
    """Name what the tests allowed for, since an unproven rule can look strong without that."""
    causes = {
        "basket size": rule.adjusted_lift,
        "repeat customers": rule.customers,
        "the season": rule.week_expected,
        "the store": rule.store_expected,
    }
    known = [cause for cause, figure in causes.items() if figure is not None]
    return f", allowing for {name_items(known)}" if known else ""


def _describe_confirmed(rule: "RuleFacts") -> list[str]:
    if rule.verdict is None:
        return []
    said = "That is too many to be chance"
    if rule.verdict == "likely":
        said = "That is probably more than chance, though too few to confirm"
    if len(rule.antecedent) > 1:
        said += ", no shorter rule accounts for it"
    if rule.adjusted_lift is not None:
        said += ", and allowing for basket size the lift is {adjusted_lift:number}"
    return [f"{said}."]


def _describe_shorter(rule: "RuleFacts") -> str:
    if rule.shorter_rule is None:
        return "But a rule with one item fewer says about as much."
    return (
        "But {shorter_confidence:share} of all {units} with {shorter_antecedent:names} have "
        "{shorter_consequent:names}, and once chance is allowed for, {dropped:names} is not shown "
        "to add to that."
    )


def two_by_two(rule: "RuleFacts") -> list[list[str]]:
    """Return the table of counts with its margins. The first row and column are headings."""
    columns, names = (
        [fill(heading, Terms(rule.is_table), **vars(rule)) for heading in headings]
        for headings in TWO_BY_TWO
    )
    both, only_x, only_y, neither = rule.cells
    rows = (both, only_x), (only_y, neither), (both + only_y, only_x + neither)
    cells = ([f"{count:,}" for count in (*row, sum(row))] for row in rows)
    return [["", *columns], *([name, *row] for name, row in zip(names, cells, strict=True))]
