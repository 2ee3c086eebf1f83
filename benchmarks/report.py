"""Outcomes as Markdown tables and as JSON."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import Any

from benchmarks.plan import FLOOR, Table
from benchmarks.runner import DIFFERS, Failure, Outcome, Row
from benchmarks.worker import Timing

_SCALING_TARGET = 1.7


def ratio(row: Row, threads: int) -> float | None:
    """Return the fastest rival's time over ours. A timeout counts as the time it was given."""
    rivals = [row.peers[each.name] for each in row.job.rivals if each.name in row.peers]
    times = [rival.seconds for rival in rivals if rival.seconds]
    ours = row.ours[threads]
    if isinstance(ours, Failure) or DIFFERS in rivals or not times:
        return None
    return min(times) / ours.seconds


def is_sound(row: Row) -> bool:
    """Tell whether basketry finished, with the answer of every rival that did."""
    rivals = [row.peers.get(each.name) for each in row.job.rivals]
    return all(isinstance(each, Timing) for each in row.ours.values()) and DIFFERS not in rivals


def markdown(table: Table, rows: Sequence[Row]) -> str:
    peers = list(dict.fromkeys(name for row in rows for name in row.peers))
    threads = [f"{n} thread{'s' * (n > 1)}" for n in table.threads]
    compared = table.threads if any(row.job.rivals for row in rows) else ()
    ratios = [f"Ratio, {each}" for each in threads if compared]
    lines = [["Job", "Rows", *threads, *peers, *ratios, *["Over the floor"] * (FLOOR in peers)]]
    for row in rows:
        last = row.ours[max(row.ours)]
        n_rows = last.answer.n_rows if isinstance(last, Timing) else None
        outcomes = [*row.ours.values(), *map(row.peers.get, peers)]
        cells = [*map(_cell, outcomes), *(_times(ratio(row, n)) for n in compared)]
        cells += [_times(_over_floor(row))] * (FLOOR in peers)
        lines.append([row.job.name, "" if n_rows is None else f"{n_rows:,}", *cells])
    if compared and len(rows) > 1:
        means = [*(_times(_mean(rows, n)) for n in compared), *[""] * (FLOOR in peers)]
        lines.append(["Geometric mean", *[""] * (len(lines[0]) - len(means) - 1), *means])
    timings = [each for row in rows for each in row.ours.values() if isinstance(each, Timing)]
    remarks = dict.fromkeys(each.answer.remark for each in timings if each.answer.remark)
    notes = " ".join([*_verdicts(table, rows), *remarks])
    return f"### {table.title}\n\n{_grid(lines)}\n\n{notes}".strip()


def scaling(results: Iterable[tuple[Table, Sequence[Row]]]) -> str:
    """Return the gain from a second thread on the jobs that take one thread over a second."""
    lines = [["Job", "1 thread", "2 threads", "Gain", f"Target {_SCALING_TARGET}"]]
    for table, rows in results:
        for row in rows:
            one, two = row.ours.get(1), row.ours.get(2)
            if isinstance(one, Timing) and isinstance(two, Timing) and one.seconds > 1:
                gain = one.seconds / two.seconds
                cells = [_duration(one.seconds), _duration(two.seconds), _times(gain)]
                name = f"{table.title}: {row.job.name}"
                lines.append([name, *cells, _word(gain >= _SCALING_TARGET)])
    return f"### Two threads against one\n\n{_grid(lines)}" if lines[1:] else ""


def as_json(table: Table, rows: Sequence[Row]) -> dict[str, Any]:
    jobs = [
        {
            "name": row.job.name,
            "basketry": {n: outcome._asdict() for n, outcome in row.ours.items()},
            "peers": {name: outcome._asdict() for name, outcome in row.peers.items()},
            "ratio": {n: ratio(row, n) for n in row.ours},
        }
        for row in rows
    ]
    return {"title": table.title, "jobs": jobs, "targets": _verdicts(table, rows)}


def _verdicts(table: Table, rows: Sequence[Row]) -> list[str]:
    threads = max(table.threads)
    timings = {row.job.name: row.ours[threads] for row in rows if is_sound(row)}
    ratios = {row.job.name: value for row in rows if (value := ratio(row, threads))}
    unsound = [row.job.name for row in rows if not is_sound(row)]
    # Each target, with the jobs that miss it.
    targets: dict[str, list[str]] = {}
    if table.mean and (mean := _mean(rows, threads)):
        targets[f"a mean ratio of {table.mean:g}"] = [_times(mean)] * (mean < table.mean)
    if (lowest := table.each) and (ratios or unsound):
        targets[f"no ratio under {lowest:.2g}"] = [n for n, r in ratios.items() if r < lowest]
    if most := table.max_seconds:
        targets[f"at most {_duration(most)}"] = [n for n, t in timings.items() if t.seconds > most]
    if most := table.max_megabytes:
        targets[f"under {most:,} MB"] = [n for n, t in timings.items() if t.megabytes >= most]
    return [_verdict(target, misses + unsound) for target, misses in targets.items()]


def _verdict(target: str, misses: list[str]) -> str:
    detail = f" ({'; '.join(misses)})" if misses else ""
    return f"Target, {target}: {_word(not misses)}{detail}."


def _over_floor(row: Row) -> float | None:
    ours, floor = row.ours[max(row.ours)], row.peers.get(FLOOR)
    are_timed = isinstance(ours, Timing) and isinstance(floor, Timing)
    return ours.seconds / floor.seconds if are_timed else None


def _mean(rows: Sequence[Row], threads: int) -> float | None:
    ratios = [value for row in rows if (value := ratio(row, threads))]
    return geometric_mean(ratios) if ratios else None


def _word(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def _cell(outcome: Outcome | None) -> str:
    if isinstance(outcome, Timing):
        return f"{_duration(outcome.seconds)}, {outcome.megabytes:,.0f} MB"
    return outcome.reason if outcome else ""


def _duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.3g} s"
    return f"{seconds * 1e3:.3g} ms"


def _times(value: float | None) -> str:
    return "" if value is None else f"{value:.{2 if value < 3 else 1}f}"


def _grid(lines: list[list[str]]) -> str:
    first, *widths = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    padded = (
        [name.ljust(first), *map(str.rjust, cells, widths)]
        for name, *cells in (lines[0], rule, *lines[1:])
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)
