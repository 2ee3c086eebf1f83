"""Where the data behind a result came from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from basketry.errors import BasketryError
from basketry.kernels.arrays import Ints, Longs
from basketry.messages import COLUMN, FILE, Message, mention, one_of, use
from basketry.model.audit import Audit
from basketry.model.categories import Levels, number_categories
from basketry.model.labels import Labels


@dataclass(frozen=True, eq=False, kw_only=True)
class Provenance:
    """What a result remembers of its baskets. A saved result keeps all of it except `paths`."""

    n_baskets: int
    #: Every item, commonest first, with the baskets that hold it and its category if known.
    labels: Labels
    item_counts: Longs
    #: How many more items there were. Saved rules leave out most of a very large catalogue.
    n_unlisted: int = 0
    categories: pl.Series | None = None
    #: Which items are categories of others, if several levels were read together.
    levels: Levels | None = None
    audit: Audit = field(default_factory=Audit)
    #: The files that were read. No result is written over them.
    paths: tuple[Path, ...] = ()

    @property
    def n_items(self) -> int:
        """The number of distinct items in the baskets."""
        return len(self.labels) + self.n_unlisted

    @cached_property
    def items(self) -> pl.DataFrame:
        """A row for each `item` with its `count`, and its `code` and `category` where known."""
        known = {"code": self.labels.codes, "category": self.categories}
        columns = {name: values for name, values in known.items() if values is not None}
        return pl.DataFrame({"item": self.labels.names, "count": self.item_counts, **columns})

    @cached_property
    def category_ids(self) -> Ints | None:
        """A number for each item's category. An item with none has a number of its own."""
        return None if self.categories is None else number_categories(self.categories)

    def require_categories(self) -> Ints:
        """Return `category_ids`, or refuse to keep links across categories that are not known."""
        if self.category_ids is None:
            raise BasketryError(
                Message(
                    mention(across="category"), " needs categories, and these items have none."
                ),
                *("Give ", one_of([use(category=COLUMN), use(catalog=FILE)]), "."),
            )
        return self.category_ids

    def also_from(self, other: "Provenance") -> "Provenance":
        """Return the same record, with the files of `other` protected too."""
        return replace(self, paths=self.paths + other.paths)
