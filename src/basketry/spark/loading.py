"""Reading an input on Spark into baskets that stay on the executors.

These are the steps of `reading.assembly`. Each runs where its data is: on blocks of rows, on whole
baskets, or on the driver for the distinct items.
"""

from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.model.audit import Audit
from basketry.model.baskets import MAX_BASKETS
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.reading.amounts import LINES_COMPARED, are_line_totals, describe_totals, listed_prices
from basketry.reading.columns import encode
from basketry.reading.details import find_categories
from basketry.reading.filtering import check_conditions
from basketry.reading.gathering import account, suggest_joining
from basketry.reading.layouts.plan import Entries
from basketry.reading.naming import Naming
from basketry.reading.recipe import Recipe
from basketry.reading.verification import check_counts, no_rows
from basketry.spark import gathering
from basketry.spark.arranging import STAGE, Arranger, VisitSummary, find_placeholders, sort_labels
from basketry.spark.blocks import BasketCounts
from basketry.spark.checks import check_gathered
from basketry.spark.gathering import Gatherer, GatherReport
from basketry.spark.inputs import Input
from basketry.spark.parcels import Parcels
from basketry.spark.scanning import (
    ITEM,
    N_LINES,
    Conventions,
    ScanReport,
    columns_with_conventions,
    extract_entries,
    scan_batches,
    survey,
)
from basketry.spark.search import SparkBackend, Stored

_READING, _GATHERING = "Reading on Spark", "Gathering baskets"


class _Items(NamedTuple):
    """The items with provisional ids, in order of their number of lines.

    Most data repeats no item within a basket, and then these ids are the final ones.
    """

    naming: Naming
    #: A row for each id: the `item`, and its `code` and `category` where known.
    table: pl.DataFrame
    gatherer: Gatherer


def load(opened: Input, catalog: Any, stack: ExitStack) -> SparkBackend:
    """Read the input, and leave it on the executors until `stack` closes."""
    cluster, recipe = opened.cluster, opened.recipe
    with ExitStack() as held:
        with ExitStack() as first_pass:
            rows, scanned = _scan(opened, first_pass)
            recipe.visits.time_witnesses = scanned.time_witnesses
            items = cluster.job.run(
                partial(_name_items, recipe, scanned, catalog, cluster.job), _READING
            )
            n_parts = cluster.count_tasks(scanned.n_cells, gathering.PART_ENTRIES)
            parts, gathered = _gather(rows, items.gatherer, scanned, n_parts, held)
        order = _commonest_first(items.table["item"], gathered.counts.item_counts)
        visits = recipe.visits
        roles, placeholders = frozenset(visits.columns), pl.Series(dtype=pl.String)
        if "customer" in roles:
            placeholders = find_placeholders(parts, n_parts, visits)
        visits.notes.sort()
        id_of = np.argsort(order).astype(np.uint32)
        arranger = Arranger(id_of, roles, sort_labels(gathered.stores["store"]), placeholders)
        if arranger.keeps_ids and not roles:
            stack.enter_context(held.pop_all())
            blocks, visited = parts, VisitSummary()
        else:
            arranged = arranger.arrange(parts, n_parts).keep(stack)
            blocks, visited = (
                arranged.without_reports(),
                arranged.total(VisitSummary.plus, STAGE) or VisitSummary(),
            )

    audit = _audit(recipe, scanned, items, gathered, visited)
    table, (item_counts, row_entries, sizes) = items.table[order], gathered.counts
    listing = items.naming.listing
    provenance = Provenance(
        n_baskets=int(sizes.sum()),
        labels=Labels(table["item"], table.get_column("code", default=None)),
        item_counts=item_counts[order],
        categories=table.get_column("category", default=None),
        audit=audit,
        paths=(*opened.paths, *(listing.paths if listing else ())),
    )
    options = recipe.options
    has_revenue = bool(options.revenue or "price" in recipe.per_line)
    has_revenue |= "listed" in items.gatherer.kinds
    counts = BasketCounts(item_counts[order], row_entries[order], sizes)
    return SparkBackend(Stored(blocks, len(table)), counts, visited, provenance, has_revenue)


def _scan(opened: Input, stack: ExitStack) -> tuple[Parcels, ScanReport]:
    """Compute the input once, and cache the rows that pass the filters."""
    cluster, recipe = opened.cluster, opened.recipe
    scan = partial(scan_batches, opened.opener, recipe)
    texts = [name for name in columns_with_conventions(recipe) if name in opened.texts]
    with ExitStack() as surveying:
        conventions = Conventions({}, {})
        if texts:
            scans = Parcels.of(
                cluster, opened.frame, lambda *task: survey(recipe, texts, scan(*task))
            )
            conventions = scans.keep(surveying).total(Conventions.plus, _READING) or conventions
        spellings, witnesses = conventions.spellings(), conventions.witnesses
        for condition in recipe.conditions:
            condition.read_in_parts(spellings)
        if texts:
            rows = scans.without_reports().map(
                lambda scans, _: extract_entries(recipe, witnesses, scans)
            )
        else:
            rows = Parcels.of(
                cluster, opened.frame, lambda *task: extract_entries(recipe, {}, scan(*task))
            )
        scanned = rows.keep(stack).total(ScanReport.plus, _READING)
    if scanned is None or not scanned.n_meeting[0]:
        raise no_rows(recipe.origin.name)
    check_conditions(recipe.conditions, scanned.n_meeting.tolist())
    return rows.without_reports(), scanned


