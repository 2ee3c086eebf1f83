"""A result as an Excel workbook."""

from dataclasses import asdict
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from basketry.errors import BasketryError
from basketry.jobs import Job, spans
from basketry.model.audit import FATES
from basketry.model.results import Result, Rules
from basketry.model.text import format_count, is_share
from basketry.model.wording import describe_rule
from basketry.present.findings import Findings
from basketry.present.lines import join_items

MAX_ROWS = 1_048_575
_MAX_CHARACTERS = 32_767
_BLOCK_ROWS = 2_000
_WIDEST_COLUMN = 70
_SPELLINGS_LISTED = 1_000
_USE_PARQUET = "Write a .parquet file instead, which has no such limit"
_HEADER = {"bold": True, "bg_color": "#1F3A4D", "font_color": "#FFFFFF"}


def write_workbook(result: Result, file: BinaryIO, job: Job) -> None:
    """Write the findings, the table and the audit, a sheet each."""
    if len(result) > MAX_ROWS:
        raise BasketryError(
            f"An Excel sheet holds {MAX_ROWS:,} rows, and there are "
            f"{format_count(len(result), result.noun)}.",
            f"{_USE_PARQUET}, or keep the best with top=100000.",
        )
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        book = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        _add_sheet(book, "Findings", _findings(result), job, wraps=True)
        _add_sheet(book, f"{result.noun.capitalize()}s", result.table, job)
        _add_sheet(book, "Audit", _audit(result), job, wraps=True)
        try:
            job.run(book.close, "Writing")
        except FileCreateError as error:
            raise error.args[0] from error


def _findings(result: Result) -> pl.DataFrame:
    rows: list[tuple[str, str | None, str]] = [("Summary", None, s) for s in result.summary()]
    rows += [("Note", None, remark) for remark in result.remarks()]
    if isinstance(result, Rules):
        findings = Findings(result)
        best = "Link to act on" if findings.has_confirmed else "Best there is, not confirmed"
        for finding in (*findings.links(), *findings.misleading()):
            topic = f"Misleading: {finding.trap.lower()}" if finding.trap else best
            rows.append((topic, finding.title, " ".join(describe_rule(finding.facts))))
    return pl.DataFrame(rows, dict.fromkeys(("topic", "rule", "finding"), pl.String), orient="row")


def _audit(result: Result) -> pl.DataFrame:
    audit = result.audit
    rows: list[tuple[str, str, int | None]] = [("Input", audit.statement, None)] * bool(
        audit.source
    )
    for topic, fates in (("Input rows", audit.rows), ("Items in those rows", audit.entries)):
        rows += [(topic, FATES[fate], count) for fate, count in fates.items() if count]
    rows += [("Read", "baskets", result.n_baskets), ("Read", "items", result.n_items)]
    rows += [("Column left out", f"{name}: {why}", None) for name, why in audit.left_out.items()]
    rows += [("Note", note, None) for note in audit.notes]
    settings = asdict(result.settings).items()
    rows += [("Setting", f"{name} = {v}", None) for name, v in settings if v not in (None, ())]
    if audit.spellings:
        rows.append(("Spellings", "merged into another", len(audit.spellings)))
    merged = islice(audit.spellings.items(), _SPELLINGS_LISTED)
    rows += [("Spellings", f"{spelling!r} into {kept!r}", None) for spelling, kept in merged]
    schema = {"topic": pl.String, "detail": pl.String, "count": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row")


def _add_sheet(book: Any, title: str, table: pl.DataFrame, job: Job, wraps: bool = False) -> None:
    cells = table.select(_as_cell(name, dtype) for name, dtype in table.schema.items())
    sheet = book.add_worksheet(title)
    header = book.add_format(_HEADER)
    for position, column in enumerate(cells):
        style = book.add_format(_style(column) | {"text_wrap": wraps, "valign": "top"})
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
        return {}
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
