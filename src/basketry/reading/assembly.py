"""The steps from an open source to baskets, which every layout shares."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Flags, Sets, offsets_of
from basketry.model.audit import FATES, Audit
from basketry.model.baskets import Baskets, build_baskets
from basketry.reading.cleaning import merge_spellings
from basketry.reading.columns import encode
from basketry.reading.details import basket_values, basket_weights, item_categories, item_prices
from basketry.reading.detection import find_layout
from basketry.reading.expressions import Formula
from basketry.reading.filtering import filter_rows
from basketry.reading.grouping import combine_keys, group
from basketry.reading.layouts import lines, lists, long, onehot, table
from basketry.reading.layouts.plan import Entries, Plan, find_id, pooled_entries
from basketry.reading.naming import Naming, name_items
from basketry.reading.options import Options, find_column
from basketry.reading.sources.grid import Grid, Scan
from basketry.reading.values import as_labels

_LAYOUTS = {"long": long, "lines": lines, "lists": lists, "onehot": onehot, "table": table}
_STAGE = "Gathering baskets"


def assemble(grid: Grid, options: Options, job: Job) -> Baskets:
    """Read `grid` as `options` say."""
    origin, names = grid.origin, grid.sample.names
    options = (replace(options, columns=()) if origin.layout else options).with_names(names)
    layout = origin.layout or find_layout(grid.sample, options, origin)
    plan = make_plan(grid, layout, options)
    per_line = _per_line_columns(layout, names, options)
    conditions = [Formula(condition, names, "where") for condition in options.where]
    beside = [*plan.basket, plan.id, plan.quantity, options.weight, *options.context]
    beside += [*per_line.values(), *(name for each in conditions for name in each.columns)]
    wanted = list(dict.fromkeys(name for name in (*plan.columns, *beside) if name))
    scan = grid.scan(wanted, plan.pool, job)
    if not scan.n_rows:
        raise BasketryError(
            f"{origin.name} has no rows of data.", "There must be at least one basket."
        )
    scan = job.run(lambda: filter_rows(scan, plan, conditions, options, origin.is_text), _STAGE)
    entries = job.run(lambda: plan.entries(scan), _STAGE)
    level = scan.columns.get(per_line.get("level", ""))
    own = [*plan.columns[:1], *per_line.values()]
    naming = name_items(entries.items, level, options, own, origin.is_text, job)
    baskets, counted, notes = _gather(scan, plan, entries, naming, options, job)
    baskets = job.run(
        lambda: _describe_items(baskets, scan, naming, per_line, options, origin.is_text), _STAGE
    )
    picks = {"basket": plan.basket, "id": (plan.id,), **plan.shown, "quantity": (plan.quantity,)}
    picks |= {"weight": (options.weight,), **{role: (name,) for role, name in per_line.items()}}
    picks |= {
        "context": options.context,
        "catalogue": naming.listing.picks if naming.listing else (),
    }
    audit = Audit(
        source=origin.name,
        layout=layout,
        separator=origin.separator if len(names) > 1 else None,
        columns={
            role: named for role, each in picks.items() if (named := tuple(filter(None, each)))
        },
        left_out=plan.left_out | entries.left_out,
        unused=tuple(sorted(set(names).difference(wanted, plan.pool.columns if plan.pool else ()))),
        spellings=naming.spellings,
        notes=(*entries.notes, *naming.notes, *notes),
        **counted,
    )
    paths = origin.paths + (naming.listing.paths if naming.listing else ())
    baskets = replace(baskets, audit=audit, paths=paths, is_table=layout == "table")
    _check_outcome(baskets, plan, options)
    return baskets


def make_plan(grid: Grid, layout: str, options: Options) -> Plan:
    """Say how to read `grid` in this layout."""
    allowed = {
        "item": ("long", "lists"),
        "quantity": ("long",),
        "derive": ("table",),
        "bins": ("table",),
    }
    for option, layouts in allowed.items():
        if getattr(options, option) and layout not in layouts:
            raise BasketryError(
                f"The option {option} is for the layout {' or '.join(layouts)}, not {layout}."
            )
    if not grid.origin.layout:
        plan: Plan = _LAYOUTS[layout].plan(grid.sample, options, grid.origin)
        return plan
    row_id = None if options.basket else find_id(grid.sample.apart_from(options.roles))
    return Plan(entries=pooled_entries, basket=options.basket, id=row_id, keeps_empty=True)


def _per_line_columns(layout: str, names: list[str], options: Options) -> dict[str, str]:
    """Return the columns of the data that say something of each line's item, by their role."""
    level = options.category if options.level == "category" and options.category else options.level
    asked = {"price": options.price, "category": options.category, "level": level}
    if options.catalog is not None:
        return {role: name for role, name in asked.items() if name in names and layout == "long"}
    given = {role: name for role, name in asked.items() if name}
    if given and layout != "long":
        raise BasketryError(
            f"A column of the data can give each item its {next(iter(given))} only in order lines.",
            "Give a file with a row for each item: catalog=FILE.",
        )
    return {role: find_column(name, names) for role, name in given.items()}


