"""The command line. It holds no logic of its own, and loads the library only to run a command."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import console
from basketry.cli.flags import Command, Program, as_command
from basketry.errors import BasketryError

#: Each is the function of that name in this module of `commands`. The help keeps this order.
COMMANDS = {
    "demo": "report",
    "inspect": "inspect",
    "rules": "mining",
    "itemsets": "mining",
    "pairs": "mining",
    "explain": "analysis",
    "impact": "analysis",
    "compare": "analysis",
    "recount": "analysis",
    "recommend": "recommend",
    "report": "report",
}

_FAILURE, _MISTAKE, _INTERRUPTED = 1, 2, 130


def main() -> None:
    """Run as the `basketry` program."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # Loading Numba and Polars makes a great many objects and no garbage worth the search.
    gc.set_threshold(1_000_000)
    # glibc returns each freed block to the system, to be faulted in again page by page, until it
    # has seen one larger block freed. This one is never touched, so it costs nothing.
    bytes(30 << 20)
    status = run(sys.argv[1:])
    if status == _INTERRUPTED:
        # An orderly exit would wait for threads that are still inside Polars or the compiler.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        with console.session(arguments):
            _build_app(arguments)(list(arguments), prog_name="basketry")
    except BasketryError as error:
        console.complain(error.message)
        return _MISTAKE
    except (MemoryError, OSError) as error:
        console.complain(str(error) or "Out of memory.")
        return _FAILURE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _build_app(arguments: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        cls=Program,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_basketry)
    # Only the command that will run is built, which saves a noticeable part of a short job.
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        function = getattr(import_module(f"{__name__}.commands.{COMMANDS[name]}"), name)
        app.command(name, cls=Command)(as_command(function))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        console.say(f"basketry {bk.__version__}")
        raise typer.Exit


def _basketry(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Find what is bought together, and whether the link is real. Start with `basketry demo`."""
