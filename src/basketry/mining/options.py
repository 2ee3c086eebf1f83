"""Checking the options of a search, once, before any work."""

import math
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from basketry.errors import BasketryError
from basketry.evidence.verdicts import check_alpha
from basketry.measures.catalogue import find_measure
from basketry.mining.guard import HIGHEST_MAX_RESULTS, Guard
from basketry.mining.money import VALUE
from basketry.mining.thresholds import count_for_support, lowest_default_count
from basketry.model.settings import ALGORITHMS, KINDS, Settings
from basketry.model.verdicts import VERDICTS


def check_search(
    *,
    min_support: float | None,
    min_count: int | None,
    min_size: int = 1,
    max_size: int | None = None,
    kind: str = "all",
    algorithm: str = "auto",
    top: int | None = None,
) -> Settings:
    """Return the settings of any search. `with_count` completes them once the data is read."""
    if min_support is not None and min_count is not None:
        raise BasketryError(
            f"Give one threshold, got min_support={min_support} and min_count={min_count}.",
            "The first is a fraction of the baskets and the second is a number of baskets.",
        )
    if isinstance(min_count, float) and 0 < min_count < 1:
        raise BasketryError(
            f"min_count must be a whole number of baskets, got {min_count}.",
            f"For a fraction of the baskets use min_support={min_count}.",
        )
    settings = Settings(
        min_count=optional_count("min_count", min_count) or 0,
        min_support=None if min_support is None else _support(min_support),
        threshold_chosen=min_support is None and min_count is None,
        min_size=optional_count("min_size", min_size) or 1,
        max_size=optional_count("max_size", max_size),
        kind=one_of("kind", kind, KINDS),
        algorithm=one_of("algorithm", algorithm, ALGORITHMS),
        top=optional_count("top", top),
    )
    if settings.min_size > (settings.max_size or math.inf):
        raise BasketryError(f"min_size={min_size} is above max_size={max_size}, so nothing fits.")
    return settings


def check_scoring(
    settings: Settings,
    *,
    min_confidence: float = 0,
    min_lift: float | None = None,
    verdict: str | Iterable[str] | None = None,
    sort: str | None = "evidence",
    evidence: bool = True,
    alpha: float = 0.05,
    measures: str | Iterable[str] | None = None,
) -> Settings:
    """Add the options that say which rules are kept, what they show and how they are ranked."""
    verdicts = tuple(one_of("verdict", name, VERDICTS) for name in as_list(verdict))
    if verdicts and not evidence:
        raise BasketryError("Rules have no verdict to filter by when evidence=False.")
    check_alpha(_number("alpha", alpha))
    if min_lift is not None and not 0 <= _number("min_lift", min_lift) < math.inf:
        raise BasketryError(
            f"min_lift must be 0 or more, got {min_lift}.", "A lift of 1 means no link at all."
        )
    return replace(
        settings,
        min_confidence=_confidence(min_confidence),
        min_lift=None if min_lift is None else _number("min_lift", min_lift),
        verdict=verdicts,
        sort=_sort(sort, evidence=evidence),
        evidence=bool(evidence),
        alpha=float(alpha),
        measures=tuple(dict.fromkeys(find_measure(name).name for name in as_list(measures))),
    )


def check_guard(max_results: int) -> Guard:
    """Return the guard for `max_results`."""
    return Guard(min(whole_number("max_results", max_results), HIGHEST_MAX_RESULTS))


def with_count(settings: Settings, *, n_baskets: int) -> Settings:
    """Fill in `min_count`. If it is to be chosen, this is the lowest that it may be."""
    if settings.min_support is not None:
        count = count_for_support(settings.min_support, n_baskets=n_baskets)
    else:
        count = settings.min_count or lowest_default_count(n_baskets)
    return replace(settings, min_count=count)


def as_list(value: Any) -> list[Any]:
    """Return an option that takes one value or several as a list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def one_of(option: str, value: object, choices: tuple[str, ...]) -> str:
    """Return the choice that `value` names, in any letter case."""
    spellings = {choice.replace("_", ""): choice for choice in choices}
    folded = str(value).lower().replace("-", "").replace("_", "")
    if folded not in spellings:
        raise BasketryError(f"{option} must be one of {', '.join(choices)}; got {value!r}.")
    return spellings[folded]


def whole_number(option: str, value: Any) -> int:
    """Return `value` if it is a whole number, 1 or more."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole or value < 1:
        raise BasketryError(f"{option} must be a whole number, 1 or more, got {value!r}.")
    return int(value)


def optional_count(option: str, value: Any) -> int | None:
    """Return `value` if it is None or a whole number, 1 or more."""
    return None if value is None else whole_number(option, value)


def _number(option: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise BasketryError(f"{option} must be a number, got {value!r}.")
    # Through its text, so that a 32-bit 0.07 is still 0.07.
    return float(value if hasattr(value, "denominator") else str(value))


def _support(value: Any) -> float:
    support = _number("min_support", value)
    if 0 < support <= 1:
        return support
    hint = "It is a fraction of the baskets. For a number of baskets use min_count, 1 or more."
    if 1 < support < math.inf:
        hint = f"For {support:g} baskets use min_count={math.ceil(support)}."
    if 1 < support <= 100:
        hint = f"For {support:g}% write {support / 100:g}; f{hint[1:]}"
    raise BasketryError(f"min_support must be above 0 and at most 1, got {support:g}.", hint)


def _confidence(value: Any) -> float:
    confidence = _number("min_confidence", value)
    if 0 <= confidence <= 1:
        return confidence
    hint = f"For {confidence:g}% write {confidence / 100:g}." if 1 < confidence <= 100 else ""
    raise BasketryError(f"min_confidence must be from 0 to 1, got {confidence:g}.", hint)


def _sort(sort: str | None, *, evidence: bool) -> str | None:
    name = str(sort).lower().replace("-", "_")
    if name == "adjusted_lift" and not evidence:
        raise BasketryError("Rules have no adjusted_lift to sort by when evidence=False.")
    if name in ("evidence", "adjusted_lift"):
        return name
    if name.replace(" ", "_") in ("value", "money", VALUE):
        return VALUE
    return None if name == "none" else find_measure(str(sort)).name
