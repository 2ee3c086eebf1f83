"""Keeping the ids of customers out of everything that is shown or saved."""

import re
from dataclasses import replace

from basketry.model.audit import Audit
from basketry.model.baskets import Baskets
from basketry.reading.vocabulary import visit_rank

#: The name of a column in SQL: in double quotes, in backticks, or bare.
_COLUMN = re.compile(r'"([^"]+)"|`([^`]+)`|(\w+)')


def names_customers(column: str, audit: Audit) -> bool:
    """Say whether a column was read as the customer, or is named as such a column would be."""
    return column in audit.columns.get("customer", ()) or visit_rank("customer", column) is not None


def ids_name_customers(audit: Audit) -> bool:
    """Say whether the id of a basket is, or includes, the id of its customer."""
    columns = (*audit.columns.get("basket", ()), *audit.columns.get("id", ()))
    return any(names_customers(column, audit) for column in columns)


def without_customer_ids(baskets: Baskets) -> Baskets:
    """Return the baskets without their ids, if those would identify customers."""
    return replace(baskets, ids=None) if ids_name_customers(baskets.audit) else baskets


def mentions_customers(sql: str, audit: Audit) -> bool:
    """Say whether a condition or a formula uses a column of customers, and so may quote an id.

    >>> mentions_customers('"Customer ID" != 7', Audit()), mentions_customers("price > 7", Audit())
    (True, False)
    """
    is_read = any(each.casefold() in sql.casefold() for each in audit.columns.get("customer", ()))
    return is_read or any(names_customers("".join(each), audit) for each in _COLUMN.findall(sql))
