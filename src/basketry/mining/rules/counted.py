"""Rules with their verdicts, scores and ranks, while they are still numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from basketry.evidence.subrules import improvement, only_items
from basketry.evidence.verdicts import Judgement
from basketry.host.memory import allocate
from basketry.jobs import Job, spans
from basketry.kernels.arrays import Flags, Floats, Longs
from basketry.kernels.improvement import count_excess
from basketry.kernels.ranking import take_cells
from basketry.kernels.tree import Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.measures.cells import Cells
from basketry.mining.tables import ROWS_PER_TASK, best_first
from basketry.options.mining import BELIEVED, MONEY_COLUMNS, VALUE, VERDICTS

_STAGE = "Ranking"


class Value(NamedTuple):
    """The money behind each rule. It is NaN where no basket has all the amounts."""

    excess_value: Floats
    revenue: Floats
    #: The share of the revenue that the largest basket paid.
    largest_share: Floats
    #: Whether some baskets lack an amount, and others do not.
    is_partial: Flags

    def columns(self) -> list[pl.Series]:
        """Return the columns that a table shows."""
        return [pl.Series(name, getattr(self, name), nan_to_null=True) for name in MONEY_COLUMNS]


@dataclass(frozen=True)
class CountedRules:
    """Rules as nodes of a lattice, with their verdicts and their value if worked out."""

    lattice: Lattice
    nodes: RuleNodes
    judgement: Judgement | None = None
    value: Value | None = None

    def __len__(self) -> int:
        return len(self.nodes.whole)

    def part(self, rows: slice | Longs) -> "CountedRules":
        """Return the rules at `rows`."""
        return self._with_columns([column[rows] for column in self._columns])

    def take(self, rows: Longs, job: Job) -> "CountedRules":
        """Do what `part` does, on threads."""
        columns, rows = list(map(np.ascontiguousarray, self._columns)), np.ascontiguousarray(rows)
        taken = [allocate(len(rows), column.dtype.type) for column in columns]

        def take_some(task: tuple[int, slice]) -> None:
            column, part = task
            values, out = columns[column], taken[column][part]
            if values.itemsize == 1:
                values.take(rows[part], out=out, mode="wrap")
            else:
                cells = values.view(np.uint32)
                take_cells(cells, values.itemsize // 4, rows[part], out.view(np.uint32))

        # One column at a time, since one fits the processor's cache better than all do.
        tasks = product(range(len(columns)), spans(len(rows), 2 * ROWS_PER_TASK))
        job.map(take_some, list(tasks), _STAGE)
        return self._with_columns(taken)

    def without_sets(self) -> "CountedRules":
        """Return the same rules, with nothing left of their lattice but its counts."""
        emptied = Lattice._make(array[:0].copy() for array in self.lattice)
        return replace(self, lattice=emptied._replace(counts=self.lattice.counts))

    def followed_by(self, other: "CountedRules") -> "CountedRules":
        """Return these rules and then the others, which are of the same lattice."""
        pairs = zip(self._columns, other._columns, strict=True)
        return self._with_columns([np.concatenate(pair) for pair in pairs])

    @property
    def _columns(self) -> list[np.ndarray]:
        judged = (each for each in self.judgement or () if each is not None)
        return [*self.nodes, *(self.value or ()), *judged]

    def _with_columns(self, columns: list[np.ndarray]) -> "CountedRules":
        end = len(self.nodes) + len(self.value or ())
        return replace(
            self,
            nodes=RuleNodes(*columns[:3]),
            value=self.value and Value(*columns[3:end]),
            judgement=self.judgement and Judgement(*columns[end:]),
        )

    def cells(self) -> Cells:
        """Return the 2x2 table of each rule."""
        count, a, b = (self.lattice.counts.take(nodes) for nodes in self.nodes)
        return Cells(self.lattice.counts[0], a, b, count)

    def adjusted_lift(self) -> Floats:
        """Return each count over that which basket sizes predict, or NaN where that is unknown."""
        assert self.judgement is not None
        return self.judgement.adjusted_lift(self.lattice.counts.take(self.nodes.whole))

    def excess(self) -> Floats:
        """Return the baskets beyond what sizes predict or, where that is unknown, beyond chance.

        A long rule is credited only with those beyond its best shorter rule, too.
        """
        by_size = np.empty(0) if self.judgement is None else self.judgement.size_expected
        excess = np.empty(len(self))
        count_excess(self.lattice, self.nodes, by_size, excess)
        return excess

    def agree_on(self, values: pl.Series) -> pl.Series:
        """Say for each pair whether its items have the same value, given one for each item id."""
        first, second = (values.gather(only_items(self.lattice, side)) for side in self.nodes[1:])
        return first == second

    def funnel(self) -> Longs:
        """Return how many rules got each of the verdicts."""
        assert self.judgement is not None
        funnel = np.zeros(len(VERDICTS), np.int64)
        for rows in spans(len(self), 4 * ROWS_PER_TASK):
            codes = self.judgement.codes[rows]
            funnel += [np.count_nonzero(codes == code) for code in range(len(VERDICTS))]
        return funnel

    def ranked(
        self, sort: str | None, top: int | None, job: Job, *, worst_first: bool = False
    ) -> "CountedRules":
        """Return the `top` rules, best first, with ties in their order. A blank score is last."""
        if sort is None:
            return self.part(slice(top))
        scores, tiers = self._scores(sort, job), None
        if sort == "evidence" and self.judgement is not None:
            tiers = np.minimum(self.judgement.codes, len(BELIEVED))
        order = best_first(scores, tiers, job)
        if worst_first:
            order = np.roll(order[::-1], -np.count_nonzero(np.isnan(scores)))
        return self.take(order[:top], job)

    def _scores(self, sort: str, job: Job) -> Floats:
        if sort == "improvement":
            return improvement(self.lattice, self.nodes, job)
        if sort == VALUE:
            assert self.value is not None
            return self.value.excess_value
        score: Callable[[CountedRules], Floats] = {
            "evidence": CountedRules.excess,
            "adjusted_lift": CountedRules.adjusted_lift,
        }.get(sort, lambda rules: MEASURES[sort].sort_key(rules.cells()))
        scores = allocate(len(self), np.float64)

        def score_some(rows: slice) -> None:
            scores[rows] = score(self.part(rows))

        job.map(score_some, spans(len(self), ROWS_PER_TASK), _STAGE)
        return scores
