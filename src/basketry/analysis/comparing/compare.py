"""Comparing rules across groups, from the options to the result."""

from dataclasses import replace
from functools import partial

import numpy as np

from basketry.analysis.comparing.groups import form_groups, read_for
from basketry.analysis.comparing.tables import comparison_table, per_group_table
from basketry.analysis.given_rules import count_named, refuse_search
from basketry.evidence.verdicts import Judge
from basketry.jobs import Job, start_job
from basketry.mining.backend import LocalBackend
from basketry.mining.rules.selection import Selection, select_rules
from basketry.model.baskets import Baskets
from basketry.model.comparison import Comparison
from basketry.model.results import Rules
from basketry.model.saved import as_rules
from basketry.model.settings import Settings
from basketry.options.analysis import CompareOptions, Grouping
from basketry.options.calls import takes
from basketry.options.inputs import BasketsLike
from basketry.options.mining import RuleOptions
from basketry.reading import read
from basketry.wording.audit import describe_varying
from basketry.wording.comparison import describe_absent


@takes(CompareOptions)
def compare(baskets: BasketsLike, options: CompareOptions) -> Comparison:
    """Count each rule in each group, test for a difference, and flag Simpson's paradox.

    The groups are the values of the column `by`. If you pass `Baskets`, read them with that column
    as `context`. The rules are mined from all the baskets, unless `rules` gives them. Rules with a
    finding come first, and `top` applies only after all have been compared. If the data has
    customers, every test allows for one customer's baskets being alike.

    >>> import polars as pl
    >>> summer = [["ice", "hat"]] * 64 + [["ice"], ["hat"]] * 16 + [["tea"]] * 4
    >>> winter = [["ice", "hat"]] + [["ice"], ["hat"]] * 9 + [["tea"]] * 81
    >>> sales = pl.DataFrame({"items": summer + winter, "season": ["hot"] * 100 + ["cold"] * 100})
    >>> compare(sales, "season").table.select(pl.col("lift").round(1), "mh_lift", "finding").row(0)
    (1.6, 1.0, 'vanishes')
    """
    given = None if options.rules is None else as_rules(options.rules)
    if given is not None:
        refuse_search(options, "alpha", "top", "max_results")
    grouping = Grouping.sharing(options)
    with start_job(options.threads, options.progress) as job:
        if not isinstance(baskets, Baskets):
            reader = partial(
                read,
                baskets,
                date_order=options.date_order,
                threads=job.threads,
                progress=job.progress,
            )
            is_stream = hasattr(baskets, "read")
            baskets, grouping = read_for(
                grouping, lambda by: reader(context=by), only_once=is_stream
            )
        backend = LocalBackend(baskets)
        groups = job.run(lambda: form_groups(backend.baskets, grouping), "Forming groups")
        if given is None:
            found = select_rules(backend, RuleOptions.sharing(options, top=None), job)
        else:
            found = _count_given(given, backend, options.alpha, job)
        table = comparison_table(found.rules, baskets, groups, options, job)
    provenance = baskets.provenance
    return Comparison(
        table=table,
        settings=replace(found.settings, top=options.top),
        provenance=provenance if given is None else provenance.also_from(given.provenance),
        # A column of the lines, such as a category, can differ within a basket.
        notes=(*describe_varying(baskets.audit, groups.column), *found.notes),
        by=groups.title,
        groups=dict(zip(groups.names, groups.sizes.tolist(), strict=True)),
        n_compared=len(found.rules),
        count_by_group=partial(per_group_table, baskets, groups, options.threads),
    )


def _count_given(rules: Rules, backend: LocalBackend, alpha: float, job: Job) -> Selection:
    judge = Judge(backend.census(job), alpha)
    counted, is_absent, absent_items = count_named(rules, backend.baskets, judge, job)
    return Selection(
        counted.take(np.flatnonzero(~is_absent), job),
        Settings(min_count=0, evidence=True, alpha=alpha),
        funnel={},
        notes=(*describe_absent(absent_items, backend.terms), *judge.notes),
    )
