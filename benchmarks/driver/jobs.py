"""The kinds of measurement. Rows that quote equal jobs share their results."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from .build import (
    CHECKER,
    DUMPER,
    GROWTH,
    SIZED_COUNTS,
    TAILER,
    Build,
    one_statement_source,
    sized_object,
)
from .process import BenchError, output_of
from .sources import STYLES

Figures = dict[str, float]

_LOGGER_VARIABLES = ("SOTTO_", "GLOG_", "SPDLOG_")
_RECORDED_TEXT = b"/api/v2/accounts/4711/transactions/"  # payload::path
_COMPILE_ROUNDS = 3
_WARM_MEBIBYTES = 512  # more than any run writes


def _warm_page_cache(folder: Path) -> None:
    """A hypervisor takes free memory back, and its first use then costs more than logging does."""
    block = bytes(1 << 20)
    with tempfile.TemporaryFile(dir=folder) as file:
        for _ in range(_WARM_MEBIBYTES):
            file.write(block)


def _dump_in_place(build: Build, log: Path, records: int) -> Figures:
    """Replaces a compact log with its text, and times that and a search that finds nothing."""
    figures = {}
    text = log.with_suffix(".txt")
    for metric, grep in (("searched_per_second", "no such text"), ("dumped_per_second", "")):
        command = [str(build.folder / DUMPER), f"file={log}", f"grep={grep}"]
        with text.open("wb") as output:
            start = time.perf_counter()
            if subprocess.run(command, stdout=output, check=False).returncode != 0:
                raise BenchError("the compact log cannot be read")
            figures[metric] = records / (time.perf_counter() - start) / 1e6
    log.unlink()
    return figures


@dataclass(frozen=True)
class Run:
    """One process of a logger's program. Its output is checked line by line, then deleted."""

    library: str
    program: str
    arguments: tuple[tuple[str, str], ...]
    variables: tuple[tuple[str, str], ...]
    repeats: int = 1

    def targets(self) -> list[str]:
        return [self.program, DUMPER] if self._is_compact() else [self.program]

    def _is_compact(self) -> bool:
        return ("SOTTO_FORMAT", "compact") in self.variables

    def runs_in_round(self, _index: int) -> int:
        return self.repeats

    def measure(self, build: Build) -> Figures:
        with (
            tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as logs,
            tempfile.TemporaryDirectory(prefix="sotto-bench-", dir="/dev/shm") as memory,
        ):
            recording = Path(memory, "recording")
            command = [str(build.folder / self.program), f"folder={logs}"]
            command += [f"{name}={value}" for name, value in self.arguments]
            if ("scenario", "throughput") in self.arguments:
                _warm_page_cache(build.folder)
            try:
                output = output_of(command, self._environment(Path(logs), recording))
                figures = {
                    name: float(value) for name, value in map(str.split, output.splitlines())
                }
                records = int(figures["records"])
                size = sum(path.stat().st_size for path in Path(logs).iterdir())
                figures["bytes_per_record"] = size / max(records, 1)
                if self._is_compact():
                    figures.update(_dump_in_place(build, Path(logs, "app.log"), records))
                if self.library != "packed":
                    self._check(build, Path(logs), recording, records)
            except BenchError as error:
                variables = " ".join(f"{name}={value[:40]}" for name, value in self.variables)
                raise BenchError(f"{variables} {' '.join(command)}\nfailed: {error}") from error
        return figures

    def _environment(self, logs: Path, recording: Path) -> dict[str, str]:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_LOGGER_VARIABLES)}
        environment.update(self.variables)
        if self.library == "sotto":
            environment["SOTTO_FILE"] = str(logs / "app.log")
        if "SOTTO_CONTROL" in environment:
            environment["XDG_RUNTIME_DIR"] = str(recording.parent)
        if "SOTTO_RECORD" in environment:
            environment["SOTTO_RECORD_FILE"] = str(recording)
        return environment

    def _check(self, build: Build, logs: Path, recording: Path, records: int) -> None:
        variables = dict(self.variables)
        syntax, message = dict(self.arguments).get("statement", "verbose/mixed").split("/")
        printed = 0 if syntax == "verbose" or self.library == "clock" else records
        output_of(
            [
                str(build.folder / CHECKER),
                f"folder={logs}",
                f"records={printed}",
                f"message={message}",
                f"format={variables.get('SOTTO_FORMAT', 'text')}",
            ]
        )
        if variables.get("SOTTO_FILE_SIZE", "0") != "0" and not (logs / "app.log.1").exists():
            raise BenchError("the file was never rotated")
        if "SOTTO_RECORD" in variables and not (
            recording.exists() and _RECORDED_TEXT in recording.read_bytes()
        ):
            raise BenchError("the recording holds none of the records")