def _name_items(recipe: Recipe, scanned: ScanReport, catalog: Any, job: Job) -> _Items:
    """Name the items as one machine does, from the distinct kinds of line and their counts."""
    kinds = scanned.kinds.sort(pl.exclude(N_LINES))
    n_lines, kinds = kinds[N_LINES].to_numpy(), kinds.drop(N_LINES)
    items, *details = (encode(column) for column in kinds)
    columns = dict(zip(recipe.item_details, details, strict=True))
    with_catalog = copy(recipe)
    with_catalog.options = options = recipe.options.but(catalog=catalog)
    named = items.holding(items.values.rename(next(iter(recipe.plan.columns), ITEM)))
    products, naming = with_catalog.name(Entries(named), columns, job, n_lines)

    labels = naming.items.values
    labels = labels.cast(pl.Int64 if labels.dtype.is_integer() else pl.String)
    table = pl.DataFrame({"item": labels, "count": naming.items.counts(n_lines)})
    codes = [] if naming.shown_codes is None else [pl.lit(naming.shown_codes).alias("code")]
    table = table.with_columns(codes).filter(pl.col("item").is_not_null(), pl.col("count") > 0)
    table = table.group_by("item").agg(pl.sum("count"), pl.exclude("item", "count").first())
    table = table[_commonest_first(table["item"], table["count"].to_numpy())]
    ids = naming.item_ids(Labels(table["item"]))
    on_lines, is_text = columns.get(recipe.per_line.get("category", "")), recipe.origin.is_text
    categories = find_categories(naming, ids, len(table), on_lines, options, is_text)
    if categories is not None:
        table = table.with_columns(category=categories)
    kinds = kinds.with_columns(id=ids.cells())
    if listed := listed_prices(products):
        kinds = kinds.with_columns(listed=listed.cells())
    return _Items(naming, table, Gatherer(recipe, kinds, len(table), _are_totals(scanned.priced)))


def _are_totals(priced: pl.DataFrame | None) -> bool:
    if priced is None or priced.is_empty():
        return False
    ends = priced[N_LINES].cum_sum().to_numpy()
    picks = np.arange(0, ends[-1], max(1, ends[-1] // LINES_COMPARED))
    lines = priced[np.searchsorted(ends, picks, "right")]
    return are_line_totals(*(encode(lines[name]) for name in ("price", "units", ITEM)))


def _gather(
    rows: Parcels, gatherer: Gatherer, scanned: ScanReport, n_parts: int, stack: ExitStack
) -> tuple[Parcels, GatherReport]:
    """Cache whole baskets, and check them."""
    if gatherer.dealt_by:
        rows = rows.map(partial(gatherer.deal, n_parts=n_parts))
        parts = rows.map_keys(n_parts, gatherer.from_dealt)
    else:
        parts = rows.coalesce(n_parts).map(gatherer.from_rows)
    gathered = parts.keep(stack).total(GatherReport.plus, _GATHERING) or GatherReport.nothing()
    check_gathered(gatherer, scanned, gathered, rows, n_parts)
    if (n_baskets := gathered.counts.sizes.sum()) > MAX_BASKETS:
        raise BasketryError(
            f"The limit is {MAX_BASKETS:,} baskets, got {n_baskets:,}.",
            "Mine a part of the data, such as one year or one region.",
        )
    return parts.without_reports(), gathered


def _commonest_first(labels: pl.Series, counts: np.ndarray) -> np.ndarray:
    counted = pl.DataFrame({"label": labels, "count": counts}).with_row_index()
    return counted.sort("count", "label", descending=[True, False])["index"].to_numpy()


def _audit(
    recipe: Recipe,
    scanned: ScanReport,
    items: _Items,
    gathered: GatherReport,
    visited: VisitSummary,
) -> Audit:
    """Say what became of each row, and raise the errors that one machine would for that outcome."""
    plan, n_baskets = recipe.plan, gathered.n_baskets
    varying = {name: n for name in recipe.context if (n := n_baskets["varying", name])}
    counted = gathered.counted._replace(n_returns=scanned.n_returns)
    are_lines = recipe.layout == "long"
    audit = account(counted, scanned.dropped, items.naming, varying, visited.n_anonymous, are_lines)
    ids_repeat = bool(n_baskets["repeated", ""])
    joining = [suggest_joining(plan.id)] if plan.id and ids_repeat else []
    totals = describe_totals(recipe.options) if items.gatherer.prices_are_totals else ()
    audit = replace(audit, notes=(*joining, *audit.notes, *totals))
    audit = recipe.audit(audit, items.naming, scanned.notes)
    n_rows = n_baskets["kept", ""]
    check_counts(audit, n_rows, counted.n_kept, lambda: ids_repeat, plan, recipe.options)
    return audit
