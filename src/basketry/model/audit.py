"""The account of how an input was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

#: What can become of a row or of an item in it, with the words for it.
FATES = {
    "kept": "kept",
    "returns": "returns (a quantity of 0 or less)",
    "without_item": "without an item",
    "without_basket": "without a basket",
    "blank": "blank",
    "headings": "titles or totals",
    "filtered": "left out by the condition",
    "weightless": "with a weight of 0",
    "excluded": "excluded",
    "repeats": "repeats within a basket",
}
_LAYOUT_WORDS = {
    "long": "order lines",
    "lines": "a basket a line",
    "lists": "a list in each cell",
    "onehot": "a one-hot table",
    "table": "a table of attributes",
}
_SEPARATOR_WORDS = {",": "comma", "\t": "tab", ";": "semicolon", "|": "bar", " ": "space"}


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit:
    """What was picked, and what became of every input row."""

    #: The file's name, or the kind of object. Empty if the baskets were not read from anything.
    source: str = ""
    layout: str = "lists"
    separator: str | None = None
    #: The columns that were used, by their role: "basket", "item", "quantity" and so on.
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: The columns that gave no items, each with the reason.
    left_out: Mapping[str, str] = field(default_factory=dict)
    #: The columns that played no part.
    unused: tuple[str, ...] = ()
    #: How many input rows met each of `FATES`. They add up to `n_rows`.
    rows: Mapping[str, int] = field(default_factory=dict)
    #: The same for single items, in the layouts where a row holds several.
    entries: Mapping[str, int] = field(default_factory=dict)
    #: Each spelling that was merged into another, with the one that is shown.
    spellings: Mapping[str, str] = field(default_factory=dict)
    #: Each `context` column whose value differs within some baskets, with their number.
    varying: Mapping[str, int] = field(default_factory=dict)
    #: Whatever else the user should know about how the input was taken.
    notes: tuple[str, ...] = ()

    @property
    def n_rows(self) -> int:
        """The number of input rows, the header apart."""
        return sum(self.rows.values())

    @property
    def kept(self) -> int:
        """The number of input rows that are in the baskets."""
        return self.rows.get("kept", 0)

    @property
    def returns(self) -> int:
        """The number of lines or cells with a quantity of 0 or less."""
        return self._count("returns")

    @property
    def blanks(self) -> int:
        """The number of rows that are blank, or lack their item or their basket."""
        return sum(self.rows.get(fate, 0) for fate in ("blank", "without_item", "without_basket"))

    @property
    def repeats(self) -> int:
        """The number of times that an item was already in its basket."""
        return self._count("repeats")

    @property
    def excluded(self) -> int:
        """The number of times that an item was left out by `exclude`."""
        return self._count("excluded")

    @property
    def statement(self) -> str:
        """One line that says what was read and what was picked.

        >>> picks = {"item": ("sku",)}
        >>> Audit(source="a.csv", layout="long", separator=";", columns=picks).statement
        'Read a.csv as order lines (item: sku; semicolon-separated).'
        """
        if not self.source:
            return ""
        picks = [f"{role}: {' + '.join(names)}" for role, names in self.columns.items()]
        if self.separator:
            picks.append(f"{_SEPARATOR_WORDS.get(self.separator, repr(self.separator))}-separated")
        if self.left_out:
            names = list(self.left_out)
            more = f" and {len(names) - 8} more" if len(names) > 8 else ""
            picks.append(f"left out: {', '.join(names[:8])}{more}")
        details = f" ({'; '.join(picks)})" if picks else ""
        return f"Read {self.source} as {_LAYOUT_WORDS[self.layout]}{details}."

    def describe_varying(self, column: str) -> tuple[str, ...]:
        """Return the note for a `context` column that differs within baskets, if it does."""
        if column not in self.varying:
            return ()
        return (
            f"{column} varies within {self.varying[column]:,} baskets, which get its least value.",
        )

    def lines(self) -> list[str]:
        """Tell the whole account, without the notes."""
        lines = [self.statement] if self.source else ["These baskets were not read from an input."]
        for unit, fates in (("rows", self.rows), ("items in those rows", self.entries)):
            if counted := [f"{n:,} {FATES[fate]}" for fate, n in fates.items() if n]:
                lines.append(f"{sum(fates.values()):,} {unit}: {', '.join(counted)}.")
        if self.spellings:
            example = "{!r} into {!r}".format(*next(iter(self.spellings.items())))
            lines.append(f"Spellings merged: {len(self.spellings):,}, such as {example}.")
        lines += [f"Left out {name}: {reason}." for name, reason in self.left_out.items()]
        return lines

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), *self.notes])

    def _count(self, fate: str) -> int:
        return self.entries.get(fate) or self.rows.get(fate, 0)
