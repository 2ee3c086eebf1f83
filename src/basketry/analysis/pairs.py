"""One row for each unordered pair of items."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.apart import across_columns, find_apart, mark_apart
from basketry.errors import BasketryError, TooManyResultsError
from basketry.evidence.subrules import only_items, take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.kernels.tree import N_CHILDREN, Lattice, RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.mining.guard import MAX_RESULTS, Guard
from basketry.mining.hints import why_no_rules
from basketry.mining.lattice import spell_out
from basketry.mining.money import VALUE, pricing_of
from basketry.mining.options import as_list, check_guard, check_scoring, check_search, with_count
from basketry.mining.rule_table import rule_numbers
from basketry.mining.scoring import CountedRules
from basketry.mining.sources import LocalSource
from basketry.mining.splitting import lifts_reach
from basketry.mining.thresholds import as_typed, ratio_of_counts
from basketry.model.labels import Labels
from basketry.model.results import Pairs
from basketry.model.settings import Settings
from basketry.model.verdicts import APART, APART_CAVEAT, VERDICTS
from basketry.progress import Progress
from basketry.reading import as_baskets


def mine_pairs(
    baskets: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0,
    min_lift: float | None = None,
    apart: bool = False,
    verdict: str | Iterable[str] | None = None,
    top: int | None = None,
    sort: str | None = "evidence",
    evidence: bool = True,
    alpha: float = 0.05,
    measures: str | Iterable[str] | None = None,
    max_results: int = MAX_RESULTS,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Pairs:
    """Find the pairs of items that share at least `min_count` baskets, with `a` before `b`.

    The options are those of `mine_rules`. `min_confidence` must hold in one direction. A measure
    that has a direction gets a column for each, and sorts from the rarer item to the commoner.

    With `apart`, find instead the pairs that are together less than chance, even if they never
    meet. A threshold then applies to each item alone, and the order is reversed.

    >>> pairs = mine_pairs([["tent", "peg"]] * 3 + [["tent"], ["map"]])
    >>> pairs.table.select("a", "b", "count", "confidence_ab", "confidence_ba").rows()
    [('peg', 'tent', 3, 1.0, 0.75)]
    """
    verdicts = as_list(verdict)
    if verdicts == [APART]:
        apart, verdicts = True, []
    if apart and (verdicts or min_confidence or min_lift or not evidence):
        raise BasketryError(
            "apart=True picks its own pairs, so it takes no min_confidence, min_lift, "
            "other verdict or evidence=False.",
            "To get more or fewer pairs, change alpha or top.",
        )
    by_column = sort in ("confidence_ab", "confidence_ba")
    settings = check_scoring(
        check_search(min_support=min_support, min_count=min_count, top=top),
        min_confidence=min_confidence,
        min_lift=min_lift,
        verdict=verdicts,
        sort=None if by_column else sort,
        evidence=evidence,
        alpha=alpha,
        measures=measures,
    )
    guard = check_guard(max_results)
    with start_job(threads, progress) as job:
        source = LocalSource(as_baskets(baskets, job))
        find = _pairs_apart if apart else _pairs_together
        if not by_column:
            return find(source, settings, guard, job)
        # These depend on which item is `a`, so they can be sorted only in the finished table.
        pairs = find(source, replace(settings, top=None), guard, job)
        table = job.run(lambda: pairs.table.sort(sort, descending=not apart, maintain_order=True))
        applied = replace(pairs.settings, sort=sort, top=settings.top)
        return replace(pairs, table=table[: settings.top], settings=applied)


def _pairs_together(source: LocalSource, settings: Settings, guard: Guard, job: Job) -> Pairs:
    settings = with_count(replace(settings, max_size=2), n_baskets=source.n_baskets)
    pricing = pricing_of(source.prices, settings, both_sides=True)
    try:
        tree, settings = source.search(settings, guard, job)
        lattice = spell_out(tree, guard, job)
    except TooManyResultsError as error:
        advice = f"Try a threshold above {settings.min_count:,} baskets (min_count)."
        raise TooManyResultsError(str(error), advice) from None
    nodes = job.run(lambda: _pairs_in(lattice, settings), "Forming pairs")
    pairs = CountedRules(lattice, nodes, pricing=pricing)

    notes: tuple[str, ...] = ()
    funnel: dict[str, int] = {}
    if settings.evidence:
        judge = Judge(source.census(job), settings.alpha)
        judgement = judge.verdicts(lattice, pairs.nodes, job)
        pairs, notes = replace(pairs, judgement=judgement), judge.notes
        funnel = dict(zip(VERDICTS, pairs.funnel().tolist(), strict=True))
        if wanted := [VERDICTS.index(name) for name in settings.verdict]:
            pairs = pairs.take(np.flatnonzero(np.isin(judgement.codes, wanted)), job)
    if not len(nodes.whole):
        notes = (why_no_rules(source, lattice, settings, job, None),)
    if pricing and len(pairs):
        notes += (pricing.describe(),)
    table = _pair_table(
        pairs.ranked(settings.sort, settings.top, job), source.labels, settings, job
    )
    facts = source.facts(replace(settings, max_size=None))
    return Pairs(table=table, notes=notes, funnel=funnel, **facts)


def _pairs_in(lattice: Lattice, settings: Settings) -> RuleNodes:
    """Return the pairs that pass the thresholds, each from its rarer item: the surer direction."""
    counts, n_roots = lattice.counts, lattice.nodes[0, N_CHILDREN]
    rarer, commoner = lattice.without[n_roots:].reshape(-1, 2).T.copy()
    pairs = RuleNodes(np.arange(1 + n_roots, len(counts), dtype=np.int32), rarer, commoner)
    if settings.min_confidence:
        least = ratio_of_counts(as_typed(settings.min_confidence), n_baskets=int(counts[0]))
        both, given = (counts[nodes].astype(np.int64) for nodes in pairs[:2])
        pairs = take_rules(
            pairs, np.flatnonzero(both * least.denominator >= given * least.numerator)
        )
    if settings.min_lift:
        pairs = take_rules(pairs, np.flatnonzero(lifts_reach(lattice, pairs, settings.min_lift)))
    return pairs


def _pairs_apart(source: LocalSource, settings: Settings, guard: Guard, job: Job) -> Pairs:
    if not settings.threshold_chosen:
        settings = with_count(settings, n_baskets=source.n_baskets)
    settings = replace(settings, threshold_chosen=False)
    judge = Judge(source.census(job), settings.alpha)
    pricing = pricing_of(source.prices, settings, both_sides=True)
    pairs, note = find_apart(source.database, judge, settings.min_count, guard, job)
    pairs = across_columns(pairs, source.baskets, job)
    pairs = replace(pairs, pricing=pricing).ranked(settings.sort, None, job)
    order = np.arange(len(pairs))[:: -1 if settings.sort else 1]
    if settings.sort == VALUE:
        order = np.roll(order, -np.count_nonzero(np.isnan(pairs.excess_value())))
    kept = pairs.take(order[: settings.top], job)
    table = mark_apart(_pair_table(kept, source.labels, settings, job), kept, source.baskets)
    notes = (note, *judge.notes)
    if len(kept) and not source.baskets.is_table:
        notes += (APART_CAVEAT,)
    if len(kept) and pricing:
        notes += (pricing.describe(),)
    return Pairs(table=table, notes=notes, funnel={APART: len(pairs)}, **source.facts(settings))


def _pair_table(pairs: CountedRules, labels: Labels, settings: Settings, job: Job) -> pl.DataFrame:
    lattice, (whole, left, right) = pairs.lattice, pairs.nodes
    # Nodes from 1 up are the single items, and `left` is the later of each pair.
    singles = only_items(lattice, np.arange(1 + left.max(initial=0), dtype=np.int32)[1:])
    codes = np.append(labels.stored[:1], labels.stored[singles])
    a = np.where(codes.take(left) < codes.take(right), left, right)
    b = left + right - a
    ranked_by = [settings.sort] if settings.sort in MEASURES else []
    asked = dict.fromkeys([*settings.measures, *ranked_by])
    directed = [name for name in asked if not MEASURES[name].symmetric and name != "confidence"]

    forth = _by_name(rule_numbers(replace(pairs, nodes=RuleNodes(whole, a, b)), job, asked))
    columns = {
        "a": labels.column_of_stored(codes.take(a)),
        "b": labels.column_of_stored(codes.take(b)),
        **{name: forth[name] for name in ("count", "expected", "lift")},
        "confidence_ab": forth["confidence"],
        "confidence_ba": pl.Series(forth["count"].to_numpy() / lattice.counts.take(b)),
        **{name: forth[name] for name in ("adjusted_lift", "verdict", VALUE) if name in forth},
        **{name: forth[name] for name in asked if MEASURES[name].symmetric},
    }
    if directed:
        back = _by_name(rule_numbers(CountedRules(lattice, RuleNodes(whole, b, a)), job, directed))
        for name in directed:
            columns |= {f"{name}_ab": forth[name], f"{name}_ba": back[name]}
    return pl.DataFrame(columns)


def _by_name(columns: list[pl.Series]) -> dict[str, pl.Series]:
    return {column.name: column for column in columns}
