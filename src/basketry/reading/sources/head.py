"""How the top of a text file is laid out: its separator, any titles, and its header."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from basketry.errors import AmbiguousInputError, BasketryError
from basketry.reading.options import Options
from basketry.reading.sample import SAMPLE_CELLS, SAMPLE_ROWS, Sample, mostly, numbered_names
from basketry.reading.sources.chunks import MAX_LINE_BYTES, line_too_long
from basketry.reading.sources.grid import distinct_names
from basketry.reading.sources.header import find_header

MAX_COLUMNS = 250_000
#: The separator of a file that has one cell on each line.
NO_SEPARATOR = "\x1f"

_SEPARATORS = "\t;|,"
_HEAD_BYTES = 2**16
_FEWEST_ROWS = 12
_PREAMBLE = re.compile(r'\s*$|```|# |"?sep=(.)"?[,;\t]*\s*$')
_TOTAL = re.compile(rb'(?i)[\s",;|]*(?:(?:grand )?totals?|sum):?"?([,;|\t][^a-z]*)?\s*')
_QUOTED = re.compile(r'"[^"\n]*"')


class Head(NamedTuple):
    """What the top of a file showed."""

    sample: Sample
    #: The header as it is written.
    labels: list[str]
    separator: str
    #: The number of lines above the data, and of those that are not the header.
    n_lines: int
    n_titles: int
    #: The bytes that were read past the header.
    rest: bytes


def read_head(name: str, stream: BinaryIO, options: Options) -> Head:
    """Read the first lines of a file, and work out how it is written."""
    data = _read_start(name, stream)
    raw_lines = data.splitlines(keepends=True)
    whole = raw_lines[:-1] if len(data) >= _HEAD_BYTES and len(raw_lines) > 1 else raw_lines
    lines = [_decode(name, line) for line in whole[: (options.skip_rows or 0) + SAMPLE_ROWS]]
    first, separator = options.skip_rows or 0, options.separator
    while first < len(lines) and (preamble := _PREAMBLE.match(lines[first])):
        first, separator = first + 1, separator or preamble[1]
    separator = separator or _find_separator(name, lines[first:], data)
    while len(lines) > first + 1 and (lines[-1].isspace() or is_footer(lines[-1].encode(), False)):
        lines.pop()
    rows, ends = _parse(lines[first:], separator)
    if not any(map(any, rows)):
        raise BasketryError(f"{name} is empty.", "There must be at least one basket.")
    if len(max(rows, key=len)) > MAX_COLUMNS and separator != " ":
        raise BasketryError(
            f"A file may have up to {MAX_COLUMNS:,} columns, and {name} has more.",
            "Write the data as order lines, with a basket and an item on each.",
        )
    top, has_header = find_header(name, rows, separator, first, options)
    body = [row for row in rows[top + has_header :] if any(row)]
    labels = rows[top] if has_header else numbered_names(max(map(len, body)))
    if has_header and body and all(len(row) == len(labels) + 1 and row[-1] for row in body):
        labels = labels if options.layout == "lines" or len(labels) < 3 else ["", *labels]
    n_lines = first + [0, *ends][top + has_header]
    return Head(
        Sample(distinct_names(labels), body, has_header=has_header, separator=separator),
        labels,
        separator,
        n_lines,
        first + top,
        data[sum(map(len, raw_lines[:n_lines])) :],
    )


def is_footer(line: bytes, has_header: bool) -> bool:
    """Say whether a last line is a row of totals, or the fence that closes pasted text."""
    is_total = _TOTAL.fullmatch(line) and (has_header or re.search(rb"\d", line))
    return bool(is_total) or line.strip() == b"```"


def not_text(name: str) -> BasketryError:
    """Return the error for bytes that the encoding cannot explain."""
    return BasketryError(
        f"{name} is not UTF-8 text.",
        'If it has another encoding, name it: encoding="cp1252" for most files from Windows, '
        'encoding="utf-16" for Excel\'s Unicode text.',
    )


def _read_start(name: str, stream: BinaryIO) -> bytes:
    data = stream.read(_HEAD_BYTES)
    while max(data.count(b"\n"), data.count(b"\r")) < _FEWEST_ROWS and len(data) <= MAX_LINE_BYTES:
        if not (more := stream.read(len(data))):
            return data.removeprefix(b"\xef\xbb\xbf") + b"\n" * (len(data) >= _HEAD_BYTES) * 2
        data += more
    if len(data) > MAX_LINE_BYTES and not re.search(b"[\r\n]", data[:MAX_LINE_BYTES]):
        raise line_too_long(name, "the first is longer")
    return data.removeprefix(b"\xef\xbb\xbf")


def _decode(name: str, line: bytes) -> str:
    # UTF-16 without a byte-order mark is valid UTF-8, with a zero after each letter.
    if 3 * line.strip(b"\0\r\n").count(0) <= len(line):
        with suppress(UnicodeDecodeError):
            return line.decode()
    raise not_text(name)


def _find_separator(name: str, lines: list[str], data: bytes) -> str:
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
        return max(found, key=score)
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


def _parse(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Return the first rows, and the number of lines up to the end of each."""
    text = io.StringIO("".join(lines), newline="")
    reader = csv.reader(text, delimiter=separator, skipinitialspace=separator != " ")
    rows: list[list[str]] = []
    ends, n_cells = [], 0
    usual_limit = csv.field_size_limit(4 * MAX_LINE_BYTES)
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            ends.append(reader.line_num)
            n_cells += len(row)
            if n_cells > SAMPLE_CELLS and len(rows) > _FEWEST_ROWS:
                break
    finally:
        csv.field_size_limit(usual_limit)
    return rows, ends
