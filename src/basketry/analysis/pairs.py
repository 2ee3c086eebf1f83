"""One row for each unordered pair of items."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from basketry.analysis.apart import find_apart, mark_apart
from basketry.errors import BasketryError, TooManyResultsError
from basketry.evidence.subrules import only_items, take_rules
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.kernels.tree import RuleNodes
from basketry.measures.catalogue import MEASURES
from basketry.mining.guard import MAX_RESULTS, Guard
from basketry.mining.hints import why_no_rules
from basketry.mining.lattice import spell_out
from basketry.mining.money import VALUE, pricing_of
from basketry.mining.options import as_list, check_guard, check_scoring, check_search, with_count
from basketry.mining.rule_table import rule_numbers
from basketry.mining.scoring import CountedRules
from basketry.mining.sources import LocalSource
from basketry.mining.splitting import split_into_rules
from basketry.model.labels import Labels
from basketry.model.results import Pairs
from basketry.model.settings import Settings
from basketry.model.verdicts import APART, VERDICTS
from basketry.progress import Progress
from basketry.reading import as_baskets

_ANY_ITEM = np.empty(0, np.uint32)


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
    settings = check_scoring(
        check_search(min_support=min_support, min_count=min_count, top=top),
        min_confidence=min_confidence,
        min_lift=min_lift,
        verdict=verdicts,
        sort=sort,
        evidence=evidence,
        alpha=alpha,
        measures=measures,
    )
    guard = check_guard(max_results)
    with start_job(threads, progress) as job:
        source = LocalSource(as_baskets(baskets, job))
        return (_pairs_apart if apart else _pairs_together)(source, settings, guard, job)


def _pairs_together(source: LocalSource, settings: Settings, guard: Guard, job: Job) -> Pairs:
    settings = with_count(replace(settings, max_size=2), n_baskets=source.n_baskets)
    pricing = pricing_of(source.prices, settings, both_sides=True)
    # Both directions are formed, so they may number twice the limit.
    roomy, sides = Guard(2 * guard.max_results), (_ANY_ITEM, _ANY_ITEM)
    try:
        tree, settings = source.search(settings, guard, job)
        lattice = spell_out(tree, guard, job)
        [rules] = split_into_rules(lattice, settings, sides, roomy, job, in_batches=False)
    except TooManyResultsError as error:
        advice = f"Try a threshold above {settings.min_count:,} baskets (min_count)."
        raise TooManyResultsError(str(error), advice) from None
    # From the rarer item, whose node is the later one, the confidence is the higher of the two.
    nodes = take_rules(rules, np.flatnonzero(rules.antecedent > rules.consequent))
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
    if not len(rules.whole):
        notes = (why_no_rules(source, lattice, settings, job, None),)
    if pricing and len(pairs):
        notes += (pricing.describe(),)
    table = _pair_table(
        pairs.ranked(settings.sort, settings.top, job), source.labels, settings, job
    )
    facts = source.facts(replace(settings, max_size=None))
    return Pairs(table=table, notes=notes, funnel=funnel, **facts)


def _pairs_apart(source: LocalSource, settings: Settings, guard: Guard, job: Job) -> Pairs:
    if not settings.threshold_chosen:
        settings = with_count(settings, n_baskets=source.n_baskets)
    settings = replace(settings, threshold_chosen=False)
    judge = Judge(source.census(job), settings.alpha)
    pricing = pricing_of(source.prices, settings, both_sides=True)
    pairs, note = find_apart(source.database, judge, settings.min_count, guard, job)
    pairs = replace(pairs, pricing=pricing).ranked(settings.sort, None, job)
    order = np.arange(len(pairs))[:: -1 if settings.sort else 1]
    if settings.sort == VALUE:
        order = np.roll(order, -np.count_nonzero(np.isnan(pairs.excess_value())))
    kept = pairs.take(order[: settings.top], job)
    table = mark_apart(_pair_table(kept, source.labels, settings, job), kept, source.baskets)
    notes = (note, *judge.notes, *([pricing.describe()] if pricing and len(kept) else []))
    return Pairs(table=table, notes=notes, funnel={APART: len(pairs)}, **source.facts(settings))


def _pair_table(pairs: CountedRules, labels: Labels, settings: Settings, job: Job) -> pl.DataFrame:
    lattice, (whole, left, right) = pairs.lattice, pairs.nodes
    # Nodes from 1 up are the single items, and `left` is the later of each pair.
    singles = only_items(lattice, np.arange(1 + left.max(initial=0), dtype=np.int32)[1:])
    codes = np.append(labels.codes[:1], labels.codes[singles])
    a = np.where(codes.take(left) < codes.take(right), left, right)
    b = left + right - a
    ranked_by = [settings.sort] if settings.sort in MEASURES else []
    asked = dict.fromkeys([*settings.measures, *ranked_by])
    directed = [name for name in asked if not MEASURES[name].symmetric and name != "confidence"]

    forth = _by_name(rule_numbers(replace(pairs, nodes=RuleNodes(whole, a, b)), job, asked))
    columns = {
        "a": labels.column_of_codes(codes.take(a)),
        "b": labels.column_of_codes(codes.take(b)),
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
