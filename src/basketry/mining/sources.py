"""Where the baskets are kept, as far as itemsets and rules need to know."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import TooManyResultsError
from basketry.evidence.census import Census
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs
from basketry.mining.census import census_of
from basketry.mining.culprits import name_culprits, ways_out
from basketry.mining.database import Database
from basketry.mining.guard import Guard
from basketry.mining.search import search_tree
from basketry.mining.searchable import InMemory, Searchable
from basketry.model.audit import Audit
from basketry.model.baskets import Baskets
from basketry.model.labels import Labels
from basketry.model.settings import Settings
from basketry.reading import as_baskets


class Source(ABC):
    """Baskets that can be searched. Item ids follow the order of `Baskets`."""

    rows: Searchable
    labels: Labels
    prices: pl.Series | None = None
    item_counts: Longs
    n_baskets: int
    paths: tuple[Path, ...] = ()
    audit = Audit()
    # The settings of the last search, with the count that it chose.
    _searched: Settings | None = None

    def load(self, job: Job) -> None:
        """Set the attributes above, if that was put off until the options had been checked."""
        return

    def search(
        self, settings: Settings, guard: Guard, job: Job, targets: Ids | None = None
    ) -> tuple[Ints, Settings]:
        """Do what `search_tree` does."""
        nodes, self._searched = search_tree(self.rows, settings, guard, job, targets)
        return nodes, self._searched

    @abstractmethod
    def census(self, job: Job) -> Census:
        """Return the counts that verdicts need."""

    def name_culprits(self, settings: Settings) -> str:
        """Say which baskets flood a search, or return an empty string."""
        return ""

    def facts(self, settings: Settings) -> dict[str, Any]:
        """Return what every result records."""
        sizes = {"n_baskets": self.n_baskets, "n_items": len(self.labels)}
        return {**sizes, "settings": settings, "paths": self.paths, "audit": self.audit}

    @contextmanager
    def explaining_refusals(
        self, settings: Settings, job: Job, *, for_rules: bool
    ) -> Iterator[None]:
        """Add the cause and the ways out to a refusal of the search that `settings` ask for."""
        try:
            yield
        except TooManyResultsError as error:
            fact = str(error)
        else:
            return
        # Outside the handler, the memory of the abandoned search is free again.
        settings = self._searched or settings
        cause = job.run(lambda: self.name_culprits(settings), "Finding the cause")
        advice = ways_out(fact, settings, for_rules=for_rules)
        raise TooManyResultsError(fact, f"{cause}\n{advice}".strip())


class LocalSource(Source):
    """Baskets in this process's memory."""

    def __init__(self, baskets: Baskets) -> None:
        self.prices = baskets.prices
        self.baskets, self.database = baskets, Database.of(baskets)
        self.rows = InMemory(self.database)
        self.labels, self.item_counts = baskets.labels, baskets.item_counts
        self.n_baskets, self.paths, self.audit = len(baskets), baskets.paths, baskets.audit

    def census(self, job: Job) -> Census:
        """Count in memory."""
        return census_of(self.baskets, job)

    def name_culprits(self, settings: Settings) -> str:
        """Look among the largest baskets."""
        return name_culprits(self.baskets, settings)


def as_source(baskets: object, job: Job) -> Source:
    """Return the source for whatever a user passed as baskets."""
    source = baskets if isinstance(baskets, Source) else LocalSource(as_baskets(baskets, job))
    source.load(job)
    return source
