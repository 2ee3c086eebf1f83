"""Files, folders, patterns of files and streams, opened by their format."""

import glob
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.messages import Message, mention, omit
from basketry.model.sealed import peek
from basketry.options.reading import ReadOptions
from basketry.reading.sources.frame import FrameSource, blame, concat_frames
from basketry.reading.sources.head import decode
from basketry.reading.sources.json_files import open_json
from basketry.reading.sources.scan import Origin, TableSource
from basketry.reading.sources.streams import Part, as_utf8, part_of_file, part_of_stream, unpack
from basketry.reading.sources.text import TextSource
from basketry.reading.sources.toolkits import open_toolkit_file, toolkit_of

_FORMATS = {
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".arrow", ".feather", ".ipc"], "arrow"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json lines"),
    ".json": "json",
}
_DATABASES = ("sqlite", "duckdb")
_PACKED = re.compile(r"\.(?:gz|gzip|bz2|xz|zip)$")
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_JSON_OBJECTS = re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:')


def open_files(
    names: list[str | os.PathLike[str]], options: ReadOptions, stack: ExitStack
) -> TableSource:
    """Open the files that `names` give or match. They must all be of one format."""
    if names == ["-"] or names == [Path("-")]:
        return open_stream(
            "standard input", getattr(sys.stdin, "buffer", sys.stdin), options, stack
        )
    paths = tuple(dict.fromkeys(path for name in names for path in _expand(Path(name))))
    parts = [part_of_file(path, stack) for path in paths]
    return _open_parts(origin_of(names, paths), parts, options, stack)


def origin_of(names: list[str | os.PathLike[str]], paths: tuple[Path, ...]) -> Origin:
    """Name the files that `names` gave or matched."""
    name = paths[0].name if len(paths) == 1 else f"{len(paths)} files from {paths[0].name} on"
    if len(names) == 1 and Path(names[0]).is_dir():
        name = f"the folder {Path(names[0]).resolve().name}"
    return Origin(name, paths)


def open_stream(name: str, stream: Any, options: ReadOptions, stack: ExitStack) -> TableSource:
    """Open what a file that is open already holds."""
    with blame(name, OSError, ValueError):
        if isinstance(stream.read(0), str):
            stream, options = io.BytesIO(stream.read().encode()), options.but(encoding=None)
    return _open_parts(Origin(name), [part_of_stream(name, stream)], options, stack)


def format_of(paths: Iterable[Path]) -> str:
    """Return the one format that the names of these files show."""
    return _one_format(_FORMATS.get(_suffix(path.name), "text") for path in paths)


def is_delimited(name: str, start: bytes) -> bool:
    """Say whether a text that starts so is neither JSON nor in a toolkit's format."""
    return not (_JSON_OBJECTS.match(start) or toolkit_of(_suffix(name), start))


def partition_columns(paths: Sequence[Path]) -> tuple[str, ...]:
    """Return the columns that folders named like `store=7` give to several files."""
    folders = paths[0].parts[:-1] if len(paths) > 1 else ()
    return tuple(name.partition("=")[0] for name in folders if "=" in name)


def refuse_option(option: str, options: ReadOptions, purpose: str, name: str) -> None:
    """Refuse an option that is for another kind of source."""
    if getattr(options, option) is not None:
        fact = Message(mention(option), f" is for {purpose}, and {name} is not one.")
        raise BasketryError(fact, "Leave out ", omit(option), ".")


