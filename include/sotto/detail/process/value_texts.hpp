// Defines the functions that port/value_texts.hpp declares: the texts that statements leave to the
// back end.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>

#include "../delivery/threads.hpp"
#include "../platform/clock.hpp"
#include "../port/port.hpp"
#include "../port/value_texts.hpp"
#include "../render/redacted_format.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Returns the items with their secrets hidden. Call it before they become text, in which no key can
// be found.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE buffer redacted(std::string_view items) {
  static constinit std::atomic<port*> found{nullptr};
  if (!found.load()) found.store(&find_back_end().statements);
  buffer result;
  found.load()->append_redacted(result, items);
  return result;
}

SOTTO_DETAIL_BACK_END_BODY std::string text_of_item(std::string_view items) {
  const buffer safe = redacted(items);
  buffer text;
  if (item first{}; item_reader(safe.view()).read(first)) append_argument(text, first);
  return std::string(text.view());
}

SOTTO_DETAIL_BACK_END_BODY bool has_keys_to_redact(const producer& self) noexcept {
  return !static_cast<const thread_state&>(self).editor.secrets().empty();
}

SOTTO_DETAIL_BACK_END_BODY bool is_secret_item(const producer& self, std::string_view items) {
  item key{};
  return item_reader(items).read(key) &&
         static_cast<const thread_state&>(self).editor.secrets().is_secret(key, true);
}

SOTTO_DETAIL_BACK_END_BODY std::optional<std::string> rewrite_format(std::string_view format,
                                                                     std::string_view arguments) {
  const buffer safe = redacted(arguments);
  return format_rewriter(safe.view()).rewrite(format);
}

SOTTO_DETAIL_BACK_END_BODY void extend_with_wide(draft& record, const void* units,
                                                 std::size_t count, std::size_t width) noexcept {
  const auto* const bytes = static_cast<const char*>(units);
  if (width == 1) return record.extend_text({bytes, count});
  const auto unit = [&](std::size_t index) -> std::uint32_t {
    const char* const at = bytes + index * width;
    return width == 2 ? load<std::uint16_t>(at) : load<std::uint32_t>(at);
  };
  for (std::size_t i = 0; i < count; ++i) {
    std::uint32_t code = unit(i);
    if (width == 2 && code >> 10 == 0x36 && i + 1 < count && unit(i + 1) >> 10 == 0x37)
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(++i) & 0x3ff));
    if (code >> 11 == 0x1b || code > 0x10ffff) code = 0xfffd;
    const std::size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    char encoded[4];
    for (std::size_t at = size - 1; at != 0; --at, code >>= 6)
      encoded[at] = static_cast<char>(0x80 | (code & 0x3f));
    encoded[0] = static_cast<char>(size == 1 ? code : 0xff00U >> size | code);
    record.extend_text({encoded, size});
  }
}

SOTTO_DETAIL_BACK_END_BODY void extend_with_unit(draft& record, std::int64_t seconds,
                                                 std::int64_t divisor) {
  constexpr bool is_recent = FMT_VERSION >= 100200;
  static constexpr struct {
    std::int64_t factor;
    const char* larger;
    const char* smaller;
  } units[] = {{1, "s", "s"},
               {10, "das", "ds"},
               {60, is_recent ? "min" : "m", nullptr},
               {100, "hs", "cs"},
               {1'000, "ks", "ms"},
               {3'600, "h", nullptr},
               {86'400, is_recent ? "d" : nullptr, nullptr},
               {1'000'000, "Ms", "\xc2\xb5s"},
               {1'000'000'000, "Gs", "ns"},
               {1'000'000'000'000, "Ts", "ps"},
               {1'000'000'000'000'000, "Ps", "fs"},
               {1'000'000'000'000'000'000, "Es", "as"}};
  for (const auto& each : units) {
    if (divisor == 1 && seconds == each.factor && each.larger)
      return record.extend_text(each.larger);
    if (seconds == 1 && divisor == each.factor && each.smaller)
      return record.extend_text(each.smaller);
  }
  extend_formatted(record, divisor == 1 ? "[{}]s" : "[{}/{}]s",
                   fmt::make_format_args(seconds, divisor));
}

SOTTO_DETAIL_BACK_END_BODY void extend_with_time(draft& record, std::int64_t ticks,
                                                 std::int64_t per_second) {
  const std::int64_t second = floor_divide(ticks, per_second);
  constexpr std::int64_t bound = std::int64_t{1}
                                 << 39;  // Some 17,000 years, which break_down() can take.
  if (second < -bound || second > bound) return record.extend_text("[out of range]");
  std::tm date{};
  break_down(second, date);
  const int year = date.tm_year + 1900;
  const int month = date.tm_mon + 1;
  extend_formatted(
      record, "{:04}-{:02}-{:02} {:02}:{:02}:{:02}",
      fmt::make_format_args(year, month, date.tm_mday, date.tm_hour, date.tm_min, date.tm_sec));
  if (per_second == 1) return;

  // Write as many digits as a tick needs, or six if no number of them is exact.
  int digits = 1;
  for (std::int64_t power = 10; power % per_second != 0 && ++digits <= 18;) power *= 10;
  record.extend_text(".");
  const auto whole = static_cast<std::uint64_t>(per_second);
  auto rest = static_cast<std::uint64_t>((ticks % per_second + per_second) % per_second);
  for (int left = digits <= 18 ? digits : 6; left != 0; --left, rest = rest * 10 % whole)
    record.extend_text({&"0123456789"[rest * 10 / whole % 10], 1});
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
