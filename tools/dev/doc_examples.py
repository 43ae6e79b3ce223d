#!/usr/bin/env python3
"""Compiles the ```cpp blocks of Markdown pages: by default, README.md and docs/*.md.

A block with a main() is compiled as it stands. Any other is a fragment: its leading # lines go
first, and the rest becomes the body of a function, with the headers of PRELUDE already included.
Comments just before a block can add to that:

    <!-- given: int port; -->     declarations that the fragment needs
    <!-- namespace-scope -->      the fragment is not put in a function
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLAGS = (
    "-std=c++20 -fsyntax-only -DSOTTO_SEPARATE_RUNTIME -Iinclude -Iinclude/sotto/compat "
    "-Wall -Wextra -Werror -Wno-unused -Wno-unused-parameter -xc++ -"
)
PRELUDE = (
    "sotto/log.hpp sotto/configure.hpp sotto/sink.hpp sotto/capture.hpp "
    "cassert chrono cstdio iomanip iostream map memory string thread vector"
)
BLOCK = re.compile(
    r"(?P<notes>(?:<!--(?:(?!-->).)*-->\s*)*)^ *```(?:cpp|c\+\+)\n(?P<code>.*?)^ *```",
    re.DOTALL | re.MULTILINE,
)
GIVEN = re.compile(r"<!--\s*given:(.*?)-->", re.DOTALL)
LEADING_DIRECTIVES = re.compile(r"(?: *(?:#.*|//.*)?\n)*")
INCLUDE_LINE = re.compile(r"^ *#include.*$", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    preamble: str  # examples that share one are compiled together, to save time
    code: str


def example_from(code: str, notes: str, page: Path, line: int, number: int) -> Example:
    if "int main(" in code:
        return Example(f'#line {line} "{page}"\n{code}', "")
    given = "\n".join(text.strip() for text in GIVEN.findall(notes))
    body = LEADING_DIRECTIVES.sub("", code, count=1)
    head = code.removesuffix(body)
    directives = re.findall(r"^ *(#.*?) *(?://.*)?$", head, re.MULTILINE)
    directives += INCLUDE_LINE.findall(given)
    directives += [f"#include <{header}>" for header in PRELUDE.split()]
    line += head.count("\n")
    body = f'#line {line} "{page}"\n{body}'
    if "namespace-scope" not in notes:
        body = f"void fragment() {{\n{body}}}\n"
    body = f"{INCLUDE_LINE.sub('', given)}\n{body}"
    preamble = "\n".join(dict.fromkeys(directives))
    if "template <>" in body:  # a specialisation cannot sit in a namespace of its own
        return Example(f"{preamble}\n{body}", "")
    return Example(preamble, f"namespace example_{number} {{\n{body}}}\n")


def examples_in(pages: list[Path]) -> Iterator[Example]:
    blocks = [(page, block) for page in pages for block in BLOCK.finditer(page.read_text("utf-8"))]
    for number, (page, block) in enumerate(blocks):
        line = block.string.count("\n", 0, block.start("code")) + 1
        yield example_from(block["code"], block["notes"], page, line, number)


def compiles(source: str) -> bool:
    command = shlex.split(f"{os.environ.get('CXX', 'c++')} {FLAGS}")
    return subprocess.run(command, input=source, text=True, cwd=ROOT, check=False).returncode == 0


def main() -> int:
    pages = [Path(name).resolve() for name in sys.argv[1:]]
    examples = list(examples_in(pages or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]))
    sources: dict[str, str] = {}
    for example in examples:
        so_far = sources.get(example.preamble, example.preamble)
        sources[example.preamble] = f"{so_far}\n{example.code}"
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if not all(list(pool.map(compiles, sources.values()))):
            return 1
    print(f"{len(examples)} examples compile")
    return 0


if __name__ == "__main__":
    sys.exit(main())
