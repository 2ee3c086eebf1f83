"""How kernels are compiled, cached and announced."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Without its runtime Numba cannot allocate, but it also counts no references to arrays, which
# halves the compile time and makes slices free. Drivers hand every kernel its working space.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_KERNEL_IMPORT = re.compile(rb"^from basketry\.kernels\.(\w+) import", re.MULTILINE)

KERNELS: list[Any] = []


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, to run without the GIL."""
    source = Path(function.__code__.co_filename)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # From a zip, or with no writable cache folder (RuntimeError), compile in memory each time.
    if source.is_file():
        # Numba names the cache after the function, and notices changes in its own file only.
        function.__qualname__ += f"_{_digest(source)}"
        with suppress(RuntimeError):
            compiled._cache = _QuickCache(function)
    KERNELS.append(compiled)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Let kernels call `function`, which is compiled into each of them."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def summing(function: Function) -> Function:
    """Make a step that may add floats in any order, so that its sums can be vectorised."""
    freedom = {"reassoc", "nsz"}
    return cast(
        Function, register_jitable(forceinline=True, fastmath=freedom, **_OPTIONS)(function)
    )


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, without first importing the whole compiler and `scipy.linalg` with it.

    That takes longer than most jobs do, and machine code needs none of it. On a miss, the compiler
    loads itself.
    """

    def load_overload(self, sig: object, target_context: object) -> object:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)
        return None


def view(function: Function) -> Function:
    """Make a step that returns an array, which Numba allows only if its source is pasted in."""
    return cast(Function, numba.njit(inline="always")(function))


@cache
def _digest(source: Path) -> str:
    """Digest a file of kernels together with every such file that it imports."""
    text = source.read_bytes()
    imported = [source.with_name(f"{name.decode()}.py") for name in _KERNEL_IMPORT.findall(text)]
    return hashlib.sha256(text + "".join(map(_digest, imported)).encode()).hexdigest()[:12]


def is_compiling() -> bool:
    """Say whether any thread is compiling a kernel, as opposed to loading or running one."""
    return _Compiles.depth > 0


class _Compiles(numba.core.event.Listener):  # type: ignore[misc]
    depth = 0

    def on_start(self, event: object) -> None:
        _Compiles.depth += 1

    def on_end(self, event: object) -> None:
        _Compiles.depth -= 1


numba.core.event.register("numba:compile", _Compiles())
