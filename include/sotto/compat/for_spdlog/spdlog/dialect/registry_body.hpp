// Defines the functions of details::registry. Each takes care to destroy loggers and sinks outside
// the registry's lock, since their destructors may log.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "../details/registry.h"
#include "../sinks/ansicolor_sink.h"
#include "periodic_flush.hpp"

namespace spdlog::details {

// The former value is destroyed after the lock has been released.
template <class Value>
void registry::store(Value& member, Value value) {
  const std::lock_guard lock(mutex_);
  std::swap(member, value);
}

SOTTO_SPDLOG_BODY registry::registry()
    : first_console_(std::make_shared<sinks::ansicolor_stdout_sink_mt>()),
      first_default_(std::make_shared<logger>("", first_console_)),
      formatter_(std::make_shared<pattern_formatter>()) {
  set_default_logger(first_default_);
  // The program's sinks are destroyed at exit. What is logged after that goes to the console.
  std::atexit([] {
    registry& self = instance();
    self.store(self.flusher_, {});
    const std::vector<sink_ptr>& sinks = std::as_const(*self.first_default_).sinks();
    const auto is_added = [&self](const sink_ptr& each) { return each != self.first_console_; };
    // Replaced and not changed, since a sink may log while it is destroyed.
    if (std::any_of(sinks.begin(), sinks.end(), is_added)) {
      std::shared_ptr<logger> bare = self.first_default_->clone("");
      bare->sinks() = {self.first_console_};
      self.store(self.first_default_, std::move(bare));
    }
    self.set_default_logger(self.first_default_);
    self.store(self.loggers_, {});
    self.store(self.pool_, {});
  });
}

SOTTO_SPDLOG_BODY registry::~registry() = default;

SOTTO_SPDLOG_BODY void registry::register_logger(std::shared_ptr<logger> added) {
  const std::string& name = added->name();
  const std::lock_guard lock(mutex_);
  if (loggers_.contains(name))
    throw_spdlog_ex(std::string("logger with name '").append(name).append("' already exists"));
  loggers_[name].swap(added);
}

SOTTO_SPDLOG_BODY void registry::register_or_replace(std::shared_ptr<logger> added) {
  const std::lock_guard lock(mutex_);
  loggers_[added->name()].swap(added);
}

SOTTO_SPDLOG_BODY void registry::initialize_logger(std::shared_ptr<logger> added) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const formatter> format = formatter_;
  const err_handler handler = error_handler_;
  const bool registers = registers_;
  added->set_level(level_for(added->name()));
  added->flush_on(flush_level_);
  if (backtrace_records_ != 0) added->enable_backtrace(backtrace_records_);
  lock.unlock();
  added->set_formatter(format->clone());
  if (handler) added->set_error_handler(handler);
  if (registers) register_logger(std::move(added));
}

SOTTO_SPDLOG_BODY std::shared_ptr<logger> registry::get(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = loggers_.find(name);
  return found == loggers_.end() ? nullptr : found->second;
}

SOTTO_SPDLOG_BODY void registry::drop(const std::string& name) {
  std::shared_ptr<logger> former_default;
  decltype(loggers_)::node_type dropped;
  const std::lock_guard lock(mutex_);
  dropped = loggers_.extract(name);
  if (!default_ || default_->name() != name) return;
  current_ = &silent_;
  former_default.swap(default_);
}

SOTTO_SPDLOG_BODY void registry::drop_all() {
  set_default_logger(nullptr);
  store(loggers_, {});
}

SOTTO_SPDLOG_BODY void registry::shutdown() {
  store(flusher_, {});
  sotto::flush();
  drop_all();
  store(pool_, {});
}

SOTTO_SPDLOG_BODY void registry::set_automatic_registration(bool registers) {
  store(registers_, registers);
}

SOTTO_SPDLOG_BODY std::vector<std::shared_ptr<logger>> registry::all() {
  std::vector<std::shared_ptr<logger>> list;
  const std::lock_guard lock(mutex_);
  list.reserve(loggers_.size());
  for (const auto& each : loggers_) list.push_back(each.second);
  return list;
}

SOTTO_SPDLOG_BODY void registry::apply_all(
    const std::function<void(std::shared_ptr<logger>)>& visit) {
  for (const auto& each : all()) visit(each);
}

SOTTO_SPDLOG_BODY void registry::flush_all() {
  for (const auto& each : all()) each->flush();
}

SOTTO_SPDLOG_BODY std::shared_ptr<logger> registry::default_logger() {
  const std::lock_guard lock(mutex_);
  return default_;
}

SOTTO_SPDLOG_BODY void registry::set_default_logger(std::shared_ptr<logger> next) {
  std::shared_ptr<logger> namesake;
  const std::lock_guard lock(mutex_);
  if (next) namesake = std::exchange(loggers_[next->name()], next);
  current_ = next ? next.get() : &silent_;
  default_.swap(next);
}

SOTTO_SPDLOG_BODY void registry::set_formatter(std::unique_ptr<formatter> format) {
  const std::shared_ptr<const formatter> kept = std::move(format);
  store(formatter_, kept);
  for (const auto& each : all()) each->set_formatter(kept->clone());
}

SOTTO_SPDLOG_BODY level::level_enum registry::level_for(const std::string& name) const {
  const auto found = levels_.find(name);
  return found == levels_.end() ? level_ : found->second;
}

SOTTO_SPDLOG_BODY void registry::set_level(level::level_enum severity) {
  const std::lock_guard lock(mutex_);
  level_ = severity;
  for (const auto& each : loggers_) each.second->set_level(severity);
}

SOTTO_SPDLOG_BODY void registry::set_levels(log_levels levels, const level::level_enum* others) {
  const std::lock_guard lock(mutex_);
  levels_ = std::move(levels);
  if (others) level_ = *others;
  for (const auto& [name, each] : loggers_) {
    if (others || levels_.contains(name)) each->set_level(level_for(name));
  }
}

SOTTO_SPDLOG_BODY void registry::apply_logger_env_levels(const std::shared_ptr<logger>& target) {
  const std::lock_guard lock(mutex_);
  target->set_level(level_for(target->name()));
}

SOTTO_SPDLOG_BODY void registry::flush_on(level::level_enum severity) {
  const std::lock_guard lock(mutex_);
  flush_level_ = severity;
  for (const auto& each : loggers_) each.second->flush_on(severity);
}

SOTTO_SPDLOG_BODY void registry::flush_every(std::chrono::duration<double> period) {
  store(flusher_, period.count() <= 0 ? nullptr
                                      : std::make_shared<dialect::periodic_flush>(
                                            std::chrono::ceil<std::chrono::nanoseconds>(period),
                                            [] { instance().flush_all(); }));
}

SOTTO_SPDLOG_BODY void registry::set_error_handler(err_handler handler) {
  for (const auto& each : all()) each->set_error_handler(handler);
  store(error_handler_, std::move(handler));
}

SOTTO_SPDLOG_BODY void registry::enable_backtrace(std::size_t records) {
  store(backtrace_records_, records);
  for (const auto& each : all()) each->enable_backtrace(records);
}

SOTTO_SPDLOG_BODY void registry::disable_backtrace() {
  store(backtrace_records_, {});
  for (const auto& each : all()) each->disable_backtrace();
}

SOTTO_SPDLOG_BODY void registry::set_tp(std::shared_ptr<thread_pool> pool) {
  store(pool_, std::move(pool));
}

SOTTO_SPDLOG_BODY std::shared_ptr<thread_pool> registry::get_tp() {
  const std::lock_guard lock(mutex_);
  return pool_;
}

}  // namespace spdlog::details
