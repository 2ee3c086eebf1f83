"""The options of `themes`."""

from typing import ClassVar

from basketry.options.declaring import option
from basketry.options.mining import Across, Risk, Threshold
from basketry.options.running import RunOptions


class ThemeOptions(RunOptions, Across, Risk, Threshold):
    """The options of `themes`."""

    topic: ClassVar[str] = "Search"

    top: int | None = option("Keep at most this many themes.", default=None)
