#!/usr/bin/env python3
"""Measures sotto beside other loggers and prints one table.

The raw results stay in results.json in the build folder, where a run with --only or --skip replaces
just its own. The exit status is 1 if a program fails or a log is wrong; a missed target is only
reported.
"""

import argparse
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from driver import docs, libraries, table
from driver.build import Build
from driver.libraries import Libraries
from driver.model import Row
from driver.process import BenchError
from driver.results import Record, Results
from driver.rows import GROUPS
from driver.schedule import Side, measure_all


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def groups_matching(pattern: str) -> list[str]:
    try:
        names = [name for name in GROUPS if re.search(pattern, name, re.IGNORECASE)]
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression: {error}") from error
    if not names:
        raise argparse.ArgumentTypeError(f"matches none of {', '.join(GROUPS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--peers", type=Path, metavar="PREFIX", help="a conda prefix (default: the system's peers)")
    add(
        "--only", type=groups_matching, metavar="REGEX", help=f"groups of rows: {', '.join(GROUPS)}"
    )
    add("--skip", nargs="+", default=[], choices=libraries.TITLES, help="loggers to leave out")
    add("--against", metavar="REV", help="also measure sotto as of this commit, and compare")
    add("--rounds", type=positive, default=5, metavar="N", help="default: 5")
    add("--saved", action="store_true", help="measure nothing, and use the results that were kept")
    add("--build-only", action="store_true", help="build the programs, and measure nothing")
    add("--write-docs", action="store_true", help="update the figures in the manual")
    add("--build-dir", type=Path, default=libraries.ROOT / "build/bench", metavar="DIR")
    add("--jobs", type=positive, default=os.cpu_count() or 1, metavar="N", help="for the build")
    options = parser.parse_args()
    options.build_dir = options.build_dir.resolve()
    options.peers = options.peers and options.peers.resolve()
    return options


def built_sides(
    options: argparse.Namespace, rows: Sequence[Row], present: Libraries, record: Record
) -> list[Side]:
    jobs = [job for row in rows for job in row.jobs() if job.library in present.found]
    if not jobs:
        raise BenchError(" ".join(["these rows have nothing to measure.", *present.remarks]))
    jobs = list(dict.fromkeys(jobs))
    sides = [Side(Build(options.build_dir, present), jobs, record.current)]
    if options.against:
        commit, tree = libraries.check_out(options.against, options.build_dir)
        if commit != record.commit:
            record.commit, record.earlier = commit, Results()
        earlier = libraries.find(options.peers, options.skip, tree)
        own = [job for job in jobs if job.library in earlier.found.keys() & libraries.OWN]
        sides.append(Side(Build(tree / "build", earlier), own, record.earlier))
    for side in sides:
        side.prepare(options.jobs)
    return sides


def run(options: argparse.Namespace) -> bool:
    """Returns whether every job of this checkout has succeeded."""
    for tool in (libraries.COMPILER, "ninja", "pkg-config", "size"):
        if not shutil.which(tool):
            raise BenchError(f"{tool} is not installed")
    present = libraries.find(options.peers, options.skip)
    every_row = [row for group in GROUPS.values() for row in group()]
    rows = [row for name in options.only or GROUPS for row in GROUPS[name]()]
    if options.write_docs:
        docs.check(every_row)  # fails now, not after the run

    path = options.build_dir / "results.json"
    is_kept = options.saved or ((options.only or options.skip) and path.exists())
    record = Record.load(path) if is_kept else Record(options.rounds)
    if not options.saved:
        sides = built_sides(options, rows, present, record)
        if not options.build_only:
            measure_all(sides, options.rounds, lambda: record.save(path))
    if not options.build_only:
        print(table.render(rows, record), docs.conditions(present, record.rounds), sep="\n", end="")
    print(table.failures(rows, record), end="", file=sys.stderr)
    if options.write_docs:
        docs.write(every_row, record.current, present, record.rounds)
    return not any(record.current.has_failed(job) for row in rows for job in row.jobs())


if __name__ == "__main__":
    try:
        sys.exit(0 if run(parse_options()) else 1)
    except BenchError as failure:
        sys.exit(f"bench: {failure}")
