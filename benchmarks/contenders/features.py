"""basketry's other calls, on baskets and rules that are in memory already."""

import tempfile
from collections.abc import Callable, Sized
from functools import partial
from pathlib import Path
from typing import Any

import basketry as bk
from benchmarks.contenders.ours import THREADS, read
from benchmarks.plan import Answer, Data, Trial


def call(
    name: str, takes: tuple[str, ...], data: Data, saved: Data | None = None, **options: Any
) -> Trial:
    """Time `bk.<name>`. In `takes`, "baskets", "rules" and "saved" stand for those things."""
    things: dict[str, Callable[[], Any]] = {
        "baskets": partial(read, data),
        "rules": lambda: bk.read_rules(saved.path),
        "saved": lambda: saved.path,
    }
    folder = Path(tempfile.mkdtemp())
    arguments = [things[word]() if word in things else folder / word for word in takes]
    running = {} if name == "read_rules" else {"threads": THREADS}
    return Trial(
        partial(getattr(bk, name), *arguments, **options, **running),
        lambda result: Answer(len(result) if isinstance(result, Sized) else None),
        warms_up=True,
    )
