"""Frequent sequences, from the options to the table."""

from dataclasses import replace

import numpy as np
import polars as pl

from basketry.errors import TooManyResultsError
from basketry.jobs import Job, spans, start_job
from basketry.kernels.arrays import Flags, Longs, Sets, offsets_of
from basketry.kernels.sequences.search import write_sequences
from basketry.kernels.workspace import Records
from basketry.messages import Message, Part, change, one_of, use
from basketry.mining.guard import Guard, check_memory
from basketry.mining.sequences.histories import histories_of
from basketry.mining.sequences.search import STAGE, SequenceSearch
from basketry.mining.tables import STAGE as TABLE_STAGE
from basketry.mining.tables import sort_by_count
from basketry.mining.thresholds import DEFAULT_ITEMSETS, budgets_for_top, least_count
from basketry.model.categories import Levels
from basketry.model.labels import Labels, list_column
from basketry.model.sequences import Sequences
from basketry.model.settings import Settings
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.sequences import SequenceOptions
from basketry.reading import as_baskets
from basketry.wording.search import use_count
from basketry.wording.sequences import why_no_sequences

# A node as it is found and as it is joined to the others, with its place in the ranking.
_BYTES_PER_SEQUENCE = 80
_BYTES_PER_ITEM = 20
_ROWS_PER_CHUNK = 1 << 18


@takes(SequenceOptions)
def mine_sequences(baskets: BasketsLike, options: SequenceOptions) -> Sequences:
    """Find the sequences of itemsets that at least `min_count` customers bought in that order.

    It takes order lines with a customer and a time, a list of visits for each customer, or SPMF's
    text. With no threshold, the count is the lowest that yields at most 100,000 sequences.

    >>> campers = [[["tent", "peg"], ["stove"]], [["tent"], ["map"], ["stove"]]]
    >>> mine_sequences(campers, min_count=2, min_size=2).table.select("sequence", "count").rows()
    [([['tent'], ['stove']], 2)]
    """
    with start_job(options.threads, options.progress) as job:
        baskets = as_baskets(baskets, job, "visits")
        histories = job.run(lambda: histories_of(baskets), STAGE)
        lowest = least_count(options, n_baskets=histories.n_customers)
        limits = {name: getattr(options, name) for name in ("max_size", "min_gap", "max_gap")}
        search = job.run(lambda: SequenceSearch(histories, lowest, **limits), STAGE)
        nodes, min_count = _find(search, options, baskets.levels, job)
        picks = job.run(lambda: _rank(nodes, options, baskets.levels), TABLE_STAGE)
        sequences = _sequence_column(nodes, picks, baskets.labels, job)
        counts = nodes["count"][picks].astype(np.int64)
    support = counts / max(1, histories.n_customers)
    settings = Settings.applying(
        options, min_count=min_count, threshold_chosen=not options.has_threshold
    )
    commonest = int(histories.buyers.max(initial=0))
    return Sequences(
        table=pl.DataFrame({"sequence": sequences, "count": counts, "support": support}),
        settings=replace(settings, algorithm="prefixspan", max_consequent=None),
        provenance=baskets.provenance,
        visits=histories.counts,
        notes=() if len(picks) else (why_no_sequences(settings, commonest),),
    )


def _find(
    search: SequenceSearch, options: SequenceOptions, levels: Levels | None, job: Job
) -> tuple[Records, int]:
    """Return nodes that hold all the sequences asked for, and the count that applies."""
    guard = Guard.of(options)
    limit = guard.limit(_BYTES_PER_SEQUENCE)
    if not options.has_threshold:
        return search.commonest(min(DEFAULT_ITEMSETS, limit), job)
    if options.top and options.sort in ("count", "support"):
        # The count need only be low enough to find so many.
        for budget in budgets_for_top(options.top, limit):
            nodes, min_count = search.commonest(budget, job)
            n_found = len(_rank(nodes, options, levels))
            if n_found >= options.top or min_count == search.lowest:
                return nodes, search.lowest
    if (found := search.frequent(search.lowest, limit, job)) is not None:
        return found, search.lowest
    refusal = guard.refusal(limit, "sequences")
    ways = _ways_out(search, options, min(DEFAULT_ITEMSETS, limit), job)
    hint = Message("Try ", one_of(ways or [Message("a higher ", change("max_results"))]), ".")
    raise TooManyResultsError(refusal.fact, hint, what=refusal.what, limit=refusal.limit)


def _ways_out(
    search: SequenceSearch, options: SequenceOptions, budget: int, job: Job
) -> list[Part]:
    """Return a threshold and a size that are each shown to keep a search within `budget`."""
    nodes, min_count = search.commonest(budget, job)
    ways: list[Part] = [use_count(Settings.applying(options), min_count)] if len(nodes) else []
    for size in (3, 2):
        if (
            size >= options.min_size
            and search.frequent(search.lowest, budget, job, size) is not None
        ):
            return [*ways, use(max_size=size)]
    return ways


def _rank(nodes: Records, options: SequenceOptions, levels: Levels | None) -> Longs:
    picks = np.flatnonzero(nodes["size"] >= options.min_size)
    if levels is not None:
        picks = picks[~_flag_overlapping(nodes, levels)[picks]]
    if options.sort is not None:
        sizes = nodes["size"] if options.sort == "size" else None
        picks = sort_by_count(picks, nodes["count"], sizes)
    return picks[: options.top]


def _flag_overlapping(nodes: Records, levels: Levels) -> Flags:
    """Flag the sequences that have an item and its own category in one itemset."""
    parents, item_ids = np.arange(len(nodes)) - nodes["to_parent"], nodes["item_id"]
    flags, others = np.zeros(len(nodes), np.bool_), parents
    for distance in range(1, nodes["width"].max(initial=0)):
        flags |= (nodes["width"] > distance) & levels.overlap(item_ids, item_ids[others])
        others = parents[others]
    # Each pass looks twice as far back along the sequence.
    for _ in range(int(nodes["size"].max(initial=0)).bit_length()):
        flags, parents = flags | flags[parents], parents[parents]
    return flags


def _sequence_column(nodes: Records, picks: Longs, labels: Labels, job: Job) -> pl.Series:
    sizes = nodes["size"][picks]
    check_memory(_BYTES_PER_ITEM * int(sizes.sum()), "table")

    def write(rows: slice) -> pl.Series:
        offsets = offsets_of(nodes["n_steps"][picks[rows]])
        itemsets = Sets(np.zeros(offsets[-1] + 1, np.int64), np.empty(sizes[rows].sum(), np.uint32))
        write_sequences(nodes, picks[rows], *itemsets)
        # The labels go on last: nanoarrow 0.6 corrupts memory when it is given an Enum.
        item_ids = list_column(offsets, list_column(*itemsets))
        return item_ids.list.eval(pl.element().list.eval(labels.of_elements()))

    chunks = spans(len(picks), _ROWS_PER_CHUNK) or [slice(0)]
    return pl.concat(job.map(write, chunks, TABLE_STAGE))
