"""The two streams: results on standard output; notes, errors and progress on standard error."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from textwrap import TextWrapper

import typer

from basketry.messages import Dialect, worded
from basketry.options.urls import without_password
from basketry.progress import Progress, progress_bar
from basketry.wording.text import escape_controls, terminal_width


@dataclass
class _State:
    """What one command line has said so far."""

    arguments: Sequence[str] = ()
    dialect: Dialect = field(default_factory=Dialect)
    has_announced_compiling: bool = False
    bar: Progress | None = None
    bar_scope: ExitStack = field(default_factory=ExitStack)


_state = _State()

#: The width that results are fitted to, or None in a pipe or a file.
width = terminal_width


@contextmanager
def session(arguments: Sequence[str]) -> Iterator[None]:
    """Start afresh for a command line, and leave no bar behind it."""
    global _state
    _state = _State(arguments)
    try:
        yield
    finally:
        _wipe_bar()


def speak(dialect: Dialect) -> None:
    """Word the library's advice in this way from now on."""
    _state.dialect = dialect


def dialect() -> Dialect:
    """Return how the running command spells options."""
    return _state.dialect


def typed_arguments() -> Sequence[str]:
    """Return the command line, without the program's name and with any password hidden."""
    return [without_password(argument) for argument in _state.arguments]


def say(text: str = "") -> None:
    """Print part of the result. Users' text in it must have been through `wording.text`."""
    _wipe_bar()
    typer.echo(text)


def wrap(text: str) -> str:
    """Break sentences between words to fit the terminal. In a pipe each stays on one line."""
    if (columns := width()) is None:
        return text
    wrapper = TextWrapper(
        columns, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, text.split("\n")))


def note(message: str) -> None:
    """Print a sentence on standard error, with the options that it names as flags."""
    _wipe_bar()
    text = _for_terminal(message)
    typer.echo(wrap(text) if sys.stderr.isatty() else text, err=True)


def complain(message: str) -> None:
    """Print a user's mistake."""
    typer.echo(f"{style('Error:', fg='red', bold=True)} {_for_terminal(message)}", err=True)


def style(text: str, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """Dress `text` for a terminal. The dress is dropped in a pipe, and if NO_COLOR is set."""
    if os.environ.get("NO_COLOR"):
        return text
    return typer.style(text, fg=fg, bold=bold or None, dim=dim or None)


def progress(stage: str, done: float | None) -> None:
    """Take the library's progress: a bar on a terminal, and anywhere the notice of compiling."""
    from basketry.jobs import COMPILING

    if stage == COMPILING and not _state.has_announced_compiling:
        _state.has_announced_compiling = True
        note(f"{COMPILING}...")
    if sys.stderr.isatty():
        _state.bar = _state.bar or _state.bar_scope.enter_context(progress_bar())
        _state.bar("Compiling" if stage == COMPILING else stage, done)


def _wipe_bar() -> None:
    _state.bar_scope.close()
    _state.bar = None


def _for_terminal(message: str) -> str:
    lines = worded(message, _state.dialect).split("\n")
    return "\n".join(map(escape_controls, lines))
