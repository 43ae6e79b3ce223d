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
                const std::function<void()>& before_waiting = {})
      : record_stream(given, chosen, chosen.chosen(), follow, before_waiting) {}
  // The readers apply `wanted`, in place of their part of the filter.
  record_stream(const arguments& given, filter& chosen, selection wanted, bool follow,
                const std::function<void()>& before_waiting);

  // Gives `use` each record of one round, which lasts only for that call. Calls `finish` before it
  // reports the round's problems. Returns whether more may come, in which case the caller pauses
  // briefly and calls this again.
  template <class Use>
  bool read_round(
      Use use, const std::function<void()>& finish = [] {}) {
    const auto use_if_passes = [&](const entry& record) {
      if (filter_.passes(record)) use(record);
    };
    return read_unfiltered_round(use_if_passes, finish);
  }

  // The same, for every record that the readers give.
  template <class Use>
  bool read_unfiltered_round(Use use, const std::function<void()>& finish) {
    start_round();
    while (input* const first = take_earliest()) {
      bool has_more = false;
      do {
        use(static_cast<const entry&>(first->next));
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

// The same, for a verb that relates records to each other, and would go wrong if some were hidden
// from it. `use` gets every record up to --until, and whether that passes the filter.
template <class Use>
int for_each_record_and_verdict(const arguments& given, Use use) {
  filter chosen(given);
  const selection& usual = chosen.chosen();
  record_stream records(given, chosen, {.until = usual.until, .check_format = usual.check_format},
                        false, {});
  records.read_unfiltered_round(
      [&](const entry& record) { use(record, chosen.passes_whole(record)); }, [] {});
  return records.status();
}

}  // namespace sotto_tool
