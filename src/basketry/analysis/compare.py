"""Whether rules are the same in every group of baskets."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np

from basketry.analysis.comparison_table import comparison_table
from basketry.analysis.group_counts import per_group_table
from basketry.analysis.groups import Grouping
from basketry.analysis.recount import count_named, describe_absent
from basketry.errors import BasketryError
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.mining.guard import MAX_RESULTS
from basketry.mining.options import (
    check_guard,
    check_scoring,
    check_search,
    optional_count,
    with_count,
)
from basketry.mining.rules import item_names, search_rules
from basketry.mining.scoring import CountedRules
from basketry.mining.sources import LocalSource
from basketry.model.baskets import Baskets
from basketry.model.comparison import Comparison
from basketry.model.results import Rules
from basketry.model.saved import as_rules
from basketry.model.settings import Settings
from basketry.options.inputs import BasketsLike, Label
from basketry.progress import Progress
from basketry.reading import read
from basketry.wording.audit import describe_varying


def compare(
    baskets: BasketsLike,
    by: str,
    *,
    period: str | None = None,
    split: str | date | None = None,
    date_order: str | None = None,
    rules: Rules | str | os.PathLike[str] | None = None,
    min_support: float | None = None,
    min_count: int | None = None,
    min_confidence: float = 0,
    min_lift: float | None = None,
    max_size: int | None = None,
    antecedent: Label | Iterable[Label] | None = None,
    consequent: Label | Iterable[Label] | None = None,
    verdict: str | Iterable[str] | None = None,
    top: int | None = None,
    alpha: float = 0.05,
    max_results: int = MAX_RESULTS,
    threads: int | None = None,
    progress: Progress | bool | None = None,
) -> Comparison:
    """Count each rule in each group, test for a difference, and flag Simpson's paradox.

    The groups are the values of the column `by`, which `Baskets` must have as context. For dates,
    `period` (day, weekday, week, month, month_of_year, quarter or year) or `split` (the first day
    of the later group) forms them, and `date_order` ("dmy", "mdy" or "ymd") settles 01/02/2025.

    The rules are mined from all the baskets with the options of `mine_rules`, unless `rules` gives
    them. Those with a finding come first, and `top` keeps that many rows after all are compared.

    >>> import polars as pl
    >>> summer = [["ice", "hat"]] * 64 + [["ice"], ["hat"]] * 16 + [["tea"]] * 4
    >>> winter = [["ice", "hat"]] + [["ice"], ["hat"]] * 9 + [["tea"]] * 81
    >>> sales = pl.DataFrame({"items": summer + winter, "season": ["hot"] * 100 + ["cold"] * 100})
    >>> compare(sales, "season").table.select(pl.col("lift").round(1), "mh_lift", "finding").row(0)
    (1.6, 1.0, 'vanishes')
    """
    grouping, top = Grouping(by, period, split, date_order), optional_count("top", top)
    search = check_search(min_support=min_support, min_count=min_count, max_size=max_size)
    limits: dict[str, Any] = {"min_confidence": min_confidence, "min_lift": min_lift}
    settings = check_scoring(search, **limits, verdict=verdict, alpha=alpha)
    settings = replace(
        settings, antecedent=item_names(antecedent), consequent=item_names(consequent)
    )
    guard, named = check_guard(max_results), None if rules is None else as_rules(rules)
    unasked = check_scoring(check_search(min_support=None, min_count=None), alpha=alpha)
    if named is not None and settings != unasked:
        raise BasketryError("The rules are given, so the options of a search do not apply.")
    with start_job(threads, progress) as job:
        if not isinstance(baskets, Baskets):
            reader = partial(read, baskets, threads=threads, progress=job.progress)
            is_stream = hasattr(baskets, "read")
            baskets, grouping = grouping.read(lambda by: reader(context=by), only_once=is_stream)
        source = LocalSource(baskets)
        groups = job.run(lambda: grouping.groups_of(source.baskets), "Forming groups")
        if named is None:
            settings = with_count(settings, n_baskets=source.n_baskets)
            with source.explaining_refusals(settings, job, for_rules=True):
                counted, facts = search_rules(source, settings, guard, job)
            del facts["funnel"]
        else:
            counted, facts = _count_given(named, source, settings.alpha, job)
        table = comparison_table(counted, baskets, groups, settings.alpha, top, job)
    # A column of the lines, such as a category, can differ within a basket. The reader says so.
    facts["notes"] = (*describe_varying(baskets.audit, groups.column), *facts["notes"])
    return Comparison(
        table=table,
        by=groups.title,
        groups=dict(zip(groups.names, groups.sizes.tolist(), strict=True)),
        n_compared=len(counted),
        count_by_group=partial(per_group_table, baskets, groups, threads),
        **facts | {"settings": replace(facts["settings"], top=top)},
    )


def _count_given(
    rules: Rules, source: LocalSource, alpha: float, job: Job
) -> tuple[CountedRules, dict[str, Any]]:
    judge = Judge(source.census(job), alpha)
    counted, is_absent, absent_items = count_named(rules.table, source.baskets, judge, job)
    facts = source.facts(Settings(min_count=0, evidence=True, alpha=alpha))
    facts["notes"] = (*describe_absent(absent_items), *judge.notes)
    facts["paths"] += rules.paths
    return counted.take(np.flatnonzero(~is_absent), job), facts
