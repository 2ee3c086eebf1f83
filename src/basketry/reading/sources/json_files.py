"""JSON as a source: a value on each line, or one document."""

import codecs
import io
import json
import re
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.sources.frame import FrameGrid, concat_frames
from basketry.reading.sources.grid import Grid, Origin
from basketry.reading.sources.head import not_text
from basketry.reading.sources.objects import open_object
from basketry.reading.sources.text import Part, TextGrid

_FLAT_ARRAY_LINE = re.compile(rb"\[(?!\s*[\[{])[^\r\n]*\][ \t]*(?:[\r\n]|\Z)")
_ROWS_FOR_TYPES = 10_000
_OBJECT_LINES = re.compile(rb"\{[^\r\n]*\}\s*[\r\n]\s*\{")


def open_json(origin: Origin, parts: list[Part], options: ReadOptions, stack: ExitStack) -> Grid:
    """Open an array on each line as lists, an object on each as a frame, or else one document."""
    texts = [_read(part) for part in parts]
    if _FLAT_ARRAY_LINE.match(texts[0]):
        parts = [
            Part(p.name, partial(io.BytesIO, t), len(t)) for p, t in zip(parts, texts, strict=True)
        ]
        return TextGrid(origin.name, origin.paths, parts, options, stack)
    if _OBJECT_LINES.match(texts[0]):
        # Polars is quick but strict, and does not say in which line it stumbled.
        with suppress(pl.exceptions.PolarsError):
            return FrameGrid(origin, concat_frames([_read_objects(text).lazy() for text in texts]))
        rows = [
            _parse(part.name, line, number)
            for part, text in zip(parts, texts, strict=True)
            for number, line in enumerate(text.splitlines())
            if line.strip()
        ]
        return open_object(rows, options, origin)
    documents = [_parse(part.name, text) for part, text in zip(parts, texts, strict=True)]
    is_lines = any(not path.name.lower().endswith((".json", ".json.gz")) for path in origin.paths)
    if len(documents) == 1 and not is_lines:
        return open_object(documents[0], options, origin)
    rows = [row for each in documents for row in (each if isinstance(each, list) else [each])]
    return open_object(rows, options, origin)


def _read_objects(text: bytes) -> pl.DataFrame:
    """Read an object from each line, taking the columns from all lines only if some may be new."""
    frame = pl.read_ndjson(text, infer_schema_length=_ROWS_FOR_TYPES)
    # Polars drops a key that the first lines lack, and looking at them all takes thrice as long.
    has_every_key = sum(frame.count().row(0)) == text.count(b'":')
    return frame if has_every_key else pl.read_ndjson(text, infer_schema_length=None)


def _read(part: Part) -> bytes:
    with part.open() as stream:
        text = stream.read().removeprefix(codecs.BOM_UTF8).strip()
    if not text:
        raise BasketryError(f"{part.name} is empty.", "There must be at least one basket.")
    return text


def _parse(name: str, text: bytes, lines_before: int = 0) -> Any:
    try:
        return json.loads(text.decode())
    except UnicodeDecodeError:
        raise not_text(name) from None
    except json.JSONDecodeError as error:
        raise BasketryError(
            f"{name} is not valid JSON at line {lines_before + error.lineno:,}, "
            f"column {error.colno}: {error.msg}."
        ) from None
