"""Tables as the sheets of an .xlsx file.

XlsxWriter takes cells one by one, which is slow. So it writes only each sheet's header and one
empty row. That row is then replaced by rows of XML, which Polars builds a column at a time.
"""

import io
import re
import shutil
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from tempfile import TemporaryFile
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from basketry.errors import BasketryError
from basketry.jobs import Job
from basketry.model.flat import join_items
from basketry.present.lines import as_lines, write_blocks
from basketry.wording.columns import COUNT, LABEL, NUMBER, STANDARD_FORMATS, Format, Formats

MAX_ROWS = 1_048_575
USE_PARQUET = "Write a .parquet file instead, which has no such limit"

_MAX_CHARACTERS = 32_767
# The largest part that fits without ZIP64, with a margin in case compression enlarges it.
_LARGEST_PART = 2_000_000_000
_WIDEST_COLUMN = 70
# This stands in for the time of writing, so that the same result gives the same bytes.
_NO_DATE = datetime(2000, 1, 1)
_HEADER = {"bold": True, "bg_color": "#1F3A4D", "font_color": "#FFFFFF"}
#: XML cannot hold most control characters, so Excel spells them by their number.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


class Sheet(NamedTuple):
    """A table under a title."""

    title: str
    table: pl.DataFrame
    formats: Formats = STANDARD_FORMATS
    wraps: bool = False


def write_sheets(sheets: Sequence[Sheet], file: BinaryIO, job: Job) -> None:
    """Write each table with a frozen header, filters and number formats. No text is a formula."""
    outline = io.BytesIO()
    bodies: dict[str, pl.DataFrame] = {}
    with Workbook(outline, {"in_memory": True}) as book:
        book.set_properties({"created": _NO_DATE})
        for number, (title, table, formats, wraps) in enumerate(sheets, 1):
            cells = table.select(
                _as_cell(name, dtype, formats.get(name)) for name, dtype in table.schema.items()
            )
            _lay_out(book, title, cells, formats, wraps)
            if cells.height:
                bodies[f"xl/worksheets/sheet{number}.xml"] = cells
    with ZipFile(outline) as parts, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name in parts.namelist():
            # The archive must be told first whether the part is so large as to need ZIP64.
            with TemporaryFile() as part:
                if name in bodies:
                    _fill(parts.read(name), bodies[name], part, job)
                else:
                    part.write(parts.read(name))
                with archive.open(name, "w", force_zip64=part.tell() > _LARGEST_PART) as packed:
                    part.seek(0)
                    shutil.copyfileobj(part, packed, 1 << 20)


def _lay_out(book: Any, title: str, cells: pl.DataFrame, formats: Formats, wraps: bool) -> None:
    sheet = book.add_worksheet(title)
    header = book.add_format(_HEADER)
    for position, column in enumerate(cells):
        style = book.add_format(
            _style(column, formats.get(column.name)) | {"text_wrap": wraps, "valign": "top"}
        )
        sheet.set_column(position, position, _width(column), style)
        sheet.write_blank(cells.height, position, None, style)
        sheet.write_string(0, position, column.name, header)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, cells.height, cells.width - 1)


def _fill(outline: bytes, cells: pl.DataFrame, part: BinaryIO, job: Job) -> None:
    start, end = outline.rindex(b"<row "), outline.rindex(b"</sheetData>")
    styles = re.findall(r' s="(\d+)"', outline[start:end].decode())
    part.write(outline[:start])
    write_blocks(cells.with_row_index("\0", 2), partial(_rows_as_xml, styles), part, job)
    part.write(outline[end:])


def _rows_as_xml(styles: Sequence[str], block: pl.DataFrame) -> bytes:
    """Return rows whose first column is the number of each."""
    row = pl.first().cast(pl.String)
    cells = []
    for position, (column, style) in enumerate(zip(block.get_columns()[1:], styles, strict=True)):
        value = pl.nth(position + 1)
        text = value.cast(pl.String)
        start = (pl.lit(f'<c r="{xl_col_to_name(position)}'), row, pl.lit(f'" s="{style}"'))
        if column.dtype == pl.String:
            escaped = text.str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_${1}")
            cells.append(_text_cell(start, escaped.str.replace_many(_ESCAPES)))
            continue
        cell = pl.concat_str(*start, pl.lit("><v>"), text, pl.lit("</v></c>"))
        if column.is_infinite().any():
            cell = pl.when(value.is_infinite()).then(_text_cell(start, text)).otherwise(cell)
        cells.append(cell)
    pieces = (pl.lit('<row r="'), row, pl.lit('">'), *cells, pl.lit("</row>"))
    return as_lines(block.select(pl.concat_str(pieces, ignore_nulls=True)))


def _text_cell(start: Sequence[pl.Expr], text: pl.Expr) -> pl.Expr:
    opening = pl.lit(' t="inlineStr"><is><t xml:space="preserve">')
    return pl.concat_str(*start, opening, text, pl.lit("</t></is></c>"))


def _as_cell(name: str, dtype: pl.DataType, declared: Format | None) -> pl.Expr:
    if isinstance(dtype, pl.List):
        return join_items(name, dtype)
    if dtype.is_float():
        return pl.col(name).fill_nan(None)
    return (
        pl.col(name)
        if dtype.is_integer() and declared is not LABEL
        else pl.col(name).cast(pl.String)
    )


def _style(column: pl.Series, declared: Format | None) -> dict[str, object]:
    if column.dtype == pl.String:
        return {}
    return {"num_format": (declared or (COUNT if column.dtype.is_integer() else NUMBER)).excel}


def _width(column: pl.Series) -> int:
    longest = 0
    if column.dtype == pl.String:
        longest = column.str.len_chars().to_frame().select(pl.all().max()).item() or 0
    if longest > _MAX_CHARACTERS:
        raise BasketryError(
            f"An Excel cell holds {_MAX_CHARACTERS:,} characters, and one needs {longest:,}.",
            f"{USE_PARQUET}.",
        )
    return min(max(longest, len(column.name) + 3, 9) + 1, _WIDEST_COLUMN)
