"""Parquet files that any tool can read, with facts and a checksum in their metadata."""

import io
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from basketry.errors import BasketryError
from basketry.host.forks import require_polars_threads
from basketry.options.inputs import FilePath
from basketry.options.urls import without_password

FORMAT = 2
_KEY, _SEAL_KEY = "basketry", "basketry_seal"
_SEAL, _BLANK = b"basketry-crc32:", b"00000000"
_GROUP_ROWS = 1 << 17
# Polars stores every category of an Enum in each group of rows.
_MOST_CATEGORIES = 10_000
_LONGEST_FOOTER = 1 << 24
#: The exceptions that parsing a damaged or foreign file can raise.
DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, KeyError, TypeError)
HOW_TO_SAVE = "Save rules with `basketry rules FILE -o rules.parquet`, or with `bk.write`."


def seal(table: pl.DataFrame, facts: Mapping[str, Any]) -> bytearray:
    """Return the bytes of the file. Its Enums become text, which older PyArrow needs."""
    as_text = {name: with_enum_as(dtype, pl.String()) for name, dtype in table.schema.items()}
    text = json.dumps({"format": FORMAT, **facts}, default=_plain_number)
    metadata = {_KEY: text, _SEAL_KEY: (_SEAL + _BLANK).decode()}
    # Parquet stores text and Enums alike. Changing only the schema is twice as quick as a cast.
    metadata["ARROW:schema"] = _arrow_schema(pl.DataFrame(schema=as_text))
    large = {n: as_text[n] for n, t in table.schema.items() if _n_categories(t) > _MOST_CATEGORIES}
    buffer = io.BytesIO()
    # Statistics on the lists of items would take most of the time.
    table.lazy().cast(pl.Schema(large)).sink_parquet(
        buffer, statistics=False, row_group_size=_GROUP_ROWS, metadata=metadata
    )
    content = bytearray(buffer.getbuffer())
    start = content.rindex(_SEAL + _BLANK) + len(_SEAL)
    content[start : start + len(_BLANK)] = _checksum(content, start)
    return content


def unseal(path: FilePath) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Return the table and the facts of a file, in any format so far, unless it is damaged."""
    require_polars_threads()
    name = repr(without_password(str(path)))
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise BasketryError(f"Cannot read {name}: {error.strerror or error}.") from error
    start = content.rfind(_SEAL, _footer_start(content)) + len(_SEAL)
    is_sealed = start >= len(_SEAL)
    if is_sealed and content[start : start + len(_BLANK)] != _checksum(content, start):
        raise BasketryError(
            f"{name} is damaged: it has changed since it was saved.",
            "Copy it again from where it came from, or save it afresh.",
        )
    try:
        facts = json.loads(pl.read_parquet_metadata(io.BytesIO(content))[_KEY])
        is_newer = facts["format"] > FORMAT
        # Format 1 had no checksum.
        if not is_newer and (is_sealed or facts["format"] == 1):
            return pl.read_parquet(content), facts
    except DAMAGE as error:
        raise foreign(path) from error
    if not is_newer:
        raise foreign(path)
    raise BasketryError(
        f"{name} is in format {facts['format']}, and this basketry reads up to {FORMAT}.",
        "A newer version wrote it: upgrade basketry.",
    )


def is_ours(path: Path) -> bool:
    """Say whether `seal` made a file, even one that has since been damaged."""
    require_polars_threads()
    try:
        with path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(max(0, size - 8))
            n_footer = min(int.from_bytes(file.read(4), "little"), _LONGEST_FOOTER)
            file.seek(max(0, size - 8 - n_footer))
            if _SEAL in file.read():
                return True
            file.seek(0)
            return _KEY in pl.read_parquet_metadata(file)
    except (OSError, *DAMAGE):
        return False


def peek(path: Path) -> dict[str, Any]:
    """Return the facts of a file without checking it, or none if they cannot be read."""
    try:
        with path.open("rb") as file:
            return dict(json.loads(pl.read_parquet_metadata(file)[_KEY]))
    except (OSError, *DAMAGE):
        return {}


def foreign(path: FilePath) -> BasketryError:
    """Return the error for a file that cannot be parsed as saved rules."""
    return BasketryError(f"{str(path)!r} is not a file of saved rules, or is damaged.", HOW_TO_SAVE)


def leaf_of(dtype: Any) -> Any:
    """Return the type of a column's values, inside any lists."""
    return leaf_of(dtype.inner) if isinstance(dtype, pl.List) else dtype


def with_leaf(dtype: Any, leaf: pl.DataType) -> pl.DataType:
    """Return the same nesting of lists around another type."""
    return pl.List(with_leaf(dtype.inner, leaf)) if isinstance(dtype, pl.List) else leaf


def with_enum_as(dtype: pl.DataType, leaf: pl.DataType) -> pl.DataType:
    """Return the type with `leaf` in place of its Enum, if it has one."""
    return with_leaf(dtype, leaf) if isinstance(leaf_of(dtype), pl.Enum) else dtype


def _n_categories(dtype: pl.DataType) -> int:
    leaf = leaf_of(dtype)
    return len(leaf.categories) if isinstance(leaf, pl.Enum) else 0


def _arrow_schema(frame: pl.DataFrame) -> str:
    buffer = io.BytesIO()
    frame.write_parquet(buffer)
    buffer.seek(0)
    return pl.read_parquet_metadata(buffer)["ARROW:schema"]


def _footer_start(content: bytes) -> int:
    return max(0, len(content) - 8 - int.from_bytes(content[-8:-4], "little"))


def _checksum(content: bytes | bytearray, start: int) -> bytes:
    """Return the checksum of all but the digits at `start`, where it is kept."""
    view = memoryview(content)
    return b"%08x" % zlib.crc32(view[start + len(_BLANK) :], zlib.crc32(view[:start]))


def _plain_number(number: Any) -> float:
    """Turn a NumPy, Decimal or Fraction option into a number that JSON can hold."""
    return int(number) if number == int(number) else float(number)
