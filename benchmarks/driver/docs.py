"""Says what a run was measured on, and puts its figures into the manual.

A page marks a table with <!-- figures -->, and chooses its rows and columns by naming them.
"""

import os
import platform
import re
import time
from collections.abc import Sequence
from pathlib import Path

from . import chart, table
from .libraries import COMPILER, FLAGS, ROOT, TITLES, Libraries
from .model import COLUMNS, Row
from .process import BenchError, output_of
from .results import Results

_PAGES = (ROOT / "README.md", ROOT / "docs/performance.md")
_CHART = ROOT / "docs/performance.svg"

_TABLE = re.compile(r"(?<=<!-- figures -->\n\n)(?:\|.*\n)+")
_CONDITIONS = re.compile(r"(?<=<!-- conditions -->\n\n)(?:- .*\n)+")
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


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip("|").split("|")]


def _chosen(block: str, rows: Sequence[Row]) -> tuple[list[str], list[Row]]:
    """The columns and the rows that a table of the manual names."""
    heading, _rule, *lines = map(_cells, block.splitlines())
    columns = {title: name for name, title in COLUMNS.items()}
    labelled = {row.label: row for row in rows}
    try:
        # A column's title may be followed by a version.
        names = [columns[re.sub(r" [\d.]+$", "", title)] for title in heading[2:]]
        return names, [labelled[line[0]] for line in lines]
    except KeyError as name:
        raise BenchError(f"the manual names {name}, which the benchmark does not have") from None


def check(rows: Sequence[Row]) -> None:
    for page in _PAGES:
        for block in _TABLE.findall(page.read_text()):
            _chosen(block, rows)


def write(rows: Sequence[Row], results: Results, libraries: Libraries, rounds: int) -> None:
    def title(column: str) -> str:
        version = libraries.found[column].version if column in libraries.found else ""
        return f"{COLUMNS[column]} {version}".strip()

    def filled(block: re.Match[str]) -> str:
        columns, chosen = _chosen(block[0], rows)
        lines = [["", "Unit", *map(title, columns)]]
        for row in chosen:
            values = row.values(results)
            figures = (table.number(values[name]) if name in values else "" for name in columns)
            lines.append([row.label, row.unit, *figures])
        return table.aligned(lines, range(2, 2 + len(columns)))

    named = [_chosen(block, rows)[1] for p in _PAGES for block in _TABLE.findall(p.read_text())]
    missing = {
        row.label for chosen in named for row in chosen if "sotto" not in row.values(results)
    }
    if missing:
        raise BenchError(f"the manual needs rows that have no result: {'; '.join(sorted(missing))}")
    for page in _PAGES:
        text = _TABLE.sub(filled, page.read_text())
        page.write_text(_CONDITIONS.sub(lambda _: conditions(libraries, rounds), text))
    _CHART.write_text(chart.render(rows, results))
