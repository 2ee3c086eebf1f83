"""The words of the report. Those with fields are templates, which the page's script fills in."""

from typing import TYPE_CHECKING, Any

import polars as pl

from basketry.messages import Dialect, worded
from basketry.options.mining import APART, BELIEVED
from basketry.wording.audit import describe_audit
from basketry.wording.cards import SWITCH, again_template, follow_up_template
from basketry.wording.charts import describe_marks
from basketry.wording.findings import apart_heading, links_heading
from basketry.wording.money import describe_period
from basketry.wording.templates import fill
from basketry.wording.text import Terms, format_count, name_items
from basketry.wording.verdicts import SEEN, TWO_BY_TWO, no_cause, verdict_phrases

if TYPE_CHECKING:
    from basketry.analysis.study import Study

_SALES = "In {count:units} ({support:share})."
_AT_RISK = (
    "At risk if it goes: {at_risk:share} of its baskets, whose buyers take nothing else in its "
    "category on other trips."
)

#: Rules that agree on all of these are described by the same templates.
SENTENCE_CASES = (
    pl.col("^verdict$"),
    (pl.col("lift") - 1).sign().alias("direction"),
    pl.col("count").clip(upper_bound=2),
    pl.col("antecedent").list.len() > 1,
    pl.col("^(adjusted_lift|shorter_confidence)$").is_null(),
    pl.col("^customers$").clip(upper_bound=1),
)

#: What each verdict means, for a reader who knows no statistics.
_PLAIN_MEANINGS = {
    "confirmed": "Too strong to be luck, and it passes every other test.",
    "likely": "Probably real. About 19 in 20 of the likely and confirmed pairs are.",
    "season": "The items sell in the same weeks, and so they meet.",
    "store": "The items sell in the same stores, and so they meet.",
    "few_customers": "The habit of a few people. Others may not share it.",
    "basket_size": "Big baskets hold more of everything, these items too.",
    "redundant": "A rule with fewer items says about as much.",
    "unproven": "Could be luck. It would take more {units} to tell.",
    "no_lift": "Together no more often than luck would have it.",
    APART: "Together less often than luck would have it.",
}


def describe_verdicts(terms: Terms) -> dict[str, dict[str, str]]:
    """Return the `label` and the plain `meaning` of each verdict."""
    labels = verdict_phrases(terms)
    return {
        verdict: {"label": labels[verdict], "meaning": fill(meaning, terms)}
        for verdict, meaning in _PLAIN_MEANINGS.items()
    }


