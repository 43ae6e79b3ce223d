"""The table's rows and targets, in the groups that --only selects."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from . import runs
from .jobs import CompileTime, Growth, Job, ObjectSize, Tail
from .model import BEST, COLUMNS, RATE, Figure, Row, Target

_ALL = ("sotto", "quill", "spdlog", "glog", "abseil")
_ASYNC = ("sotto", "quill", "spdlog")
_SYNC = ("sotto", "spdlog", "glog", "abseil")
_PER_SECOND = "million_per_second"
_NO_SLOWER_THAN_QUILL = Target("at most", 1, "quill")


def _each(libraries: Iterable[str], job: Callable[..., Job], **options: object) -> dict[str, Job]:
    return {library: job(library, **options) for library in libraries}


def _row(
    label: str,
    unit: str,
    metric: str,
    jobs: Mapping[str, Job],
    target: Target | None = None,
    *,
    charted: bool = False,
) -> Row:
    """A target that names a column refers to that column of this row."""
    cells = {column: Figure(job, metric) for column, job in jobs.items()}
    if target and (name := target.reference_name) in cells:
        target = replace(target, reference_name=COLUMNS[name], reference=cells[name])
    return Row(label, unit, cells, target, charted)


def _off() -> Iterator[Row]:
    target = Target("at most", 1, "abseil")
    yield _row("A statement that is off", "ns", BEST, _each(_ALL, runs.off), target, charted=True)


def _sites() -> Iterator[Row]:
    jobs = _each(("sotto", "abseil"), runs.sites)
    yield _row("Off, 10,000 sites in 200 files", "ns", BEST, jobs, Target("at most", 1, "abseil"))


def _latency() -> Iterator[Row]:
    jobs = _each(_ALL, runs.bursts)
    for rank, name in (("p50", "median"), ("p99", "p99"), ("p99.9", "p99.9")):
        label = f"A call in a burst, {name}"
        yield _row(label, "ns", rank, jobs, _NO_SLOWER_THAN_QUILL, charted=rank != "p99.9")
    beside_clock = {"sotto": jobs["sotto"], "limit": runs.bursts("clock")}
    target = Target("at most", 1.25, "limit")
    yield _row("A call, beside reading the clock", "ns", "p50", beside_clock, target)

    coarse = runs.bursts("sotto", variables={"SOTTO_CLOCK": "coarse"})
    yield _row(
        "A call with the coarse clock",
        "ns",
        "p50",
        {"sotto": coarse, "quill": jobs["quill"]},
        Target("at most", 0.6, "quill"),
    )
    stream = _each(("sotto", "glog", "abseil"), runs.bursts, syntax="stream")
    yield _row("A call with `<<`", "ns", "p50", stream, Target("faster", 50, "glog"))
    for rank in ("p99", "p99.9"):
        yield _row(f"A call with `<<`, {rank}", "ns", rank, stream)
    yield _row(
        "A call in sync mode, buffered", "ns", "p50", _each(_SYNC, runs.bursts, mode="buffered")
    )
    queued = _each(_ASYNC, runs.bursts, mode="async")
    yield _row("A call in async mode", "ns", "p50", queued)


def _tails() -> Iterator[Row]:
    yield _row("A call in bursts 2 ms apart", "ns", "p50", _each(_ASYNC, runs.rare_bursts))
    jobs = _each(_ALL, runs.single_calls)
    for rank in ("p99", "p99.9"):
        yield _row(f"A single call, {rank}", "ns", rank, jobs, _NO_SLOWER_THAN_QUILL)
    yield _row("A single call, p99.99", "ns", "p99.99", jobs)
    yield _row("A thread's first call", "µs", "us", _each(_ALL, runs.first_call))


def _idle() -> Iterator[Row]:
    jobs = _each(_ALL, runs.idle)
    yield _row(
        "The first call after an idle second", "µs", "us", jobs, Target("at most", 2, "quill")
    )
    asleep = _each(("sotto", "quill"), runs.long_idle)
    yield _row("The first call after 12 idle seconds", "µs", "us", asleep)
    yield _row("CPU while idle", "%", "cpu_percent", jobs, Target("under", 0.1))
    lone = {"sotto": runs.lone_records("sotto")}
    yield _row("A lone record's way to the file, at worst", "ms", "ms", lone, Target("under", 50))


def _messages() -> Iterator[Row]:
    for message, label, target in (
        ("plain", "No arguments", None),
        ("numbers", "Three numbers", None),
        ("long", "A 1 KiB string", _NO_SLOWER_THAN_QUILL),
        ("user_type", "Your own type, with a formatter", None),
    ):
        yield _row(label, "ns", "p50", _each(_ALL, runs.message_bursts, message=message), target)
    # Quill's user type is deferred too.
    jobs = {
        **_each(("sotto",), runs.message_bursts, message="described"),
        **_each(("quill",), runs.message_bursts, message="user_type"),
    }
    yield _row("Your own type, described", "ns", "p50", jobs, Target("at most", 1.25, "quill"))


def _contexts() -> Iterator[Row]:
    plain = runs.message_bursts("sotto", "mixed")
    yield _row("With no scope and no logger", "ns", "p50", {"sotto": plain})
    near_plain = Target("at most", 1.5, "a plain call", Figure(plain, "p50"))
    for label, syntax, message, is_judged in (
        ("Inside a context", "format", "in_context", True),
        ("With a scoped field", "format", "under_field", True),
        ("Through a logger with two fields", "format", "through_logger", True),
        ("Opening a scoped field for one call", "format", "under_new_field", False),
        ("Taking a context of two scopes", "verbose", "take_context", False),
        ("Copying a context", "verbose", "copy_context", False),
    ):
        job = runs.message_bursts("sotto", message, syntax)
        yield _row(label, "ns", "p50", {"sotto": job}, near_plain if is_judged else None)

    off = runs.off("sotto")
    job = replace(off, variables=(*off.variables, ("BENCH_OFF_LOGGER", "1")))
    target = Target("at most", 3, "a plain one", Figure(off, BEST))
    yield _row("Off, through a logger", "ns", BEST, {"sotto": job}, target)


def _threads() -> Iterator[Row]:
    labels = {1: "1 thread", 2: "2 threads", 8: "8 threads"}
    for threads, label in labels.items():
        jobs = _each(_ALL, runs.thread_bursts, threads=threads)
        yield _row(f"A call, with {label}", "ns", "p50", jobs)
    for threads, label in labels.items():
        jobs = _each(_ALL, runs.throughput, threads=threads)
        yield _row(f"Lines to a file, from {label}", RATE, _PER_SECOND, jobs)


def _shared() -> Iterator[Row]:
    jobs = _each(("sotto", "quill", "abseil"), runs.off, shared=True)
    yield _row("Shared library: off", "ns", BEST, jobs)
    jobs = _each(("sotto", "quill"), runs.bursts, shared=True)
    yield _row("Shared library: a call", "ns", "p50", jobs)


def _throughput() -> Iterator[Row]:
    jobs = _each(_ALL, runs.throughput)
    bare = runs.throughput("bare")
    yield _row(
        "Lines to a file", RATE, _PER_SECOND, jobs, Target("at least", 4, "quill"), charted=True
    )
    beside_bare = {"sotto": jobs["sotto"], "limit": bare}
    target = Target("at least", 0.7, "limit")
    yield _row("Lines to a file, beside a bare loop", RATE, _PER_SECOND, beside_bare, target)
    text = Figure(jobs["sotto"], _PER_SECOND)
    for label, variables, bound, reference in (
        ("Lines as json", {"SOTTO_FORMAT": "json"}, 0.6, "text"),
        ("Lines to files rotated at 50M", {"SOTTO_FILE_SIZE": "50M"}, 0.95, "one file"),
    ):
        job = runs.throughput("sotto", variables=variables)
        target = Target("at least", bound, reference, text)
        yield _row(label, RATE, _PER_SECOND, {"sotto": job}, target)

    json = Figure(runs.throughput("sotto", variables={"SOTTO_FORMAT": "json"}), _PER_SECOND)
    for name in ("logfmt", "ecs", "gcp", "otel"):
        # Half as many of otel's long lines, so that they too fit in the warmed page cache.
        lines = 1_000_000 if name == "otel" else 0
        job = runs.throughput("sotto", lines=lines, variables={"SOTTO_FORMAT": name})
        target = Target("at least", 0.7, "JSON", json)
        yield _row(f"Lines as {name}", RATE, _PER_SECOND, {"sotto": job}, target)

    jobs = _each(_ASYNC, runs.throughput, message="computed")
    jobs["limit"] = runs.throughput("bare", message="computed")
    target = Target("at least", 0.7, "limit")
    yield _row("Lines with a 17-digit double", RATE, _PER_SECOND, jobs, target)


def _compact() -> Iterator[Row]:
    compact = {"SOTTO_FORMAT": "compact"}
    text = _each(_ASYNC, runs.throughput, message="service")
    yield _row("Web service, as text", RATE, _PER_SECOND, text, Target("at least", 3.5, "quill"))
    beside_bare = {"sotto": text["sotto"], "limit": runs.throughput("bare", message="service")}
    target = Target("at least", 0.8, "limit")
    yield _row("Web service, as text, beside a bare loop", RATE, _PER_SECOND, beside_bare, target)
    yield _row("Web service, as text: size", "bytes", "bytes_per_record", text)

    for label, message in (
        ("Web service, compact", "service"),
        ("Compact, no string repeats", "unique"),
    ):
        rate = Target("at least", 15, "quill") if message == "service" else None
        size = Target("under", 11) if message == "service" else None
        jobs = {
            "sotto": runs.throughput("sotto", message=message, variables=compact),
            "quill": runs.throughput("quill", message=message),
            "limit": runs.throughput("packed", message=message),
        }
        yield _row(label, RATE, _PER_SECOND, jobs, rate)
        yield _row(f"{label}: size", "bytes", "bytes_per_record", jobs, size)

    calls = _each(("sotto", "quill"), runs.bursts, message="service")
    as_text = Target("at most", 1.05, "text", Figure(calls["sotto"], "p50"))
    calls["sotto"] = runs.bursts("sotto", message="service", variables=compact)
    yield _row("Web service, compact: a call", "ns", "p50", calls, as_text)

    written = {"sotto": runs.throughput("sotto", message="service", variables=compact)}
    target = Target("at least", 0.8, "writing text", Figure(text["sotto"], _PER_SECOND))
    yield _row("sotto dump", RATE, "dumped_per_second", written, target)
    target = Target("at least", 1, "printing", Figure(written["sotto"], "dumped_per_second"))
    yield _row("sotto dump --grep", RATE, "searched_per_second", written, target)


def _sync() -> Iterator[Row]:
    for label, mode, bound in (
        ("Sync mode, buffered", "buffered", 2.0),
        ("Sync mode, flushed for each record", "flushed", 1.3),
    ):
        jobs = _each(_SYNC, runs.throughput, mode=mode)
        jobs["spdlog"] = runs.thread_safe(runs.throughput("spdlog", mode=mode))
        target = Target("at least", bound, "spdlog")
        yield _row(label, RATE, _PER_SECOND, jobs, target, charted=True)


def _memory() -> Iterator[Row]:
    loads = {"in bursts": _each(_ALL, runs.bursts), "flat out": _each(_ALL, runs.throughput)}
    for label, jobs in loads.items():
        yield _row(f"Extra memory, {label}", "MB", "extra_megabytes", jobs, Target("under", 4))


def _recorder() -> Iterator[Row]:
    near_plain = Target("at most", 1.5, "a plain call", Figure(runs.bursts("sotto"), "p50"))
    jobs = _each(("sotto", "spdlog"), runs.bursts, mode="backtrace", syntax="verbose")
    yield _row("Recorded and not printed", "ns", "p50", {"sotto": jobs["sotto"]}, near_plain)
    yield _row(
        "Recorded, beside a backtrace in memory", "ns", "p50", jobs, Target("faster", 10, "spdlog")
    )
    both = runs.bursts("sotto", variables={"SOTTO_RECORD": "2"})
    yield _row("Printed and recorded", "ns", "p50", {"sotto": both}, near_plain)


def _live() -> Iterator[Row]:
    for label, unit, metric, run in (
        ("off", "ns", BEST, runs.off("sotto")),
        ("a call", "ns", "p50", runs.bursts("sotto")),
        ("lines to a file", RATE, _PER_SECOND, runs.throughput("sotto")),
    ):
        without = Figure(run, metric)
        target = (
            Target("at least", 0.95, "control off", without)
            if unit == RATE
            else Target("at most", 1.05, "control off", without)
        )
        yield _row(f"Control on: {label}", unit, metric, {"sotto": runs.controlled(run)}, target)
    idle = {"sotto": runs.controlled(runs.idle("sotto"))}
    yield _row("Control on: idle CPU", "%", "cpu_percent", idle, Target("under", 0.1))
    paced = {"sotto": Tail(1000)}
    yield _row("sotto tail at 1M lines/s: lost", "lines", "lost", paced, Target("under", 1))
    flat_out = {"sotto": Tail(2_000_000)}
    yield _row("sotto tail, flat out", RATE, _PER_SECOND, flat_out, Target("at least", 1))
    yield _row("sotto tail, flat out: lost of 2 million", "lines", "lost", flat_out)


def _dropin() -> Iterator[Row]:
    for label, mode, bound in (("async", "async", 30), ("default set-up", "buffered", 2)):
        jobs = {"sotto": runs.bursts("dropin", mode=mode), "glog": runs.bursts("glog")}
        yield _row(f"glog source: {label}", "ns", "p50", jobs, Target("faster", bound, "glog"))
    jobs = {"sotto": runs.off("dropin"), "glog": runs.off("glog")}
    yield _row("glog source: VLOG off", "ns", BEST, jobs, Target("at most", 1, "glog"))


def _spdlog_dropin() -> Iterator[Row]:
    def both(job: Callable[[str], Job]) -> dict[str, Job]:
        return {"sotto": job("spdlog-dropin"), "spdlog": job("spdlog")}

    jobs = both(lambda library: runs.bursts(library, mode="async"))
    yield _row("spdlog source: async", "ns", "p50", jobs, Target("faster", 10, "spdlog"))
    jobs = both(lambda library: runs.thread_safe(runs.bursts(library, mode="buffered")))
    yield _row("spdlog source: sync, buffered", "ns", "p50", jobs, Target("at most", 1, "spdlog"))
    yield _row("spdlog source: off", "ns", BEST, both(runs.off), Target("faster", 3, "spdlog"))


def _compile() -> Iterator[Row]:
    packaged = _each(_ALL, CompileTime) | {"sotto": CompileTime("sotto-format")}
    yield _row(
        "Compile time, from a package", "s", "seconds", packaged, Target("at most", 1, "glog")
    )
    for label, own, peer, style, bound in (
        ("glog source", "dropin", "glog", "glog", 1.5),
        ("header-only", "sotto-header-only", "spdlog", "spdlog-header-only", 1.5),
    ):
        jobs = {"sotto": CompileTime(own), peer: CompileTime(style)}
        yield _row(f"Compile time, {label}", "s", "seconds", jobs, Target("at most", bound, peer))


def _size() -> Iterator[Row]:
    for syntax, peers, target in (
        ("format", ("quill", "spdlog"), Target("at most", 1, "spdlog")),
        ("stream", ("glog", "abseil"), Target("at most", 0.6, "abseil")),
    ):
        jobs = _each(peers, ObjectSize)
        jobs["sotto"] = ObjectSize(f"sotto-{syntax}")
        yield _row(f"Object size per statement, {syntax}", "bytes", "bytes", jobs, target)


def _tenfold(label: str, metric: str, base: int, job: Callable[[int], Job]) -> Iterator[Row]:
    target = Target("at most", 10, "the row above", Figure(job(base), metric))
    yield _row(label.format(base), "ms", metric, {"sotto": job(base)})
    yield _row(label.format(10 * base), "ms", metric, {"sotto": job(10 * base)}, target)


def _filter_scaling() -> Iterator[Row]:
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


def _load_scaling() -> Iterator[Row]:
    yield from _tenfold(
        "{} threads of 20,000 records",
        "ms",
        8,
        lambda threads: runs.throughput("sotto", threads=threads, lines=20_000 * threads),
    )
    yield from _tenfold(
        "{:,} records", "ms", 200_000, lambda lines: runs.throughput("sotto", lines=lines)
    )


def _routing() -> Iterator[Row]:
    for label, metric, run in (
        ("off", BEST, runs.off("sotto")),
        ("one wants it", "p50", runs.bursts("sotto")),
    ):
        target = Target("at most", 1.05, "one sink", Figure(runs.with_sinks(run, 1), metric))
        jobs = {"sotto": runs.with_sinks(run, 8)}
        yield _row(f"Eight sinks with specs: {label}", "ns", metric, jobs, target)


def _growth() -> Iterator[Row]:
    for label, unit, metric, scenario, base, bound in (
        ("CPU after {:,} threads have ended", "%", "cpu_percent", "threads", 200, 1.5),
        ("flush after {:,} threads have ended", "µs", "flush_us", "threads", 200, 1.5),
        ("Memory kept after {:,} threads", "MB", "kept_megabytes", "threads", 200, 10),
        ("A JSON record of {:,} fields", "ms", "ms", "fields", 1000, 15),
        ("set_spec, 1,000 entries and {:,} files", "ms", "ms", "files", 1600, 15),
        ("Another thread meanwhile, {:,} files", "ms", "held_ms", "files", 1600, 10),
        ("recent_history(100), of {} MiB", "µs", "us", "history", 4, 1.5),
        ("Longest wait at a rotation, {:,} old files", "ms", "ms", "numbered", 1000, 3),
        ("Longest wait, {:,} old dated files", "ms", "ms", "dated", 1000, 3),
    ):
        small, large = Growth(scenario, base), Growth(scenario, 10 * base)
        target = Target("at most", bound, "the row above", Figure(small, metric))
        yield _row(label.format(base), unit, metric, {"sotto": small})
        yield _row(label.format(10 * base), unit, metric, {"sotto": large}, target)


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "off": _off,
    "sites": _sites,
    "latency": _latency,
    "tails": _tails,
    "idle": _idle,
    "messages": _messages,
    "contexts": _contexts,
    "shared": _shared,
    "recorder": _recorder,
    "live": _live,
    "dropin": _dropin,
    "spdlog-source": _spdlog_dropin,
    "throughput": _throughput,
    "compact": _compact,
    "sync": _sync,
    "threads": _threads,
    "memory": _memory,
    "compile": _compile,
    "size": _size,
    "filter-scaling": _filter_scaling,
    "load-scaling": _load_scaling,
    "routing": _routing,
    "growth": _growth,
}
