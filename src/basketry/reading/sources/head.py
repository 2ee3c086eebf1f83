"""How the top of a text file is laid out: its separator, any titles, and its header."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from itertools import chain
from typing import BinaryIO, NamedTuple

import numpy as np

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.kernels.text import PADDING, Marks, mark_breaks
from basketry.messages import Message, mention, use
from basketry.options.reading import ReadOptions
from basketry.reading.sample import (
    FEWEST_ROWS,
    MOST_ROWS,
    SAMPLE_CELLS,
    Sample,
    mostly,
    numbered_names,
)
from basketry.reading.sources.chunks import MAX_LINE_BYTES, line_too_long, quote_left_open
from basketry.reading.sources.header import find_header
from basketry.reading.sources.scan import distinct_names, empty_input

MAX_COLUMNS = 250_000
MOST_FOOTERS = 8
#: The separator of a file that has one cell on each line.
NO_SEPARATOR = "\x1f"
QUOTED_CELL = r'(?s)^"((?:[^"]|"")*)"$'
#: Exports write ="007" so that a spreadsheet keeps the zeros.
FORMULA_CELL = r'^="([^"]*)"$'

_SEPARATORS = "\t;|,"
_HEAD_BYTES = 2**14
_PREAMBLE = re.compile(r'\s*+$|```|# |"?sep=(.)"?[,;\t]*+\s*+$')
_TOTAL = re.compile(rb'(?i)[\s",;|]*+(?:(?:grand )?totals?|sum):?"?([,;|\t][^a-z]*+)?\s*+')
_NOTE = re.compile(rb'(?:"[^"]*+"|[^,;|\t]*+)[\s,;|]*+')
_QUOTED_CELL, _FORMULA_CELL = re.compile(QUOTED_CELL), re.compile(FORMULA_CELL)
_LINE_BREAK = re.compile("\r\n?|\n")
# What two bytes that UTF-8 never holds decode to.
_FIELD_END, _LINE_END = "\udcfe", "\udcff"
_RULE = re.compile("[-=_]*")
_QUOTED = re.compile(r'"[^"\n]*"')


class Head(NamedTuple):
    """The sample, labels and separator that were found at the top of a file."""

    sample: Sample
    #: The header as it is written.
    labels: list[str]
    separator: str
    #: The number of lines above the data, and of those that are not the header.
    n_lines: int
    n_titles: int
    #: The bytes that were read past the header.
    rest: bytes
    #: Whether the text goes on to the end of the file, where totals may stand.
    has_end: bool = True


def read_head(name: str, stream: BinaryIO, options: ReadOptions, usual: str | None = None) -> Head:
    """Work out how a file is written. If it shows no separator, it has the `usual` one."""
    first, separator = options.skip_rows or 0, options.separator
    data, raw_lines = _first_lines(name, stream, first)
    lines = _decode(name, raw_lines)
    while first < len(lines) and (preamble := _PREAMBLE.match(lines[first])):
        if _is_header_with_hash(lines[first : first + 5]):
            break
        first, separator = first + 1, separator or preamble[1]
    while lines and lines[-1].isspace():
        lines.pop()
    n_footers = count_footer([line.encode() for line in lines[first + 1 :][-MOST_FOOTERS:]], False)
    del lines[len(lines) - n_footers :]
    separator = separator or _find_separator(name, lines[:first], lines[first:], data, usual)
    rows, ends = _parse(name, lines[first:], separator)
    if not any(map(any, rows)):
        raise empty_input(name)
    if max(map(len, rows)) > MAX_COLUMNS:
        raise BasketryError(
            f"A file may have up to {MAX_COLUMNS:,} columns, and {name} has more.",
            "Write the data as order lines, with a basket and an item on each.",
        )
    top, has_header = find_header(name, rows, separator, first, options)
    start = top + has_header + (has_header and _is_underlined(rows[top + 1 :]))
    body = [row for row in rows[start:] if any(row)]
    labels = _with_row_names(rows[top], body, options) if has_header else _number_columns(body)
    sample = Sample(distinct_names(labels), body, has_header=has_header, separator=separator)
    n_lines = first + [0, *ends][start]
    rest = data[sum(map(len, raw_lines[:n_lines])) :]
    return Head(sample, labels, separator, n_lines, first + start - has_header, rest)


def count_footer(lines: list[bytes], has_header: bool) -> int:
    """Count the last lines that are totals with any notes under them, or the fence of pasted text.

    >>> count_footer([b"2,1,0", b"Total,2,1", b"Source: till 4,,"], True)
    2
    """
    if lines and lines[-1].strip() == b"```":
        return 1
    for n_lines, line in enumerate(reversed(lines[-MOST_FOOTERS:]), 1):
        if _TOTAL.fullmatch(line) and ((has_header and n_lines == 1) or re.search(rb"\d", line)):
            return n_lines
        if not _NOTE.fullmatch(line):
            break
    return 0


def not_text(name: str, start: bytes = b"") -> BasketryError:
    """Return the error for bytes that are not valid in the encoding."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        hint = Message("If it is Excel's Unicode text, give ", use(encoding="utf-16"), ".")
    elif b"\0" in start:
        hint = Message(
            "If it is text, name its encoding, such as ", mention(encoding="utf-16-le"), "."
        )
    else:
        hint = Message(
            "Name its encoding. For most files from Windows it is ", use(encoding="cp1252"), "."
        )
    return BasketryError(f"{name} is not UTF-8 text.", hint)


