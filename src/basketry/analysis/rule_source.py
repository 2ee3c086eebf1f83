"""Rules from whatever a call was given: rules, a file of them, or sales to mine."""

from typing import Any

from basketry.errors import BasketryError
from basketry.mining.rules import mine_rules
from basketry.model.baskets import Baskets
from basketry.model.results import Rules
from basketry.model.saved import as_rules, is_rules


def rules_of(source: object, mining: dict[str, Any], **defaults: Any) -> Rules:
    """Return the rules that `source` is, or mine them with the user's options over `defaults`."""
    check_mining(mining, is_mined=is_rules(source))
    return as_rules(source) if is_rules(source) else mine_rules(source, **defaults | mining)


def check_mining(mining: dict[str, Any], *, is_mined: bool) -> None:
    """Refuse options that `mine_rules` lacks, and any at all if the rules are mined already."""
    known = mine_rules.__kwdefaults__ or {}
    for name, value in mining.items():
        if name not in known:
            raise BasketryError(
                f"There is no option {name!r}. Those of the search are {', '.join(known)}.",
                "Options for reading go to bk.read, whose result can be passed here.",
            )
        if is_mined:
            raise BasketryError(
                f"These rules are already mined, so {name}={value!r} does not apply.",
                "Give the sales in their place.",
            )


def check_mined_from(rules: Rules, baskets: Baskets) -> None:
    """Refuse baskets other than those that `rules` were found in."""
    counts = dict(zip(baskets.items, baskets.item_counts.tolist(), strict=True))
    if len(baskets) != rules.n_baskets or dict(rules.item_counts.iter_rows()) != counts:
        raise BasketryError(
            "These rules were mined from other baskets.",
            "To test them on these baskets, use bk.recount.",
        )
