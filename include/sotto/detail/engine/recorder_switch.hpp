// Turning the flight recorder on and off, and keeping its spec in step with its file.
#pragma once

#include <atomic>
#include <string>

#include "../delivery/threads.hpp"
#include "../routing/routing.hpp"
#include "../settings/settings.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The recorder's spec is in force only while there can be a recording. The engine's lock guards it.
class recorder_switch {
 public:
  SOTTO_DETAIL_COLD recorder_switch(routing& routes, const claim_list& claims)
      : routing_(routes), owner_(routes.sites(), claims) {}

  recording_owner& owner() noexcept { return owner_; }

  // Null while the recorder is off.
  recording_handle current() { return is_on_ ? owner_.current() : recording_handle(); }

  // The same for a signal handler, which needs no lock.
  const recorder* current_for_crash() const noexcept { return for_crash_.load(); }

  // Returns why there can be no recording. One that has failed is tried again only when the program
  // asks for it again.
  SOTTO_DETAIL_COLD std::string apply(const settings_change& change) {
    const setting_values& now = change.now;
    if (!change.alters(&setting_values::record, &setting_values::record_file,
                       &setting_values::record_size) &&
        (is_on_ || !change.given.record.is_set)) {
      return {};
    }
    for_crash_.store(nullptr);
    owner_.choose(now.record_file.value, static_cast<std::uint64_t>(now.record_size.value));
    of_settings_ = now.record.value;
    return follow_spec();
  }

  // While `is_overruled`, `text` holds in place of the settings' spec. Returns what apply() does.
  SOTTO_DETAIL_COLD std::string overrule(bool is_overruled, const std::string& text) {
    is_overruled_ = is_overruled;
    overruling_ = text;
    return follow_spec();
  }

  // Gives the thread its part of the recording. A forked child opens its own here, if it
  // `may_open`.
  SOTTO_DETAIL_COLD void join(thread_state& self, bool may_open) {
    if (!owner_.is_open() && may_open) open();
    if (is_on_) self.recording.join(owner_, self.label);
  }

  SOTTO_DETAIL_COLD void renew_in_child() {
    for_crash_.store(nullptr);
    owner_.after_fork();
  }

 private:
  SOTTO_DETAIL_COLD std::string follow_spec() {
    const std::string& text = is_overruled_ ? overruling_ : of_settings_;
    is_on_ = has_entries(text);
    set_spec(text);
    return open();
  }

  SOTTO_DETAIL_COLD std::string open() {
    std::string problem = is_on_ ? owner_.open() : std::string();
    if (!problem.empty()) {
      warn({problem, "; the recorder is off"});
      is_on_ = false;
      set_spec({});
    }
    for_crash_.store(current().get());
    return problem;
  }

  void set_spec(std::string_view text) {
    routing_.set_spec(text, {.name = "recorder", .bit = to_recorder, .sees_claimed = true});
  }

  routing& routing_;
  recording_owner owner_;
  std::string of_settings_;
  std::string overruling_;
  bool is_overruled_ = false;
  bool is_on_ = false;
  std::atomic<const recorder*> for_crash_{nullptr};
};

// Records a self-described record. A time of its own moves from its items to its header.
SOTTO_DETAIL_COLD void record_described(thread_state& self, std::string_view items) {
  item_reader reader(items);
  read_site(reader);
  const std::string_view description = items.substr(0, items.size() - reader.rest().size());
  std::int64_t time = self.now();
  buffer joined;
  if (read_given_time(reader, time)) {
    append_text(joined, description);
    append_text(joined, reader.rest());
    items = joined.view();
  }
  self.recording.write({self_described, time, items});
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
