"""Item names that some medium would take for something other than text."""

NAMES = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)><b>bold</b>",
    "=1+1",
    "[bold red]markup[/]",
    "\x1b[2Jescape\x07",
    "抹茶ケーキ",
    "W" * 200,
    'nuts, "salted"',
    "$5 or $6 %{x} {{7*7}}",
    "<!--",
]


def baskets():
    """Return baskets in which the names are bought in fixed pairs, so each pair is confirmed."""
    pairs = [NAMES[start : start + 2] for start in range(0, len(NAMES), 2)]
    return [pair for position, pair in enumerate(pairs) for _ in range(38 - position)]
