"""Times the sotto command's answers about a large log, beside jq's and grep's."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .build import COMMAND, Build
from .process import BenchError, output_of

# The size of the log in json. The other formats hold the same records.
MEGABYTES = int(os.environ.get("BENCH_LOG_MEGABYTES", "1000"))

_JSON_RECORD_SIZE = 215
_JQ_SHARE = 10  # jq reads this many times fewer lines, since it takes a minute for a gigabyte
_SLOW = 2000
_SOUGHT = "upstream timed out"
_JQ_STATS = """[inputs.fields.ms] | sort | length as $n
  | {count: $n, p50: .[$n / 2 | floor], p99: .[$n * 0.99 | floor], max: .[-1]}"""


@dataclass(frozen=True)
class _Answer:
    seconds: float
    megabytes: float
    text: str


def _ask(folder: Path, *command: str | Path, source: int | None = None) -> _Answer:
    """A small parent measures the memory, since a child starts with its parent's peak."""
    output, peak = folder / "answer", folder / "peak"
    with output.open("wb") as file:
        start = time.perf_counter()
        words = ["time", "-f%M", f"-o{peak}", *map(str, command)]
        status = subprocess.run(words, stdin=source, stdout=file, check=False).returncode
        seconds = time.perf_counter() - start
    if status != 0:
        raise BenchError(f"{' '.join(words)} ended with status {status}")
    with output.open() as answer:
        return _Answer(seconds, int(peak.read_text()) * 1024 / 1e6, answer.read(50_000_000))


def _require(holds: bool, what: str) -> None:
    if not holds:
        raise BenchError(f"sotto's answer differs from {what}")


@dataclass(frozen=True)
class Questions:
    """Every question about the log in one format. Each answer is checked."""

    format: str
    megabytes: int = MEGABYTES
    library = "sotto"

    def targets(self) -> list[str]:
        return ["stored_log", COMMAND]

    def runs_in_round(self, index: int) -> int:
        return 1 if index == 0 else 0

    def measure(self, build: Build) -> dict[str, float]:
        records = self.megabytes * 1_000_000 // _JSON_RECORD_SIZE
        sotto = build.folder / COMMAND
        with tempfile.TemporaryDirectory(prefix="logs-", dir=build.folder) as name:
            folder, log = Path(name), Path(name, "app.log")
            settings = {"SOTTO_FORMAT": self.format, "SOTTO_FILE": str(log), "SOTTO_FILE_SIZE": "0"}
            program = [str(build.folder / "stored_log"), f"records={records}"]
            output_of(program, {**settings, "SOTTO_MODE": "async"})
            stats = _ask(folder, sotto, "stats", "ms", log, "--format=json")
            _require(stats.text.startswith(f'{{"count":{records},'), "the count of records")
            figures = {"memory": stats.megabytes}
            seconds = {"stats": stats.seconds}
            if self.format == "json":
                dump = _ask(folder, sotto, "dump", log, f"--where=ms>{_SLOW}", "--format=json")
                seconds |= {"where": dump.seconds, **_beside_jq(dump, log, records)}
                figures["memory_tenfold"] = _memory_at_ten_times(sotto, log, records)
            elif self.format == "text":
                dump = _ask(folder, sotto, "dump", log, "--grep", _SOUGHT)
                grep = _ask(folder, "grep", "-F", _SOUGHT, log)
                _require(dump.text == grep.text, "grep's")
                seconds |= {"search": dump.seconds, "grep": grep.seconds}
            else:
                dump = _ask(folder, sotto, "dump", log)
                seconds["dump"] = dump.seconds
            figures["most_memory"] = max(stats.megabytes, dump.megabytes)
        return figures | {metric: records / taken / 1e6 for metric, taken in seconds.items()}


def _beside_jq(where: _Answer, log: Path, records: int) -> dict[str, float]:
    part = log.with_name("part.log")
    with part.open("wb") as file:
        subprocess.run(["head", f"-n{records // _JQ_SHARE}", log], stdout=file, check=True)
    jq_where = _ask(log.parent, "jq", "-c", f"select(.fields.ms > {_SLOW})", part)
    _require(jq_where.text != "" and where.text.startswith(jq_where.text), "jq's")
    return {
        "jq_where": jq_where.seconds * _JQ_SHARE,
        "jq_stats": _ask(log.parent, "jq", "-n", _JQ_STATS, part).seconds * _JQ_SHARE,
    }


def _memory_at_ten_times(sotto: Path, log: Path, records: int) -> float:
    with subprocess.Popen(["cat", *[log] * 10], stdout=subprocess.PIPE) as copies:
        assert copies.stdout
        source = copies.stdout.fileno()
        stats = _ask(log.parent, sotto, "stats", "ms", "-", "--format=json", source=source)
    _require(stats.text.startswith(f'{{"count":{10 * records},'), "the count of records")
    return stats.megabytes
