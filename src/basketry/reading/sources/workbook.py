"""Spreadsheets, whose sheets are then read as delimited text is."""

import io
import re
import zipfile
from contextlib import ExitStack
from functools import reduce

import fastexcel
import polars as pl

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.messages import one_of, use
from basketry.options.reading import ReadOptions
from basketry.reading.column_names import match_column
from basketry.reading.sources.frame import blame
from basketry.reading.sources.scan import Origin, TableSource, empty_input
from basketry.reading.sources.streams import Part, part_of_bytes
from basketry.reading.sources.text import TextSource

#: The reader sets memory aside for every cell between the first and the last, filled or not.
MAX_SHEET_CELLS = 200_000_000

_NOTE_LINES = 5
_SHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
_DIMENSION = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')
_ERROR_VALUE = re.compile(rb"(<(?:\w+:)?v>)#[A-Z_]{3,12}!?(?=</)")


def open_workbooks(
    origin: Origin, books: list[Part], options: ReadOptions, stack: ExitStack
) -> TableSource:
    """Open the sheet that `options` choose, or the only one with anything on it, in each file."""
    parts = [part for book in books for part in _read_book(book, options.sheet)]
    name = parts[0].name if len(parts) == 1 else f"{len(parts)} sheets of {origin.name}"
    source = TextSource(origin._replace(name=name), parts, options.but(separator=","), stack)
    source.origin = source.origin._replace(separator=None)
    return source


def _read_book(book: Part, sheet: str | int | None) -> list[Part]:
    content = book.read()
    with blame(book.name, fastexcel.FastExcelError, zipfile.BadZipFile):
        if content.startswith(b"PK"):
            _refuse_vast_sheets(book.name, content)
        try:
            return _read_sheets(book.name, content, sheet)
        except fastexcel.FastExcelError as error:
            if "cell error value" not in str(error):
                raise
        return _read_sheets(book.name, _with_older_errors(content), sheet)


def _refuse_vast_sheets(name: str, content: bytes) -> None:
    """Refuse a sheet whose stray cell, far from the data, would exhaust the memory."""

    def corner(cells: list[tuple[bytes, bytes]]) -> tuple[str, int]:
        column = max((letters for letters, _ in cells), key=lambda c: (len(c), c), default=b"A")
        row = max((int(digits) for _, digits in cells), default=1)
        width = reduce(lambda number, letter: 26 * number + letter - 64, column, 0)
        return f"{column.decode()}{row}", width * row

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in filter(_SHEET.fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                declared = _DIMENSION.findall(sheet.read(2**12))
            # The declared range includes cells that are only formatted, so check the real ones.
            if not declared or corner(declared)[1] > MAX_SHEET_CELLS:
                last, n_cells = corner(_CELL.findall(archive.read(member)))
                if n_cells > MAX_SHEET_CELLS:
                    raise BasketryError(
                        f"A sheet may span {MAX_SHEET_CELLS:,} cells, and one in {name} "
                        f"reaches {last}.",
                        "Clear the stray cells to the right of the data and below it.",
                    )


def _with_older_errors(content: bytes) -> bytes:
    """Rewrite errors such as #SPILL!, which the reader refuses, as the #N/A that it knows."""
    mended = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(mended, "w") as new:
        for member in old.namelist():
            text = old.read(member)
            new.writestr(
                member, _ERROR_VALUE.sub(rb"\1#N/A", text) if _SHEET.match(member) else text
            )
    return mended.getvalue()


def _read_sheets(book_name: str, content: bytes, sheet: str | int | None) -> list[Part]:
    book = fastexcel.read_excel(content)
    names = book.sheet_names
    if sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        if chosen := match_column(str(sheet), names) or numbered.get(str(sheet)):
            names = [chosen]
        elif str(sheet).lower() not in ("all", "*"):
            ways = one_of(use(sheet=name) for name in [*names, "all"])
            raise BasketryError(f"{book_name} has no sheet {sheet!r}.", "Give ", ways, ".")
    loaded = {name: book.load_sheet(name, header_row=None, dtypes="string") for name in names}
    filled = {name: each for name, each in loaded.items() if each.height}
    filled = {name: each for name, each in filled.items() if _holds_data(each)} or filled
    if not filled:
        raise empty_input(book_name)
    if sheet is None and len(filled) > 1:
        raise AmbiguousInputError(
            f"{book_name} has {len(filled)} sheets.", [{"sheet": name} for name in [*filled, "all"]]
        )
    return [
        part_of_bytes(
            f"sheet {name} of {book_name}",
            pl.DataFrame(each).write_csv(include_header=False).encode(),
        )
        for name, each in filled.items()
    ]


def _holds_data(sheet: fastexcel.ExcelSheet) -> bool:
    """Tell a table from a hidden sheet, or from a note of a few lines."""
    return sheet.visible == "visible" and (sheet.width > 1 or sheet.height > _NOTE_LINES)
