// When records are written, by the settings and by what has happened to the process since.
#pragma once

#include "../delivery/delivery.hpp"
#include "../settings/settings.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A forked child often ends in _exit or exec, which would lose what it holds. So by default it
// gives up the mode and the buffering that it inherits, each until it sets that itself. A process
// that is ending holds nothing. The engine's lock guards it.
class mode_choice {
 public:
  SOTTO_DETAIL_COLD void take(const settings_change& change) noexcept {
    const setting_values& now = change.now;
    is_async_ = now.mode.value == delivery_mode::async;
    queues_relays_ = is_async_ || !now.mode.is_set;
    has_flush_level_ = now.flush.value != level::all;
    children_are_sync_ = now.child_mode.value == child_delivery::sync;
    inherits_mode_ = inherits_mode_ && !change.given.mode.is_set;
    inherits_flush_ = inherits_flush_ && !change.given.flush.is_set;
    backlogs_ = {static_cast<std::size_t>(now.queue_size.value),
                 is_async_ && now.overflow.value == overflow_policy::drop,
                 (std::max)(exit_timeout_ms(now), deadline::stall_ms)};
  }

  void note_fork() noexcept { inherits_mode_ = inherits_flush_ = true; }
  void note_ending() noexcept { is_ending_ = true; }

  delivery_policy policy() const noexcept {
    const bool may_queue = !gives_up(inherits_mode_);
    backlog_rules backlogs = backlogs_;
    backlogs.drops = backlogs.drops && may_queue;
    return {is_async_ && may_queue, queues_relays_ && may_queue, !gives_up(inherits_flush_),
            backlogs};
  }

  // Whether the flush level leaves any records in a buffer.
  bool buffers() const noexcept { return has_flush_level_ && !gives_up(inherits_flush_); }

 private:
  bool gives_up(bool is_inherited) const noexcept {
    return is_ending_ || (is_inherited && children_are_sync_);
  }

  bool is_async_ = false;
  bool queues_relays_ = false;
  bool has_flush_level_ = false;
  bool children_are_sync_ = false;
  backlog_rules backlogs_;

  bool inherits_mode_ = false;
  bool inherits_flush_ = false;
  bool is_ending_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
