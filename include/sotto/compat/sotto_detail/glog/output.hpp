// Applies glog's flags and functions to its thresholds, its files and the console.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "../dialect_output.hpp"
#include "files.hpp"
#include "flag_source.hpp"
#include "modules.hpp"
#include "state.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It never calls the program: glog_back_end derives from it, and adds all that does. Its public
// functions are thread-safe, since they work inside change(), which holds the engine's locks.
class SOTTO_DETAIL_LOCAL glog_output : public dialect_output, public glog_state {
 public:
  SOTTO_DETAIL_INLINE bool flags_differ() const noexcept {
    const glog_flag_source* const source = source_.load(std::memory_order_relaxed);
    return SOTTO_DETAIL_LIKELY(source == &own_glog_flags) ? own_flags_differ(seen_)
                                                          : source->differ(seen_);
  }

  SOTTO_DETAIL_COLD void follow_flags(bool may_be_off) noexcept override {
    change([&] {
      awaits_record_ = awaits_record_ && may_be_off;
      return copy_flags();
    });
  }

  SOTTO_DETAIL_COLD void initialize(const glog_flag_source& flags,
                                    std::string_view program) override {
    const host_guard guard;
    keep_loaded(&flags);
    change([&] {
      setup_.program = base_name(program);
      initialized_.store(true, std::memory_order_relaxed);
      awaits_record_ = true;
      take_flags_from(flags);
      return true;
    });
  }

  SOTTO_DETAIL_COLD void shut_down() override {
    change([this] {
      initialized_.store(false, std::memory_order_relaxed);
      choose_formats();
      for (glog_file& each : files_) {
        each.close(format_);
        each.forget_names();
      }
      return false;
    });
  }

  SOTTO_DETAIL_COLD void rename_file(int severity, name_part part, const char* text) override {
    if (!has_file(severity)) return;
    if (!text) text = "";
    change([&] {
      files_[severity].close(format_);
      if (part == name_part::stem) files_[severity].set_stem(text);
      if (part == name_part::link) files_[severity].set_link_name(text);
      if (part == name_part::extension) setup_.extension = text;
      return false;
    });
  }

  SOTTO_DETAIL_COLD void set_fingerprint(std::string_view text) override {
    change([&] {
      setup_.fingerprint = text;
      return false;
    });
  }

  SOTTO_DETAIL_COLD int set_module_level(std::string_view pattern, int verbosity) override {
    int before = 0;
    change([&] {
      copy_flags();
      before = modules_.level_of_module(pattern).value_or(setup_.numbers.v);
      modules_.set(pattern, verbosity);
      return true;
    });
    return before;
  }

  std::optional<int> level_set_for(std::string_view file) const noexcept override {
    return modules_.level_from_calls(module_of(file));
  }

  SOTTO_DETAIL_COLD void clean_files_after(std::int64_t seconds) override {
    change([&] {
      setup_.oldest_age = seconds;
      for (glog_file& each : files_) each.clean_soon();
      return copy_flags();
    });
  }

  SOTTO_DETAIL_COLD const std::vector<std::string>& folders() override {
    const std::vector<std::string>* answer = nullptr;
    change([&] {
      std::vector<std::string> now{glog_folder(setup_.texts.log_dir)};
      if (setup_.texts.log_dir.empty()) now.emplace_back("./");
      const auto known = std::find(folders_.begin(), folders_.end(), now);
      answer = known != folders_.end() ? &*known : &folders_.emplace_back(std::move(now));
      return false;
    });
    return *answer;
  }

  SOTTO_DETAIL_COLD std::int64_t count(int severity) override {
    std::int64_t found = 0;
    change([&] {
      if (severity >= 0 && severity < google::NUM_SEVERITIES) found = counts_[severity];
      return false;
    });
    return found;
  }

  level threshold(std::string_view file) const override {
    const glog_numbers& flags = setup_.numbers;
    if (!source_.load(std::memory_order_relaxed)) return level::info;
    if (flags.minloglevel > 0) return level_of_glog(flags.minloglevel);
    return threshold_for(modules_.level_of_file(file).value_or(flags.v));
  }

