// Pairs the two records of each span, for the verbs that read spans.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "source.hpp"
#include "verb.hpp"

namespace sotto_tool {

inline constexpr std::size_t no_span = SIZE_MAX;

struct thread_key {
  std::uint32_t process = 0;
  std::uint32_t id = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 that <=> compares with.
  auto operator<=>(const thread_key&) const = default;
};

// What the fields of one record say of a span. An id is 0 if the record has none.
struct span_marks {
  explicit span_marks(const entry& record);

  // Whether the key is one of these four.
  static bool has_key(std::string_view key) noexcept;

  std::uint64_t begun = 0;
  std::uint64_t ended = 0;
  std::uint64_t parent = 0;
  std::optional<double> microseconds;  // any record may have this
};

// Numbers the spans from 0, in the order in which it hears of them. Either record of a span may be
// missing, and so may both of its parent's, which gets a number all the same.
//
// Ids repeat when a log has several runs, or is in text and so names no process. It then prefers
// the newest span of the same thread. Its memory follows the number of spans that have no end.
class span_matcher {
 public:
  struct match {
    std::size_t span = no_span;    // no_span if the record is no part of one
    std::size_t parent = no_span;  // given only with the first record of a span
    bool has_ended = false;        // its end is this record, or came before it
  };

  match read(const entry& record, const span_marks& marks);
  std::size_t count() const noexcept { return count_; }

 private:
  struct known_span {
    std::size_t number;
    std::int64_t time;  // at which it was first heard of
    std::uint32_t thread;
    int line = 0;
    bool has_beginning = false;
    bool has_end = false;
  };
  using span_map = std::multimap<std::pair<std::uint32_t, std::uint64_t>, known_span>;

  template <class Accept>
  span_map::iterator find_or_add(const entry& record, std::uint64_t id, Accept accept);

  span_map known_;                        // by process and id
  std::deque<span_map::iterator> ended_;  // the newest, which a child may outlive
  std::size_t count_ = 0;
};

// Collects what the records say of each process.
struct process_list {
  struct process_facts : recording_facts {
    std::int64_t end = INT64_MIN;  // the time of its last record
  };

  void add(const entry& record) {
    process_facts& process = by_id[record.thread->process];
    process.end = std::max(process.end, record.time);
    if (record.recording) static_cast<recording_facts&>(process) = *record.recording;
  }

  std::map<std::uint32_t, process_facts> by_id;
};

// Returns the message, without the contexts and fields.
std::string message_of(const entry& record);

// Does the work of `sotto dump --format trace`, and returns the exit status.
int dump_trace(const arguments& given);

}  // namespace sotto_tool
