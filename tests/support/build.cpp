#include "support/build.hpp"

#include <cstdlib>

#include "build_facts.hpp"

namespace support {

std::string source(std::string_view path) { return std::filesystem::path(SOURCE_ROOT) / path; }
std::string built(std::string_view path) { return std::filesystem::path(BUILD_ROOT) / path; }

run_result compile(const std::vector<std::string>& args) {
  return run({COMPILER, COMPILE_FLAGS}, {.args = args, .time_limit = std::chrono::minutes(10)});
}

std::vector<std::string> link_flags() { return {LINK_FLAGS}; }

bool address_sanitizer_is_on() { return contains(SANITIZERS, "address"); }
bool thread_sanitizer_is_on() { return contains(SANITIZERS, "thread"); }
bool any_sanitizer_is_on() { return address_sanitizer_is_on() || thread_sanitizer_is_on(); }

bool is_emulated() { return std::getenv("MESON_EXE_WRAPPER") != nullptr; }

}  // namespace support
