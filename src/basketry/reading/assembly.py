"""The steps from an open source to baskets, which every layout shares."""

from dataclasses import replace
from functools import partial

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.messages import FILE, Message, mention, omit, use
from basketry.model.baskets import Baskets
from basketry.options.reading import ReadOptions
from basketry.reading.amounts import find_payments
from basketry.reading.catalog import CustomerTable
from basketry.reading.column_names import find_column, with_names
from basketry.reading.columns import Column
from basketry.reading.details import describe_items
from basketry.reading.detection import find_layout
from basketry.reading.expressions import Formula, parse_definitions, with_derived
from basketry.reading.filtering import filter_rows
from basketry.reading.gathering import describe_baskets, gather
from basketry.reading.grouping import STAGE, combine_keys
from basketry.reading.layouts import lines, lists, long, onehot, table
from basketry.reading.layouts.plan import Plan, find_id, pooled_entries
from basketry.reading.naming import name_items, name_levels
from basketry.reading.sources.scan import Scan, TableSource
from basketry.reading.values import refuse_rounded_codes
from basketry.reading.verification import check_outcome, check_scopes
from basketry.reading.visits import Purpose, Visits, pick_visits

_LAYOUTS = {"long": long, "lines": lines, "lists": lists, "onehot": onehot, "table": table}
_MAY_BE_PICKED = ("basket", "item", "name", "quantity", "customer", "time", "store")
_LAYOUTS_FOR_OPTION = {
    "item": ("long", "lists"),
    "quantity": ("long",),
    "revenue": ("long",),
    "columns": ("lines", "onehot", "table"),
    "bins": ("table",),
}


def assemble(source: TableSource, options: ReadOptions, job: Job, purpose: Purpose) -> Baskets:
    """Read `source` as `options` say."""
    return _Assembly(source, options, job, purpose).run()


def make_plan(source: TableSource, layout: str, options: ReadOptions) -> Plan:
    """Say how to read `source` in this layout, going by its first rows alone."""
    plan, sample = _first_plan(source, layout, options), source.sample
    return plan.settle(sample.columns(plan.columns), sample.columns, False) if plan.settle else plan


def _first_plan(source: TableSource, layout: str, options: ReadOptions) -> Plan:
    for option, layouts in _LAYOUTS_FOR_OPTION.items():
        if getattr(options, option) and layout not in layouts:
            fact = f" is for the layout {' or '.join(layouts)}, not {layout}."
            raise BasketryError(
                Message("The option ", mention(option), fact), "Leave out ", omit(option), "."
            )
    if not source.origin.layout:
        plan: Plan = _LAYOUTS[layout].plan(source.sample, options, source.origin)
        return plan
    has_no_id = options.basket or source.origin.lists_customers
    row_id = None if has_no_id else find_id(source.sample.apart_from(options.roles))
    return Plan(entries=pooled_entries, basket=options.basket, id=row_id, keeps_empty=True)


