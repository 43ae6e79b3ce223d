// Reading a setting as people type it, and checking its value.
#pragma once

#include <string>
#include <string_view>

#include "../delivery/record_editor.hpp"
#include "../files/dated_files.hpp"
#include "../filter/spec.hpp"
#include "../platform/folder.hpp"
#include "../render/encoder.hpp"
#include "settings.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The place of `text` in a list of words, in any letter case, or -1.
SOTTO_DETAIL_COLD int find_word(std::string_view words, std::string_view text) noexcept {
  for (unsigned index = 0;; ++index) {
    const std::string_view word = word_at(words, index);
    if (!word.data()) return -1;
    if (same_word(word, text)) return static_cast<int>(index);
  }
}

// A whole number and then one of `units`, which come in groups of `spellings` with a factor each.
SOTTO_DETAIL_COLD bool parse_quantity(std::string_view text, std::string_view units, int spellings,
                                      std::initializer_list<std::uint64_t> factors,
                                      std::uint64_t& result) noexcept {
  std::size_t digits = 0;
  while (digits < text.size() && is_digit(text[digits])) ++digits;
  const int unit = find_word(units, trim(text.substr(digits)));
  if (unit < 0) return false;
  const std::uint64_t factor = factors.begin()[unit / spellings];
  const auto number = parse_number(text.substr(0, digits), UINT64_MAX / factor);
  result = number.value_or(0) * factor;
  return number.has_value();
}

// Returns what the text should have been, or an empty string.
SOTTO_DETAIL_COLD std::string parse_setting(const setting_rule& rule, std::string_view text,
                                            std::uint64_t& number) {
  const bool is_toggle = rule.kind == setting_kind::toggle;
  if (rule.kind == setting_kind::choice || is_toggle) {
    const int index =
        find_word(is_toggle ? "off, on, 0, 1, false, true, no, yes" : rule.allowed, text);
    number = static_cast<std::uint64_t>(is_toggle ? index % 2 : index);
    if (index < 0) return concat({is_toggle ? "on or off" : "one of ", rule.allowed});
  } else if (rule.kind == setting_kind::level) {
    const auto severity = same_word(text, "always") ? level::all : parse_level(text);
    if (!severity) return concat({"always, or a level"});
    number = static_cast<std::uint64_t>(*severity);
  } else if (rule.kind == setting_kind::count) {
    if (!parse_quantity(text, "", 1, {1}, number) || number > INT32_MAX)
      return concat({rule.allowed});
  } else if (rule.kind == setting_kind::size) {
    if (!parse_quantity(text, ", b, b, k, kb, kib, m, mb, mib, g, gb, gib", 3,
                        {1, 1 << 10, 1 << 20, 1 << 30}, number)) {
      return concat({"a whole number of bytes, or of K, M or G"});
    }
  } else if (rule.kind == setting_kind::permissions) {
    for (const char c : text) {
      if (c < '0' || c > '7' || number > rule.highest) return concat({rule.allowed});
      number = number * 8 + static_cast<unsigned>(c - '0');
    }
  } else if (rule.kind == setting_kind::duration || rule.kind == setting_kind::age) {
    // Whoever writes an age of 7 may well mean days, and would lose files.
    const bool lacks_unit = rule.kind == setting_kind::age && is_digit(text.back()) && text != "0";
    if (lacks_unit ||
        !parse_quantity(
            text,
            "ms, msec, msecs, millisecond, milliseconds, ms, s, sec, secs, second, seconds, , "
            "m, min, mins, minute, minutes, m, h, hr, hrs, hour, hours, h, d, day, days, d, d, d",
            6, {1, 1000, 60'000, 3'600'000, 86'400'000}, number)) {
      return concat({"a whole number with a unit: ms, s, m, h or d"});
    }
  }
  return {};
}

// Why the value is not allowed, or an empty string.
SOTTO_DETAIL_COLD std::string check_setting(const setting_rule& rule, std::uint64_t number,
                                            std::string_view text) {
  if (rule.kind == setting_kind::spec) return spec(text).error();
  if (rule.kind == setting_kind::format) return concat({encoder(text).error()});
  if (rule.kind == setting_kind::fields || rule.kind == setting_kind::keys)
    return check_key_list(text, rule.kind == setting_kind::fields);
  if (&rule == &setting_rules[static_cast<int>(setting::file)] && is_dated(text) &&
      !has_whole_date(text)) {
    return concat({"a dated name takes only %p and %Y, %m, %d, %H, each with those before it"});
  }
  // Unit files and container settings pass on what a shell would have taken out.
  if (text.starts_with("~/")) return concat({"only a shell expands '~'; give the full path"});
  if (text.starts_with('"') || text.starts_with('\''))
    return concat({"write the path without quotes"});
  if (number < rule.lowest || number > rule.highest) return concat({"it must be ", rule.allowed});
  return {};
}

// A spec of nothing but blanks and separators counts as none.
SOTTO_DETAIL_COLD bool has_entries(const setting_values& values, setting which) {
  return !spec(values.text(which)).entries().empty();
}

// A path is made absolute, so that it stays in place if the program changes its folder.
SOTTO_DETAIL_COLD void store_setting(setting_values& values, const setting_rule& rule,
                                     std::uint64_t number, std::string_view text) {
  const bool is_path = rule.kind == setting_kind::path && !text.empty();
  values.set(static_cast<setting>(&rule - setting_rules), number,
             is_path ? absolute_path(concat({text})) : concat({text}));
}

struct setting_error {
  std::string_view name;
  std::string cause;  // empty if there is no error
};

// Reads what the program has set, up to the first bad value.
SOTTO_DETAIL_COLD setting_error read_values(value_list list, setting_values& values) {
  for (const named_value* each = list.values; each != list.values + list.count; ++each) {
    const setting_rule* rule = setting_rules;
    while (rule != setting_rules + setting_count && each->name != rule->name) ++rule;
    setting_error error{each->name,
                        rule == setting_rules + setting_count
                            ? concat({"the module that started sotto has a version without it"})
                            : check_setting(*rule, each->number, each->text)};
    if (!error.cause.empty()) return error;
    store_setting(values, *rule, each->number, each->text);
  }
  return {};
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
