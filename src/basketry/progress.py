"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

#: Called about ten times a second during long work, with the stage and the share of it done.
Progress = Callable[[str, float | None], None]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a callback that draws a bar, which is wiped when the block ends."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    # Stages differ too much for a guess at the time that remains.
    columns = Bar.get_default_columns()[:-1]
    with Bar(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", visible=False)

        def show(stage: str, done: float | None) -> None:
            bar.tasks[0].total = None if done is None else 1
            bar.update(task, description=stage, completed=done or 0, visible=True)

        yield show
