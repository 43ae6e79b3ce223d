// A place for a logger's records. Most derive from base_sink.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "../dialect/shared.hpp"
#include "../formatter.h"

namespace spdlog::sinks {

// Its level is atomic. It has no lock, so a derived class that threads share must bring its own.
class sink {
 public:
  virtual ~sink() = default;
  virtual void log(const details::log_msg& record) = 0;
  virtual void flush() = 0;
  virtual void set_pattern(const std::string& pattern) = 0;
  virtual void set_formatter(std::unique_ptr<spdlog::formatter> format) = 0;

  void set_level(spdlog::level::level_enum severity) {
    settle();
    level_.store(severity, std::memory_order_relaxed);
  }
  spdlog::level::level_enum level() const {
    return static_cast<spdlog::level::level_enum>(level_.load(std::memory_order_relaxed));
  }
  bool should_log(spdlog::level::level_enum severity) const { return severity >= level(); }

 protected:
  // Before a flush or a change, which must come after what a plain logger has queued. Not in
  // spdlog.
  void settle() const noexcept {
    if (owns_its_output_ && sotto::relay::is_async()) sotto::relay::settle_all();
  }

  level_t level_{spdlog::level::trace};
  // It writes to a file, the console or the system's log, and to nothing of the program's. Only
  // then may a plain logger queue records for it, and sotto flush it unasked. Not in spdlog.
  bool owns_its_output_ = false;

 private:
  friend class spdlog::logger;

  // The crash handler asks this before it calls log(), which would wait for ever for a lock that
  // the crashed thread holds. After one refusal it leaves the sink alone.
  virtual bool is_unlocked() noexcept { return false; }
  bool is_stuck_ = false;
};

}  // namespace spdlog::sinks
