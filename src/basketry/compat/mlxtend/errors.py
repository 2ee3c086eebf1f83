"""Errors that are also of the class that mlxtend raises for the same mistake."""

from basketry.errors import BasketryError


class MissingSubsetError(BasketryError, KeyError):
    """The itemsets lack the support of one side of a rule."""

    # KeyError would show the message in quotes.
    __str__ = Exception.__str__


class MissingArgumentError(BasketryError, TypeError):
    """An option was given without another that it needs."""
