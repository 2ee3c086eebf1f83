"""Counting given itemsets, frequent or not, with no search."""

import numpy as np

from basketry.host.memory import allocate, zeros
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Ids, Ints, Longs, Sets, offsets_of
from basketry.kernels.counting import N_SHIFTS, PASS, Scratch, Visits, count_branches
from basketry.kernels.postings import in_order, post_rows
from basketry.kernels.tree import COUNT, ITEM, N_CHILDREN, Lattice, RuleNodes
from basketry.mining.database import Database
from basketry.mining.guard import MEMORY_ONLY
from basketry.mining.trees import build_lattice, in_standard_order, nodes_of, tree_holding
from basketry.model.baskets import Baskets
from basketry.model.entries import entry_keys, places_in, singletons

_STAGE = "Counting"


class Counter:
    """Counts the sets of any number of trees in one database, by group of rows."""

    def __init__(
        self,
        database: Database,
        job: Job,
        *,
        roots: np.ndarray,
        groups: np.ndarray | None = None,
        n_groups: int = 1,
    ) -> None:
        """Index the rows for sets whose rarest item is among `roots`."""
        self._job, self._n_groups = job, n_groups
        wanted = np.zeros(len(database.item_counts), np.bool_)
        wanted[roots] = True
        self._visits, self._row_at = job.run(lambda: _index(database, wanted, groups), _STAGE)
        segment = self._visits.segment
        self._n_segments = 1 + int(np.count_nonzero(segment[1:] != segment[:-1]))

    def rows_with(self, item_id: int) -> Longs:
        """Return the rows that hold one of the `roots`."""
        offsets, visits = self._visits.postings.places
        rows = self._row_at[visits[offsets[item_id] : offsets[item_id + 1]]].astype(np.int64)
        return rows if self._n_segments == 1 else np.unique(rows)

    def count(self, nodes: Ints, slots: Ints, n_slots: int) -> Longs:
        """Return a row of counts for each slot. A node's slot may also be PASS or SKIP."""
        out = zeros((n_slots, self._n_groups), np.int64)
        n_items, n_roots = self._visits.postings.places.n_sets, nodes[0, N_CHILDREN]

        def count_some(roots: Longs) -> None:
            scratch = Scratch(
                bitset_of=np.zeros(n_items, np.uint32),
                item_of=np.empty(n_items, np.uint32),
                stack=np.empty((n_items + 1, 2), np.int64),
                segments=np.empty((self._n_segments + 1, 2), np.int64),
                words=allocate(1 << 18, np.uint64),
                stop=self._job.stop,
            )
            while n_words := count_branches(self._visits, nodes, roots, slots, scratch, out):
                scratch = scratch._replace(words=np.empty(2 * n_words, np.uint64))

        n_tasks = min(n_roots, 8 * self._job.threads)
        tasks = [np.arange(1 + first, 1 + n_roots, n_tasks) for first in range(n_tasks)]
        self._job.map(count_some, tasks, _STAGE)
        return out


def _index(database: Database, wanted: Flags, groups: np.ndarray | None) -> tuple[Visits, Ids]:
    """Return the visits, with the row of each."""
    rows, weights = database.rows, database.weights
    row, segment = np.arange(rows.n_sets, dtype=np.uint32), np.zeros(rows.n_sets, np.uint32)
    lengths = database.item_counts * wanted
    if weights is not None:
        shifts = range(int(weights.max(initial=1)).bit_length())
        by_shift = [row[(weights >> shift) & 1 == 1] for shift in shifts]
        row = np.concatenate(by_shift)
        segment = np.repeat(np.array(shifts, np.uint32), [len(part) for part in by_shift])
        n_visits = np.repeat(np.bitwise_count(weights), rows.sizes)
        lengths = np.bincount(rows.item_ids, n_visits, len(wanted)).astype(np.int64) * wanted
    if groups is not None:
        group = groups[row]
        # NumPy sorts narrow integers by radix.
        order = np.argsort(group.astype(np.min_scalar_type(group.max(initial=0))), kind="stable")
        row, segment = row[order], (segment + group * N_SHIFTS).astype(np.uint32)[order]
    offsets = offsets_of(lengths)
    # The items that are not wanted all write to one spare cell.
    places = Sets(offsets, allocate(offsets[-1] + 1, np.uint32))
    postings = in_order(rows, row, places, np.empty(0, np.int64))
    cursors = np.where(wanted, offsets[:-1], offsets[-1])
    post_rows(postings, 0, len(row), cursors, wanted.astype(np.int64))
    return Visits(postings, segment), row


