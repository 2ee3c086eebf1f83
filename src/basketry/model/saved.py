"""Results as Parquet files that remember how they were made."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.model.results import Judged, Result, Rules
from basketry.model.settings import Settings

FORMAT = 1
_KEY = "basketry"
_COUNTS = {"count", "antecedent_count", "consequent_count"}
_COLUMNS = {"antecedent", "consequent", *_COUNTS, "support", "confidence", "baseline", "lift"}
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
    }
    if isinstance(result, Rules):
        facts["item_counts"] = result.item_counts.to_dict(as_series=False)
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


def as_rules(rules: object) -> Rules:
    """Return `rules` if they are rules already, or else read the file that they were saved in."""
    if isinstance(rules, str | os.PathLike):
        return read_rules(rules)
    if not isinstance(rules, Rules):
        raise BasketryError(
            f"rules must be Rules or a file of saved rules, got {type(rules).__name__}.",
            "Pass what bk.mine_rules returns, not its table.",
        )
    return rules


def is_rules(source: object) -> bool:
    """Say whether `source` is rules, or a file of them, as opposed to sales."""
    return isinstance(source, Rules) or is_saved(source)


def read_rules(path: str | os.PathLike[str]) -> Rules:
    """Read rules that `write` saved as Parquet. They equal the rules that were saved."""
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
        if not _COLUMNS.issubset(table.columns):
            raise foreign
        settings: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in facts["settings"].items()
        }
        return Rules(
            table=table,
            n_baskets=facts["n_baskets"],
            n_items=facts["n_items"],
            settings=Settings(**settings),
            notes=tuple(facts["notes"]),
            funnel=facts["funnel"],
            item_counts=pl.DataFrame(facts["item_counts"]),
            paths=(source.resolve(),),
        )
    except OSError as error:
        raise BasketryError(f"Cannot read {name}: {error.strerror or error}.") from error
    except (pl.exceptions.PolarsError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise foreign from error


def _check_contents(facts: dict[str, Any], name: str) -> None:
    if facts["format"] > FORMAT:
        raise BasketryError(
            f"{name} is in format {facts['format']}, and this basketry reads up to {FORMAT}.",
            "A newer version wrote it: upgrade basketry.",
        )
    if facts["holds"] != "rules":
        raise BasketryError(f"{name} holds {facts['holds']!r}, not rules.", _HOW_TO_SAVE)


def _plain_number(number: Any) -> float:
    """Turn a NumPy, Decimal or Fraction option into a number that JSON can hold."""
    return int(number) if number == int(number) else float(number)
