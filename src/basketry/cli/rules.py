"""`basketry rules`."""

import basketry as bk
from basketry.cli.mining_options import RuleSearch
from basketry.cli.output import Output
from basketry.cli.reading_options import Source
from basketry.cli.running_options import Running


def rules(source: Source, search: RuleSearch, output: Output, running: Running) -> None:
    """Find association rules, and say which to believe."""
    output.check(source.paths)
    baskets = source.read(running)
    output.deliver(bk.mine_rules(baskets, **search.keywords(), **running.keywords()), running)
