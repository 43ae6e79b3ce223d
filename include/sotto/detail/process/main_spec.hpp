// Decides which of its sources gives the main spec, and puts the former one back after
// `sotto set --for`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../engine/engine.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The settings' spec holds until set_spec, the watched file or `sotto set` replaces it. The class
// has no lock, since the configuration's guards it.
class SOTTO_DETAIL_LOCAL main_spec {
 public:
  explicit main_spec(engine& target) noexcept : engine_(target) {}

  // Takes a new spec from the settings. If a temporary spec has replaced only the settings' one,
  // the new one applies when that ends.
  SOTTO_DETAIL_COLD void follow_settings(const std::string& text) {
    if (!is_replaced_) {
      engine_.routes().set_spec(text, {});
    } else if (!was_replaced_) {
      former_ = text;
    }
  }

  // Sets the spec for good, and so cancels the end of a temporary one.
  SOTTO_DETAIL_COLD void replace(std::string_view text) {
    is_replaced_ = true;
    reverts_at_ = 0;
    engine_.routes().set_spec(text, {});
  }

  // Sets the spec for so many milliseconds, or for good if they are 0, and says so in the log.
  // After several temporary specs in a row, the spec from before the first one comes back.
  SOTTO_DETAIL_COLD void set_by_command(std::string_view text, std::int64_t milliseconds) {
    if (reverts_at_ == 0) {
      former_ = engine_.routes().describe(controls::topic::spec);
      was_replaced_ = is_replaced_;
    }
    replace(text);
    if (milliseconds == 0) return announce({"sotto set the spec to '", text, "'"});
    reverts_at_ = steady_time() + milliseconds * ns_per_ms;
    const bool in_seconds = milliseconds % 1000 == 0;
    announce({"sotto set the spec for ", in_seconds ? milliseconds / 1000 : milliseconds,
              in_seconds ? " s" : " ms", " to '", text, "'"});
  }

  // When the temporary spec ends, by the steady clock, or 0 if there is none.
  std::int64_t reverts_at() const noexcept { return reverts_at_; }

  SOTTO_DETAIL_COLD void revert_if_due() {
    if (reverts_at_ == 0 || steady_time() < reverts_at_) return;
    replace(former_);
    is_replaced_ = was_replaced_;
    announce({"sotto set the spec back to '", former_.empty() ? "info" : former_.c_str(), "'"});
  }

 private:
  SOTTO_DETAIL_COLD void announce(text_pieces text) {
    const delivery::drained_lock drained(engine_.records());
    drained.outputs().write_notice(concat(text), {process_id(), thread_id(), "sotto"});
    drained.outputs().flush();
    engine_.records().sinks().wake();
  }

  engine& engine_;
  bool is_replaced_ = false;  // the spec in force is not the settings' one
  std::int64_t reverts_at_ = 0;
  // The spec, and is_replaced_, as they were before the temporary spec.
  std::string former_;
  bool was_replaced_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
