"""Generated sources: many statements to run, and files to size and to time the compiler on."""

from dataclasses import dataclass, replace

SITE_FILES = 200
SITES_PER_FILE = 50
# A statement belongs to the file that it is written in, so several can share one compilation.
FILES_PER_UNIT = 20

_COLD_STATEMENTS = 1000  # as in harness/cold.hpp
_COLD_PER_FILE = 20
_STATEMENTS_PER_FUNCTION = 10
_PARAMETERS = "int id, double millis, const std::string& path"
_FORMAT = '"request {} took {} ms at TAG for {}", id, millis, path'
_STREAM = '<< "request " << id << " took " << millis << " ms at TAG for " << path'


@dataclass(frozen=True)
class Style:
    """One way to write a statement. TAG stands for what makes each statement's text its own."""

    library: str
    preamble: str
    statement: str

    def line(self, tag: int) -> str:
        return f"  {self.statement.replace('TAG', str(tag))};\n"


_SOTTO = "#include <sotto/log.hpp>"
_GLOG = "#include <glog/logging.h>"
_SPDLOG = "#include <spdlog/spdlog.h>"
_ABSEIL = "#include <absl/log/log.h>"

STYLES = {
    "sotto-format": Style("sotto", _SOTTO, f"SOTTO_INFO({_FORMAT})"),
    "sotto-stream": Style("sotto", _SOTTO, f"SOTTO_LOG(INFO) {_STREAM}"),
    "sotto-header-only": Style(
        "sotto", f"#undef SOTTO_PACKAGE_ABI\n{_SOTTO}", f"SOTTO_INFO({_FORMAT})"
    ),
    "quill": Style(
        "quill",
        "#include <quill/LogMacros.h>\n#include <quill/Logger.h>\nextern quill::Logger* logger;",
        f"QUILL_LOG_INFO(logger, {_FORMAT})",
    ),
    "spdlog": Style("spdlog", _SPDLOG, f"SPDLOG_INFO({_FORMAT})"),
    "spdlog-header-only": Style(
        "spdlog",
        f"#undef SPDLOG_COMPILED_LIB\n#undef SPDLOG_SHARED_LIB\n{_SPDLOG}",
        f"SPDLOG_INFO({_FORMAT})",
    ),
    "glog": Style("glog", _GLOG, f"LOG(INFO) {_STREAM}"),
    "dropin": Style("dropin", _GLOG, f"LOG(INFO) {_STREAM}"),
    "abseil": Style("abseil", _ABSEIL, f"LOG(INFO) {_STREAM}"),
}
# One argument only, which keeps the build of so many statements short.
SITE_STYLES = {
    "sotto": Style("sotto", _SOTTO, 'SOTTO_VLOG(1, "step TAG of {}", id)'),
    "abseil": Style("abseil", _ABSEIL, 'VLOG(1) << "step TAG of " << id'),
}
_SPDLOG_COLD = Style(
    "spdlog",
    f"{_SPDLOG}\nnamespace bench {{ extern std::shared_ptr<spdlog::logger> file_logger; }}",
    f"SPDLOG_LOGGER_INFO(bench::file_logger, {_FORMAT})",
)
# These use the loggers that the sources in loggers/ set up.
COLD_STYLES = {
    "sotto": STYLES["sotto-format"],
    "sotto-stream": STYLES["sotto-stream"],
    "sotto-fields": Style(
        "sotto", _SOTTO, f'SOTTO_INFO({_FORMAT}).with("conn", 7).with("user", "ann")'
    ),
    "sotto-logger": Style(
        "sotto",
        f"{_SOTTO}\n#include <sotto/logger.hpp>\n"
        "namespace bench { inline sotto::logger component; }",
        f"SOTTO_LOG(TO(bench::component, INFO), {_FORMAT})",
    ),
    "dropin": STYLES["dropin"],
    "spdlog-dropin": replace(_SPDLOG_COLD, library="spdlog-dropin"),
    "quill": Style(
        "quill", '#include "loggers/quill.hpp"', f"QUILL_LOG_INFO(bench::file_logger, {_FORMAT})"
    ),
    "spdlog": _SPDLOG_COLD,
    "glog": STYLES["glog"],
    "abseil": STYLES["abseil"],
}
EMPTY_PROGRAM = "int main() {}\n"
SMALLEST_PROGRAM = f'{_SOTTO}\nint main(int argc, char**) {{ SOTTO_INFO("hello {{}}", argc); }}\n'


def statements(style: Style, count: int) -> str:
    """A file with that many statements, ten to a function."""
    text = f"{style.preamble}\n#include <string>\n"
    for first in range(0, count, _STATEMENTS_PER_FUNCTION):
        tags = range(first, min(count, first + _STATEMENTS_PER_FUNCTION))
        text += f"void work_{first}({_PARAMETERS}) {{\n{''.join(map(style.line, tags))}}}\n"
    return text


def cold(style: Style) -> str:
    """A function for each statement. To a logger, every few of them are in a file of their own."""
    text = f'{style.preamble}\n#include "harness/cold.hpp"\n'
    for tag in range(_COLD_STATEMENTS):
        if tag % _COLD_PER_FILE == 0:
            text += f'#line 1 "part_{tag // _COLD_PER_FILE}/statements.hpp"\n'
        text += f"static void work_{tag}({_PARAMETERS}) {{\n{style.line(tag)}}}\n"
    names = ", ".join(f"work_{tag}" for tag in range(_COLD_STATEMENTS))
    table = "std::array<bench::cold_statement, bench::cold_statement_count>"
    return (
        f"{text}static constexpr {table} all{{{names}}};\n"
        f"const {table}& bench::cold_statements() {{ return all; }}\n"
    )


def sites(style: Style) -> dict[str, str]:
    """The files of the program with many sites, by name; those that end in .cpp are compiled."""
    files = {}
    for file in range(SITE_FILES):
        tags = range(file * SITES_PER_FILE, (file + 1) * SITES_PER_FILE)
        body = '  asm volatile("" ::: "memory");\n'.join(map(style.line, tags))
        files[f"file_{file}.inc"] = f"void file_{file}(int id) {{\n{body}}}\n"
    for first in range(0, SITE_FILES, FILES_PER_UNIT):
        members = range(first, first + FILES_PER_UNIT)
        includes = "".join(f'#include "file_{file}.inc"\n' for file in members)
        files[f"unit_{first}.cpp"] = f"{style.preamble}\n{includes}"
    names = [f"file_{file}" for file in range(SITE_FILES)]
    files["index.cpp"] = (
        '#include "harness/sites.hpp"\n'
        + "".join(f"void {name}(int id);\n" for name in names)
        + f"constexpr bench::site_file all[] = {{{', '.join(names)}}};\n"
        + "std::span<const bench::site_file> bench::site_files() { return all; }\n"
    )
    return files
