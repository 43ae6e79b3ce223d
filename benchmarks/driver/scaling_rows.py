"""The rows that show how a cost grows with the size of a program, its load or its past."""

from collections.abc import Callable, Iterator

from . import runs
from .jobs import Growth, Job
from .model import BEST, Figure, Row, Target, row_of


def _tenfold(label: str, metric: str, base: int, job: Callable[[int], Job]) -> Iterator[Row]:
    target = Target("at most", 10, "the row above", Figure(job(base), metric))
    yield row_of(label.format(base), "ms", metric, {"sotto": job(base)})
    yield row_of(label.format(10 * base), "ms", metric, {"sotto": job(10 * base)}, target)


def filter_scaling() -> Iterator[Row]:
    yield from _tenfold(
        "First pass over {} files, start-up aside",
        "files_ms",
        20,
        lambda files: runs.sites("sotto", files=files, spec_entries=100),
    )
    yield from _tenfold(
        "First pass with {:,} spec entries",
        "first_pass_ms",
        100,
        lambda entries: runs.sites("sotto", spec_entries=entries),
    )


def load_scaling() -> Iterator[Row]:
    yield from _tenfold(
        "{} threads of 20,000 records",
        "ms",
        8,
        lambda threads: runs.throughput("sotto", threads=threads, lines=20_000 * threads),
    )
    yield from _tenfold(
        "{:,} records", "ms", 200_000, lambda lines: runs.throughput("sotto", lines=lines)
    )


def routing() -> Iterator[Row]:
    for label, metric, run in (
        ("off", BEST, runs.off("sotto")),
        ("one wants it", "p50", runs.bursts("sotto")),
    ):
        target = Target("at most", 1.05, "one sink", Figure(runs.with_sinks(run, 1), metric))
        jobs = {"sotto": runs.with_sinks(run, 8)}
        yield row_of(f"Eight sinks with specs: {label}", "ns", metric, jobs, target)


def growth() -> Iterator[Row]:
    for label, unit, metric, scenario, base, bound in (
        ("CPU after {:,} threads have ended", "%", "cpu_percent", "threads", 200, 1.5),
        ("flush after {:,} threads have ended", "µs", "flush_us", "threads", 200, 1.5),
        ("Memory kept after {:,} threads", "MB", "kept_megabytes", "threads", 200, 10),
        ("A JSON record of {:,} fields", "ms", "ms", "fields", 1000, 15),
        ("A record in {:,} contexts of objects", "ms", "ms", "contexts", 1000, 15),
        ("set_spec, 1,000 entries and {:,} files", "ms", "ms", "files", 1600, 15),
        ("Another thread meanwhile, {:,} files", "ms", "held_ms", "files", 1600, 10),
        ("recent_history(100), of {} MiB", "µs", "us", "history", 4, 1.5),
        ("Longest wait at a rotation, {:,} old files", "ms", "ms", "numbered", 1000, 3),
        ("Longest wait, {:,} old dated files", "ms", "ms", "dated", 1000, 3),
        ("Retention of {:,} dated files", "ms", "ms", "retention", 5000, 15),
        ("Forking {:,} workers with control on", "ms", "ms", "workers", 100, 15),
    ):
        small, large = Growth(scenario, base), Growth(scenario, 10 * base)
        target = Target("at most", bound, "the row above", Figure(small, metric))
        yield row_of(label.format(base), unit, metric, {"sotto": small})
        yield row_of(label.format(10 * base), unit, metric, {"sotto": large}, target)
