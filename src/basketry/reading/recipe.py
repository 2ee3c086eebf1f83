"""Which columns of one input are read, and for what."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.kernels.arrays import Longs
from basketry.messages import FILE, Message, use
from basketry.model.audit import Audit
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import find_column, with_names
from basketry.reading.columns import Column
from basketry.reading.detection import LAYOUTS, check_options, find_layout
from basketry.reading.expressions import Formula, parse_definitions
from basketry.reading.layouts.plan import Entries, Plan, ReadMore, find_id, pooled_entries
from basketry.reading.naming import Naming, name_items, name_levels
from basketry.reading.sources.scan import TableSource
from basketry.reading.values import refuse_rounded_codes
from basketry.reading.visits import Purpose, Visits, pick_visits

_MAY_BE_PICKED = ("basket", "item", "name", "quantity", "customer", "time", "store")


class Named(NamedTuple):
    """The entries under their product names, and under the labels that are mined.

    The two differ only if a level of categories is mined in place of the products.
    """

    products: Naming
    mined: Naming


class Recipe:
    """How one input is read. It holds none of the rows, so it can be sent to where they are."""

    def __init__(
        self,
        source: TableSource,
        options: ReadOptions,
        purpose: Purpose,
        customer_columns: Sequence[str] = (),
    ) -> None:
        """Work it out from the first rows. Context may also be one of `customer_columns`."""
        origin, sample = source.origin, source.sample
        self.origin, self.names = origin, sample.names
        elsewhere = [*dict(options.derive), *customer_columns]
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

    def settle(
        self, columns: Mapping[str, Column], read_more: ReadMore | None, *, is_whole: bool
    ) -> None:
        """Choose the basket and the item by the cells of the candidates."""
        assert self.plan.settle
        self.plan = self.plan.settle(columns, read_more, is_whole)
        self.visits.leave_out(self.plan.columns[0])

    @property
    def scanned(self) -> list[str]:
        """The columns of the source to read, apart from those that are pooled."""
        return list(dict.fromkeys([*self._used(), *self.plan.scopes]))

    @property
    def sole_key(self) -> str | None:
        """The column that names the basket, if it does so alone and serves for nothing else."""
        if len(self.plan.basket) != 1 or self.is_by_day:
            return None
        (name,) = self.plan.basket
        uses = [*self._picks().values(), self.plan.columns, self.plan.scopes]
        uses += [tuple(each.columns) for each in (*self.conditions, *self.formulas.values())]
        return name if sum(name in names for names in uses) == 1 else None

    @property
    def context(self) -> list[str]:
        """The columns of the data, or derived from it, that are kept for each basket."""
        known = {*self.names, *self.formulas}
        return [name for name in self._picks().get("context", ()) if name in known]

    @property
    def item_details(self) -> list[str]:
        """The columns that give each line's item its name, its level or its category."""
        details = [*self._name_columns(), *self.levels.values(), self.per_line.get("category")]
        return list(dict.fromkeys(filter(None, details)))

    def name(
        self,
        entries: Entries,
        columns: Mapping[str, Column],
        job: Job,
        n_lines: Longs | None = None,
    ) -> Named:
        """Label the entries, given the `item_details`. Each may stand for several lines."""
        options, is_text = self.options, self.origin.is_text
        names = [columns[name] for name in self._name_columns()]
        if entries.short_labels is not None:
            names = [entries.items.holding(entries.short_labels)]
        own = [*self.plan.columns[:1], *self.per_line.values(), *self._name_columns()]
        own += self.levels.values()
        levels = {level: columns[name] for level, name in self.levels.items()}
        mixed = levels if len(options.level) > 1 else None
        naming = name_items(entries.items, names, options, is_text, own, job, mixed, n_lines)
        if is_text and self.layout == "long":
            refuse_rounded_codes(naming.codes, Message("Leave them out with ", use(exclude="*E+*")))
        if mixed or not levels:
            return Named(naming, naming)
        return Named(naming, name_levels(naming, levels.popitem()[1], options, is_text, job))

    def audit(
        self, counted: Audit, naming: Naming, notes: Sequence[str], customers: str | None = None
    ) -> Audit:
        """Add what was picked to the counts of the rows. `notes` go before all the others."""
        # The columns of a source that lists each customer's visits are not the user's own.
        is_listed = self.origin.lists_customers
        plan, picks = self.plan, {} if is_listed else self._picks()
        picks |= {"catalogue": naming.listing.picks} if naming.listing else {}
        picks |= {"customers": (customers,)} if customers else {}
        unused = sorted(
            set(self.names) - {*self._used(), *(plan.pool.columns if plan.pool else ())}
        )
        notes = [*notes, *naming.notes, *self.visits.notes, *counted.notes]
        return replace(
            counted,
            source=self.origin.name,
            layout="histories" if is_listed else self.layout,
            separator=self.origin.separator if len(self.names) > 1 else None,
            columns=picks,
            picked=tuple(n for n in _MAY_BE_PICKED if n in picks and not getattr(self.asked, n)),
            left_out={
                name: reason
                for name, reason in {**plan.left_out, **counted.left_out}.items()
                if name not in self.visits.names
            },
            unused=tuple(unused),
            spellings=naming.spellings,
            notes=(*notes, *self._suggest_weights(unused)),
        )

    def _name_columns(self) -> list[str]:
        """Return the columns of the data that name the item codes."""
        picked = [self.plan.name] if self.plan.name and self.options.catalog is None else []
        given = [name for name in self.options.name or picked if name in self.names]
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

    def _used(self) -> list[str]:
        """Return the columns of the source that play a part, apart from those that are pooled."""
        plan, formulas = self.plan, (*self.conditions, *self.formulas.values())
        picked = [
            n for role, names in self._picks().items() if role not in plan.shown for n in names
        ]
        tested = [name for formula in formulas for name in formula.columns]
        known = set(self.names)
        return [name for name in dict.fromkeys([*plan.columns, *picked, *tested]) if name in known]

    def _suggest_weights(self, unused: list[str]) -> list[str]:
        said = "Column {!r} is not used. If it counts the baskets of a row, give "
        return [
            Message(said.format(name), use(weight=name), ".")
            for name in unused
            if self.layout != "long" and name.casefold() in ("weight", "count", "freq", "frequency")
        ]


def _first_plan(source: TableSource, layout: str, options: ReadOptions) -> Plan:
    check_options(layout, options)
    if not source.origin.layout:
        plan: Plan = LAYOUTS[layout].plan(source.sample, options, source.origin)
        return plan
    has_no_id = options.basket or source.origin.lists_customers
    row_id = None if has_no_id else find_id(source.sample.apart_from(options.roles))
    return Plan(entries=pooled_entries, basket=options.basket, id=row_id, keeps_empty=True)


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
