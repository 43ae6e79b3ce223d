// A dist_sink that leaves out a message that repeats the last one, and then says how often it did.
#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "dist_sink.h"

namespace spdlog::sinks {

// It compares only the messages' texts. The count goes out before the next message that is let
// through, and not at a flush. base_sink's lock guards it.
template <class Mutex>
class dup_filter_sink : public dist_sink<Mutex> {
 public:
  // A message counts as a repeat for this long after it was last let through.
  template <class Count, class Unit>
  explicit dup_filter_sink(std::chrono::duration<Count, Unit> period,
                           std::vector<sink_ptr> list = {})
      : dist_sink<Mutex>(std::move(list)),
        period_(std::chrono::duration_cast<log_clock::duration>(period)) {}

  // Without this level, the count has that of the repeats.
  template <class Count, class Unit>
  dup_filter_sink(std::chrono::duration<Count, Unit> period, spdlog::level::level_enum of_count)
      : dup_filter_sink(period) {
    count_level_ = of_count;
    has_own_level_ = true;
  }

 protected:
  void sink_it_(const details::log_msg& record) override {
    if (record.payload == string_view_t(last_text_) && record.time - last_time_ <= period_) {
      ++repeats_;
      if (!has_own_level_) count_level_ = record.level;
      return;
    }
    if (repeats_ != 0) {
      const std::string text =
          fmt::format("Skipped {} duplicate messages..", std::exchange(repeats_, 0));
      dist_sink<Mutex>::sink_it_({record.source, record.logger_name, count_level_, text});
    }
    dist_sink<Mutex>::sink_it_(record);
    last_time_ = record.time;
    last_text_.assign(record.payload.data(), record.payload.size());
  }

 private:
  log_clock::duration period_;
  log_clock::time_point last_time_;
  std::string last_text_;
  std::size_t repeats_ = 0;
  spdlog::level::level_enum count_level_ = spdlog::level::info;
  bool has_own_level_ = false;
};

using dup_filter_sink_mt = dup_filter_sink<std::mutex>;
using dup_filter_sink_st = dup_filter_sink<details::null_mutex>;

}  // namespace spdlog::sinks
