"""The reference is written from the signatures and docstrings. Run this module to rewrite it."""

import dataclasses
import inspect
import re
from collections import Counter
from pathlib import Path

import basketry as bk
import basketry.spark as bks
from basketry.cli.flags import flag_of

PAGE = Path(__file__).parents[1] / "docs/reference.md"
MODULES = {"bk": bk, "bk.plot": bk.plot, "bk.datasets": bk.datasets, "basketry.spark": bks}
PUBLIC = {
    f"{prefix}.{name}": getattr(module, name)
    for prefix, module in MODULES.items()
    for name in sorted(module.__all__, key=str.lower)
}
CALLS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
OPENING = """# Reference

<!-- Written from the code by `python -m tests.test_reference`. -->

Every public call, option and type, with `import basketry as bk`. A keyword is also a flag of the
command of the same name. Where several values are taken, Python takes one or a list, and the flag
is repeated. `BasketsLike` is `Baskets` or anything that `bk.read` takes without options, and
`RulesLike` is `Rules`, `Pairs` or a file that `bk.write` saved them in."""


def prose(documented):
    """Return a docstring without its examples and its list of options."""
    return re.split(r"\n\n(?:>>>|Options:)", inspect.getdoc(documented))[0]


def options_of(call):
    return list(call.options_class.declared().values()) if hasattr(call, "options_class") else []


def heading(name, call, *, most=None):
    parameters = [p for p in inspect.signature(call).parameters.values() if p.name != "self"]
    shown = [p for p in parameters if p.kind != p.KEYWORD_ONLY or most is None]
    words = [str(p.replace(annotation=p.empty)) for p in shown]
    return f"`{name}({', '.join([*words, *['...'] * (len(shown) < len(parameters))])})`"


def row(option):
    choices = option.choices if len(option.choices) < 15 else ()
    text = option.text + f" One of `{'`, `'.join(choices)}`." * bool(choices)
    text += " Takes several." * option.is_several
    is_unset = option.default in (None, ())
    default = "" if is_unset else f"`{option.default!r}`"
    default = "Required" if option.default is dataclasses.MISSING else default
    flag = "" if option.flags == () else f"`{flag_of(option)}`"
    return f"| `{option.name}` | {flag} | {default} | {text} |"


def table(rows):
    return "\n".join(["| Keyword | Flag | Default | Meaning |", "|---" * 4 + "|", *rows])


def describe_calls():
    """Yield the calls, with each option spelled out once: in the first table that has it."""
    n_uses = Counter(row(option) for call in CALLS.values() for option in options_of(call))
    reading = {row(option) for option in options_of(bk.read) if option.topic != "Running"}
    shared = {}
    for name, call in CALLS.items():
        options = options_of(call)
        yield f"### {heading(name, call, most=0 if options else None)}\n\n{prose(call)}"
        is_own = [n_uses[row(o)] == 1 or (call is bk.read and row(o) in reading) for o in options]
        if own := [row(o) for o, is_mine in zip(options, is_own, strict=True) if is_mine]:
            yield table(own)
        common = [o for o in options if row(o) not in {*own, *reading}]
        shared |= {row(option): option.name for option in common}
        if common:
            names = ", ".join(f"`{option.name}`" for option in common)
            reads = call is not bk.read and any(
                row(o) in reading for o in options if o.name == "layout"
            )
            also = " It also takes options of `bk.read`." if reads else ""
            yield f"[Shared options](#shared-options): {names}.{also}"
    yield "## Shared options\n\n" + table(sorted(shared, key=shared.get))


def members(cls):
    """Yield each public attribute that the class adds to its exported parents, and its text."""
    own = [c for c in cls.__mro__ if c.__module__.startswith("basketry")]
    own = [c for c in own if c is cls or not any(issubclass(e, c) for e in parents(cls))]
    for base in reversed(own):
        source = inspect.getsource(base)
        for comment, name in re.findall(r"^((?:    #:.*\n)*)    (\w+): (?!ClassVar)", source, re.M):
            if dataclasses.is_dataclass(base) and not name.startswith("_"):
                yield f"`{name}`", " ".join(comment.replace("#:", "").split())
        for name, member in vars(base).items():
            if not name.startswith("_") and inspect.isfunction(member):
                yield heading(name, member), prose(member).splitlines()[0]
            elif not name.startswith("_") and (
                inspect.isdatadescriptor(member) or hasattr(member, "attrname")
            ):
                yield f"`{name}`", prose(member).splitlines()[0]


def parents(cls):
    return [base for base in cls.__mro__[1:] if base in CLASSES.values()]


def describe_classes():
    for name, cls in CLASSES.items():
        kinds = "".join(f" It is a `{base.__name__}`." for base in parents(cls)[:1])
        yield f"### `{name}`\n\n{prose(cls).split(chr(10) * 2)[0]}{kinds}"
        attributes = dict(members(cls))
        if plain := [member for member, text in attributes.items() if not text]:
            yield f"It has {', '.join(plain)}."
        if rows := [f"| {member} | {text} |" for member, text in attributes.items() if text]:
            yield "\n".join(["| Attribute | Holds |", "|---|---|", *rows])


def reference():
    parts = [OPENING, "## Calls", *describe_calls(), "## Types", *describe_classes()]
    return "\n\n".join(parts) + "\n"


def test_the_reference_is_up_to_date():
    assert PAGE.read_text("utf-8") == reference(), "Run python -m tests.test_reference"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
