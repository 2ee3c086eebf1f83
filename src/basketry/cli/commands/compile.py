"""`basketry compile`."""

from basketry.cli import console
from basketry.options.running import RunOptions


def compile(running: RunOptions) -> None:
    """Compile every kernel now, as when a container image is built, so that no job waits for it."""
    from basketry.compiling import compile_kernels

    console.say(f"The kernels are ready in {compile_kernels(running)}")
