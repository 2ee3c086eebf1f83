"""Writing generated inputs."""

import gzip
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

import basketry as bk
from benchmarks.plan import DRIVERS, Call
from benchmarks.worker import invoke


def save(recipe: Call, path: Path) -> None:
    """Write the file whole, or not at all."""
    partial = path.with_stem(f"{path.stem}.partial")
    invoke(Call(recipe.function, {"path": partial, **recipe.arguments}))
    partial.replace(path)


def unpacked(path: Path, source: Path) -> None:
    path.write_bytes(gzip.decompress(source.read_bytes()))


def orders(path: Path, bare: bool = True, **shape: Any) -> None:
    bk.datasets.shop(**shape).lines.select(["order", "product"] if bare else pl.all()).write_csv(
        path
    )


def shop_lines(path: Path, **shape: Any) -> None:
    lines = bk.datasets.shop(**shape).lines
    item = pl.col("product").to_physical().cast(pl.String).str.join(" ")
    _write_text(lines.group_by("order", maintain_order=True).agg(item).select("product"), path)


def table_lines(path: Path, **shape: Any) -> None:
    table = bk.datasets.attribute_table(**shape)
    items = (f"{number}" + pl.col(name) for number, name in enumerate(table.columns))
    _write_text(table.select(pl.concat_str(items, separator=" ")), path)


def layout(path: Path, name: str, **shape: Any) -> None:
    """Write a shop in one of the ways that `bk.read` takes."""
    lines = bk.datasets.shop(**shape).lines.select("order", "product")
    names = pl.col("product").cast(pl.String)
    lists = lines.group_by("order", maintain_order=True).agg(items=names)
    if name == "shuffled":
        lines.sample(fraction=1, shuffle=True, seed=0).write_csv(path)
    elif name == "gzip":
        lines.write_csv(path, compression="gzip")
    elif name == "parquet":
        lines.with_columns(names).write_parquet(path)
    elif name == "lines":
        _write_text(lists.select(pl.col("items").list.join(",")), path)
    elif name == "lists":
        lists.with_columns(pl.col("items").list.join(",")).write_csv(path)
    elif name == "jsonl":
        lists.write_ndjson(path)
    else:
        flags = lines.with_columns(names, bought=pl.lit(1, pl.Int8))
        flags.pivot("product", index="order", values="bought").fill_null(0).write_csv(path)


def database(path: Path, **shape: Any) -> None:
    lines = bk.datasets.shop(**shape).lines.select("order", pl.col("product").cast(pl.String))
    path.unlink(missing_ok=True)
    with closing(import_module(DRIVERS[path.suffix]).connect(path)) as connection:
        connection.execute('create table sales ("order" bigint, product text)')
        if path.suffix == ".duckdb":
            connection.register("lines", lines).execute("insert into sales select * from lines")
        else:
            connection.executemany("insert into sales values (?, ?)", lines.rows())
        connection.commit()


def table(path: Path, **shape: Any) -> None:
    bk.datasets.attribute_table(**shape).write_csv(path)


def saved_rules(path: Path, min_count: int, **shape: Any) -> None:
    baskets = bk.read(bk.datasets.shop(**shape).lines, basket="order", item="product")
    bk.write(bk.mine_rules(baskets, min_count=min_count), path)


def _write_text(lines: pl.DataFrame, path: Path) -> None:
    lines.write_csv(path, include_header=False, quote_style="never")
