// Defines TVM's one state in a process, which reads TVM_LOG_DEBUG and prints TVM's lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "../dialect_output.hpp"
#include "../level_list.hpp"
#include "../statement_back_end.hpp"
#include "state.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It is never destroyed. Its levels never change, and the delivery lock guards its encoders.
class SOTTO_DETAIL_LOCAL tvm_output final : public dialect_output, public tvm_state {
 public:
  static tvm_output& find() noexcept { return find_or_make<tvm_output>(channel); }

  explicit tvm_output(standard_streams& streams) : dialect_output(streams) {
    std::string_view setting = trim(environment_value("TVM_LOG_DEBUG"));
    dlog_is_on_ = !setting.empty() && setting != "0";
    if (!dlog_is_on_) return;
    // "1" alone turns DLOG on, and may also lead a list.
    const std::string_view first = setting.substr(0, setting.find_first_of(",;\n"));
    if (trim(first) == "1") setting.remove_prefix(first.size());
    levels_ = parse_level_list("TVM_LOG_DEBUG", setting);
  }

  tvm_context*& innermost_context() const noexcept override {
    static constinit thread_local tvm_context* innermost = nullptr;
    return innermost;
  }

  level threshold(std::string_view file) const override {
    const named_level* fallback = nullptr;
    for (const named_level& each : levels_) {
      if (key_for(each.name) == key_for(file)) return threshold_for(each.verbosity);
      if (!fallback && (each.name == "*" || same_word(each.name, "DEFAULT"))) fallback = &each;
    }
    return fallback ? threshold_for(fallback->verbosity) : level::info;
  }

  void write(const routed_record& record) override {
    const level severity = record.origin.severity;
    if (!has_console()) return;
    streams_.error.write(record, severity >= level::info      ? info_
                                 : severity == level::warning ? warning_
                                                              : error_);
  }

  bool wants_flush() const noexcept override { return true; }
  void flush() override { streams_.error.flush(); }
  void finish() override { streams_.error.finish(warning_); }

  void begin_crash() noexcept override {
    for (encoder* each : {&info_, &warning_, &error_}) each->freeze_zone();
  }

  bool write_report(std::string_view title, std::string_view text) override {
    if (!takes_plain_text() || !has_console()) return false;
    streams_.error.write_text(concat({title, text}));
    return true;
  }

 private:
  void choose_formats() override {
    info_ = format_or("[{time:%T}] {path}:{line}: {message}");
    warning_ = format_or("[{time:%T}] {path}:{line}: Warning: {message}");
    error_ = format_or("[{time:%T}] {path}:{line}: Error: {message}");
  }

  static std::string_view key_for(std::string_view file) {
    if (const std::size_t at = file.rfind("/src/"); at != std::string_view::npos)
      return file.substr(at + 5);
    return file.substr(file.starts_with("src/") ? 4 : 0);
  }

  std::vector<named_level> levels_;
  encoder info_{"text"};
  encoder warning_{"text"};
  encoder error_{"text"};
};

SOTTO_DETAIL_DIALECT_END_BODY tvm_state& find_tvm() noexcept { return tvm_output::find(); }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