class _Assembly:
    """One reading of one source."""

    def __init__(
        self, source: TableSource, options: ReadOptions, job: Job, purpose: Purpose
    ) -> None:
        """Work out from the first rows which columns are needed, and for what."""
        self.source, self.job = source, job
        origin, sample = source.origin, source.sample
        self.customers = None if options.customers is None else CustomerTable.open(options, job)
        elsewhere = [*dict(options.derive), *(self.customers.names if self.customers else ())]
        options = options.but(columns=()) if origin.layout else options
        self.asked = options = with_names(options, sample.names, elsewhere)
        self.is_by_day = purpose == "visits" and not options.basket
        if self.is_by_day:
            found = pick_visits(sample, options, purpose, {options.item}).columns
            customer, time = found["customer"][0], found["time"][0]
            options = options.but(customer=customer, time=time, basket=(customer, time))
        self.options = options
        self.layout = origin.layout or find_layout(sample, options, origin)
        self.plan = plan = _first_plan(source, self.layout, options)
        taken = {*(plan.pool.columns if plan.pool else ()), options.item}
        taken |= set(() if plan.settle else plan.columns)
        is_table = self.layout == "table" and purpose == "evidence"
        self.visits: Visits = pick_visits(sample, options, "items" if is_table else purpose, taken)
        self.visits.are_counted = origin.lists_customers
        self.per_line = _per_line_columns(self.layout, sample.names, options)
        self.levels = _level_columns(self.layout, sample.names, options)
        self.conditions = [Formula(each, sample.names, "where", options) for each in options.where]
        # A table turns its derived columns into items by itself, unless they are context.
        self.derived = [
            name for name, _ in options.derive if self.layout != "table" or name in options.context
        ]
        self.formulas = parse_definitions(options, sample.names) if self.derived else {}

    def run(self) -> Baskets:
        source, options, job, visits = self.source, self.options, self.job, self.visits
        origin = source.origin
        scan = self._scan()
        plan = self.plan
        if self.is_by_day:
            scan, key_columns = job.run(partial(visits.by_day, scan), STAGE)
        else:
            key_columns = [scan.columns[name] for name in plan.basket]
        keys = job.run(partial(combine_keys, key_columns), STAGE) if key_columns else None
        del key_columns
        job.run(partial(check_scopes, scan, keys, plan, origin.name), STAGE)
        entries = job.run(partial(plan.entries, scan), STAGE)
        on_lines = {role: scan.columns[name] for role, name in self.per_line.items()}
        names = [scan.columns[name] for name in self._name_columns()]
        if entries.short_labels is not None:
            names = [entries.items.holding(entries.short_labels)]
        own = [*plan.columns[:1], *self.per_line.values(), *self._name_columns()]
        own += self.levels.values()
        levels = {level: scan.columns[name] for level, name in self.levels.items()}
        mixed = levels if len(options.level) > 1 else None
        naming = name_items(entries.items, names, options, origin.is_text, own, job, mixed)
        if origin.is_text and self.layout == "long":
            refuse_rounded_codes(naming.codes, Message("Leave them out with ", use(exclude="*E+*")))
        payments = find_payments(scan, plan, naming, options)
        if levels and not mixed:
            naming = name_levels(naming, levels.popitem()[1], options, origin.is_text, job)
        visits.read(scan, keys, job)
        context = [name for name in self._picks().get("context", ()) if name in scan.columns]
        facts = job.run(partial(describe_baskets, scan, plan, keys, context, options), STAGE)
        facts = facts.with_visits(visits, self.customers, keeps_ids=not self.is_by_day)
        # Sorting takes the most memory, so the columns that are done with go first.
        scan.columns.clear()
        baskets = gather(scan, plan, entries, naming, keys, facts, payments, job)
        if on_lines or naming.listing or mixed:
            describe = partial(describe_items, baskets, naming, on_lines, payments, options)
            baskets = job.run(partial(describe, origin.is_text, job), STAGE)

        listing, picks = naming.listing, self._picks()
        picks |= {"catalogue": listing.picks} if listing else {}
        picks |= {"customers": (self.customers.name,)} if self.customers else {}
        used = {*self._wanted(), *(plan.pool.columns if plan.pool else ())}
        unused = sorted(set(source.sample.names) - used)
        notes = [*scan.notes, *entries.notes, *naming.notes, *visits.notes, *baskets.audit.notes]
        audit = replace(
            baskets.audit,
            source=origin.name,
            layout=self.layout,
            separator=origin.separator if len(source.sample.names) > 1 else None,
            columns=picks,
            picked=tuple(n for n in _MAY_BE_PICKED if n in picks and not getattr(self.asked, n)),
            left_out={
                name: reason
                for name, reason in (plan.left_out | entries.left_out).items()
                if name not in visits.names
            },
            unused=tuple(unused),
            missing=entries.missing,
            spellings=naming.spellings,
            notes=(*notes, *(payments.notes if payments else ()), *self._suggest_weights(unused)),
        )
        tables = (origin, listing, self.customers)
        paths = tuple(path for each in tables if each for path in each.paths)
        baskets = replace(baskets, audit=audit, paths=paths)
        check_outcome(baskets, plan, options)
        return baskets

    def _scan(self) -> Scan:
        """Read the columns that are needed, and keep the rows that count."""
        origin, plan, options = self.source.origin, self.plan, self.options
        scan = self.source.scan(
            list(dict.fromkeys([*self._wanted(), *plan.scopes])), plan.pool, self.job
        )
        if not scan.n_rows:
            raise BasketryError(
                f"{origin.name} has no rows of data.", "There must be at least one basket."
            )
        if plan.settle:
            scan, plan = self._settle(scan)
        plan = replace(plan, basket=()) if self.is_by_day else plan
        keep = partial(filter_rows, scan, plan, self.conditions, options, origin.is_text)
        scan = self.job.run(keep, STAGE)
        if not self.formulas:
            return scan
        folds = origin.is_text and not options.keep_case
        return self.job.run(partial(with_derived, scan, self.formulas, folds=folds), STAGE)

    def _settle(self, scan: Scan) -> tuple[Scan, Plan]:
        """Choose the basket and the item by all the rows, and read what that choice needs."""
        source, job, columns = self.source, self.job, dict(scan.columns)

        def read_more(names: list[str]) -> dict[str, Column]:
            columns.update(source.scan(names, None, job).columns)
            return columns

        assert self.plan.settle
        self.plan = plan = self.plan.settle(
            columns, read_more if source.origin.can_reread else None, True
        )
        self.visits.leave_out(plan.columns[0])
        wanted = {*self._wanted(), *plan.scopes}
        return replace(scan, columns={n: c for n, c in columns.items() if n in wanted}), plan

    def _name_columns(self) -> list[str]:
        """Return the columns of the data that name the item codes."""
        picked = [self.plan.name] if self.plan.name and self.options.catalog is None else []
        given = [name for name in self.options.name or picked if name in self.source.sample.names]
        return given if self.layout == "long" else []

    def _picks(self) -> dict[str, tuple[str, ...]]:
        """Return the columns that are used, by their role."""
        plan, options = self.plan, self.options
        single = {"id": plan.id, "quantity": plan.quantity, "weight": options.weight}
        single |= {"revenue": options.revenue, **self.per_line}
        picks = {"basket": plan.basket, **plan.shown, "name": tuple(self._name_columns())}
        picks |= {role: (name,) for role, name in single.items() if name} | self.visits.columns
        picks["level"] = tuple(self.levels.values())
        picks["context"] = tuple(dict.fromkeys([*options.context, *self.derived]))
        return {role: names for role, names in picks.items() if names}

    def _wanted(self) -> list[str]:
        """Return the columns of the source to read, apart from those that are pooled."""
        plan, formulas = self.plan, (*self.conditions, *self.formulas.values())
        picked = [
            n for role, names in self._picks().items() if role not in plan.shown for n in names
        ]
        tested = [name for formula in formulas for name in formula.columns]
        known = set(self.source.sample.names)
        return [name for name in dict.fromkeys([*plan.columns, *picked, *tested]) if name in known]

    def _suggest_weights(self, unused: list[str]) -> list[str]:
        said = "Column {!r} is not used. If it counts the baskets of a row, give "
        return [
            Message(said.format(name), use(weight=name), ".")
            for name in unused
            if self.layout != "long" and name.casefold() in ("weight", "count", "freq", "frequency")
        ]


