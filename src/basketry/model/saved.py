"""Results as Parquet files that remember how they were made."""

import base64
import io
import os
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from basketry.errors import BasketryError
from basketry.host.forks import require_polars_threads
from basketry.kernels.arrays import Flags
from basketry.model import sealed
from basketry.model.audit import Audit
from basketry.model.categories import Levels
from basketry.model.entries import entries_of
from basketry.model.labels import Labels
from basketry.model.provenance import Provenance
from basketry.model.results import Judged, Pairs, Result, Rules
from basketry.model.settings import Settings
from basketry.options.inputs import FilePath

# A larger catalogue is cut to its best-sellers and the items that the table names.
_WHOLE_CATALOGUE, _BEST_SELLERS = 100_000, 10_000
_ITEM_COLUMNS = ("antecedent", "consequent", "a", "b")
# In a file's record of its Enum columns, this means that the values are the file's list of items.
_ITEMS = "items"
_COUNTS = {"count", "antecedent_count", "consequent_count"}
_RULE_COLUMNS = {"antecedent", "consequent", *_COUNTS, "support", "confidence", "baseline", "lift"}
_READABLE: dict[str, tuple[type[Rules | Pairs], set[str]]] = {
    "rules": (Rules, _RULE_COLUMNS),
    "pairs": (Pairs, {"a", "b", "count", "lift"}),
}


def to_parquet(result: Result) -> bytearray:
    """Return the file for any result."""
    facts = {
        "holds": type(result).__name__.lower(),
        "settings": asdict(result.settings),
        "notes": result.notes,
        "funnel": dict(result.funnel) if isinstance(result, Judged) else {},
    }
    if not isinstance(result, Rules | Pairs):
        return sealed.seal(result.table, facts | _origin(result.provenance))
    return pack(result.table, facts, result.provenance, _items_to_keep(result))


def pack(
    table: pl.DataFrame,
    facts: Mapping[str, Any],
    provenance: Provenance,
    is_listed: Flags | None = None,
) -> bytearray:
    """Return a file that `unpack` reads. It lists the items that are flagged, or else all."""
    leaves = {name: sealed.leaf_of(dtype) for name, dtype in table.schema.items()}
    enums = {
        name: _ITEMS if leaf == provenance.labels.dtype else leaf.categories.to_list()
        for name, leaf in leaves.items()
        if isinstance(leaf, pl.Enum)
    }
    items, levels = provenance.items, provenance.levels
    if is_listed is not None:
        items = items.filter(is_listed)
        new_ids = np.where(is_listed, np.cumsum(is_listed) - 1, items.height).astype(np.uint32)
        levels = levels and levels.renumbered(new_ids, items.height)
    more: dict[str, Any] = {"enums": enums}
    if levels is not None:
        items = items.with_columns(is_added=levels.is_added)
        more["overlaps"] = _to_text(pl.DataFrame({"key": levels.overlaps}))
    return sealed.seal(table, {**facts, **_origin(provenance), **more, "items": _to_text(items)})


def unpack(
    path: FilePath, holding: str, *others: str
) -> tuple[pl.DataFrame, dict[str, Any], Provenance]:
    """Return a file's table, facts and provenance. It must hold one of the kinds named."""
    if not isinstance(path, str | os.PathLike):
        raise BasketryError(f"path must be the name of a file, got {type(path).__name__}.")
    table, facts = sealed.unseal(path)
    if facts.get("holds") not in (holding, *others) or not facts.keys() & {"items", "item_counts"}:
        raise BasketryError(
            f"{str(path)!r} holds {facts.get('holds')!r}, not "
            f"{' or '.join([holding, *others])} with their items.",
            sealed.HOW_TO_SAVE,
        )
    try:
        provenance = _provenance(facts, Path(path).expanduser().resolve())
        dtypes = {
            name: sealed.with_leaf(
                table.schema[name], provenance.labels.dtype if kinds == _ITEMS else pl.Enum(kinds)
            )
            for name, kinds in facts.get("enums", {}).items()
        }
        return table.lazy().cast(pl.Schema(dtypes)).collect(), facts, provenance
    except sealed.DAMAGE as error:
        raise sealed.foreign(path) from error


