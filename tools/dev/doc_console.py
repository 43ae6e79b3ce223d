#!/usr/bin/env python3
"""doc_console.py [PAGE...]: runs the manual's ```console blocks, and compares what they print.

`./dev docs` runs this with sotto installed and the examples on the PATH. Each page gets an empty
folder, and each line that starts with "$ " a shell of its own. The lines under it must be what the
command prints, once MASKS have been applied to both. Among those lines:

    ...     stands for any number of lines
    ^C      interrupts the command once it has printed the lines above

A command that ends in & runs until the end of the page, and the next one starts once it has printed
its lines. $! is the id of the last such command. Comments just before a block say more:

    <!-- file: app.cpp -->        save this block, in any language, under that name
    <!-- program: app.cpp -->     save it, and build ./app from it
    <!-- varies: REGEX -->        mask this too

Commands that install or build sotto itself, or take minutes, go in ```sh blocks, which are not run.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from doc_blocks import Block, blocks_in, chosen_pages

PATIENCE_SECONDS = 60
RUNTIME_FOLDER = "/run/user/1000"  # what the pages show as XDG_RUNTIME_DIR
MASKS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(\d{8} |\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d": "TIME",
    r"(?<=TIME\.)\d+": lambda fraction: "F" * len(fraction[0]),
    r"(?<=FFFFFF )\d+(?= \S+\])": "THREAD",
    r"(thread=|\"thread\":|\"process.thread.id\":)\d+": r"\1THREAD",
    r"(pid=|\"pid\":|\"process.pid\":)\d+": r"\1PID",
    r"\(\d+\)": "(PID)",
    r"0x[0-9a-f]{6,}|(?<=\+)0x[0-9a-f]+": "ADDRESS",
    r"(?<= at )\S*/": "",  # the folder of a frame's source file
}
BUILD = "g++ -std=c++20 -g1 {0.name} -o {0.stem} $(pkg-config --cflags --libs sotto)"
COMMAND = re.compile(r"^\$ (?P<command>.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)


class Failure(Exception):
    pass


def masked(text: str, varies: list[str]) -> str:
    for pattern, mask in (MASKS | dict.fromkeys(varies, "VARIES")).items():
        text = re.sub(pattern, mask, text)
    return text


def agrees(shown: str, printed: str, varies: list[str]) -> bool:
    lines = masked(shown, varies).splitlines()
    pattern = "".join(r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in lines)
    return re.fullmatch(pattern, masked(printed, varies)) is not None


class Command:
    """A shell in a process group of its own, with both of its streams going to one file."""

    def __init__(self, line: str, folder: Path) -> None:
        self.runtime = folder.parent / "run"
        self.runtime.mkdir(mode=0o700, exist_ok=True)
        variables = {"XDG_RUNTIME_DIR": str(self.runtime), "LC_ALL": "C"}
        with tempfile.NamedTemporaryFile(dir=folder.parent, delete=False) as output:
            self.output = Path(output.name)
            self.process = subprocess.Popen(
                ["bash", "-c", line],
                cwd=folder,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def printed(self) -> str:
        """With the shell's word for a fatal signal, such as "Aborted", and any other failure."""
        status = self.process.poll() or 0
        text = self.output.read_text("utf-8", "replace").replace(str(self.runtime), RUNTIME_FOLDER)
        if status < 0:
            return f"{text}{signal.strsignal(-status)}\n"
        return f"{text}[exit status {status}]\n" if status else text

    def send(self, number: signal.Signals) -> None:
        if not self.has_ended():
            os.killpg(self.process.pid, number)

    def __enter__(self) -> "Command":
        return self

    def __exit__(self, *_: object) -> None:
        self.send(signal.SIGKILL)
        self.process.wait()


def check(command: Command, shown: str, varies: list[str], runs_on: bool) -> None:
    """Waits until the command ends or, if it runs on, until it has printed what is shown."""
    expected = shown + "...\n" if runs_on else shown
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not command.has_ended() and time.monotonic() < deadline:
        if runs_on and agrees(expected, command.printed(), varies):
            return
        time.sleep(0.02)
    ending = "ended" if command.has_ended() else "was still running"
    if runs_on or not command.has_ended() or not agrees(expected, command.printed(), varies):
        raise Failure(f"the page shows:\n{shown}but it {ending}, and printed:\n{command.printed()}")


class Terminal(contextlib.ExitStack):
    """Runs the commands of one page, and kills those that are left when it is closed."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.last_in_background = "no-process"

    def enter(self, line: str, shown: str, varies: list[str]) -> None:
        is_interrupted, is_in_background = shown.endswith("^C\n"), line.endswith("&")
        typed = line.removesuffix("&").replace("$!", self.last_in_background)
        command = self.enter_context(Command(typed, self.folder))
        try:
            check(command, shown.removesuffix("^C\n"), varies, is_interrupted or is_in_background)
        except Failure as failure:
            raise Failure(f"$ {line}\n{failure}") from None
        if is_in_background:
            self.last_in_background = str(command.process.pid)
        if is_interrupted:
            command.send(signal.SIGINT)

    def follow(self, block: Block) -> None:
        for name in block.notes("file") + block.notes("program"):
            (self.folder / name).write_text(block.text)
        for name in block.notes("program"):
            self.enter(BUILD.format(Path(name)), "", [])
        if block.language != "console":
            return
        if not block.text.startswith("$ "):
            raise Failure("a console block starts with a `$ ` line")
        for line, shown in COMMAND.findall(block.text):
            self.enter(line, shown, block.notes("varies"))


def run_page(blocks: list[Block]) -> bool:
    """Stops at the first failure, since later blocks may need what an earlier one made."""
    with tempfile.TemporaryDirectory() as top, Terminal(Path(top, "page")) as terminal:
        terminal.folder.mkdir()
        for block in blocks:
            try:
                terminal.follow(block)
            except Failure as failure:
                print(f"{block.page}:{block.line}: {failure}", file=sys.stderr)
                return False
    return True


def main() -> int:
    pages = [blocks_in(page) for page in chosen_pages()]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if not all(list(pool.map(run_page, pages))):
            return 1
    count = Counter(block.language for page in pages for block in page)
    print(f"{count['console']} console blocks agree; {count['sh']} sh blocks were not run")
    return 0


if __name__ == "__main__":
    sys.exit(main())
