// A name, a level and sinks. The name is the channel of its statements.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "common.h"
#include "details/backtracer.h"
#include "details/log_msg.h"
#include "dialect/arguments.hpp"
#include "dialect/shared.hpp"
#include "formatter.h"

// As in info("{} ms", time) and info(text). `target` is what has the function log().
#define SOTTO_SPDLOG_AT_LEVEL(name, severity, target)                                  \
  template <class First, class... Rest>                                                \
  SOTTO_SPDLOG_GATE void name(dialect::format format, First&& first, Rest&&... rest) { \
    (target).log(source_loc(), spdlog::level::severity, format, first, rest...);       \
  }                                                                                    \
  SOTTO_SPDLOG_GATE void name(dialect::message message) {                              \
    (target).log(source_loc(), spdlog::level::severity, message);                      \
  }

#define SOTTO_SPDLOG_AT_EACH_LEVEL(target)    \
  SOTTO_SPDLOG_AT_LEVEL(trace, trace, target) \
  SOTTO_SPDLOG_AT_LEVEL(debug, debug, target) \
  SOTTO_SPDLOG_AT_LEVEL(info, info, target)   \
  SOTTO_SPDLOG_AT_LEVEL(warn, warn, target)   \
  SOTTO_SPDLOG_AT_LEVEL(error, err, target)   \
  SOTTO_SPDLOG_AT_LEVEL(critical, critical, target)

namespace spdlog {

namespace dialect {

class dropping_queue;

// What an async logger does when its sinks fall behind.
struct overflow_rules {
  std::size_t capacity = 0;  // in records; 0 for a logger that waits, and drops none
  bool drops_oldest = false;
  std::shared_ptr<std::atomic<std::size_t>> dropped;  // a counter of its pool's, if it has one
};

// `critical` is an error, since it does not stop the program.
constexpr sotto::level to_sotto(level::level_enum severity) noexcept {
  return severity >= level::err     ? sotto::level::error
         : severity == level::warn  ? sotto::level::warning
         : severity == level::info  ? sotto::level::info
         : severity == level::debug ? sotto::level::debug
                                    : sotto::level::trace;
}

}  // namespace dialect

// Statements and changes of level are thread-safe. Other changes are not.
class logger {
  using level_enum = spdlog::level::level_enum;

 public:
  explicit logger(std::string name);
  logger(std::string name, sink_ptr sink);
  logger(std::string name, sinks_init_list list);
  template <class Iterator>
  logger(std::string name, Iterator begin, Iterator end) : logger(std::move(name)) {
    sinks_.assign(begin, end);
  }

  logger(const logger& other);
  logger(logger&& other) noexcept;
  logger& operator=(logger other) noexcept;
  void swap(logger& other) noexcept;
  virtual ~logger();

  // With the same sinks and settings.
  virtual std::shared_ptr<logger> clone(std::string name);

  SOTTO_SPDLOG_AT_EACH_LEVEL(*this)

  template <class First, class... Rest>
  SOTTO_SPDLOG_GATE void log(source_loc where, level_enum severity, dialect::format format,
                             First&& first, Rest&&... rest) {
    if (may_log(severity)) {
      log_format(statement_at(where, format.place, severity), format.text, format.is_constant,
                 first, rest...);
    }
  }

  template <class First, class... Rest>
  SOTTO_SPDLOG_GATE void log(level_enum severity, dialect::format format, First&& first,
                             Rest&&... rest) {
    log(source_loc(), severity, format, first, rest...);
  }

  SOTTO_SPDLOG_GATE void log(log_clock::time_point time, source_loc where, level_enum severity,
                             dialect::message message) {
    if (may_log(severity)) {
      log_message(statement_at(where, message.place, severity, time), message.text, message.append,
                  message.value);
    }
  }

  SOTTO_SPDLOG_GATE void log(source_loc where, level_enum severity, dialect::message message) {
    log({}, where, severity, message);
  }

  SOTTO_SPDLOG_GATE void log(level_enum severity, dialect::message message) {
    log({}, {}, severity, message);
  }

  // Also true if a spec wants a statement of this level here.
  SOTTO_SPDLOG_GATE bool should_log(level_enum severity, const char* file = __builtin_FILE(),
                                    int line = __builtin_LINE()) const {
    return severity >= level_.load(std::memory_order_relaxed) ||
           (relay_->is_asked_for(dialect::to_sotto(severity)) && is_wanted(severity, file, line));
  }

  const std::string& name() const { return name_; }

  void set_level(level_enum severity);
  level_enum level() const {
    return static_cast<level_enum>(level_.load(std::memory_order_relaxed));
  }

  // Each sink gets a copy.
  void set_formatter(std::unique_ptr<formatter> format);
  void set_pattern(std::string pattern, pattern_time_type zone = pattern_time_type::local);

  // Keeps the newest records of every level, for dump_backtrace().
  void enable_backtrace(std::size_t records);
  void disable_backtrace();
  void dump_backtrace();
  bool should_backtrace() const { return tracer_.enabled(); }

  // In async mode too, it returns once the sinks have been flushed, unless they stall for a second.
  void flush();
  void flush_on(level_enum severity);
  level_enum flush_level() const {
    return static_cast<level_enum>(flush_level_.load(std::memory_order_relaxed));
  }

  const std::vector<sink_ptr>& sinks() const { return sinks_; }
  std::vector<sink_ptr>& sinks() {
    await_sinks();
    return sinks_;
  }

