#include "records.hpp"

#include <algorithm>

#include "table.hpp"

namespace sotto_tool {

record_stream::record_stream(const arguments& given, filter& chosen, selection wanted, bool follow,
                             const std::function<void()>& before_waiting)
    : filter_(chosen) {
  wanted.counts = &counts_;
  const std::vector<std::string> names = given.values("SOURCE");
  if (std::count(names.begin(), names.end(), "-") > 1)
    throw usage_error("standard input can be read only once");
  for (auto& each : open_sources(names, wanted, follow, before_waiting,
                                 [this](const std::string& problem) { report(problem); })) {
    inputs_.push_back({std::move(each)});
  }
}

void record_stream::report(const std::string& problem) {
  notice({problem});
  status_ = failure;
}

void record_stream::start_round() {
  for (input& each : inputs_) {
    each.goes_on = each.records->start_round();
    if (each.records->next(each.next)) put_back(&each);
  }
}

record_stream::input* record_stream::take_earliest() {
  if (heap_.empty()) return nullptr;
  std::pop_heap(heap_.begin(), heap_.end(), is_later);
  input* const first = heap_.back();
  heap_.pop_back();
  return first;
}

void record_stream::put_back(input* each) {
  heap_.push_back(each);
  std::push_heap(heap_.begin(), heap_.end(), is_later);
}

bool record_stream::end_round() {
  end_progress();
  for (input& each : inputs_) {
    for (std::string problem; !(problem = each.records->take_problem()).empty();) report(problem);
  }
  std::erase_if(inputs_, [](const input& each) { return !each.goes_on; });
  // A followed log is summed up once, when what it held at first has been read.
  if (std::exchange(is_first_round_, false)) {
    if (const std::uint64_t count = counts_.not_records) {
      notice({"skipped ", count_text(count),
              count == 1 ? " line that is not a record" : " lines that are not records"});
    }
    if (counts_.unended != 0) notice({"a log ends inside a line, so its last record may be cut"});
    const int filter_status = filter_.report();
    if (inputs_.empty()) status_ = std::max(status_, filter_status);
  }
  return !inputs_.empty();
}

}  // namespace sotto_tool
