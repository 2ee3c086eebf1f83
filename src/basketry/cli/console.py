"""The two streams: results on standard output; notes, errors and progress on standard error."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from textwrap import TextWrapper

import typer

from basketry.cli import assistant
from basketry.cli.streams import as_printed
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
    has_asked_for_assistant: bool = False
    notes: set[str] = field(default_factory=set)
    bar: Progress | None = None
    bar_scope: ExitStack = field(default_factory=ExitStack)
    assistant_scope: ExitStack = field(default_factory=ExitStack)


_state = _State()

#: The width that results are fitted to, or None in a pipe or a file.
width = terminal_width


@contextmanager
def session(arguments: Sequence[str]) -> Iterator[None]:
    """Start afresh for a command line, and leave no bar or process behind it."""
    global _state
    _state = _State(arguments)
    try:
        with _state.assistant_scope:
            yield
    finally:
        wipe_bar()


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
    wipe_bar()
    with writing_results():
        typer.echo(as_printed(text))


@contextmanager
def writing_results() -> Iterator[None]:
    """Say so if writing to standard output fails, unless the cause is a closed pipe."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OSError(f"Cannot write to standard output: {error.strerror}.") from error


def wrap(text: str) -> str:
    """Break sentences between words to fit the terminal. In a pipe each stays on one line."""
    if (columns := width()) is None:
        return text
    wrapper = TextWrapper(
        columns, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(map(wrapper.fill, text.split("\n")))


def note(message: str) -> None:
    """Print a sentence on standard error, with the options that it names as flags, once."""
    if message in _state.notes:
        return
    _state.notes.add(message)
    wipe_bar()
    text = _for_terminal(message)
    _to_standard_error(wrap(text) if sys.stderr.isatty() else text)


def complain(message: str) -> None:
    """Print a user's mistake."""
    _to_standard_error(f"{style('Error:', fg='red', bold=True)} {_for_terminal(message)}")


def style(text: str, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """Add colour or weight to `text`. It stays plain in a pipe, and if NO_COLOR is set."""
    if os.environ.get("NO_COLOR"):
        return text
    return typer.style(text, fg=fg, bold=bold or None, dim=dim or None)


def progress(stage: str, done: float | None) -> None:
    """Show the library's progress as a bar, on a terminal. Compiling is announced anywhere."""
    from basketry.jobs import COMPILING
    from basketry.kernels.cache import writable_folder

    if stage == COMPILING and not _state.has_announced_compiling:
        _state.has_announced_compiling = True
        note(f"{COMPILING}{' (once for each feature)' if writable_folder() else ''}...")
        _start_assistant()
    if sys.stderr.isatty():
        _state.bar = _state.bar or _state.bar_scope.enter_context(progress_bar())
        _state.bar("Compiling" if stage == COMPILING else stage, done)


def expect_compiling() -> None:
    """Start the assistant as soon as a kernel is compiled, even before a job reports that."""
    from basketry.kernels.jit import ON_COMPILING

    ON_COMPILING.append(_start_assistant)
    _state.assistant_scope.callback(ON_COMPILING.remove, _start_assistant)


def _start_assistant() -> None:
    from basketry.kernels.cache import writable_folder

    if not _state.has_asked_for_assistant:
        _state.has_asked_for_assistant = True
        if writable_folder():
            assistant.start(_state.assistant_scope)


def wipe_bar() -> None:
    """Take any progress bar off the terminal."""
    _state.bar_scope.close()
    _state.bar = None


def _to_standard_error(text: str) -> None:
    # A note that cannot be shown is no reason to lose the result.
    with suppress(OSError):
        typer.echo(text, err=True)


def _for_terminal(message: str) -> str:
    lines = worded(message, _state.dialect).split("\n")
    return "\n".join(map(escape_controls, lines))
