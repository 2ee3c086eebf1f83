"""The library's messages, with its keywords put as flags."""

import ast
import re
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress

_RENAMED = {"antecedent": "--if", "consequent": "--then"}
_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ATOM = rf"{_STRING}|-?(?:0|[1-9]\d*(?:_\d+)*)(?:\.\d+)?(?:e-?\d+)?\b|True\b|False\b|None\b"
_VALUE = rf"{_ATOM}|\[(?:(?:{_ATOM})(?:, )?)+\]"
_PIECE = re.compile(
    rf"(?<!\w)(?:{_STRING})"
    rf"|(?<![\w./\\-])(?P<keyword>[a-z_]+)"
    rf"(?:=(?P<value>{_VALUE})|(?P<blank>=(?=\.\.\.|[A-Z]{{2,}}\b)|=(?![^\s,.;`)]))"
    rf"|(?![\w=/\\-]|\.\w)(?P<subject>(?= must | needs ))?)"
)


def as_flags(message: str, keywords: Collection[str], typed: Collection[str] = ()) -> str:
    """Rewrite `keywords` as flags, but never inside quotes or where the user `typed` that text.

    >>> as_flags("No item 'min_count'. Use min_count=5 or max_size.", ["min_count", "max_size"])
    "No item 'min_count'. Use --min-count 5 or --max-size."
    """

    def rewrite(match: re.Match[str]) -> str:
        keyword = match["keyword"]
        if keyword not in keywords or match[0] in typed:
            return match[0]
        flag = _flag_for(keyword)
        if match["value"]:
            with suppress(SyntaxError, ValueError):
                return _with_value(flag, ast.literal_eval(match["value"]))
            return match[0]
        if match["blank"]:
            return flag + (" " if re.match(r"\.\.\.|[A-Z]", message[match.end() :]) else "")
        # A bare word such as "item" is a keyword only as the subject of a rule about its value.
        starts_line = message[: match.start()][-1:] in ("", "\n")
        is_keyword = "_" in keyword or (starts_line and match["subject"] is not None)
        return flag if is_keyword else keyword

    return _PIECE.sub(rewrite, message)


def as_arguments(keywords: Mapping[str, object]) -> str:
    """Return the flags that stand for these keywords, quoted for a shell.

    >>> as_arguments({"consequent": ["whole milk", "jam"], "evidence": False})
    "--then 'whole milk' --then jam --no-evidence"
    """
    return " ".join(_with_value(_flag_for(name), value) for name, value in keywords.items())


def _flag_for(keyword: str) -> str:
    return _RENAMED.get(keyword, "--" + keyword.replace("_", "-"))


def _with_value(flag: str, value: object) -> str:
    match value:
        case True:
            return flag
        case False:
            return f"--no-{flag[2:]}"
        case None:
            return f"{flag} none"
        case list():
            return " ".join(_with_value(flag, each) for each in value)
        case str() if not value.isprintable():
            return f"{flag} {value!r}"
        case _:
            return f"{flag} {shlex.quote(str(value))}"
