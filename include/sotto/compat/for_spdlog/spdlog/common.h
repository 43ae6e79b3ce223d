// spdlog's levels and its small types.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <system_error>
#include <type_traits>
#include <utility>

#include "details/null_mutex.h"
#include "dialect/linkage.hpp"
#include "fmt/fmt.h"
#include "fwd.h"
#include "tweakme.h"
#include "version.h"

#define SPDLOG_LEVEL_TRACE 0
#define SPDLOG_LEVEL_DEBUG 1
#define SPDLOG_LEVEL_INFO 2
#define SPDLOG_LEVEL_WARN 3
#define SPDLOG_LEVEL_ERROR 4
#define SPDLOG_LEVEL_CRITICAL 5
#define SPDLOG_LEVEL_OFF 6

#ifndef SPDLOG_ACTIVE_LEVEL
#define SPDLOG_ACTIVE_LEVEL SPDLOG_LEVEL_INFO
#endif

#define SPDLOG_LEVEL_NAME_TRACE ::spdlog::string_view_t("trace", 5)
#define SPDLOG_LEVEL_NAME_DEBUG ::spdlog::string_view_t("debug", 5)
#define SPDLOG_LEVEL_NAME_INFO ::spdlog::string_view_t("info", 4)
#define SPDLOG_LEVEL_NAME_WARNING ::spdlog::string_view_t("warning", 7)
#define SPDLOG_LEVEL_NAME_ERROR ::spdlog::string_view_t("error", 5)
#define SPDLOG_LEVEL_NAME_CRITICAL ::spdlog::string_view_t("critical", 8)
#define SPDLOG_LEVEL_NAME_OFF ::spdlog::string_view_t("off", 3)

#ifndef SPDLOG_EOL
#define SPDLOG_EOL "\n"
#endif

#ifndef SPDLOG_FUNCTION
#define SPDLOG_FUNCTION static_cast<const char*>(__FUNCTION__)
#endif

// These turn up in sinks that programs have modelled on spdlog's.
#define SPDLOG_API
#define SPDLOG_INLINE inline
#define SPDLOG_NOEXCEPT noexcept
#define SPDLOG_CONSTEXPR constexpr
#define SPDLOG_FILENAME_T(text) text
#define SPDLOG_FMT_RUNTIME(text) ::fmt::runtime(text)
#define SPDLOG_FMT_STRING(text) FMT_STRING(text)
#define SPDLOG_BUF_TO_STRING(buffer) ::fmt::to_string(buffer)

#ifdef __cpp_exceptions
#define SPDLOG_THROW(error) throw(error)
#define SPDLOG_TRY try
#define SPDLOG_CATCH_STD          \
  catch (const std::exception&) { \
  }
#else
#define SPDLOG_THROW(error) (std::fprintf(stderr, "spdlog: %s\n", (error).what()), std::abort())
#define SPDLOG_TRY
#define SPDLOG_CATCH_STD
#endif

