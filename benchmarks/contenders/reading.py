"""Reading alone. The answer is the number of entries, as Polars' table is not baskets."""

from contextlib import ExitStack, closing
from importlib import import_module
from pathlib import Path

import polars as pl

from benchmarks.contenders.loading import loader
from benchmarks.plan import DRIVERS, Answer, Data, Trial


def _query(path: Path) -> pl.DataFrame:
    with closing(import_module(DRIVERS[path.suffix]).connect(path)) as connection:
        return pl.read_database("select * from sales", connection)


# For each layout, Polars' own read and the entries in what it returns.
_READERS = {
    "long": (pl.read_csv, pl.len()),
    "database": (_query, pl.len()),
    "parquet": (pl.read_parquet, pl.len()),
    # Polars takes no ragged file, so its read of one is the lines, split.
    "lines": (
        lambda path: pl.scan_lines(path, name="items").select(pl.all().str.split(",")).collect(),
        pl.col("items").list.len().sum(),
    ),
    "lists": (pl.read_csv, pl.col("items").str.split(",").list.len().sum()),
    "jsonl": (pl.read_ndjson, pl.col("items").list.len().sum()),
    "onehot": (pl.read_csv, pl.sum_horizontal(pl.exclude("order")).sum()),
    "table": (pl.read_csv, pl.sum_horizontal(pl.all().count())),
}


def ours(data: Data, as_lists: bool = False) -> Trial:
    import basketry as bk

    source = loader(data)() if as_lists else data.path
    options = {} if as_lists else data.options
    return Trial(
        lambda: bk.read(source, **options, threads=pl.thread_pool_size()),
        lambda baskets: Answer(len(baskets), baskets.n_entries),
        warms_up=True,
    )


def layout(data: Data) -> Trial:
    """Open a file and tell its separator, header and layout, with no scan of its rows."""
    from basketry.options.reading import ReadOptions
    from basketry.reading.detection import find_layout
    from basketry.reading.sources.opening import open_source

    def run() -> str:
        with ExitStack() as stack:
            source = open_source(data.path, ReadOptions(), stack)
            return find_layout(source.sample, ReadOptions(), source.origin)

    return Trial(run, warms_up=True)


def polars(data: Data, layout: str) -> Trial:
    read, n_entries = _READERS[layout]
    return Trial(
        lambda: read(data.path), lambda table: Answer(digest=table.select(n_entries).item())
    )


def pyfim(data: Data) -> Trial:
    """Take the lists in and find nothing, as no item is in every basket."""
    import fim

    baskets = loader(data)()
    return Trial(lambda: fim.eclat(baskets, supp=100))