def _per_line_columns(layout: str, names: list[str], options: ReadOptions) -> dict[str, str]:
    """Return the columns of the data that say something of each line's item, by their role."""
    if options.name and options.catalog is None and layout != "long":
        raise _only_in_order_lines("name")
    asked = {"price": options.price, "category": options.category}
    found = {role: _line_column(name, role, layout, names, options) for role, name in asked.items()}
    return {role: name for role, name in found.items() if name}


def _level_columns(layout: str, names: list[str], options: ReadOptions) -> dict[str, str]:
    """Return the columns of the data that are levels, by the name that each was asked for with."""
    meant = {"category": options.category or "category"}
    found = {
        level: _line_column(meant.get(level, level), "level", layout, names, options)
        for level in options.category_levels
    }
    return {level: name for level, name in found.items() if name}


def _line_column(
    name: str | None, role: str, layout: str, names: list[str], options: ReadOptions
) -> str | None:
    """Return the column of the data that `name` means, or None if it is left to the catalogue."""
    if name is None or options.catalog is not None:
        return name if name in names and layout == "long" else None
    if layout != "long":
        raise _only_in_order_lines(role)
    return find_column(name, names)


def _only_in_order_lines(role: str) -> BasketryError:
    return BasketryError(
        f"A column of the data can give each item its {role} only in order lines.",
        *("Give a file with a row for each item: ", use(catalog=FILE), "."),
    )
