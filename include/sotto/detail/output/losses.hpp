// Counting the records that a destination did not write, so that none is lost in silence.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "../platform/clock.hpp"
#include "output.hpp"
#include "warning.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Holds what has been lost or dropped until a reader has been told. It needs the delivery lock.
class loss_count {
 public:
  explicit loss_count(std::string_view target) : target_(concat({target})) {}

  explicit operator bool() const noexcept { return (untold_.lost | untold_.dropped) != 0; }

  // The first loss of a run also gives a warning.
  SOTTO_DETAIL_COLD void add_lost(std::size_t count, int error) {
    if (untold_.lost == 0 && !is_silent_) {
      contain(
          [&] {
            warn({"cannot write to ", target_, ": ", error_text(error)});
          },
          [&](const char*) {
            warn_without_memory({"cannot write to ", target_});
          });
    }
    untold_.lost += count;
    error_ = error;
  }

  void add_dropped() noexcept { ++untold_.dropped; }

  SOTTO_DETAIL_COLD std::string summary() const {
    std::string text;
    if (untold_.dropped != 0)
      append_all(text, {"dropped ", untold_.dropped, " records: ", target_, " was too slow"});
    if (untold_.lost == 0) return text;
    append_all(text, {untold_.dropped != 0 ? "; lost " : "lost ", untold_.lost,
                      " records: cannot write to ", target_, ": ", error_text(error_)});
    return text;
  }

  // Makes the record that tells of them, in the name of `thread`. Call note_report_written() once
  // it has been, since it may be lost in its turn, and further records may be while it waits.
  SOTTO_DETAIL_COLD routed_record report(const thread_label& thread) {
    in_report_ = untold_;
    return notice_.make(concat({"sotto ", summary()}), thread, wall_time());
  }

  void note_report_written() noexcept {
    untold_.lost -= std::exchange(in_report_.lost, 0);
    untold_.dropped -= std::exchange(in_report_.dropped, 0);
  }

  void clear() noexcept { untold_ = in_report_ = {}; }
  void silence() noexcept { is_silent_ = true; }

  // For when there will be no later record to carry the report.
  SOTTO_DETAIL_COLD void warn_and_clear() {
    if (*this && !is_silent_) warn(summary());
    clear();
  }

  // The same without the heap, which a crash may have broken.
  SOTTO_DETAIL_COLD void tell_in_crash() noexcept {
    char line[256];
    const int size = std::snprintf(line, sizeof line, "sotto: %llu records did not reach %.160s\n",
                                   static_cast<unsigned long long>(untold_.lost) + untold_.dropped,
                                   target_.c_str());
    if (*this && !is_silent_) write_warning({line, static_cast<std::size_t>(size)}, 0);
    clear();
  }

 private:
  struct records {
    std::uint64_t lost = 0;
    std::uint64_t dropped = 0;
  };

  std::string target_;
  notice notice_;
  records untold_;
  records in_report_;
  int error_ = 0;
  bool is_silent_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
