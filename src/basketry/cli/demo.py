"""`basketry demo`."""

from pathlib import Path
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.output import show_result
from basketry.cli.running_options import Running
from basketry.present.destination import PAGE_SUFFIXES, check_destination

_ROWS = 15
_EXPORT = (
    "shop = bk.datasets.shop(); "
    'bk.write(bk.mine_rules(bk.read(shop.lines, basket="order", item="product")), "rules.parquet")'
)


def demo(
    running: Running,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The report to write.")
    ] = "basketry-demo.html",
) -> None:
    """Run the main job on a generated shop, and write its report. Nothing is downloaded."""
    from basketry.present.report import Recipe

    check_destination(output, PAGE_SUFFIXES)
    shop = bk.datasets.shop()
    console.say(
        f"A generated shop with {len(shop.bundles)} planted bundles "
        f"and {len(shop.substitutes)} pairs of substitutes."
    )
    baskets = bk.read(
        shop.lines,
        basket="order",
        item="product",
        category="category",
        **running.keywords(),
    )
    rules = bk.mine_rules(baskets, **running.keywords())
    show_result(rules, _ROWS, advice="")
    recipe = Recipe(repeat="basketry demo", export=_EXPORT, reword=console.reword)
    page = bk.report(
        baskets, output, rules=rules, title="A generated shop", recipe=recipe, **running.keywords()
    )
    console.say(f"\nThe report is at {Path(page).absolute()}")
    console.note("Next, try your own sales: basketry rules FILE")
