"""Loading the optional database drivers."""

from importlib import import_module
from typing import Any

from basketry.errors import BasketryError

#: The comment on each table that we write, by which a reader knows that it holds no sales.
RESULT_COMMENT = "A result of basketry"


def import_driver(module: str) -> Any:
    """Import a driver that comes with the `databases` extra."""
    try:
        import_module("pyarrow")
        return import_module(module)
    except ImportError as error:
        raise BasketryError(
            f"This database needs the package {error.name}, which is not installed.",
            "Install the drivers with: pip install 'basketry[databases]'",
        ) from None
