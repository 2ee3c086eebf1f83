"""How soon a report can be used in each browser: python -m benchmarks.report_page PAGE..."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.present.browsers import PROGRAMS, Page, start

_RUNS = 3
# The time runs until the page is laid out again.
_SEARCH = """
const field = document.querySelector("[name=search]");
return arguments[0].map((text) => {
  const start = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input", {bubbles: true}));
  document.body.getBoundingClientRect();
  return performance.now() - start;
});"""


def measure(page: Page, path: Path) -> tuple[float, list[float]]:
    """Return the seconds until the page can be searched, and the milliseconds of each search."""
    page.open(path)
    opened = page.value("performance.getEntriesByName('searchable')[0].startTime") / 1000
    title, sentence = page.text("#links h3"), page.text("#links h3 + p")
    typed = [title[:end] for end in range(1, min(len(title), 40) + 1)]
    return opened, page.browser.execute_script(_SEARCH, [*typed, title, f"{title} {sentence}", ""])


def main(paths: list[Path]) -> None:
    print("| Page | MB | Browser | Opens, s | Median search, ms | Slowest search, ms |")
    print("|---|---|---|---|---|---|")
    for name in PROGRAMS:
        with tempfile.TemporaryDirectory() as folder, start(name, folder) as browser:
            for path in paths:
                runs = [measure(Page(browser), path.resolve()) for _ in range(_RUNS)]
                opens = median(opened for opened, _ in runs)
                usual, slowest = (median(pick(ms) for _, ms in runs) for pick in (median, max))
                size = path.stat().st_size / 1e6
                figures = f"{size:.1f} | {name} | {opens:.2f} | {usual:.0f} | {slowest:.0f}"
                print(f"| {path.name} | {figures} |", flush=True)


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
