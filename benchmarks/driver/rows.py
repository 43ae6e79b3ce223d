"""The table's rows and targets, in the groups that --only selects."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from . import runs, scaling_rows, span_rows
from .build import SMALLEST_LIBRARY, SMALLEST_PROGRAM
from .jobs import AddedSize, CompileTime, Job, Numbers, ObjectSize, Run, Tail
from .model import BEST, RATE, Figure, Row, Target, for_each, row_of
from .questions import Questions

_ALL = ("sotto", "quill", "spdlog", "glog", "abseil")
_ASYNC = ("sotto", "quill", "spdlog")
_SYNC = ("sotto", "spdlog", "glog", "abseil")
_PER_SECOND = "million_per_second"
_NO_SLOWER_THAN_QUILL = Target("at most", 1, "quill")


# What each kind of call finds in the caches: so many bytes of other data were written before it.
_OTHER_BYTES = {"cold": 4 << 20, "warm": 64 << 10}


def _cold_calls() -> Iterator[Row]:
    for kind, size in _OTHER_BYTES.items():
        jobs = for_each(_ALL, runs.cold_calls, other_bytes=size)
        for rank, name, bound in (("p50", "median", 1), ("p99", "p99", 1.25)):
            target = Target("at most", bound, "quill")
            yield row_of(f"A {kind} call, {name}", "ns", rank, jobs, target, charted=kind == "cold")


def _cold_kinds() -> Iterator[Row]:
    for kind, size in _OTHER_BYTES.items():
        plain = Figure(runs.cold_calls("sotto", size), "p50")
        for label, job in (
            ("with `<<`", runs.cold_calls("sotto-stream", size)),
            ("with two fields", runs.cold_calls("sotto-fields", size)),
            ("through a logger with two fields", runs.cold_calls("sotto-logger", size)),
            ("only recorded", runs.cold_calls("sotto", size, recorded=True)),
        ):
            target = Target("at most", 1.5, "a plain call", plain)
            yield row_of(f"A {kind} call, {label}", "ns", "p50", {"sotto": job}, target)
            yield row_of(f"A {kind} call, {label}: p99", "ns", "p99", {"sotto": job})


def _cold_sources() -> Iterator[Row]:
    for kind, size in _OTHER_BYTES.items():
        shared = {"sotto": runs.cold_calls("sotto", size, shared=True)}
        yield row_of(f"A {kind} call, from a shared library", "ns", "p50", shared)
        for peer, style in (("glog", "dropin"), ("spdlog", "spdlog-dropin")):
            jobs = {"sotto": runs.cold_calls(style, size), peer: runs.cold_calls(peer, size)}
            yield row_of(f"{peer} source: a {kind} call", "ns", "p50", jobs)


def _container() -> Iterator[Row]:
    def beside(label: str, unit: str, metric: str, plain: Run) -> Iterator[Row]:
        without = Figure(plain, metric)
        target = (
            Target("at least", 0.85, "the row above", without)
            if unit == RATE
            else Target("at most", 1.25, "the row above", without)
        )
        yield row_of(f"{label}, without settings", unit, metric, {"sotto": plain})
        jobs = {"sotto": runs.in_container(plain)}
        yield row_of(f"{label}, with both settings", unit, metric, jobs, target)

    for label, message in (("no fields", "mixed"), ("two fields", "with_fields")):
        yield from beside(f"A call of {label}", "ns", "p50", runs.bursts("sotto", message=message))
        for name, variables in (("Text", None), ("JSON", {"SOTTO_FORMAT": "json"})):
            # Half as many of JSON's long lines, so that they too fit in the warmed page cache.
            lines = 1_000_000 if variables else 0
            plain = runs.throughput("sotto", lines=lines, message=message, variables=variables)
            yield from beside(f"{name} of {label}", RATE, _PER_SECOND, plain)


def _numbers() -> Iterator[Row]:
    for name, label in (
        ("integer", "An integer"),
        ("short", "A double with two decimals"),
        ("long", "A double of 17 digits"),
        ("fixed", "A double as `{:.2f}`"),
    ):
        cells = {column: Figure(Numbers(), f"{name}_{column}") for column in ("sotto", "fmt")}
        yield Row(label, "ns", cells)


def _off() -> Iterator[Row]:
    target = Target("at most", 1, "abseil")
    yield row_of(
        "A statement that is off", "ns", BEST, for_each(_ALL, runs.off), target, charted=True
    )


def _sites() -> Iterator[Row]:
    jobs = for_each(("sotto", "abseil"), runs.sites)
    yield row_of("Off, 10,000 sites in 200 files", "ns", BEST, jobs, Target("at most", 1, "abseil"))


def _latency() -> Iterator[Row]:
    jobs = for_each(_ALL, runs.bursts)
    for rank, name in (("p50", "median"), ("p99", "p99"), ("p99.9", "p99.9")):
        label = f"A call in a burst, {name}"
        yield row_of(label, "ns", rank, jobs, _NO_SLOWER_THAN_QUILL, charted=rank == "p50")
    beside_clock = {"sotto": jobs["sotto"], "limit": runs.bursts("clock")}
    target = Target("at most", 1.25, "limit")
    yield row_of("A call, beside reading the clock", "ns", "p50", beside_clock, target)

    coarse = runs.bursts("sotto", variables={"SOTTO_CLOCK": "coarse"})
    yield row_of(
        "A call with the coarse clock",
        "ns",
        "p50",
        {"sotto": coarse, "quill": jobs["quill"]},
        Target("at most", 0.6, "quill"),
    )
    stream = for_each(("sotto", "glog", "abseil"), runs.bursts, syntax="stream")
    yield row_of("A call with `<<`", "ns", "p50", stream, Target("faster", 50, "glog"))
    for rank in ("p99", "p99.9"):
        yield row_of(f"A call with `<<`, {rank}", "ns", rank, stream)
    yield row_of(
        "A call in sync mode, buffered", "ns", "p50", for_each(_SYNC, runs.bursts, mode="buffered")
    )
    queued = for_each(_ASYNC, runs.bursts, mode="async")
    yield row_of("A call in async mode", "ns", "p50", queued)


def _tails() -> Iterator[Row]:
    yield row_of("A call in bursts 2 ms apart", "ns", "p50", for_each(_ASYNC, runs.rare_bursts))
    jobs = for_each(_ALL, runs.single_calls)
    for rank in ("p99", "p99.9"):
        yield row_of(f"A single call, {rank}", "ns", rank, jobs, _NO_SLOWER_THAN_QUILL)
    yield row_of("A single call, p99.99", "ns", "p99.99", jobs)
    yield row_of("A thread's first call", "µs", "us", for_each(_ALL, runs.first_call))


def _idle() -> Iterator[Row]:
    jobs = for_each(_ALL, runs.idle)
    yield row_of(
        "The first call after an idle second", "µs", "us", jobs, Target("at most", 2, "quill")
    )
    asleep = for_each(("sotto", "quill"), runs.long_idle)
    yield row_of("The first call after 12 idle seconds", "µs", "us", asleep)
    yield row_of("CPU while idle", "%", "cpu_percent", jobs, Target("under", 0.1))
    lone = {"sotto": runs.lone_records("sotto")}
    yield row_of("A lone record's way to the file, at worst", "ms", "ms", lone, Target("under", 50))


def _messages() -> Iterator[Row]:
    for message, label, target in (
        ("plain", "No arguments", None),
        ("numbers", "Three numbers", None),
        ("long", "A 1 KiB string", _NO_SLOWER_THAN_QUILL),
        ("user_type", "Your own type, with a formatter", None),
    ):
        yield row_of(
            label, "ns", "p50", for_each(_ALL, runs.message_bursts, message=message), target
        )
    # Quill's user type is deferred too.
    jobs = {
        **for_each(("sotto",), runs.message_bursts, message="described"),
        **for_each(("quill",), runs.message_bursts, message="user_type"),
    }
    yield row_of("Your own type, described", "ns", "p50", jobs, Target("at most", 1.25, "quill"))


def _contexts() -> Iterator[Row]:
    plain = runs.message_bursts("sotto", "mixed")
    yield row_of("With no scope and no logger", "ns", "p50", {"sotto": plain})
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
        yield row_of(label, "ns", "p50", {"sotto": job}, near_plain if is_judged else None)

    turned_down = runs.message_bursts("sotto", "turned_down", "verbose")
    half_plain = Target("at most", 0.5, "a plain call", Figure(plain, "p50"))
    yield row_of("Turned down by a condition", "ns", "p50", {"sotto": turned_down}, half_plain)

    off = runs.off("sotto")
    job = replace(off, variables=(*off.variables, ("BENCH_OFF_LOGGER", "1")))
    target = Target("at most", 3, "a plain one", Figure(off, BEST))
    yield row_of("Off, through a logger", "ns", BEST, {"sotto": job}, target)


def _threads() -> Iterator[Row]:
    labels = {1: "1 thread", 2: "2 threads", 8: "8 threads"}
    for threads, label in labels.items():
        jobs = for_each(_ALL, runs.thread_bursts, threads=threads)
        yield row_of(f"A call, with {label}", "ns", "p50", jobs)
    for threads, label in labels.items():
        jobs = for_each(_ALL, runs.throughput, threads=threads)
        yield row_of(f"Lines to a file, from {label}", RATE, _PER_SECOND, jobs)


def _shared() -> Iterator[Row]:
    jobs = for_each(("sotto", "quill", "abseil"), runs.off, shared=True)
    yield row_of("Shared library: off", "ns", BEST, jobs)
    jobs = for_each(("sotto", "quill"), runs.bursts, shared=True)
    yield row_of("Shared library: a call", "ns", "p50", jobs)


def _throughput() -> Iterator[Row]:
    jobs = for_each(_ALL, runs.throughput)
    bare = runs.throughput("bare")
    yield row_of(
        "Lines to a file", RATE, _PER_SECOND, jobs, Target("at least", 4, "quill"), charted=True
    )
    beside_bare = {"sotto": jobs["sotto"], "limit": bare}
    target = Target("at least", 0.7, "limit")
    yield row_of("Lines to a file, beside a bare loop", RATE, _PER_SECOND, beside_bare, target)
    text = Figure(jobs["sotto"], _PER_SECOND)
    for label, variables, bound, reference in (
        ("Lines as json", {"SOTTO_FORMAT": "json"}, 0.6, "text"),
        ("Lines to files rotated at 50M", {"SOTTO_FILE_SIZE": "50M"}, 0.95, "one file"),
    ):
        job = runs.throughput("sotto", variables=variables)
        target = Target("at least", bound, reference, text)
        yield row_of(label, RATE, _PER_SECOND, {"sotto": job}, target)

    json = Figure(runs.throughput("sotto", variables={"SOTTO_FORMAT": "json"}), _PER_SECOND)
    for name in ("logfmt", "ecs", "gcp", "otel"):
        # Half as many of otel's long lines, so that they too fit in the warmed page cache.
        lines = 1_000_000 if name == "otel" else 0
        job = runs.throughput("sotto", lines=lines, variables={"SOTTO_FORMAT": name})
        target = Target("at least", 0.7, "JSON", json)
        yield row_of(f"Lines as {name}", RATE, _PER_SECOND, {"sotto": job}, target)

    jobs = for_each(_ASYNC, runs.throughput, message="computed")
    jobs["limit"] = runs.throughput("bare", message="computed")
    target = Target("at least", 0.7, "limit")
    yield row_of("Lines with a 17-digit double", RATE, _PER_SECOND, jobs, target)


def _compact() -> Iterator[Row]:
    compact = {"SOTTO_FORMAT": "compact"}
    text = for_each(_ASYNC, runs.throughput, message="service")
    yield row_of("Web service, as text", RATE, _PER_SECOND, text, Target("at least", 3.5, "quill"))
    beside_bare = {"sotto": text["sotto"], "limit": runs.throughput("bare", message="service")}
    target = Target("at least", 0.8, "limit")
    yield row_of("Web service, as text, beside a bare loop", RATE, _PER_SECOND, beside_bare, target)
    yield row_of("Web service, as text: size", "bytes", "bytes_per_record", text)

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
        yield row_of(label, RATE, _PER_SECOND, jobs, rate)
        yield row_of(f"{label}: size", "bytes", "bytes_per_record", jobs, size)

    calls = for_each(("sotto", "quill"), runs.bursts, message="service")
    as_text = Target("at most", 1.05, "text", Figure(calls["sotto"], "p50"))
    calls["sotto"] = runs.bursts("sotto", message="service", variables=compact)
    yield row_of("Web service, compact: a call", "ns", "p50", calls, as_text)

    written = {"sotto": runs.throughput("sotto", message="service", variables=compact)}
    earlier = Figure(written["sotto"], _PER_SECOND)
    target = Target("at least", 1.4, "679edd7", earlier, is_earlier=True)
    yield row_of("Web service, compact, beside a release", RATE, _PER_SECOND, written, target)
    target = Target("at least", 0.9, "the rate of calls", Figure(calls["sotto"], _PER_SECOND))
    yield row_of("Web service, compact, beside its calls", RATE, _PER_SECOND, written, target)
    target = Target("at least", 1, "writing text", Figure(text["sotto"], _PER_SECOND))
    yield row_of("sotto dump", RATE, "dumped_per_second", written, target)
    target = Target("at least", 1, "printing", Figure(written["sotto"], "dumped_per_second"))
    yield row_of("sotto dump --grep", RATE, "searched_per_second", written, target)


def _questions() -> Iterator[Row]:
    for label, form, metric, bound, rival, rivals_metric in (
        ("sotto stats, on json", "json", "stats", 10, "jq", "jq_stats"),
        ("sotto dump --where, on json", "json", "where", 10, "jq", "jq_where"),
        ("sotto dump --grep, on text", "text", "search", 0.25, "grep -F", "grep"),
        ("sotto stats, on a compact log", "compact", "stats", 1, "sotto dump", "dump"),
    ):
        target = Target("at least", bound, rival, Figure(Questions(form), rivals_metric))
        yield row_of(label, RATE, metric, {"sotto": Questions(form)}, target)
    jobs = {"sotto": Questions("json")}
    yield row_of("sotto stats: memory", "MB", "memory", jobs, Target("under", 64))
    target = Target("at most", 1.1, "the row above", Figure(jobs["sotto"], "memory"))
    yield row_of("sotto stats: memory, for ten times the log", "MB", "memory_tenfold", jobs, target)
    for form in ("json", "text", "compact"):
        label = f"sotto stats or dump, on {form}: most memory"
        yield row_of(label, "MB", "most_memory", {"sotto": Questions(form)}, Target("under", 64))


def _sync() -> Iterator[Row]:
    for label, mode, bound in (
        ("Sync mode, buffered", "buffered", 2.0),
        ("Sync mode, flushed for each record", "flushed", 1.3),
    ):
        jobs = for_each(_SYNC, runs.throughput, mode=mode)
        jobs["spdlog"] = runs.thread_safe(runs.throughput("spdlog", mode=mode))
        target = Target("at least", bound, "spdlog")
        yield row_of(label, RATE, _PER_SECOND, jobs, target, charted=True)


def _memory() -> Iterator[Row]:
    loads = {"in bursts": for_each(_ALL, runs.bursts), "flat out": for_each(_ALL, runs.throughput)}
    for label, jobs in loads.items():
        yield row_of(f"Extra memory, {label}", "MB", "extra_megabytes", jobs, Target("under", 4))


def _recorder() -> Iterator[Row]:
    near_plain = Target("at most", 1.5, "a plain call", Figure(runs.bursts("sotto"), "p50"))
    jobs = for_each(("sotto", "spdlog"), runs.bursts, mode="backtrace", syntax="verbose")
    yield row_of("Recorded and not printed", "ns", "p50", {"sotto": jobs["sotto"]}, near_plain)
    yield row_of(
        "Recorded, beside a backtrace in memory", "ns", "p50", jobs, Target("faster", 10, "spdlog")
    )
    both = runs.bursts("sotto", variables={"SOTTO_RECORD": "2"})
    yield row_of("Printed and recorded", "ns", "p50", {"sotto": both}, near_plain)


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
        yield row_of(f"Control on: {label}", unit, metric, {"sotto": runs.controlled(run)}, target)
    idle = {"sotto": runs.controlled(runs.idle("sotto"))}
    yield row_of("Control on: idle CPU", "%", "cpu_percent", idle, Target("under", 0.1))
    paced = {"sotto": Tail(1000)}
    yield row_of("sotto tail at 1M lines/s: lost", "lines", "lost", paced, Target("under", 1))
    flat_out = {"sotto": Tail(2_000_000)}
    yield row_of("sotto tail, flat out", RATE, _PER_SECOND, flat_out, Target("at least", 1))
    yield row_of("sotto tail, flat out: lost of 2 million", "lines", "lost", flat_out)


def _dropin() -> Iterator[Row]:
    for label, mode, bound in (("async", "async", 30), ("default set-up", "buffered", 2)):
        jobs = {"sotto": runs.bursts("dropin", mode=mode), "glog": runs.bursts("glog")}
        yield row_of(f"glog source: {label}", "ns", "p50", jobs, Target("faster", bound, "glog"))
    jobs = {"sotto": runs.off("dropin"), "glog": runs.off("glog")}
    yield row_of("glog source: VLOG off", "ns", BEST, jobs, Target("at most", 1, "glog"))


def _spdlog_dropin() -> Iterator[Row]:
    def both(job: Callable[[str], Job]) -> dict[str, Job]:
        return {"sotto": job("spdlog-dropin"), "spdlog": job("spdlog")}

    jobs = both(lambda library: runs.bursts(library, mode="async"))
    yield row_of("spdlog source: async", "ns", "p50", jobs, Target("faster", 10, "spdlog"))
    jobs = both(lambda library: runs.thread_safe(runs.bursts(library, mode="buffered")))
    yield row_of("spdlog source: sync, buffered", "ns", "p50", jobs, Target("at most", 1, "spdlog"))
    yield row_of("spdlog source: off", "ns", BEST, both(runs.off), Target("faster", 3, "spdlog"))


def _compile() -> Iterator[Row]:
    packaged = for_each(_ALL, CompileTime) | {"sotto": CompileTime("sotto-format")}
    yield row_of(
        "Compile time, from a package", "s", "seconds", packaged, Target("at most", 1, "glog")
    )
    for label, own, peer, style, bound in (
        ("glog source", "dropin", "glog", "glog", 1.5),
        ("header-only", "sotto-header-only", "spdlog", "spdlog-header-only", 1.4),
    ):
        jobs = {"sotto": CompileTime(own), peer: CompileTime(style)}
        yield row_of(f"Compile time, {label}", "s", "seconds", jobs, Target("at most", bound, peer))


def _size() -> Iterator[Row]:
    for syntax, peers, target in (
        ("format", ("quill", "spdlog"), Target("at most", 1, "spdlog")),
        ("stream", ("glog", "abseil"), Target("at most", 0.6, "abseil")),
    ):
        jobs = for_each(peers, ObjectSize)
        jobs["sotto"] = ObjectSize(f"sotto-{syntax}")
        yield row_of(f"Object size per statement, {syntax}", "bytes", "bytes", jobs, target)
    for label, file in (("program", SMALLEST_PROGRAM), ("shared library", SMALLEST_LIBRARY)):
        yield row_of(f"Size added to a {label}", "kB", "kilobytes", {"sotto": AddedSize(file)})


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "cold-calls": _cold_calls,
    "cold-kinds": _cold_kinds,
    "cold-sources": _cold_sources,
    "off": _off,
    "sites": _sites,
    "latency": _latency,
    "tails": _tails,
    "idle": _idle,
    "messages": _messages,
    "contexts": _contexts,
    "spans": span_rows.spans,
    "shared": _shared,
    "recorder": _recorder,
    "live": _live,
    "dropin": _dropin,
    "spdlog-source": _spdlog_dropin,
    "throughput": _throughput,
    "compact": _compact,
    "questions": _questions,
    "container": _container,
    "numbers": _numbers,
    "sync": _sync,
    "threads": _threads,
    "memory": _memory,
    "compile": _compile,
    "size": _size,
    "filter-scaling": scaling_rows.filter_scaling,
    "load-scaling": scaling_rows.load_scaling,
    "routing": scaling_rows.routing,
    "growth": scaling_rows.growth,
}
