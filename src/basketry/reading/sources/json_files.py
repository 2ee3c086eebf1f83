"""JSON as a source: a value on each line, or one document."""

import codecs
import json
import re
from contextlib import ExitStack, suppress
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.options.reading import ReadOptions
from basketry.reading.sources.frame import FrameSource, blame, concat_frames
from basketry.reading.sources.head import decode
from basketry.reading.sources.objects import open_object, wrapped_records
from basketry.reading.sources.scan import Origin, TableSource, empty_input
from basketry.reading.sources.streams import Part, part_of_bytes
from basketry.reading.sources.text import TextSource

_FLAT_ARRAY_LINE = re.compile(rb"\[(?!\s*[\[{])[^\r\n]*\][ \t]*(?:[\r\n]|\Z)")
_ROWS_FOR_TYPES = 1_000
_OBJECT_LINES = re.compile(rb"\{[^\r\n]*\}\s*[\r\n]\s*\{")


def open_json(
    origin: Origin, parts: list[Part], is_lines: bool, options: ReadOptions, stack: ExitStack
) -> TableSource:
    """Open JSON that has an array on each line, an object on each line, or a single document."""
    texts = [_read(part) for part in parts]
    if _FLAT_ARRAY_LINE.match(texts[0]):
        parts = [part_of_bytes(part.name, text) for part, text in zip(parts, texts, strict=True)]
        return TextSource(origin, parts, options, stack)
    if _OBJECT_LINES.match(texts[0]):
        # Polars is quick but strict, and does not say in which line it stumbled.
        with suppress(pl.exceptions.PolarsError):
            frames = [_read_objects(text).lazy() for text in texts]
            return FrameSource(origin, concat_frames(frames), item=options.item)
        rows = [
            _parse(part.name, line, number)
            for part, text in zip(parts, texts, strict=True)
            for number, line in enumerate(text.splitlines())
            if line.strip()
        ]
        return open_object(rows, options, origin)
    documents = [_parse(part.name, text) for part, text in zip(parts, texts, strict=True)]
    if len(documents) == 1 and not is_lines:
        return open_object(documents[0], options, origin)
    rows = [row for each in documents for row in _records_in(each)]
    return open_object(rows, options, origin)


def _records_in(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    return (isinstance(document, dict) and wrapped_records(document)) or [document]


def _read_objects(text: bytes) -> pl.DataFrame:
    """Read an object from each line.

    All the lines are searched for columns only if later ones may have keys that the first lack.
    """
    # Looking at all the lines takes thrice as long. With fewer, Polars refuses a later value of
    # another type, and silently drops a new key, or the items of lists that were empty so far.
    with suppress(pl.exceptions.ComputeError):
        frame = pl.read_ndjson(text, infer_schema_length=_ROWS_FOR_TYPES)
        has_every_key = sum(frame.count().row(0)) == text.count(b'":')
        if has_every_key and pl.List(pl.Null) not in frame.dtypes:
            return frame
    return pl.read_ndjson(text, infer_schema_length=None)


def _read(part: Part) -> bytes:
    with blame(part.name, OSError):
        content = part.path.read_bytes() if part.path else part.read()
    if not (text := content.removeprefix(codecs.BOM_UTF8).strip()):
        raise empty_input(part.name)
    return text


def _parse(name: str, text: bytes, lines_before: int = 0) -> Any:
    try:
        return json.loads(decode(name, text))
    except RecursionError:
        raise BasketryError(f"{name} nests its values too deeply to be read.") from None
    except json.JSONDecodeError as error:
        raise BasketryError(
            f"{name} is not valid JSON at line {lines_before + error.lineno:,}, "
            f"column {error.colno}: {error.msg}."
        ) from None
