// A sink that passes its records on to others, which may come and go while threads log.
#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "base_sink.h"

namespace spdlog::sinks {

// base_sink's lock guards the list, and is held while the sinks in it are called. sinks() gives the
// list without that lock.
template <class Mutex>
class dist_sink : public base_sink<Mutex> {
 public:
  dist_sink() = default;
  explicit dist_sink(std::vector<sink_ptr> list) : sinks_(std::move(list)) {}

  void add_sink(sink_ptr added) {
    const std::lock_guard lock(this->mutex_);
    sinks_.push_back(std::move(added));
  }

  void remove_sink(const sink_ptr& removed) {
    const std::lock_guard lock(this->mutex_);
    std::erase(sinks_, sink_ptr(removed));  // a copy, since it may be one of the elements
  }

  void set_sinks(std::vector<sink_ptr> list) {
    const std::lock_guard lock(this->mutex_);
    sinks_ = std::move(list);
  }

  std::vector<sink_ptr>& sinks() { return sinks_; }

 protected:
  void sink_it_(const details::log_msg& record) override {
    for (const sink_ptr& each : sinks_) {
      if (each->should_log(record.level)) each->log(record);
    }
  }

  void flush_() override {
    for (const sink_ptr& each : sinks_) each->flush();
  }

  void set_formatter_(std::unique_ptr<spdlog::formatter> format) override {
    this->formatter_ = std::move(format);
    for (const sink_ptr& each : sinks_) each->set_formatter(this->formatter_->clone());
  }

  std::vector<sink_ptr> sinks_;
};

using dist_sink_mt = dist_sink<std::mutex>;
using dist_sink_st = dist_sink<details::null_mutex>;

}  // namespace spdlog::sinks
