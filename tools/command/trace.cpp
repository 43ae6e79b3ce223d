// sotto dump --format trace: prints records as the Trace Event JSON that timeline viewers open.
//
// Viewers need the slices of a thread to nest. One that does not fit into its own thread's line
// goes to a further lane, which a viewer takes for another thread.
#include <algorithm>
#include <cmath>
#include <sotto/detail/render/json_values.hpp>
#include <sotto/detail/render/line_steps.hpp>
#include <sotto/detail/render/structured_fields.hpp>

#include "records.hpp"
#include "spans.hpp"
#include "table.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

using thread_key = std::pair<std::uint32_t, std::uint32_t>;  // a process and a thread

// A damaged log may hold any time, and sums of these do not overflow.
std::int64_t bounded(std::int64_t time) {
  return std::clamp<std::int64_t>(time, 0, std::int64_t{1} << 62);
}

// A slice or an instant.
struct event {
  std::string members;  // all but its place and its times; empty for a parent with no record
  thread_key thread;
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool is_span = false;
  bool is_instant = false;
  bool has_end = false;
  const event* parent = nullptr;
  std::size_t lane = SIZE_MAX;
};

// Returns an event's name, category, place in the source and arguments. The fields that make a
// record part of a span are left out of a slice, so that viewers can tell which slices are alike.
std::string members_of(const entry& record, bool is_span, std::string_view mark = {}) {
  constexpr std::size_t longest_name = 1024;
  buffer items;
  buffer out;
  const auto add_argument = [&items](std::string_view key, auto value) {
    append_item(items, item_role::key, key);
    append_item(items, item_role::value, value);
  };
  const std::string message = message_of(record);
  if (message.size() > longest_name) add_argument("message", std::string_view(message));
  append_contexts(out, record.items);
  if (!out.empty()) add_argument("context", out.view());
  items.append(record.items);
  if (!mark.empty()) add_argument(mark, true);

  out.truncate(0);
  json_values values(out, value_syntax::json);
  for (const auto& [key, value] : distinct_fields(items.view())) {
    if (is_span && span_marks::has_key(key.text())) continue;
    if (!out.empty()) out.append(',');
    values.append_string(key, 0);
    values.end_member(value, 0);
  }
  const prepared_site& origin = *record.origin;
  json_line line;
  line.add("name", cut_to(message, longest_name));
  line.add("cat", concat({usual_level_names.of(origin.severity), origin.channel.empty() ? "" : ",",
                          origin.channel}));
  line.add("loc", concat({origin.file, ":", origin.line}));
  if (!out.empty()) line.add_json("args", concat({"{", out.view(), "}"}));
  const std::string object = line.text();
  return object.substr(1, object.size() - 3);
}

// The slices of one lane that are open at some moment, outermost first.
class lane {
 public:
  void move_to(std::int64_t time) {
    for (; !open_.empty() && open_.back().slice->end <= time; open_.pop_back())
      earliest_ = open_.back().shown_end + 1;
  }

  // A span must not seem to be inside one that is not its parent, unless that is unknown.
  bool takes(const event& slice) const noexcept {
    if (open_.empty()) return true;
    const event& outer = *open_.back().slice;
    const bool is_orphan = slice.parent && slice.parent->members.empty();
    return slice.end <= outer.end && (&outer == slice.parent || !outer.is_span || !slice.is_span ||
                                      is_orphan || slice.start == slice.end);
  }

  // Returns the times to show. A viewer adds a start and a length in floating point, and so could
  // put equal times in the wrong order. These keep a nanosecond between them.
  std::pair<std::int64_t, std::int64_t> add(const event& slice) {
    const std::int64_t limit = open_.empty() ? INT64_MAX : open_.back().shown_end - 1;
    const std::int64_t start = std::max(slice.start, earliest_);
    const std::int64_t end = std::min(std::max(slice.end, start + 1), limit);
    earliest_ = std::min(start, end);
    open_.push_back({&slice, end});
    return {earliest_, end};
  }

