"""Says what a run was measured on, and puts its results into the documentation."""

import os
import platform
import re
import time
from pathlib import Path

from .libraries import COMPILER, FLAGS, ROOT, TITLES, Libraries
from .process import BenchError, output_of

PAGE = ROOT / "docs/performance.md"
CHART = ROOT / "docs/performance.svg"

_BEGIN = "<!-- bench:begin -->"
_END = "<!-- bench:end -->"
_CLOCK_REALTIME_COARSE = 5  # Linux's number; Python has no name for it


def conditions(libraries: Libraries, rounds: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    compiler = output_of([COMPILER, "-dumpfullversion"]).strip()
    versions = [
        f"{title} {libraries.found[name].version}"
        for name, title in TITLES.items()
        if name in libraries.found and libraries.found[name].version
    ]
    tick = 1000 * time.clock_getres(_CLOCK_REALTIME_COARSE)
    facts = [
        f"Interleaved rounds: {rounds}. Medians, but the best run for a statement that is off.",
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{system}. The coarse clock ticks every {tick:.2g} ms.",
        f"{COMPILER} {compiler} with `{' '.join(FLAGS)}`.",
        ", ".join([*versions, f"fmt {libraries.fmt_version}"]) + ".",
        *libraries.remarks,
    ]
    return "".join(f"- {fact}\n" for fact in facts)


def page_around_table() -> tuple[str, str]:
    """The page up to and including the first marker, and from the second marker on."""
    before, begin, rest = (PAGE.read_text() if PAGE.exists() else "").partition(_BEGIN)
    _, end, after = rest.partition(_END)
    if not end:
        raise BenchError(f"{PAGE} needs the line {_BEGIN} and, after it, {_END}")
    return before + begin, end + after


def write(report: str, chart: str) -> None:
    before, after = page_around_table()
    PAGE.write_text(f"{before}\n\n{report}\n{after}")
    CHART.write_text(chart)