def rows_by_item(database: Database, item_ids: Ids) -> Sets:
    """Return the rows that hold each item. The items that are not listed get none."""
    wanted = np.zeros(len(database.item_counts), np.bool_)
    wanted[item_ids] = True
    if database.weights is not None:
        database = Database.from_rows(database.rows, None, len(wanted))
    offsets, rows = _index(database, wanted, None)[0].postings.places
    return Sets(offsets, rows[:-1])


def root_items(nodes: Ints) -> Ints:
    """Return the item of each root of a tree."""
    return nodes[1 : 1 + nodes[0, N_CHILDREN], ITEM]


def count_tree(database: Database, nodes: Ints, job: Job) -> None:
    """Fill in the count of every node."""
    counter = Counter(database, job, roots=root_items(nodes))
    nodes[:, COUNT] = counter.count(nodes, np.arange(len(nodes), dtype=np.int32), len(nodes))[:, 0]
    nodes[0, COUNT] = database.n_baskets


def count_sets(
    baskets: Baskets | Database,
    sets: Sets,
    job: Job,
    groups: np.ndarray | None = None,
    n_groups: int = 1,
) -> Longs:
    """Return how many baskets of each group hold each set. `groups` gives each row's group."""
    database = Database.of(baskets) if isinstance(baskets, Baskets) else baskets
    nodes, (found,) = job.run(lambda: tree_holding([sets]), _STAGE)
    slots = np.full(len(nodes), PASS, np.int32)
    slots[found] = np.arange(sets.n_sets)
    counter = Counter(database, job, roots=root_items(nodes), groups=groups, n_groups=n_groups)
    counts = counter.count(nodes, slots, sets.n_sets)
    if slots[0] != PASS:
        in_group = np.zeros(database.rows.n_sets, np.int32) if groups is None else groups
        counts[slots[0]] = np.bincount(in_group, database.weights, n_groups)
    repeats = np.flatnonzero(slots[found] != np.arange(sets.n_sets))
    counts[repeats] = counts[slots[found[repeats]]]
    return counts


def count_rules(
    baskets: Baskets, antecedents: Sets, consequents: Sets, job: Job
) -> tuple[Lattice, RuleNodes]:
    """Count rules X → Y whose sides share no item, and all that their verdicts rest on.

    The lattice holds X, Y and X + Y; and y, X + y, X - x and X - x + y for each x and y in them.
    """

    def plant() -> tuple[Ints, Sets]:
        wholes = unite(antecedents, consequents)
        singles = singletons(consequents.item_ids)
        owners = np.repeat(np.arange(consequents.n_sets), consequents.sizes)
        parts = (
            wholes if singles.n_sets == wholes.n_sets else unite(antecedents.take(owners), singles)
        )
        nodes, found = tree_holding([antecedents, parts])
        shorter = [
            _less_one(sets.take(np.unique(places, return_index=True)[1]))
            for sets, places in zip([antecedents, parts], found, strict=True)
        ]
        nodes, _ = tree_holding([antecedents, consequents, wholes, singles, parts, *shorter])
        return in_standard_order(nodes), wholes

    nodes, wholes = job.run(plant, _STAGE)
    count_tree(Database.of(baskets), nodes, job)
    found = job.map(lambda sets: nodes_of(nodes, sets), [wholes, antecedents, consequents], _STAGE)
    return build_lattice(nodes, MEMORY_ONLY, job), RuleNodes(*found)


def unite(left: Sets, right: Sets) -> Sets:
    """Return the union of each pair of sets, which share no item."""
    merged = np.sort(np.concatenate([entry_keys(*left), entry_keys(*right)]), kind="stable")
    return Sets(left.offsets + right.offsets, merged.astype(np.uint32))


def _less_one(sets: Sets) -> Sets:
    """Return every set that lacks one item of one of `sets`."""
    copies = sets.take(np.repeat(np.arange(sets.n_sets), sets.sizes))
    kept = np.ones(copies.item_ids.size, np.bool_)
    kept[copies.offsets[:-1] + places_in(sets)] = False
    return copies.keep(kept)


def with_item(sets: Sets, item_id: int) -> Sets:
    """Return each set with one more item, which none of them holds."""
    n_before = sets.keep(sets.item_ids < item_id).sizes
    item_ids = np.insert(sets.item_ids, sets.offsets[:-1] + n_before, item_id)
    return Sets(sets.offsets + np.arange(len(sets.offsets)), item_ids)
