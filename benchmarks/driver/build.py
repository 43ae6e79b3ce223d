"""Describes every program to Ninja, which builds only what a run needs and what has changed."""

import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import sources
from .libraries import BENCHMARKS, COMPILER, FLAGS, Libraries, Library

CHECKER = "check"
COMMAND = "sotto-command"
EMPTY_PROGRAM = "empty"
SMALLEST_PROGRAM = "smallest"
SMALLEST_LIBRARY = "libsmallest.so"
SIZED_COUNTS = (100, 200)

_STANDS_IN_FOR = {"dropin": "glog", "spdlog-dropin": "spdlog"}
_RULES = """\
rule compile
  command = $run -MD -MF $out.d -c $in -o $out
  depfile = $out.d
  deps = gcc
  description = compile $out
rule link
  command = $run $in -o $out $libraries
  description = link $out
"""


def sized_object(style: str, count: int) -> str:
    return f"generated/{style}-{count}.o"


def one_statement_source(style: str) -> str:
    return f"generated/{style}-1.cpp"


def _ninja_path(path: Path | str) -> str:
    return str(path).replace("$", "$$").replace(" ", "$ ").replace(":", "$:")


def _ninja_words(words: Iterable[str]) -> str:
    return shlex.join(words).replace("$", "$$")


