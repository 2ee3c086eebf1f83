"""`basketry pairs`."""

from typing import Annotated

import basketry as bk
from basketry.cli.flags import flag
from basketry.cli.mining_options import Limits, Scoring
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


class PairSearch(Scoring, Limits):
    """The options of `bk.mine_pairs`."""

    apart: Annotated[
        bool,
        flag(
            "Search",
            "Find pairs that are together less than chance, even never. "
            "A threshold then applies to each item alone.",
            None,
            "--apart",
        ),
    ] = False


def pairs(source: Source, search: PairSearch, output: Output, running: Running) -> None:
    """List pairs of items, bought together or apart."""
    output.check(source.paths)
    baskets = source.read(running)
    output.deliver(bk.mine_pairs(baskets, **search.keywords(), **running.keywords()), running)