  std::uint64_t id = 0;  // of the thread for which it stands

 private:
  struct open_slice {
    const event* slice;
    std::int64_t shown_end;
  };

  std::vector<open_slice> open_;
  std::int64_t earliest_ = INT64_MIN;  // at which the next may be shown to start
};

// Keeps every event until the last record, since a slice's lane depends on the later ones.
class timeline {
 public:
  void add(const entry& record) {
    const std::int64_t time = bounded(record.time);
    const thread_key key(record.thread->process, record.thread->id);
    thread_facts& thread = threads_[key];
    if (!record.thread->name().empty()) thread.name = record.thread->name();
    processes_.add(record);

    const span_marks marks(record);
    const span_matcher::match found = matcher_.read(record, marks);
    while (spans_.size() < matcher_.count()) spans_.push_back(&events_.emplace_back());
    event& made = found.span == no_span ? events_.emplace_back() : *spans_[found.span];
    if (found.parent != no_span) made.parent = spans_[found.parent];
    made.is_span = found.span != no_span;
    if (marks.begun != 0 && found.has_ended) return;

    const bool has_beginning = !made.members.empty();
    if (!has_beginning) {
      made.thread = key;
      made.start = time;
    }
    made.has_end = marks.begun == 0 && marks.microseconds;
    made.is_instant = marks.begun != 0 ? record.span_has_ended : !made.has_end;
    const char* const mark = marks.begun == 0 ? "" : made.is_instant ? "end_lost" : "unended";
    made.members = members_of(record, made.is_span, mark);
    if (!made.has_end) return;

    // The records' own times keep the order of a thread, unless the wall clock has jumped.
    const std::int64_t length = std::llround(*marks.microseconds * 1000);
    made.end = time;
    if (!has_beginning || time < made.start || std::abs(time - made.start - length) > ns_per_ms)
      made.start = time - length;
    if (made.thread == key) note_finished(thread, made, !has_beginning);
  }

  // Call this once, after the last record.
  void print_all() {
    std::vector<event*> sorted;
    for (event& each : events_) {
      if (each.members.empty()) continue;
      if (!each.has_end)
        each.end = each.is_instant ? each.start : bounded(processes_.by_id[each.thread.first].end);
      origin_ = sorted.empty() ? each.start : std::min(origin_, each.start);
      sorted.push_back(&each);
    }
    std::stable_sort(sorted.begin(), sorted.end(), [](const event* a, const event* b) {
      return std::tie(a->start, b->end) < std::tie(b->start, a->end);
    });

    out_.append(R"({"traceEvents":[)");
    name_processes();
    for (const auto& each : threads_)
      next_lane_id_ = std::max(next_lane_id_, std::uint64_t{each.first.second} + 1);
    for (auto& [key, thread] : threads_) add_lane(key, thread);
    for (event* each : sorted) print_event(*each);
    out_.append("\n],\"otherData\":{\"start\":\"");
    calendar utc(time_zone::utc);
    append_time(out_, "%FT%T.%fZ", origin_, utc);
    out_.append("\"}}\n");
    print(out_);
  }

 private:
  struct thread_facts {
    std::string name;
    std::vector<const event*> finished;  // the slices that no later one holds
    std::vector<lane> lanes;
  };

  // A start that was worked out from `us` is a little off. If that makes the slice cross the edge
  // of another by a few microseconds, it is moved to that edge.
  static void note_finished(thread_facts& thread, event& slice, bool is_estimate) {
    constexpr std::int64_t error = 20'000;
    for (auto& earlier = thread.finished; !earlier.empty() && earlier.back()->end > slice.start;
         earlier.pop_back()) {
      const std::int64_t to_start = slice.start - earlier.back()->start;
      const std::int64_t to_end = earlier.back()->end - slice.start;
      if (to_start <= 0) continue;
      if (!is_estimate || std::min(to_start, to_end) > error) break;
      if (to_end < to_start) {
        slice.start = std::min(earlier.back()->end, slice.end);
        break;
      }
      slice.start = earlier.back()->start;
    }
    thread.finished.push_back(&slice);
  }