@dataclass(frozen=True)
class Tail:
    """`sotto tail` writing to a file what a process logs at a given pace."""

    per_millisecond: int
    library = "sotto"

    def targets(self) -> list[str]:
        return [TAILER]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_LOGGER_VARIABLES)}
        with (
            tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as logs,
            tempfile.TemporaryDirectory(prefix="sotto-bench-", dir="/dev/shm") as memory,
        ):
            environment.update(SOTTO_CONTROL="on", XDG_RUNTIME_DIR=memory)
            command = [str(build.folder / TAILER), f"folder={logs}", "records=2000000"]
            _warm_page_cache(build.folder)
            output = output_of([*command, f"per_millisecond={self.per_millisecond}"], environment)
        return {name: float(value) for name, value in map(str.split, output.splitlines())}


@dataclass(frozen=True)
class _StyleJob:
    style: str

    @property
    def library(self) -> str:
        return STYLES[self.style].library


class CompileTime(_StyleJob):
    """The compiler's processor time for a file with one statement."""

    def targets(self) -> list[str]:
        return []

    def runs_in_round(self, index: int) -> int:
        return 1 if index < _COMPILE_ROUNDS else 0

    def measure(self, build: Build) -> Figures:
        source = str(build.folder / one_statement_source(self.style))
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output_of([*build.libraries.compile_command(self.library), "-c", source, f"-o{source}.o"])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return {"seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


@dataclass(frozen=True)
class Growth:
    """A scenario of harness/growth.cpp, at one size."""

    scenario: str
    count: int
    library = "sotto"

    def targets(self) -> list[str]:
        return [GROWTH]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_LOGGER_VARIABLES)}
        command = [str(build.folder / GROWTH), f"scenario={self.scenario}", f"count={self.count}"]
        with tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as logs:
            output = output_of([*command, f"folder={logs}"], environment)
        return {name: float(value) for name, value in map(str.split, output.splitlines())}


class ObjectSize(_StyleJob):
    """What one more statement adds to an object's code, data and unwind tables."""

    def targets(self) -> list[str]:
        return [sized_object(self.style, count) for count in SIZED_COUNTS]

    def runs_in_round(self, index: int) -> int:
        return 1 if index == 0 else 0

    def measure(self, build: Build) -> Figures:
        table = output_of(["size", *(str(build.folder / name) for name in self.targets())])
        small, large = (int(line.split()[3]) for line in table.splitlines()[1:])
        return {"bytes": (large - small) / (SIZED_COUNTS[1] - SIZED_COUNTS[0])}


Job = Run | Tail | CompileTime | ObjectSize | Growth
Results = dict[Job, list[Figures]]


def measure_all(jobs: Iterable[Job], build: Build, rounds: int) -> Results:
    """Every job in every round, every other round backwards, so that drift favours nobody."""
    results: Results = {job: [] for job in jobs}
    for index in range(rounds):
        print(f"round {index + 1} of {rounds}", file=sys.stderr)
        for repeat in range(max(job.runs_in_round(index) for job in results)):
            for job in reversed(results) if index % 2 else results:
                if repeat < job.runs_in_round(index):
                    results[job].append(job.measure(build))
    return results
