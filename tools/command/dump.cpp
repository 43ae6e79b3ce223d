// sotto dump: merges its files by time, filters and prints.
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <new>
#include <sotto/detail/output/warning.hpp>
#include <sotto/detail/render/encoder.hpp>
#include <tuple>

#include "commands.hpp"
#include "conditions.hpp"
#include "sources.hpp"
#include "times.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

struct input {
  std::unique_ptr<source> records;
  entry next;
  bool goes_on = true;
};

// Gives `show` one round of each input, merged by time. Each keeps its own order.
template <class Show>
void merge_round(std::vector<input>& inputs, Show show) {
  const auto is_later = [](const input* a, const input* b) {
    return std::tie(a->next.time, a) > std::tie(b->next.time, b);
  };
  std::vector<input*> heap;
  for (input& each : inputs) {
    each.goes_on = each.records->start_round();
    if (each.records->next(each.next)) heap.push_back(&each);
  }
  std::make_heap(heap.begin(), heap.end(), is_later);
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end(), is_later);
    input& first = *heap.back();
    bool has_more = false;
    do {
      show(first.next);
      has_more = first.records->next(first.next);
    } while (has_more && (heap.size() == 1 || is_later(heap.front(), &first)));
    has_more ? std::push_heap(heap.begin(), heap.end(), is_later) : heap.pop_back();
  }
}

// These return false after a message.
bool read_time(const char* option, const std::optional<std::string>& text,
               std::int64_t moment::*end, std::int64_t& time) {
  const auto parsed = text ? parse_moment(*text, wall_time()) : std::nullopt;
  if (parsed) time = *parsed.*end;
  if (parsed || !text) return true;
  warn(concat({option, ": '", *text,
               "' is not a time, such as '2026-12-25 16:09:14', 16:09, or 10m for that long ago"}));
  return false;
}

bool read_filters(const dump_request& request, selection& chosen, conditions& content) {
  if (!read_time("--since", request.since, &moment::first, chosen.since) ||
      !read_time("--until", request.until, &moment::last, chosen.until)) {
    return false;
  }
  if (chosen.since > chosen.until) {
    warn("--since is later than --until");
    return false;
  }
  for (const std::string& text : request.texts) content.require_text(text);
  for (const std::string& condition : request.conditions) {
    if (content.require_field(condition)) continue;
    warn(concat({"--where: '", condition,
                 "' is not a field, one of = != < <= > >=, and a value, as in 'ms>10'"}));
    return false;
  }
  return true;
}

// All the files are open at once.
void allow_many_files() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void print(buffer& text) {
  if (const int error = write_all(standard_output, text.view()).error) {
    warn("cannot write the output: " + error_text(error));
    std::exit(failure);
  }
  text.clear();
}

bool report_errors(const spec& parsed) {
  for (std::size_t i = 0; i < parsed.error_count(); ++i) warn(parsed.error(i));
  return parsed.error_count() != 0;
}

int dump(const dump_request& request) try {
  constexpr std::size_t batch_size = std::size_t{64} << 10;
  constexpr int follow_interval_ms = 10;

  encoder format(request.format);
  const spec filter(request.spec);
  if (!format.error().empty()) warn("--format: " + format.error());
  if (format.is_compact()) {
    warn("--format: dump prints text, so it cannot be compact");
    return bad_usage;
  }
  selection chosen{.wants_site = [&filter](const site& origin) {
    return origin.severity <= filter.rules_for(origin.file, origin.channel).threshold(origin.line);
  }};
  conditions content;
  if (report_errors(filter) || !format.error().empty() || !read_filters(request, chosen, content))
    return bad_usage;
  if (std::count(request.files.begin(), request.files.end(), "-") > 1) {
    warn("standard input can be read only once");
    return bad_usage;
  }

  int status = success;
  const auto report = [&status](const std::string& problem) {
    warn(problem);
    status = failure;
  };
  buffer lines;
  std::vector<input> inputs;
  allow_many_files();
  const auto before_waiting = [&lines] { print(lines); };
  for (auto& each : open_sources(request.files, chosen, request.follow, before_waiting, report))
    inputs.push_back({std::move(each), {}});

  for (std::size_t last = request.last; !inputs.empty(); last = SIZE_MAX) {
    std::deque<std::string> newest;
    merge_round(inputs, [&](const entry& record) {
      if (!content.are_met_by(record)) return;
      format.render(lines, record.resolved());
      if (last != SIZE_MAX) {
        newest.emplace_back(lines.view());
        lines.clear();
        if (newest.size() > last) newest.pop_front();
      } else if (lines.size() >= batch_size) {
        print(lines);
      }
    });
    for (const std::string& line : newest) {
      lines.append(line);
      if (lines.size() >= batch_size) print(lines);
    }
    print(lines);
    for (input& each : inputs) {
      for (std::string problem; !(problem = each.records->take_problem()).empty();) report(problem);
    }
    std::erase_if(inputs, [](const input& each) { return !each.goes_on; });
    if (!inputs.empty()) sleep_ms(follow_interval_ms);
  }
  return status;
} catch (const std::bad_alloc&) {
  warn("there is not enough memory to go on");
  return failure;
}

}  // namespace sotto_tool
