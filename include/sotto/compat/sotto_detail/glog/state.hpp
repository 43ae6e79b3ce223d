// Declares what glog's statements and functions need of its back end, so that they compile without
// it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../statement.hpp"
#include "flags.hpp"
#include "log_sink.hpp"
#include "logger.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

constexpr int glog_severity_of(level severity) {
  return severity >= level::info ? 0 : -1 - static_cast<int>(severity);
}

constexpr level level_of_glog(int severity) {
  return severity <= google::GLOG_INFO ? level::info : to_level(-1 - std::int64_t{severity});
}

// A record that has this as its line is written without a prefix.
inline constexpr int glog_no_prefix = -1;

// What a google::LogMessage has been asked to do with its text.
struct glog_request {
  const char* file;
  int line;
  int severity;
  bool logs = true;
  std::string* text = nullptr;
  std::vector<std::string>* lines = nullptr;
  google::LogSink* sink = nullptr;
};

// A prefix formatter of either version's type. `call` gives `function` its type back.
struct glog_formatter {
  void (*call)(const glog_formatter&, std::ostream&, const glog_request&,
               const google::LogMessageTime&, int thread) = nullptr;
  void (*function)() = nullptr;
  void* data = nullptr;
};

// Gives the folder for log files while log_dir names none, with a slash at its end.
SOTTO_DETAIL_DIALECT_END std::string glog_temporary_folder();
// Returns what keep_only_tail does.
SOTTO_DETAIL_DIALECT_END std::optional<int> truncate_glog_file(const char* path,
                                                               std::uint64_t limit,
                                                               std::uint64_t keep);
// Gives a draft's message, with its newlines and other control bytes escaped.
SOTTO_DETAIL_DIALECT_END std::string as_one_line(const draft&);

class glog_state;
struct glog_flag_source;

// The RAW_ statements and a failure without memory read this, since finding the state takes a lock
// and memory. Modules share it as they share the flags.
SOTTO_DETAIL_EXPORT inline constinit std::atomic<glog_state*> glog_if_found{nullptr};

// Asks only glog's own flags and SetVLOGLevel, and so neither locks nor allocates.
SOTTO_DETAIL_DIALECT_END bool raw_vlog_is_on(std::string_view file, int verbosity) noexcept;

// Finds or makes the state. It follows the calling module's flags, unless it follows another's
// already.
SOTTO_DETAIL_DIALECT_END glog_state& find_glog() noexcept;
// Implements InitGoogleLogging, after which the calling module's flags are the ones that count.
SOTTO_DETAIL_DIALECT_END void initialize_glog(std::string_view program);
// Implements InstallFailureSignalHandler.
SOTTO_DETAIL_DIALECT_END void handle_signals_for_glog();

// These three are the bodies of glog_front's functions.
SOTTO_DETAIL_DIALECT_END void prepare_glog(bool first_verbose) noexcept;
SOTTO_DETAIL_DIALECT_END void post_glog(draft_stream&);
SOTTO_DETAIL_DIALECT_END fatal_error report_glog_failure(draft_stream&, const void* caller);

// Thread-safe. Its functions are virtual, so every module runs the code of the one that made it.
class glog_state {
 public:
  static constexpr std::string_view channel = "glog";
  SOTTO_DETAIL_LOCAL static glog_state& find() noexcept { return find_glog(); }

  // Writes the records so far, and copies the flags again. `may_be_off` says that the statement
  // which asks may make no record.
  virtual void follow_flags(bool may_be_off) noexcept = 0;

  // `flags` are the ones that count from now on.
  virtual void initialize(const glog_flag_source& flags, std::string_view program) = 0;
  virtual void shut_down() = 0;
  bool is_initialized() const noexcept { return initialized_.load(std::memory_order_relaxed); }

  // Closes a severity's file, and sets a part of the next one's name.
  enum class name_part { stem, link, extension };
  virtual void rename_file(int severity, name_part, const char* text) = 0;
  virtual void set_fingerprint(std::string_view) = 0;

  // Log files are deleted once they are this old. A negative age turns that off.
  virtual void clean_files_after(std::int64_t seconds) = 0;
  // Flushes glog's own files, and the program's loggers.
  virtual void flush_files() = 0;
  // The result lasts for the life of the process.
  virtual const std::vector<std::string>& folders() = 0;
  virtual std::int64_t count(int severity) = 0;

  // Returns the level that the pattern had.
  virtual int set_module_level(std::string_view pattern, int verbosity) = 0;
  // Gives the level that those calls have set for a file. It neither locks nor allocates.
  virtual std::optional<int> level_set_for(std::string_view file) const noexcept = 0;

  // Hooks are the program's sinks, loggers and prefix formatter, and the flag log_backtrace_at.
  virtual void add_sink(google::LogSink*) = 0;
  virtual void remove_sink(google::LogSink*) = 0;
  virtual void set_formatter(const glog_formatter&) = 0;
  virtual google::base::Logger* logger(int severity) = 0;
  virtual void set_logger(int severity, google::base::Logger*) = 0;
  bool has_hooks() const noexcept {
    return sink_count_.load(std::memory_order_relaxed) != 0 ||
           has_other_hooks_.load(std::memory_order_relaxed);
  }

  // Posts the draft, and hands its message to the hooks.
  virtual void post_with_hooks(draft*) = 0;
  // The same for a failure, before and after its message goes out. The second then calls any
  // failure function.
  virtual void expect_failure(const draft&) = 0;
  virtual void tell_program(const failure&) = 0;
  virtual void reprint_failure() = 0;

  // Gives the text to the request's string and vector, and to its sink if the statement is on.
  virtual void give_copies(const glog_request&, const std::string& text, bool is_on) = 0;

  using writer_function = void (*)(const char* line, std::size_t size);
  virtual void set_failure_writer(writer_function) = 0;

  std::atomic<bool> handles_signals{false};
  std::atomic<void (*)()> failure_function{nullptr};

 protected:
  ~glog_state() = default;

  std::atomic<bool> initialized_{false};
  std::atomic<std::size_t> sink_count_{0};
  std::atomic<bool> has_other_hooks_{false};
};

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE glog_state& the_glog() noexcept {
  return the_dialect<glog_state>();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
