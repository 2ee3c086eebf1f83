"""The steps from an open source to baskets, which every layout shares."""

from dataclasses import replace
from functools import partial

import polars as pl

from basketry.jobs import Job
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.amounts import find_payments
from basketry.reading.catalog import CustomerTable
from basketry.reading.columns import Column, in_parts
from basketry.reading.details import describe_items
from basketry.reading.expressions import with_derived
from basketry.reading.filtering import filter_rows
from basketry.reading.gathering import describe_baskets, gather
from basketry.reading.grouping import STAGE, as_integers, combine_keys
from basketry.reading.recipe import Recipe
from basketry.reading.sources.scan import Scan, TableSource
from basketry.reading.verification import check_outcome, check_scopes, no_rows
from basketry.reading.visits import Purpose


def assemble(source: TableSource, options: ReadOptions, job: Job, purpose: Purpose) -> Baskets:
    """Read `source` as `options` say."""
    customers = None if options.customers is None else CustomerTable.open(options, job)
    recipe = Recipe(source, options, purpose, customers.names if customers else ())
    scan, numbered = _scan(source, recipe, job)
    origin, options, plan, visits = recipe.origin, recipe.options, recipe.plan, recipe.visits
    if recipe.is_by_day:
        scan, key_columns = job.run(partial(visits.by_day, scan), STAGE)
    else:
        key_columns = [scan.columns[name] for name in plan.basket]
    keys = job.run(partial(combine_keys, key_columns), STAGE) if key_columns else None
    del key_columns
    if keys and numbered:
        keys = keys.holding(in_parts(lambda ids: ids.cast(pl.String), keys.values))
    job.run(partial(check_scopes, scan, keys, plan, origin.name), STAGE)
    entries = job.run(partial(plan.entries, scan), STAGE)
    on_lines = {role: scan.columns[name] for role, name in recipe.per_line.items()}
    products, naming = recipe.name(entries, scan.columns, job)
    payments = find_payments(scan, plan, products, options)
    del products
    visits.read(scan, keys, job)
    facts = job.run(partial(describe_baskets, scan, plan, keys, recipe.context, options), STAGE)
    facts = facts.with_visits(visits, customers, keeps_ids=not recipe.is_by_day)
    # Sorting takes the most memory, so the columns that are done with go first.
    scan.columns.clear()
    baskets = gather(scan, plan, entries, naming, keys, facts, payments, job)
    if on_lines or naming.listing or naming.groups:
        describe = partial(describe_items, baskets, naming, on_lines, payments, options)
        baskets = job.run(partial(describe, origin.is_text, job), STAGE)

    counted = replace(
        baskets.audit,
        left_out=entries.left_out,
        missing=entries.missing,
        notes=(*baskets.audit.notes, *(payments.notes if payments else ())),
    )
    notes = (*scan.notes, *entries.notes)
    audit = recipe.audit(counted, naming, notes, customers.name if customers else None)
    tables = (origin, naming.listing, customers)
    paths = tuple(path for each in tables if each for path in each.paths)
    baskets = replace(baskets, audit=audit, paths=paths)
    check_outcome(baskets, plan, options)
    return baskets


def _scan(source: TableSource, recipe: Recipe, job: Job) -> tuple[Scan, bool]:
    """Read the columns that are needed, and keep the rows that count.

    Also say whether order numbers that were text have become integers.
    """
    origin, options = recipe.origin, recipe.options
    scan = source.scan(recipe.scanned, recipe.plan.pool, job)
    if not scan.n_rows:
        raise no_rows(origin.name)
    if recipe.plan.settle:
        scan = settle(source, recipe, scan, job, is_whole=True)
    plan = replace(recipe.plan, basket=()) if recipe.is_by_day else recipe.plan
    numbered = _with_order_numbers(scan, recipe)
    scan = numbered or scan
    keep = partial(filter_rows, scan, plan, recipe.conditions, options, origin.is_text)
    scan = job.run(keep, STAGE)
    if not recipe.formulas:
        return scan, bool(numbered)
    folds = origin.is_text and not options.keep_case
    return job.run(partial(with_derived, scan, recipe.formulas, folds=folds), STAGE), bool(numbered)


def _with_order_numbers(scan: Scan, recipe: Recipe) -> Scan | None:
    """Turn the basket's column into integers, if it is all plain ones. They need no cleaning."""
    if (name := recipe.sole_key) is None:
        return None
    key = scan.columns[name]
    numbers = as_integers(key.values)
    if numbers is key.values:
        return None
    return replace(scan, columns=scan.columns | {name: key.holding(numbers)})


def settle(source: TableSource, recipe: Recipe, scan: Scan, job: Job, *, is_whole: bool) -> Scan:
    """Choose the basket and the item by the rows of `source`, and read what that choice needs."""
    columns = dict(scan.columns)

    def read_more(names: list[str]) -> dict[str, Column]:
        columns.update(source.scan(names, None, job).columns)
        return columns

    recipe.settle(columns, read_more if source.origin.can_reread else None, is_whole=is_whole)
    wanted = set(recipe.scanned)
    return replace(scan, columns={name: each for name, each in columns.items() if name in wanted})
