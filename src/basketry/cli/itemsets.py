"""`basketry itemsets`."""

from typing import Annotated, Any

from basketry.cli.flags import flag
from basketry.cli.mining_options import Search, sort_keyword
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running
from basketry.cli.spark_options import Cluster


class ItemsetSearch(Search):
    """The options of `bk.mine_itemsets`."""

    kind: Annotated[
        str | None, flag("Search", "all (default), closed, maximal or generators.", "NAME")
    ] = None
    sort: Annotated[str | None, flag("Search", "count (default), size or none.", "NAME")] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords of `bk.mine_itemsets`."""
        return super().keywords() | sort_keyword(self.sort)


def itemsets(
    source: Source, search: ItemsetSearch, output: Output, running: Running, cluster: Cluster
) -> None:
    """Find the sets of items that are often bought together."""
    output.check(source.paths)
    output.deliver(cluster.mine("mine_itemsets", source, search, running), running)
