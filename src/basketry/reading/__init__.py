"""Baskets from files and from Python objects."""

import gzip
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from basketry.jobs import Job, start_job
from basketry.kernels.arrays import offsets_of
from basketry.model.audit import Audit
from basketry.model.baskets import Baskets, build_baskets
from basketry.progress import Progress


def read(
    source: Any,
    *,
    threads: int | None = None,
    progress: Progress | bool | None = None,
    **options: Any,
) -> Baskets:
    """Read order lines (give `basket` and `item`), a basket a line, or lists."""
    with start_job(threads, progress) as job:
        return _read(source, job, **options)


def as_baskets(source: Any, job: Job) -> Baskets:
    """Return `source` if it is baskets already, or else read it with no options."""
    return source if isinstance(source, Baskets) else _read(source, job)


def _read(source: Any, job: Job, basket: Any = None, item: Any = None, **_: Any) -> Baskets:
    paths = (Path(source),) if isinstance(source, str | Path) else ()
    if item is not None:
        frame = pl.read_csv(source, infer_schema=False) if paths else pl.DataFrame(source)
        for name in {"Quantity", "quantity"} & set(frame.columns):
            frame = frame.filter(pl.col(name).cast(pl.Float64) > 0)
        lists = frame.group_by(basket, maintain_order=True).agg(item)[item]
    elif paths:
        data = paths[0].read_bytes()
        text = (gzip.decompress(data) if paths[0].suffix == ".gz" else data).decode()
        lists = pl.Series(text.splitlines()).str.split("," if "," in text else " ")
    else:
        lists = pl.Series([list(row) for row in source], strict=False)
    values = lists.explode(empty_as_null=False)
    if paths:
        values = values.str.strip_chars().replace("", None)
    offsets = offsets_of(lists.list.len().to_numpy())
    labels = values.unique().sort(nulls_last=True)
    codes = (values.rank("dense") - 1).fill_null(len(labels) - 1).to_numpy()
    audit = Audit(source=paths[0].name if paths else "data", layout="long" if item else "lines")
    return replace(build_baskets(offsets, codes, labels, job=job), paths=paths, audit=audit)
