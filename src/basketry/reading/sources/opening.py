"""The choice between files, databases, streams and objects."""

import io
import os
from contextlib import ExitStack
from typing import Any

from basketry.errors import BasketryError
from basketry.options.reading import ReadOptions
from basketry.options.urls import is_url
from basketry.reading.sources.files import open_files, open_stream, refuse_option
from basketry.reading.sources.frame import blame
from basketry.reading.sources.objects import open_object
from basketry.reading.sources.scan import TableSource

_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".gz", ".parquet", ".xlsx", ".jsonl")
_CONNECTION_METHODS = ("cursor", "fetchall", "raw_connection", "exec_driver_sql", "get_bind")


def open_source(source: Any, options: ReadOptions, stack: ExitStack) -> TableSource:
    """Open whatever `read` takes. `stack` closes it again."""
    if _is_database(source):
        from basketry.reading.sources.databases import open_connection, open_url

        return (open_url if is_url(source) else open_connection)(source, options.query)
    if isinstance(source, str | os.PathLike):
        return open_files([source], options, stack)
    if hasattr(source, "read") and hasattr(source, "closed"):
        return open_stream("an open file", source, options, stack)
    if type(source).__module__.startswith("openpyxl.workbook"):
        with blame("The workbook", TypeError):
            source.save(saved := io.BytesIO())
        return open_stream("an open workbook", io.BytesIO(saved.getvalue()), options, stack)
    if hasattr(source, "__next__") and not hasattr(source, "__arrow_c_stream__"):
        source = list(source)
    if isinstance(source, list | tuple) and source and all(map(_is_path, source)):
        if not any(map(is_url, source)):
            return open_files(list(source), options, stack)
        if len(source) > 1:
            raise BasketryError("A database must be read by itself.", "Give only its URL.")
        return open_source(source[0], options, stack)
    refuse_option("query", options, "a database", f"a {type(source).__name__}")
    return open_object(source, options)


def _is_database(source: Any) -> bool:
    """Say whether `source` is a URL, or some driver's connection. A relation is read as Arrow."""
    is_connection = any(hasattr(type(source), method) for method in _CONNECTION_METHODS)
    return is_url(source) or (is_connection and not hasattr(source, "__arrow_c_stream__"))


def _is_path(entry: Any) -> bool:
    """Tell the name of a file from a basket that is written as one string."""
    if not isinstance(entry, str):
        return isinstance(entry, os.PathLike)
    is_database = is_url(entry) and not entry.startswith("http")
    return entry == "-" or is_database or entry.lower().endswith(_ENDINGS) or os.path.exists(entry)  # noqa: PTH110
