"""Rules about what is bought later, from the options to the table."""

import numpy as np
import polars as pl

from basketry.errors import BasketryError, TooManyResultsError
from basketry.evidence.size_test import log_binomial
from basketry.jobs import Job, start_job
from basketry.kernels.arrays import Flags, Ids, Longs
from basketry.mining.guard import Guard
from basketry.mining.sequences.follow_ups import STAGE, Counted, FollowUpCounter, Wanted
from basketry.mining.sequences.histories import histories_of
from basketry.mining.sequences.verdicts import judge_follow_ups, level_for_follow_ups, shows_order
from basketry.mining.tables import best_first
from basketry.mining.thresholds import (
    DEFAULT_ITEMSETS,
    as_typed,
    least_count,
    ratio_of_counts,
)
from basketry.model.baskets import Baskets
from basketry.model.categories import with_categories
from basketry.model.entries import singletons
from basketry.model.labels import Labels
from basketry.model.sequences import FollowUp, FollowUps, Repeats
from basketry.model.settings import Settings
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import VERDICTS
from basketry.options.sequences import LaterOptions
from basketry.reading import as_baskets
from basketry.wording.search import use_count
from basketry.wording.sequences import describe_rare_follow_ups, why_no_follow_ups

_BYTES_PER_RULE = 250
#: The columns that rank and explain a rule, and that its table does not show.
_WORKINGS = ("log_p", "store_expected")


@takes(LaterOptions)
def mine_later(baskets: BasketsLike, options: LaterOptions) -> FollowUps:
    """Find what customers go on to try in the `within` days after they first buy an item.

    The rule x ⇒ y counts the customers who had not bought y by their first visit with x, and who
    bought it on a later visit in that time. Each rule gets a verdict, and the confirmed ones come
    first. `.repeats` lists the items that are bought again.

    >>> campers = [[["tent"], ["stove"]]] * 3 + [[["tent"], ["tent"]], [["stove"], ["map"]]]
    >>> mine_later(campers).table.select("antecedent", "consequent", "eligible", "count").rows()
    [(['tent'], ['stove'], 4, 3)]
    """
    with start_job(options.threads, options.progress) as job:
        return find_follow_ups(as_baskets(baskets, job, "visits"), options, job)


def find_follow_ups(baskets: Baskets, options: LaterOptions, job: Job) -> FollowUps:
    """Do what `mine_later` does, within a job."""
    labels, wanted = baskets.labels, _wanted(baskets, options)
    counter = _counter(baskets, options.within, job)
    histories = counter.histories
    lowest = least_count(options, n_baskets=histories.n_customers)
    rules, min_count = _count(counter, wanted, lowest, options)
    judged = _judge(counter, rules, labels, options.alpha, job)
    table, funnel = job.run(lambda: _select(judged, min_count, options), STAGE)
    item_ids = np.flatnonzero(wanted.antecedents)
    repeats = job.run(lambda: _repeats(counter, item_ids, labels, lowest), STAGE)

    decided = {"threshold_chosen": not options.has_threshold, "algorithm": "prefixspan"}
    settings = Settings.applying(options, min_count=min_count, evidence=True, **decided)
    provenance, visits = baskets.provenance, histories.counts
    of_repeats = Settings(
        min_count=lowest, within=options.within, antecedent=options.antecedent, top=options.top
    )
    returns = {"any_came_back": counter.any_came_back, "any_came_later": counter.any_came_later}
    notes = describe_rare_follow_ups(int((table["count"] < min_count).sum()))
    if not (rules.counts >= min_count).any() and not table.height:
        notes = (why_no_follow_ups(settings, visits.unit, **returns),)
    return FollowUps(
        table=with_categories(table, provenance),
        settings=settings,
        provenance=provenance,
        visits=visits,
        notes=notes,
        funnel=funnel,
        repeats=Repeats(
            table=repeats[: options.top], settings=of_repeats, provenance=provenance, visits=visits
        ),
    )


def explain_follow_up(
    baskets: Baskets, sides: tuple[Ids, Ids], within: int, alpha: float, job: Job
) -> FollowUp:
    """Count one rule, frequent or not, with the verdict that `mine_later` would give it."""
    if (n_items := max(map(len, sides))) > 1:
        raise BasketryError(
            f"A rule about what is bought later has one item a side, got {n_items}.",
            "Ask about each in turn.",
        )
    labels, counter = baskets.labels, _counter(baskets, within, job)
    antecedent, consequent = (side.astype(np.int64) for side in sides)
    item_ids = np.arange(len(labels))
    found, _ = counter.commonest(Wanted(item_ids == antecedent, item_ids == consequent), 1, 1)
    rule = Counted(antecedent, consequent, found.counts.sum(keepdims=True))
    row = _judge(counter, rule, labels, alpha, job).drop("log_p").row(0, named=True)
    repeats = _repeats(counter, antecedent, labels, 0).row(0, named=True)
    return FollowUp(**row, within=within, unit=counter.histories.counts.unit, repeats=repeats)


def _counter(baskets: Baskets, within: int, job: Job) -> FollowUpCounter:
    return job.run(lambda: FollowUpCounter(baskets, histories_of(baskets), within, job), STAGE)


