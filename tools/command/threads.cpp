// sotto threads: shows what each thread is inside, or was when its process ended.
#include <algorithm>
#include <sotto/detail/render/line_steps.hpp>
#include <sotto/detail/render/text.hpp>

#include "records.hpp"
#include "spans.hpp"
#include "table.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;

// A copy of a record, which is rendered only if it is still wanted at the end.
struct copied_record {
  void assign(const entry& record) {
    if (origin.hash() != record.origin->hash()) origin.assign(*record.origin);
    time = record.time;
    items = record.items;
  }

  // Returns the contexts, the message and the fields. Those of a span are left out unless `whole`.
  std::string text(bool whole) const {
    buffer out;
    append_contexts(out, items);
    if (!out.empty()) out.append(": ");
    const std::size_t start = out.size();
    append_message(out, origin.plan(), items);
    drop_final_newline(out, start);
    for_each_field(items, [&](const item& key, const item& value) {
      if (!whole && span_marks::has_key(key.text())) return;
      if (!out.empty()) out.append(' ');
      append_field_part(out, key);
      out.append('=');
      append_field_part(out, value);
    });
    return std::string(out.view());
  }

  prepared_site origin;
  std::int64_t time = 0;
  std::string items;
};

// Reports the threads of which any record passes the filter. All their records count for that.
class thread_list {
 public:
  // With --until, what has happened since does not count.
  explicit thread_list(bool looks_back) : looks_back_(looks_back) {}

  void add(const entry& record, bool passes) {
    thread_facts& thread = threads_[{record.thread->process, record.thread->id}];
    if (!record.thread->name().empty()) thread.name = record.thread->name();
    if (passes && !std::exchange(thread.is_wanted, true)) {
      thread.id.assign(record.thread->id_text, record.thread->id_size);
      is_empty_ = false;
    }
    thread.last.assign(record);
    processes_.add(record);

    const span_marks marks(record);
    const span_matcher::match found = matcher_.read(record, marks);
    if (found.span == no_span) return;
    if (found.has_ended) {
      open_.erase(found.span);
    } else if (looks_back_ || !record.span_has_ended) {
      open_span& span = open_[found.span];
      span.thread = &thread;
      span.id = marks.begun;
      span.parent = marks.parent;
      span.beginning.assign(record);
    }
  }

  bool empty() const noexcept { return is_empty_; }

  // Call this once, after the last record.
  void report(bool as_json) {
    for (const auto& each : open_) each.second.thread->spans.push_back(&each.second);
    for (auto& [id, process] : processes_.by_id) {
      if (process.is_live && !looks_back_) process.end = std::max(process.end, read_at_);
    }
    for (const auto& [key, thread] : threads_) {
      if (thread.is_wanted) as_json ? print_json(key, thread) : print_text(key, thread);
    }
    for (const auto& [id, process] : processes_.by_id) {
      if (process.unkept_spans == 0) continue;
      notice({"the recording of process ", id, " had no room to keep ",
              count_text(process.unkept_spans), " open spans, so some may be missing"});
    }
  }

 private:
  struct open_span;

  struct thread_facts {
    bool is_wanted = false;
    std::string id;  // in full, since one of glog's may be too long for a thread_key
    std::string name;
    copied_record last;
    std::vector<const open_span*> spans;  // in the order in which they began
  };

  struct open_span {
    thread_facts* thread = nullptr;  // on which it began
    std::uint64_t id = 0;
    std::uint64_t parent = 0;
    copied_record beginning;
  };

  // Returns nanoseconds.
  double age_of(thread_key key, const copied_record& record) const {
    return static_cast<double>(static_cast<std::uint64_t>(processes_.by_id.at(key.process).end) -
                               static_cast<std::uint64_t>(record.time));
  }

  void print_json(thread_key key, const thread_facts& thread) {
    const auto describe = [&](json_line line, const copied_record& record, bool whole) {
      buffer time;
      append_time(time, "%FT%T.%fZ", record.time, utc_);
      line.add("time", time.view()).add("age_us", age_of(key, record) / 1000);
      line.add("file", record.origin.file).add("line", record.origin.line);
      std::string text = line.add("text", record.text(whole)).text();
      text.pop_back();
      return text;
    };
    std::string spans;
    for (const open_span* each : thread.spans) {
      json_line ids;
      ids.add("id", static_cast<double>(each->id));
      if (each->parent != 0) ids.add("parent", static_cast<double>(each->parent));
      append_all(spans,
                 {spans.empty() ? "" : ",", describe(std::move(ids), each->beginning, false)});
    }
    json_line line;
    if (key.process != 0) line.add("pid", key.process);
    line.add_json("thread", thread.id).add("thread_name", thread.name);
    line.add_json("spans", concat({"[", spans, "]"}));
    print(line.add_json("last", describe({}, thread.last, true)).text());
  }

  void print_text(thread_key key, const thread_facts& thread) {
    const recording_facts& process = processes_.by_id.at(key.process);
    const auto named = [](std::string_view name) {
      return name.empty() ? std::string() : concat({" (", name, ")"});
    };
    std::string title = concat({"thread ", thread.id, named(thread.name)});
    if (key.process != 0) append_all(title, {" of process ", key.process, named(process.program)});
    buffer heading;
    if (std::exchange(has_printed_, true)) heading.append('\n');
    append_escaped<escaping::one_line>(heading, title);
    heading.append(process.is_live ? ", live\n" : "\n");
    print(heading);

    table lines({{""},
                 {"AGE", table::right},
                 {"STATEMENT", table::cut_to_fit},
                 {"RECORD", table::cut_to_fit}});
    const auto add_row = [&](const char* kind, const copied_record& record, bool whole) {
      lines.add_row({kind, duration_text(age_of(key, record)),
                     concat({base_name(record.origin.file), ":", record.origin.line}),
                     record.text(whole)});
    };
    for (const open_span* each : thread.spans) add_row("  open", each->beginning, false);
    add_row("  last", thread.last, true);
    print(lines.text());
  }

  bool looks_back_;
  std::int64_t read_at_ = wall_time();
  span_matcher matcher_;
  process_list processes_;
  std::map<thread_key, thread_facts> threads_;
  std::map<std::size_t, open_span> open_;  // by the matcher's numbers
  calendar utc_{time_zone::utc};
  bool is_empty_ = true;
  bool has_printed_ = false;
};

int threads(const arguments& given) {
  const bool as_json = wants_json(given);
  thread_list list(given.has("--until"));
  const int status = for_each_record_and_verdict(
      given, [&](const entry& record, bool passes) { list.add(record, passes); });
  list.report(as_json);
  if (list.empty() && status == success) notice({"there are no such records"});
  return status;
}

}  // namespace

verb threads_verb() {
  return {.name = "threads",
          .summary = "Show each thread's open spans and its last record",
          .details =
              "Ages count back from now in a process that is still recording, and otherwise from "
              "the process's last record. A thread is shown if any of its records passes the "
              "filters, and --until shows it as it was then. JSON has the records uncut.",
          .options = {source_operand, report_format_option},
          .takes_filters = true,
          .examples = {{"See where a live process hangs", "sotto threads 4711"},
                       {"See what a killed one was doing", "sotto threads worker.sotto"}},
          .run = threads};
}

}  // namespace sotto_tool