class Build:
    """For a library NAME, the programs are NAME, NAME-shared and, for some, NAME-sites.

    A style of sources.COLD_STYLES has NAME-cold and NAME-cold-shared. Each of sotto's back ends is
    compiled once, as its packages do.
    """

    def __init__(self, folder: Path, libraries: Libraries) -> None:
        self.folder = folder
        self.libraries = libraries
        self._steps: dict[str, str] = {}
        self._describe()
        self._write("build.ninja", _RULES + "".join(self._steps.values()))

    def make(self, targets: Iterable[str], jobs: int) -> set[str]:
        """Builds as much as it can, and returns the targets that it could not."""
        ninja = ["ninja", "-C", str(self.folder)]
        wanted = sorted(targets)
        if not wanted or subprocess.call([*ninja, f"-j{jobs}", "-k0", *wanted], stdout=2) == 0:
            return set()

        def is_built(target: str) -> bool:
            plan = subprocess.run([*ninja, "-n", target], capture_output=True, check=False)
            return b"no work to do" in plan.stdout

        return {target for target in wanted if not is_built(target)}

    def _describe(self) -> None:
        found = self.libraries.found
        self._link(CHECKER, [self._harness("check")])
        if "tracy" in found:
            self._link("tracy_zones", [self._harness("tracy_zones", "tracy")], "tracy")
        for name in (name for name in found if name != "tracy"):
            self._logger_programs(name, name, "scenarios")
            if name in sources.SITE_STYLES:
                objects = [self._harness("sites"), *self._site_objects(name)]
                self._link(f"{name}-sites", objects, name)
        for name, style in sources.COLD_STYLES.items():
            if style.library in found:
                source = self._write(f"generated/{name}-cold.cpp", sources.cold(style))
                self._logger_programs(f"{name}-cold", style.library, "cold", source)
        for name, style in sources.STYLES.items():
            if style.library in found:
                self._write(one_statement_source(name), sources.statements(style, 1))
                for count in SIZED_COUNTS:
                    path = sized_object(name, count).removesuffix(".o") + ".cpp"
                    self._write(path, sources.statements(style, count))
                    self._compile(sized_object(name, count), path, style.library)
        if "sotto" in found:
            for name in ("growth", "numbers", "spans", "stored_log", "tail"):
                self._link(name, [self._harness(name, "sotto")], "sotto")
            self._command()
            self._smallest_programs()

    def _logger_programs(self, name: str, library: str, main: str, *generated: str) -> None:
        source = BENCHMARKS / f"loggers/{_STANDS_IN_FOR.get(library, library)}.cpp"

        def objects(suffix: str, *flags: str) -> list[str]:
            inputs = {library: str(source)} | {p.removesuffix(".cpp"): p for p in generated}
            return [self._compile(n + suffix, path, library, *flags) for n, path in inputs.items()]

        self._link(name, [self._harness(main), *objects(".o")], library)
        shared = self._link(f"libbench-{name}.so", objects("-pic.o", "-fPIC"), library, "-shared")
        self._link(f"{name}-shared", [self._harness(main), shared], "", "-Wl,-rpath,$ORIGIN")

    def _command(self) -> None:
        """The parser of arguments is slow to optimise, and does not need it.

        It comes last, so that the linker takes the optimised copy of each inline function.
        """
        tools = self.libraries.tree / "tools"
        folder = tools / "command"
        files = folder.rglob("*.cpp") if folder.exists() else tools.glob("*.cpp")
        objects = []
        for is_parser, path in sorted(("<CLI/" in path.read_text(), path) for path in files):
            flags = (f"-I{folder}", '-DSOTTO_TOOL_VERSION="0"', "-O0" if is_parser else "-O2")
            objects.append(self._compile(f"{path.relative_to(tools)}.o", path, "sotto", *flags))
        self._link(COMMAND, objects, "sotto", more=("-lsimdjson", "-larchive"))

    def _smallest_programs(self) -> None:
        empty = self._write("generated/empty.cpp", sources.EMPTY_PROGRAM)
        self._link(EMPTY_PROGRAM, [self._compile("generated/empty.o", empty)], "", "-s")
        source = self._write("generated/smallest.cpp", sources.SMALLEST_PROGRAM)
        code = self._compile("generated/smallest.o", source, "sotto", "-fPIC")
        self._link(SMALLEST_PROGRAM, [code], "sotto", "-s")
        self._link(SMALLEST_LIBRARY, [code], "sotto", "-s", "-shared")

    def _harness(self, name: str, library: str = "") -> str:
        return self._compile(f"harness/{name}.o", BENCHMARKS / f"harness/{name}.cpp", library)

    def _back_end(self, name: str, library: str) -> str:
        source = self.libraries.tree / f"tools/package/{name}.cpp"
        flags = ("-DSOTTO_SEPARATE_RUNTIME", "-fPIC", "-fvisibility=hidden")
        return self._compile(f"back-ends/{name}.o", source, library, *flags)

    def _site_objects(self, library: str) -> list[str]:
        files = sources.sites(sources.SITE_STYLES[library])
        objects = []
        for name, text in files.items():
            path = f"generated/{library}-sites/{name}"
            self._write(path, text)
            if name.endswith(".cpp"):
                objects.append(self._compile(path.removesuffix(".cpp") + ".o", path, library))
        return objects

    def _compile(self, output: str, source: Path | str, library: str = "", *flags: str) -> str:
        command = self.libraries.compile_command(library) if library else [COMPILER, *FLAGS]
        self._steps.setdefault(
            output,
            f"build {output}: compile {_ninja_path(source)}\n"
            f"  run = {_ninja_words([*command, f'-I{BENCHMARKS}', *flags])}\n",
        )
        return output

    def _link(
        self,
        output: str,
        objects: Sequence[str],
        library: str = "",
        *flags: str,
        more: Sequence[str] = (),
    ) -> str:
        used = self.libraries.found[library] if library else Library()
        inputs = [*objects, *(self._back_end(name, library) for name in used.back_ends)]
        self._steps[output] = (
            f"build {output}: link {' '.join(inputs)}\n"
            f"  run = {_ninja_words([COMPILER, *FLAGS, *flags])}\n"
            f"  libraries = {_ninja_words([*self.libraries.link_flags, *used.link_flags, *more])}\n"
        )
        return output

    def _write(self, name: str, text: str) -> str:
        """Leaves an unchanged file alone, so that nothing is rebuilt for it. Returns the name."""
        path = self.folder / name
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return name
