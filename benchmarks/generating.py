"""Writing generated inputs."""

from pathlib import Path
from typing import Any

import polars as pl

import basketry as bk
from benchmarks.plan import Call
from benchmarks.worker import invoke


def save(recipe: Call, path: Path) -> None:
    """Write the file whole, or not at all."""
    partial = path.with_stem(f"{path.stem}.partial")
    invoke(Call(recipe.function, {"path": partial, **recipe.arguments}))
    partial.replace(path)


def orders(path: Path, columns: tuple[str, ...] = ("order", "product"), **shape: Any) -> None:
    bk.datasets.shop(**shape).lines.select(columns).write_csv(path)


def shop_lines(path: Path, **shape: Any) -> None:
    lines = bk.datasets.shop(**shape).lines
    item = pl.col("product").to_physical().cast(pl.String).str.join(" ")
    _write_text(lines.group_by("order", maintain_order=True).agg(item).select("product"), path)


def table_lines(path: Path, **shape: Any) -> None:
    table = bk.datasets.attribute_table(**shape)
    items = (f"{number}" + pl.col(name) for number, name in enumerate(table.columns))
    _write_text(table.select(pl.concat_str(items, separator=" ")), path)


def _write_text(lines: pl.DataFrame, path: Path) -> None:
    lines.write_csv(path, include_header=False, quote_style="never")