def _open_parts(
    origin: Origin, packed: list[Part], options: ReadOptions, stack: ExitStack
) -> TableSource:
    unpacked = [unpack(part, stack) for part in packed]
    parts = [part for part, _ in unpacked]
    kind = _one_format(kind or _FORMATS.get(_suffix(p.name), "text") for p, kind in unpacked)
    if kind != "workbook":
        refuse_option("sheet", options, "a workbook", origin.name)
    if kind in _DATABASES and len(parts) == 1 and parts[0].path:
        from basketry.reading.sources.databases import open_database_file

        return open_database_file(parts[0].path, kind, options.query)
    refuse_option("query", options, "a database file", origin.name)
    if kind == "workbook":
        from basketry.reading.sources.workbook import open_workbooks

        return open_workbooks(origin, parts, options, stack)
    if kind in ("parquet", "arrow"):
        return _open_columnar(origin, parts, kind, options)
    if kind not in ("text", "json", "json lines"):
        raise BasketryError(
            f"{origin.name} is a {kind} file, which cannot be read in this way.",
            "Give one database by its name."
            if kind in _DATABASES
            else "Unpack it, or save it as CSV.",
        )
    parts = [as_utf8(part, options.encoding, stack) for part in parts]
    origin, start = origin._replace(is_text=True), parts[0].start()
    if kind != "text" or _JSON_OBJECTS.match(start):
        return open_json(origin, parts, kind == "json lines", options, stack)
    if options.skip_rows is None and (toolkit := toolkit_of(_suffix(parts[0].name), start)):
        if len(parts) > 1 and toolkit in ("arff", "tab"):
            raise BasketryError(f"Files in the {toolkit} format must be read one at a time.")
        text = "\n".join(decode(part.name, part.read()) for part in parts)
        return open_toolkit_file(origin, toolkit, text)
    return TextSource(origin, parts, options, stack)


def _open_columnar(
    origin: Origin, parts: list[Part], kind: str, options: ReadOptions
) -> FrameSource:
    """Open Parquet or Arrow files. A folder named like `store=7` gives its rows that column."""
    scan = pl.scan_parquet if kind == "parquet" else pl.scan_ipc
    paths = [part.path for part in parts if part.path]
    if kind == "parquet" and paths and not (options.layout or options.item):
        _refuse_saved_result(paths[0])
    partitions = partition_columns(paths)
    with blame(origin.name, OSError):
        if partitions and len(paths) == len(parts):
            frame = scan(paths, glob=False, hive_partitioning=True)
        else:
            sources = [part.path or io.BytesIO(part.read()) for part in parts]
            frame = concat_frames([scan(source, glob=False) for source in sources])
        # pandas saves the row numbers of a filtered frame under such a name.
        if row_numbers := list(filter(_PANDAS_INDEX.fullmatch, frame.collect_schema())):
            frame = frame.drop(row_numbers)
    return FrameSource(origin._replace(partitions=partitions), frame, item=options.item)


def _refuse_saved_result(path: Path) -> None:
    """Refuse a result in the place of sales, since its lists of items would pass for baskets."""
    if holds := peek(path).get("holds"):
        raise BasketryError(
            f"{path.name} is a saved result ({holds}), and this needs sales.",
            "Give the sales in its place.",
        )


def _suffix(name: str) -> str:
    return Path(_PACKED.sub("", name.lower())).suffix


def _one_format(formats: Iterable[str]) -> str:
    if len(kinds := set(formats)) > 1:
        raise BasketryError(
            f"Files read together must have one format, got {' and '.join(sorted(kinds))}."
        )
    return kinds.pop()


def _expand(path: Path) -> list[Path]:
    path = Path(os.path.expanduser(path))  # noqa: PTH111
    if os.path.isdir(path):  # noqa: PTH112
        return _parquet_in(path)
    if os.path.exists(path):  # noqa: PTH110
        return [path]
    if matches := sorted(filter(Path.is_file, map(Path, glob.glob(str(path), recursive=True)))):  # noqa: PTH207
        return matches
    raise BasketryError(f"There is no file {str(path)!r}.", "Check the name and the folder.")


def _parquet_in(folder: Path) -> list[Path]:
    """List the Parquet files of a folder, and of its subfolders that are named like `store=7`."""

    def walk(place: Path) -> Iterable[Path]:
        for entry in sorted(place.iterdir()):
            if entry.is_dir() and "=" in entry.name:
                yield from walk(entry)
            elif entry.name[0] not in "._" and _FORMATS.get(_suffix(entry.name)) == "parquet":
                yield entry

    with blame(str(folder), OSError):
        if found := list(walk(folder)):
            return found
    raise BasketryError(
        f"{folder} is a folder with no Parquet files.",
        f"To read its files, give '{folder / '*.csv'}'.",
    )