  const int* variable_for(std::string_view file) const noexcept override {
    const glog_flag_source* const source = source_.load(std::memory_order_relaxed);
    if (!source) return nullptr;
    if (!modules_.level_of_file(file)) return source->verbosity;
    // Behind minloglevel the gate stays open, so that a VLOG sees that flag lowered.
    return setup_.numbers.minloglevel > 0 ? number_of(level::all) : nullptr;
  }

  void write(const routed_record& record) override {
    const glog_numbers& flags = setup_.numbers;
    const int severity = glog_severity_of(record.origin.severity);
    if (SOTTO_DETAIL_UNLIKELY(severity == google::GLOG_FATAL) &&
        record.origin.line != glog_no_prefix && record.thread.id == failure_written_by_) {
      failure_written_by_ = 0;
      return;
    }
    ++counts_[severity];
    encoder& format = record.origin.line == glog_no_prefix ? bare_format_ : format_;
    if (!is_initialized() && takes_plain_text() && has_console() &&
        !std::exchange(has_told_of_init_, true)) {
      use_console(streams_.error)
          .write_text("WARNING: Logging before InitGoogleLogging() is written to STDERR\n");
    }

    bool is_shown = !is_initialized() || flags.logtostderr || flags.logtostdout;
    if (!is_shown) {
      is_shown = flags.alsologtostderr || severity >= flags.stderrthreshold;
      std::size_t size = 0;
      for (int each = severity; each >= 0; --each) {
        if (is_replaced_[each]) continue;
        if (!files_[each].write(record, format, setup_, streams_.waiting, size)) is_shown = true;
      }
      waiting_ += size;
    }
    if (is_shown && has_console()) print_on_console(record, format, severity);

    wants_flush_ = is_shown || severity > flags.logbuflevel || record.time >= next_flush_ ||
                   waiting_ >= buffer_size;
    if (!wants_flush_) return;
    waiting_ = 0;
    next_flush_ = record.time + flags.logbufsecs * ns_per_second;
  }

  bool wants_flush() const noexcept override { return wants_flush_; }

  void flush() override {
    for (glog_file& each : files_) each.with_log([](log_file& log) { log.flush(); });
    console_->flush();
  }

  void finish() override {
    for (glog_file& each : files_) each.with_log([this](log_file& log) { log.finish(format_); });
    console_->finish(format_);
  }

  void after_fork() noexcept override {
    for (glog_file& each : files_) each.with_log([](log_file& log) { log.after_fork(); });
  }

  void begin_crash() noexcept override {
    for (glog_file& each : files_) each.with_log([](log_file& log) { log.begin_crash(); });
    format_.freeze_zone();
    bare_format_.freeze_zone();
    crashed_thread_.store(thread_id());
  }

  SOTTO_DETAIL_COLD bool write_report(std::string_view title, std::string_view text) override {
    if (!takes_plain_text() || !has_console()) return false;
    std::string report(title.starts_with("Backtrace") ? "*** Check failure stack trace: ***\n"
                                                      : title);
    bool at_line_start = true;
    for (const char c : text) {
      report.append(std::exchange(at_line_start, c == '\n') ? "    " : "") += c;
    }
    use_console(streams_.error).write_text(report);
    return true;
  }

 protected:
  explicit glog_output(standard_streams& streams) : dialect_output(streams) {
    streams.output.reserve_batch();
  }

  // Follows these flags unless another module's came first. Returns whether it does.
  SOTTO_DETAIL_COLD bool offer_flags(const glog_flag_source& flags) noexcept {
    bool is_first = false;
    change([&] {
      is_first = !source_.load(std::memory_order_relaxed);
      if (is_first) take_flags_from(flags);
      return is_first;
    });
    return is_first;
  }

  static bool has_file(int severity) {
    if (severity >= 0 && severity < google::NUM_SEVERITIES) return true;
    warn({"a log file was asked for severity ", severity, ", which is not from 0 to 3"});
    return false;
  }

  // The crash handler never gives the delivery lock back, and may call the program.
  bool is_in_crash_handler() const noexcept {
    const std::uint32_t crashed = crashed_thread_.load();
    return crashed != 0 && crashed == thread_id();
  }

  template <class Change>
  void change(Change work) noexcept {
    is_in_crash_handler() ? void(work()) : dialect_output::change(work);
  }

  // The rest is for use inside change().

