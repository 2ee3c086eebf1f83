"""How an input was read, in words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from basketry.host.forks import require_polars_threads
from basketry.messages import Message, use
from basketry.wording.grid import Grid, html_block
from basketry.wording.text import Terms, and_more, escape_controls, format_count, in_quotes

if TYPE_CHECKING:
    from basketry.model.audit import Audit
    from basketry.model.baskets import Baskets

#: What can become of a row or of an item in it, with the words for it.
FATES = {
    "kept": "kept",
    "returns": "returns (a quantity of 0 or less)",
    "without_item": "without an item",
    "without_basket": "without a basket",
    "without_customer": "without a customer",
    "without_time": "without a time",
    "blank": "blank",
    "headings": "titles or totals",
    "filtered": "left out by the condition",
    "weightless": "with a weight of 0",
    "excluded": "excluded",
    "repeats": "repeats within a basket",
}
#: The context of a basket whose lines disagree on it.
MIXED = "(mixed)"
_LAYOUTS = {
    "long": "order lines",
    "lines": "a basket a line",
    "lists": "a list in each cell",
    "histories": "a list of visits for each customer",
    "onehot": "a one-hot table",
    "table": "a table of attributes",
}
_SEPARATORS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar", " ": "space"}
_ITEMS_SHOWN = 5


def state_reading(audit: "Audit") -> str:
    """Say in one line what was read and what was picked."""
    if not audit.source:
        return ""
    picks = [f"{role}: {' + '.join(names)}" for role, names in audit.columns.items()]
    if audit.separator:
        picks.append(f"{_SEPARATORS.get(audit.separator, repr(audit.separator))}-separated")
    if audit.left_out:
        names = list(audit.left_out)
        picks.append(f"left out: {', '.join(names[:8])}{and_more(len(names) - 8)}")
    details = f" ({'; '.join(picks)})" if picks else ""
    return f"Read {audit.source} as {_LAYOUTS[audit.layout]}{details}."


def describe_audit(audit: "Audit") -> list[str]:
    """Return the lines of the audit, without its notes."""
    lines = [audit.statement or "These baskets were not read from an input."]
    for unit, fates in (("rows", audit.rows), ("items in those rows", audit.entries)):
        if counted := [f"{n:,} {FATES[fate]}" for fate, n in fates.items() if n]:
            lines.append(f"{sum(fates.values()):,} {unit}: {', '.join(counted)}.")
    if audit.anonymous:
        lines.append(f"Baskets without a customer: {audit.anonymous:,}.")
    if audit.spellings:
        example = "{!r} into {!r}".format(*next(iter(audit.spellings.items())))
        lines.append(f"Spellings merged: {len(audit.spellings):,}, such as {example}.")
    return lines + [f"Left out {name}: {reason}." for name, reason in audit.left_out.items()]


def describe_varying(audit: "Audit", column: str) -> tuple[str, ...]:
    """Return the note for a `context` column that differs within baskets, if it does."""
    if column not in audit.varying:
        return ()
    return (f"{column} varies within {audit.varying[column]:,} baskets, which are put in {MIXED}.",)


def describe_missing(audit: "Audit", outcomes: Iterable[str]) -> tuple[str, ...]:
    """Return a note for each column of `outcomes`, such as "income=high", that some rows lack."""
    outcomes = list(outcomes)
    return tuple(
        Message(
            f"{n_rows:,} rows have no {column}, which lowers the confidence of every rule that "
            "leads to one. To leave them out, give ",
            use(where=f"{in_quotes(column)} is not null"),
            ".",
        )
        for column, n_rows in audit.missing.items()
        if any(outcome.startswith(f"{column}=") for outcome in outcomes)
    )


def describe_size(baskets: "Baskets") -> str:
    """Give the numbers of baskets, items and entries."""
    entries = f"{baskets.n_entries:,} {'entry' if baskets.n_entries == 1 else 'entries'}"
    items = format_count(len(baskets.labels), "item")
    return f"{Terms(baskets.is_table).count(len(baskets))}, {items}, {entries}"


def show_baskets(baskets: "Baskets") -> str:
    """Sum baskets up in a few lines."""
    require_polars_threads()
    leaders = baskets.provenance.items.head(_ITEMS_SHOWN).select("item", "count").iter_rows()
    commonest = ", ".join(f"{item} ({count:,})" for item, count in leaders)
    lines = [
        describe_size(baskets),
        baskets.audit.statement,
        commonest and f"Commonest: {commonest}",
    ]
    return "\n".join(map(escape_controls, filter(None, lines)))


def show_baskets_as_html(baskets: "Baskets") -> str:
    """Sum baskets up for a notebook."""
    require_polars_threads()
    leaders = baskets.provenance.items.head(_ITEMS_SHOWN).select("item", "count")
    grid = Grid.of(leaders.with_columns(support=leaders["count"] / len(baskets)))
    return html_block(describe_size(baskets), baskets.audit.statement, grid)
