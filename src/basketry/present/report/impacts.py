"""What the page shows for each item."""

from typing import Any

from basketry.jobs import Job
from basketry.model.baskets import Baskets
from basketry.model.results import Pairs
from basketry.model.text import escape_controls
from basketry.present.findings import Findings
from basketry.present.report.explorer import Explorer

ItemPanel = dict[str, Any]


def make_item_panels(
    findings: Findings, explorer: Explorer, baskets: Baskets | None, apart: Pairs | None, job: Job
) -> list[ItemPanel]:
    """Return a panel for each item of the embedded rules."""
    names = dict.fromkeys(n for e in explorer.entries for n in (*e["left"], *e["right"]))
    return [{"item": n, "name": escape_controls(n), "words": "", "sections": []} for n in names]
