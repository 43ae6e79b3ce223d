// What g++ and Clang accept and emit. Each run of a compiler takes seconds, so a fixture holds many
// cases.
#include <algorithm>
#include <chrono>
#include <sstream>

#include "support/build_facts.hpp"
#include "support/support.hpp"

namespace {

using support::command;
using support::contains;
using support::ContainsSubstring;

command installed_compilers() {
  command names{"g++", "clang++"};
  std::erase_if(names, [](const std::string& name) { return !support::is_installed(name); });
  REQUIRE_FALSE(names.empty());
  return names;
}

std::string each_compiler() { return GENERATE(from_range(installed_compilers())); }

std::string fixture(const std::string& name) {
  return support::source("tests/statement/compiler/fixtures/" + name);
}

support::run_result try_to_compile(const std::string& compiler, const command& args) {
  // Debug information, which the build's flags may ask for, would hold the names of files.
  return support::run({compiler, COMPILE_FLAGS, "-g0", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow",
                       "-Wconversion", "-Werror"},
                      {.args = args, .time_limit = std::chrono::minutes(10)});
}

void compile(const std::string& compiler, const command& args) {
  const auto result = try_to_compile(compiler, args);
  CAPTURE(result);
  REQUIRE(result.status == 0);
}

// The word at `column` of the first line of `table` that holds `name`.
std::string cell(const std::string& table, const std::string& name, int column) {
  for (const auto& line : support::lines_of(table)) {
    if (!contains(line, name)) continue;
    std::istringstream words(line);
    std::string word;
    for (int i = 0; i <= column; ++i) words >> word;
    return word;
  }
  FAIL(name << " is not in " << table);
  return {};
}

TEST_CASE("nothing is left below the floor") {
  const auto compiler = each_compiler();
  const std::string optimisation = GENERATE("-O0", "-O2");
  CAPTURE(compiler, optimisation);
  const support::scratch_folder folder;
  const std::string object = folder / "floor.o";
  compile(compiler, {optimisation, "-DSOTTO_SEPARATE_RUNTIME", "-DNDEBUG", "-DSOTTO_FLOOR=error",
                     "-c", fixture("floor.cpp"), "-o", object});

  const std::string bytes = support::read_file(object);
  const std::string symbols = support::run({"nm", "-S", object}).out;
  CAPTURE(symbols);
  for (const char* trace : {"gone", "kept", "conn.cc", "sotto"}) {
    CAPTURE(trace);
    CHECK_FALSE(contains(bytes, trace));
  }
  const std::string size = cell(symbols, "emptied_function", 1);
  if (optimisation == "-O2") CHECK(size == cell(symbols, "empty_function", 1));
}

TEST_CASE("a floor can differ from file to file") {
  const auto compiler = each_compiler();
  CAPTURE(compiler);
  const support::scratch_folder folder;
  compile(compiler, {"-DSOTTO_SEPARATE_RUNTIME", "-DNDEBUG", "-DSOTTO_FLOOR=\"error, net/*=2\"",
                     "-c", fixture("floor.cpp"), "-o", folder / "floor.o"});
  const std::string bytes = support::read_file(folder / "floor.o");
  CHECK(contains(bytes, "kept format"));
  CHECK(contains(bytes, "kept operand"));
  CHECK_FALSE(contains(bytes, "gone"));
}

TEST_CASE("a bad floor is a compile error that names the floor") {
  const auto compiler = each_compiler();
  const std::string floor = GENERATE("loud", "\"info,conn.cc:12=2\"");
  const auto result = try_to_compile(
      compiler, {"-DSOTTO_FLOOR=" + floor, "-fsyntax-only", "-xc++",
                 support::source("include/sotto/detail/filter/floor.hpp"), "-Wno-error"});
  CAPTURE(compiler, floor, result);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, ContainsSubstring("error") && ContainsSubstring("SOTTO_FLOOR"));
}

TEST_CASE("a floor applies from where it is defined, unless a macro may have replaced its level") {
  const auto compiler = each_compiler();
  const auto result =
      try_to_compile(compiler, {"-DSOTTO_FLOOR=TRACE", "-DTRACE", "-DSOTTO_SEPARATE_RUNTIME",
                                "-fsyntax-only", fixture("late_floor.cpp")});
  CAPTURE(compiler, result);
  const auto lines = support::lines_of(result.err);
  CHECK(std::count_if(lines.begin(), lines.end(),
                      [](const auto& line) { return contains(line, " error: "); }) == 2);
  CHECK_THAT(result.err, ContainsSubstring("put SOTTO_FLOOR in quotes") &&
                             ContainsSubstring("SOTTO_FLOOR must be a level"));
}

