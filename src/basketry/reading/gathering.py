"""Named entries become baskets, with a count of what became of each row."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Sets, offsets_of
from basketry.model.audit import Audit
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.building import build_baskets
from basketry.reading.columns import Column
from basketry.reading.details import basket_values, basket_weights
from basketry.reading.grouping import STAGE, combine_keys, group
from basketry.reading.layouts.plan import Entries, Plan
from basketry.reading.naming import Naming
from basketry.reading.sources.grid import Scan
from basketry.reading.values import as_labels
from basketry.wording.audit import FATES, describe_varying


def gather(
    scan: Scan, plan: Plan, entries: Entries, naming: Naming, options: ReadOptions, job: Job
) -> Baskets:
    """Build the baskets. Their audit holds only the counts and the notes of this step."""
    codes, offsets, keys = naming.items.codes, entries.offsets, None
    if plan.basket:
        keys = job.run(lambda: combine_keys([scan.columns[name] for name in plan.basket]), STAGE)
        owners = keys.codes if offsets is None else np.repeat(keys.codes, np.diff(offsets))
        offsets, codes = group(owners, len(keys.values), codes, job)
    assert offsets is not None
    weights = basket_weights(scan.columns[options.weight], keys) if options.weight else None
    baskets = build_baskets(offsets, codes, naming.items.values, weights, job=job)
    is_basket = baskets.rows.sizes > 0
    if plan.keeps_empty:
        is_basket = np.ones_like(is_basket) if keys is None else keys.counts() > 0
    n_kept = len(baskets.rows.item_ids)
    n_repeats = len(codes) - naming.n_blank - naming.n_excluded - n_kept
    fates = {"kept": n_kept, "excluded": naming.n_excluded, "repeats": n_repeats}
    if entries.offsets is None:
        audit = Audit(rows=_add(scan.dropped, fates | {"without_item": naming.n_blank}))
    else:
        n_rows = int(np.count_nonzero(is_basket if keys is None else is_basket[keys.codes]))
        audit = Audit(
            rows=_add(scan.dropped, {"kept": n_rows, "without_item": scan.n_rows - n_rows}),
            entries=_add(fates, {"returns": entries.n_returns}),
        )
    return _only(
        _with_context(replace(baskets, audit=audit), scan, plan, keys, options, job), is_basket
    )


def _with_context(
    baskets: Baskets, scan: Scan, plan: Plan, keys: Column | None, options: ReadOptions, job: Job
) -> Baskets:
    """Add the user's name for each basket, and its `context` columns."""
    ids, context, varying, notes = keys and keys.values, {}, {}, []
    if plan.id:
        ids = as_labels(scan.columns[plan.id]).cells()
        if scan.columns[plan.id].counts().max(initial=0) > 1:
            notes.append(f"Each row is a basket. To join those of one id, give basket={plan.id!r}.")
    for name in options.context:
        context[name], n_mixed = job.run(partial(basket_values, scan.columns[name], keys), STAGE)
        if n_mixed:
            varying[name] = n_mixed
    audit = replace(baskets.audit, varying=varying)
    notes += [note for name in varying for note in describe_varying(audit, name)]
    return replace(
        baskets,
        ids=ids,
        context=pl.DataFrame(context) if context else None,
        audit=replace(audit, notes=tuple(notes)),
    )


def _add(counts: dict[str, int], more: dict[str, int]) -> dict[str, int]:
    return {fate: n for fate in FATES if (n := counts.get(fate, 0) + more.get(fate, 0))}


def _only(baskets: Baskets, rows: Flags) -> Baskets:
    """Drop rows that hold no items, which leaves the items as they are."""
    if rows.all():
        return baskets
    return replace(
        baskets,
        rows=Sets(offsets_of(baskets.rows.sizes[rows]), baskets.rows.item_ids),
        weights=None if baskets.weights is None else baskets.weights[rows],
        ids=None if baskets.ids is None else baskets.ids.filter(rows),
        context=None if baskets.context is None else baskets.context.filter(rows),
    )
