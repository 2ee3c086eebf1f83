"""Association rules, from the options to the table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Ids
from basketry.kernels.tree import Lattice
from basketry.measures.catalogue import MEASURES
from basketry.mining.guard import MAX_RESULTS, Guard
from basketry.mining.hints import why_no_rules
from basketry.mining.lattice import spell_out
from basketry.mining.money import Pricing, pricing_of
from basketry.mining.options import (
    as_list,
    check_guard,
    check_scoring,
    check_search,
    optional_count,
    with_count,
)
from basketry.mining.rule_table import rule_table
from basketry.mining.scoring import CountedRules
from basketry.mining.sources import Source, as_source
from basketry.mining.splitting import split_into_rules
from basketry.mining.targets import find_items
from basketry.model.results import Rules
from basketry.model.settings import Settings
from basketry.model.verdicts import VERDICTS
from basketry.options.inputs import Label
from basketry.progress import Progress


def mine_rules(
    baskets: object,
    *,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0,
    min_lift: float | None = None,
    min_size: int = 2,
    max_size: int | None = None,
    max_antecedent: int | None = None,
    max_consequent: int | None = 1,
    antecedent: Label | Iterable[Label] | None = None,
    consequent: Label | Iterable[Label] | None = None,
    verdict: str | Iterable[str] | None = None,
    algorithm: str = "auto",
    top: int | None = None,
    sort: str | None = "evidence",
    evidence: bool = True,
    alpha: float = 0.05,
    measures: str | Iterable[str] | None = None,
    max_results: int = MAX_RESULTS,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Rules:
    """Find the rules whose sides share at least `min_count` baskets, or `min_support` of them.

    With no threshold, the count is the lowest that yields at most 100,000 itemsets. Thresholds are
    inclusive and exact. `min_size` and `max_size` count both sides together, and None is no limit.
    A side must hold one of the items, or patterns, given as `antecedent` or `consequent`.

    With `evidence`, each rule gets a verdict at the risk `alpha`, and `verdict` keeps only some.
    `sort` is "evidence", a measure, "value" if the baskets have prices, or None for the order of
    the search, and `top` keeps that many of the first rows. A job with more than `max_results`
    itemsets or rules is refused.

    >>> rules = mine_rules([["tent", "peg"]] * 3 + [["tent"], ["map"]], min_confidence=0.75)
    >>> rules.table.select("antecedent", "consequent", "confidence", "lift").rows()
    [(['peg'], ['tent'], 1.0, 1.25), (['tent'], ['peg'], 0.75, 1.25)]
    """
    if max_size == 1:
        raise BasketryError("max_size counts both sides of a rule, so it must be 2 or more, got 1.")
    settings = check_search(
        min_support=min_support,
        min_count=min_count,
        min_size=min_size,
        max_size=max_size,
        algorithm=algorithm,
        top=top,
    )
    settings = check_scoring(
        settings,
        min_confidence=min_confidence,
        min_lift=min_lift,
        verdict=verdict,
        sort=sort,
        evidence=evidence,
        alpha=alpha,
        measures=measures,
    )
    settings = replace(
        settings,
        max_antecedent=optional_count("max_antecedent", max_antecedent),
        max_consequent=optional_count("max_consequent", max_consequent),
        antecedent=item_names(antecedent),
        consequent=item_names(consequent),
    )
    guard = check_guard(max_results)
    with start_job(threads, progress) as job:
        source = as_source(baskets, job)
        settings = with_count(settings, n_baskets=source.n_baskets)
        with source.explaining_refusals(settings, job, for_rules=True):
            return _mine(source, settings, guard, job)


def item_names(items: Label | Iterable[Label] | None) -> tuple[Label, ...]:
    """Return an option that names one item or several as plain labels."""
    return tuple(int(i) if isinstance(i, int | np.integer) else str(i) for i in as_list(items))


def _mine(source: Source, settings: Settings, guard: Guard, job: Job) -> Rules:
    rules, facts = search_rules(source, settings, guard, job)
    ranked_by = [settings.sort] if settings.sort in MEASURES else []
    table = rule_table(rules, source.labels, job, dict.fromkeys([*settings.measures, *ranked_by]))
    item_counts = pl.DataFrame({"item": source.labels.names, "count": source.item_counts})
    return Rules(table=table, item_counts=item_counts, **facts)


def search_rules(
    source: Source, settings: Settings, guard: Guard, job: Job
) -> tuple[CountedRules, dict[str, Any]]:
    """Return the rules that `settings` ask for, and what a result records of the search."""
    pricing = pricing_of(source.prices, settings)
    sides = (
        find_items(source.labels, settings.antecedent),
        find_items(source.labels, settings.consequent),
    )
    # Either side's items would do to narrow the search. Take those in fewer baskets.
    named = [item_ids for item_ids in sides if item_ids.size]
    targets = min(named, key=lambda item_ids: source.item_counts[item_ids].sum(), default=None)
    nodes, settings = source.search(settings, guard, job, targets)
    lattice = spell_out(nodes, guard, job)
    judge = Judge(source.census(job), settings.alpha) if settings.evidence else None
    rules, funnel = select_rules(lattice, settings, sides, judge, guard, job, pricing)

    notes = judge.notes if judge and any(funnel.values()) else ()
    if not len(rules) and not any(funnel.values()):
        notes = (why_no_rules(source, lattice, settings, job, targets),)
    if pricing and len(rules):
        notes += (pricing.describe(),)
    return rules, {"notes": notes, "funnel": funnel, **source.facts(settings)}


def select_rules(
    lattice: Lattice,
    settings: Settings,
    sides: tuple[Ids, Ids],
    judge: Judge | None,
    guard: Guard,
    job: Job,
    pricing: Pricing | None = None,
) -> tuple[CountedRules, dict[str, int]]:
    """Return the rules that `settings` ask for, ranked, and the funnel of all those judged.

    When only some are wanted, they are sifted batch by batch, so the rest are never all in memory.
    """
    kept: CountedRules | None = None
    funnel = np.zeros(len(VERDICTS), np.int64)
    wanted = [VERDICTS.index(name) for name in settings.verdict]
    in_batches = bool(settings.top or wanted)
    for nodes in split_into_rules(lattice, settings, sides, guard, job, in_batches=in_batches):
        judgement = judge.verdicts(lattice, nodes, job) if judge else None
        rules = CountedRules(lattice, nodes, judgement, pricing)
        if rules.judgement is not None:
            funnel += rules.funnel()
            if wanted:
                rules = rules.take(np.flatnonzero(np.isin(rules.judgement.codes, wanted)), job)
        kept = rules if kept is None else kept.followed_by(rules)
        if settings.top:
            kept = kept.ranked(settings.sort, settings.top, job)
        guard.check(len(kept), "rules", n_bytes=64 * len(kept))
    assert kept is not None
    if not settings.top:
        kept = kept.ranked(settings.sort, None, job)
    return kept, dict(zip(VERDICTS, funnel.tolist(), strict=True)) if judge else {}
