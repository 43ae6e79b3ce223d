#!/usr/bin/env python3
"""Checks that each folder of include/sotto includes only the folders below it, and that only
platform/ knows which system it is on. docs/architecture.md explains the layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
LIBRARY = INCLUDE / "sotto"
PUBLIC = "the public headers"
TYPES = "the public types"
# It is built on the public API alone, so it has a file of its own for the system.
SPDLOG = "for_spdlog"
SPDLOG_SYSTEM_FILE = "os_body.hpp"
# Public headers that only define types, which every layer may use.
TYPE_HEADERS = {
    "version.hpp",
    "level.hpp",
    "fatal_error.hpp",
    "options.hpp",
    "targets.hpp",
    "record.hpp",
}
ARROWS: dict[str, list[str]] = {
    TYPES: ["base"],
    "base": [TYPES],
    "platform": ["base"],
    "waiting": ["platform"],
    "filter": ["waiting"],
    "record": ["filter"],
    "port": ["record"],
    "values": ["port"],
    "statement": ["values"],
    "contexts": ["statement"],
    "render": ["record"],
    "compact": ["render"],
    "scopes": ["output"],
    "output": ["compact", "port"],
    "files": ["output"],
    "recorder": ["output"],
    "routing": ["output"],
    "delivery": ["recorder", "scopes"],
    "settings": ["files", "delivery"],
    "engine": ["routing", "settings"],
    "process": ["engine"],
    PUBLIC: ["contexts", "process"],
    "compat": [PUBLIC],
    SPDLOG: [PUBLIC],
}
INCLUDE_LINE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)')
INNER_NAME = re.compile(r"\bdetail(::|/)|::detail\b|SOTTO_DETAIL|sotto_detail")
SYSTEM_HEADER = re.compile(
    r"sys/|linux/|mach|(unistd|fcntl|pthread|dlfcn|link|elf|poll|pwd|execinfo|windows|io)\.h$"
)
SYSTEM_TEST = re.compile(
    r"\s*#\s*(el)?if.*\b(_WIN32|__(linux|APPLE|\w+BSD|ELF|GLIBC|x86_64|aarch64|clang|GNUC)__)"
)


def reach(layer: str) -> set[str]:
    found = {layer}
    while more := {below for each in found for below in ARROWS[each]} - found:
        found |= more
    return found


def layer_of(header: Path) -> str:
    parts = header.relative_to(LIBRARY).parts
    if len(parts) == 1:
        return TYPES if header.name in TYPE_HEADERS else PUBLIC
    return parts[1] if parts[0] == "detail" or parts[1] == SPDLOG else parts[0]


def fault_in(line: str, header: Path) -> str | None:
    layer = layer_of(header)
    knows_system = layer == "platform" or (layer, header.name) == (SPDLOG, SPDLOG_SYSTEM_FILE)
    if layer == SPDLOG and INNER_NAME.search(line):
        return f"{layer} may use only the public API"
    if SYSTEM_TEST.match(line) and not knows_system and layer != "base":
        return "only base/ and platform/ may test for a system or a compiler"
    if not (included := INCLUDE_LINE.match(line)):
        return None
    name = included[1]
    if SYSTEM_HEADER.match(name) and not knows_system:
        return f"only platform/ may include {name}"
    for target in (header.parent / name, INCLUDE / name, LIBRARY / "compat" / name):
        if target.is_file():
            allowed = layer_of(target.resolve()) in reach(layer)
            return None if allowed else f"{layer} may not include {name}"
    return None


def faults() -> Iterator[str]:
    for header in sorted(path for path in LIBRARY.rglob("*") if path.is_file()):
        if layer_of(header) not in ARROWS:
            yield f"{header}: its folder has no place among the layers"
            continue
        for number, line in enumerate(header.read_text(encoding="utf-8").splitlines(), 1):
            if fault := fault_in(line, header):
                yield f"{header}:{number}: {fault}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
