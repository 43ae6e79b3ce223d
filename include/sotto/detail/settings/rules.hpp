// The rules of the table of settings: for each kind of value, how to read it and what is allowed.
// This file has the rules for words; number_rules.hpp and text_rules.hpp have the others.
//
// A rule holds nothing but its limits, and needs no lock. It has three functions:
//   unwrap(text)              takes off what surrounds the value in a variable.
//   read(text, value, cause)  turns that text, which is not empty, into a value that starts at
//                             zero. It takes whatever its writer plainly meant.
//   accept(value, cause)      checks a value, whether it was read or came from the program, and
//                             puts it into its plain form.
// The last two return false to refuse, and then say in `cause` what to write instead.
#pragma once

#include <string>
#include <string_view>

#include "../base/concat.hpp"
#include "../filter/level.hpp"
#include "../port/setting_table.hpp"
#include "quantities.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

SOTTO_DETAIL_COLD bool refuse(std::string& cause, text_pieces pieces) {
  append_all(cause, pieces);
  return false;
}

SOTTO_DETAIL_COLD bool means_on(std::string_view text) noexcept {
  return is_one_of("on|1|true|yes|y|enable|enabled", text);
}

SOTTO_DETAIL_COLD bool means_off(std::string_view text) noexcept {
  return is_one_of("off|0|false|no|n|none|null|never|disable|disabled", text);
}

SOTTO_DETAIL_COLD bool means_unlimited(std::string_view text) noexcept {
  return is_one_of("unlimited|-1|all|inf|infinite|infinity|forever|max|nolimit|no limit", text);
}

// Whether the first word is only '#' and letters. So "#2" and "#logs/a.log" are parts of a value.
SOTTO_DETAIL_COLD bool starts_comment(std::string_view text) noexcept {
  while (!text.empty() && (text[0] == '#' || is_letter(text[0]))) text.remove_prefix(1);
  return text.empty() || is_blank(text[0]);
}

// What a rule does unless it says otherwise.
struct basic_rule {
  // Takes off what an env-file leaves around a value: a closing comment, and quotes. These are the
  // env-file's quotes, which may be anywhere in any value. They include all that quote_tracker
  // finds in a spec, where a stray quote outside a condition must spoil only its own entry.
  SOTTO_DETAIL_COLD static std::string_view unwrap(std::string_view text) noexcept {
    char quote = 0;  // the one that is open; a ' within a value is an apostrophe
    for (std::size_t i = 0; i < text.size(); ++i) {
      const char c = text[i];
      if (quote != 0) {
        if (c == quote) quote = 0;
      } else if (c == '"' || (c == '\'' && (i == 0 || trim(text.substr(0, i)).ends_with('=')))) {
        quote = c;
      } else if (c == '#' && i != 0 && is_blank(text[i - 1]) && starts_comment(text.substr(i))) {
        text = trim(text.substr(0, i));
      }
    }
    return trim(unquoted(text));
  }

  template <class Value>
  static bool accept(const Value&, std::string&) noexcept {
    return true;
  }
};

// The choices of each enumeration, in its order, as find_word takes them. A message shows the first
// spelling of each.
inline constexpr char mode_words[] = "sync|synchronous, async|asynchronous|background";
inline constexpr char overflow_words[] = "block|blocking|wait, drop|discard";
inline constexpr char clock_words[] = "auto|automatic|tsc, system|realtime|wall, coarse";
inline constexpr char child_words[] = "inherit, sync|synchronous";
inline constexpr char fatal_words[] = "abort, throw|throw_error|exception";
inline constexpr char period_words[] = "none, hourly|hour, daily|day|midnight";
inline constexpr char console_words[] =
    "auto|automatic, stderr|standard_error|/dev/stderr|cerr|2, "
    "stdout|standard_output|/dev/stdout|cout|-, off|/dev/null";

SOTTO_DETAIL_COLD bool refuse_word(std::string& cause, std::string_view text,
                                   std::string_view words) {
  append_all(cause, {"'", text, "' is not one of "});
  bool is_first_spelling = true;
  for (const char c : words) {
    is_first_spelling = c == ',' || (is_first_spelling && c != '|');
    if (is_first_spelling) cause += c;
  }
  return false;
}

template <class Choice>
bool read_word(const char* words, std::string_view text, Choice& value, std::string& cause) {
  const int index = find_word(words, text);
  if (index < 0) return refuse_word(cause, text, words);
  value = static_cast<Choice>(index);
  return true;
}

struct word_rule : basic_rule {
  explicit word_rule(const char* choices) noexcept : words(choices) {}

  template <class Choice>
  bool read(std::string_view text, Choice& value, std::string& cause) const {
    return read_word(words, text, value, cause);
  }

  const char* words;
};

struct switch_rule : basic_rule {
  static bool read(std::string_view text, bool& value, std::string& cause) {
    value = means_on(text);
    return value || means_off(text) || refuse(cause, {"'", text, "' is not on or off"});
  }
};

struct console_rule : basic_rule {
  static bool read(std::string_view text, console_target& value, std::string& cause) {
    value = means_on(text) ? console_target::standard_error : console_target::off;
    return means_on(text) || means_off(text) || read_word(console_words, text, value, cause);
  }
};

struct period_rule : basic_rule {
  static bool read(std::string_view text, rotation_period& value, std::string& cause) {
    const std::int64_t length = parse_duration(text).value_or(0);
    value = length == length_of_unit("h")   ? rotation_period::hourly
            : length == length_of_unit("d") ? rotation_period::daily
                                            : rotation_period::none;
    return value != rotation_period::none || means_off(text) ||
           read_word(period_words, text, value, cause);
  }
};

struct fatal_rule : basic_rule {
  static bool read(std::string_view text, fatal_policy& value, std::string& cause) {
    return read_word(fatal_words, text, value.throws, cause);
  }
};

struct flush_rule : basic_rule {
  static bool read(std::string_view text, level& value, std::string& cause) {
    const bool is_always = same_word(text, "always") || (means_on(text) && !is_digit(text[0]));
    const auto severity = is_always ? level::all : parse_level(text);
    value = severity.value_or(level::all);
    return severity || refuse(cause, {"'", text, "' is not always, or a level such as warning"});
  }
};

// For a row that has no variable.
struct code_only_rule : basic_rule {
  static bool read(std::string_view, rotation_callback&, std::string&) noexcept { return false; }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