  SOTTO_DETAIL_COLD void choose_formats() override {
    const glog_numbers& flags = setup_.numbers;
    setup_.has_headings = takes_plain_text();
    bare_format_ = format_or("{message}");
    const std::string prefixed = concat(
        {"{letter}{", flags.log_utc_time ? "utc:" : "time:", flags.log_year_in_prefix ? "%Y" : "",
         "%m%d %H:%M:%S.%f} {thread} {file}:{line}] {message}"});
    const bool is_usual = flags.log_year_in_prefix && !flags.log_utc_time;
    format_ = format_or(!flags.log_prefix ? "{message}" : is_usual ? "text" : prefixed);
  }

  const glog_setup& setup() const noexcept { return setup_; }
  glog_file& file_of(int severity) noexcept { return files_[severity]; }

  void write_to_file(int severity, std::string_view text) {
    if (!files_[severity].write_text(text, format_, setup_, streams_.waiting))
      write_to_stderr(text);
  }

  void write_to_stderr(std::string_view text) {
    use_console(streams_.error).write_text(text);
    console_->flush();
  }

  bool is_replaced_[google::NUM_SEVERITIES]{};  // by a logger of the program's
  // The thread whose next failure has been written already, with the program's prefix.
  std::uint32_t failure_written_by_ = 0;

 private:
  void take_flags_from(const glog_flag_source& flags) {
    source_.store(&flags, std::memory_order_relaxed);
    copy_flags();
  }

  // Returns whether thresholds have moved.
  SOTTO_DETAIL_COLD bool copy_flags() {
    const glog_numbers before = setup_.numbers;
    glog_fingerprint now =
        source_.load(std::memory_order_relaxed)->copy(setup_.numbers, setup_.texts);
    // log_dir is often set after InitGoogleLogging, so the first record copies the flags again.
    if (awaits_record_) now.words[glog_fingerprint::size - 1] = 0;
    for (std::size_t i = 0; i < glog_fingerprint::size; ++i)
      seen_[i].store(now.words[i], std::memory_order_relaxed);
    choose_formats();
    return modules_.read_flag(setup_.texts.vmodule) || before.v != setup_.numbers.v ||
           before.minloglevel != setup_.numbers.minloglevel;
  }

  // The two streams often lead to one place, where lines must stay in order.
  standard_stream& use_console(standard_stream& stream) {
    if (&stream != console_) std::exchange(console_, &stream)->flush();
    return stream;
  }

  void print_on_console(const routed_record& record, encoder& format, int severity) {
    const glog_numbers& flags = setup_.numbers;
    const bool to_stdout = flags.logtostdout && severity < flags.stderrthreshold;
    standard_stream& stream = use_console(to_stdout ? streams_.output : streams_.error);
    if ((to_stdout ? flags.colorlogtostdout : flags.colorlogtostderr) &&
        severity != google::GLOG_INFO && has_colours_ && takes_plain_text()) {
      const char* colour = severity == google::GLOG_WARNING ? "\x1b[0;33m" : "\x1b[0;31m";
      return stream.write_between(record, format, colour, "\n\x1b[m");
    }
    stream.write(record, format);
  }

  // The files are flushed after so many bytes, so a killed program loses no more than on glog.
  static constexpr std::size_t buffer_size = 4096;

  // Every statement reads these, so they do not share a cache line with what every record changes.
  alignas(128) std::atomic<const glog_flag_source*> source_{nullptr};
  glog_fingerprint_copy seen_{};
  std::atomic<std::uint32_t> crashed_thread_{0};

  // The engine's locks guard the rest.
  alignas(128) glog_setup setup_;
  encoder format_{"text"};
  encoder bare_format_{"text"};
  std::int64_t counts_[google::NUM_SEVERITIES]{};
  std::list<std::vector<std::string>> folders_;  // each answer that has been given
  glog_modules modules_;
  glog_file files_[google::NUM_SEVERITIES]{glog_file(0), glog_file(1), glog_file(2), glog_file(3)};
  standard_stream* console_ = &streams_.error;  // the one that was printed to last
  std::int64_t next_flush_ = 0;
  std::size_t waiting_ = 0;  // bytes since the last flush
  bool wants_flush_ = false;
  bool has_told_of_init_ = false;
  bool awaits_record_ = false;  // the first since InitGoogleLogging
  const bool has_colours_ = !environment_value("TERM").empty() && colour_is_welcome();
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
