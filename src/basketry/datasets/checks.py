"""Checks of the generators' options."""

import math

from basketry.errors import BasketryError


def require_range(least: float, most: float = math.inf, **options: float | None) -> None:
    """Refuse any of `options` that is given and lies outside the range."""
    allowed = f"{least} or more" if most == math.inf else f"from {least} to {most}"
    for name, value in options.items():
        if value is not None and not least <= value <= most:
            raise BasketryError(f"{name} must be {allowed}, got {value!r}.")
