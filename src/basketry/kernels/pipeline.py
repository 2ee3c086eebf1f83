"""Numba's compiler, without the work that kernels have no use for.

Numba optimises each step three times and turns it into machine code, although a step is only ever
pasted into a kernel. Here a kernel is optimised once, with its steps in place, which compiles in
little over half the time. That takes some of Numba's private names. If a release lacks one of them,
Numba compiles in its own way.
"""

from typing import Any

import llvmlite.binding as llvm
from numba import config
from numba.core import codegen, compiler

_LIBRARY_NAMES = (
    "_ensure_finalized",
    "_finalize_final_module",
    "_get_module_for_linking",
    "_optimize_final_module",
    "_optimize_functions",
)
# These look for closures, array expressions, `with` blocks and overloads to be pasted in.
_IDLE_PASSES = {"InlineClosureLikes", "NopythonRewrites", "WithLifting", "InlineOverloads"}
_GENERATOR_NAMES = ("_data_layout", "_tm")


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=int(config.OPT))
        # Most loops here go over a few items, so unrolling would only make them slower to start.
        tuning.loop_vectorization, tuning.loop_unrolling = True, False
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    """The code of a step, which is kept for kernels to paste in but is never run by itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._for_kernels = self._final_module.clone()
        _set_linkage(self._for_kernels, llvm.Linkage.linkonce_odr)
        # LLVM makes no machine code for a function that is said to exist elsewhere.
        _set_linkage(self._final_module, llvm.Linkage.available_externally)
        super()._finalize_final_module()

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        return self._for_kernels


def _set_linkage(module: Any, linkage: Any) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage != llvm.Linkage.internal:
            function.linkage = linkage


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """The `pipeline_class` of a kernel."""

    _library_class = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        """Return Numba's passes, less those for things that no kernel has."""
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [each for each in passes.passes if each[0].__name__ not in _IDLE_PASSES]
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        """Compile into a library of our own, if this release of Numba is understood."""
        generator = self.state.targetctx.codegen()
        needed = (codegen.JITCodeLibrary, _LIBRARY_NAMES), (generator, _GENERATOR_NAMES)
        if all(hasattr(owner, name) for owner, names in needed for name in names):
            self.state.library = self._library_class(generator, function.__qualname__)
            self.state.library.enable_object_caching()
        return super().compile_extra(function)


class StepCompiler(KernelCompiler):
    """The `pipeline_class` of a step."""

    _library_class = _StepLibrary
