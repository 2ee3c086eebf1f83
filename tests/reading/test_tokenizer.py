"""The tokenizer against Python's `csv`, on seeded random bytes.

Its loads of whole words escape Numba's bounds checks, so the text is laid between guard bytes
that would change the result if they were taken for data.
"""

import csv
import io
import random
from contextlib import ExitStack

import numpy as np
import pytest

import basketry as bk
from basketry.jobs import Job
from basketry.kernels.text import PADDING, Lines, Marks, list_lines, mark_breaks
from basketry.options.reading import ReadOptions
from basketry.reading.sources import chunks
from basketry.reading.sources.opening import open_source

GUARD = 256
MARKS = b',,,;\n\n\r"" \t'


def random_text(draw):
    share = draw.choice([0.02, 0.3, 0.9])
    size = draw.choice([1, 63, 64, 65, 127, 128, draw.randrange(1, 400)])
    return bytes(
        draw.choice(MARKS) if draw.random() < share else draw.randrange(256) for _ in range(size)
    )


def tokenize(raw, guard):
    """Return the raw fields of each line that is not blank, or None if a quote is left open."""
    whole = np.full(len(raw) + 2 * GUARD, guard, np.uint8)
    text = whole[GUARD : GUARD + len(raw) + PADDING]
    text[: len(raw) + 1] = np.frombuffer(raw + b"\n", np.uint8)
    words = np.full((2, len(raw) // 64 + 2 + GUARD), 7, np.uint64)
    places = np.full((3, len(raw) + PADDING + GUARD), 7, np.uint32)
    marks, lines = Marks(*words[:, :-GUARD]), Lines(*places[:, :-GUARD])
    size, _, stray = mark_breaks(text, len(raw), ord(","), marks)
    n_lines = list_lines(text, size, marks, lines)
    assert (words[:, -GUARD:] == 7).all()
    assert (places[:, -GUARD:] == 7).all()
    if stray >= 0 or size < len(raw):
        return None
    bounds = lines.bounds.tolist()
    return [
        [raw[bounds[field] : bounds[field + 1] - 1] for field in range(first, first + width)]
        for first, width in zip(lines.firsts[:n_lines], lines.widths, strict=False)
    ]


def tidy(rows):
    """Leave out the quotes, blanks and empty ends, which the two take off at different steps."""
    blanks = "".join(map(chr, range(33)))
    rows = [[cell.replace('"', "").strip(blanks) for cell in row] for row in rows]
    return list(filter(None, ("\0".join(row).rstrip("\0") for row in rows)))


def test_random_bytes_are_cut_where_csv_cuts_them():
    draw, n_compared = random.Random(0), 0
    for _ in range(4_000):
        raw = random_text(draw) + b"\n"
        found = tokenize(raw, ord("x"))
        assert all(tokenize(raw, guard) == found for guard in b'",\n')
        text = io.StringIO(raw.decode("latin-1"), newline="")
        try:
            expected = list(csv.reader(text, skipinitialspace=True, strict=True))
        except csv.Error:
            continue
        n_compared += 1
        assert tidy([cell.decode("latin-1") for cell in row] for row in found) == tidy(expected)
    assert n_compared > 2_000


@pytest.mark.parametrize("seed", range(30))
def test_the_sample_and_the_scan_both_give_what_csv_wrote(seed, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 200)
    draw, separator = random.Random(seed), ",;\t"[seed % 3]
    rows = [
        ["k" + "".join(draw.choices('ab,;\t"\n\r é茶', k=draw.randrange(40))) + "z" for _ in "abc"]
        for _ in range(30)
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([list("abc"), *rows])
    with ExitStack() as stack:
        options = ReadOptions(separator=separator, header=True, skip_rows=0)
        source = open_source(io.BytesIO(text.getvalue().encode()), options, stack)
        columns = source.scan(list("abc"), None, Job()).columns
    assert source.sample.rows == rows[: len(source.sample.rows)]
    assert [list(row) for row in zip(*(c.cells() for c in columns.values()), strict=True)] == rows


def test_random_text_is_read_or_refused_and_nothing_else():
    draw, n_read = random.Random(1), 0
    pieces = [*'ab12,,;\t \n\n\n"[]{}:-.=', "order", "item", "date", "Total", "2024-01-02"]
    for _ in range(600):
        text = "".join(draw.choices(pieces, k=draw.randrange(1, 60)))
        try:
            n_read += len(bk.read(io.StringIO(text))) > 0
        except bk.BasketryError:
            continue
    assert n_read > 100
