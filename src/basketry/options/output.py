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

    path: FilePath = option("The file to write. Its ending picks the format.", kw_only=False)
    baskets: BasketsLike | None = option(
        "The baskets that rules came from. A workbook then says what is bought apart too.",
        default=None,
    )


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the reader can get the same again, in the terms of whoever asked for the report."""

    #: The command that writes this report, and the one that exports all its rules.
    repeat: str
    export: str
    #: How the page's notes spell options.
    dialect: Dialect = field(default_factory=Dialect)


class ReportOptions(RuleOptions):
    """The options of `report`."""

    topic: ClassVar[str] = "Output"

    path: FilePath = option(
        "The page to write.",
        default="report.html",
        metavar="FILE",
        flags=("--output", "-o"),
        kw_only=False,
    )
    rules: RulesLike | None = option(
        "The rules of these baskets, if they are mined already.", default=None, flags=()
    )
    title: str | None = option("The heading. Default: the name of the file.", default=None)
    recipe: Recipe | None = option(
        "The commands that the page shows, in place of Python calls.", default=None, flags=()
    )
