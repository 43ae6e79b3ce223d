"""How each logger is set up for each scenario, and how much work it is given."""

from collections.abc import Mapping
from dataclasses import replace

from .jobs import Run
from .libraries import OWN
from .sources import COLD_STYLES, SITE_FILES, SITES_PER_FILE

Variables = Mapping[str, str]

_OFF_REPEATS = 8
_JUDGED_REPEATS = 3  # where two runs differ by more than a target allows
_CLOSELY_COMPARED = (*OWN, "quill")
_SYNC_ONLY = ("glog", "abseil")
_STREAM_ONLY = ("glog", "abseil", "dropin")
_SOTTO_MODES: dict[str, Variables] = {
    "async": {"SOTTO_MODE": "async"},
    "buffered": {"SOTTO_FLUSH": "error"},
    "flushed": {},
    "backtrace": {"SOTTO_RECORD": "2"},
}


def _fastest_mode(library: str) -> str:
    return "buffered" if library in (*_SYNC_ONLY, "spdlog") else "async"


def _judged(run: Run, repeats: int = _JUDGED_REPEATS) -> Run:
    return replace(run, repeats=repeats) if run.library in _CLOSELY_COMPARED else run


def _run(
    library: str,
    scenario: str,
    *,
    mode: str = "",
    syntax: str = "",
    message: str = "mixed",
    shared: bool = False,
    variables: Variables | None = None,
    more: Mapping[str, object],
) -> Run:
    mode = mode or _fastest_mode(library)
    settings: dict[str, str] = {}
    if library == "sotto":
        settings = {"SOTTO_FILE_SIZE": "0", **_SOTTO_MODES[mode], **(variables or {})}
    elif library == "dropin" and mode == "async":
        settings = {"SOTTO_MODE": "async"}
    syntax = syntax or ("stream" if library in _STREAM_ONLY else "format")
    arguments = dict(more, scenario=scenario, mode=mode, statement=f"{syntax}/{message}")
    return Run(
        library,
        f"{library}-shared" if shared else library,
        tuple((name, str(value)) for name, value in arguments.items()),
        tuple(settings.items()),
    )


def _pacing(
    library: str,
    bursts: int,
    pause_us: int,
    *,
    burst: int = 20,
    threads: int = 1,
    pause: str = "spin",
) -> dict[str, object]:
    return {
        "threads": threads,
        "burst": burst,
        "bursts": bursts,
        "warm_up": 200 // threads if library in _SYNC_ONLY else max(1700 // threads, 400),
        "pause": pause,
        "pause_us": pause_us,
    }


def bursts(
    library: str,
    *,
    mode: str = "",
    syntax: str = "",
    message: str = "mixed",
    shared: bool = False,
    variables: Variables | None = None,
) -> Run:
    run = _run(
        library,
        "latency",
        mode=mode,
        syntax=syntax,
        message=message,
        shared=shared,
        variables=variables,
        more=_pacing(library, 4000, 50),
    )
    return _judged(run)


def cold_calls(
    style: str, other_bytes: int, *, shared: bool = False, recorded: bool = False
) -> Run:
    """Single calls of 1,000 statements, with that much other data written before each."""
    library = COLD_STYLES[style].library
    messages = {"sotto-fields": "cold_with_fields", "sotto-logger": "cold_through_logger"}
    calls = 30_000 if other_bytes < 1 << 20 else 4000
    run = _run(
        library,
        "cold",
        mode="backtrace" if recorded else "async" if library in OWN else "",
        syntax="verbose" if recorded else "",
        message=messages.get(style, "cold"),
        variables={"SOTTO_LOG": "warning"} if recorded else {},
        # A recording takes more records to go round than a queue does.
        more={"other_bytes": other_bytes, "calls": calls, "warm_up": 34_000 * (1 + 5 * recorded)},
    )
    return _judged(replace(run, program=f"{style}-cold{'-shared' if shared else ''}"))


