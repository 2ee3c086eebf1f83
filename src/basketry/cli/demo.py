"""`basketry demo`."""

import basketry as bk
from basketry.cli import console
from basketry.cli.output import show_result
from basketry.cli.running_options import Running


def demo(running: Running) -> None:
    """Run the main job on a generated shop. Nothing is downloaded."""
    shop = bk.datasets.shop()
    console.say(
        f"A generated shop, not real sales, with {len(shop.bundles)} planted bundles "
        f"and {len(shop.substitutes)} pairs of substitutes."
    )
    baskets = bk.read(shop.lines, basket="order", item="product", **running.keywords())
    show_result(bk.mine_rules(baskets, **running.keywords()))
    console.note("Next, your own file: basketry rules orders.csv")