def script_words(study: "Study") -> dict[str, Any]:
    """Return what the script says."""
    terms, n_items = study.rules.view.terms, study.rules.n_items
    period = describe_period(study.period, study.rules.n_baskets)
    is_table, has_verdicts = terms.is_table, "verdict" in study.rules.table
    left_out = (
        f" It has the {study.panels.items.height:,} commonest of {n_items:,} items, or linked ones."
    )
    return {
        "unit": terms.unit,
        "units": terms.units,
        "and": "and",
        "connectives": ["and", "with", "if", "then"],
        "seen": SEEN,
        "two_by_two": TWO_BY_TWO,
        "rule": "rule",
        "verdict": "verdict",
        "matches": "{held:# rule matches|# rules match}.",
        "held_of": "{held:count} of {total:# rule|# rules} {held:is|are} on this page.",
        "showing": "Showing {first:count} to {last:count}.",
        "maybe_more": "Rules that this page leaves out may match too.",
        "no_match": "No rule matches.",
        "no_match_here": "No rule on this page matches.",
        "no_item": "No item on this page has such a name."
        + (left_out if study.panels.items.height < n_items else ""),
        "no_such_rule": "This page does not hold that rule.",
        "page": "Page {page:count} of {n_pages:count}",
        "more": "and {rest:count} more",
        "see_also": "See also",
        "reverse": "The other way round",
        "copy": "Copy as text",
        "copy_link": "Copy a link",
        "copied": "Copied",
        # Each sentence is shown only if the item has the field that is named before it.
        "item_facts": [
            ("count", _SALES),
            ("customers", "Bought by {customers:# customer|# customers}."),
            ("revenue", f"It took {{revenue:money}} {period}."),
            ("code", "Code: {code}."),
            ("category", "Category: {category}."),
            ("again_share", again_template(study.follow_ups)),
            ("at_risk", _AT_RISK),
            ("few_customers", "Those shares rest on few customers, so take them as a rough guide."),
            (
                "n_exposed",
                "A delisting would expose the sales of {n_exposed:# item|# items} that it sells.",
            ),
            ("exposed_value", "That is worth {exposed_value:money}."),
        ],
        "sales": _SALES,
        "switch": SWITCH,
        "follow_up": follow_up_template(study.follow_ups),
        "no_links": "This page has no confirmed or likely link with it."
        if has_verdicts
        else "Its rules have not been tested against chance.",
        "too_rare": "That is too few for this search to show what goes with it.",
        "link": "Together in {count:units}, where chance gives {expected:amount}. "
        "Confidence {confidence:share}, lift {lift:number}.",
        "lists": {
            "sells_it": "What points to it" if is_table else "What sells it",
            "it_sells": "What it points to" if is_table else "What it sells",
            "switches": "Where its buyers would switch",
            "bought_after": "Tried after it",
            "bought_before": "Bought before it",
            "theme": "In the same theme",
            "substitutes": "Likely substitutes",
            "apart": apart_heading(terms),
        },
        "no_cause": no_cause(terms),
    }


def page_words(study: "Study", dialect: Dialect) -> dict[str, Any]:
    """Return what the page says before any script runs."""
    rules, view, links = study.rules, study.rules.view, study.findings.links
    terms, best = view.terms, study.findings.best_verdict
    remarks = view.remarks()
    if not len(rules) and not remarks:
        remarks = [f"Nothing is left of this search: {view.describe_search()}."]
    allowed = " and basket size" if any(link.facts.adjusted_lift for link in links) else ""
    n_apart = 0 if study.apart is None else len(study.apart)
    return {
        "title": "What goes together",
        "size": view.describe_size(),
        "headline": _headline(study),
        "remarks": [worded(remark, dialect) for remark in remarks],
        "links": links_heading(best),
        "links_lead": _introduce_links(study),
        "bar_key": [
            f"{terms.units} with the left side that have the right",
            f"all {terms.units} that have the right side",
        ],
        "links_key": f"Lift is how many times as often as chance. The plus is the {terms.units} "
        f"beyond what chance{allowed} would give. {_describe_value(study)}{no_cause(terms)}",
        "units": terms.units,
        "misleading": "Rules that look good but mislead",
        "apart": apart_heading(terms),
        "none_apart": "No pair is shown to be together less often than chance.",
        "all_apart": f"{format_count(n_apart, 'pair')} in all."
        + ("" if terms.is_table else " Some may just belong to different shopping trips."),
        "funnel": f"How far to believe the {format_count(sum(rules.funnel.values()), 'rule')}",
        "example": "Such as",
        "scroll": "Scroll sideways for the rest.",
        "look_up": "Look up an item or a rule" if terms.is_table else "Look up a product or a rule",
        "search_hint": "Names, or a pasted finding",
        "left_out": _describe_left_out(study),
        "needs_script": "The search and the charts need JavaScript.",
        "charts_lead": "Choose a mark to open its rule or its item. "
        + describe_marks(len(study.marks), len(rules)),
        "reading": _describe_reading(study, dialect),
        "figures": _describe_figures(terms, study.held.table),
        "command": "Folders are left out, and so is any option's value that could name a customer.",
        "tests": "Each rule faces Fisher's exact test, at a level that allows for every rule that "
        f"could have been found (alpha {rules.settings.alpha}). The further tests are "
        "approximations, checked by simulation.",
    }


