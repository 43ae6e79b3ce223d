// Holds the records of an async logger whose overflow policy drops some.
//
// sotto's own queues are measured in bytes, and can refuse only the newest record. So the records
// wait here, and those queues carry only notes, each of which has sotto's thread write a batch.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <new>
#include <optional>

#include "../details/log_msg_buffer.h"
#include "../logger.h"

namespace spdlog::dialect {

// It is thread-safe, under a mutex of its own that is never held around a sink. It serves only the
// process that made it: in the child of a fork, its logger writes at once.
class dropping_queue final : sotto::relay::target {
 public:
  explicit dropping_queue(logger& owner) : owner_(owner), rules_(owner.overflow_) {
    notes_->queue_in_any_mode(true);
  }
  dropping_queue(const dropping_queue&) = delete;
  dropping_queue& operator=(const dropping_queue&) = delete;

  // Waits until the records that it holds are written.
  ~dropping_queue() {
    if (is_inherited()) {
      // A thread of the parent's may have been changing the records.
      if (!std::unique_lock(mutex_, std::try_to_lock)) new (&records_) decltype(records_);
    } else if (size() != 0) {
      send(write_all);
    }
    notes_.reset();
  }

  // Never waits for a sink. False if the caller must write the record itself.
  bool push(const details::log_msg& record) {
    if (!can_queue()) return false;
    details::log_msg_buffer copy(record);
    std::unique_lock lock(mutex_);
    if (records_.size() >= rules_.capacity) {
      if (rules_.dropped) ++*rules_.dropped;
      if (!rules_.drops_oldest) return announce(lock);
      records_.pop_front();
    }
    records_.push_back(std::move(copy));
    return announce(lock);
  }

  // Has sotto's thread write every record, and then flush the sinks. False if it cannot.
  bool queue_flush() {
    settle();  // This makes room for the note.
    return can_queue() && notes_->queue_note(write_all_and_flush);
  }

  void settle() const noexcept { notes_->settle(); }

 private:
  enum : std::uint8_t { write_batch, write_all, write_all_and_flush };
  using clock = std::chrono::steady_clock;

  // A note is dropped if other loggers have filled sotto's queues, so it is repeated this often.
  static constexpr std::chrono::milliseconds note_interval{100};

  bool is_inherited() const noexcept { return shared::get().forks != forks_; }
  bool can_queue() const noexcept { return sotto::relay::can_queue() && !is_inherited(); }

  std::size_t size() {
    const std::lock_guard lock(mutex_);
    return records_.size();
  }

  // Sends a note, unless those on their way cover every record. It gives the lock up.
  bool announce(std::unique_lock<std::mutex>& lock) {
    const clock::time_point now = clock::now();
    if (records_.size() <= notes_due_ * batch_size_ && now - last_note_ < note_interval)
      return true;
    ++notes_due_;
    last_note_ = now;
    lock.unlock();
    send(write_batch);
    return true;
  }

  void send(std::uint8_t note) {
    if (!notes_->queue_note(note)) write(note);
  }

  void write(std::uint8_t note) {
    std::unique_lock lock(mutex_);
    if (note == write_batch && notes_due_ != 0) --notes_due_;
    std::size_t left = note == write_batch ? batch_size_ : records_.size();
    for (; left != 0 && !records_.empty(); --left) {
      const details::log_msg_buffer next = std::move(records_.front());
      records_.pop_front();
      lock.unlock();
      owner_.write_dequeued(next);
      lock.lock();
    }
    if (records_.empty()) notes_due_ = 0;  // Any that were dropped are forgotten here.
    lock.unlock();
    if (note == write_all_and_flush) owner_.logger::flush_();
  }

  void write_queued(const sotto::record&, std::uint8_t note) override { write(note); }
  void flush_queued() override { owner_.writer_.flush_queued(); }

  // It writes them all at the first note, and keeps the lock.
  void write_in_crash(const sotto::record&, std::uint8_t) override {
    if (std::exchange(has_crashed_, true) || !succeeds_soon([this] { return mutex_.try_lock(); }))
      return;
    for (const details::log_msg& each : records_) owner_.write_in_crash(each);
  }

  logger& owner_;
  const overflow_rules rules_;
  const unsigned forks_ = shared::get().forks;
  // Batches are small, so that sotto sees progress, but few enough for its queues to hold the
  // notes.
  const std::size_t batch_size_ = std::max<std::size_t>(16, rules_.capacity / 1024);
  bool has_crashed_ = false;
  std::optional<sotto::relay> notes_{std::in_place, owner_.name_,
                                     static_cast<sotto::relay::target&>(*this)};

  std::mutex mutex_;  // guards the rest
  std::deque<details::log_msg_buffer> records_;
  std::size_t notes_due_ = 0;
  clock::time_point last_note_;
};

}  // namespace spdlog::dialect
