"""`basketry rules`."""

import basketry as bk
from basketry.cli.mining_options import RuleSearch
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running
from basketry.cli.spark_options import Cluster


def rules(
    source: Source, search: RuleSearch, output: Output, running: Running, cluster: Cluster
) -> None:
    """Find association rules, and say which to believe."""
    output.check(source.paths)
    if cluster.spark is not None:
        output.deliver(cluster.mine("mine_rules", source, search, running), running)
        return
    baskets = source.read(running)
    found = bk.mine_rules(baskets, **search.keywords(), **running.keywords())
    output.deliver(found, running, baskets)
