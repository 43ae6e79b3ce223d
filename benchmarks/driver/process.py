"""Runs a program and turns its failure into one clear error."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence

TIME_LIMIT_SECONDS = 120


class BenchError(Exception):
    """The benchmark cannot go on; the text says why."""


def output_of(command: Sequence[str], environment: Mapping[str, str] | None = None) -> str:
    """The program's output. A warning is a failure too: the run may not be the one asked for."""
    try:
        done = subprocess.run(
            command,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BenchError(str(error)) from error
    if done.returncode != 0 or done.stderr:
        raise BenchError(
            f"{shlex.join(command)}\nended with status {done.returncode}: {done.stderr[:2000]}"
        )
    return done.stdout
