"""The raw results. They are kept in a file, so that a table can be made again without measuring."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .jobs import Figures, Job
from .process import BenchError


@dataclass
class Results:
    """For each job, the figures of all its runs, or else why it failed."""

    runs: dict[str, list[Figures]] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)

    def of(self, job: Job) -> list[Figures]:
        return self.runs.get(repr(job), [])

    def has_failed(self, job: Job) -> bool:
        return repr(job) in self.failures

    def failure(self, job: Job) -> str:
        return self.failures[repr(job)]

    def add(self, job: Job, figures: Figures) -> None:
        self.runs.setdefault(repr(job), []).append(figures)

    def fail(self, job: Job, cause: str) -> None:
        self.forget(job)
        self.failures[repr(job)] = cause

    def forget(self, job: Job) -> None:
        self.runs.pop(repr(job), None)
        self.failures.pop(repr(job), None)


@dataclass
class Record:
    """The results of this checkout and its peers, and those of sotto at an earlier `commit`."""

    rounds: int
    current: Results = field(default_factory=Results)
    commit: str = ""
    earlier: Results = field(default_factory=Results)

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(asdict(self)))
        draft.replace(path)

    @staticmethod
    def load(path: Path) -> "Record":
        try:
            saved = json.loads(path.read_text())
            current, earlier = Results(**saved["current"]), Results(**saved["earlier"])
            return Record(saved["rounds"], current, saved["commit"], earlier)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BenchError(f"cannot read the results in {path}: {error}") from error
