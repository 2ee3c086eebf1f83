"""Standard streams that are closed, or that cannot carry every character."""

import codecs
import io
import os
import sys

_PLAIN = {"→": "->", "↔": "<->", "⇒": "=>", "≥": ">=", "≤": "<=", "∞": "inf", "…": "...", "·": "*"}
_SPELLING = "basketry-spelling"


def prepare_streams() -> None:
    """Give the program all three streams, each of which can print any text."""
    # A closed stream gets the null device, so that no file of results can take its descriptor.
    # Input and output are opened the wrong way round, so that using them still fails. What is
    # written to a closed standard error is simply dropped.
    for name, mode, flags in (
        ("stdin", "r", os.O_WRONLY),
        ("stdout", "w", os.O_RDONLY),
        ("stderr", "w", os.O_WRONLY),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    codecs.register_error(_SPELLING, _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELLING)


def drop_unwritable() -> None:
    """Discard the output that could not be written, or Python would try again as it exits."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def as_printed(text: str) -> str:
    """Return `text` as standard output will show it, so that a table can be aligned by that."""
    if getattr(sys.stdout, "errors", None) != _SPELLING:
        return text
    return text.encode(sys.stdout.encoding, _SPELLING).decode(sys.stdout.encoding)


def _spell(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    plain = lacking.translate(str.maketrans(_PLAIN))
    return plain.encode("ascii", "backslashreplace").decode(), error.end