def decode(name: str, text: bytes) -> str:
    """Return UTF-8 as text."""
    try:
        return text.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise not_text(name, text[:100]) from None


def _first_lines(name: str, stream: BinaryIO, n_skipped: int) -> tuple[bytes, list[bytes]]:
    """Read enough bytes for a sample. Return those bytes, and the complete lines among them."""
    data, size = b"", _HEAD_BYTES
    while True:
        more = stream.read(size)
        data, size = (data + more).removeprefix(codecs.BOM_UTF8), 2 * size
        lines = data.splitlines(keepends=True)
        if max(map(len, lines), default=0) > MAX_LINE_BYTES:
            raise line_too_long(name, "one of the first is longer")
        if not more:
            return data, lines
        if len(lines) > n_skipped + MOST_ROWS or (
            len(lines) > n_skipped + FEWEST_ROWS and size > 2**16
        ):
            return data, lines[:-1][: n_skipped + MOST_ROWS]


def _decode(name: str, lines: list[bytes]) -> list[str]:
    # UTF-16 without a byte-order mark can be valid UTF-8, with a zero beside each letter.
    if not lines or 3 * lines[0].count(0) <= len(lines[0]):
        with suppress(UnicodeDecodeError):
            return list(map(bytes.decode, lines))
    raise not_text(name, lines[0])


def _is_header_with_hash(lines: list[str]) -> bool:
    """Tell a header such as "# of order,item,qty" from a comment, by the rows under it."""
    first, *rows = (_QUOTED.sub("_", line) for line in lines)
    if not first.startswith("# ") or any(row.startswith("#") for row in rows):
        return False
    return any(
        {row.count(separator) for row in rows} == {first.count(separator)}
        for separator in _SEPARATORS
        if separator in first and f"{separator} " not in first
    )


def _is_underlined(body: list[list[str]]) -> bool:
    """Say whether the row under a header is only dashes, which mean nothing further down."""
    if not body or not any(body[0]) or not all(map(_RULE.fullmatch, body[0])):
        return False
    return not set(body[0]).intersection(chain.from_iterable(body[1:])) - {""}


def _with_row_names(header: list[str], body: list[list[str]], options: ReadOptions) -> list[str]:
    """Add a first column where the header has none for the rows' names, as R writes it."""
    is_short = bool(body) and all(len(row) == len(header) + 1 and row[-1] for row in body)
    return ["", *header] if is_short and len(header) > 2 and options.layout != "lines" else header