TEST_CASE("clang-tidy finds nothing in a statement, and counts it as 2 points of complexity") {
  if (!support::is_installed("clang-tidy"))
    return support::note_skipped("clang-tidy is not installed");
  const char* const config =
      "--config={Checks: readability-function-cognitive-complexity, CheckOptions: "
      "[{key: readability-function-cognitive-complexity.Threshold, value: 2}]}";
  const auto result = support::run({"clang-tidy", "--quiet", config, fixture("tidy.cpp"), "--",
                                    COMPILE_FLAGS, "-DSOTTO_SEPARATE_RUNTIME"},
                                   {.time_limit = std::chrono::minutes(10)});
  CAPTURE(result);
  CHECK(result.status == 0);
  CHECK(result.out.empty());
}

TEST_CASE("mistakes are compile errors, in compiled-out statements too") {
  const auto compiler = each_compiler();
  const auto result = try_to_compile(
      compiler, {"-DSOTTO_SEPARATE_RUNTIME", "-fsyntax-only", fixture("mistakes.cpp"),
                 compiler == "g++" ? "-fmax-errors=0" : "-ferror-limit=0"});
  CHECK(result.status == 1);
  int number = 0;
  for (const auto& line : support::read_lines(fixture("mistakes.cpp"))) {
    const bool is_named = contains(result.err, "mistakes.cpp:" + std::to_string(++number) + ":");
    CAPTURE(compiler, line);
    if (line.starts_with("  ") && !line.ends_with("// involved")) {
      CHECK(is_named == line.ends_with("// rejected"));
    }
  }
}

TEST_CASE("the first error about a common mistake says what to write") {
  const auto compiler = each_compiler();
  const auto result =
      try_to_compile(compiler, {"-DSOTTO_SEPARATE_RUNTIME", "-fsyntax-only", fixture("advice.cpp"),
                                compiler == "g++" ? "-fmax-errors=0" : "-ferror-limit=0"});
  // Each error, with its notes and the lines that lead up to it.
  std::vector<std::string> errors(1);
  bool has_error = false;
  for (const auto& line : support::lines_of(result.err)) {
    const bool is_error = contains(line, " error: ");
    if (has_error && (is_error || contains(line, ": In "))) {
      errors.emplace_back();
      has_error = false;
    }
    has_error = has_error || is_error;
    // The advice must come from sotto, and not from the fixture's own line.
    if (!contains(line, "// says ")) errors.back() += line + '\n';
  }
  int number = 0;
  bool is_compiled = true;
  for (const auto& line : support::read_lines(fixture("advice.cpp"))) {
    const std::string place = "advice.cpp:" + std::to_string(++number) + ":";
    if (line.starts_with("#"))
      is_compiled = line != (compiler == "g++" ? "#ifdef __clang__" : "#else");
    if (!is_compiled) continue;
    const auto first = std::find_if(errors.begin(), errors.end(),
                                    [&](const auto& error) { return contains(error, place); });
    const std::size_t advice = line.find("// says ");
    CAPTURE(compiler, line);
    if (advice == std::string::npos) {
      if (line.ends_with("// fine")) CHECK(first == errors.end());
    } else {
      REQUIRE(first != errors.end());
      CHECK_THAT(*first, ContainsSubstring(line.substr(advice + 8)));
    }
  }
}

TEST_CASE("statements compile without char8_t, and under strict warnings") {
  const auto compiler = each_compiler();
  const auto result = try_to_compile(
      compiler, {"-DSOTTO_SEPARATE_RUNTIME", "-fsyntax-only", "-fno-char8_t", "-Wno-error",
                 "-Wzero-as-null-pointer-constant", "-Wswitch-enum",
                 compiler == "g++" ? "-Wuseless-cast" : "-Wall", fixture("code_shape.cpp")});
  CAPTURE(compiler, result);
  CHECK(result.status == 0);
  for (const auto& line : support::lines_of(result.err)) {
    if (contains(line, "warning: ") && !contains(line, "/../"))
      CHECK_THAT(line, !ContainsSubstring("statement/"));
  }
}

