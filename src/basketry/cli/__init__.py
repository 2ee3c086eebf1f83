"""The command line. It holds no logic of its own, and loads the library only to run a command."""

import errno
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

import basketry as bk
from basketry.cli import assistant, console
from basketry.cli.flags import Command, Program, as_command
from basketry.cli.signals import Signals
from basketry.cli.streams import drop_unwritable, prepare_streams
from basketry.errors import BasketryError
from basketry.present.destination import remove_drafts

#: Each command, with the module of `commands` that defines it. The help keeps this order.
COMMANDS = {
    "demo": "report",
    "inspect": "inspect",
    "rules": "mining",
    "itemsets": "mining",
    "pairs": "mining",
    "later": "mining",
    "sequences": "mining",
    "explain": "analysis",
    "impact": "analysis",
    "themes": "analysis",
    "compare": "analysis",
    "recount": "analysis",
    "recommend": "recommend",
    "report": "report",
    "compile": "compile",
}

_FAILURE, _MISTAKE, _INTERRUPTED = 1, 2, 130
_SYSTEM_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ENOMEM}


def main() -> None:
    """Run as the `basketry` program."""
    prepare_streams()
    signals = Signals(console.wipe_bar, remove_drafts)
    gc.set_threshold(assistant.OBJECTS_PER_COLLECTION)
    # glibc returns each freed block to the system, to be faulted in again page by page, until it
    # has seen one larger block freed. This one is never touched, so it costs nothing.
    bytes(30 << 20)
    status = _FAILURE
    try:
        status = run(sys.argv[1:])
    finally:
        if signals.status or status == _INTERRUPTED:
            signals.end()
    drop_unwritable()
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        with console.session(arguments):
            _build_app(arguments)(list(arguments), prog_name="basketry")
    except BasketryError as error:
        console.complain(error.message)
        return _FAILURE if getattr(error.__cause__, "errno", None) in _SYSTEM_FAULTS else _MISTAKE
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
