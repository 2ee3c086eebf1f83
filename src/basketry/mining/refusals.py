"""Ways out of a job that is too large. Each is tried, on a small scale, before it is advised."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from basketry.errors import TooManyResultsError
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.messages import Message
from basketry.mining.backend import Backend
from basketry.mining.frequent import UNLIMITED, plan_search, search_tree
from basketry.mining.guard import MEMORY_ONLY, Guard, usable_memory
from basketry.mining.rules.splitting import count_splits
from basketry.mining.search import Search
from basketry.mining.targeted import choose_targeted, targets_of
from basketry.mining.trees import build_lattice, sets_of
from basketry.model.settings import Settings
from basketry.options.mining import APART, MAX_RESULTS, ItemsetOptions, RuleOptions, SearchOptions
from basketry.wording.search import ways_out

# A trial that finds more itemsets than this is given up, so that a refusal stays quick.
_TRIAL_ITEMSETS = 2_000_000
# Ranking more rules than this takes too long to be good advice.
_QUICKLY_RANKED = 4 * MAX_RESULTS
_BYTES_PER_RESULT = 300
_TOP = 1000

_Changes = dict[str, Any]


@contextmanager
def explaining_refusals(
    backend: Backend, options: SearchOptions, settings: Settings, job: Job
) -> Iterator[None]:
    """Add the cause and the ways out to a refusal that has none yet."""
    try:
        yield
    except TooManyResultsError as error:
        if error.hint:
            raise
        refusal = TooManyResultsError(error.fact, what=error.what, limit=error.limit)
    else:
        return
    # Outside the handler, the memory of the abandoned search is free again.
    cause, bounds = "", (settings.min_count, settings.max_size or UNLIMITED)
    if settings.kind == "all":
        cause = job.run(lambda: backend.describe_flood(*bounds), "Finding the cause")
    if settings.kind == APART:
        ways = _count_for_apart(backend, options)
    else:
        trials = _Trials(backend, options.but(min_count=settings.min_count, min_support=None), job)
        ways = list(trials.ways_out(are_itemsets_few="rules" in refusal.what))
        ways = ways or list(trials.last_resort())
    hint = Message(cause, cause and "\n", ways_out(ways, settings))
    raise TooManyResultsError(refusal.fact, hint, what=refusal.what, limit=refusal.limit)


def _count_for_apart(backend: Backend, options: SearchOptions) -> list[_Changes]:
    """Return the count that leaves so few items that all their pairs fit."""
    n_items = (math.isqrt(8 * Guard.of(options).limit(_BYTES_PER_RESULT) + 1) - 1) // 2
    counts = np.sort(backend.item_counts)[::-1]
    return [{"min_count": int(counts[n_items]) + 1}] if n_items < len(counts) else []


def _kind_of(options: SearchOptions) -> str | None:
    return options.kind if isinstance(options, ItemsetOptions) else None


class _Trials:
    """Runs a refused search again with changes, and counts what it would give."""

    def __init__(self, backend: Backend, options: SearchOptions, job: Job) -> None:
        self._backend, self._options, self._job = backend, options, job
        names = [options.antecedent, options.consequent] if isinstance(options, RuleOptions) else []
        self._targets = targets_of(backend, list(map(backend.provenance.labels.index.find, names)))
        self._room = Guard.of(options).limit(_BYTES_PER_RESULT)
        self._trial_room = min(self._room, _TRIAL_ITEMSETS)

    def ways_out(self, are_itemsets_few: bool) -> Iterator[_Changes]:
        """Yield the changes that work."""
        options = self._options
        if min_count := self._lowest_count():
            yield {"min_count": min_count}
        for max_size in (3, 2):
            if options.min_size <= max_size < self._search(options).max_size:
                # Pairs are the last resort, so they get all the room that there is.
                room = self._room if max_size == 2 else self._trial_room
                if self._works({"max_size": max_size}, room):
                    yield {"max_size": max_size}
                    break
        if _kind_of(options) == "all" and self._works({"kind": "closed"}):
            yield {"kind": "closed"}
        if options.algorithm == "brute" and self._works({"algorithm": "eclat"}):
            yield {"algorithm": "eclat"}

        room = MAX_RESULTS if are_itemsets_few else _TRIAL_ITEMSETS
        if (sizes := self._count_by_size(options, room)) is None:
            return
        if isinstance(options, RuleOptions):
            changes: list[_Changes] = [{"max_consequent": 1}] * (options.max_consequent != 1)
            changes += [{"top": min(_TOP, self._room)}] * (not options.top)
            yield from (each for each in changes if self._fits(options.but(**each), sizes))
        yield from self._with_more_results({}, sizes)

    def last_resort(self) -> Iterator[_Changes]:
        """Yield the shortest size together with the limit that it needs."""
        changes = {"max_size": max(2, self._options.min_size)}
        sizes = self._count_by_size(self._options.but(**changes), MAX_RESULTS)
        if sizes is not None:
            yield from self._with_more_results(changes, sizes)

    def _with_more_results(self, changes: _Changes, sizes: Longs) -> Iterator[_Changes]:
        needed = max(int(sizes.sum()), self._n_rules(self._options.but(**changes), sizes))
        most = min(usable_memory() // _BYTES_PER_RESULT, _QUICKLY_RANKED)
        if self._options.max_results < needed <= most:
            yield changes | {"max_results": needed}

    def _lowest_count(self) -> int | None:
        """Return about the lowest count that fits and still gives something."""
        search = self._search(self._options)._replace(algorithm="eclat", guard=MEMORY_ONLY)
        budget = self._trial_room
        while budget:
            if self._targets is None:
                min_count = self._backend.commonest(search, budget)[1]
            else:
                min_count = choose_targeted(self._backend, search, self._targets, budget)[1]
            options = self._options.but(min_count=min_count)
            sizes = self._count_by_size(options, self._room)
            if sizes is not None and not sizes[self._least_size(options) :].any():
                return None
            if sizes is not None and self._fits(options, sizes):
                return min_count if min_count > search.min_count else None
            budget //= 4
        return None

    def _works(self, changes: _Changes, room: int | None = None) -> bool:
        options = self._options.but(**changes)
        sizes = self._count_by_size(options, room or self._trial_room)
        return sizes is not None and self._fits(options, sizes)

    def _fits(self, options: SearchOptions, sizes: Longs) -> bool:
        most_rules = _QUICKLY_RANKED if options.top else self._room
        return bool(
            sizes[self._least_size(options) :].any()
            and sizes.sum() <= self._room
            and self._n_rules(options, sizes) <= most_rules
        )

    def _count_by_size(self, options: SearchOptions, room: int) -> Longs | None:
        """Return how many itemsets of each size there are, or None if they pass `room`."""
        search, kind = self._search(options)._replace(guard=Guard(room)), _kind_of(options)
        try:
            if kind in ("closed", "maximal"):
                sizes = self._backend.closed(search, maximal=kind == "maximal")[0].sizes
            else:
                search = search._replace(generators=kind == "generators")
                nodes = search_tree(self._backend, search, self._targets)
                lattice = build_lattice(nodes, search.guard, self._job, linked=False)
                sizes = sets_of(lattice).sizes[1:]
        except TooManyResultsError:
            return None
        return np.bincount(sizes)

    def _search(self, options: SearchOptions) -> Search:
        return plan_search(self._backend, options, self._job)[0]

    @staticmethod
    def _least_size(options: SearchOptions) -> int:
        return max(options.min_size, 2 if isinstance(options, RuleOptions) else 1)

    @staticmethod
    def _n_rules(options: SearchOptions, sizes: Longs) -> int:
        """Return the most rules that there can be."""
        return count_splits(sizes, options) if isinstance(options, RuleOptions) else 0
