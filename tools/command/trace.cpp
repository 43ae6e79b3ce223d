// sotto dump --format trace: prints records as the Trace Event JSON that timeline viewers open.
//
// Viewers need the slices of a thread to nest. One that does not fit into its own thread's line
// goes to a further lane, which a viewer takes for another thread.
#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <sotto/detail/render/json_values.hpp>
#include <sotto/detail/render/line_steps.hpp>
#include <sotto/detail/render/structured_fields.hpp>

#include "records.hpp"
#include "spans.hpp"
#include "spilled.hpp"
#include "table.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t none = SIZE_MAX;

// A damaged log may hold any time, and sums of these do not overflow.
std::int64_t bounded(std::int64_t time) {
  return std::clamp<std::int64_t>(time, 0, std::int64_t{1} << 62);
}

// A slice or an instant. It refers to others by their numbers among the timeline's events.
struct event {
  // It is shown if it has members, as a span does once either of its records has passed the filter.
  bool is_shown() const noexcept { return members_size != 0; }

  std::size_t members_start = 0;  // where the timeline's texts have all but its place and its times
  std::size_t members_size = 0;
  thread_key thread;
  std::int64_t start = 0;
  std::int64_t end = 0;
  bool is_span = false;
  bool is_instant = false;
  bool has_record = false;
  bool has_end = false;
  std::size_t parent = none;
  std::size_t finished_before = none;  // the last slice of its thread that it does not hold
  std::size_t lane = none;
};

// Events are printed by their starts, and the longest first.
struct print_order {
  std::int64_t start;
  std::int64_t negated_end;
  std::size_t number;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the 0 that <=> compares with.
  auto operator<=>(const print_order&) const = default;
};

// Texts are stored in pieces of this kind.
using text_piece = std::array<char, 32>;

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
    for (; !open_.empty() && open_.back().end <= time; open_.pop_back())
      earliest_ = open_.back().shown_end + 1;
  }

  // A span must not seem to be inside one that is not its parent, unless that is unknown.
  bool takes(const event& slice, bool is_orphan) const noexcept {
    if (open_.empty()) return true;
    const open_slice& outer = open_.back();
    return slice.end <= outer.end && (outer.number == slice.parent || !outer.is_span ||
                                      !slice.is_span || is_orphan || slice.start == slice.end);
  }

  // Returns the times to show. A viewer adds a start and a length in floating point, and so could
  // put equal times in the wrong order. These keep a nanosecond between them.
  std::pair<std::int64_t, std::int64_t> add(std::size_t number, const event& slice) {
    const std::int64_t limit = open_.empty() ? INT64_MAX : open_.back().shown_end - 1;
    const std::int64_t start = std::max(slice.start, earliest_);
    const std::int64_t end = std::min(std::max(slice.end, start + 1), limit);
    earliest_ = std::min(start, end);
    open_.push_back({number, slice.is_span, slice.end, end});
    return {earliest_, end};
  }

  std::uint64_t id = 0;  // of the thread for which it stands

 private:
  struct open_slice {
    std::size_t number;
    bool is_span;
    std::int64_t end;
    std::int64_t shown_end;
  };

  std::vector<open_slice> open_;
  std::int64_t earliest_ = INT64_MIN;  // at which the next may be shown to start
};

// Keeps every event until the last record, since a slice's lane depends on the later ones.
class timeline {
 public:
  void add(const entry& record, bool passes) {
    processes_.add(record);
    const span_marks marks(record);
    const span_matcher::match found = matcher_.read(record, marks);
    if (found.span == no_span && !passes) return;
    while (spans_.size() < matcher_.count()) spans_.add(events_.add({}));
    if (marks.begun != 0 && found.has_ended) return;

    const std::size_t number = found.span == no_span ? events_.add({}) : spans_.get(found.span);
    event made = events_.get(number);
    if (found.parent != no_span) made.parent = spans_.get(found.parent);
    made.is_span = found.span != no_span;
    const std::int64_t time = bounded(record.time);
    const thread_key key{record.thread->process, record.thread->id};
    thread_facts& thread = threads_[key];
    if (!record.thread->name().empty()) thread.name = record.thread->name();
    const bool has_beginning = std::exchange(made.has_record, true);
    if (!has_beginning) {
      made.thread = key;
      made.start = time;
    }
    made.has_end = marks.begun == 0 && marks.microseconds;
    made.is_instant = marks.begun != 0 ? record.span_has_ended : !made.has_end;
    const char* const mark = marks.begun == 0 ? "" : made.is_instant ? "end_lost" : "unended";
    if (passes || made.is_shown()) store_members(made, members_of(record, made.is_span, mark));

    if (made.has_end && made.is_shown()) {
      // The records' own times keep the order of a thread, unless the wall clock has jumped.
      const std::int64_t length = std::llround(*marks.microseconds * 1000);
      made.end = time;
      if (!has_beginning || time < made.start || std::abs(time - made.start - length) > ns_per_ms)
        made.start = time - length;
      if (made.thread == key) {
        fit_to_finished(made, std::exchange(thread.last_finished, number), !has_beginning);
      }
    }
    events_.set(number, made);
  }

