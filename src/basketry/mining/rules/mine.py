"""Association rules and pairs, from the options to the table."""

from dataclasses import replace
from typing import get_args

import polars as pl

from basketry.jobs import Job, start_job
from basketry.measures.catalogue import MEASURES
from basketry.mining.backend import Backend, LocalBackend
from basketry.mining.refusals import explaining_refusals
from basketry.mining.rules.selection import select_apart, select_rules
from basketry.mining.rules.table import pair_table, rule_numbers, rule_sides
from basketry.mining.rules.value import expected_counts, value_notes, with_value
from basketry.mining.tables import STAGE
from basketry.model.categories import with_categories
from basketry.model.results import Pairs, Rules
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import (
    APART,
    VERDICTS,
    DirectedSort,
    PairOptions,
    RuleOptions,
)
from basketry.reading import as_baskets
from basketry.wording.audit import describe_missing


@takes(RuleOptions)
def mine_rules(baskets: BasketsLike, options: RuleOptions) -> Rules:
    """Find the rules whose sides share at least `min_count` baskets, or `min_support` of them.

    With no threshold, the count is the lowest that yields at most 100,000 itemsets, and the
    confirmed and likely pairs below it are added. Thresholds are inclusive and exact. Each rule
    gets a verdict, and the confirmed ones come first.

    >>> rules = mine_rules([["tent", "peg"]] * 3 + [["tent"], ["map"]], min_confidence=0.75)
    >>> rules.table.select("antecedent", "consequent", "confidence", "lift").rows()
    [(['peg'], ['tent'], 1.0, 1.25), (['tent'], ['peg'], 0.75, 1.25)]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job, options.purpose))
        return job.run(lambda: find_rules(backend, options, job), "Mining")


@takes(PairOptions)
def mine_pairs(baskets: BasketsLike, options: PairOptions) -> Pairs:
    """Find the pairs of items that share at least `min_count` baskets, with `a` before `b`.

    `min_confidence` must hold in one direction. A measure that has a direction gets a column for
    each, and sorts from the rarer item to the commoner. With `apart`, the order is reversed.

    >>> pairs = mine_pairs([["tent", "peg"]] * 3 + [["tent"], ["map"]])
    >>> pairs.table.select("a", "b", "count", "confidence_ab", "confidence_ba").rows()
    [('peg', 'tent', 3, 1.0, 0.75)]
    """
    with start_job(options.threads, options.progress) as job:
        backend = LocalBackend(as_baskets(baskets, job, options.purpose))
        return job.run(lambda: find_pairs(backend, options, job), "Mining")


def find_rules(backend: Backend, options: RuleOptions, job: Job) -> Rules:
    """Do what `mine_rules` does, on any backend."""
    rules, settings, funnel, notes = select_rules(backend, options, job)
    provenance = backend.provenance
    with explaining_refusals(backend, options, settings, job):
        rules = with_value(rules, backend, options.alpha, job)
        sides, measures = rule_sides(rules, provenance.labels, job), _shown_measures(options)
        if "improvement" not in measures:
            # The other columns take the most memory, and need only the counts.
            rules = rules.without_sets()
        table = pl.DataFrame([*sides, *rule_numbers(rules, job, measures)])
        table = job.run(lambda: with_categories(table, provenance), STAGE)
    notes += value_notes(table, [rules], backend)
    if options.consequent and provenance.audit.missing:
        labels = provenance.labels
        spelled_out = labels.names if labels.codes is None else labels.codes
        outcomes = spelled_out.gather(labels.index.find(options.consequent))
        notes += describe_missing(provenance.audit, outcomes)
    return Rules(table=table, settings=settings, provenance=provenance, notes=notes, funnel=funnel)


def find_pairs(backend: Backend, options: PairOptions, job: Job) -> Pairs:
    """Do what `mine_pairs` does, on any backend."""
    if options.sort in get_args(DirectedSort):
        # These depend on which item is `a`, so they can be sorted only in the finished table.
        found, descending = (
            find_pairs(backend, options.but(sort=None, top=None), job),
            not options.seeks_apart,
        )
        table = job.run(
            lambda: found.table.sort(options.sort, descending=descending, maintain_order=True)
        )
        settings = replace(found.settings, sort=options.sort, top=options.top)
        return replace(found, table=table[: options.top], settings=settings)
    verdicts = [verdict for verdict in options.verdict if verdict != APART]
    as_rules = RuleOptions.sharing(options, min_size=1, max_size=2, verdict=verdicts)
    if options.seeks_apart:
        pairs, settings, funnel, notes = select_apart(backend, as_rules, job)
    else:
        pairs, settings, funnel, notes = select_rules(backend, as_rules, job, as_pairs=True)
    provenance = backend.provenance
    pairs = with_value(pairs, backend, options.alpha, job, both_sides=True)
    table = pair_table(pairs, provenance.labels, job, _shown_measures(as_rules))
    notes += value_notes(table, [pairs], backend)
    if options.seeks_apart:
        # The adjusted lift of two items that never meet is 0, whatever their shortfall.
        expected = expected_counts(pairs, backend.judge(options.alpha, job), job)
        table = table.with_columns(
            verdict=pl.lit(APART, pl.Enum([*VERDICTS, APART])), excess=table["count"] - expected
        )
        if provenance.categories is not None:
            table = table.with_columns(likely_substitutes=pairs.agree_on(provenance.categories))
    table, settings = with_categories(table, provenance), replace(settings, max_size=None)
    return Pairs(table=table, settings=settings, provenance=provenance, notes=notes, funnel=funnel)


def _shown_measures(options: RuleOptions) -> list[str]:
    """Return the measures that were asked for, and the one that is sorted by."""
    return [name for name in dict.fromkeys([*options.measures, options.sort]) if name in MEASURES]
