"""Databases as a source: a SQLite or DuckDB file, a PostgreSQL URL, or an open connection."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError, cause_of
from basketry.messages import Placeholder, use
from basketry.model.databases import RESULT_COMMENT, import_driver
from basketry.options.urls import scrub_passwords, without_password
from basketry.reading.sources.arrow import open_arrow
from basketry.reading.sources.frame import FrameSource
from basketry.reading.sources.scan import Origin, TableSource
from basketry.reading.verification import no_rows
from basketry.wording.text import in_quotes

_IN_SCHEMA = (
    "select nullif(table_schema, current_schema()), table_name from information_schema.tables "
    "where table_schema not in ('information_schema', 'pg_catalog')"
)
#: The schema and the name of each table, apart from the results that we wrote there.
_LIST_TABLES = {
    "sqlite": "select null, name from sqlite_master "
    "where type in ('table', 'view') and substr(name, 1, 7) <> 'sqlite_' "
    f"and instr(sql, '/* {RESULT_COMMENT} */') = 0 order by name",
    "duckdb": f"{_IN_SCHEMA} and table_comment is distinct from '{RESULT_COMMENT}' order by 1, 2",
    "postgresql": f"{_IN_SCHEMA} order by 1, 2",
}
_MOST_CHOICES = 12
_BATCH_ROWS = 4_096


def open_connection(connection: Any, query: str | None) -> TableSource:
    """Run a query on the user's own connection, which is left open."""
    kind = "duckdb" if "duckdb" in type(connection).__module__ else "other"
    kind = "sqlite" if isinstance(connection, sqlite3.Connection) else kind
    if query is None and kind not in _LIST_TABLES:
        raise BasketryError(
            "A connection needs the SQL that gives the sales.",
            "Give ",
            use(query=Placeholder("SQL")),
            ".",
        )
    return _read(Origin("a database"), connection, kind, query)


def open_database_file(path: Path, kind: str, query: str | None) -> TableSource:
    """Open a SQLite or DuckDB file so that no query can change it."""
    origin = Origin(path.name, (path,))
    if kind == "sqlite":
        return _connect(origin, partial(_connect_sqlite, path), kind, query)
    duckdb = import_driver("duckdb")
    return _connect(origin, lambda: duckdb.connect(str(path), read_only=True), kind, query)


def open_url(url: str, query: str | None) -> TableSource:
    """Open the database at a URL so that no query can change it."""
    scheme, _, rest = url.partition("://")
    kind = scheme.lower().partition("+")[0]
    if kind in ("sqlite", "duckdb"):
        return open_database_file(Path(unquote(rest.removeprefix("/"))), kind, query)
    if kind not in ("postgresql", "postgres"):
        raise BasketryError(
            f"A URL must start with postgresql://, sqlite:/// or duckdb:///, got {scheme}://.",
            "Download a file first. For another database, pass an open connection from Python.",
        )
    # The name is saved with results, so it holds no user and no host either.
    name = without_password(url).partition("://")[2].partition("?")[0].partition("/")[2]
    origin = Origin(f"the PostgreSQL database {name}".strip())
    try:
        return _connect(origin, partial(_connect_postgresql, rest), "postgresql", query)
    except AmbiguousInputError:
        raise
    except BasketryError as error:
        fact, hint = scrub_passwords(error.fact, url), error.hint
    # Raised out here, so that it holds on to no error that quotes the URL.
    raise BasketryError(fact, hint)


def _connect_sqlite(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)
    connection.execute("pragma query_only = on")
    return connection


def _connect_postgresql(address: str) -> Any:
    connection = import_driver("adbc_driver_postgresql.dbapi").connect(f"postgresql://{address}")
    with connection.cursor() as cursor:
        cursor.execute("set transaction read only")
    return connection


def _connect(
    origin: Origin, connect: Callable[[], Any], kind: str, query: str | None
) -> TableSource:
    try:
        connection = connect()
    except BasketryError:
        raise
    except Exception as error:  # Drivers have no class of errors in common.
        raise BasketryError(f"Cannot open {origin.name}: {cause_of(error)}.") from None
    with closing(connection):
        return _read(origin, connection, kind, query)


def _fetch(connection: Any, kind: str, sql: str) -> Any:
    """Return a Polars frame or, from DuckDB, an Arrow table, whose text is quicker to code."""
    if kind == "duckdb":
        relation = connection.sql(sql)
        return pl.DataFrame() if relation is None else relation.to_arrow_table()
    # A column of SQLite may change its type in any row, so no row is left out of finding it.
    read = partial(pl.read_database, sql, connection, infer_schema_length=None)
    if kind != "sqlite":
        return read()
    # In batches, only a few rows are Python objects at any time.
    batches = list(read(iter_batches=True, batch_size=_BATCH_ROWS))
    return pl.concat(batches, how="vertical_relaxed") if batches else pl.DataFrame()


def _read(origin: Origin, connection: Any, kind: str, query: str | None) -> TableSource:
    def run(sql: str) -> Any:
        try:
            return _fetch(connection, kind, sql)
        except Exception as error:
            raise BasketryError(f"The query on {origin.name} failed: {cause_of(error)}.") from None

    if query is None:
        tables = pl.DataFrame(run(_LIST_TABLES[kind])).rows()
        queries = [f"select * from {'.'.join(map(in_quotes, filter(None, t)))}" for t in tables]
        if not queries:
            raise BasketryError(f"There are no tables of sales in {origin.name}.")
        if len(queries) > 1:
            raise AmbiguousInputError(
                f"There are {len(queries):,} tables in {origin.name}. A query can also join them.",
                [{"query": each} for each in queries[:_MOST_CHOICES]],
            )
        query = queries[0]
    if not len(rows := run(query.strip().rstrip(";"))):
        raise no_rows(origin.name)
    return FrameSource(origin, rows) if isinstance(rows, pl.DataFrame) else open_arrow(origin, rows)
