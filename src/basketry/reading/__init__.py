"""Baskets from files and from Python objects."""

from contextlib import ExitStack
from functools import partial
from typing import Any

from basketry.errors import BasketryError
from basketry.host.forks import require_polars_threads
from basketry.jobs import Job, start_job
from basketry.model.baskets import Baskets
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.reading import ReadOptions
from basketry.options.running import RunOptions
from basketry.reading.assembly import assemble
from basketry.reading.sources.opening import open_source
from basketry.reading.visits import Purpose


@takes(ReadOptions)
def read(source: BasketsLike, options: ReadOptions) -> Baskets:
    """Read baskets from a file, several files, a DataFrame, a matrix or a list of lists.

    The layout and the columns are detected from the data, and `.audit` says what was picked. If the
    data is ambiguous, the error lists the choices.

    >>> read([["tea", "jam"], ["tea"]]).items
    ['tea', 'jam']
    """
    with start_job(options.threads, options.progress) as job:
        return read_baskets(source, options, job)


def as_baskets(source: Any, job: Job, purpose: Purpose = "evidence") -> Baskets:
    """Return `source` if it is baskets already, or else read it with no options."""
    return read_baskets(source, ReadOptions(), job, purpose)


def read_baskets(
    source: Any, options: ReadOptions, job: Job, purpose: Purpose = "evidence"
) -> Baskets:
    """Do what `read` does, within a job, and with only the columns that `purpose` needs."""
    require_polars_threads()
    if isinstance(source, Baskets):
        if options.given().keys() - RunOptions.declared().keys():
            raise BasketryError(
                "These baskets are read already.", "Give the options with their source."
            )
        return source
    with ExitStack() as stack:
        opened = open_source(source, options, stack)
        # The steps of a small input are too short to share, so they get a job of one thread.
        inner = Job(1) if opened.is_small else job
        return job.run(partial(assemble, opened, options, inner, purpose), "Reading")
