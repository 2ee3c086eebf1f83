"""Reading each layout, at one size and at ten times that size."""

from dataclasses import replace

from benchmarks.inputs import ORDER_COLUMNS, Case, generated, orders, shop_lines
from benchmarks.plan import Data, Job, Table, contender
from benchmarks.suites.mining import BARE, rule_job, with_floor

_SIZES = (100_000, 1_000_000)
_SHOP = {"n_products": 5_000, "seed": 2}


def _files(n_baskets: int) -> list[tuple[Data, str]]:
    """Return each file, with the name of Polars' way to read it."""

    def shop(title: str, name: str, suffix: str, read: object = None, **shape: int) -> Data:
        return generated(
            title, "layout", suffix, read, name=name, n_baskets=n_baskets, **_SHOP | shape
        )

    return [
        (orders("Order lines", n_baskets, **_SHOP), "long"),
        (shop("Order lines, shuffled", "shuffled", ".csv", ORDER_COLUMNS), "long"),
        (shop("Order lines, gzip", "gzip", ".csv.gz", ORDER_COLUMNS), "long"),
        (shop("Order lines, Parquet", "parquet", ".parquet", ORDER_COLUMNS), "parquet"),
        (shop("A basket a line", "lines", ".csv"), "lines"),
        (shop("A list in a cell", "lists", ".csv"), "lists"),
        (shop("Lists, JSON Lines", "jsonl", ".jsonl"), "jsonl"),
        (shop("One-hot, 100 items", "onehot", ".csv", n_products=100), "onehot"),
        (generated("Attribute table", "table", ".csv", n_rows=n_baskets, n_columns=12), "table"),
    ]


def reading() -> list[Table]:
    files = [
        Job(
            f"{data.name}, {size:,} baskets",
            contender("basketry", "reading.ours", data=data),
            [contender("Polars", "reading.polars", data=data, layout=layout)],
        )
        for size in _SIZES
        for data, layout in _files(size)
    ]
    lists = [
        Job(
            data.name,
            contender("basketry", "reading.ours", data=data, as_lists=True),
            [contender("pyfim", "reading.pyfim", "fim", data=data)],
        )
        for data in (shop_lines(f"{size:,} baskets", size, **_SHOP) for size in _SIZES)
    ]
    databases = [
        Job(
            data.name,
            contender("basketry", "reading.ours", data=data),
            [contender("Polars", "reading.polars", data=data, layout="database")],
        )
        for name, suffix in [("SQLite", ".sqlite"), ("DuckDB", ".duckdb")]
        for data in [generated(name, "database", suffix, n_baskets=200_000, **_SHOP)]
    ]
    layouts = [
        Job(data.name, contender("basketry", "reading.layout", data=data))
        for data, layout in _files(_SIZES[0])
        if layout != "jsonl"
    ]
    return [
        Table("Telling the layout", layouts, max_seconds=0.003, threads=(2,)),
        Table("Reading a database", databases, each=1 / 1.5, threads=(2,)),
        Table("Reading a file", files, each=0.5, threads=(2,)),
        Table("Reading lists of lists", lists, each=1, threads=(2,)),
    ]


def large() -> list[Table]:
    data = orders("32 million order lines", 3_000_000, n_products=25_000, mean_size=11, seed=3)
    jobs = [with_floor(rule_job(Case(data, count, 0.1), **BARE)) for count in (300, 60)]
    # A run of pyfim takes most of a minute, much of it to take the data in, so only Eclat gets one.
    jobs = [replace(job, rivals=job.rivals[:1], timeout=120) for job in jobs]
    return [Table("A large order file to rules", jobs, each=10, max_megabytes=2_000)]
