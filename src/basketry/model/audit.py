"""The account of how an input was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from basketry.wording.audit import describe_audit, state_reading


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit:
    """What was picked, and what became of every input row."""

    #: The file's name, or the kind of object. Empty if the baskets were not read from anything.
    source: str = ""
    layout: str = "lists"
    separator: str | None = None
    #: The columns that were used, by their role: "basket", "item", "quantity" and so on.
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: The roles among those whose column was picked from the data, and not named by the user.
    picked: tuple[str, ...] = ()
    #: The columns that gave no items, each with the reason.
    left_out: Mapping[str, str] = field(default_factory=dict)
    #: The columns that played no part.
    unused: tuple[str, ...] = ()
    #: How many input rows were kept, and how many were dropped for each reason.
    rows: Mapping[str, int] = field(default_factory=dict)
    #: The same for single items, in the layouts where a row holds several.
    entries: Mapping[str, int] = field(default_factory=dict)
    #: Each spelling that was merged into another, with the one that is shown.
    spellings: Mapping[str, str] = field(default_factory=dict)
    #: Each `context` column whose value differs within some baskets, with their number.
    varying: Mapping[str, int] = field(default_factory=dict)
    #: Each column of a table that some rows have no value for, with the number of those rows.
    missing: Mapping[str, int] = field(default_factory=dict)
    #: How many baskets have no customer, where there is a column of customers.
    anonymous: int = 0
    #: Whatever else the user should know about how the input was taken.
    notes: tuple[str, ...] = ()

    @property
    def is_table(self) -> bool:
        """Whether the items are the attributes of a table, where a basket's size means nothing."""
        return self.layout == "table"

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
        return state_reading(self)

    def __repr__(self) -> str:
        return "\n".join([*describe_audit(self), *self.notes])

    def _count(self, fate: str) -> int:
        return self.entries.get(fate) or self.rows.get(fate, 0)