namespace spdlog {

namespace fmt_lib = ::fmt;

using filename_t = std::string;
using log_clock = std::chrono::system_clock;
using sink_ptr = std::shared_ptr<sinks::sink>;
using sinks_init_list = std::initializer_list<sink_ptr>;
using err_handler = std::function<void(const std::string& message)>;
using string_view_t = fmt::basic_string_view<char>;
using memory_buf_t = fmt::basic_memory_buffer<char, 250>;
using level_t = std::atomic<int>;

template <class... Args>
using format_string_t = fmt::format_string<Args...>;

template <class Char>
using fmt_runtime_string = decltype(fmt::runtime(fmt::basic_string_view<Char>()));

template <class T>
using remove_cvref_t = std::remove_cvref_t<T>;

// A package's library is compiled without the program's macros, so those replace the names at run
// time.
namespace dialect {

inline constinit std::array<string_view_t, 7> level_names{
    SPDLOG_LEVEL_NAME_TRACE,   SPDLOG_LEVEL_NAME_DEBUG, SPDLOG_LEVEL_NAME_INFO,
    SPDLOG_LEVEL_NAME_WARNING, SPDLOG_LEVEL_NAME_ERROR, SPDLOG_LEVEL_NAME_CRITICAL,
    SPDLOG_LEVEL_NAME_OFF};
inline constinit std::array<const char*, 7> short_level_names{"T", "D", "I", "W", "E", "C", "O"};

constexpr std::size_t index_of(int severity) noexcept {
  return severity >= 0 && severity < SPDLOG_LEVEL_OFF ? static_cast<std::size_t>(severity)
                                                      : SPDLOG_LEVEL_OFF;
}

#ifdef SPDLOG_LEVEL_NAMES
inline const auto& own_level_names = level_names = std::array<string_view_t, 7> SPDLOG_LEVEL_NAMES;
#else
// Programs list the levels with it.
#define SPDLOG_LEVEL_NAMES \
  { "trace", "debug", "info", "warning", "error", "critical", "off" }
#endif
#ifdef SPDLOG_SHORT_LEVEL_NAMES
inline const auto& own_short_names = short_level_names =
    std::array<const char*, 7> SPDLOG_SHORT_LEVEL_NAMES;
#endif

}  // namespace dialect

namespace level {

enum level_enum : int { trace, debug, info, warn, err, critical, off, n_levels };

inline const string_view_t& to_string_view(level_enum severity) noexcept {
  return dialect::level_names[dialect::index_of(severity)];
}

inline const char* to_short_c_str(level_enum severity) noexcept {
  return dialect::short_level_names[dialect::index_of(severity)];
}

// `off` for a name that is not known.
inline level_enum from_str(const std::string& name) noexcept {
  std::string lower = name;
  for (char& each : lower) each = each >= 'A' && each <= 'Z' ? static_cast<char>(each | 32) : each;
  for (const level_enum each : {trace, debug, info, warn, err, critical}) {
    if (to_string_view(each) == string_view_t(name) || to_string_view(each) == string_view_t(lower))
      return each;
  }
  return lower == "warn" ? warn : lower == "err" ? err : off;
}

}  // namespace level

enum class color_mode { always, automatic, never };
enum class pattern_time_type { local, utc };

// Sinks and the registry throw this. It owns its message, which never changes, so it needs no lock.
class spdlog_ex : public std::exception {
 public:
  explicit spdlog_ex(std::string message) : message_(std::move(message)) {}
  spdlog_ex(std::string message, int error) : message_(std::move(message)) {
    message_.append(": ").append(std::generic_category().message(error));
  }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

[[noreturn]] inline void throw_spdlog_ex(std::string message) {
  SPDLOG_THROW(spdlog_ex(std::move(message)));
}
[[noreturn]] inline void throw_spdlog_ex(const std::string& message, int error) {
  SPDLOG_THROW(spdlog_ex(message, error));
}

// This is a statement's place. It does not own its texts.
struct source_loc {
  constexpr source_loc() = default;
  constexpr source_loc(const char* file, int number, const char* function)
      : filename(file), line(number), funcname(function) {}
  constexpr bool empty() const noexcept { return line <= 0; }

  const char* filename = nullptr;
  int line = 0;
  bool is_literal = false;  // both texts are; not in spdlog
  const char* funcname = nullptr;
};

namespace dialect {
constexpr source_loc literal_place(const char* file, int line, const char* function) {
  source_loc place(file, line, function);
  place.is_literal = true;
  return place;
}
}  // namespace dialect

struct file_event_handlers {
  std::function<void(const filename_t&)> before_open{};
  std::function<void(const filename_t&, std::FILE*)> after_open{};
  std::function<void(const filename_t&, std::FILE*)> before_close{};
  std::function<void(const filename_t&)> after_close{};
};

namespace details {
using std::enable_if_t;
using std::make_unique;
inline string_view_t to_string_view(const memory_buf_t& text) noexcept {
  return {text.data(), text.size()};
}
constexpr string_view_t to_string_view(string_view_t text) noexcept { return text; }
}  // namespace details

}  // namespace spdlog
