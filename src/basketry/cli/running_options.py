"""The flags that say how a job runs."""

from typing import Annotated, Any

import typer

from basketry.cli import console
from basketry.cli.flags import Flags


class Running(Flags):
    """The `threads` and `progress` of every long call."""

    threads: Annotated[
        int | None, typer.Option(help="How many threads to use. Default: every core.", metavar="N")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return the keywords for a call to the library."""
        return {"threads": self.threads, "progress": console.progress}
