"""Kernels that find the lines and fields of delimited text.

Every text has `PADDING` readable bytes after its end, so that it can be read a block at a time.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from basketry.kernels.arrays import Bytes, Flags, Ids, Words
from basketry.kernels.jit import kernel, step
from basketry.kernels.machine import common_start, load_word, lowest_bit, match_bytes, popcount

PADDING = 128
#: Numba turns a mix of signed and unsigned integers into a float.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_LF, _CR, _SPACE, _QUOTE, _APOSTROPHE, _BACKSLASH = b"\n\r \"'\\"
_NONE, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(2**64 - 1)


class Marks(NamedTuple):
    """A bit for each byte that ends a field, and for each that also ends a line."""

    fields: Words
    lines: Words


class Lines(NamedTuple):
    """Field `f` is `text[bounds[f] : bounds[f + 1] - 1]`. A line is `widths` fields from `firsts`.

    Blank fields at the end of a line are not in its width.
    """

    bounds: Ids
    firsts: Ids
    widths: Ids


class Spans(NamedTuple):
    """Pieces of a text."""

    starts: Ids
    stops: Ids


class Picked(NamedTuple):
    """The pieces picked from some lines, the column of each, and how many each line gave."""

    starts: Ids
    stops: Ids
    columns: Ids
    sizes: Ids


@step
def span_at(spans: Spans, index: int) -> tuple[int, int]:
    """Return the start and the size of one piece."""
    start = signed(spans.starts[np.uint64(index)])
    return start, signed(spans.stops[np.uint64(index)]) - start


@step
def _is_edge(text: Bytes, at: int, direction: int, separator: int) -> bool:
    """Say whether only spaces lie between `at` and the edge of its field."""
    at += direction
    while at >= 0 and text[at] == _SPACE and separator != _SPACE:
        at += direction
    return bool(at < 0 or text[at] == separator or text[at] == _LF or text[at] == _CR)


@step
def _find(text: Bytes, at: int, stop: int, byte: int) -> int:
    """Return the first place of `byte` from `at` on, or `stop`."""
    while at < stop:
        ahead = lowest_bit(match_bytes(text, at, byte))
        at += ahead
        if ahead < 64:
            break
    return min(at, stop)


@kernel
def mark_breaks(text: Bytes, size: int, separator: int, marks: Marks) -> tuple[int, int, int]:
    """Mark the separators and line ends that are outside quotes. A line feed must follow `size`.

    Return the size of the whole lines, their number, and where a quote that swallows later lines
    opens, or -1. A quote opens only at the start of a field, so `7" tablet` is plain text.
    Where spaces separate, a run of them is one separator, and those that indent a line are none.
    """
    n_lines, opened, doubled, after_gap = 0, -1, -1, _ONE
    for word in range((size + 63) // 64):
        base = word * 64
        inside = _ALL >> np.uint64(max(0, base + 64 - size))
        quotes = match_bytes(text, base, _QUOTE) & inside
        quoted = _NONE if opened < 0 else _ALL
        while quotes:
            at = base + lowest_bit(quotes)
            quotes &= quotes - _ONE
            if opened < 0:
                if not _is_edge(text, at, -1, separator):
                    continue
                opened = at
            elif at == doubled:
                continue
            elif text[at + 1] == _QUOTE:
                doubled = at + 1
                continue
            elif _is_edge(text, at, 1, separator) or _find(text, opened, at, _LF) == at:
                opened = -1
            else:
                return 0, n_lines, opened
            quoted ^= _ALL << np.uint64(at - base)
        lone_returns = match_bytes(text, base, _CR) & ~match_bytes(text, base + 1, _LF)
        ends = (match_bytes(text, base, _LF) | lone_returns) & inside & ~quoted
        marks.lines[word] = ends
        separators = match_bytes(text, base, separator) & inside & ~quoted
        if separator == _SPACE:
            gaps = separators | ends
            separators &= ~(gaps << _ONE | after_gap)
            after_gap = gaps >> np.uint64(63)
        marks.fields[word] = ends | separators
        n_lines += popcount(ends)
    for word in range((size + 63) // 64 - 1, -1, -1):
        ends = marks.lines[word]
        if ends:
            while ends & (ends - _ONE):
                ends &= ends - _ONE
            return word * 64 + lowest_bit(ends) + 1, n_lines, -1
    return 0, 0, -1


@step
def _is_blank(text: Bytes, start: int, stop: int) -> bool:
    if start < stop and text[np.uint64(start)] > _QUOTE:
        return False
    while start < stop and text[start] <= _SPACE:
        start += 1
    if start + 1 < stop and text[start] == _QUOTE and text[start + 1] == _QUOTE:
        start += 2
        while start < stop and text[start] <= _SPACE:
            start += 1
    return start == stop


@kernel
def list_lines(text: Bytes, size: int, marks: Marks, lines: Lines) -> int:
    """List the fields and the lines that are not blank, and return the number of those lines."""
    bounds, firsts, widths = lines
    bounds[0] = 0
    n_fields, n_ends = 0, 0
    for word in range((size + 63) // 64):
        fields, ends = marks.fields[word], marks.lines[word]
        # Writing several at a time, past the last if need be, spares a mispredicted branch.
        place, n_ends = np.uint64(n_ends), n_ends + popcount(ends)
        while True:
            for _ in range(4):
                widths[place] = n_fields + popcount(fields & (ends ^ (ends - _ONE)))
                ends, place = ends & (ends - _ONE), place + _ONE
            if not ends:
                break
        place, n_fields = np.uint64(n_fields + 1), n_fields + popcount(fields)
        while True:
            for _ in range(8):
                bounds[place] = word * 64 + 1 + lowest_bit(fields)
                fields, place = fields & (fields - _ONE), place + _ONE
            if not fields:
                break
    first, n_lines = 0, 0
    for line in range(n_ends):
        last = following = signed(widths[line])
        while last > first and _is_blank(
            text, signed(bounds[np.uint64(last - 1)]), bounds[np.uint64(last)] - 1
        ):
            last -= 1
        firsts[np.uint64(n_lines)], widths[np.uint64(n_lines)] = first, last - first
        n_lines += last > first
        first = following
    return n_lines


@kernel
def pick_column(text: Bytes, lines: Lines, column: int, out: Spans, runs: Ids) -> int:
    """Pick one field of each line, and count them. A line that is too short gives an empty one.

    If `runs` is not empty, a field that repeats the one above is not picked again, and `runs` gets
    the number of the piece that each line has.
    """
    n_picked, above, size_above = np.uint64(0), 0, -1
    for line in range(lines.firsts.size):
        start = stop = 0
        if column < lines.widths[line]:
            field = np.uint64(lines.firsts[line] + column)
            start, stop = signed(lines.bounds[field]), lines.bounds[field + _ONE] - 1
        out.starts[n_picked], out.stops[n_picked] = start, stop
        n_picked += _ONE
        if runs.size:
            size = stop - start
            n_picked -= np.uint64(
                (size == size_above) & (common_start(text, start, text, above) >= size)
            )
            runs[line], above, size_above = n_picked - _ONE, start, size
    return signed(n_picked)


@step
def short_key(text: Bytes, start: int, size: int) -> np.uint64:
    """Pack up to seven bytes and their number into a word."""
    kept = ~(_ALL << np.uint64(8 * size))
    return np.uint64((load_word(text, start) & kept) | np.uint64(size << 56))


@kernel
def pick_cells(text: Bytes, lines: Lines, wanted: Flags, absent: int, out: Picked) -> int:
    """Pick the fields in `wanted` columns, whose last flag holds for all beyond, and count them.

    Empty fields are passed over, and so are those whose `short_key` is `absent`. If every field is
    wanted, their columns are not written.
    """
    n_picked, beyond, is_choosy = np.uint64(0), np.uint64(wanted.size - 1), absent != 0
    for is_wanted in wanted:
        is_choosy |= not is_wanted
    for line in range(lines.firsts.size):
        bounds, before = lines.bounds[lines.firsts[line] :], n_picked
        for column in range(np.uint64(lines.widths[line])):
            start, stop = signed(bounds[column]), bounds[column + _ONE] - 1
            out.starts[n_picked], out.stops[n_picked] = start, stop
            is_picked = stop > start
            if is_choosy:
                out.columns[n_picked], size = column, stop - start
                is_absent = (size <= 7) & (short_key(text, start, size & 7) == np.uint64(absent))
                is_picked &= wanted[column if column < beyond else beyond] & ~is_absent
            n_picked += np.uint64(is_picked)
        out.sizes[line] = n_picked - before
    return signed(n_picked)


@step
def _trim(text: Bytes, start: int, stop: int) -> tuple[int, int]:
    while start < stop and text[start] <= _SPACE:
        start += 1
    while start < stop and text[stop - 1] <= _SPACE:
        stop -= 1
    return start, stop


@step
def _skip_string(text: Bytes, at: int, stop: int, quote_size: int) -> int:
    """Return the place after the string literal that starts at `at`, if one does."""
    while at < stop and text[at] == _SPACE:
        at += 1
    quote = text[at]
    if at == stop or (quote != _QUOTE and quote != _APOSTROPHE):
        return at
    at += quote_size if quote == _QUOTE else 1
    while at < stop and text[at] != quote:
        if text[at] == _BACKSLASH:
            at += quote_size if text[at + 1] == _QUOTE else 1
        at += 1
    return at + 1


@kernel
def split_cells(text: Bytes, cells: Spans, separator: int, bracketed: bool, out: Picked) -> int:
    """Cut each cell into pieces at `separator`, inside its quotes and brackets, and count them."""
    n_picked = 0
    for cell in range(cells.starts.size):
        at, stop = _trim(text, signed(cells.starts[cell]), signed(cells.stops[cell]))
        quote_size = 1
        if at + 1 < stop and text[at] == _QUOTE and text[stop - 1] == _QUOTE:
            at, stop = _trim(text, at + 1, stop - 1)
            quote_size = 2
        # An opening bracket or brace is two below its closing one.
        if bracketed and at + 1 < stop and text[at] | 32 == 123 and text[stop - 1] == text[at] + 2:
            at, stop = at + 1, stop - 1
        before = n_picked
        while at < stop:
            after = _skip_string(text, at, stop, quote_size) if bracketed else at
            end = _find(text, after, stop, separator)
            out.starts[n_picked], out.stops[n_picked] = at, end
            n_picked += 1
            at = end + 1
        out.sizes[cell] = n_picked - before
    return n_picked
