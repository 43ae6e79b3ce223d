"""Describes every program to Ninja, which builds only what a run needs and what has changed."""

import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from . import sources
from .libraries import BENCHMARKS, COMPILER, FLAGS, ROOT, Libraries, Library
from .process import BenchError

COMMAND = ROOT / "tools/command"
CHECKER = "check"
DUMPER = "dump"
TAILER = "tail"
SIZED_COUNTS = (100, 200)
GROWTH = "growth"

_DUMPER_SOURCES = (
    "compact_decoder",
    "conditions",
    "dump",
    "recording_reader",
    "series",
    "sources",
    "times",
)
_TAILER_SOURCES = ("connection", "live")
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
    """For a library NAME, the programs are NAME, NAME-shared and, for some, NAME-sites."""

    def __init__(self, folder: Path, libraries: Libraries) -> None:
        self.folder = folder
        self.libraries = libraries
        self._steps = [_RULES]
        self._describe()
        self._write("build.ninja", "".join(self._steps))

    def make(self, targets: Iterable[str], jobs: int) -> None:
        command = ["ninja", "-C", str(self.folder), f"-j{jobs}", CHECKER, *sorted(targets)]
        if subprocess.run(command, stdout=2, check=False).returncode != 0:
            raise BenchError("the build failed")

    def _describe(self) -> None:
        scenarios, sites, check = (
            self._compile(f"harness/{name}.o", BENCHMARKS / f"harness/{name}.cpp")
            for name in ("scenarios", "sites", "check")
        )
        self._link(CHECKER, [check], Library())
        if "sotto" in self.libraries.found:
            common = self._tool_objects(_DUMPER_SOURCES)
            for name, more in ((DUMPER, ()), (TAILER, _TAILER_SOURCES)):
                source = BENCHMARKS / f"harness/{name}.cpp"
                main = self._compile(f"harness/{name}.o", source, "sotto", f"-I{COMMAND}")
                objects = [main, *common, *self._tool_objects(more)]
                self._link(name, objects, self.libraries.found["sotto"])
        for name, library in self.libraries.found.items():
            source = BENCHMARKS / f"loggers/{_STANDS_IN_FOR.get(name, name)}.cpp"
            self._link(name, [scenarios, self._compile(f"{name}.o", source, name)], library)
            code = self._compile(f"{name}-pic.o", source, name, "-fPIC")
            shared = f"libbench-{name}.so"
            self._link(shared, [code], library, "-shared")
            self._link(f"{name}-shared", [scenarios, shared], Library(), "-Wl,-rpath,$ORIGIN")
            if name in sources.SITE_STYLES:
                self._link(f"{name}-sites", [sites, *self._site_objects(name)], library)
        if "sotto" in self.libraries.found:
            growth = self._compile("harness/growth.o", BENCHMARKS / "harness/growth.cpp", "sotto")
            self._link(GROWTH, [growth], self.libraries.found["sotto"])
        for name, style in sources.STYLES.items():
            if style.library in self.libraries.found:
                self._write(one_statement_source(name), sources.statements(style, 1))
                for count in SIZED_COUNTS:
                    path = sized_object(name, count).removesuffix(".o") + ".cpp"
                    self._write(path, sources.statements(style, count))
                    self._compile(sized_object(name, count), path, style.library)

    def _tool_objects(self, names: Iterable[str]) -> list[str]:
        return [self._compile(f"tools/{n}.o", COMMAND / f"{n}.cpp", "sotto") for n in names]

    def _site_objects(self, library: str) -> list[str]:
        files = sources.sites(sources.SITE_STYLES[library])
        if library == "sotto":
            files["runtime.cpp"] = sources.SOTTO_RUNTIME
        objects = []
        for name, text in files.items():
            path = f"generated/{library}-sites/{name}"
            self._write(path, text)
            if name.endswith(".cpp"):
                objects.append(self._compile(path.removesuffix(".cpp") + ".o", path, library))
        return objects

    def _compile(self, output: str, source: Path | str, library: str = "", *flags: str) -> str:
        command = self.libraries.compile_command(library) if library else [COMPILER, *FLAGS]
        self._steps.append(
            f"build {output}: compile {_ninja_path(source)}\n"
            f"  run = {_ninja_words([*command, f'-I{BENCHMARKS}', *flags])}\n"
        )
        return output

    def _link(self, output: str, inputs: Sequence[str], library: Library, *flags: str) -> None:
        self._steps.append(
            f"build {output}: link {' '.join(inputs)}\n"
            f"  run = {_ninja_words([COMPILER, *FLAGS, *flags])}\n"
            f"  libraries = {_ninja_words([*self.libraries.link_flags, *library.link_flags])}\n"
        )

    def _write(self, name: str, text: str) -> None:
        """Leaves an unchanged file alone, so that nothing is rebuilt for it."""
        path = self.folder / name
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
