// A spec that can be replaced while the process runs, for good or, by `sotto set --for`, for a
// time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../engine/engine.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The settings' spec holds until set_spec, the watched file or `sotto set` replaces it. The class
// has no lock, since the configuration's guards it.
class SOTTO_DETAIL_LOCAL live_spec {
 public:
  enum class role { main, recorder };

  live_spec(engine& target, role which) noexcept : engine_(target), role_(which) {}

  // An empty text means `info` for the main spec, and `off` for the recorder's.
  const std::string& text() const noexcept { return now_.is_replaced ? now_.text : of_settings_; }

  // Takes a spec from the settings, which applies whenever none has replaced it. The first is for
  // the recorder's, which the engine puts in force together with the recording's other settings.
  void note_settings(const std::string& given) { of_settings_ = given; }
  SOTTO_DETAIL_COLD void follow_settings(const std::string& given) {
    note_settings(given);
    if (!now_.is_replaced) put_in_force(now_);
  }

  // Sets the spec for good, and so cancels the end of a temporary one.
  SOTTO_DETAIL_COLD void replace(std::string_view given) {
    reverts_at_ = 0;
    put_in_force({true, concat({given})});
  }

  // Sets or extends the spec for so many milliseconds, or for good if they are 0, and says so in
  // the log. After several temporary specs in a row, the spec from before the first one comes back.
  // Returns why nothing has changed, or an empty string.
  SOTTO_DETAIL_COLD std::string change_by_command(std::string_view given, bool adds,
                                                  std::int64_t milliseconds) {
    const choice wanted = adds ? extended(now_, given) : choice{true, concat({given})};
    // Entries that are added for good must not make a temporary spec last.
    const bool outlasts = adds && milliseconds == 0 && reverts_at_ != 0;
    const choice former = reverts_at_ == 0 ? now_ : outlasts ? extended(former_, given) : former_;
    if (former.text.size() > spec::size_limit) return spec(former.text).error();
    const route bit = role_ == role::main ? 0 : to_recorder;
    if (std::string error = engine_.routes().error_in(wanted.text, bit); !error.empty())
      return error;
    const choice before = now_;
    if (std::string problem = put_in_force(wanted); !problem.empty()) {
      put_in_force(before);
      return problem;
    }
    former_ = former;
    if (!outlasts) reverts_at_ = milliseconds == 0 ? 0 : steady_time() + milliseconds * ns_per_ms;
    const bool in_seconds = milliseconds % 1000 == 0;
    announce(milliseconds == 0 ? std::string()
                               : concat({" for ", in_seconds ? milliseconds / 1000 : milliseconds,
                                         in_seconds ? " s" : " ms"}));
    return {};
  }

  // When the temporary spec ends, by the steady clock, or 0 if there is none.
  std::int64_t reverts_at() const noexcept { return reverts_at_; }

  SOTTO_DETAIL_COLD void revert_if_due() {
    if (reverts_at_ == 0 || steady_time() < reverts_at_) return;
    reverts_at_ = 0;
    put_in_force(former_);
    announce(" back");
  }

 private:
  struct choice {
    bool is_replaced = false;  // if not, the settings' spec holds
    std::string text;
  };

  SOTTO_DETAIL_COLD choice extended(const choice& base, std::string_view entries) const {
    const std::string start = spec(base.is_replaced ? base.text : of_settings_).text();
    return {true, has_entries(start) ? concat({trim(start), ",", entries}) : concat({entries})};
  }

  // Returns why there can be no recording, or an empty string.
  SOTTO_DETAIL_COLD std::string put_in_force(const choice& chosen) {
    now_ = chosen;
    if (role_ == role::recorder) return engine_.overrule_recorder(now_.is_replaced, now_.text);
    engine_.routes().set_spec(text(), {});
    return {};
  }

  SOTTO_DETAIL_COLD void announce(std::string_view how) {
    const bool is_main = role_ == role::main;
    const char* const unless_given = is_main ? "info" : "off";
    const std::string words =
        concat({"sotto set the ", is_main ? "spec" : "recorder's spec", how, " to '",
                text().empty() ? unless_given : text().c_str(), "'"});
    const delivery::drained_lock drained(engine_.records());
    drained.outputs().write_notice(words, {process_id(), thread_id(), "sotto"});
    drained.outputs().flush();
    engine_.records().sinks().wake();
  }

  engine& engine_;
  role role_;
  std::string of_settings_;
  choice now_;
  choice former_;  // what comes back at reverts_at_
  std::int64_t reverts_at_ = 0;
};

// The two specs that `sotto set` can change.
struct SOTTO_DETAIL_LOCAL live_specs {
  explicit live_specs(engine& target) noexcept
      : main(target, live_spec::role::main), recorder(target, live_spec::role::recorder) {}

  void revert_if_due() {
    main.revert_if_due();
    recorder.revert_if_due();
  }

  live_spec main;
  live_spec recorder;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
