#!/usr/bin/env python3
"""Writes the packages that Meson and CMake both install into LIBDIR.

    pkgconfig/       sotto.pc, and one file for each dialect
    cmake/           the package sotto, and those that answer for glog and spdlog
    sotto/as-NAME/   a folder that looks like the installed prefix of that logger

Every path in them is relative, so the prefix may be moved.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

TEMPLATES = Path(__file__).resolve().parent
INCLUDE = TEMPLATES.parents[1] / "include"


@dataclass(frozen=True)
class Package:
    """What the build has chosen."""

    version: str
    prefix: str  # relative to LIBDIR, as the next is
    headers: str
    library: str  # the name of the back end's file, or empty if there are only headers
    defines: list[str]  # each is NAME=VALUE
    link_flags: list[str]
    uses_gflags: bool


@dataclass(frozen=True)
class Dialect:
    """A logger that sotto stands in for."""

    name: str
    folder: str  # that its users need on the include path
    defines: list[str]
    requires: list[str]  # each is the name of a library, and of its pkg-config file
    # Only a logger that is installed by itself has the rest.
    version: str = ""
    module: str = ""  # its name for pkg-config
    targets: str = ""  # a bare name serves a project that finds the package and links by name


def dialects_of(package: Package) -> list[Dialect]:
    def if_compiled(define: str) -> list[str]:
        return [define] if package.library else []

    version_header = INCLUDE / "sotto/compat/for_spdlog/spdlog/version.h"
    return [
        Dialect(
            "glog",
            "sotto/compat",
            if_compiled("SOTTO_PACKAGE_GLOG") + ["SOTTO_USE_GFLAGS=1"] * package.uses_gflags,
            ["gflags"] * package.uses_gflags,
            version="0.7.1",
            module="libglog",
            targets="glog::glog glog",
        ),
        Dialect(
            "spdlog",
            "sotto/compat/for_spdlog",
            ["SPDLOG_FMT_EXTERNAL"],
            [],
            version=".".join(line.split()[-1] for line in version_lines(version_header)),
            module="spdlog",
            targets="spdlog::spdlog spdlog::spdlog_header_only",
        ),
        Dialect("tvm", "sotto/compat/for_tvm", if_compiled("SOTTO_PACKAGE_TVM"), []),
    ]


def version_lines(header: Path) -> list[str]:
    return re.findall(r"^#define \w+_VER_\w+ \d+$", header.read_text("utf-8"), re.MULTILINE)


def relative(path: Path | str, start: Path | str) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def write(path: Path, *lines: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def fill(path: Path, template: str, **values: object) -> None:
    text = (TEMPLATES / template).read_text("utf-8")
    write(path, re.sub(r"@(\w+)@", lambda found: str(values[found[1]]), text).rstrip())


def write_pc(path: Path, prefix: str, headers: str, **fields: str) -> None:
    """`prefix` and `headers` are relative to the folder of libraries, which holds pkgconfig/."""
    write(
        path,
        f"prefix=${{pcfiledir}}/../{prefix}",
        f"includedir=${{pcfiledir}}/../{headers}",
        "libdir=${pcfiledir}/..",
        "",
        f"Name: {path.stem}",
        *(f"{name}: {value}".rstrip() for name, value in fields.items()),
    )


def write_pkg_config(out: Path, package: Package) -> None:
    def link(name: str) -> list[str]:
        return ["-L${libdir}", f"-l{name}"] if package.library else []

    def compile_flags(folder: str, defines: list[str]) -> str:
        return " ".join([f"-I${{includedir}}{folder}", *(f"-D{each}" for each in defines)])

    write_pc(
        out / "pkgconfig/sotto.pc",
        package.prefix,
        package.headers,
        Description="Logging and checks for C++20",
        Version=package.version,
        Requires="fmt >= 9.1",
        Libs=" ".join([*link("sotto"), *package.link_flags, "-pthread"]),
        Cflags=compile_flags("", package.defines) + " -pthread",
    )
    for dialect in dialects_of(package):
        write_pc(
            out / f"pkgconfig/sotto-{dialect.name}.pc",
            package.prefix,
            package.headers,
            Description=f"sotto in place of {dialect.name}",
            Version=package.version,
            Requires=", ".join(["sotto", *dialect.requires]),
            Libs=" ".join(link(f"sotto-{dialect.name}")),
            Cflags=compile_flags(f"/{dialect.folder}", dialect.defines),
        )


def write_cmake(out: Path, package: Package) -> None:
    fill(
        out / "cmake/sotto/sotto-config.cmake",
        "sotto-config.cmake.in",
        HEADERS=package.headers,
        LIBRARY=package.library,
        KIND="STATIC" if package.library.endswith(".a") else "SHARED",
        DEFINES=" ".join(each for each in package.defines if "PACKAGE" not in each),
        LIBRARY_DEFINES=" ".join(each for each in package.defines if "PACKAGE" in each),
        LINK_FLAGS=" ".join(package.link_flags),
        USES_BOOST=int("SOTTO_USE_STACKTRACE=1" in package.defines),
        USES_GFLAGS=int(package.uses_gflags),
        **{f"{each.name.upper()}_DEFINES": " ".join(each.defines) for each in dialects_of(package)},
    )
    fill(
        out / "cmake/sotto/sotto-config-version.cmake", "version.cmake.in", VERSION=package.version
    )


def write_stand_in_cmake(out: Path, dialect: Dialect) -> None:
    name = dialect.name
    folder = out / f"cmake/sotto-{name}"
    fill(
        folder / f"{name}-config.cmake",
        "dialect-config.cmake.in",
        NAME=name,
        TARGETS=dialect.targets,
        USES_GFLAGS=int("gflags" in dialect.requires),
    )
    fill(folder / f"{name}-config-version.cmake", "version.cmake.in", VERSION=dialect.version)

    prefix = out / f"sotto/as-{name}"
    fill(prefix / "use.cmake", "use.cmake.in", NAME=name)
    for file in (f"{name}-config.cmake", f"{name}-config-version.cmake"):
        path = prefix / "lib/cmake" / name / file
        write(
            path, f'include("${{CMAKE_CURRENT_LIST_DIR}}/{relative(folder / file, path.parent)}")'
        )


def write_look_alike(out: Path, package: Package, dialect: Dialect) -> None:
    """A Find module passes on one include folder and one library, and nothing else. So each header
    here states the package's defines before it includes the real one, and the library is a linker
    script that names all that sotto needs. No search looks here unless it is told to."""
    prefix = out / f"sotto/as-{dialect.name}"
    defines = [each.partition("=") for each in package.defines + dialect.defines]

    def forward(header: Path, folder: Path) -> None:
        name = header.relative_to(folder)
        to_libdir = "../" * (len(name.parts) + 2)
        write(
            prefix / "include" / name,
            "#pragma once",
            "#pragma GCC system_header",
            *(f"#ifndef {macro}\n#define {macro} {value}\n#endif" for macro, _, value in defines),
            *version_lines(header),  # Find modules search a header's text for the version
            f'#include "{to_libdir}{package.headers}/{relative(header, INCLUDE)}"',
        )

    for header in (INCLUDE / dialect.folder / dialect.name).rglob("*.h"):
        forward(header, INCLUDE / dialect.folder)
    for pattern in ("sotto/*.hpp", "sotto/compat/*.hpp", "sotto/compat/bridges/*.hpp"):
        for header in INCLUDE.glob(pattern):
            forward(header, INCLUDE)

    files = [f"libsotto-{dialect.name}.a", package.library] if package.library else []
    own = "".join(f"../../../{each} " for each in files)
    others = [flag for flag in package.link_flags if flag.startswith("-l")]
    others += [f"-l{each}" for each in (*dialect.requires, "fmt", "pthread")]
    for suffix in ("a", "so"):
        script = f"INPUT({own}AS_NEEDED({' '.join(others)}))"
        write(prefix / f"lib/lib{dialect.name}.{suffix}", script)

    write_pc(
        prefix / f"lib/pkgconfig/{dialect.module}.pc",
        "..",
        "../include",
        Description=f"sotto in place of {dialect.name}",
        Version=dialect.version,
        Requires="fmt",
        Libs=f"-L${{libdir}} -l{dialect.name}",
        Cflags="-I${includedir}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes the packages that go in LIBDIR.")
    parser.add_argument("out", type=Path, help="the folder to write them in")
    parser.add_argument("version")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("libdir", help="absolute, or under the prefix")
    parser.add_argument("includedir", help="absolute, or under the prefix")
    parser.add_argument("library", help="the name of the back end's file, or none")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="-D flags, and the linker's")
    given = parser.parse_args()

    # The defines of CMake's other configurations arrive as a bare -D.
    defines = sorted(flag[2:] for flag in given.flags if flag.startswith("-D") and flag != "-D")
    libdir = given.prefix / given.libdir
    package = Package(
        version=given.version,
        prefix=relative(given.prefix, libdir),
        headers=relative(given.prefix / given.includedir, libdir),
        library="" if given.library == "none" else given.library,
        defines=[each for each in defines if each != "SOTTO_USE_GFLAGS=1"],
        # libbacktrace is linked by name, since its folder belongs to the compiler.
        link_flags=["-lbacktrace"] * ("SOTTO_USE_LIBBACKTRACE=1" in defines)
        + [flag for flag in given.flags if not flag.startswith("-D")],
        uses_gflags="SOTTO_USE_GFLAGS=1" in defines,
    )

    for folder in ("cmake", "pkgconfig", "sotto"):
        shutil.rmtree(given.out / folder, ignore_errors=True)
    write_pkg_config(given.out, package)
    write_cmake(given.out, package)
    for dialect in dialects_of(package):
        if dialect.module:
            write_stand_in_cmake(given.out, dialect)
            write_look_alike(given.out, package, dialect)


if __name__ == "__main__":
    main()
