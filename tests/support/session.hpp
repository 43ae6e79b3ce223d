// For tests that log inside the test program itself.
//
//   support::session log(support::each_mode(), "conn=2");  // the test runs once for each mode
//   SOTTO_INFO("hello");
//   CHECK(log.take() == support::texts{"hello"});
#pragma once

#include <optional>
#include <sotto/configure.hpp>
#include <sotto/log.hpp>
#include <sotto/sink.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace support {

using texts = std::vector<std::string>;

inline sotto::delivery_mode each_mode() {
  return GENERATE(sotto::delivery_mode::sync, sotto::delivery_mode::async);
}

// The same for a child process, as a value of SOTTO_MODE.
inline std::string each_mode_name() { return GENERATE("sync", "async"); }

// Collects messages instead of printing them, and makes a failed check throw.
class session {
 public:
  explicit session(sotto::delivery_mode mode = sotto::delivery_mode::sync,
                   std::string_view spec = "info") {
    REQUIRE_FALSE(sotto::configure({.mode = mode,
                                    .overflow = sotto::overflow_policy::block,
                                    .console = sotto::console_target::off,
                                    .on_fatal = sotto::fatal_action::throw_error,
                                    .backtrace_frames = 0}));
    REQUIRE_FALSE(sotto::set_spec(spec));
    sotto::flush();
    sink_.emplace(sotto::add_sink([this](const sotto::record& record) {
      messages_.emplace_back(record.message);
      levels_.push_back(record.level);
    }));
  }
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() { sotto::flush(); }

  // Both return what was logged since the last call to either. No other thread may be logging.
  texts take() {
    sotto::flush();
    levels_.clear();
    return std::exchange(messages_, {});
  }
  std::vector<sotto::level> take_levels() {
    sotto::flush();
    messages_.clear();
    return std::exchange(levels_, {});
  }

 private:
  texts messages_;
  std::vector<sotto::level> levels_;
  std::optional<sotto::sink_handle> sink_;
};

// The message of the fatal_error that `action` throws, or "passed".
template <class Action>
std::string outcome_of(const Action& action) {
  try {
    action();
  } catch (const sotto::fatal_error& error) {
    return error.what();
  }
  return "passed";
}

}  // namespace support

#define OUTCOME(...) ::support::outcome_of([&] { __VA_ARGS__; })
