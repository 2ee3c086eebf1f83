"""The choice between files, streams and objects."""

import os
from contextlib import ExitStack
from typing import Any

from basketry.options.reading import ReadOptions
from basketry.reading.sources.files import open_files, open_stream
from basketry.reading.sources.grid import Grid
from basketry.reading.sources.objects import open_object

_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".gz", ".parquet", ".xlsx", ".jsonl")


def open_source(source: Any, options: ReadOptions, stack: ExitStack) -> Grid:
    """Open whatever `read` takes. `stack` closes it again."""
    if isinstance(source, str | os.PathLike):
        return open_files([source], options, stack)
    if hasattr(source, "read") and hasattr(source, "closed"):
        return open_stream("an open file", source, options, stack)
    if hasattr(source, "__next__") and not hasattr(source, "__arrow_c_stream__"):
        source = list(source)
    if isinstance(source, list | tuple) and source and all(map(_is_path, source)):
        return open_files(list(source), options, stack)
    return open_object(source, options)


def _is_path(entry: Any) -> bool:
    """Tell the name of a file from a basket that is written as one string."""
    if isinstance(entry, str):
        return entry == "-" or entry.lower().endswith(_ENDINGS) or os.path.exists(entry)  # noqa: PTH110
    return isinstance(entry, os.PathLike)
