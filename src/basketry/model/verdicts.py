"""The verdicts, and the words for them."""

from collections.abc import Mapping

from basketry.wording.text import format_count

#: Strongest first. A table's `verdict` column is an Enum of these.
VERDICTS = ("confirmed", "basket_size", "redundant", "unproven", "no_lift")
#: The verdict of a pair that is bought together less than chance.
APART = "apart"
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


def why_none_confirmed(funnel: Mapping[str, int], n_baskets: int, noun: str = "rule") -> str:
    """Say which test stopped the best rules; or nothing, if one is confirmed or none was judged.

    >>> why_none_confirmed({"confirmed": 0, "no_lift": 3}, 8)
    'No rule is confirmed: none has a lift above 1.'
    """
    reasons = {
        "basket_size": "the best may come from big baskets holding more of everything",
        "redundant": "the best say no more than shorter rules",
        "unproven": f"{n_baskets:,} baskets are too few to tell these {noun}s from chance, "
        "which does not make them false",
        "no_lift": "none has a lift above 1",
    }
    best = next((name for name in VERDICTS if funnel.get(name)), None)
    return f"No {noun} is confirmed: {reasons[best]}." if best in reasons else ""
