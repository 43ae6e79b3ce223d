// Implements InstallFailureWriter, as an output that takes only the crash handler's report.
#pragma once

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

#include "../../../detail/output/output.hpp"
#include "../../../detail/render/encoder.hpp"
#include "../../../options.hpp"
#include "state.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Its spec is `off`, so it gets only sotto's own records, and it ignores those until a crash. It is
// called under the delivery lock, or by the crash handler.
class glog_failure_writer final : public output {
 public:
  // The engine owns it, and keeps it for good.
  SOTTO_DETAIL_COLD static void add(const std::atomic<glog_state::writer_function>& function) {
    const sink_options options{.spec = "off"};
    std::string error;
    the_controls().add_output({.options = &options, .target = new glog_failure_writer(function)},
                              error);
  }

  void begin_crash() noexcept override {
    is_crashing_ = true;
    format_.freeze_zone();
  }

  // Calls the program's function once for each line.
  void write(const routed_record& record) override {
    const glog_state::writer_function function = function_.load();
    if (!is_crashing_ || !function) return;
    text_.truncate(0);
    format_.render(text_, record);
    for (std::string_view rest = text_.view(); !rest.empty();) {
      const std::size_t size = rest.find('\n') + 1;
      function(rest.data(), size);
      rest.remove_prefix(size);
    }
  }

 private:
  explicit glog_failure_writer(const std::atomic<glog_state::writer_function>& function)
      : function_(function) {}

  const std::atomic<glog_state::writer_function>& function_;
  encoder format_{"text"};
  buffer text_{32 * 1024};  // the heap may be broken by then
  bool is_crashing_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
