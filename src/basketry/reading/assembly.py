"""The steps from an open source to baskets, which every layout shares."""

from dataclasses import replace
from functools import partial

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import find_column, with_names
from basketry.reading.details import describe_items
from basketry.reading.detection import find_layout
from basketry.reading.doubts import check_outcome, check_scopes
from basketry.reading.expressions import Formula
from basketry.reading.filtering import filter_rows
from basketry.reading.gathering import gather
from basketry.reading.grouping import STAGE
from basketry.reading.layouts import lines, lists, long, onehot, table
from basketry.reading.layouts.plan import Plan, find_id, pooled_entries
from basketry.reading.naming import name_items, name_levels
from basketry.reading.sources.grid import Grid
from basketry.reading.values import refuse_rounded_codes

_LAYOUTS = {"long": long, "lines": lines, "lists": lists, "onehot": onehot, "table": table}
_LAYOUTS_FOR_OPTION = {
    "item": ("long", "lists"),
    "quantity": ("long",),
    "columns": ("lines", "onehot", "table"),
    "derive": ("table",),
    "bins": ("table",),
}


def assemble(grid: Grid, options: ReadOptions, job: Job) -> Baskets:
    """Read `grid` as `options` say."""
    origin, names = grid.origin, grid.sample.names
    options = with_names(replace(options, columns=()) if origin.layout else options, names)
    layout = origin.layout or find_layout(grid.sample, options, origin)
    plan = make_plan(grid, layout, options)
    per_line = _per_line_columns(layout, names, options)
    picks = _picks(plan, per_line, options)
    conditions = [Formula(condition, names, "where") for condition in options.where]
    beside = [name for role, each in picks.items() if role not in plan.shown for name in each]
    tested = [name for condition in conditions for name in condition.columns]
    wanted = list(dict.fromkeys([*plan.columns, *beside, *tested]))

    scan = grid.scan(list(dict.fromkeys([*wanted, *plan.scopes])), plan.pool, job)
    if not scan.n_rows:
        raise BasketryError(
            f"{origin.name} has no rows of data.", "There must be at least one basket."
        )
    scan = job.run(lambda: filter_rows(scan, plan, conditions, options, origin.is_text), STAGE)
    job.run(lambda: check_scopes(scan, plan, origin.name), STAGE)
    entries = job.run(lambda: plan.entries(scan), STAGE)
    on_lines = {role: scan.columns[name] for role, name in per_line.items()}
    own = [*plan.columns[:1], *per_line.values()]
    naming = name_items(entries.items, options, origin.is_text, own, job)
    if origin.is_text and layout == "long":
        refuse_rounded_codes(naming.items, 'Leave them out with exclude="*E+*"')
    if "level" in on_lines:
        naming = name_levels(naming, on_lines.pop("level"), options, origin.is_text, job)
    baskets, listing = gather(scan, plan, entries, naming, options, job), naming.listing
    if on_lines or listing:
        describe = partial(describe_items, baskets, naming, on_lines, options, origin.is_text)
        baskets = job.run(describe, STAGE)

    unused = sorted(set(names).difference(wanted, plan.pool.columns if plan.pool else ()))
    hints = [
        f"Column {name!r} is not used. If it counts the baskets of a row, give weight={name!r}."
        for name in unused
        if layout != "long" and name.casefold() in ("weight", "count", "freq", "frequency")
    ]
    audit = replace(
        baskets.audit,
        source=origin.name,
        layout=layout,
        separator=origin.separator if len(names) > 1 else None,
        columns=picks | ({"catalogue": listing.picks} if listing else {}),
        left_out=plan.left_out | entries.left_out,
        unused=tuple(unused),
        spellings=naming.spellings,
        notes=(*scan.notes, *entries.notes, *naming.notes, *baskets.audit.notes, *hints),
    )
    paths = origin.paths + (listing.paths if listing else ())
    baskets = replace(baskets, audit=audit, paths=paths)
    check_outcome(baskets, plan, options)
    return baskets


def make_plan(grid: Grid, layout: str, options: ReadOptions) -> Plan:
    """Say how to read `grid` in this layout."""
    for option, layouts in _LAYOUTS_FOR_OPTION.items():
        if getattr(options, option) and layout not in layouts:
            raise BasketryError(
                f"The option {option} is for the layout {' or '.join(layouts)}, not {layout}."
            )
    if not grid.origin.layout:
        plan: Plan = _LAYOUTS[layout].plan(grid.sample, options, grid.origin)
        return plan
    row_id = None if options.basket else find_id(grid.sample.apart_from(options.roles))
    return Plan(entries=pooled_entries, basket=options.basket, id=row_id, keeps_empty=True)


def _per_line_columns(layout: str, names: list[str], options: ReadOptions) -> dict[str, str]:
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


def _picks(
    plan: Plan, per_line: dict[str, str], options: ReadOptions
) -> dict[str, tuple[str, ...]]:
    """Return the columns that are used, by their role."""
    single = {"id": plan.id, "quantity": plan.quantity, "weight": options.weight, **per_line}
    picks = {"basket": plan.basket, **plan.shown, "context": options.context}
    picks |= {role: (name,) for role, name in single.items() if name}
    return {role: names for role, names in picks.items() if names}
