"""`basketry impact`."""

from typing import Annotated, Any

import typer

import basketry as bk
from basketry.cli.flags import flag
from basketry.cli.mining_options import Risk, Threshold, sort_keyword
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


class ImpactSearch(Risk, Threshold):
    """The options of `bk.impact`."""

    of: Annotated[
        list[str], typer.Option(metavar="ITEM", help="The item to ask about.", show_default=False)
    ]
    max_antecedent: Annotated[
        int | None, flag("Search", "The most items that together sell it. Default: 2.", "N")
    ] = None
    top: Annotated[int | None, flag("Search", "Keep only the best K of each role.", "K")] = None
    sort: Annotated[
        str | None,
        flag("Evidence", "evidence (default), any measure, or value (with --price).", "NAME"),
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of `bk.impact`."""
        return super().keywords() | sort_keyword(self.sort)


def impact(source: Source, search: ImpactSearch, output: Output, running: Running) -> None:
    """Show what sells an item, what it sells, and what is bought in its place."""
    output.check(source.paths)
    baskets = source.read(running)
    output.deliver(bk.impact(baskets, **search.keywords(), **running.keywords()), running)