def rare_bursts(library: str) -> Run:
    """Far enough apart for a writer thread to go to sleep."""
    return _run(library, "latency", more=_pacing(library, 150, 2000))


def message_bursts(library: str, message: str, syntax: str = "") -> Run:
    run = _run(library, "latency", syntax=syntax, message=message, more=_pacing(library, 500, 100))
    return _judged(run)


def thread_bursts(library: str, threads: int) -> Run:
    """The threads sleep between bursts, since there may be more of them than cores."""
    pacing = _pacing(library, 1000 // threads, 100 * threads, threads=threads, pause="sleep")
    return _run(library, "latency", more=pacing)


def single_calls(library: str) -> Run:
    run = _run(library, "latency", more=_pacing(library, 50_000, 4, burst=1))
    return _judged(run)


def throughput(
    library: str,
    *,
    mode: str = "",
    threads: int = 1,
    lines: int = 0,
    message: str = "mixed",
    variables: Variables | None = None,
) -> Run:
    """Slower set-ups get fewer lines, so that every run lasts some tenths of a second."""
    mode = mode or _fastest_mode(library)
    if not lines:
        slow = mode == "flushed" or library in _SYNC_ONLY
        fast = mode == "async" and library != "quill"
        lines = 100_000 if slow else 2_000_000 if fast else 1_000_000
    more = {"threads": threads, "lines": lines}
    run = _run(library, "throughput", mode=mode, message=message, variables=variables, more=more)
    return _judged(run, 2) if threads == 1 else run


def off(library: str, *, shared: bool = False) -> Run:
    mode = "async" if library == "quill" else "buffered"
    run = _run(library, "off", mode=mode, syntax="verbose", shared=shared, more={"threads": 1})
    return replace(run, repeats=_OFF_REPEATS)


def idle(library: str) -> Run:
    return _judged(_run(library, "idle", more={"threads": 1, "seconds": 1}), 2)


def long_idle(library: str) -> Run:
    """Long enough for sotto's writer thread to stop polling."""
    return replace(_run(library, "idle", more={"threads": 1, "seconds": 12}), is_long=True)


def lone_records(library: str) -> Run:
    return _run(library, "lone_records", more={"threads": 1})


def thread_safe(run: Run) -> Run:
    """The same with spdlog's locking sink, which it otherwise gets only when threads share it."""
    return replace(run, variables=(*run.variables, ("BENCH_THREAD_SAFE", "1")))


def in_container(run: Run) -> Run:
    """The same with the fields and the keys to redact that the manual sets for a container."""
    added = (("SOTTO_FIELDS", "service=api,env=prod"), ("SOTTO_REDACT", "password,*_token"))
    return replace(run, variables=(*run.variables, *added))


def controlled(run: Run) -> Run:
    """The same with the control socket open, and nobody connected."""
    return replace(run, variables=(*run.variables, ("SOTTO_CONTROL", "on")))


def first_call(library: str) -> Run:
    return _run(library, "first_call", more={"threads": 40})


def sites(library: str, *, files: int = SITE_FILES, spec_entries: int = 0) -> Run:
    """The spec mixes names, paths and wildcards, and turns none of the files on."""
    shapes = ("other_{}=2", "net/conn_{}.cc=2", "module_{}/*=2", "*_part_{}=2")
    spec = ",".join(shapes[entry % len(shapes)].format(entry) for entry in range(spec_entries))
    arguments = (("files", str(files)), ("sites_per_file", str(SITES_PER_FILE)))
    variables = (("SOTTO_LOG", spec),) if spec else ()
    return Run(library, f"{library}-sites", arguments, variables, _OFF_REPEATS)


def with_sinks(run: Run, count: int) -> Run:
    """The same through a sink with a spec of its own, beside others that want nothing."""
    return replace(
        run, variables=(*run.variables, ("SOTTO_LOG", "off"), ("BENCH_SINKS", str(count)))
    )
