// Defines glog's one state in a process: its output, and the hooks through which it calls the
// program.
#pragma once

#include <atomic>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "../statement_back_end.hpp"
#include "state.hpp"

SOTTO_DETAIL_IGNORE_FALSE_WARNINGS
#include "../../../detail/platform/file_tail.hpp"
#include "../../../detail/platform/signal.hpp"
#include "../../../detail/port/setting_table.hpp"
#include "../../../detail/waiting/deadlines.hpp"
#include "environment.hpp"
#include "failure_writer.hpp"
#include "line_hooks.hpp"
#include "output.hpp"
#include "sinks.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It is never destroyed. Hooks run on the thread that logs, under the lock of glog_sinks and under
// none of the engine's.
class SOTTO_DETAIL_LOCAL glog_back_end final : public glog_output {
 public:
  SOTTO_DETAIL_COLD static glog_back_end& find(const glog_flag_source& flags) noexcept {
    glog_back_end& self = find_or_make<glog_back_end>(channel);
    const host_guard guard;
    if (self.offer_flags(flags)) keep_loaded(&flags);
    return self;
  }

  explicit glog_back_end(standard_streams& streams) : glog_output(streams) {}

  SOTTO_DETAIL_COLD void shut_down() override {
    sinks_.remove_all();
    lines_.set_formatter({});
    lines_.delete_loggers();
    glog_output::shut_down();
  }

  SOTTO_DETAIL_COLD void flush_files() override {
    if (is_in_crash_handler()) return flush();
    lines_.flush_loggers();
    the_controls().flush();
  }

  void add_sink(google::LogSink* target) override { sinks_.add(target); }
  void remove_sink(google::LogSink* target) override { sinks_.remove(target); }

  SOTTO_DETAIL_COLD void set_formatter(const glog_formatter& formatter) override {
    lines_.set_formatter(formatter);
    change([this] { return notice_hooks(); });
  }

  SOTTO_DETAIL_COLD google::base::Logger* logger(int severity) override {
    if (!has_file(severity)) return nullptr;
    google::base::Logger* const given = lines_.logger(severity);
    return given ? given : file_loggers_[severity];
  }

  SOTTO_DETAIL_COLD void set_logger(int severity, google::base::Logger* given) override {
    if (!has_file(severity)) return;
    lines_.set_logger(severity, given);
    change([this] { return notice_hooks(); });
  }

  SOTTO_DETAIL_COLD void set_failure_writer(writer_function function) override {
    writer_.store(function);
    if (!has_writer_output_.exchange(true)) glog_failure_writer::add(writer_);
  }

  void post_with_hooks(draft* record) override {
    if (is_in_crash_handler()) return write_at_once(record);
    if (!is_in_main_spec(record->destination)) return post_draft(record);
    draft_holder holder{record};
    const host_guard guard;
    const site origin = origin_of(*record);
    if (wants_backtrace(origin)) add_backtrace(*record);
    const glog_message message = message_from(origin, message_of(*record));
    const route destination = record->destination;
    const bool is_ours = (destination & channel_owner_bits) != 0;
    const std::optional<std::string> prefix =
        is_ours ? lines_.custom_prefix(message) : std::nullopt;
    holder.record = nullptr;
    prefix ? post_past_owner(record) : post_draft(record);
    if (prefix) post_prefixed(message, *prefix, destination);
    if (is_ours) lines_.write_to_loggers(message, prefix);
    sinks_.send(message);
  }

  SOTTO_DETAIL_COLD void expect_failure(const draft& record) override {
    if (!lines_.has_formatter() || (record.destination & channel_owner_bits) == 0) return;
    const abort_deadline timer(patience_seconds);
    const glog_message message = message_from(origin_of(record), message_of(record));
    const std::optional<std::string> prefix = lines_.custom_prefix(message);
    if (!prefix) return;
    post_prefixed(message, *prefix, record.destination);
    change([this] {
      failure_written_by_ = thread_id();
      flush();
      return false;
    });
  }

  SOTTO_DETAIL_COLD void tell_program(const failure& failed) override {
    const glog_message message = message_from(origin_of(failed.record), failed.message);
    change([&] {
      if (first_failure_.empty()) first_failure_ = lines_.line_of(message, std::nullopt);
      return false;
    });
    if (has_hooks()) {
      const abort_deadline timer(patience_seconds);
      if (lines_.has_loggers() && (failed.record.destination & channel_owner_bits) != 0) {
        lines_.write_to_loggers(message, lines_.custom_prefix(message));
        lines_.flush_loggers();
      }
      sinks_.send(message);
    }
    void (*const instead)() = failure_function.load();
    if (!instead) return;
    // A failure function takes the place of the frames, but not of their title.
    change([this] {
      write_report("Backtrace", {});
      flush();
      return false;
    });
    instead();
    std::abort();
  }

