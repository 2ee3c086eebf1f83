"""Tables as lines of text: CSV and JSON Lines."""

import io
import json
from collections.abc import Callable
from typing import BinaryIO

import polars as pl

from basketry.jobs import Job, spans
from basketry.model.flat import join_items, quote
from basketry.wording.text import BLURS, JSON_INFINITIES

#: What a spreadsheet would run as a formula.
FORMULA = r"^\s*[=+\-@]"
_BLOCK_ROWS = 100_000


def write_csv(table: pl.DataFrame, file: BinaryIO, job: Job) -> None:
    """Write CSV in which a list of items is one readable cell, and no text is a formula."""
    cells = [_as_csv_cell(name, dtype) for name, dtype in table.schema.items()]
    header = pl.DataFrame([[name] for name in table.columns])
    file.write(_csv(header.select(quote(pl.all(), FORMULA))))
    write_blocks(table, lambda block: _csv(block.select(cells)), file, job)


def write_json_lines(table: pl.DataFrame, file: BinaryIO, job: Job) -> None:
    """Write one object a line. JSON has no infinite number, so that is the string "Infinity"."""
    write_blocks(table, _json_lines, file, job)


def write_blocks(
    table: pl.DataFrame, encode: Callable[[pl.DataFrame], bytes], file: BinaryIO, job: Job
) -> None:
    """Encode blocks of rows on all threads, and write them in order."""
    blocks = spans(table.height, _BLOCK_ROWS)
    for first in range(0, len(blocks), job.threads):
        batch = [table[rows] for rows in blocks[first : first + job.threads]]
        file.writelines(job.map(encode, batch, "Writing"))
        if job.progress and len(blocks) > job.threads:
            job.progress("Writing", (first + len(batch)) / len(blocks))


def as_lines(texts: pl.DataFrame) -> bytes:
    """Return each text of the only column as a line, unchanged."""
    return _csv(texts, "never")


def _as_csv_cell(name: str, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return join_items(name, dtype, f"{BLURS}|{FORMULA}")
    if isinstance(dtype, pl.String | pl.Enum | pl.Categorical):
        return quote(pl.col(name).cast(pl.String), FORMULA)
    return pl.col(name)


def _csv(block: pl.DataFrame, quote_style: "pl._typing.CsvQuoteStyle" = "necessary") -> bytes:
    buffer = io.BytesIO()
    block.write_csv(buffer, include_header=False, quote_style=quote_style)
    return buffer.getvalue()


def _json_lines(block: pl.DataFrame) -> bytes:
    infinite = {c.name for c in block if c.dtype.is_float() and c.is_infinite().any()}
    if not infinite:
        buffer = io.BytesIO()
        block.write_ndjson(buffer)
        return buffer.getvalue()

    def member(name: str) -> pl.Expr:
        encoded = pl.struct(name).struct.json_encode().str.strip_prefix("{").str.strip_suffix("}")
        if name not in infinite:
            return encoded
        word = pl.col(name).replace_strict(JSON_INFINITIES, default=None)
        return (
            pl.when(pl.col(name).is_infinite())
            .then(f'{json.dumps(name)}:"' + word + '"')
            .otherwise(encoded)
        )

    members = pl.concat_str(map(member, block.columns), separator=",")
    return as_lines(block.select("{" + members + "}"))
