"""Finds the loggers, and knows the flags that each one needs."""

import os
import re
import shutil
import subprocess
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from .process import BenchError, output_of

BENCHMARKS = Path(__file__).resolve().parent.parent
ROOT = BENCHMARKS.parent
COMPILER = "g++"
FLAGS = ("-std=c++20", "-O2", "-DNDEBUG", "-pthread")
WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net")
TITLES = {
    "sotto": "sotto",
    "dropin": "sotto's glog drop-in",
    "spdlog-dropin": "sotto's spdlog drop-in",
    "quill": "Quill",
    "spdlog": "spdlog",
    "glog": "glog",
    "abseil": "Abseil",
    "tracy": "Tracy",
}
OWN = frozenset(("sotto", "dropin", "spdlog-dropin"))
# What the Meson and CMake packages define, for a library that was built as its users are.
_PACKAGED = (
    "-DSOTTO_PACKAGE_ABI=SOTTO_DETAIL_LIBRARY_ABI",
    "-DSOTTO_PACKAGE_FMT=FMT_VERSION",
    "-DSOTTO_PACKAGE_SANITIZER=0",
    "-DSOTTO_PACKAGE_GLOG",
)


@dataclass(frozen=True)
class Library:
    version: str = ""
    compile_flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    back_ends: tuple[str, ...] = ()  # the sources in tools/package that its programs link


@dataclass
class Libraries:
    """Those that take part, by the names of TITLES and of the limits: clock, bare, packed."""

    tree: Path  # of sotto
    compile_flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    fmt_version: str
    found: dict[str, Library] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def compile_command(self, name: str) -> list[str]:
        return [COMPILER, *FLAGS, *self.found[name].compile_flags, *self.compile_flags]


def _pkg_config(prefix: Path | None, *packages: str) -> Library | None:
    environment = dict(os.environ)
    if prefix:
        environment.update(PKG_CONFIG_LIBDIR=str(prefix / "lib/pkgconfig"), PKG_CONFIG_PATH="")
    answers = []
    for question in ("--modversion", "--cflags-only-other", "--libs"):
        command = ["pkg-config", question, *packages]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            return None
        answers.append(tuple(done.stdout.split()))
    return Library(answers[0][0], answers[1], answers[2])


def _glog(prefix: Path | None) -> Library | None:
    if not prefix:
        return _pkg_config(None, "libglog")
    # conda-forge's package has no pkg-config file; these are the flags of its CMake package.
    for library in prefix.glob("lib/libglog.so.*.*.*"):
        defines = ("-DGLOG_USE_GLOG_EXPORT", "-DGLOG_USE_GFLAGS")
        return Library(library.name.removeprefix("libglog.so."), defines, ("-lglog", "-lgflags"))
    return None


def _quill(prefix: Path | None) -> Library | None:
    header = (prefix or Path("/usr")) / "include/quill/Backend.h"
    if not header.exists():
        return None
    return Library(".".join(re.findall(r"Version(?:Major|Minor|Patch)\{(\d+)", header.read_text())))


def _tracy(prefix: Path | None) -> Library | None:
    """Its client listens and broadcasts, so it takes part only if it can have no network."""
    if not prefix or not shutil.which(WITHOUT_NETWORK[0]):
        return None
    if subprocess.run([*WITHOUT_NETWORK, "true"], capture_output=True, check=False).returncode != 0:
        return None
    for library in prefix.glob("lib/libTracyClient.so.*.*.*"):
        version = library.name.removeprefix("libTracyClient.so.")
        return Library(version, ("-DTRACY_ENABLE", "-DTRACY_IMPORTS"), ("-lTracyClient",))
    return None


def _sotto(fmt: Library, tree: Path, folder: str, header: str, *dialect: str) -> Library | None:
    if not (tree / folder / header).exists():
        return None
    includes = dict.fromkeys([f"-I{tree / folder}", f"-I{tree / 'include'}"])
    return Library("", (*includes, *_PACKAGED), fmt.link_flags, ("runtime", *dialect))


def check_out(revision: str, folder: Path) -> tuple[str, Path]:
    """Copies sotto as of that revision to a new place in the folder. Returns its commit too."""
    git = ("git", "-C", str(ROOT))
    commit = output_of([*git, "rev-parse", "--verify", f"{revision}^{{commit}}"]).strip()
    tree = folder / commit
    tree.mkdir(parents=True, exist_ok=True)
    archive = str(tree / "sources.tar")
    output_of([*git, "archive", "-o", archive, commit, "include", "tools"])
    output_of(["tar", "--warning=no-timestamp", "-xf", archive, "-C", str(tree)])
    return commit, tree


def find(prefix: Path | None, skipped: Collection[str], tree: Path = ROOT) -> Libraries:
    """Looks in the conda prefix if there is one, else in the system."""
    fmt = _pkg_config(prefix, "fmt")
    if not fmt:
        raise BenchError(f"fmt is not installed in {prefix or 'the system'}")
    libraries = Libraries(
        tree,
        ("-isystem", str(prefix / "include")) if prefix else (),
        (f"-L{prefix / 'lib'}", f"-Wl,-rpath,{prefix / 'lib'}") if prefix else (),
        fmt.version,
        {"clock": Library(), "bare": fmt, "packed": Library()},
    )
    candidates = {
        "sotto": _sotto(fmt, tree, "include", "sotto/log.hpp"),
        "dropin": _sotto(fmt, tree, "include/sotto/compat", "glog/logging.h", "glog"),
        "spdlog-dropin": _sotto(
            fmt, tree, "include/sotto/compat/for_spdlog", "spdlog/spdlog.h", "spdlog"
        ),
        "quill": _quill(prefix),
        "spdlog": _pkg_config(prefix, "spdlog"),
        "glog": _glog(prefix),
        "tracy": _tracy(prefix),
        "abseil": _pkg_config(
            prefix, "absl_log", "absl_vlog_is_on", "absl_log_initialize", "absl_log_sink_registry"
        ),
    }
    for name, library in candidates.items():
        if name in skipped:
            libraries.remarks.append(f"{TITLES[name]} is left out, as asked.")
        elif library:
            libraries.found[name] = library
        else:
            libraries.remarks.append(f"{TITLES[name]} is left out: it was not found.")
    return libraries