def _headline(study: "Study") -> str:
    """Say what to do."""
    n_links, best = len(study.findings.links), study.findings.best_verdict
    these = "this link" if n_links == 1 else f"these {n_links} links"
    if not n_links:
        return "Widen the search: no rule meets its thresholds."
    if best not in BELIEVED:
        return f"Check {these} before you act: none is {'confirmed' if best else 'tested'}."
    if study.rules.audit.is_table:
        return f"Start with {these}."
    return f"Try {these} on the shelf, in bundles or as suggestions."


def _introduce_links(study: "Study") -> str:
    links = study.findings.links
    if study.findings.best_verdict == "likely":
        return "Probably more than chance, though none is confirmed."
    if study.findings.best_verdict != "confirmed":
        return "None of these is confirmed, so treat them as leads to check."
    tested = {
        "chance": True,
        "big baskets": any(link.facts.adjusted_lift for link in links),
        "a few customers": any(link.facts.customers for link in links),
    }
    *others, last = (cause for cause, is_tested in tested.items() if is_tested)
    causes = f"{', '.join(others)} or {last}" if others else last
    return f"Too strong to come from {causes}. Choose one for its evidence."


def _describe_value(study: "Study") -> str:
    links = study.findings.links
    if all(link.value is None for link in links):
        return ""
    period = describe_period(study.period, study.rules.n_baskets)
    lopsided = " (* mostly in one order)" if any(link.is_lopsided for link in links) else ""
    return f"Value is what was paid in those for the right side{lopsided}, {period}. "


def _describe_left_out(study: "Study") -> str:
    """Say what the page has no room for, or nothing if it holds everything."""
    rules, held, said = study.rules, study.held, []
    if study.panels.items.height < rules.n_items:
        said.append(
            f"This page has the {study.panels.items.height:,} commonest or linked items, "
            f"and leaves out {rules.n_items - study.panels.items.height:,}."
        )
    if len(held.rows) < len(rules):
        whole = [
            f"every {v} one" for v in BELIEVED if 0 < held.tally.get(v, 0) == rules.funnel.get(v)
        ]
        whole.append(f"every one in {rules.view.terms.count(held.whole_from_count)} or more")
        said.append(
            f"This page holds {len(held.rows):,} of {format_count(len(rules), 'rule')}: "
            f"{name_items([*whole, 'the highest by each figure', 'some of the rest'])}. "
            f"{len(rules) - len(held.rows):,} are left out. To export them all:"
        )
    return " ".join(said)


def _describe_reading(study: "Study", dialect: Dialect) -> list[str]:
    rules, audit = study.rules, study.rules.audit
    lines = [*describe_audit(audit), *(worded(note, dialect) for note in audit.notes)]
    lines = [*(lines if audit.source else []), f"{rules.view.describe_search()}."]
    if study.apart is not None:
        lines.append(
            "The network and each item's panel rest on the confirmed and likely rules of up to "
            f"three items, whatever the filters. For the pairs apart: {study.apart.notes[0]}"
        )
    return lines


def _describe_figures(terms: Terms, rules: pl.DataFrame) -> dict[str, str]:
    units = terms.units
    meanings = {
        "count": f"For a rule X → Y, the {units} that hold both sides.",
        "support": f"Their share of all {units}.",
        "confidence": f"The share of the {units} with X that also hold Y.",
        "baseline": f"The share of all {units} that hold Y.",
        "expected": "The count that chance would give, if X and Y were unrelated.",
        "lift": "Confidence over baseline, which is also the count over the expected count.",
    }
    further = {
        "adjusted_lift": "The lift, allowing for big baskets holding more of everything.",
        "customers": "How many customers have a basket with both sides, where that was counted.",
        "revenue": "What was paid for Y in the baskets that hold both sides.",
        "excess_value": "The part of that revenue which is beyond chance and basket size.",
        "largest_share": "The part of that revenue which its largest order makes up.",
    }
    known = [name for name in further if name in rules and rules[name].count()]
    return meanings | {name.replace("_", " "): further[name] for name in known}
