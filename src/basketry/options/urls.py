"""Addresses of databases, whose passwords are never shown."""

import re
from urllib.parse import unquote

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
# People paste passwords unescaped, so everything up to the last @ is taken as the password.
_PASSWORDS = (r"(?is)(password=)([^&]*)", r"(?s)(://[^:/@]*:)(.*)(?=@)")
HIDDEN = "***"


def is_url(source: object) -> bool:
    """Say whether `source` is a URL and not the name of a file."""
    return isinstance(source, str) and bool(_URL.match(source))


def without_password(text: str) -> str:
    """Return a URL with its password hidden, and any other text as it is.

    >>> without_password("postgresql://ann:s3@cret@db/shop")
    'postgresql://ann:***@db/shop'
    """
    for pattern in _PASSWORDS if is_url(text) else ():
        text = re.sub(pattern, rf"\1{HIDDEN}", text)
    return text


def scrub_passwords(message: str, url: str) -> str:
    """Hide the password of `url` in a driver's message, which may quote any piece of it."""
    secrets = [found[2] for pattern in _PASSWORDS for found in re.finditer(pattern, url)]
    pieces = {piece for each in secrets for piece in (each, *re.split(r"[@/:?&=,]", each))}
    for piece in sorted(pieces | set(map(unquote, pieces)), key=len, reverse=True):
        if piece:
            message = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", HIDDEN, message)
    return message