def _wanted(baskets: Baskets, options: LaterOptions) -> Wanted:
    labels, levels = baskets.labels, baskets.levels
    sides = map(labels.index.flag, (options.antecedent, options.consequent))
    categories = baskets.provenance.require_categories() if options.across else None

    def admits(antecedents: Longs, consequents: Longs) -> Flags:
        flags = np.ones(len(antecedents), np.bool_)
        if categories is not None:
            flags &= categories[antecedents] != categories[consequents]
        return flags if levels is None else flags & ~levels.overlap(antecedents, consequents)

    return Wanted(next(sides), next(sides), admits if options.across or levels else None)


def _count(
    counter: FollowUpCounter, wanted: Wanted, lowest: int, options: LaterOptions
) -> tuple[Counted, int]:
    """Return the rules to judge, and the count that applies."""
    guard = Guard.of(options)
    limit = guard.limit(_BYTES_PER_RULE)
    if options.has_threshold and (found := counter.frequent(wanted, lowest, limit)) is not None:
        return found, lowest
    # The rough test that picks rare rules to judge is far milder than the one that judges them.
    min_surprise = int(-level_for_follow_ups(len(wanted.antecedents), options.alpha) / 3)
    rules, min_count = counter.commonest(wanted, lowest, min(DEFAULT_ITEMSETS, limit), min_surprise)
    if not options.has_threshold:
        return rules, min_count
    refusal = guard.refusal(limit, "follow-ups")
    advice = use_count(Settings.applying(options), min_count)
    raise TooManyResultsError(
        refusal.fact, "Try ", advice, ".", what=refusal.what, limit=refusal.limit
    )


def _judge(
    counter: FollowUpCounter, rules: Counted, labels: Labels, alpha: float, job: Job
) -> pl.DataFrame:
    """Return every column of the rules, including those in _WORKINGS."""
    measured, counts = counter.measure(rules), rules.counts
    eligible, expected = measured.eligible, measured.expected
    log_p = job.run(lambda: log_binomial(eligible, expected, counts), STAGE)
    log_level = level_for_follow_ups(len(labels), alpha)
    store_expected = np.full(len(counts), np.nan)
    passed = np.flatnonzero(log_p <= log_level)
    if len(passed) and counter.has_stores:
        store_expected[passed] = counter.measure(rules.take(passed), by_store=True).expected

    def build() -> pl.DataFrame:
        verdicts = judge_follow_ups(eligible, counts, expected, store_expected, log_p, log_level)
        antecedents, consequents = (singletons(side.astype(np.uint32)) for side in rules[:2])
        with np.errstate(invalid="ignore"):
            columns = {
                "antecedent": labels.lists(antecedents),
                "consequent": labels.lists(consequents),
                "eligible": eligible,
                "count": counts,
                "confidence": counts / eligible,
                "expected": expected,
                "lift": counts / expected,
                "reverse_count": measured.reverse_counts,
                "ordered": shows_order(counts, measured.reverse_counts, alpha),
                "median_days": measured.median_days,
                "verdict": pl.Series(verdicts).cat.to(pl.Enum(VERDICTS)),
                "log_p": log_p,
                "store_expected": store_expected,
            }
        # Among so many rules, chance alone would show an order for some that are not even real.
        ordered = pl.when(pl.col("verdict") == "confirmed").then("ordered")
        return pl.DataFrame(columns, nan_to_null=True).with_columns(ordered)

    return job.run(build, STAGE)


def _select(
    rules: pl.DataFrame, min_count: int, options: LaterOptions
) -> tuple[pl.DataFrame, dict[str, int]]:
    """Filter and rank the rules. Also count the verdicts of those that pass the thresholds."""
    most_eligible = int(rules["eligible"].to_numpy().max(initial=1))
    least = ratio_of_counts(as_typed(options.min_confidence), n_baskets=most_eligible)
    rules = rules.filter(
        (pl.col("count") >= min_count) | (pl.col("verdict") == "confirmed"),
        pl.col("count") * least.denominator >= pl.col("eligible") * least.numerator,
        pl.col("lift") >= (options.min_lift or 0),
    )
    funnel = dict.fromkeys(VERDICTS, 0) | dict(rules["verdict"].value_counts().iter_rows())
    if options.verdict:
        rules = rules.filter(pl.col("verdict").is_in(options.verdict))
    is_by_evidence = options.sort == "evidence"
    order = best_first(
        rules["lift" if is_by_evidence else options.sort].cast(pl.Float64).to_numpy()
    )
    if is_by_evidence:
        tiers = (rules["verdict"] != "confirmed").cast(pl.UInt8).to_numpy()
        order = order[best_first(-rules["log_p"].to_numpy()[order], tiers[order])]
    return rules.drop(_WORKINGS)[order[: options.top]], funnel


def _repeats(
    counter: FollowUpCounter, item_ids: Longs, labels: Labels, min_count: int
) -> pl.DataFrame:
    """Return a row for each of these items that `min_count` customers bought again."""
    eligible, counts, medians = counter.repeats()
    item_ids = item_ids[counts[item_ids] >= min_count]
    item_ids = item_ids[best_first(counts[item_ids].astype(np.float64))]
    table = pl.DataFrame(
        {
            "item": labels.column(item_ids),
            "buyers": counter.histories.buyers[item_ids],
            "eligible": eligible[item_ids],
            "count": counts[item_ids],
        }
    )
    return table.with_columns(
        share=pl.col("count") / pl.col("eligible"), median_days=pl.Series(medians[item_ids])
    ).fill_nan(None)
