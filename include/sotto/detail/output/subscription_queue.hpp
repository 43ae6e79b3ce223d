// The output behind a subscription: a hand-off whose reader is a thread of the host's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "../port/sink_makers.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include "../base/scope_exit.hpp"
#include "../platform/clock.hpp"
#include "../waiting/deadlines.hpp"
#include "hand_off.hpp"
#include "record_maker.hpp"
SOTTO_DETAIL_RESTORE_WARNINGS

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It drops what does not fit, so no statement ever waits for it. Its side as a record_source is
// thread-safe.
class SOTTO_DETAIL_LOCAL subscription_queue final : public output, public record_source {
 public:
  subscription_queue(std::string_view format, std::size_t capacity)
      : capacity_(capacity), format_(format) {}

  void write(const routed_record& record) override {
    if (is_crashing_) return;  // the crashed thread may hold the lock
    const lock_holder lock(records_.mutex);
    if (records_.size() + mailbox::size_for(record) > capacity_) {
      ++dropped_;
      return count(record, tally::dropped);
    }
    if (records_.count() == 0) records_.changed.notify_all();
    records_.post(record);
    count(record, tally::written);
  }

  void after_fork() noexcept override {
    if (records_.renew_in_child()) records_.abandon(maker_.release());
    dropped_ = 0;
  }

  void begin_crash() noexcept override { is_crashing_ = true; }

  bool wait(std::int64_t milliseconds) override {
    const lock_holder lock(records_.mutex);
    for (const std::int64_t start = steady_time(); !can_be_drained();) {
      const std::int64_t left = milliseconds - (steady_time() - start) / ns_per_ms;
      if (left <= 0) return false;
      const std::int64_t part = (std::min)(left, std::int64_t{deadline::idle_ms});
      records_.changed.wait_for(records_.mutex, static_cast<int>(part));
    }
    return true;
  }

  // It does not wait for another drain, whose function may be waiting for this thread.
  std::size_t drain(void (*visit)(void*, const record&), void* argument) override {
    const lock_holder lock(records_.mutex);
    if (!can_be_drained()) return 0;
    records_.begin_turn();
    const scope_exit turn([this]() SOTTO_DETAIL_UNCHECKED { records_.end_turn(); });
    records_.take_batch();

    const lock_released outside(records_.mutex);
    if (!maker_) maker_ = std::make_unique<record_maker>(format_);
    std::size_t visited = 0;
    for (; records_.has_next(); ++visited) {
      const scope_exit even_if_it_throws([this] { records_.pop(); });
      visit(argument, maker_->make(records_.next()));
    }
    return visited;
  }

  std::uint64_t dropped() const noexcept override { return dropped_; }

 private:
  bool can_be_drained() const noexcept SOTTO_DETAIL_REQUIRES(records_.mutex) {
    return !records_.has_reader() && records_.count() != 0;
  }

  const std::size_t capacity_;
  const std::string format_;
  bool is_crashing_ = false;  // under the delivery lock
  std::atomic<std::uint64_t> dropped_{0};
  std::unique_ptr<record_maker> maker_;  // the reader's
  hand_off records_;
};

SOTTO_DETAIL_BACK_END_BODY output* make_subscription_output(std::string_view format,
                                                            std::size_t capacity,
                                                            record_source*& source) {
  auto* const made = new subscription_queue(format, capacity);
  source = made;
  return made;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
