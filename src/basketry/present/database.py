"""A result as one table of a SQLite or DuckDB file."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import BasketryError, cause_of
from basketry.jobs import Job
from basketry.model.databases import RESULT_COMMENT, import_driver
from basketry.model.results import Result
from basketry.present.destination import is_among, replacing
from basketry.wording.text import in_quotes

_BLOCK_ROWS = 20_000


def write_table(result: Result, target: Path, job: Job) -> None:
    """Replace the table that is named for the result, in one transaction, and touch no other."""
    flat = job.run(result.flat, "Writing")
    if target.exists() and target.stat().st_size:
        _replace_table(result, flat, target, target)
        return
    with replacing(target) as draft:
        # DuckDB makes a database only where there is no file at all.
        draft.unlink()
        _replace_table(result, flat, draft, target)


def _replace_table(result: Result, flat: pl.DataFrame, path: Path, target: Path) -> None:
    name = re.sub(r"(?<=.)([A-Z])", r"_\1", type(result).__name__).lower()
    driver = import_driver("duckdb") if target.suffix.lower() == ".duckdb" else sqlite3
    try:
        # Closing without a commit, after an error or Ctrl-C, leaves the file as it was.
        with closing(driver.connect(str(path.absolute()))) as connection:
            connection.execute("begin")
            if is_among(target, result.paths):
                _refuse_source_table(connection, name, result, target)
            connection.execute(f"drop table if exists {in_quotes(name)}")
            (_fill_sqlite if driver is sqlite3 else _fill_duckdb)(connection, name, flat)
            connection.commit()
    except driver.Error as error:
        raise BasketryError(f"Cannot write {str(target)!r}: {cause_of(error)}.") from None


def _refuse_source_table(connection: Any, name: str, result: Result, target: Path) -> None:
    """Refuse to replace a table of the input, unless it is an earlier result of this kind."""
    listed = connection.execute("select lower(name) from sqlite_master").fetchall()
    if (name,) in listed:
        described = connection.execute(f"select * from {in_quotes(name)} limit 0").description
        if not {column[0] for column in described}.issuperset(result.table.columns[:3]):
            raise BasketryError(
                f"{str(target)!r} is an input, and its table {name} holds other data.",
                "Write to another file.",
            )


def _fill_sqlite(connection: sqlite3.Connection, name: str, flat: pl.DataFrame) -> None:
    def kind(dtype: pl.DataType) -> str:
        is_whole = dtype.is_integer() or dtype == pl.Boolean
        return "integer" if is_whole else "real" if dtype.is_float() else "text"

    columns = ", ".join(f"{in_quotes(n)} {kind(dtype)}" for n, dtype in flat.schema.items())
    # SQLite keeps the text of this statement, and has no other place for a comment.
    connection.execute(f"create table {in_quotes(name)} (/* {RESULT_COMMENT} */ {columns})")
    insert = f"insert into {in_quotes(name)} values ({', '.join('?' * flat.width)})"
    for block in flat.cast({pl.selectors.temporal(): pl.String}).iter_slices(_BLOCK_ROWS):
        connection.executemany(insert, block.rows())


def _fill_duckdb(connection: Any, name: str, flat: pl.DataFrame) -> None:
    connection.register("basketry_result", flat.fill_nan(None).to_arrow())
    connection.execute(f"create table {in_quotes(name)} as select * from basketry_result")
    connection.execute(f"comment on table {in_quotes(name)} is '{RESULT_COMMENT}'")
