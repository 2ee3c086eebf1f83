"""Where baskets are kept and searched: in this process, or somewhere else such as on Spark."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from copy import copy
from datetime import date

import polars as pl

from basketry.evidence.census import Census
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints, Longs, Sets
from basketry.kernels.revenue import Revenue
from basketry.mining.census import census_of
from basketry.mining.counting import Counter, count_tree
from basketry.mining.database import Database
from basketry.mining.overlap import find_flood
from basketry.mining.revenue import sum_revenue
from basketry.mining.search import STAGE, Search
from basketry.mining.search.condensed import search_closed
from basketry.mining.search.depth_first import search_commonest, search_eclat, search_fpgrowth
from basketry.mining.search.level_wise import search_apriori, search_brute
from basketry.model.baskets import Baskets
from basketry.model.categories import Levels
from basketry.model.provenance import Provenance
from basketry.reading.privacy import without_customer_ids
from basketry.wording.search import describe_dense, describe_giants
from basketry.wording.text import Terms

_ALGORITHMS = {
    "eclat": search_eclat,
    "fpgrowth": search_fpgrowth,
    "apriori": search_apriori,
    "brute": search_brute,
}


class Backend(ABC):
    """All that mining asks of some baskets. Item ids follow the order of `Baskets`."""

    provenance: Provenance
    #: The counts in the baskets to be searched. An item whose count is set to 0 is left out.
    item_counts: Longs
    #: Whether the money paid is known, so that `sum_revenue` can be asked.
    has_revenue: bool = False
    levels: Levels | None = None
    _judge: Judge | None = None

    @property
    def period(self) -> tuple[date, date] | None:
        """The first and the last day of the sales, if they have dates."""
        return None

    @property
    def terms(self) -> Terms:
        """The words for these baskets."""
        return Terms(self.provenance.audit.is_table)

    def without(self, item_ids: Ids) -> "Backend":
        """Return the same baskets with these items left out. They are only to be searched."""
        narrowed = copy(self)
        narrowed.item_counts = self.item_counts.copy()
        narrowed.item_counts[item_ids] = 0
        return narrowed

    @abstractmethod
    def frequent(self, search: Search) -> Ints:
        """Return the tree of frequent itemsets."""

    @abstractmethod
    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Return the tree at the lowest count that keeps to `budget`, and that count."""

    @abstractmethod
    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Return the closed or the maximal sets, with their counts."""

    @abstractmethod
    def holding_each(self, item_ids: Ids, job: Job) -> Iterator["Backend"]:
        """Yield, for each item in turn, the baskets that hold it. They are only to be searched."""

    @abstractmethod
    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Fill in the count of every node."""

    @abstractmethod
    def census(self, job: Job) -> Census:
        """Return the counts that verdicts need."""

    def judge(self, alpha: float, job: Job) -> Judge:
        """Return a judge of these baskets. The searches of one job share what it has counted."""
        if self._judge is None or self._judge.alpha != alpha:
            self._judge = Judge(self.census(job), alpha)
        return self._judge

    def sum_revenue(self, wholes: Sets, paid: Sets, job: Job) -> Revenue:
        """Add up, in the baskets that hold each of `wholes`, what was paid for that set of `paid`.

        Each of `paid` is part of its whole. Blocks of baskets join by `add_revenue`.
        """
        raise NotImplementedError

    def describe_flood(self, min_count: int, max_size: int) -> str:
        """Say which baskets flood a search, or nothing if that is not known."""
        return ""


class LocalBackend(Backend):
    """Baskets in this process's memory, or the `part` of them that is to be searched."""

    def __init__(self, baskets: Baskets, part: Database | None = None) -> None:
        self.baskets, self.database = baskets, part or Database.of(baskets)
        self.provenance, self.levels = baskets.provenance, baskets.levels
        self.item_counts = self.database.item_counts
        self.has_revenue = baskets.amounts is not None

    @property
    def period(self) -> tuple[date, date] | None:
        """That of the baskets."""
        return self.baskets.period

    def without(self, item_ids: Ids) -> Backend:
        """Search a database in which their counts are 0."""
        item_counts = super().without(item_ids).item_counts
        return LocalBackend(self.baskets, self.database._replace(item_counts=item_counts))

    def frequent(self, search: Search) -> Ints:
        """Run the algorithm that `search` names."""
        return _ALGORITHMS[search.algorithm](self.database, search)

    def commonest(self, search: Search, budget: int) -> tuple[Ints, int]:
        """Run Eclat under a rising threshold."""
        return search_commonest(self.database, search, budget)

    def closed(self, search: Search, *, maximal: bool) -> tuple[Sets, Ints]:
        """Run LCM."""
        return search_closed(self.database, search, maximal=maximal)

    def holding_each(self, item_ids: Ids, job: Job) -> Iterator[Backend]:
        """Copy out the rows of one item at a time."""
        counter = Counter(self.database, job, roots=item_ids)

        def part_with(item_id: int) -> Database:
            return job.run(lambda: self.database.take(counter.rows_with(item_id)), STAGE)

        return (LocalBackend(self.baskets, part_with(item_id)) for item_id in item_ids.tolist())

    def count_tree(self, nodes: Ints, job: Job) -> None:
        """Count on this machine's threads."""
        count_tree(self.database, nodes, job)

    def census(self, job: Job) -> Census:
        """Count in memory."""
        return census_of(self.baskets, job)

    def sum_revenue(self, wholes: Sets, paid: Sets, job: Job) -> Revenue:
        """Add up in memory."""
        assert self.baskets.amounts is not None
        return sum_revenue(Database.of(self.baskets), self.baskets.amounts, wholes, paid, job)

    def describe_flood(self, min_count: int, max_size: int) -> str:
        """Look among the largest baskets."""
        if (flood := find_flood(self.database, min_count, max_size)) is None:
            return ""
        (n_items, rows, n_baskets), is_dense = flood
        if is_dense:
            return describe_dense(self.terms, n_baskets, n_items)
        ids = without_customer_ids(self.baskets).ids
        names = pl.Series(rows + 1) if ids is None else ids[rows]
        return describe_giants(self.terms, names, n_items, are_numbers=ids is None)
