"""The searches that every store of baskets offers."""

from collections.abc import Iterator
from importlib import import_module
from typing import Protocol

from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.mining.algorithms.depth_first import STAGE, Search
from basketry.mining.algorithms.eclat import search_commonest
from basketry.mining.condensed import search_closed
from basketry.mining.counting import Counter, count_tree
from basketry.mining.database import Database


class Searchable(Protocol):
    """Rows of item ids, wherever they are kept."""

    #: An item whose count is set to 0 is left out of the search.
    item_counts: Longs

    def frequent(self, search: Search, algorithm: str) -> Ints:
        """Return the tree of frequent itemsets."""

    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Return the tree at the lowest count that keeps to `budget`, and that count."""

    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Return the closed or the maximal sets, with their counts."""

    def holding_each(self, item_ids: Ids, job: Job) -> Iterator["Searchable"]:
        """Yield, for each item in turn, the rows that hold it."""

    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Fill in the count of every node."""


class InMemory(Searchable):
    """Rows in this process."""

    def __init__(self, database: Database) -> None:
        self.database, self.item_counts = database, database.item_counts

    def frequent(self, search: Search, algorithm: str) -> Ints:
        """Run the algorithm of that name."""
        module = import_module(f"basketry.mining.algorithms.{algorithm}")
        nodes: Ints = getattr(module, f"search_{algorithm}")(self.database, search)
        return nodes

    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Run Eclat under a rising threshold."""
        return search_commonest(self.database, search, budget)

    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Run LCM."""
        return search_closed(self.database, search, maximal=maximal)

    def holding_each(self, item_ids: Ids, job: Job) -> Iterator[Searchable]:
        """Copy out the rows of one item at a time."""
        counter = Counter(self.database, job, roots=item_ids)
        for item_id in item_ids.tolist():
            yield InMemory(job.run(lambda: self.database.take(counter.rows_with(item_id)), STAGE))  # noqa: B023

    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Count on this machine's threads."""
        count_tree(self.database, nodes, job)
