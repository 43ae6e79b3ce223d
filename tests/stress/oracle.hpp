// Judges what an output has received. Each record holds "rec-STREAM-NUMBER". A stream is one
// thread's records of one kind, and they are numbered from 0.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stress {

// For each stream, a number of records.
using positions = std::map<int, int>;

// What one output has received, in the order of arrival.
class arrivals {
 public:
  // Takes every record in the text.
  void add(std::string_view text) {
    constexpr std::string_view mark = "rec-";
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string_view::npos;) {
      at += mark.size();
      const char* const end = text.data() + text.size();
      int stream = -1;
      int number = -1;
      const char* const dash = std::from_chars(text.data() + at, end, stream).ptr;
      if (dash != end) std::from_chars(dash + 1, end, number);
      numbers_[stream].push_back(number);
    }
  }

  const std::map<int, std::vector<int>>& by_stream() const { return numbers_; }

 private:
  std::map<int, std::vector<int>> numbers_;
};

// Collects the faults of a run, each as a line of text.
class oracle {
 public:
  // `logged` has the length of every stream.
  explicit oracle(positions logged) : logged_(std::move(logged)) {}

  // No record comes twice, out of its stream's order, or without having been logged.
  void check_order(std::string_view output, const arrivals& received) {
    for (const auto& [stream, numbers] : received.by_stream()) {
      const auto bad = std::adjacent_find(numbers.begin(), numbers.end(), std::greater_equal());
      if (bad != numbers.end())
        fault("{}: in stream {}, record {} follows {}", output, stream, bad[1], bad[0]);
      if (numbers.front() < 0 || !logged_.contains(stream) || numbers.back() >= logged_[stream])
        fault("{}: stream {} has a record that was never logged", output, stream);
    }
  }

  // In each stream of `to`, every record from `from` up to `to` has reached one of `received`, but
  // for at most `counted` records in all.
  void check_complete(std::string_view output, const std::vector<const arrivals*>& received,
                      positions from, const positions& to, std::uint64_t counted) {
    std::uint64_t missing = 0;
    std::string example;
    for (const auto& [stream, end] : to) {
      const std::vector<bool> has = merged(received, stream);
      for (int number = from[stream]; number < end; ++number) {
        if (!has[static_cast<std::size_t>(number)] && missing++ == 0)
          example = fmt::format("rec-{}-{}", stream, number);
      }
    }
    if (missing > counted)
      fault("{}: {} are missing, such as {}, but {} are counted", output, missing, example,
            counted);
  }

  // No record has reached both `one` and any of `others`.
  void check_apart(std::string_view outputs, const arrivals& one,
                   const std::vector<const arrivals*>& others) {
    for (const auto& [stream, length] : logged_) {
      const std::vector<bool> in_one = merged({&one}, stream);
      const std::vector<bool> in_others = merged(others, stream);
      for (std::size_t number = 0; number < in_one.size(); ++number) {
        if (in_one[number] && in_others[number])
          return fault("{}: both have rec-{}-{}", outputs, stream, number);
      }
    }
  }

  const std::string& faults() const { return faults_; }

 private:
  template <class... Args>
  void fault(fmt::format_string<const Args&...> format, const Args&... args) {
    faults_.append(fmt::format(format, args...)).append("\n");
  }

  // For each record of a stream, whether any of the outputs has it.
  std::vector<bool> merged(const std::vector<const arrivals*>& received, int stream) {
    std::vector<bool> has(static_cast<std::size_t>(logged_[stream]));
    for (const arrivals* each : received) {
      const auto found = each->by_stream().find(stream);
      if (found == each->by_stream().end()) continue;
      for (const int number : found->second) {
        if (number >= 0 && number < logged_[stream]) has[static_cast<std::size_t>(number)] = true;
      }
    }
    return has;
  }

  positions logged_;
  std::string faults_;
};

}  // namespace stress
