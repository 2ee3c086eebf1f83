"""The report's cards on money, themes, switching and what is bought later."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import polars as pl

from basketry.wording.findings import title_of
from basketry.wording.money import describe_period
from basketry.wording.templates import fill
from basketry.wording.text import and_more, format_count, format_items

if TYPE_CHECKING:
    from basketry.analysis.study import Study
    from basketry.model.sequences import FollowUps

SWITCH = "Would take {share:share} of its baskets, going by {customers:# customer|# customers}."
_LINES = 4
_LEADING = 4


class Button(NamedTuple):
    """Words that open a rule or an item, given by its position in the page."""

    kind: Literal["rule", "item"]
    position: int
    text: str


class Line(NamedTuple):
    """One entry of a card."""

    title: list[Button | str]
    text: str


class Card(NamedTuple):
    """A few findings of one kind."""

    heading: str
    lead: str
    lines: list[Line]


def make_cards(study: "Study") -> dict[str, Card]:
    """Return the cards that the data has something for."""
    cards = {
        "money": _money(study),
        "themes": _themes(study),
        "switching": _switching(study),
        "later": _later(study),
    }
    return {name: card for name, card in cards.items() if card and card.lines}


def follow_up_template(follow_ups: "FollowUps | None") -> str:
    """Return the sentence for a rule about what is bought later."""
    window, unit = _window(follow_ups)
    return (
        f"Of {{eligible:# customer|# customers}} who came back within {window}, {{count:count}} "
        "({confidence:share}) then tried it, where chance gives {expected:amount}. "
        f"The median wait, in {unit}s, was {{median_days:amount}}."
    )


def again_template(follow_ups: "FollowUps | None") -> str:
    """Return the sentence for an item that is bought again."""
    window, _ = _window(follow_ups)
    return (
        f"Of the {{came_back:count}} who came back within {window} of first buying it, "
        "{again_share:share} bought it again."
    )


def _window(follow_ups: "FollowUps | None") -> tuple[str, str]:
    if follow_ups is None:
        return "", ""
    unit = follow_ups.visits.unit
    return format_count(follow_ups.settings.within or 0, unit), unit


def _item(study: "Study", position: int) -> Button:
    return Button("item", position, format_items([study.panels.items["label"][position]]))


def _money(study: "Study") -> Card:
    template = "{value:money} from {excess:count} {units} beyond chance"
    lines = [
        Line(
            [Button("rule", int(study.held.positions([link.row])[0]), title_of(link))],
            fill(template, study.rules.view.terms, value=link.value, excess=link.excess)
            + (", most of it in one order." if link.is_lopsided else "."),
        )
        for link in study.findings.richest
    ]
    period = describe_period(study.period, study.rules.n_baskets)
    return Card("Worth the most", f"By what was paid for the right side {period}.", lines)


def _themes(study: "Study") -> Card | None:
    if study.themes is None:
        return None
    groups, lines = study.themes.groups, []
    # A theme of two items says no more than its link.
    is_pair = pl.col("items").list.len() == 2
    for theme in groups.sort(is_pair, maintain_order=True).head(_LINES).to_dicts():
        items = pl.Series(theme["items"])
        title: list[Button | str] = []
        for position in study.panels.positions(items.head(_LEADING)).tolist():
            title += [", "] * bool(title) + [_item(study, position)]
        title.append(and_more(len(items) - _LEADING))
        template = "{baskets:units} hold any of them, and {together:count} hold two or more."
        template += "" if theme.get("revenue") is None else " They took {revenue:money}."
        lines.append(Line(title, fill(template, study.rules.view.terms, **theme)))
    shown = f"{len(lines)} of {format_count(groups.height, 'group')}"
    lead = f"Products that go together, to place or promote as one: {shown}."
    return Card("Themes", lead, lines)


def _switching(study: "Study") -> Card:
    template = (
        "{share:share} of its baskets would go there, and {at_risk:share} are at risk. "
        "It has {buyers:# customer|# customers}."
    )
    lines = [
        Line(
            [_item(study, row["item"]), " gives way to ", _item(study, row["other"])],
            fill(template, study.rules.view.terms, **row),
        )
        for row in study.panels.clearest_switches(_LINES).to_dicts()
    ]
    lead = "The clearest stand-ins, going by what a product's buyers take on other trips."
    return Card("If a product goes", lead, lines)


def _later(study: "Study") -> Card:
    follow_ups, template = study.panels.follow_ups, follow_up_template(study.follow_ups)
    lines = [
        Line(
            [_item(study, row["item"]), " ⇒ ", _item(study, row["other"])],
            fill(template, study.rules.view.terms, **row),
        )
        for row in follow_ups.head(_LINES).to_dicts()
    ]
    lead = f"What customers go on to try: {len(lines)} of {follow_ups.height:,} confirmed."
    return Card("Bought later", lead, lines)