def is_saved(source: object) -> bool:
    """Say whether `source` names a Parquet file that `write` made, as opposed to one of sales."""
    if not isinstance(source, str | os.PathLike) or not str(source).lower().endswith(".parquet"):
        return False
    return sealed.is_ours(Path(source).expanduser())


def holds(source: object) -> str | None:
    """Return what a saved file says that it holds, or None for anything else."""
    return sealed.peek(Path(str(source)).expanduser()).get("holds") if is_saved(source) else None


def settings_of(facts: Mapping[str, Any]) -> Settings:
    """Return the settings among the facts of a file."""
    return Settings(**_with_tuples(facts["settings"]))


def as_rules(rules: object, *, both_ways: bool = False) -> Rules:
    """Return the rules that a call was given, or the rules in a file.

    A pair counts as the rule from `a` to `b`, or with `both_ways` as that and its mirror image.
    """
    require_polars_threads()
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
    table, facts, provenance = unpack(path, *_READABLE)
    result_class, columns = _READABLE[facts["holds"]]
    if not columns.issubset(table.columns):
        raise sealed.foreign(path)
    try:
        return result_class(
            table=table,
            settings=settings_of(facts),
            provenance=provenance,
            notes=tuple(facts["notes"]),
            funnel=facts["funnel"],
        )
    except sealed.DAMAGE as error:
        raise sealed.foreign(path) from error


def _origin(provenance: Provenance) -> dict[str, Any]:
    return {
        "n_baskets": provenance.n_baskets,
        "n_items": provenance.n_items,
        "audit": asdict(provenance.audit),
    }


def _items_to_keep(result: Rules | Pairs) -> Flags | None:
    """Flag the items that a file lists, or return None if it lists them all."""
    items, table = result.provenance.items, result.table
    if items.height <= _WHOLE_CATALOGUE:
        return None
    sides = [table[name] for name in _ITEM_COLUMNS if name in table.columns]
    named = pl.concat([entries_of(side).unique() for side in sides])
    is_named = items["item"].is_in(named.cast(items["item"].dtype).implode())
    return np.asarray(is_named.to_numpy() | (np.arange(items.height) < _BEST_SELLERS))


def _to_text(table: pl.DataFrame) -> str:
    """Encode a table as text, which a file's metadata can hold."""
    buffer = io.BytesIO()
    table.write_parquet(buffer, statistics=False)
    return base64.b64encode(buffer.getbuffer()).decode()


def _from_text(text: str) -> pl.DataFrame:
    return pl.read_parquet(base64.b64decode(text))


def _provenance(facts: dict[str, Any], path: Path) -> Provenance:
    is_first_format, levels = facts["format"] == 1, None
    items = pl.DataFrame(facts["item_counts"]) if is_first_format else _from_text(facts["items"])
    if "overlaps" in facts:
        levels = Levels(
            items["is_added"].to_numpy(), _from_text(facts["overlaps"])["key"].to_numpy()
        )
    return Provenance(
        n_baskets=facts["n_baskets"],
        labels=Labels(items["item"], items.get_column("code", default=None)),
        item_counts=items["count"].to_numpy(writable=True),
        n_unlisted=facts["n_items"] - items.height,
        categories=items.get_column("category", default=None),
        levels=levels,
        audit=Audit(**_with_tuples(facts.get("audit", {}))),
        paths=(path,),
    )


def _with_tuples(value: Any) -> Any:
    """Turn JSON's lists back into the tuples that they were."""
    if isinstance(value, dict):
        return {name: _with_tuples(each) for name, each in value.items()}
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
