"""Bundling the JavaScript modules into one script, because a single file cannot import them."""

import re
from importlib.resources import files

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const) (\w+))", re.MULTILINE)


def bundle_script() -> str:
    """Return the main module after all that it imports, each in a scope of its own."""
    done: dict[str, str] = {}

    def add(name: str) -> None:
        source = files(__package__).joinpath("script", f"{name}.js").read_text(encoding="utf-8")
        for _, imported in _IMPORT.findall(source):
            if imported not in done:
                add(imported)
        exported = ", ".join(found for _, found in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = modules.\2;", source))
        done[name] = f"modules.{name} = await (async () => {{\n{body}return {{{exported}}};\n}})();"

    add("main")
    return "\n".join(["const modules = {};", *done.values()])