TEST_CASE("fatal statements end a function, frames stay small, and a passing check makes no call") {
  const auto compiler = each_compiler();
  const std::string optimisation = GENERATE("-O0", "-O2");
  CAPTURE(compiler, optimisation);
  const support::scratch_folder folder;
  compile(compiler, {optimisation, "-DSOTTO_SEPARATE_RUNTIME", "-Wimplicit-fallthrough",
                     "-fstack-usage", "-S", fixture("code_shape.cpp"), "-o", folder / "shape.s"});

  const auto frame_of = [&](const std::string& function) {
    for (const auto& line : support::read_lines(folder / "shape.su")) {
      if (contains(line, function)) return std::stoi(line.substr(line.find('\t')));
    }
    throw std::runtime_error("no stack usage for " + function);
  };
  const int with_4 = frame_of("recurse_with_4");
  const int with_20 = frame_of("recurse_with_20");
  CAPTURE(with_4, with_20);
  if (optimisation == "-O0") {
    // Unoptimised code gives every temporary its own place, but none of them is a buffer.
    CHECK(with_20 <= 20 * 192);
    return;
  }
  CHECK(with_20 <= 256);
  CHECK(with_20 - with_4 <= 64);

  const std::string assembly = support::read_file(folder / "shape.s");
  // A check that passes, or a verbose statement that is off, runs straight on.
  for (const std::string function : {"checked", "verbose"}) {
    if (function == "verbose" && compiler != "g++") continue;  // Clang puts its one return last
    CAPTURE(function);
    const std::size_t start = assembly.find('\n' + function + ':');
    const std::size_t first_return = assembly.find("\tret", start);
    REQUIRE(first_return != std::string::npos);
    const std::string passing_path = assembly.substr(start, first_return - start);
    CHECK_THAT(passing_path, !ContainsSubstring("\tcall") && !ContainsSubstring("\tbl\t"));
    if (function != "verbose") continue;
    const auto lines = support::lines_of(passing_path);
    CHECK(std::count_if(lines.begin(), lines.end(), [](const std::string& line) {
            return line.starts_with("\tcmp") || line.starts_with("\ttest");
          }) == 2);  // one for each of its statements
  }
}

// The dynamic linker never unloads a library that has such a symbol.
TEST_CASE("statements give a library no GNU_UNIQUE symbol of sotto's") {
  const support::scratch_folder folder;
  compile(installed_compilers().front(), {"-DSOTTO_SEPARATE_RUNTIME", "-fPIC", "-shared",
                                          fixture("code_shape.cpp"), "-o", folder / "shape.so"});
  const std::string symbols = support::run({"nm", "-D", folder / "shape.so"}).out;
  CHECK_THAT(symbols, ContainsSubstring(" T verbose"));
  for (const auto& line : support::lines_of(symbols)) {
    CAPTURE(line);
    CHECK_FALSE((contains(line, " u ") && contains(line, "sotto")));
  }
}

support::run_result build_and_run(const std::string& compiler, command args,
                                  const support::scratch_folder& folder) {
  args.insert(args.end(), {fixture("whole_program.cpp"), "-o", folder / "program"});
  for (const auto& flag : support::link_flags()) args.push_back(flag);
  compile(compiler, args);
  auto result = support::run({folder / "program"}, {.env = {{"SOTTO_ON_FATAL", "abort"}}});
  CAPTURE(result);
  CHECK_THAT(result.err, ContainsSubstring("started with 1\n") &&
                             ContainsSubstring("Check failed: arguments == 0 (1 vs. 0)\n"));
  CHECK(result.signal == SIGABRT);
  return result;
}

#if __has_include(<boost/stacktrace.hpp>)
TEST_CASE("with no flag and no libbacktrace, a backtrace has the exported names") {
  const support::scratch_folder folder;
  const auto result = build_and_run(installed_compilers().front(), {"-rdynamic"}, folder);
  CHECK_THAT(result.err, ContainsSubstring("#0 failing_function in "));
}
#else
TEST_CASE("with no flag and no libbacktrace, a backtrace has the exported names") {
  support::note_skipped("Boost is not installed");
}
#endif

TEST_CASE("the library works without Boost, exceptions and RTTI") {
  const support::scratch_folder folder;
  const auto result = build_and_run(installed_compilers().back(),
                                    {"-DSOTTO_USE_STACKTRACE=0", "-fno-exceptions", "-fno-rtti",
                                     "-MD", "-MF", folder / "headers"},
                                    folder);
  CHECK_THAT(result.err, !ContainsSubstring("#0"));
  CHECK_THAT(support::read_file(folder / "headers"),
             ContainsSubstring("sotto/log.hpp") && !ContainsSubstring("/boost/"));
  CHECK(support::run({folder / "program"}, {.env = {{"SOTTO_ON_FATAL", "throw"}}}).signal ==
        SIGABRT);
}

}  // namespace
