// printf-style statements that neither lock nor allocate, for allocators and signal handlers.
//
//   RAW_LOG(ERROR, "cannot map %zu bytes", size);
//
// They go straight to stderr, and only if glog's flags would send a record of that severity there.
#pragma once

#include <algorithm>
#include <cstdarg>
#include <cstdio>

#include "../../detail/filter/path.hpp"
#include "../../detail/platform/quiet_write.hpp"
#include "../../detail/platform/thread.hpp"
#include "../../detail/render/escape.hpp"
#include "logging.h"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

[[gnu::format(printf, 4, 5)]] SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void raw_log(
    google::LogSeverity severity, const char* file, int line, const char* format, ...) noexcept {
  const glog_state* const state = glog_if_found.load();
  if (state && state->is_initialized() && !FLAGS_logtostderr && !FLAGS_logtostdout &&
      !FLAGS_alsologtostderr && severity < FLAGS_stderrthreshold &&
      severity != google::GLOG_FATAL) {
    return;
  }
  const int error = errno;
  // As on glog, the first stands for a message that overflows. The second ends one that fits, but
  // not with its prefix and its escapes.
  constexpr std::string_view too_long = "RAW_LOG ERROR: The Message was too long!";
  constexpr std::string_view cut_mark = " [cut]\n";
  char message[3000];
  std::va_list arguments;
  va_start(arguments, format);
  const int size = (std::max)(0, std::vsnprintf(message, sizeof message, format, arguments));
  va_end(arguments);
  const auto length = static_cast<std::size_t>(size);
  std::string_view rest = length < sizeof message ? std::string_view(message, length) : too_long;
  if (rest.ends_with('\n')) rest.remove_suffix(1);

  char line_text[sizeof message];
  const char* const limit = std::end(line_text) - cut_mark.size() - escape_size_limit;
  // Reading the time zone takes a lock, so there is no time.
  char* end = line_text + std::snprintf(line_text, sizeof line_text,
                                        "%c00000000 00:00:00.000000 %u %.255s:%d] RAW: ",
                                        *google::GetLogSeverityName(severity), thread_id(),
                                        base_name(file).data(), line);
  while (!rest.empty() && end < limit) end = escape_first(end, rest, escaping::message);
  end = rest.empty() ? store(end, '\n') : copy_bytes(end, cut_mark);
  write_quietly(standard_error, {line_text, static_cast<std::size_t>(end - line_text)});
  errno = error;
}

[[noreturn]] SOTTO_DETAIL_LOCAL inline void raw_fail() {
  const glog_state* const state = glog_if_found.load();
  if (const auto instead = state ? state->failure_function.load() : nullptr) instead();
  std::abort();
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

#define SOTTO_DETAIL_RAW_LOG(severity, ...) \
  ((severity) < GOOGLE_STRIP_LOG            \
       ? void()                             \
       : ::sotto::detail::raw_log(severity, __FILE__, __LINE__, __VA_ARGS__))
#define SOTTO_DETAIL_RAW_INFO(...) SOTTO_DETAIL_RAW_LOG(::google::GLOG_INFO, __VA_ARGS__)
#define SOTTO_DETAIL_RAW_WARNING(...) SOTTO_DETAIL_RAW_LOG(::google::GLOG_WARNING, __VA_ARGS__)
#define SOTTO_DETAIL_RAW_ERROR(...) SOTTO_DETAIL_RAW_LOG(::google::GLOG_ERROR, __VA_ARGS__)
#define SOTTO_DETAIL_RAW_FATAL(...) \
  (SOTTO_DETAIL_RAW_LOG(::google::GLOG_FATAL, __VA_ARGS__), ::sotto::detail::raw_fail())

#define RAW_LOG(severity, ...) SOTTO_DETAIL_RAW_##severity(__VA_ARGS__)
#define RAW_VLOG(level, ...)                                                  \
  (!SOTTO_DETAIL_VERBOSE_OUT(SOTTO_DETAIL_CHANNEL, "glog", (level)) &&        \
           ::sotto::detail::raw_vlog_is_on(__FILE__, static_cast<int>(level)) \
       ? SOTTO_DETAIL_RAW_INFO(__VA_ARGS__)                                   \
       : void())
#define RAW_CHECK(condition, message) \
  (static_cast<bool>(condition)       \
       ? void()                       \
       : SOTTO_DETAIL_RAW_FATAL("Check %s failed: %s", #condition, message))
#define RAW_DLOG(severity, ...) SOTTO_DETAIL_IF_DCHECK RAW_LOG(severity, __VA_ARGS__)
#define RAW_DCHECK(condition, message) SOTTO_DETAIL_IF_DCHECK RAW_CHECK(condition, message)
