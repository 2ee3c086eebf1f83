"""`basketry recommend`."""

from dataclasses import replace
from typing import Annotated

import basketry as bk
from basketry.cli.flags import Flags, flag
from basketry.cli.mining_options import RuleChoice, Threshold
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running
from basketry.errors import BasketryError


class Offering(Flags):
    """What to recommend for, and how."""

    have: Annotated[
        list[str] | None, flag("Offers", "An item in the basket. Repeat for several.", "ITEM")
    ] = None
    baskets: Annotated[
        str | None,
        flag("Offers", "A file of baskets, read with the same reading options.", "FILE"),
    ] = None
    top: Annotated[int | None, flag("Offers", "How many items a basket gets. Default: 5.", "K")] = (
        None
    )
    score: Annotated[
        str | None, flag("Offers", "sure_confidence (default), or a measure such as lift.", "NAME")
    ] = None
    fallback: Annotated[
        bool | None,
        flag("Offers", "Fill up with best-sellers. Default: on.", None, "--fallback/--no-fallback"),
    ] = None
    backtest: Annotated[
        bool,
        flag("Backtest", "Hide items of held-out baskets, and count hits.", None, "--backtest"),
    ] = False
    holdout: Annotated[
        float | None, flag("Backtest", "The share held out. Default: 0.2.", "FRACTION")
    ] = None
    seed: Annotated[int | None, flag("Backtest", "Which baskets and items. Default: 0.", "N")] = (
        None
    )


class MinedRules(RuleChoice, Threshold):
    """Which rules are mined from sales."""


def recommend(
    source: Source, offering: Offering, search: MinedRules, output: Output, running: Running
) -> None:
    """Say what to offer next. FILE is sales, or saved rules that a file of baskets may follow."""
    from basketry.model.saved import is_saved

    options = offering.keywords()
    asked = [options.pop("baskets")] if offering.baskets else []
    output.check([*source.paths, *asked])
    if not offering.backtest and options.keys() & {"holdout", "seed"}:
        raise BasketryError("holdout=SHARE and seed=N are for a backtest.", "Add backtest=True.")
    first, *others = source.files
    if is_saved(first):
        rules: object = bk.read_rules(first)
        asked += others
    else:
        rules = source.read(running)
    baskets = replace(source, files=asked).read(running) if asked else None
    if offering.have and len(offering.have) == 1:
        # Alone, it may also name a file of baskets.
        options["have"] = offering.have[0]
    options |= search.keywords() | running.keywords()
    output.deliver(bk.recommend(rules, baskets=baskets, **options), running)
