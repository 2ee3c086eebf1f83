"""Rules, counted again on other baskets."""

from dataclasses import dataclass
from typing import Any, ClassVar

from basketry.model.results import Result
from basketry.wording.comparison import RecountView
from basketry.wording.results import View

OUTCOMES = ("held", "weaker", "failed", "unclear", "absent", "had_no_lift")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recount(Result):
    """The rules in their old order, with their new columns, their `old_` ones and an `outcome`."""

    view_class: ClassVar[type[View[Any]]] = RecountView

    #: The number of baskets that the rules were found in.
    n_old_baskets: int
