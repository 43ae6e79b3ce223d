// Holds what the back ends of glog and TVM have in common. Each is the output that owns the channel
// of its name, and so supplies that channel's default thresholds and writes its lines.
#pragma once

#include <numeric>
#include <string>
#include <string_view>

#include "../../detail/output/console.hpp"
#include "../../detail/platform/module.hpp"
#include "../../detail/platform/thread.hpp"
#include "linkage.hpp"
#include "verbose_slot.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It has no lock of its own. The engine calls it under the delivery lock or the routing's, and
// change() holds both.
class dialect_output : public channel_owner {
 public:
  // Points the slot at the dialect's variable while nothing else has a say in its file. If a spec
  // has too, every level passes, and the call sites decide.
  void follow_slot(file_slot& slot, level in_force, threshold_source source) const noexcept final {
    const int* const variable =
        source == threshold_source::specs ? nullptr : variable_for(slot.file);
    const int* const target = !variable                          ? number_of(in_force)
                              : source == threshold_source::both ? number_of(level::all)
                                                                 : variable;
    // Pairs with the acquire in admit_verbose.
    static_cast<verbose_slot&>(slot).threshold_pointer.store(target, std::memory_order_release);
  }
  void overrule(const owner_overrides& overrides) final {
    format_ = overrides.format;
    console_has_spec_ = overrides.console_has_spec;
    choose_formats();
  }

 protected:
  explicit dialect_output(standard_streams& streams) noexcept : streams_(streams) {
    std::iota(std::begin(level_numbers_), std::end(level_numbers_), lowest_level);
  }

  // Gives the program's variable that holds a file's verbose threshold, if there is one. The
  // program may raise it at any time, and the next statement must then see to it that threshold()
  // follows.
  virtual const int* variable_for(std::string_view /*file*/) const noexcept { return nullptr; }

  const int* number_of(level threshold) const noexcept {
    return &level_numbers_[static_cast<int>(threshold) - lowest_level];
  }

  // Gives the process's one object of the class, whichever module made it. That module stays
  // loaded.
  template <class Dialect>
  SOTTO_DETAIL_LOCAL static Dialect& find_or_make(std::string_view channel) noexcept {
    static constinit bool is_made_here = false;
    channel_owner& found =
        the_controls().own_channel(channel, [](standard_streams& streams) -> channel_owner* {
          is_made_here = true;
          // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): there is no way on without it
          return new Dialect(streams);
        });
    const host_guard guard;
    if (is_made_here) keep_loaded(&is_made_here);
    return static_cast<Dialect&>(found);
  }

  // Runs `change()` as controls::change_owner does.
  template <class Change>
  static void change(Change work) noexcept {
    the_controls().change_owner(
        [](void* argument) -> bool { return (*static_cast<Change*>(argument))(); }, &work);
  }

  // Makes its encoders anew, with format_or().
  virtual void choose_formats() = 0;
  encoder format_or(std::string_view own) const { return encoder(format_.empty() ? own : format_); }

  // False while the settings name a format, whose readers expect nothing but records.
  bool takes_plain_text() const noexcept { return format_.empty(); }
  bool has_console() const noexcept { return !console_has_spec_; }

  standard_streams& streams_;

 private:
  static constexpr int lowest_level = static_cast<int>(level::fatal);

  int level_numbers_[static_cast<int>(level::all) - lowest_level + 1];  // for slots to point to
  std::string format_;
  bool console_has_spec_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
