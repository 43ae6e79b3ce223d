"""What the table is made of: rows of figures, each with at most one target for sotto's."""

import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from .jobs import Job
from .results import Results

COLUMNS = {
    "sotto": "sotto",
    "quill": "Quill",
    "spdlog": "spdlog",
    "glog": "glog",
    "abseil": "Abseil",
    "tracy": "Tracy",
    "limit": "no logger",
    "fmt": "plain fmt",
}
RATE = "M lines/s"
# A statement that is off takes less than a cycle, and twice as long whenever something else shares
# the core. Nothing can make it look faster than it is, so this metric takes the best of all runs.
BEST = "best_ns"


@dataclass(frozen=True)
class Figure:
    job: Job
    metric: str

    def rounds(self, results: Results) -> list[float]:
        return [figures[self.metric] for figures in results.of(self.job) if self.metric in figures]

    def value(self, results: Results) -> float | None:
        rounds = self.rounds(results)
        if not rounds:
            return None
        return min(rounds) if self.metric == BEST else statistics.median(rounds)


@dataclass(frozen=True)
class Target:
    """A bound on sotto's figure: on its ratio to the reference, or on itself if there is none.

    "faster" bounds the inverse ratio from below. With `is_earlier`, the reference is that of the
    commit that `reference_name` names, so only a run against that commit can judge it.
    """

    relation: Literal["at most", "at least", "faster", "under"]
    bound: float
    reference_name: str = ""
    reference: Figure | None = None
    is_earlier: bool = False

    def ratio(self, own: float, reference: float) -> float:
        return reference / own if self.relation == "faster" else own / reference

    def is_met(self, value: float) -> bool:
        """Ratios are judged as they are printed, to two decimals."""
        if self.relation == "under":
            return value < self.bound
        if self.relation == "at most":
            return round(value, 2) <= self.bound
        return round(value, 2) >= self.bound


@dataclass(frozen=True)
class Row:
    label: str
    unit: str
    cells: Mapping[str, Figure]
    target: Target | None = None
    charted: bool = False

    def jobs(self) -> Iterator[Job]:
        yield from (figure.job for figure in self.cells.values())
        if self.target and self.target.reference:
            yield self.target.reference.job

    def values(self, results: Results) -> dict[str, float]:
        """By column, for those that were measured."""
        values = {name: self.cells[name].value(results) for name in COLUMNS if name in self.cells}
        return {name: value for name, value in values.items() if value is not None}


def for_each(
    libraries: Iterable[str], job: Callable[..., Job], **options: object
) -> dict[str, Job]:
    return {library: job(library, **options) for library in libraries}


def row_of(
    label: str,
    unit: str,
    metric: str,
    jobs: Mapping[str, Job],
    target: Target | None = None,
    *,
    charted: bool = False,
) -> Row:
    """A target that names a column refers to that column of this row."""
    cells = {column: Figure(job, metric) for column, job in jobs.items()}
    if target and (name := target.reference_name) in cells:
        target = replace(target, reference_name=COLUMNS[name], reference=cells[name])
    return Row(label, unit, cells, target, charted)
