"""Builds what the jobs need, and runs them in rounds. A job that fails does not stop the others."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .build import Build
from .jobs import Job
from .process import BenchError
from .results import Results


@dataclass(frozen=True)
class Side:
    """One version of sotto: how it is built, which jobs it runs, and where their results go."""

    build: Build
    jobs: Sequence[Job]
    results: Results

    def prepare(self, processes: int) -> None:
        targets = {target for job in self.jobs for target in job.targets()}
        unbuilt = self.build.make(targets, processes)
        for job in self.jobs:
            self.results.forget(job)
            if missing := unbuilt.intersection(job.targets()):
                self.results.fail(job, f"cannot build {', '.join(sorted(missing))}")

    def measure(self, job: Job) -> None:
        if job not in self.jobs or self.results.has_failed(job):
            return
        try:
            self.results.add(job, job.measure(self.build))
        except (BenchError, OSError, ValueError) as error:
            self.results.fail(job, str(error))


def measure_all(sides: Sequence[Side], rounds: int, save: Callable[[], None]) -> None:
    """Every other round runs backwards, so that drift favours nobody.

    The first side has every job. Each job runs on all its sides before the next one does.
    """
    jobs = sides[0].jobs
    for index in range(rounds):
        start = time.monotonic()
        step = -1 if index % 2 else 1
        for repeat in range(max(job.runs_in_round(index) for job in jobs)):
            for job in jobs[::step]:
                if repeat < job.runs_in_round(index):
                    for side in sides[::step]:
                        side.measure(job)
            save()
        print(f"round {index + 1} of {rounds}: {time.monotonic() - start:.0f} s", file=sys.stderr)
