"""The options of every call that can take long."""

from typing import ClassVar

from basketry.options.declaring import Options, option
from basketry.progress import Progress


class RunOptions(Options):
    """How a job runs. No result depends on these."""

    topic: ClassVar[str] = "Running"

    threads: int | None = option("How many threads to use. Default: every core.", default=None)
    progress: Progress | bool | None = option(
        "True shows a progress bar. A function is called with the stage and the fraction done.",
        default=None,
        flags=(),
    )