def _gather(
    scan: Scan, plan: Plan, entries: Entries, naming: Naming, options: Options, job: Job
) -> tuple[Baskets, dict[str, dict[str, int]], list[str]]:
    """Build the baskets, and count what became of the rows and of their entries."""
    codes, keys, ids, notes = naming.items.codes, None, None, []
    if plan.basket:
        keys = job.run(lambda: combine_keys([scan.columns[name] for name in plan.basket]), _STAGE)
        owners = (
            keys.codes
            if entries.offsets is None
            else np.repeat(keys.codes, np.diff(entries.offsets))
        )
        raw, ids = group(owners, len(keys.values), codes, job), keys.values
    else:
        assert entries.offsets is not None
        raw = Sets(entries.offsets, codes)
    if plan.id:
        ids = as_labels(scan.columns[plan.id]).cells()
        if scan.columns[plan.id].counts().max(initial=0) > 1:
            notes.append(
                f"Each row is a basket. To join the rows of one id, give basket={plan.id!r}."
            )
    weights = basket_weights(scan.columns[options.weight], keys) if options.weight else None
    context = {}
    for name in options.context:
        context[name], n_mixed = job.run(partial(basket_values, scan.columns[name], keys), _STAGE)
        notes += [f"In {n_mixed:,} baskets {name} varies; the least is kept."] * bool(n_mixed)
    baskets = build_baskets(*raw, naming.items.values, weights, job=job)
    baskets = replace(baskets, ids=ids, context=pl.DataFrame(context) if context else None)
    is_basket = baskets.rows.sizes > 0
    if plan.keeps_empty:
        is_basket = np.ones_like(is_basket) if keys is None else keys.counts() > 0
    n_kept = len(baskets.rows.item_ids)
    fates = {"kept": n_kept, "excluded": naming.n_excluded}
    fates["repeats"] = len(codes) - naming.n_blank - naming.n_excluded - n_kept
    if entries.offsets is None:
        counted = {"rows": _add(scan.dropped, fates | {"without_item": naming.n_blank})}
    else:
        n_rows = int(np.count_nonzero(is_basket if keys is None else is_basket[keys.codes]))
        counted = {
            "rows": _add(scan.dropped, {"kept": n_rows, "without_item": scan.n_rows - n_rows}),
            "entries": _add(fates, {"returns": entries.n_returns}),
        }
    return _only(baskets, is_basket), counted, notes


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


def _describe_items(
    baskets: Baskets,
    scan: Scan,
    naming: Naming,
    per_line: dict[str, str],
    options: Options,
    is_text: bool,
) -> Baskets:
    """Add prices and categories, from the lines or else from the catalogue."""
    listing, n_items = naming.listing, len(baskets.labels)
    if not per_line.keys() - {"level"} and listing is None:
        return baskets
    every_id = pl.int_range(n_items, dtype=pl.UInt32, eager=True)
    item_ids = naming.items.values.replace_strict(
        baskets.labels.names, every_id, default=None, return_dtype=pl.UInt32
    )
    prices = categories = None
    if "level" in per_line:
        listing = None
    if "price" in per_line:
        prices = item_prices(
            item_ids.gather(naming.items.codes), scan.columns[per_line["price"]].cells(), n_items
        )
    elif listing and listing.prices is not None:
        prices = item_prices(item_ids, listing.prices, n_items)
    if "category" in per_line:
        column = as_labels(scan.columns[per_line["category"]])
        if is_text:
            names = merge_spellings(
                column.values.cast(pl.String), column.counts(), keep_case=options.keep_case
            )
            column = column.holding(names)
        categories = item_categories(item_ids.gather(naming.items.codes), column, n_items)
    elif listing and listing.categories is not None:
        categories = item_categories(item_ids, encode(listing.categories), n_items)
    return replace(baskets, prices=prices, categories=categories)


def _check_outcome(baskets: Baskets, plan: Plan, options: Options) -> None:
    """Refuse a result that has nothing in it, or that shows the guess at the layout to be wrong."""
    audit = baskets.audit
    if not baskets.rows.n_sets:
        counted = ", ".join(f"{n:,} {FATES[fate]}" for fate, n in audit.rows.items())
        raise BasketryError(
            f"{audit.source} leaves no baskets. Its rows: {counted}.", audit.statement
        )
    is_guess = audit.layout == "long" and not (options.layout or options.basket)
    if is_guess and audit.kept == baskets.rows.n_sets == audit.n_rows and audit.kept > 5:
        picked = {"basket": list(plan.basket), "item": plan.columns[0]}
        raise AmbiguousInputError(
            f"Read as order lines, each basket of {audit.source} has one line only.",
            [
                {"layout": "lists", "item": plan.columns[0]},
                {"layout": "table"},
                {"layout": "long", **picked},
            ],
        )
