// The threads that log while change_test.cpp changes everything around them.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <sotto/log.hpp>
#include <thread>
#include <vector>

#include "oracle.hpp"

namespace stress {

inline constexpr int load_threads = 3;
inline constexpr int records_for_each_change = 40;

// Each load thread has two streams: an ordinary one, and one that exclusive sinks may claim.
inline constexpr int first_audit_stream = load_threads;
inline constexpr int load_streams = 2 * load_threads;

// One thread's random choices, which are the same with every standard library.
class dice {
 public:
  dice(std::uint64_t seed, std::uint64_t thread) : engine_(seed * 16 + thread) {}
  bool one_in(std::uint64_t n) { return engine_() % n == 0; }
  int below(int n) { return static_cast<int>(engine_() % static_cast<std::uint64_t>(n)); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[engine_() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

// The threads that log all the time. They keep pace with the changes, so that a run is short and
// every change meets records under way.
class load {
 public:
  explicit load(std::uint64_t seed) {
    for (int id = 0; id < load_threads; ++id) threads_.emplace_back([=, this] { run(seed, id); });
  }

  // Lets each thread log some more, and returns once one of them is at it.
  void allow_more() {
    const int before = total_.load();
    allowance_ += records_for_each_change;
    while (total_.load() == before && before < load_threads * allowance_.load())
      std::this_thread::yield();
  }

  void finish() {
    is_finished_ = true;
    for (std::thread& each : threads_) each.join();
  }

  // How many statements have returned, plus `under_way`, in the streams from `first` up to `end`.
  positions position(int first, int end, int under_way = 0) const {
    positions now;
    for (int stream = first; stream < end; ++stream) now[stream] = done(stream) + under_way;
    return now;
  }

 private:
  int done(int stream) const { return done_.at(static_cast<std::size_t>(stream)).load(); }

  void run(std::uint64_t seed, int id) {
    dice roll(seed, static_cast<std::uint64_t>(id) + 2);
    for (int count = 0; !is_finished_;) {
      if (count >= allowance_) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        continue;
      }
      const int stream = roll.one_in(5) ? first_audit_stream + id : id;
      log_one(roll, stream, done(stream));
      ++done_.at(static_cast<std::size_t>(stream));
      ++total_;
      ++count;
    }
  }

  // The statements take each of the ways into the back end.
  static void log_one(dice& roll, int stream, int number) {
    if (stream >= first_audit_stream) {
      SOTTO_LOG(IN("audit", INFO), "rec-{}-{}", stream, number);
    } else if (roll.one_in(100)) {
      // Larger than the smallest queue.
      SOTTO_INFO("rec-{}-{} {}", stream, number, std::string(20'000, 'x'));
    } else if (roll.one_in(10)) {
      const sotto::scoped_field field("padding", std::string(500, 'x'));
      SOTTO_WARNING("rec-{}-{}", stream, number).with("number", number);
    } else if (roll.one_in(10)) {
      sotto::log_text(sotto::level::info, "script.py", 1, fmt::format("rec-{}-{}", stream, number));
    } else if (roll.one_in(4)) {
      SOTTO_LOG(INFO) << "rec-" << stream << '-' << number;
    } else {
      SOTTO_INFO("rec-{}-{}", stream, number);
    }
  }

  std::array<std::atomic<int>, load_streams> done_{};
  std::atomic<int> total_{0};
  std::atomic<int> allowance_{0};
  std::atomic<bool> is_finished_{false};
  std::vector<std::thread> threads_;
};

}  // namespace stress
