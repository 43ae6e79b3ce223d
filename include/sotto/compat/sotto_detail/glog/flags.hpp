// glog's flags: plain variables, set at start from GLOG_ variables and, with SOTTO_USE_GFLAGS=1,
// from the command line.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "../linkage.hpp"

#if !defined(SOTTO_USE_GFLAGS) && defined(GLOG_USE_GFLAGS)
#define SOTTO_USE_GFLAGS 1
#endif

// Programs rely on glog for the DEFINE_ and DECLARE_ macros, and link gflags only if they use them.
#ifdef SOTTO_USE_GFLAGS
#if SOTTO_USE_GFLAGS
#include <gflags/gflags.h>
#endif
#elif __has_include(<gflags/gflags.h>)
#include <gflags/gflags.h>
#endif

// Each is flag(namespace, type, name, default, help). The namespaces are those in which gflags's
// DECLARE_ macros look.
// clang-format off
#define SOTTO_DETAIL_GLOG_NUMBERS(flag)                                                            \
  flag(fLI, std::int32_t, v, 0, "the loudest VLOG level to log")                                   \
  flag(fLI, std::int32_t, minloglevel, 0, "the lowest severity to log: 0 is INFO, 3 is FATAL")     \
  flag(fLI, std::int32_t, stderrthreshold, 2, "the lowest severity to copy to stderr")             \
  flag(fLI, std::int32_t, logbuflevel, 0, "the highest severity that may wait in a buffer")        \
  flag(fLI, std::int32_t, logbufsecs, 30, "the seconds after which a record flushes the buffers")  \
  flag(fLI, std::int32_t, logfile_mode, 0664, "the permissions of a new log file")                 \
  flag(fLI, std::int32_t, logcleansecs, 300, "the seconds between the log cleaner's rounds")       \
  flag(fLU, std::uint32_t, max_log_size, 1800, "the MiB after which a new log file begins")        \
  flag(fLB, bool, logtostderr, false, "log to stderr and not to files")                            \
  flag(fLB, bool, logtostdout, false, "log to stdout and not to files")                            \
  flag(fLB, bool, alsologtostderr, false, "log to stderr as well as to files")                     \
  flag(fLB, bool, colorlogtostderr, false, "colour warnings and errors on stderr")                 \
  flag(fLB, bool, colorlogtostdout, false, "colour warnings and errors on stdout")                 \
  flag(fLB, bool, log_prefix, true, "begin each line with its severity, time and place")           \
  flag(fLB, bool, log_year_in_prefix, true, "put the year in that prefix")                         \
  flag(fLB, bool, log_utc_time, false, "give times in UTC")                                        \
  flag(fLB, bool, log_file_header, true, "begin each log file with a heading")                     \
  flag(fLB, bool, drop_log_memory, true, "has no effect")                                          \
  flag(fLB, bool, symbolize_stacktrace, true, "has no effect: frames always have names")           \
  flag(fLB, bool, timestamp_in_logfile_name, true, "end file names with the time and process id")  \
  flag(fLB, bool, stop_logging_if_full_disk, false, "has no effect: logging resumes by itself")
#define SOTTO_DETAIL_GLOG_TEXTS(flag)                                                              \
  flag(vmodule, "VLOG levels by source file, as in net*=2,parser=1")                               \
  flag(log_backtrace_at, "the statement that also logs a backtrace, as in conn.cc:57")             \
  flag(log_dir, "the folder for log files")                                                        \
  flag(log_link, "a folder for further links to the log files")
// clang-format on

#define SOTTO_DETAIL_FLAG(space, type, name, initial, help)         \
  namespace space {                                                 \
  SOTTO_DETAIL_EXPORT inline constinit type FLAGS_##name = initial; \
  }                                                                 \
  using space::FLAGS_##name;
SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct glog_texts {
#define SOTTO_DETAIL_FLAG(name, help) std::string name;
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
};

// Makes the texts in `storage`, and applies the environment to them and to the other flags.
SOTTO_DETAIL_DIALECT_END glog_texts& start_glog_flags(void* storage);

// The first call applies the environment. Exported like the flags, so that modules which share
// those share this too.
SOTTO_DETAIL_EXPORT SOTTO_DETAIL_COLD glog_texts& glog_text_storage() {
  // Never destroyed, as static destructors may log. Not on the heap, as a plugin may be unloaded.
  alignas(glog_texts) static unsigned char storage[sizeof(glog_texts)];
  static glog_texts& texts = start_glog_flags(storage);
  return texts;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

// Binding these is what applies the environment, before the statics of any file that includes this.
#define SOTTO_DETAIL_FLAG(name, help)                    \
  namespace fLS {                                        \
  SOTTO_DETAIL_EXPORT inline std::string& FLAGS_##name = \
      ::sotto::detail::glog_text_storage().name;         \
  }                                                      \
  using fLS::FLAGS_##name;
SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Modules that do not export their symbols each have flags of their own, and gflags stores only
// into those of the first. So each later module copies whatever has changed there into its own.
template <class Value>
class flag_mirror {
 public:
  void follow(const Value& registered, const Value& own) noexcept {
    registered_ = &registered;
    seen_.store(digest(own), std::memory_order_relaxed);
  }

  bool is_following() const noexcept { return registered_ != nullptr; }

  // Any thread may ask this.
  bool has_changed() const noexcept {
    return registered_ && digest(*registered_) != seen_.load(std::memory_order_relaxed);
  }

  // Call it under the engine's locks.
  void copy_change(Value& own) {
    if (!has_changed()) return;
    own = *registered_;
    seen_.store(digest(own), std::memory_order_relaxed);
  }

 private:
  static std::size_t digest(const Value& value) noexcept { return std::hash<Value>()(value); }

  const Value* registered_ = nullptr;
  std::atomic<std::size_t> seen_{0};
};

struct glog_flag_mirrors {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) flag_mirror<type> name;
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
#define SOTTO_DETAIL_FLAG(name, help) flag_mirror<std::string> name;
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
};

// Modules share it as they share the flags.
SOTTO_DETAIL_EXPORT inline constinit glog_flag_mirrors glog_mirrors;

#if defined(SOTTO_USE_GFLAGS) && SOTTO_USE_GFLAGS
// gflags refuses a name that it has already, which may also be that of a flag of the program's.
template <class Value>
SOTTO_DETAIL_COLD void register_with_gflags(const char* name, const char* help, Value& flag,
                                            flag_mirror<Value>& mirror) {
  constexpr const char* file = "glog/logging.h";
  if (gflags::CommandLineFlagInfo known; !gflags::GetCommandLineFlagInfo(name, &known)) {
    [[maybe_unused]] const gflags::FlagRegisterer registered(name, help, file, &flag,
                                                             new Value(flag));
  } else if (known.filename == file && known.flag_ptr != &flag) {
    mirror.follow(*static_cast<const Value*>(known.flag_ptr), flag);
  }
}

SOTTO_DETAIL_EXPORT inline const bool glog_flags_are_registered = [] {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) \
  register_with_gflags(#name, help, FLAGS_##name, glog_mirrors.name);
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
#define SOTTO_DETAIL_FLAG(name, help) \
  register_with_gflags(#name, help, FLAGS_##name, glog_mirrors.name);
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
  return true;
}();
#endif

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
