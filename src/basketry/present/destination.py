"""Writing a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from basketry.errors import BasketryError
from basketry.options.inputs import FilePath
from basketry.options.urls import without_password

DATABASE_SUFFIXES = (".sqlite", ".sqlite3", ".duckdb")
TABLE_SUFFIXES = (".csv", ".jsonl", ".ndjson", ".parquet", ".xlsx", *DATABASE_SUFFIXES)
PAGE_SUFFIXES = (".html", ".htm")

_drafts: set[Path] = set()


def check_destination(
    path: FilePath, suffixes: Collection[str], inputs: Iterable[FilePath] = ()
) -> Path:
    """Return `path` if a file of one of those formats can be written there without loss."""
    if not isinstance(path, str | os.PathLike):
        raise BasketryError(f"path must be the name of a file, got {type(path).__name__}.")
    target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for ~unknown)
    name = repr(without_password(str(path)))
    # A database gains a table, and keeps those that were read.
    if target.suffix.lower() not in DATABASE_SUFFIXES and is_among(target, inputs):
        raise BasketryError(
            f"{name} is an input, so it is not overwritten.", "Choose another name."
        )
    if target.suffix.lower() not in suffixes:
        raise BasketryError(
            f"Cannot tell which format to write from the name {name}.",
            f"End it in {'one of ' * (len(suffixes) > 1)}{', '.join(suffixes)}.",
        )
    with _explaining_failure(target):
        real = Path(os.path.realpath(target))
        if not real.parent.is_dir():
            raise BasketryError(
                f"The folder {str(target.parent)!r} does not exist.",
                "Create it, or write somewhere else.",
            )
        if real.exists() and not real.is_file():
            raise BasketryError(f"{name} is not a regular file.", "Choose another name.")
        if not all(os.access(each, os.W_OK) for each in (real, real.parent) if each.exists()):
            raise BasketryError(f"No permission to write {name}.", "Write somewhere else.")
    return target


def is_among(target: Path, inputs: Iterable[FilePath]) -> bool:
    """Say whether `target` is one of these files, under any of its names."""
    return any(_is_same_file(target, source) for source in inputs)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield an empty file that takes the place of `target` if the block ends without an error."""
    real = Path(os.path.realpath(target))
    draft = real.with_name(f".basketry-{os.urandom(6).hex()}.tmp")
    with _explaining_failure(target):
        try:
            _drafts.add(draft)
            draft.touch(exist_ok=False)
            with suppress(FileNotFoundError):
                shutil.copymode(real, draft)
            yield draft
            draft.replace(real)
        finally:
            with suppress(OSError):
                draft.unlink()
            _drafts.discard(draft)


def remove_drafts() -> None:
    """Remove the partly written files, before an exit that skips the `finally` blocks."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _explaining_failure(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BasketryError(f"Cannot write {str(target)!r}: {error.strerror or error}.") from error


def _is_same_file(target: Path, source: FilePath) -> bool:
    try:
        return target.samefile(source)
    except OSError:
        return False
