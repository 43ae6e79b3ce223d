"""The kinds of measurement. Rows that quote equal jobs share their results."""

import os
import resource
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .build import (
    CHECKER,
    COMMAND,
    EMPTY_PROGRAM,
    SIZED_COUNTS,
    Build,
    one_statement_source,
    sized_object,
)
from .libraries import WITHOUT_NETWORK
from .process import BenchError, output_of
from .questions import Questions
from .sources import STYLES

Figures = dict[str, float]

_LOGGER_VARIABLES = ("SOTTO_", "GLOG_", "SPDLOG_")
_RECORDED_TEXT = b"/api/v2/accounts/4711/transactions/"  # payload::path
_COMPILE_ROUNDS = 3
_WARM_MEBIBYTES = 512  # more than any run writes


def _plain_environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith(_LOGGER_VARIABLES)}


def _figures_of(command: list[str], environment: dict[str, str]) -> Figures:
    lines = output_of(command, environment).splitlines()
    return {name: float(value) for name, value in map(str.split, lines)}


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
    searches: dict[str, list[str]]
    searches = {"searched_per_second": ["--grep=no such text"], "dumped_per_second": []}
    for metric, search in searches.items():
        command = [str(build.folder / COMMAND), "dump", *search, str(log)]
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
    is_long: bool = False  # so that only the first round runs it

    def targets(self) -> list[str]:
        return [self.program, CHECKER, *([COMMAND] if self._is_compact() else [])]

    def _is_compact(self) -> bool:
        return ("SOTTO_FORMAT", "compact") in self.variables

    def runs_in_round(self, index: int) -> int:
        return 0 if self.is_long and index > 0 else self.repeats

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
                figures = _figures_of(command, self._environment(Path(logs), recording))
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
        environment = _plain_environment() | dict(self.variables)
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
        fields = variables.get("SOTTO_FIELDS", "").split(",")
        output_of(
            [
                str(build.folder / CHECKER),
                f"folder={logs}",
                f"records={printed}",
                f"message={message}",
                f"format={variables.get('SOTTO_FORMAT', 'text')}",
                f"process_fields={''.join(f' {field}' for field in fields if field)}",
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
        return ["tail", COMMAND]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        with (
            tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as logs,
            tempfile.TemporaryDirectory(prefix="sotto-bench-", dir="/dev/shm") as memory,
        ):
            environment = dict(_plain_environment(), SOTTO_CONTROL="on", XDG_RUNTIME_DIR=memory)
            command = [str(build.folder / "tail"), f"folder={logs}", "records=2000000"]
            command += [f"command={build.folder / COMMAND}"]
            _warm_page_cache(build.folder)
            return _figures_of([*command, f"per_millisecond={self.per_millisecond}"], environment)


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
        command = [*build.libraries.compile_command(self.library), "-c", source, f"-o{source}.o"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output_of(command, dict(os.environ, CCACHE_DISABLE="1"))  # g++ may be a link to ccache
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return {"seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime}


@dataclass(frozen=True)
class Growth:
    """A scenario of harness/growth.cpp, at one size."""

    scenario: str
    count: int
    library = "sotto"

    def targets(self) -> list[str]:
        return ["growth"]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        command = [str(build.folder / "growth"), f"scenario={self.scenario}", f"count={self.count}"]
        with tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as logs:
            return _figures_of([*command, f"folder={logs}"], _plain_environment())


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


@dataclass(frozen=True)
class AddedSize:
    """How much larger a stripped file with one statement is than an empty program."""

    file: str
    library = "sotto"

    def targets(self) -> list[str]:
        return [self.file, EMPTY_PROGRAM]

    def runs_in_round(self, index: int) -> int:
        return 1 if index == 0 else 0

    def measure(self, build: Build) -> Figures:
        full, empty = ((build.folder / name).stat().st_size for name in self.targets())
        return {"kilobytes": (full - empty) / 1e3}


@dataclass(frozen=True)
class Numbers:
    """Every comparison of harness/numbers.cpp."""

    library = "sotto"

    def targets(self) -> list[str]:
        return ["numbers"]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        return _figures_of([str(build.folder / "numbers")], _plain_environment())


@dataclass(frozen=True)
class Spans:
    """Every figure of harness/spans.cpp, with the records either queued or only recorded."""

    is_recorded: bool
    library = "sotto"

    def targets(self) -> list[str]:
        return ["spans"]

    def runs_in_round(self, _index: int) -> int:
        return 3

    def measure(self, build: Build) -> Figures:
        parent = Path("/dev/shm") if self.is_recorded else build.folder
        with tempfile.TemporaryDirectory(prefix="logs-", dir=parent) as folder:
            variables = (
                {"SOTTO_LOG": "off", "SOTTO_RECORD": "info", "SOTTO_RECORD_FILE": f"{folder}/log"}
                if self.is_recorded
                else {"SOTTO_MODE": "async", "SOTTO_FILE": f"{folder}/log", "SOTTO_FILE_SIZE": "0"}
            )
            return _figures_of([str(build.folder / "spans")], _plain_environment() | variables)


@dataclass(frozen=True)
class TracyZones:
    """Every figure of harness/tracy_zones.cpp, in a network namespace of its own."""

    library = "tracy"

    def targets(self) -> list[str]:
        return ["tracy_zones"]

    def runs_in_round(self, _index: int) -> int:
        return 1

    def measure(self, build: Build) -> Figures:
        command = [*WITHOUT_NETWORK, str(build.folder / "tracy_zones")]
        return _figures_of(command, dict(_plain_environment(), TRACY_NO_SYS_TRACE="1"))


Job = (
    Run
    | Tail
    | CompileTime
    | ObjectSize
    | AddedSize
    | Growth
    | Numbers
    | Spans
    | TracyZones
    | Questions
)
