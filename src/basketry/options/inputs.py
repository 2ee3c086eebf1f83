"""The types of what a call can be given."""

import os
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from polars import Expr, LazyFrame

    from basketry.model.baskets import Baskets
    from basketry.model.results import Pairs, Rules
else:
    # These are only shown in signatures. Stand-ins with the same names keep the help from loading
    # Polars.
    Expr, LazyFrame, Baskets, Pairs, Rules = (
        type(name, (), {}) for name in ("Expr", "LazyFrame", "Baskets", "Pairs", "Rules")
    )


class ArrowStream(Protocol):
    """A table of any library that can hand its columns over as Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


#: An item's label: text, or a whole number.
Label = str | int
FilePath = str | os.PathLike[str]
#: A condition or a formula: SQL, or a Polars expression.
Expression = str | Expr
#: What `read` takes: files, a stream, a DataFrame, a matrix, or lists of items.
Data = FilePath | IO[Any] | Iterable[Any] | ArrowStream | LazyFrame
#: Baskets, or anything that `read` takes without options.
BasketsLike = Baskets | Data
#: Rules or pairs, or the file that `write` saved them in.
RulesLike = Rules | Pairs | FilePath
