// For tests that log in the test program itself and read the records back.
//
//   const support::quiet_console quiet(support::each_mode());
//   sotto::capture captured;
#pragma once

#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <string>
#include <string_view>

#include "support/catch.hpp"
#include "support/session.hpp"

namespace support {

// Sets the mode and the spec, and leaves the records to the test's own sinks.
class quiet_console {
 public:
  explicit quiet_console(sotto::delivery_mode mode = sotto::delivery_mode::sync,
                         std::string_view spec = "info") {
    REQUIRE_FALSE(sotto::configure({.mode = mode, .console = sotto::console_target::off}));
    REQUIRE_FALSE(sotto::set_spec(spec));
  }
  quiet_console(const quiet_console&) = delete;
  quiet_console& operator=(const quiet_console&) = delete;
  ~quiet_console() { sotto::flush(); }
};

// A line of the text format without its prefix.
inline std::string after_prefix(std::string_view line) {
  return std::string(line.substr(line.find("] ") + 2));
}

}  // namespace support
