"""Keeping compiled kernels between runs.

The cache is only a speed-up: whatever goes wrong here, the kernel is compiled and the job goes on.

Numba's own cache cannot be read where it cannot be written, loads damaged machine code unchecked,
and imports the whole compiler first, which takes longer than most jobs do. So each kernel is kept
in one file with a checksum. That takes some of Numba's private methods, and if a release changes
them, its own cache takes over.
"""

import hashlib
import logging
import os
import pickle
import sys
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_WAY_OUT = (
    "Set NUMBA_CACHE_DIR to a folder that can be written, "
    "or run `basketry compile` while the image is built."
)

#: Why each kernel that this process compiled could not be kept.
failures: list[str] = []


def keep_between_runs(dispatcher: Any) -> None:
    """Give a kernel its cache. Its qualified name must change whenever its source does."""
    with suppress(Exception):
        expected = {name for name in dir(dispatcher._cache) if not name.startswith("_")}
        if expected <= set(dir(_KernelCache)):
            dispatcher._cache = _KernelCache(dispatcher.py_func)
            return
    with suppress(Exception):
        dispatcher.enable_caching()


def writable_folder() -> Path | None:
    """Return the folder where newly compiled kernels are kept, if there is one."""
    return next(filter(_is_writable, _folders()), None)


def _folders() -> Iterator[Path]:
    """Yield the places for kernels, in Numba's order."""
    if numba.config.CACHE_DIR:
        yield Path(numba.config.CACHE_DIR, "basketry")
    yield Path(__file__).with_name("__pycache__")
    with suppress(ImportError):
        from numba.misc.appdirs import user_cache_dir

        yield Path(user_cache_dir("numba", appauthor=False), "basketry")


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.path.isdir(folder) and os.access(folder, os.W_OK)  # noqa: PTH112 (never raises)


def _read(name: str) -> bytes | None:
    """Return the first sound copy of a file. The search ends where a new one would be written."""
    for folder in _folders():
        with suppress(OSError):
            stored = (folder / name).read_bytes()
            checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(content).digest() == checksum:
                return content
        if _is_writable(folder):
            break
    return None


def _write(name: str, content: bytes) -> None:
    """Write a file whole or not at all, and say once if that fails."""
    if (folder := writable_folder()) is None:
        _report("no cache folder can be written")
        return
    partial = folder / f"{uuid.uuid4().hex}.partial"
    try:
        partial.write_bytes(hashlib.sha256(content).digest() + content)
        partial.replace(folder / name)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        _report(f"{folder}: {error.strerror}")


def _report(reason: str) -> None:
    # Not `warnings.warn`, which a host's filters could turn into the failure of the job.
    if not failures:
        logging.getLogger("basketry").warning(
            "The compiled kernels cannot be kept (%s), so every run compiles them again. %s",
            reason,
            _WAY_OUT,
        )
    failures.append(reason)


class _KernelCache:
    """What a Numba dispatcher expects of its cache."""

    cache_path = None

    def __init__(self, function: Any) -> None:
        self._function = function
        self._is_enabled = True
        self._is_understood = True

    def enable(self) -> None:
        self._is_enabled = True

    def disable(self) -> None:
        self._is_enabled = False

    def flush(self) -> None:
        """Have the kernel compiled afresh, as `recompile` expects."""
        self.disable()

    def load_overload(self, *arguments: Any, **keywords: Any) -> Any:
        if not self._is_enabled:
            return None
        try:
            if (result := self._load(*arguments, **keywords)) is not None:
                return result
        except Exception:
            self._is_understood = False
        return self._ask_numba("load_overload", *arguments, **keywords)

    def save_overload(self, *arguments: Any, **keywords: Any) -> None:
        if not self._is_enabled:
            return
        if self._is_understood:
            with suppress(Exception):
                self._save(*arguments, **keywords)
                return
        self._ask_numba("save_overload", *arguments, **keywords)

    def _load(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys

        # Before the read, so that a release without it is noticed on the very first run.
        rebuild = CompileResult._rebuild
        if (content := _read(self._file_name(signature, context))) is None:
            return None
        rtsys.initialize(context)
        return rebuild(context, *pickle.loads(content))

    def _save(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        # Code that holds an address is valid in this process alone.
        if not result.library.has_dynamic_globals:
            _write(self._file_name(signature, result.target_context), dumps(result._reduce()))

    def _file_name(self, signature: Any, context: Any) -> str:
        """Name the file after all that the machine code depends on."""
        key = (
            self._function.__module__,
            [str(kind) for kind in getattr(signature, "args", signature)],
            context.codegen().magic_tuple(),
            sys.implementation.cache_tag,
            sys.modules["llvmlite"].__version__,
            numba.__version__,
            numba.config.BOUNDSCHECK,
            numba.config.OPT,
        )
        module = self._function.__module__.rpartition(".")[2]
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return f"{module}.{self._function.__qualname__}-{digest}.nbc"

    def _ask_numba(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        with suppress(Exception):
            from numba.core.caching import FunctionCache

            return getattr(FunctionCache(self._function), method)(*arguments, **keywords)
        return None
