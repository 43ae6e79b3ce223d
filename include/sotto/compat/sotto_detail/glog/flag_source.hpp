// How the back end follows glog's flags.
//
// The program stores into the flags whenever it likes, and a record may be written much later, on
// another thread. So the back end works from a copy. Each statement compares the flags with it, and
// on a change writes the earlier records and copies them again.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "flags.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct glog_numbers {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) type name = initial;
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
};

// The flags whose change acts on the very next record, packed so that a statement can afford to
// compare them. The last word is never 0.
struct glog_fingerprint {
  static constexpr std::size_t size = 4;
  std::uint64_t words[size];
};

SOTTO_DETAIL_INLINE glog_fingerprint fingerprint_of_flags() noexcept {
  const auto pair = [](auto high, auto low) {
    return std::uint64_t{static_cast<std::uint32_t>(high)} << 32 | static_cast<std::uint32_t>(low);
  };
  const auto bits = [](auto... each) {
    std::uint64_t word = 1;
    return ((word = 2 * word + each), ...);
  };
  const std::size_t place = SOTTO_DETAIL_LIKELY(FLAGS_log_backtrace_at.empty())
                                ? 0
                                : std::hash<std::string>()(FLAGS_log_backtrace_at);
  return {{pair(FLAGS_v, FLAGS_minloglevel), pair(FLAGS_stderrthreshold, FLAGS_logbuflevel),
           pair(FLAGS_logbufsecs, FLAGS_max_log_size),
           pair(place, bits(FLAGS_logtostderr, FLAGS_logtostdout, FLAGS_alsologtostderr,
                            FLAGS_colorlogtostderr, FLAGS_colorlogtostdout, FLAGS_log_prefix,
                            FLAGS_log_year_in_prefix, FLAGS_log_utc_time))}};
}

using glog_fingerprint_copy = std::atomic<std::uint64_t>[glog_fingerprint::size];

// One module's flags. A plugin has its own, unless the program exports its symbols.
struct glog_flag_source {
  bool (*differ)(const glog_fingerprint_copy&) noexcept;
  glog_fingerprint (*copy)(glog_numbers&, glog_texts&);
  const int* verbosity;
};

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool own_flags_differ(
    const glog_fingerprint_copy& seen) noexcept {
  const glog_fingerprint now = fingerprint_of_flags();
  const auto change = [&](std::size_t i) {
    return now.words[i] ^ seen[i].load(std::memory_order_relaxed);
  };
  return (change(0) | change(1) | change(2) | change(3)) != 0;
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD glog_fingerprint copy_own_flags(glog_numbers& numbers,
                                                                     glog_texts& texts) {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) numbers.name = FLAGS_##name;
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
#define SOTTO_DETAIL_FLAG(name, help) texts.name = FLAGS_##name;
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
  return fingerprint_of_flags();
}

SOTTO_DETAIL_LOCAL inline constexpr glog_flag_source own_glog_flags{own_flags_differ,
                                                                    copy_own_flags, &FLAGS_v};

SOTTO_DETAIL_LOCAL inline bool mirrored_flags_differ(const glog_fingerprint_copy& seen) noexcept {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) || glog_mirrors.name.has_changed()
  return own_flags_differ(seen) SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG);
#undef SOTTO_DETAIL_FLAG
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_COLD glog_fingerprint copy_mirrored_flags(glog_numbers& numbers,
                                                                          glog_texts& texts) {
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) \
  glog_mirrors.name.copy_change(FLAGS_##name);
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
#define SOTTO_DETAIL_FLAG(name, help) glog_mirrors.name.copy_change(FLAGS_##name);
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
  return copy_own_flags(numbers, texts);
}

// Where gflags has another module's flags, either FLAGS_v may change. So every VLOG passes its
// gate, and compares the flags.
SOTTO_DETAIL_LOCAL inline const glog_flag_source& flags_of_this_module() noexcept {
  static constexpr int every_level = static_cast<int>(level::all);
  static constexpr glog_flag_source mirrored{mirrored_flags_differ, copy_mirrored_flags,
                                             &every_level};
  return glog_mirrors.v.is_following() ? mirrored : own_glog_flags;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
