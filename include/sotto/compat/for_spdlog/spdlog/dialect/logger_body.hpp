// Takes a logger's records to its sinks, at once or from sotto's queues.
#pragma once

#include <cstdio>
#include <set>
#include <string>
#include <string_view>

#include "../logger.h"
#include "../mdc.h"
#include "../pattern_formatter.h"
#include "../sinks/sink.h"
#include "dropping_queue.hpp"

namespace spdlog {

namespace dialect {

SOTTO_SPDLOG_BODY void append_formatted(memory_buf_t& text, fmt::string_view format,
                                        fmt::format_args arguments) {
  fmt::vformat_to(fmt::appender(text), format, arguments);
}

// Keeps the files and functions of queued records as C strings. Sinks take those for literals and
// keep them, so they last, up to a limit. It has no lock, since queued records are written by one
// thread at a time.
struct place_names {
  static constexpr const char* shared_name = "spdlog places ";
  static constexpr std::size_t byte_limit = 1 << 20;

  const char* keep(std::string_view name, std::string& otherwise) {
    if (const auto known = names.find(name); known != names.end()) return known->c_str();
    if (bytes > byte_limit) return otherwise.assign(name).c_str();
    bytes += name.size() + sizeof(std::string);
    return names.emplace(name).first->c_str();
  }

