"""`basketry explain`."""

import json
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.mining_options import Risk
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


def _side(name: str, side: str) -> object:
    text = f"An item on the {side}. Repeat for several, all in one basket."
    return typer.Option(name, metavar="ITEM", help=text, show_default=False)


def explain(
    source: Source,
    antecedent: Annotated[list[str], _side("--if", "left")],
    consequent: Annotated[list[str], _side("--then", "right")],
    risk: Risk,
    running: Running,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the evidence for one rule, frequent or not."""
    baskets = source.read(running)
    rule = bk.explain(baskets, antecedent, consequent, **risk.keywords(), **running.keywords())
    if as_json:
        console.say(json.dumps(rule.to_dict(), indent=2))
    else:
        console.say(rule.text(console.width()))
    for note in rule.notes:
        console.note(note)