  SOTTO_DETAIL_COLD void reprint_failure() override {
    change([this] {
      if (!first_failure_.empty() && takes_plain_text()) write_to_stderr(first_failure_);
      return false;
    });
  }

  SOTTO_DETAIL_COLD void give_copies(const glog_request& request, const std::string& text,
                                     bool is_on) override {
    const std::string_view line = without_newline(text);
    if (request.text) *request.text = line;
    if (request.lines) request.lines->emplace_back(line);
    if (request.sink && is_on)
      sinks_.send_only_to(*request.sink, {request.severity, request.file, request.line, text});
  }

  void after_fork() noexcept override {
    glog_output::after_fork();
    sinks_.after_fork();
    lines_.after_fork();
  }

  void begin_crash() noexcept override {
    glog_output::begin_crash();
    has_other_hooks_.store(true);
  }

 private:
  // A failure aborts after so long, since a hook may be stalled, on this thread or another.
  static constexpr unsigned patience_seconds = deadline::stall_ms / 1000;

  // GetLogger gives one of these at first. Programs wrap it, and call it from threads of their own.
  class file_logger final : public google::base::Logger {
   public:
    file_logger(glog_back_end& owner, int severity) noexcept : owner_(owner), severity_(severity) {}

    using Logger::Write;
    void Write(bool force_flush, std::time_t, const char* text, std::size_t size) override {
      owner_.change([&] {
        if (size != 0) owner_.write_to_file(severity_, {text, size});
        if (force_flush) owner_.flush();
        return false;
      });
    }

    void Flush() override { Write(true, std::time_t{}, nullptr, 0); }

    google::uint32 LogSize() override {
      std::uint64_t size = 0;
      owner_.change([&] { return size = owner_.file_of(severity_).size(), false; });
      return static_cast<google::uint32>(size);
    }

   private:
    glog_back_end& owner_;
    int severity_;
  };

  static glog_message message_from(const site& origin, std::string_view text) {
    return {glog_severity_of(origin.severity), std::string(origin.file), origin.line,
            std::string(text)};
  }

  // The prefix is for glog's own lines alone, so they get a record of their own.
  static void post_prefixed(const glog_message& message, std::string_view prefix,
                            route destination) {
    draft* const line =
        open_draft({level_of_glog(message.severity), glog_no_prefix, message.file, {}, channel},
                   destination & channel_owner_bits);
    line->add(item_role::operand, prefix);
    line->add(item_role::operand, std::string_view(message.text));
    post_draft(line);
  }

  // Writes the record of a statement inside the crash handler, which holds the delivery lock.
  SOTTO_DETAIL_COLD void write_at_once(draft* record) {
    const draft_holder holder{record};
    if ((record->destination & channel_owner_bits) == 0) return;
    buffer items;
    append_item(items, item_role::operand, std::string_view(message_of(*record)));
    for (bool& each : is_replaced_) each = false;  // a logger's lock or thread may be stuck
    write({{prepared_site(origin_of(*record)), thread_label(process_id(), thread_id(), {}),
            wall_time(), items.view()},
           record->destination,
           false});
    flush();
  }

  bool wants_backtrace(const site& origin) {
    if (origin.line != backtrace_line_.load() || origin.line == 0) return false;
    const std::string place = concat({base_name(origin.file), ":", origin.line});
    bool matches = false;
    change([&] { return matches = trim(setup().texts.log_backtrace_at) == place, false; });
    return matches;
  }

  SOTTO_DETAIL_COLD static void add_backtrace(draft& record) {
    const std::string frames = the_controls().backtrace(__builtin_return_address(0), -1);
    record.add(item_role::operand, std::string_view(concat({" (stacktrace:\n", frames, ")"})));
  }

  SOTTO_DETAIL_COLD void choose_formats() override {
    glog_output::choose_formats();
    const glog_numbers& flags = setup().numbers;
    lines_.style.store({flags.logbuflevel, flags.log_prefix, flags.log_year_in_prefix,
                        takes_plain_text(),
                        is_initialized() && !flags.logtostderr && !flags.logtostdout});
    const std::string_view place = trim(setup().texts.log_backtrace_at);
    backtrace_line_.store(parse_signed(place.substr(place.rfind(':') + 1)).value_or(0));
    notice_hooks();
  }

