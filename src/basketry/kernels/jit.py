"""How kernels are compiled. Every kernel imports this file, so a change to it renews them all."""

import hashlib
import pkgutil
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from basketry.kernels import cache as kernel_cache
from basketry.kernels.pipeline import KernelCompiler, StepCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Without its runtime Numba cannot allocate, but it also counts no references to arrays, which
# halves the compile time and makes slices free. Drivers hand every kernel its working space.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_STEP_OPTIONS = {**_OPTIONS, "forceinline": True, "pipeline_class": StepCompiler}
_KERNEL_IMPORT = re.compile(rb"^from (basketry\.kernels\.[\w.]+) import", re.MULTILINE)

KERNELS: list[Any] = []
#: Each of these is called whenever a compilation starts, on the thread that compiles.
ON_COMPILING: list[Callable[[], None]] = []


def kernel(function: Function) -> Function:
    """Compile `function` on its first call from Python, to run without the GIL."""
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    # With no source to read, a change could not be noticed, so nothing is kept.
    with suppress(OSError):
        # The cache is named after the function.
        function.__qualname__ += f"_{_digest(function.__module__)}"
        kernel_cache.keep_between_runs(compiled)
    KERNELS.append(compiled)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Let kernels call `function`, which is compiled into each of them."""
    return cast(Function, register_jitable(**_STEP_OPTIONS)(function))


def routine(function: Function) -> Function:
    """Make a step that is too long to paste in at every call."""
    return cast(Function, register_jitable(**{**_STEP_OPTIONS, "forceinline": False})(function))


def summing(function: Function) -> Function:
    """Make a step that may add floats in any order, so that its sums can be vectorised."""
    freedom = {"reassoc", "nsz"}
    return cast(Function, register_jitable(fastmath=freedom, **_STEP_OPTIONS)(function))


def view(function: Function) -> Function:
    """Make a step that returns an array, which Numba allows only if its source is pasted in."""
    return cast(Function, numba.njit(inline="always")(function))


@cache
def _digest(module: str) -> str:
    """Digest a module of kernels together with every such module that it imports."""
    package, _, name = module.rpartition(".")
    text = pkgutil.get_data(package, f"{name}.py") if package else None
    if text is None:
        raise FileNotFoundError(module)
    imported = (_digest(found.decode()) for found in _KERNEL_IMPORT.findall(text))
    return hashlib.sha256(text + "".join(imported).encode()).hexdigest()[:12]


def is_compiling() -> bool:
    """Say whether any thread is compiling a kernel, as opposed to loading or running one."""
    return _Compiles.depth > 0


class _Compiles(numba.core.event.Listener):  # type: ignore[misc]
    depth = 0

    def on_start(self, event: object) -> None:
        _Compiles.depth += 1
        for notify in ON_COMPILING:
            notify()

    def on_end(self, event: object) -> None:
        _Compiles.depth -= 1


numba.core.event.register("numba:compile", _Compiles())
