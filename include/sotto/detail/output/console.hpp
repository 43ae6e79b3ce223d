// Standard error and standard output.
#pragma once

#include <string_view>

#include "../platform/process.hpp"
#include "destination.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// All the outputs that print on a stream share this, so their lines stay whole and in order.
class standard_stream final : public destination {
 public:
  SOTTO_DETAIL_COLD standard_stream(int number, backlogs& list)
      : destination(number == standard_output ? "stdout" : "stderr", list), descriptor_(number) {}

  using destination::reserve_batch;

  int descriptor() const noexcept override { return descriptor_; }

  // With `before` and `after` in place of the line's ends.
  SOTTO_DETAIL_OUTLINE void write_between(const resolved_record& record, encoder& format,
                                          std::string_view before, std::string_view after) {
    const std::size_t size = render(record, format) - 1;  // less the newline
    lines().reserve(before.size());
    char* const line = lines().data() + ended();
    std::memmove(line + before.size(), line, size);
    before.copy(line, before.size());
    lines().commit(line + before.size() + size);
    append_text(lines(), after);
    end_record();
  }

 private:
  write_result send(std::string_view text) override { return send_to_any(descriptor_, text); }

  int descriptor_;
};

// An engine's two streams. They outlive its outputs, so a change of settings loses no backlog. The
// delivery lock guards them.
class standard_streams {
 public:
  SOTTO_DETAIL_COLD standard_streams() { error.reserve_batch(); }

  backlogs waiting;  // of every destination, not only of these
  standard_stream output{standard_output, waiting};
  standard_stream error{standard_error, waiting};
};

SOTTO_DETAIL_COLD bool takes_colour(int descriptor, const encoder& format) noexcept {
  return !format.is_json() && is_terminal(descriptor) && colour_is_welcome();
}

// What starts a line of any level but info.
constexpr std::string_view colour_of(level severity) {
  return severity > level::info ? "\x1b[90m" : severity == level::warning ? "\x1b[33m" : "\x1b[31m";
}
inline constexpr std::string_view end_of_coloured_line = "\x1b[0m\n";

// Prints records on a stream, in colour where that is welcome. The delivery lock guards it.
class console_output final : public output {
 public:
  SOTTO_DETAIL_COLD console_output(standard_stream& stream, std::string_view format)
      : stream_(stream), format_(format), coloured_(takes_colour(stream.descriptor(), format_)) {
    stream.reserve_batch();
  }

  void write(const routed_record& record) override {
    const level severity = record.origin.severity;
    if (!coloured_ || severity == level::info) {
      stream_.write(record, format_);
      return;
    }
    stream_.write_between(record, format_, colour_of(severity), end_of_coloured_line);
  }

  void flush() override { stream_.flush(); }
  void expect_notice() noexcept override { stream_.expect_notice(); }
  void finish() override { stream_.finish(format_); }
  bool shows_thread_names() const noexcept override { return format_.shows_thread_names(); }
  void begin_crash() noexcept override { format_.freeze_zone(); }

 private:
  standard_stream& stream_;
  encoder format_;
  bool coloured_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
