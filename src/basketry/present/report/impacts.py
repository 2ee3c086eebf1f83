"""What the page shows for each item."""

from collections import defaultdict
from typing import Any

from basketry.analysis.impact import impacts
from basketry.model.baskets import Baskets
from basketry.model.impact import BOUGHT_APART, IT_SELLS, SELLS_IT, SUBSTITUTE, Impact
from basketry.model.results import Pairs, Rules
from basketry.options.inputs import Label
from basketry.present.report.explorer import within_budget
from basketry.wording.text import (
    escape_controls,
    format_amount,
    format_items,
    format_number,
    format_share,
)

ItemPanel = dict[str, Any]

_MAX_BYTES = 1_200_000
_LINES = 5
_HEADINGS = {
    SELLS_IT: "What sells it",
    IT_SELLS: "What it sells",
    SUBSTITUTE: "Likely substitutes",
    BOUGHT_APART: "Bought apart",
}
_NO_ROOM = "This page had no room for its impact: ask `basketry impact`, or `bk.impact`."
_NO_VERDICTS = "The impact of an item rests on verdicts, and these rules have none."


def make_item_panels(
    items: list[Label], rules: Rules, baskets: Baskets | None, apart: Pairs | None
) -> list[ItemPanel]:
    """Return a panel for each item, which holds its impact for as many as the page has room."""
    details: list[dict[str, Any]] = []
    has_verdicts = "verdict" in rules.table.columns
    if has_verdicts and items:
        found = impacts(rules.filter(verdict="confirmed"), items, baskets=baskets, apart=apart)
        details = within_budget(map(_describe, found.values()), _MAX_BYTES)
    blank = {"words": [_NO_ROOM if has_verdicts else _NO_VERDICTS], "sections": []}
    details += [blank] * (len(items) - len(details))
    return [
        {"item": str(item), "name": escape_controls(str(item)), **detail}
        for item, detail in zip(items, details, strict=True)
    ]


def _describe(impact: Impact) -> dict[str, Any]:
    rows = defaultdict(list)
    for row in impact.table.rows(named=True):
        rows[row["role"]].append(row)
    sections = [
        {
            "heading": heading,
            "lines": [_describe_link(row) for row in rows[role][:_LINES]],
            "note": f"And {len(rows[role]) - _LINES:,} more." if len(rows[role]) > _LINES else "",
        }
        for role, heading in _HEADINGS.items()
        if rows[role]
    ]
    return {"words": impact.sentences, "sections": sections}


def _describe_link(row: dict[str, Any]) -> dict[str, str | None]:
    others = row["antecedent" if row["role"] == SELLS_IT else "consequent"]
    return {
        "title": format_items(others),
        "item": str(others[0]) if len(others) == 1 else None,
        "text": f"Count {row['count']:,}, against {format_amount(row['expected'])} expected. "
        f"Confidence {format_share(row['confidence'])}, lift {format_number(row['lift'])}.",
    }
