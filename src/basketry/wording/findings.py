"""The findings that a report or a workbook opens with, in plain words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from basketry.options.mining import APART
from basketry.wording.templates import fill
from basketry.wording.text import Terms, format_items, format_rule
from basketry.wording.verdicts import SEEN, verdict_phrases

if TYPE_CHECKING:
    from basketry.model.findings import Finding

#: If a rule's title is longer than this, its sentence does not repeat the names.
_LONG_TITLE = 45
_RIGHT = "Right {confidence:share} of the time"
_TOGETHER = "Together in {count:units}, {lift:number} times what chance gives, but "

#: For each verdict that can mislead: a few words for what is wrong, and the sentence that shows it.
_TRAPS = {
    "few_customers": (
        "Just a few customers",
        _TOGETHER + "three customers at most account for half of that.",
    ),
    "season": ("Just the season", _TOGETHER + "mostly because they sell in the same weeks."),
    "store": ("Just the store", _TOGETHER + "mostly because they sell in the same stores."),
    "no_lift": (
        "Common anyway",
        _RIGHT + ", but {baseline:share} of all {units} have {consequent:names}.",
    ),
    "basket_size": (
        "Just big baskets",
        _RIGHT + ", with a lift of {lift:number}. But these are big baskets: allowing for size, "
        "the lift is {adjusted_lift:number}.",
    ),
    "unproven": (
        "Too little to go on",
        _RIGHT
        + ", but on only {antecedent_count:units}. In so large a search, that could be luck.",
    ),
}
_APART = "Together in {count:units}, where chance gives {expected:count}."


class Told(NamedTuple):
    """A finding in words."""

    title: str
    text: str
    #: A few words that go before the text.
    tag: str = ""


def title_of(finding: "Finding") -> str:
    """Write a finding's rule."""
    facts = finding.facts
    return format_rule(facts.antecedent, facts.consequent, both_ways=finding.both_ways)


def tell_link(link: "Finding") -> Told:
    """Say what was seen of a link."""
    title, values = title_of(link), vars(link.facts)
    if len(title) > _LONG_TITLE:
        values = values | {"antecedent": ["the left side"], "consequent": ["the right"]}
    return Told(title, fill(SEEN, Terms(link.facts.is_table), **values))


def tell_trap(trap: "Finding") -> Told:
    """Say why a rule misleads."""
    tag, template = _TRAPS[str(trap.facts.verdict)]
    return Told(title_of(trap), fill(template, Terms(trap.facts.is_table), **vars(trap.facts)), tag)


def tell_apart(pair: Mapping[str, Any], terms: Terms) -> Told:
    """Put a row of the pairs that are bought apart into words."""
    return Told(
        f"{format_items([pair['a']])} · {format_items([pair['b']])}",
        fill(_APART, terms, **pair),
        "Likely substitutes" if pair.get("likely_substitutes") else "",
    )


def apart_heading(terms: Terms) -> str:
    """Return the name for pairs that are together less than chance."""
    return verdict_phrases(terms)[APART].capitalize()


def links_heading(best_verdict: str | None) -> str:
    """Return the name for the links, given the verdict of the best."""
    return {"confirmed": "Links to act on", "likely": "Links to try"}.get(
        best_verdict or "", "The best there is"
    )
