"""Verdicts in plain sentences, which claim no cause. They are text: escape them for a page."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from basketry.options.mining import APART, VERDICTS
from basketry.wording.text import (
    Terms,
    format_amount,
    format_count,
    format_number,
    format_share,
    name_items,
)

if TYPE_CHECKING:
    from basketry.model.explanation import RuleFacts

APART_CAVEAT = "Items bought apart may stand in for each other, or just belong to different trips."

#: Each verdict as it follows a number of rules.
PHRASES = {
    "confirmed": "confirmed",
    "basket_size": "not beyond basket size",
    "redundant": "redundant",
    "unproven": "unproven",
    "no_lift": "with no lift",
    APART: "bought apart",
}

MEANINGS = {
    "confirmed": "Holds beyond chance, shorter rules and, where that is tested, basket size. "
    "An association, not a cause.",
    "basket_size": "Not shown to be more than big baskets holding more of everything.",
    "redundant": "Not shown to say more than a shorter rule.",
    "unproven": "Too few baskets to rule out chance, which is not the same as false.",
    "no_lift": "The consequent is no likelier with the antecedent than without it.",
    APART: "Together less often than chance and basket size allow.",
}


def describe_funnel(funnel: Mapping[str, int], noun: str = "rule") -> str:
    """Say how many rules got each verdict.

    >>> describe_funnel({"confirmed": 0, "redundant": 0, "unproven": 1200, "no_lift": 3})
    '1,203 rules: 0 confirmed, 1,200 unproven, 3 with no lift'
    """
    total = sum(funnel.values())
    head = format_count(total, noun)
    if not total:
        return head
    shown = [
        name for name in PHRASES if funnel.get(name) or (name == VERDICTS[0] and name in funnel)
    ]
    return f"{head}: " + ", ".join(f"{funnel[name]:,} {PHRASES[name]}" for name in shown)


def why_none_confirmed(
    funnel: Mapping[str, int], terms: Terms, n_baskets: int, noun: str = "rule"
) -> str:
    """Say which test stopped the best rules; or nothing, if one is confirmed or none was judged.

    >>> why_none_confirmed({"confirmed": 0, "no_lift": 3}, Terms(is_table=False), 8)
    'No rule is confirmed: none has a lift above 1.'
    """
    reasons = {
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
    x, y = name_items(rule.antecedent), name_items(rule.consequent)
    unit = Terms(rule.is_table).unit
    if rule.confidence is None or rule.lift is None:
        absent = y if rule.antecedent_count else x
        return [f"No {unit} has {absent} together, so there is nothing to measure."]
    seen = (
        f"Of the {format_count(rule.antecedent_count, unit)} with {x}, {rule.count:,} "
        f"({format_share(rule.confidence)}) also {'has' if rule.count == 1 else 'have'} {y}, "
        f"against {format_share(rule.baseline)} of all {unit}s."
    )
    chance = f"If they were unrelated, about {format_amount(rule.expected)} would"
    if rule.lift > 1:
        chance += f", so they are together {format_number(rule.lift)} times as often as expected."
    elif 0 < rule.lift < 1:
        chance += f", so they are together {format_share(1 - rule.lift)} less often than expected."
    else:
        chance += "."
    return [seen, chance, *_describe_verdict(rule, x, y, unit)]


def _describe_verdict(rule: "RuleFacts", x: str, y: str, unit: str) -> list[str]:
    if rule.apart:
        return ["That is too few to be chance.", *([] if rule.is_table else [APART_CAVEAT])]
    if rule.verdict == "no_lift":
        if rule.lift is not None and rule.lift > 1:
            return [f"But for one item of the consequent alone, {x} makes it no likelier."]
        return [f"So a {unit} with {x} is no likelier than any other to have {y}."]
    if rule.verdict == "unproven":
        return [
            "Among the many rules that could be tried, chance alone throws up some as strong.",
            f"The link may be real, but it would take more {unit}s to show it.",
        ]
    if rule.verdict == "redundant":
        return [_describe_shorter(rule, unit), "The shorter rule is the safer one."]
    if rule.verdict == "basket_size":
        left = rule.adjusted_lift
        allowed = "" if left is None else f" (the lift is then {format_number(left)})"
        return [
            f"But big baskets hold more of everything, and once that is allowed for{allowed} "
            "too little is left to rule out chance."
        ]
    return [*_describe_confirmed(rule), "It does not show that one leads to the other."]


def _describe_confirmed(rule: "RuleFacts") -> list[str]:
    if rule.verdict is None:
        return []
    said = "That is too many to be chance"
    if len(rule.antecedent) > 1:
        said += ", no shorter rule accounts for it"
    if rule.adjusted_lift is not None:
        said += f", and allowing for basket size the lift is {format_number(rule.adjusted_lift)}"
    return [f"{said}."]


def _describe_shorter(rule: "RuleFacts", unit: str) -> str:
    shorter = rule.shorter_rule
    if shorter is None:
        return "But a rule with one item fewer says about as much."
    dropped = name_items([item for item in rule.antecedent if item not in shorter.antecedent])
    return (
        f"But {format_share(shorter.confidence)} of all {unit}s with "
        f"{name_items(shorter.antecedent)} have {name_items(shorter.consequent)}, "
        f"and once chance is allowed for, {dropped} is not shown to add to that."
    )


def two_by_two(rule: "RuleFacts") -> list[list[str]]:
    """Return the table of counts with its margins. The first row and column are headings."""
    x, y = name_items(rule.antecedent), name_items(rule.consequent)
    both, only_x, only_y, neither = rule.cells
    rows = {
        f"with {x}": (both, only_x),
        "without": (only_y, neither),
        "all": (both + only_y, only_x + neither),
    }
    body = [[name, *(f"{n:,}" for n in (*counts, sum(counts)))] for name, counts in rows.items()]
    return [["", f"with {y}", "without", "all"], *body]
