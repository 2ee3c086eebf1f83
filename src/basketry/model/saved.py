"""Results as Parquet files that remember how they were made."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.model.audit import Audit
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.model.results import Judged, Pairs, Result, Rules
from basketry.model.settings import Settings
from basketry.options.inputs import FilePath

FORMAT = 1
_KEY = "basketry"
_COUNTS = {"count", "antecedent_count", "consequent_count"}
_RULE_COLUMNS = {"antecedent", "consequent", *_COUNTS, "support", "confidence", "baseline", "lift"}
_READABLE: dict[str, tuple[type[Rules | Pairs], set[str]]] = {
    "rules": (Rules, _RULE_COLUMNS),
    "pairs": (Pairs, {"a", "b", "count", "lift"}),
}
_HOW_TO_SAVE = "Save rules with `basketry rules FILE -o rules.parquet`, or with `bk.write`."


def describe(result: Result) -> dict[str, str]:
    """Return the Parquet metadata that `read_rules` needs."""
    facts = {
        "format": FORMAT,
        "holds": type(result).__name__.lower(),
        "n_baskets": result.n_baskets,
        "n_items": result.n_items,
        "settings": asdict(result.settings),
        "notes": result.notes,
        "funnel": dict(result.funnel) if isinstance(result, Judged) else {},
        "audit": asdict(result.audit),
    }
    if isinstance(result, Judged):
        facts["item_counts"] = result.provenance.items.to_dict(as_series=False)
    return {_KEY: json.dumps(facts, default=_plain_number)}


def is_saved(source: object) -> bool:
    """Say whether `source` names a Parquet file that `write` made, as opposed to one of sales."""
    if not isinstance(source, str | os.PathLike) or not str(source).lower().endswith(".parquet"):
        return False
    try:
        with Path(source).expanduser().open("rb") as file:
            return _KEY in pl.read_parquet_metadata(file)
    except (OSError, pl.exceptions.PolarsError):
        return False


def as_rules(rules: object, *, both_ways: bool = False) -> Rules:
    """Return the rules that a call was given, or the rules in a file.

    A pair counts as the rule from `a` to `b`, or with `both_ways` as that and its mirror image.
    """
    found = read_rules(rules) if isinstance(rules, str | os.PathLike) else rules
    if not isinstance(found, Rules | Pairs):
        raise BasketryError(
            f"rules must be Rules, Pairs or a file of either, got {type(rules).__name__}.",
            "Pass what bk.mine_rules returns, not its table.",
        )
    return found.as_rules(both_ways=both_ways) if isinstance(found, Pairs) else found


def is_rules(source: object) -> bool:
    """Say whether `source` is rules or pairs, or a file of them, as opposed to sales."""
    return isinstance(source, Rules | Pairs) or is_saved(source)


def read_rules(path: FilePath) -> Rules | Pairs:
    """Read rules or pairs that `write` saved as Parquet. They equal those that were saved."""
    if not isinstance(path, str | os.PathLike):
        raise BasketryError(f"path must be the name of a file, got {type(path).__name__}.")
    source, name = Path(path).expanduser(), repr(str(path))
    foreign = BasketryError(f"{name} is not a file of saved rules, or is damaged.", _HOW_TO_SAVE)
    try:
        # An open file, because Polars would take a name for a pattern or a URL.
        with source.open("rb") as file:
            facts = json.loads(pl.read_parquet_metadata(file)[_KEY])
            _check_contents(facts, name)
            file.seek(0)
            table = pl.read_parquet(file)
        result_class, columns = _READABLE[facts["holds"]]
        if not columns.issubset(table.columns):
            raise foreign
        return result_class(
            table=table,
            settings=Settings(**_with_tuples(facts["settings"])),
            provenance=_provenance(facts, source.resolve()),
            notes=tuple(facts["notes"]),
            funnel=facts["funnel"],
        )
    except OSError as error:
        raise BasketryError(f"Cannot read {name}: {error.strerror or error}.") from error
    except (pl.exceptions.PolarsError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise foreign from error


def _provenance(facts: dict[str, Any], path: Path) -> Provenance:
    items = pl.DataFrame(facts["item_counts"])
    return Provenance(
        n_baskets=facts["n_baskets"],
        labels=Labels(items["item"], items.get_column("code", default=None)),
        item_counts=items["count"].to_numpy(writable=True),
        categories=items.get_column("category", default=None),
        audit=Audit(**_with_tuples(facts.get("audit", {}))),
        paths=(path,),
    )


def _with_tuples(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that they were."""
    if isinstance(value, dict):
        return {name: _with_tuples(each) for name, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value


def _check_contents(facts: dict[str, Any], name: str) -> None:
    if facts["format"] > FORMAT:
        raise BasketryError(
            f"{name} is in format {facts['format']}, and this basketry reads up to {FORMAT}.",
            "A newer version wrote it: upgrade basketry.",
        )
    if facts["holds"] not in _READABLE or "item_counts" not in facts:
        raise BasketryError(
            f"{name} holds {facts['holds']!r}, not rules or pairs with their items.", _HOW_TO_SAVE
        )


def _plain_number(number: Any) -> float:
    """Turn a NumPy, Decimal or Fraction option into a number that JSON can hold."""
    return int(number) if number == int(number) else float(number)
