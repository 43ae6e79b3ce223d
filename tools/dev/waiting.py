#!/usr/bin/env python3
"""Checks the rules for waiting that docs/architecture.md states.

Its tables must name exactly the locks, threads and deadlines that the code has, and the code must
get its locks, threads and sleeps from detail/waiting/. Outputs must not wait.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DETAIL = ROOT / "include/sotto/detail"
PAGE = ROOT / "docs/architecture.md"
WAITS = "sleep_ms|keep_trying|wait_for|wait_until_writable|write_impatiently"
FORBIDDEN = {
    r"std::(recursive_|shared_|timed_)?mutex|std::condition_variable": "a lock has a rank",
    r"\bbackground_thread\b|std::j?thread\b": "a thread is a worker",
    rf"\b({WAITS}|write_warning|after)\(([^()]*, )?[1-9]": "a duration is a deadline",
}
HELD_ACROSS_FORK = 6

# These run under the delivery lock, so they may wait only where the second list says.
OUTPUTS = ("compact/", "render/", "output/", "files/", "delivery/dispatcher", "delivery/merger")
WAITS_OF_OUTPUTS = [
    "files/file.hpp",  # for another process's rotation
    "files/task_queue.hpp",  # outside the lock, for a thread's tasks
    "output/destination.hpp",  # in the crash handler
    "output/relay_output.hpp",  # outside the lock, for a relay that is being removed
    "output/subscription_queue.hpp",  # outside the lock, on the reader's thread
    "output/warning.hpp",  # for a full stderr
]


def table(heading: str) -> list[list[str]]:
    """The cells of the rows of the table whose first heading is this."""
    text = PAGE.read_text(encoding="utf-8").split(f"\n| {heading} |")[1].split("\n\n")[0]
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in text.splitlines()[2:]]


def code_of(header: Path) -> str:
    return re.sub(r"//.*", "", header.read_text(encoding="utf-8"))


def differences(kind: str, stated: list[str], in_code: list[str]) -> Iterator[str]:
    if stated != in_code:
        yield f"{PAGE}: the {kind} are {stated}, but the code has {in_code}"


def faults() -> Iterator[str]:
    ranks = code_of(DETAIL / "waiting/lock_rank.hpp").split("enum class lock_rank")[1]
    locks = re.findall(r"(\w+),", ranks.split("}")[0])
    yield from differences("locks", [row[0] for row in table("`lock_rank`")], locks)

    deadlines = re.findall(r"(\w+_ms) = ([\d']+);", code_of(DETAIL / "waiting/deadlines.hpp"))
    yield from differences(
        "deadlines",
        sorted(f"{row[0]}={row[1]}" for row in table("`deadline::`")),
        sorted(name + "=" + value.replace("'", "") for name, value in deadlines),
    )

    threads = []
    waits = []
    for header in sorted(DETAIL.rglob("*.hpp")):
        if header.relative_to(DETAIL).parts[0] in ("platform", "waiting"):
            continue
        code = code_of(header)
        threads += re.findall(r'"(sotto-[a-z]+)"', code)
        name = header.relative_to(DETAIL).as_posix()
        if name.startswith(OUTPUTS):
            waits += [name for _ in re.findall(rf"\b({WAITS})\(", code)]
        for kind, rank in re.findall(r"(\w+)_mutex \w+\{lock_rank::(\w+)", code):
            if (kind == "reentrant") != (rank in locks[:HELD_ACROSS_FORK]):
                yield f"{header}: just the first {HELD_ACROSS_FORK} ranks are reentrant"
        for number, line in enumerate(code.splitlines(), 1):
            for pattern, rule in FORBIDDEN.items():
                if re.search(pattern, line):
                    yield f"{header}:{number}: {rule}; see detail/waiting/"
    yield from differences("threads", sorted(row[0] for row in table("Thread")), sorted(threads))
    yield from differences("waits of outputs", WAITS_OF_OUTPUTS, waits)


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
