// Gives a verb the records of its sources, whatever their formats: merged by time, and filtered.
//
//   const int status = for_each_record(given, [&](const entry& record) { ... });
#pragma once

#include <functional>
#include <vector>

#include "filter.hpp"
#include "sources.hpp"

namespace sotto_tool {

// It reads in rounds. Without `follow` there is only one, which has every record. Problems go to
// standard error as they are found. Any call may throw usage_error, for a filter on something that
// a source's format does not hold.
class record_stream {
 public:
  // Opens what source_operand names. `before_waiting` is called when a pipe has nothing to give.
  record_stream(const arguments& given, filter& chosen, bool follow = false,
                const std::function<void()>& before_waiting = {});

  // Gives `use` each record of one round, which lasts only for that call. Calls `finish` before it
  // reports the round's problems. Returns whether more may come, in which case the caller pauses
  // briefly and calls this again.
  template <class Use>
  bool read_round(
      Use use, const std::function<void()>& finish = [] {}) {
    start_round();
    while (input* const first = take_earliest()) {
      bool has_more = false;
      do {
        if (filter_.passes(first->next)) use(static_cast<const entry&>(first->next));
        has_more = first->records->next(first->next);
      } while (has_more && (heap_.empty() || is_later(heap_.front(), first)));
      if (has_more) put_back(first);
    }
    finish();
    return end_round();
  }

  // Returns the exit status so far.
  int status() const noexcept { return status_; }

 private:
  struct input {
    std::unique_ptr<source> records;
    entry next{};
    bool goes_on = true;
  };

  // Of two records with one time, that of the source which was named first comes first.
  static bool is_later(const input* a, const input* b) noexcept {
    return a->next.time != b->next.time ? a->next.time > b->next.time : a > b;
  }

  void report(const std::string& problem);
  void start_round();
  input* take_earliest();
  void put_back(input* each);
  bool end_round();

  filter& filter_;
  line_counts counts_;
  std::vector<input> inputs_;
  std::vector<input*> heap_;  // of the inputs that have a record
  bool is_first_round_ = true;
  int status_ = success;
};

// Reads source_operand and filter_options, and gives `use` each record. Returns the exit status.
template <class Use>
int for_each_record(const arguments& given, Use use) {
  filter chosen(given);
  record_stream records(given, chosen);
  records.read_round(use);
  return records.status();
}

}  // namespace sotto_tool
