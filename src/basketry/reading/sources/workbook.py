"""Spreadsheets, whose sheets are then read as delimited text is."""

import io
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import fastexcel
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import match_column
from basketry.reading.sources.grid import Grid, Origin
from basketry.reading.sources.text import Part, TextGrid

_NOTE_LINES = 5


def open_workbooks(origin: Origin, options: ReadOptions, stack: ExitStack) -> Grid:
    """Open the sheet that `options` choose, or the only one with anything on it, in each file."""
    try:
        parts = [part for path in origin.paths for part in _sheets(path, options.sheet)]
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise BasketryError(f"{origin.name} cannot be read as a workbook: {cause}") from None
    name = parts[0].name if len(parts) == 1 else f"{len(parts)} sheets of {origin.name}"
    options = replace(options, separator=",")
    grid = TextGrid(name, origin.paths, parts, options, stack)
    grid.origin = grid.origin._replace(separator=None)
    return grid


def _sheets(path: Path, sheet: str | int | None) -> list[Part]:
    book = fastexcel.read_excel(path)
    names = book.sheet_names
    if sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if chosen := match_column(str(sheet), names) or numbered.get(str(sheet)):
            names = [chosen]
        elif str(sheet).lower() not in ("all", "*"):
            raise BasketryError(
                f"{path.name} has no sheet {sheet!r}.",
                f'Give one of {", ".join(names)}, its number from 1, or sheet="all".',
            )
    loaded = {name: book.load_sheet(name, header_row=None, dtypes="string") for name in names}
    filled = {name: each for name, each in loaded.items() if each.height}
    filled = {name: each for name, each in filled.items() if _holds_data(each)} or filled
    if not filled:
        raise BasketryError(f"{path.name} is empty.", "There must be at least one basket.")
    if sheet is None and len(filled) > 1:
        raise AmbiguousInputError(
            f"{path.name} has {len(filled)} sheets.", [{"sheet": name} for name in [*filled, "all"]]
        )
    texts = {
        name: pl.DataFrame(each).write_csv(include_header=False).encode()
        for name, each in filled.items()
    }
    return [
        Part(f"sheet {name} of {path.name}", partial(io.BytesIO, text), len(text))
        for name, text in texts.items()
    ]


def _holds_data(sheet: fastexcel.ExcelSheet) -> bool:
    """Tell a table from a hidden sheet, or from a note of a few lines."""
    return sheet.visible == "visible" and (sheet.width > 1 or sheet.height > _NOTE_LINES)
