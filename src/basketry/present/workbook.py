"""A result as an Excel workbook."""

from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from basketry.errors import BasketryError
from basketry.jobs import Job, spans
from basketry.model.results import Result
from basketry.model.text import format_count, is_share
from basketry.present.lines import join_items

MAX_ROWS = 1_048_575
_MAX_CHARACTERS = 32_767
_BLOCK_ROWS = 2_000
_WIDEST_COLUMN = 60
_USE_PARQUET = "Write a .parquet file instead, which has no such limit"
_HEADER = {"bold": True, "bg_color": "#1F3A4D", "font_color": "#FFFFFF"}


def write_workbook(result: Result, file: BinaryIO, job: Job) -> None:
    """Write the findings, then the table."""
    if len(result) > MAX_ROWS:
        raise BasketryError(
            f"An Excel sheet holds {MAX_ROWS:,} rows, and there are "
            f"{format_count(len(result), result.noun)}.",
            f"{_USE_PARQUET}, or keep the best with top=100000.",
        )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        findings = pl.DataFrame({"findings": [*result.summary(), *result.remarks()]})
        _add_sheet(book, "Findings", findings, job)
        _add_sheet(book, f"{result.noun.capitalize()}s", result.table, job)
        try:
            job.run(book.close, "Writing")
        except FileCreateError as error:
            raise error.args[0] from error


def _add_sheet(book: Any, title: str, table: pl.DataFrame, job: Job) -> None:
    cells = table.select(_as_cell(name, dtype) for name, dtype in table.schema.items())
    sheet = book.add_worksheet(title)
    header = book.add_format(_HEADER)
    for position, column in enumerate(cells):
        style = book.add_format(_style(column))
        sheet.set_column(position, position, _width(column), style)
        sheet.write_string(0, position, column.name, header)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, cells.height, cells.width - 1)

    for block in spans(cells.height, _BLOCK_ROWS):
        for row, values in enumerate(cells[block].iter_rows(), block.start + 1):
            for position, value in enumerate(values):
                _write_cell(sheet, row, position, value)
        if job.progress and block.start:
            job.progress("Writing", block.stop / cells.height)


def _write_cell(sheet: Any, row: int, position: int, value: str | float | None) -> None:
    if isinstance(value, str):
        sheet.write_string(row, position, value)
    elif value in (float("inf"), float("-inf")):
        sheet.write_string(row, position, str(value))
    elif value is not None:
        sheet.write_number(row, position, value)


def _as_cell(name: str, dtype: pl.DataType) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return join_items(name, dtype)
    if dtype.is_float():
        return pl.col(name).fill_nan(None)
    # Excel would round a long integer label, such as a barcode.
    is_label = name in ("a", "b", "item", "basket")
    return pl.col(name) if dtype.is_integer() and not is_label else pl.col(name).cast(pl.String)


def _style(column: pl.Series) -> dict[str, object]:
    if column.dtype == pl.String:
        return {"num_format": "@"}
    if column.dtype.is_integer():
        return {"num_format": "#,##0"}
    if is_share(column.name):
        return {"num_format": "0.00%"}
    return {"num_format": "0.00E+00" if column.name.endswith("_p") else "#,##0.00"}


def _width(column: pl.Series) -> int:
    longest = 0
    if column.dtype == pl.String:
        longest = column.str.len_chars().to_frame().select(pl.all().max()).item() or 0
    if longest > _MAX_CHARACTERS:
        raise BasketryError(
            f"An Excel cell holds {_MAX_CHARACTERS:,} characters, and one needs {longest:,}.",
            f"{_USE_PARQUET}.",
        )
    return min(max(longest, len(column.name) + 3, 9) + 1, _WIDEST_COLUMN)