  // Gets what a format or a sink throws. By default that goes to stderr, at most once a second.
  void set_error_handler(err_handler handler);

 protected:
  // A derived class, other than async_logger, writes at once, so that these see every record.
  virtual void sink_it_(const details::log_msg& record);
  virtual void flush_();

  bool should_flush_(const details::log_msg& record) const {
    return record.level >= flush_level() && record.level != spdlog::level::off;
  }
  void err_handler_(const std::string& message) const;

  std::string name_;
  std::vector<sink_ptr> sinks_;
  level_t level_{spdlog::level::info};
  level_t flush_level_{spdlog::level::off};
  err_handler custom_err_handler_;
  details::backtracer tracer_;

 private:
  friend class async_logger;
  friend class dialect::dropping_queue;
  using statement = sotto::relay::statement;

  // A statement's note is its level, and this if the program gave its place. Only then do patterns
  // print that.
  static constexpr std::uint8_t shows_place = 0x80;
  static constexpr std::uint8_t asks_for_flush = 0x40;  // the whole note, of no statement

  // Passes the logger's queued records to its sinks. It needs no lock, since the relay makes one
  // call at a time.
  class queued_writer final : public sotto::relay::target {
   public:
    explicit queued_writer(logger& owner) noexcept : owner_(owner) {}
    void write_queued(const sotto::record& record, std::uint8_t note) override;
    void flush_queued() override;
    void write_in_crash(const sotto::record& record, std::uint8_t note) override;

   private:
    details::log_msg message_of(const sotto::record& record, std::uint8_t note,
                                const source_loc& place) const;

    logger& owner_;
  };

  SOTTO_SPDLOG_GATE bool may_log(level_enum severity) const {
    const bool is_on = severity >= gate_.load(std::memory_order_relaxed) ||
                       relay_->is_asked_for(dialect::to_sotto(severity));
    return __builtin_expect(is_on, severity >= spdlog::level::info);
  }

  SOTTO_SPDLOG_GATE static statement statement_at(source_loc given, source_loc call,
                                                  level_enum severity,
                                                  log_clock::time_point time = {}) {
    const bool is_given = given.filename || given.funcname || given.line != 0;
    const source_loc place = is_given ? given : call;
    return {.file = place.filename,
            .function = place.funcname,
            .line = place.line,
            .level = dialect::to_sotto(severity),
            .has_literal_place = place.is_literal,
            .note = static_cast<std::uint8_t>(severity | (is_given ? shows_place : 0)),
            .time = time};
  }

  static level_enum level_of(std::uint8_t note) {
    return static_cast<level_enum>(note & ~shows_place);
  }

  static source_loc shown_place(const statement& here) {
    if ((here.note & shows_place) == 0) return {};
    return {here.file, here.line, here.function};
  }

  // Adds what the logger has to say of the statement.
  SOTTO_SPDLOG_GATE void judge(statement& here) const {
    here.is_on = level_of(here.note) >= level();
    here.may_queue = is_async_ ? !dropping_ : follows_the_mode(level_of(here.note));
  }

  // Before a change to what sotto's thread reads. A plain logger's program counts on that being
  // safe, while an async logger's may hold a lock that a sink needs.
  void await_sinks() const noexcept { is_async_ ? settle() : relay_->await_target(); }

  bool is_derived() const noexcept {
#ifdef __cpp_rtti
    return &typeid(*this) != &typeid(logger);  // a class compiled without RTTI has none to read
#else
    return true;
#endif
  }

  template <class... Args>
  __attribute__((noinline)) void log_format(statement&& here, std::string_view format,
                                            bool is_constant, Args&... args) {
    judge(here);
    const sotto::relay::pending pending = is_constant && !should_backtrace()
                                              ? relay_->offer(here, format, args...)
                                              : relay_->offer(here);
    if (!pending && !should_backtrace()) return;
    const auto safe = sotto::relay::redacted_format(format, args...);
    format_and_finish(pending, here, safe ? *safe : format, fmt::make_format_args(args...));
  }

  void log_message(statement&& here, std::string_view text,
                   void (*append)(memory_buf_t&, const void*), const void* value);
  void format_and_finish(const sotto::relay::pending& pending, const statement& here,
                         std::string_view format, fmt::format_args arguments);
  void finish(const sotto::relay::pending& pending, const statement& here, std::string_view text);
  bool is_wanted(level_enum severity, const char* file, int line) const;
  bool follows_the_mode(level_enum severity) const noexcept;
  void write_to_sinks(const details::log_msg& record);
  void write_dequeued(const details::log_msg& record);
  void write_in_crash(const details::log_msg& record);
  void settle() const noexcept;
  void copy_settings(const logger& other);
  void renew_gate();
  void make_async();
  template <class Work>
  void for_each_sink(const source_loc& where, Work work) const;
  template <class Work>
  void report_errors(const source_loc& where, Work work) const;

  level_t gate_{spdlog::level::info};  // the level, or `trace` while there is a backtrace
  bool is_async_ = false;
  dialect::overflow_rules overflow_;
  queued_writer writer_{*this};
  // These two come last, so that they go first.
  std::optional<sotto::relay> relay_;                  // always there
  std::unique_ptr<dialect::dropping_queue> dropping_;  // where overflow_ has a capacity
};

inline void swap(logger& a, logger& b) noexcept { a.swap(b); }

}  // namespace spdlog

#if !SOTTO_IS_PACKAGED
#include "dialect/logger_body.hpp"
#endif