  // Call this once, after the last record.
  void print_all() {
    spilled_array<print_order> order;
    for (std::size_t number = 0; number < events_.size(); ++number) {
      const event each = events_.get(number);
      if (!each.is_shown()) continue;
      threads_[each.thread].is_shown = true;
      origin_ = order.size() == 0 ? each.start : std::min(origin_, each.start);
      order.add({each.start, -end_of(each), number});
    }

    out_.append(R"({"traceEvents":[)");
    name_processes();
    for (const auto& each : threads_)
      next_lane_id_ = std::max(next_lane_id_, std::uint64_t{each.first.id} + 1);
    for (auto& [key, thread] : threads_) {
      if (thread.is_shown) add_lane(key, thread);
    }
    for_each_in_order(order, [this](const print_order& next) { print_event(next.number); });
    out_.append("\n],\"otherData\":{\"start\":\"");
    calendar utc(time_zone::utc);
    append_time(out_, "%FT%T.%fZ", origin_, utc);
    out_.append("\"}}\n");
    print(out_);
  }

 private:
  struct thread_facts {
    std::string name;
    bool is_shown = false;
    std::size_t last_finished = none;  // of its slices
    std::vector<lane> lanes;
  };

  void store_members(event& owner, std::string_view members) {
    owner.members_start = texts_.size();
    owner.members_size = members.size();
    for (text_piece piece{}; !members.empty(); texts_.add(piece))
      members.remove_prefix(members.copy(piece.data(), piece.size()));
  }

  void print_members(const event& owner) {
    for (std::size_t done = 0; done < owner.members_size; done += sizeof(text_piece)) {
      const text_piece piece = texts_.get(owner.members_start + done / sizeof piece);
      out_.append(
          std::string_view(piece.data(), piece.size()).substr(0, owner.members_size - done));
    }
  }

  std::int64_t end_of(const event& each) const {
    return each.has_end      ? each.end
           : each.is_instant ? each.start
                             : bounded(processes_.by_id.at(each.thread.process).end);
  }

  // A start that was worked out from `us` is a little off. If that makes the slice cross the edge
  // of another by a few microseconds, it is moved to that edge. `last` is the slice of its thread
  // that finished before it.
  void fit_to_finished(event& slice, std::size_t last, bool is_estimate) {
    constexpr std::int64_t error = 20'000;
    for (event earlier; last != none && (earlier = events_.get(last)).end > slice.start;
         last = earlier.finished_before) {
      const std::int64_t to_start = slice.start - earlier.start;
      const std::int64_t to_end = earlier.end - slice.start;
      if (to_start <= 0) continue;
      if (!is_estimate || std::min(to_start, to_end) > error) break;
      if (to_end < to_start) {
        slice.start = std::min(earlier.end, slice.end);
        break;
      }
      slice.start = earlier.start;
    }
    slice.finished_before = last;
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
    std::set<std::uint32_t> shown;
    for (const auto& [key, thread] : threads_) {
      if (thread.is_shown) shown.insert(key.process);
    }
    for (const std::uint32_t id : shown) {
      std::string name = processes_.by_id.at(id).program;
      if (name.empty() && threads_.contains({id, id})) name = threads_[{id, id}].name;
      if (!name.empty()) add_name("process_name", id, id, name);
    }
  }

  void add_lane(thread_key key, thread_facts& thread) {
    std::string name = thread.name.empty() ? concat({"thread ", key.id}) : thread.name;
    if (!thread.lanes.empty()) append_all(name, {", lane ", thread.lanes.size() + 1});
    const std::uint64_t id = thread.lanes.empty() ? key.id : next_lane_id_++;
    thread.lanes.emplace_back().id = id;
    add_name("thread_name", key.process, id, name);
  }

  // A slice goes under its parent if it can, and otherwise into the first lane that takes it.
  lane& choose_lane(event& slice) {
    thread_facts& thread = threads_[slice.thread];
    const event parent = slice.parent == none ? event() : events_.get(slice.parent);
    const bool is_orphan = slice.parent != none && !parent.is_shown();
    const auto try_lane = [&](std::size_t index) {
      slice.lane = index;
      thread.lanes[index].move_to(slice.start);
      return thread.lanes[index].takes(slice, is_orphan);
    };
    if (parent.lane == none || parent.thread != slice.thread || !try_lane(parent.lane)) {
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

  void print_event(std::size_t number) {
    event each = events_.get(number);
    each.end = end_of(each);
    if (each.is_instant) {
      begin_event("i", each.thread.process, each.thread.id);
      add_microseconds("ts", each.start - origin_);
      out_.append(R"("s":"t",)");
    } else {
      lane& chosen = choose_lane(each);
      const auto [start, end] = chosen.add(number, each);
      events_.set(number, each);
      begin_event("X", each.thread.process, chosen.id);
      add_microseconds("ts", std::max(start, origin_) - origin_);
      add_microseconds("dur", end - start);
    }
    print_members(each);
    out_.append('}');
  }

  span_matcher matcher_;
  spilled_array<event> events_;
  spilled_array<std::size_t> spans_;  // their events, by the matcher's numbers
  spilled_array<text_piece> texts_;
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
  const int status = for_each_record_and_verdict(
      given, [&](const entry& record, bool passes) { events.add(record, passes); });
  events.print_all();
  return status;
}

}  // namespace sotto_tool
