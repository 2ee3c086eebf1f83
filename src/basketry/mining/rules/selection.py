"""The one pipeline for rules and pairs: search, split, judge, filter and rank."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from basketry.evidence.pairs import pairs_of, take_pairs
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job
from basketry.kernels.arrays import Ids, Ints
from basketry.kernels.linked_pairs import Pairs
from basketry.mining.backend import Backend
from basketry.mining.categories import CategoryFilter
from basketry.mining.frequent import (
    choose_tree,
    count_that_pairs_reach,
    plan_search,
    search_tree,
)
from basketry.mining.refusals import explaining_refusals
from basketry.mining.rules.apart import find_apart
from basketry.mining.rules.counted import CountedRules
from basketry.mining.rules.splitting import split_into_rules
from basketry.mining.rules.value import with_value
from basketry.mining.search import Search
from basketry.mining.targeted import targets_of
from basketry.mining.trees import build_lattice, with_pairs
from basketry.model.settings import Settings
from basketry.options.mining import APART, BELIEVED, VALUE, VERDICTS, RuleOptions
from basketry.wording.money import no_amounts
from basketry.wording.search import (
    describe_apart_search,
    why_no_pairs,
    why_no_rules,
)
from basketry.wording.verdicts import APART_CAVEAT, describe_added, describe_untested

_BYTES_PER_RULE = 64


class Selection(NamedTuple):
    """The rules that were asked for, in their order, with what a result records of the search."""

    rules: CountedRules
    settings: Settings
    funnel: dict[str, int]
    notes: tuple[str, ...]


def select_rules(
    backend: Backend, options: RuleOptions, job: Job, *, as_pairs: bool = False
) -> Selection:
    """Return the rules that `options` ask for. With `as_pairs`, two items give one rule."""
    category_ids = _check_request(backend, options)
    index = backend.provenance.labels.index
    sides = index.find(options.antecedent), index.find(options.consequent)
    targets = targets_of(backend, sides)
    search, settings = plan_search(backend, options, job)

    judge = backend.judge(options.alpha, job) if options.evidence else None
    notes: tuple[str, ...] = ()
    with explaining_refusals(backend, options, settings, job):
        if options.has_threshold:
            nodes = search_tree(backend, search, targets)
        else:
            nodes, min_count, notes = choose_tree(backend, search, targets)
            settings = replace(settings, min_count=min_count)
            if judge and min_count > search.min_count and options.min_size <= 2:
                pairs = _believed_pairs(backend, judge, search, targets)
                nodes = _add_hidden_pairs(nodes, pairs, min_count, judge, job)
    with explaining_refusals(backend, options, settings, job):
        lattice = build_lattice(nodes, search.guard, job)
        allowed = CategoryFilter(lattice, backend.levels, category_ids)

        def candidates() -> Iterator[CountedRules]:
            # When only some are wanted they come in batches, so the rest are never all in memory.
            how = {"in_batches": bool(options.top or options.verdict), "one_way": as_pairs}
            splits = split_into_rules(lattice, options, sides, search.guard, job, **how)
            for rules in map(allowed, splits):
                judgement = judge.verdicts(lattice, rules, job) if judge else None
                yield CountedRules(lattice, rules, judgement)

        valued = partial(_for_ranking, backend, options, job, both_sides=as_pairs)
        rules, funnel = _sift(candidates(), valued, options, search)

    if settings.threshold_chosen:
        n_added = int((lattice.counts.take(rules.nodes.whole) < settings.min_count).sum())
        notes += describe_added(backend.terms, n_added, settings.min_count, as_pairs=as_pairs)
    if len(rules) or any(funnel.values()):
        notes += _verdict_notes(backend, judge)
    elif lattice.offsets[-1] < len(lattice.nodes):
        above = search._replace(min_count=settings.min_count)
        reachable = count_that_pairs_reach(backend, above, targets)
        notes += (why_no_pairs(backend.terms, settings, reachable),)
    else:
        notes += (why_no_rules(backend.terms, settings),)
    return Selection(rules, settings, funnel, notes)


def select_apart(backend: Backend, options: RuleOptions, job: Job) -> Selection:
    """Return the pairs that are bought apart, with the largest shortfall first."""
    category_ids = _check_request(backend, options)
    search, settings = plan_search(backend, options, job)
    if not options.has_threshold:
        search, settings = search._replace(min_count=0), replace(settings, min_count=0)
    judge = backend.judge(options.alpha, job)
    with explaining_refusals(backend, options, replace(settings, kind=APART), job):
        found, n_tested = find_apart(backend, judge, search, category_ids=category_ids)
    pairs = _for_ranking(backend, options, job, found, both_sides=True)
    pairs = pairs.ranked(options.sort, options.top, job, worst_first=True)
    notes = (
        describe_apart_search(backend.terms, n_tested, settings.min_count),
        *judge.notes,
        *([APART_CAVEAT] if len(pairs) and not backend.terms.is_table else []),
    )
    return Selection(pairs, replace(settings, threshold_chosen=False), {APART: len(found)}, notes)


def _believed_pairs(backend: Backend, judge: Judge, search: Search, targets: Ids | None) -> Pairs:
    """Return the confirmed and likely pairs. For one target, only its own need be judged."""
    if targets is None or len(targets) > 1:
        return judge.pair_tests.find_believed(search.min_count, search.job)
    (part,) = backend.holding_each(targets, search.job)
    others = np.setdiff1d(np.flatnonzero(part.item_counts >= search.min_count), targets)
    others = others.astype(np.uint32)
    pairs = pairs_of(others, targets, part.item_counts[others])
    codes = judge.of_pairs(pairs, search.job).codes
    return take_pairs(pairs, np.flatnonzero(codes < len(BELIEVED)))


def _add_hidden_pairs(nodes: Ints, pairs: Pairs, chosen_count: int, judge: Judge, job: Job) -> Ints:
    """Add those of the pairs that the default threshold would hide."""
    hidden = take_pairs(pairs, np.flatnonzero(pairs.counts < chosen_count))
    if not hidden.counts.size:
        return nodes
    return job.run(lambda: with_pairs(nodes, hidden, judge.census.item_counts))


def _verdict_notes(backend: Backend, judge: Judge | None) -> tuple[str, ...]:
    return (*judge.notes, *describe_untested(backend.provenance.audit)) if judge else ()


def _sift(
    batches: Iterable[CountedRules],
    valued: Callable[[CountedRules], CountedRules],
    options: RuleOptions,
    search: Search,
) -> tuple[CountedRules, dict[str, int]]:
    """Return the rules that are wanted, ranked, and the funnel of all those that were judged."""
    kept, job = None, search.job
    funnel = np.zeros(len(VERDICTS), np.int64)
    wanted = [VERDICTS.index(name) for name in options.verdict]
    for rules in batches:
        if rules.judgement is not None:
            funnel += rules.funnel()
            if wanted:
                rules = rules.take(np.flatnonzero(np.isin(rules.judgement.codes, wanted)), job)
        rules = valued(rules)
        kept = rules if kept is None else kept.followed_by(rules)
        if options.top:
            kept = kept.ranked(options.sort, options.top, job)
        search.guard.check(len(kept), "rules", n_bytes=_BYTES_PER_RULE * len(kept))
    assert kept is not None
    if not options.top:
        kept = kept.ranked(options.sort, None, job)
    return kept, dict(zip(VERDICTS, funnel.tolist(), strict=True)) if options.evidence else {}


def _check_request(backend: Backend, options: RuleOptions) -> Ints | None:
    """Refuse what the baskets cannot answer. Return the categories that rules must cross."""
    if options.sort == VALUE and not backend.has_revenue:
        raise no_amounts()
    return backend.provenance.require_categories() if options.across else None


def _for_ranking(
    backend: Backend, options: RuleOptions, job: Job, rules: CountedRules, *, both_sides: bool
) -> CountedRules:
    """Add the values if they decide the order. If not, only the rules that are kept get them."""
    if options.sort != VALUE:
        return rules
    return with_value(rules, backend, options.alpha, job, both_sides=both_sides)