  // Brings up to date what statements know of the hooks. It moves no threshold, and so returns
  // false.
  bool notice_hooks() noexcept {
    for (int each = 0; each < google::NUM_SEVERITIES; ++each)
      is_replaced_[each] = lines_.logger(each) != nullptr;
    has_other_hooks_.store(lines_.has_formatter() || lines_.has_loggers() ||
                           backtrace_line_.load() != 0 || is_in_crash_handler());
    return false;
  }

  glog_sinks sinks_{sink_count_};
  file_logger own_loggers_[google::NUM_SEVERITIES]{{*this, 0}, {*this, 1}, {*this, 2}, {*this, 3}};
  google::base::Logger* const file_loggers_[google::NUM_SEVERITIES]{
      own_loggers_, own_loggers_ + 1, own_loggers_ + 2, own_loggers_ + 3};
  glog_line_hooks lines_{sinks_, file_loggers_};
  std::atomic<int> backtrace_line_{0};
  std::atomic<writer_function> writer_{nullptr};
  std::atomic<bool> has_writer_output_{false};
  std::string first_failure_;  // under the engine's locks
};

SOTTO_DETAIL_DIALECT_END_BODY glog_state& find_glog() noexcept {
  glog_state& found = glog_back_end::find(flags_of_this_module());
  glog_if_found.store(&found);
  return found;
}

SOTTO_DETAIL_DIALECT_END_BODY void initialize_glog(std::string_view program) {
  the_glog().initialize(flags_of_this_module(), program);
  the_glog().failure_function.store(nullptr);  // glog puts its own in place here
}

SOTTO_DETAIL_DIALECT_END_BODY void handle_signals_for_glog() {
  setting_values given;
  given.crash_handler.set(true);
  given.flush_on_term.set(true);
  the_controls().configure(given);
  the_glog().handles_signals.store(true);
}

SOTTO_DETAIL_DIALECT_END_BODY bool raw_vlog_is_on(std::string_view file, int verbosity) noexcept {
  const glog_state* const state = glog_if_found.load();
  std::optional<int> loudest = state ? state->level_set_for(file) : std::nullopt;
  if (const glog_texts* const texts = started_glog_texts.load(); texts && !loudest)
    loudest = level_in_vmodule(texts->vmodule, module_of(file));
  return verbosity <= loudest.value_or(FLAGS_v);
}

SOTTO_DETAIL_DIALECT_END_BODY std::optional<int> truncate_glog_file(const char* path,
                                                                    std::uint64_t limit,
                                                                    std::uint64_t keep) {
  the_glog().flush_files();
  const host_guard guard;
  return keep_only_tail(path, limit, keep);
}

// A file's first verbose statement also picks up vmodule, which is too long to compare each time.
SOTTO_DETAIL_DIALECT_END_BODY void prepare_glog(bool first_verbose) noexcept {
  auto& state = static_cast<glog_output&>(the_glog());
  if (SOTTO_DETAIL_UNLIKELY(first_verbose || state.flags_differ()))
    state.follow_flags(first_verbose);
}

SOTTO_DETAIL_DIALECT_END_BODY void post_glog(draft_stream& stream) {
  draft* const record = finished_draft(stream);
  if (SOTTO_DETAIL_UNLIKELY(record->destination == 0)) return return_draft(record);
  if (SOTTO_DETAIL_UNLIKELY(the_glog().has_hooks())) return the_glog().post_with_hooks(record);
  post_draft(record);
}

// The sinks hear of it only once the message is out, since one may end the process.
SOTTO_DETAIL_DIALECT_END_BODY fatal_error report_glog_failure(draft_stream& stream,
                                                              const void* caller) {
  const draft_holder failed{finished_draft(stream)};
  the_glog().expect_failure(*failed.record);
  return report_failure(this_producer(), *failed.record, std::nullopt, caller, false,
                        [](const failure& what) { the_glog().tell_program(what); });
}

SOTTO_DETAIL_DIALECT_END_BODY std::string as_one_line(const draft& record) {
  buffer line;
  append_escaped<escaping::one_line>(line, message_of(record));
  return std::string(line.view());
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
SOTTO_DETAIL_RESTORE_WARNINGS
