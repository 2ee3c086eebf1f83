"""A frame of itemsets as a lattice that the engine can split into rules."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from basketry.compat.mlxtend.errors import MissingSubsetError
from basketry.compat.mlxtend.frozensets import (
    Objects,
    collector_paused,
    from_frozensets,
    objects,
    to_frozensets,
)
from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Ints, Sets
from basketry.kernels.tree import MISSING, RuleNodes
from basketry.mining.database import Database
from basketry.mining.guard import MEMORY_ONLY
from basketry.mining.rules.splitting import split_into_rules
from basketry.mining.search import Search
from basketry.mining.search.depth_first import search_eclat
from basketry.mining.trees import build_lattice, in_standard_order, nodes_of, sets_of, tree_holding
from basketry.options.mining import RuleOptions

# The engine prunes by counts, so supports are taken as counts of this many baskets.
_SCALE = 1 << 30
_ABSENT = -1


class Family:
    """The itemsets of a frame, which must hold every subset of each unless `add_subsets` is set."""

    def __init__(self, frame: pd.DataFrame, job: Job, *, add_subsets: bool) -> None:
        self._job, self._given = job, _frozensets(frame["itemsets"])
        sets, self.labels = from_frozensets(self._given)
        if add_subsets:
            database = Database.from_rows(sets, None, len(self.labels))
            nodes = search_eclat(database, Search(1, len(self.labels) + 1, MEMORY_ONLY, job))
        else:
            nodes = job.run(lambda: in_standard_order(tree_holding([sets])[0]))
        self._lattice = build_lattice(nodes, MEMORY_ONLY, job)
        #: The frame's row for each node, and below, its support.
        self.rows = np.full(len(nodes), _ABSENT)
        self.rows[nodes_of(nodes, sets)] = np.arange(sets.n_sets)
        self.supports = np.append(_supports(frame["support"]), 1)[self.rows]
        if not add_subsets:
            self._require_subsets()

    def sets(self, nodes: Ints) -> Sets:
        """Return the item ids of each node."""
        return sets_of(self._lattice).take(nodes)

    def sizes(self, nodes: Ints) -> np.ndarray:
        """Return the number of items of each node."""
        return sets_of(self._lattice).sizes[nodes]

    def frozensets(self, *columns: Ints) -> list[Objects]:
        """Return the set of each node: the frame's own object, or one made once for all rows."""
        of_node = objects([*self._given, None])[self.rows]
        is_lacking = np.zeros(len(self.rows), np.bool_)
        for nodes in columns:
            is_lacking[nodes] = True
        lacking = np.flatnonzero(is_lacking & (self.rows == _ABSENT)).astype(np.int32)
        of_node[lacking] = to_frozensets(self.sets(lacking), self.labels)
        return [of_node[nodes] for nodes in columns]

    def confident_splits(self, min_confidence: float) -> Iterator[RuleNodes]:
        """Yield the splits that reach `min_confidence`, with a few that fall just short."""
        counts = np.ceil(self.supports * _SCALE)
        # Rounding has added less than 1 to any antecedent's count.
        slack = 1 - 1 / max(1, int(counts.min()))
        return self._splits(counts, min(1, max(0, min_confidence * slack)))

    def given_splits(self) -> Iterator[RuleNodes]:
        """Yield every split of the frame's own sets, and none of the subsets that were added."""
        # These made-up counts give a confidence of at least 1 to every split of a given set, and
        # one below 1 to every split of an added set.
        sizes = sets_of(self._lattice).sizes
        return self._splits(np.where(self.rows == _ABSENT, _SCALE - sizes, _SCALE), 1)

    def _splits(self, counts: np.ndarray, min_confidence: float) -> Iterator[RuleNodes]:
        self._lattice.counts[:] = counts
        self._lattice.counts.take(
            self._lattice.without, out=self._lattice.without_counts, mode="wrap"
        )
        options = RuleOptions(min_confidence=min_confidence, max_consequent=None)
        anything = np.empty(0, np.uint32)
        return split_into_rules(
            self._lattice, options, (anything, anything), MEMORY_ONLY, self._job, in_batches=True
        )

    def _require_subsets(self) -> None:
        lattice = self._lattice
        absent = 1 + np.flatnonzero(self.rows[1:] == _ABSENT)
        broken = np.flatnonzero(lattice.without == MISSING)
        if absent.size:
            item_ids = self.sets(absent[:1].astype(np.int32)).item_ids
        elif broken.size:
            node = np.searchsorted(lattice.offsets, broken[0], side="right") - 1
            places = np.arange(lattice.offsets[node], lattice.offsets[node + 1])
            item_ids = lattice.item_ids[places[places != broken[0]]]
        else:
            return
        raise MissingSubsetError(
            f"The itemsets lack {set(self.labels[item_ids])}, which is one side of a rule.",
            "Filter the rules rather than the itemsets, or pass support_only=True.",
        )


def _frozensets(column: "pd.Series[Any]") -> list[frozenset[Hashable]]:
    cells = column.tolist()
    for kind in set(map(type, cells)):
        if issubclass(kind, str | bytes) or not hasattr(kind, "__iter__"):
            example = next(cell for cell in cells if type(cell) is kind)
            raise BasketryError(
                f"Each of the itemsets must be a set, tuple or list, got {example!r}.",
                "A CSV file turns them into text. Save them with to_pickle instead.",
            )
    with collector_paused():
        return list(map(frozenset, cells))


def _supports(column: "pd.Series[Any]") -> np.ndarray:
    supports = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if (is_odd := ~((supports >= 0) & (supports <= 1))).any():
        raise BasketryError(
            f"Each support must be a fraction from 0 to 1, got {column[is_odd].iloc[0]}.",
            "Divide counts by the number of baskets.",
        )
    return supports