  std::set<std::string, std::less<>> names;
  std::size_t bytes = 0;
};

}  // namespace dialect

template <class Work>
void logger::report_errors([[maybe_unused]] const source_loc& where, Work work) const {
#ifdef __cpp_exceptions
  try {
    work();
  } catch (const std::exception& error) {
    std::string message = error.what();
    if (where.filename)
      message.append(" [")
          .append(where.filename)
          .append("(")
          .append(std::to_string(where.line))
          .append(")]");
    err_handler_(message);
  } catch (...) {
    err_handler_("Rethrowing unknown exception in logger");
    throw;
  }
#else
  work();
#endif
}

// What an async logger's sink logs is written at once, so it must pass over that sink.
template <class Work>
void logger::for_each_sink(const source_loc& where, Work work) const {
  for (const sink_ptr& each : sinks_) {
    std::optional<dialect::async_sink_call> call;
    if (is_async_ && call.emplace(each.get()).is_reentry()) continue;
    report_errors(where, [&] { work(*each); });
  }
}

SOTTO_SPDLOG_BODY logger::logger(std::string name)
    : name_(std::move(name)), relay_(std::in_place, name_, writer_) {}

SOTTO_SPDLOG_BODY logger::logger(std::string name, sink_ptr sink) : logger(std::move(name)) {
  sinks_.push_back(std::move(sink));
}

SOTTO_SPDLOG_BODY logger::logger(std::string name, sinks_init_list list)
    : logger(std::move(name), list.begin(), list.end()) {}

SOTTO_SPDLOG_BODY logger::logger(const logger& other) : logger(other.name_) {
  copy_settings(other);
}

SOTTO_SPDLOG_BODY logger::logger(logger&& other) noexcept : logger(std::string()) { swap(other); }

SOTTO_SPDLOG_BODY logger& logger::operator=(logger other) noexcept {
  swap(other);
  return *this;
}

SOTTO_SPDLOG_BODY logger::~logger() = default;

SOTTO_SPDLOG_BODY void logger::swap(logger& other) noexcept {
  dropping_.reset();
  other.dropping_.reset();
  relay_.reset();
  other.relay_.reset();
  name_.swap(other.name_);
  sinks_.swap(other.sinks_);
  custom_err_handler_.swap(other.custom_err_handler_);
  std::swap(tracer_, other.tracer_);
  for (level_t logger::*const each : {&logger::level_, &logger::flush_level_, &logger::gate_})
    this->*each = (other.*each).exchange(this->*each);
  relay_.emplace(name_, writer_);
  other.relay_.emplace(other.name_, other.writer_);
  for (logger* const each : {this, &other}) {
    if (each->is_async_) each->make_async();
  }
}

SOTTO_SPDLOG_BODY void logger::make_async() {
  is_async_ = true;
  if (overflow_.capacity == 0) return relay_->queue_in_any_mode(false);
  dropping_ = std::make_unique<dialect::dropping_queue>(*this);
}

SOTTO_SPDLOG_BODY void logger::settle() const noexcept {
  dropping_ ? dropping_->settle() : relay_->settle();
}

SOTTO_SPDLOG_BODY void logger::copy_settings(const logger& other) {
  sinks_ = other.sinks_;
  custom_err_handler_ = other.custom_err_handler_;
  tracer_ = other.tracer_;
  flush_level_ = other.flush_level();
  set_level(other.level());
}

SOTTO_SPDLOG_BODY std::shared_ptr<logger> logger::clone(std::string name) {
  auto copy = std::make_shared<logger>(std::move(name));
  copy->copy_settings(*this);
  return copy;
}

SOTTO_SPDLOG_BODY void logger::set_level(level_enum severity) {
  level_ = severity;
  renew_gate();
}

SOTTO_SPDLOG_BODY void logger::renew_gate() {
  const auto due = [this] { return should_backtrace() ? spdlog::level::trace : level_.load(); };
  while (gate_ != due()) gate_ = due();  // another thread may be changing them too
}

SOTTO_SPDLOG_BODY void logger::set_formatter(std::unique_ptr<formatter> format) {
  for (const sink_ptr& each : sinks_)
    each->set_formatter(&each == &sinks_.back() ? std::exchange(format, {}) : format->clone());
}

SOTTO_SPDLOG_BODY void logger::set_pattern(std::string pattern, pattern_time_type zone) {
  set_formatter(std::make_unique<pattern_formatter>(std::move(pattern), zone));
}

SOTTO_SPDLOG_BODY void logger::set_error_handler(err_handler handler) {
  await_sinks();
  custom_err_handler_ = std::move(handler);
}

SOTTO_SPDLOG_BODY void logger::enable_backtrace(std::size_t records) {
  tracer_.enable(records);
  renew_gate();
}

SOTTO_SPDLOG_BODY void logger::disable_backtrace() {
  tracer_.disable();
  renew_gate();
}

SOTTO_SPDLOG_BODY void logger::dump_backtrace() {
  if (!should_backtrace() || tracer_.empty()) return;
  settle();
  const auto dump = [this](const details::log_msg& record) {
    if (!sotto::relay::has_console()) {  // the settings' outputs stand in for the console sinks
      statement here = statement_at(record.source, {}, record.level, record.time);
      here.may_queue = false;
      relay_->finish(relay_->offer(here), here, {record.payload.data(), record.payload.size()});
    }
    sink_it_(record);
  };
  dump({name_, spdlog::level::info, "****************** Backtrace Start ******************"});
  tracer_.foreach_pop(dump);
  dump({name_, spdlog::level::info, "****************** Backtrace End ********************"});
}

SOTTO_SPDLOG_BODY void logger::flush() {
  const bool is_queued =
      dropping_ ? dropping_->queue_flush() : is_async_ && relay_->queue_note(asks_for_flush);
  settle();
  if (!is_queued) flush_();
}

SOTTO_SPDLOG_BODY void logger::flush_on(level_enum severity) { flush_level_ = severity; }

SOTTO_SPDLOG_BODY bool logger::is_wanted(level_enum severity, const char* file, int line) const {
  return static_cast<bool>(relay_->offer(
      {.file = file, .line = line, .level = dialect::to_sotto(severity), .is_on = false}));
}

// Whether a plain logger may queue a statement in async mode. Its program counts on the sinks
// having had the record when the call returns, so the sinks must not be the program's.
SOTTO_SPDLOG_BODY bool logger::follows_the_mode(level_enum severity) const noexcept {
  if (!sotto::relay::is_async() || severity >= flush_level() || is_derived()) return false;
  for (const sink_ptr& each : sinks_) {
    if (!each->owns_its_output_) return false;
  }
  return !mdc::find_context();
}

SOTTO_SPDLOG_BODY void logger::log_message(statement&& here, std::string_view text,
                                           void (*append)(memory_buf_t&, const void*),
                                           const void* value) {
  judge(here);
  const sotto::relay::pending pending = relay_->offer(here);
  if (!pending && !should_backtrace()) return;
  if (!append) return finish(pending, here, text);
  report_errors(shown_place(here), [&] {
    memory_buf_t formatted;
    append(formatted, value);
    finish(pending, here, {formatted.data(), formatted.size()});
  });
}

SOTTO_SPDLOG_BODY void logger::format_and_finish(const sotto::relay::pending& pending,
                                                 const statement& here, std::string_view format,
                                                 fmt::format_args arguments) {
  report_errors(shown_place(here), [&] {
    memory_buf_t text;
    dialect::append_formatted(text, format, arguments);
    finish(pending, here, {text.data(), text.size()});
  });
}

SOTTO_SPDLOG_BODY void logger::finish(const sotto::relay::pending& pending, const statement& here,
                                      std::string_view text) {
  const bool writes = relay_->finish(pending, here, text);
  if (!writes && !should_backtrace()) return;
  const log_clock::time_point time =
      here.time == decltype(here.time)()
          ? details::os::now()
          : std::chrono::time_point_cast<log_clock::duration>(here.time);
  const details::log_msg record(time, shown_place(here), name_, level_of(here.note), text);
  if (writes && !(dropping_ && dropping_->push(record))) {
    if (dropping_) settle();
    sink_it_(record);
  }
  if (should_backtrace()) tracer_.push_back(record);
}

SOTTO_SPDLOG_BODY void logger::write_to_sinks(const details::log_msg& record) {
  for_each_sink(record.source, [&](sinks::sink& each) {
    if (each.should_log(record.level)) each.log(record);
  });
}

SOTTO_SPDLOG_BODY void logger::sink_it_(const details::log_msg& record) {
  // Another logger may have queued records for the same file or console.
  if (sotto::relay::is_async()) sotto::relay::settle_all();
  write_to_sinks(record);
  if (should_flush_(record)) flush_();
}

SOTTO_SPDLOG_BODY void logger::flush_() {
  for_each_sink({}, [](sinks::sink& each) { each.flush(); });
}

SOTTO_SPDLOG_BODY void logger::err_handler_(const std::string& message) const {
  if (custom_err_handler_) return custom_err_handler_(message);
  static constinit std::atomic<std::size_t> count{0};
  static constinit std::atomic<log_clock::time_point> last_report{};
  const std::size_t number = ++count;
  const log_clock::time_point now = log_clock::now();
  if (now - last_report.load() < std::chrono::seconds(1)) return;
  last_report = now;
  char date[32]{};
  const std::tm time = details::os::localtime(log_clock::to_time_t(now));
  std::strftime(date, sizeof date, "%Y-%m-%d %H:%M:%S", &time);
  std::fprintf(stderr, "[*** LOG ERROR #%04u ***] [%s] [%s] %s\n", static_cast<unsigned>(number),
               date, name_.c_str(), message.c_str());
}

SOTTO_SPDLOG_BODY details::log_msg logger::queued_writer::message_of(
    const sotto::record& record, std::uint8_t note, const source_loc& place) const {
  details::log_msg queued(std::chrono::time_point_cast<log_clock::duration>(record.time), place,
                          owner_.name_, level_of(note), record.message);
  queued.thread_id = record.thread;
  return queued;
}

// These make no virtual call, since the logger may be waiting for them in its destructor.
SOTTO_SPDLOG_BODY void logger::queued_writer::write_queued(const sotto::record& record,
                                                           std::uint8_t note) {
  if (note == asks_for_flush) return owner_.logger::flush_();
  source_loc place;
  std::string file;
  std::string function;
  if ((note & shows_place) != 0) {
    auto& names = dialect::process_wide<dialect::place_names>::get();
    place = {names.keep(record.file, file), record.line, names.keep(record.function, function)};
  }
  owner_.write_dequeued(message_of(record, note, place));
}

SOTTO_SPDLOG_BODY void logger::write_dequeued(const details::log_msg& record) {
  write_to_sinks(record);
  if (should_flush_(record)) logger::flush_();
}

SOTTO_SPDLOG_BODY void logger::queued_writer::flush_queued() {
  owner_.for_each_sink({}, [](sinks::sink& each) {
    if (each.owns_its_output_) each.flush();
  });
}

SOTTO_SPDLOG_BODY void logger::queued_writer::write_in_crash(const sotto::record& record,
                                                             std::uint8_t note) {
  if (note == asks_for_flush) return;
  memory_buf_t names;  // Its room on the stack usually saves an allocation.
  for (const std::string_view each : {record.file, record.function}) {
    names.append(each.data(), each.data() + each.size());
    names.push_back('\0');
  }
  const source_loc place{names.data(), record.line, names.data() + record.file.size() + 1};
  owner_.write_in_crash(message_of(record, note, (note & shows_place) != 0 ? place : source_loc()));
}

// The program's own sinks are left out, as sotto's users' are. open_files flushes the files next.
SOTTO_SPDLOG_BODY void logger::write_in_crash(const details::log_msg& record) {
  for (const sink_ptr& each : sinks_) {
    if (!each->owns_its_output_ || !each->should_log(record.level)) continue;
    each->is_stuck_ = each->is_stuck_ || !each->is_unlocked();
    if (!each->is_stuck_) each->log(record);
  }
}

}  // namespace spdlog
