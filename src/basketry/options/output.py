"""The options of the calls that write a file."""

from dataclasses import dataclass, field
from typing import ClassVar

from basketry.messages import Dialect
from basketry.options.declaring import option
from basketry.options.inputs import BasketsLike, FilePath, RulesLike
from basketry.options.mining import RuleOptions
from basketry.options.running import RunOptions


class WriteOptions(RunOptions):
    """The options of `write`."""

    path: FilePath = option("The file to write. Its extension sets the format.", kw_only=False)
    baskets: BasketsLike | None = option(
        "The baskets that the rules came from. A workbook then also lists the pairs bought apart.",
        default=None,
    )


@dataclass(frozen=True, kw_only=True)
class Commands:
    """The commands or Python calls that reproduce a report, as its page shows them."""

    #: The command that writes this report, and the one that exports all its rules.
    repeat: str
    export: str
    #: How the page's notes spell options.
    dialect: Dialect = field(default_factory=Dialect)


class ReportOptions(RuleOptions):
    """The options of `report`."""

    topic: ClassVar[str] = "Output"

    path: FilePath = option(
        "The HTML file to write.",
        default="report.html",
        metavar="FILE",
        flags=("--output", "-o"),
        kw_only=False,
    )
    rules: RulesLike | None = option(
        "Rules already mined from these baskets, to show in place of a new search.",
        default=None,
        flags=(),
    )
    title: str | None = option("The heading. Default: the name of the file.", default=None)
    recipe: Commands | None = option(
        "The commands that the page shows, in place of Python calls.", default=None, flags=()
    )