def _number_columns(body: list[list[str]]) -> list[str]:
    """Name the columns of rows without a header, and cut off those that are empty throughout."""
    width = max(map(len, body))
    while not any(len(row) >= width and row[width - 1] for row in body):
        width -= 1
    for row in body:
        del row[width:]
    return numbered_names(width)


def _find_separator(
    name: str, above: list[str], lines: list[str], data: bytes, usual: str | None
) -> str:
    lines = [line.strip("\r\n ") for line in lines if not line.isspace()]
    if mostly(line[0] + line[-1] in ("[]", "{}") for line in lines):
        return NO_SEPARATOR
    text = _QUOTED.sub("_", "\n".join(lines))
    bare = text.split("\n")

    def score(separator: str) -> tuple[bool, float]:
        """Rank a separator that every line has equally often above one that is merely common."""
        counts = Counter(line.count(separator) for line in bare)
        n_lines = len(bare) - counts.pop(0, 0)
        is_even = max(counts.values()) >= 0.8 * len(bare)
        return is_even, max(counts.values()) if is_even else n_lines

    if found := [separator for separator in _SEPARATORS if separator in text]:
        return max(found, key=score) if len(found) > 1 else found[0]
    if usual:
        return usual
    data = data[sum(len(line.encode()) for line in above) :]
    if b'"' in data or " " not in text or b"," in data:
        return next((s for s in _SEPARATORS if b'"' not in data and ord(s) in data), ",")
    if name.lower().removesuffix(".gz").endswith((".csv", ".tsv")) and not mostly(
        re.search(r"\d", word) for word in text.split()
    ):
        raise AmbiguousInputError(
            f"{name} has spaces but no commas. Either the spaces part items, or each line is one.",
            [{"separator": "space"}, {"separator": "comma"}],
        )
    return " "


def _parse(name: str, lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of lines up to the end of each.

    They are cut by the kernel that cuts the rest of the file, so that the two cannot disagree.
    """
    raw = ("".join(lines).rstrip("\r\n") + "\n").encode()
    text = np.frombuffer(bytearray(raw + b"\n" * PADDING), np.uint8)
    marks = Marks(*np.zeros((2, len(raw) // 64 + 2), np.uint64))
    size, _, stray = mark_breaks(text, len(raw), ord(separator), marks)
    if stray >= 0:
        # The scan reports it, with the number of its line.
        size, _, _ = mark_breaks(text, stray, ord(separator), marks)
    if not size:
        raise quote_left_open(name, f"the first line ({lines[0].strip()[:80]!r})")
    for words, mark in zip(marks, (_FIELD_END, _LINE_END), strict=True):
        is_marked = np.unpackbits(words.view(np.uint8), count=size, bitorder="little")
        text[:size][is_marked.view(np.bool_)] = ord(mark) - 0xDC00
    marked = text[: size - 1].tobytes().decode(errors="surrogateescape")
    rows: list[list[str]] = []
    ends, n_lines, n_cells = [], 0, 0
    for line in marked.split(_LINE_END):
        cells = list(map(str.strip, line.split(_FIELD_END)))
        n_lines += 1
        if '"' in line:
            cells = [_unquote(cell) if '"' in cell else cell for cell in cells]
            n_lines += len(_LINE_BREAK.findall(line.removesuffix("\r")))
        rows.append(cells)
        ends.append(n_lines)
        n_cells += len(cells)
        if n_cells > SAMPLE_CELLS and len(rows) > FEWEST_ROWS:
            break
    return rows, ends


def _unquote(cell: str) -> str:
    if cell.count('"') == 2 and cell[0] == cell[-1] == '"':
        return cell[1:-1].strip()
    if found := _QUOTED_CELL.match(cell):
        cell = found[1].replace('""', '"')
    return (found[1] if (found := _FORMULA_CELL.match(cell)) else cell).strip()