  void begin_event(std::string_view phase, std::uint32_t process, std::uint64_t thread) {
    if (out_.size() >= std::size_t{64} << 10) print(out_);
    out_.append(concat({std::exchange(separator_, ",\n"), R"({"ph":")", phase, R"(","pid":)",
                        process, R"(,"tid":)", thread, ","}));
  }

  void add_name(std::string_view kind, std::uint32_t process, std::uint64_t thread,
                std::string_view name) {
    begin_event("M", process, thread);
    out_.append(concat({R"("name":")", kind, R"(","args":{"name":")"}));
    append_escaped<escaping::json>(out_, name);
    out_.append("\"}}");
  }

  // A recording has the program's name. Otherwise its first thread has that name too.
  void name_processes() {
    for (const auto& [id, process] : processes_.by_id) {
      std::string name = process.program;
      if (name.empty() && threads_.contains({id, id})) name = threads_[{id, id}].name;
      if (!name.empty()) add_name("process_name", id, id, name);
    }
  }

  void add_lane(thread_key key, thread_facts& thread) {
    std::string name = thread.name.empty() ? concat({"thread ", key.second}) : thread.name;
    if (!thread.lanes.empty()) append_all(name, {", lane ", thread.lanes.size() + 1});
    const std::uint64_t id = thread.lanes.empty() ? key.second : next_lane_id_++;
    thread.lanes.emplace_back().id = id;
    add_name("thread_name", key.first, id, name);
  }

  // A slice goes under its parent if it can, and otherwise into the first lane that takes it.
  lane& choose_lane(event& slice) {
    thread_facts& thread = threads_[slice.thread];
    const auto try_lane = [&](std::size_t index) {
      slice.lane = index;
      thread.lanes[index].move_to(slice.start);
      return thread.lanes[index].takes(slice);
    };
    const event* const parent = slice.parent;
    if (!parent || parent->lane == SIZE_MAX || parent->thread != slice.thread ||
        !try_lane(parent->lane)) {
      for (std::size_t index = 0; !try_lane(index);) {
        if (++index == thread.lanes.size()) add_lane(slice.thread, thread);
      }
    }
    return thread.lanes[slice.lane];
  }

  // Times count from the first event, since a double could not hold nanoseconds since 1970.
  void add_microseconds(std::string_view key, std::int64_t nanoseconds) {
    const std::string fraction = concat({nanoseconds % 1000 + 1000});
    out_.append(concat({"\"", key, "\":", nanoseconds / 1000, ".", fraction.substr(1), ","}));
  }

  void print_event(event& each) {
    if (each.is_instant) {
      begin_event("i", each.thread.first, each.thread.second);
      add_microseconds("ts", each.start - origin_);
      out_.append(R"("s":"t",)");
    } else {
      lane& chosen = choose_lane(each);
      const auto [start, end] = chosen.add(each);
      begin_event("X", each.thread.first, chosen.id);
      add_microseconds("ts", std::max(start, origin_) - origin_);
      add_microseconds("dur", end - start);
    }
    out_.append(each.members);
    out_.append('}');
  }

  span_matcher matcher_;
  std::deque<event> events_;
  std::vector<event*> spans_;  // by the matcher's numbers
  std::map<thread_key, thread_facts> threads_;
  process_list processes_;
  std::int64_t origin_ = 0;
  std::uint64_t next_lane_id_ = 0;
  buffer out_;
  const char* separator_ = "\n";
};

}  // namespace

int dump_trace(const arguments& given) {
  for (const char* other : {"--follow", "--last", "--raw"}) {
    if (given.has(other)) throw usage_error(concat({"--format trace takes no ", other}));
  }
  timeline events;
  const int status = for_each_record(given, [&](const entry& record) { events.add(record); });
  events.print_all();
  return status;
}

}  // namespace sotto_tool
