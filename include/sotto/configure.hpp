// Setting sotto up from code. A SOTTO_ variable overrides its field, except where noted.
//
//   if (auto error = sotto::configure({.mode = sotto::delivery_mode::async, .file = "app.log"})) {
//     SOTTO_WARNING("logging: {}", *error);
//   }
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "detail/port/public_fields.hpp"
#include "log.hpp"
#include "options.hpp"
#include "targets.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// Runs after the failure has been logged. It may throw; if it returns, the program aborts.
using fatal_handler = std::function<void(const fatal_error&)>;

// A field that is not set stays as it is. Above each are its variable and its default. New fields
// are only appended.
struct settings {
  // SOTTO_LOG, "info". Which statements are on; set_spec and a watched file come before it.
  std::optional<std::string> spec{};
  // SOTTO_MODE, sync.
  std::optional<delivery_mode> mode{};
  // SOTTO_OVERFLOW, block. What is dropped is counted, and the count is logged.
  std::optional<overflow_policy> overflow{};
  // SOTTO_FILE, "" for none. %p stands for the process id, and %Y makes the name dated.
  std::optional<std::string> file{};
  // SOTTO_FILE_SIZE, 50 MiB. The bytes at which the file rotates; 0 for never.
  std::optional<std::uint64_t> file_size{};
  // SOTTO_FILE_COUNT, 0 for no limit. The rotated files that are kept, up to 100000.
  std::optional<int> file_count{};
  // SOTTO_FILE_PERIOD, none.
  std::optional<rotation_period> file_period{};
  // SOTTO_CONSOLE, automatic.
  std::optional<console_target> console{};
  // SOTTO_FORMAT, "text". The name of a format, or a pattern, for the console and the file.
  std::optional<std::string> format{};
  // SOTTO_FLUSH, level::all, which is "always". Records less severe than this may be buffered.
  std::optional<level> flush{};
  // SOTTO_ON_FATAL, abort. Here alone the field overrides the variable.
  std::optional<std::variant<fatal_action, fatal_handler>> on_fatal{};
  // SOTTO_BACKTRACE, 64. Up to 1024; 0 for none.
  std::optional<int> backtrace_frames{};
  // SOTTO_CRASH_HANDLER, false. Reports SIGSEGV, SIGBUS, SIGFPE, SIGILL and SIGABRT.
  std::optional<bool> crash_handler{};
  // SOTTO_RECORD, "" for none. The flight recorder's spec.
  std::optional<std::string> record{};
  // SOTTO_RECORD_FILE, "" for a file on a memory file system.
  std::optional<std::string> record_file{};
  // SOTTO_RECORD_SIZE, 8 MiB. In bytes, from 64 KiB to 4 GiB.
  std::optional<std::uint64_t> record_size{};
  // SOTTO_CLOCK, automatic.
  std::optional<clock_source> clock{};
  // SOTTO_WATCH, "" for none. A file whose content is the spec.
  std::optional<std::string> watch{};
  // SOTTO_EXPLAIN, false. Prints what explain() says at exit.
  std::optional<bool> explain{};
  // SOTTO_CONSOLE_LOG, "" for the main spec. The console's own, which turns an automatic one on.
  std::optional<std::string> console_spec{};
  // SOTTO_CHILD_MODE, sync.
  std::optional<child_delivery> child_mode{};
  // SOTTO_EXIT_TIMEOUT. How long exit waits for an output that makes no progress, up to 24 hours.
  // Unset, that is 10 s for a sink of your own, and for ever for a pipe or a terminal.
  std::optional<std::chrono::milliseconds> exit_timeout{};
  // SOTTO_FIELDS, "" for none. As in "service=api,env=prod": on every record of the process, up to
  // 4096 bytes. The variable adds to these, and has the last word on a key that both have.
  std::optional<std::string> fields{};
  // SOTTO_REDACT, "" for none. As in "password,*_token": the keys of fields, members and maps, in
  // any letter case, whose values become [redacted]. The variable adds to these.
  std::optional<std::string> redact{};
  // SOTTO_QUEUE_SIZE, 512 KiB. The bytes of each thread's async queue, from 16 KiB to 1 GiB.
  std::optional<std::uint64_t> queue_size{};
  // SOTTO_FLUSH_ON_TERM. Unset, a signal that would end the process first writes the records that
  // async mode or `flush` holds. True handles SIGTERM, SIGINT and SIGHUP in any mode, and false
  // leaves every signal alone. The outputs get exit_timeout for it, or 5 s if that is unset.
  std::optional<bool> flush_on_term{};
  // SOTTO_FILE_AGE, 0 for no limit. Older rotated files are deleted.
  std::optional<std::chrono::seconds> file_age{};
  // SOTTO_FILE_PERMISSIONS. As file_sink::permissions.
  std::optional<int> file_permissions{};
  // No variable; empty for none. As file_sink::on_rotate, and unused while `file` is not dated.
  std::optional<std::function<void(const std::string& path)>> file_on_rotate{};
  // SOTTO_CONTROL, false. Lets the sotto command reach this process, for its own user and root.
  std::optional<bool> control{};
};

// Changes the fields that are set, at any time and from any thread but inside a sink. Returns the
// error, if any. A bad value changes nothing. If a file cannot be opened the rest still applies,
// and records go to stderr until it can.
inline std::optional<std::string> configure(const settings& wanted) {
  detail::setting_values given;
#define SOTTO_DETAIL_ROW(field, ...) detail::copy_field(given.field, wanted.field);
  SOTTO_DETAIL_SETTINGS(SOTTO_DETAIL_ROW)
#undef SOTTO_DETAIL_ROW
  return detail::if_any(detail::the_controls().configure(given));
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI
