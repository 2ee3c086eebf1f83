"""`basketry inspect`."""

import json
import shlex
from typing import TYPE_CHECKING, Any

from basketry.cli import console
from basketry.cli.output import AsJson
from basketry.cli.source import Files, read_quietly
from basketry.options.declaring import option
from basketry.options.reading import ReadOptions

if TYPE_CHECKING:
    from basketry.model.audit import Audit


class InspectOutput(AsJson):
    """The flags that say what is shown."""

    top: int = option("How many items to list.", default=10)


def inspect(files: Files, output: InspectOutput, reading: ReadOptions) -> None:
    """Show how a file is read, what became of its rows, and what the baskets look like."""
    from basketry.reading.overview import overview
    from basketry.reading.privacy import without_customer_ids
    from basketry.wording.audit import describe_size

    baskets = read_quietly(files, reading)
    facts = overview(baskets, output.top)
    if output.json:
        console.say(json.dumps(facts, indent=2))
        return
    console.say(console.style(describe_size(baskets), bold=True))
    _say_audit(baskets.audit)
    _say_table("Commonest items", facts["commonest"])
    if not baskets.is_table:
        _say_table("Items in a basket", [facts["sizes"]])
        giants = facts["giants"]
        title = "Giant baskets: {count:,} with {from_size} items or more".format(**giants)
        if without_customer_ids(baskets).ids is None:
            title += " (numbered from 1)"
        _say_table(title, giants["largest"][:5])
    flags = [f"--{option} {shlex.quote(name)}" for name, option in facts["could_use"].items()]
    for note in baskets.audit.notes:
        console.note(note)
    if flags:
        console.note(f"Columns that the analyses could use: {' '.join(flags)}")


def _say_audit(audit: "Audit") -> None:
    from basketry.wording.audit import describe_audit
    from basketry.wording.text import escape_controls

    for line in describe_audit(audit):
        console.say(escape_controls(line))


def _say_table(title: str, rows: list[dict[str, Any]]) -> None:
    import polars as pl

    from basketry.wording.grid import Grid

    if rows:
        console.say(f"\n{console.style(title, bold=True)}")
        console.say(Grid.of(pl.DataFrame(rows)).text(console.width()))
