"""The ways in which an input could be read, with the strength of the evidence for each."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

from basketry.errors import AmbiguousInputError

_CONTENTS = {
    "long": "order lines",
    "lines": "a basket on each line",
    "lists": "a list of items in each row",
    "onehot": "a column for each item",
    "table": "a table of attributes",
}


class Strength(IntEnum):
    """How much speaks for a layout. A lead of one point is too little to settle the choice."""

    #: Nothing speaks for it, but it is listed if there is a question.
    POSSIBLE = 0
    #: It fits, and is taken unless something speaks for another layout.
    USUAL = 2
    #: The rows give a sign of it that other data could give by chance.
    HINTED = 3
    #: The rows have its pattern.
    SHOWN = 4
    #: The header names its columns, or the rows leave little room for another layout.
    STRONG = 6
    #: The header and the rows agree on it.
    CERTAIN = 8


class Offer(NamedTuple):
    """One way to read an input."""

    layout: str
    strength: Strength
    #: The options that a user gives, beside the layout, to choose it.
    options: Mapping[str, object] = {}
    #: What the input then holds, if the layout alone does not say it.
    contents: str = ""

    def as_choice(self) -> dict[str, object]:
        """Return all the options that choose it."""
        return {"layout": self.layout, **self.options}


def ask_which(fact: str, offers: Sequence[Offer], **options: object) -> AmbiguousInputError:
    """Return the question that follows a `fact` and lists `offers`, each with these `options`."""
    contents = dict.fromkeys(offer.contents or _CONTENTS[offer.layout] for offer in offers)
    return AmbiguousInputError(
        f"{fact} It may hold {', or '.join(contents)}.",
        [offer.as_choice() | options for offer in offers],
    )
