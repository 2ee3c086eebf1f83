"""The manual's table of measures is written from the catalogue. Run this module to rewrite it."""

import re
from pathlib import Path

from basketry.measures.catalogue import MEASURES

PAGE = Path(__file__).parents[2] / "docs/measures.md"


def up_to_date(page):
    rows = ["| Measure | Formula | Range | Symmetric | Source | Also called |", "|---" * 6 + "|"]
    for measure in MEASURES.values():
        cells = [
            f"`{measure.name}`" + " ↓" * measure.lower_is_better,
            measure.formula,
            measure.range,
            "yes" * measure.symmetric,
            measure.source,
            ", ".join(f"`{alias}`" for alias in measure.aliases),
        ]
        rows.append(f"| {' | '.join(cells)} |")
    table = "\n".join(rows)
    written, n_tables = re.subn(
        r"(?s)(<!-- Written .*?-->).*?(<!-- End)", rf"\1\n\n{table}\n\n\2", page
    )
    assert n_tables == 1
    return written


def test_the_manual_lists_the_catalogue():
    page = PAGE.read_text("utf-8")
    assert page == up_to_date(page)


if __name__ == "__main__":
    PAGE.write_text(up_to_date(PAGE.read_text("utf-8")), "utf-8")
