// Patterns such as "{time} {level:<7} {message}": their parser.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../filter/words.hpp"
#include "escape.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// In the order of pattern_names.
enum class pattern_part {
  time,
  utc,
  level,
  letter,
  verbosity,
  thread,
  thread_name,
  pid,
  file,
  path,
  line,
  function,
  channel,
  context,
  message,
  fields,
  literal,
};

inline constexpr std::string_view pattern_names =
    "time utc level letter verbosity thread thread_name pid file path line function channel "
    "context message fields";

struct pattern_step {
  pattern_part part = pattern_part::literal;
  std::string_view text{};  // the literal, or a time's format
  std::size_t width = 0;
  bool align_right = false;
  bool as_json = false;  // escaped for the inside of a JSON string
};

class pattern {
 public:
  static constexpr std::size_t size_limit = 4096;
  static constexpr std::size_t width_limit = 256;

  // Call it once. Then there are either steps or an error.
  SOTTO_DETAIL_COLD void assign(std::string_view text) {
    if (text.size() > size_limit) return append_all(error_, {"the pattern is longer than 4 KiB"});
    append_text(source_, text);
    bool has_placeholder = false;
    for (std::string_view rest = source_.view(); !rest.empty() && error_.empty();) {
      column_ = text.size() - rest.size() + 1;
      has_placeholder |= parse_step(rest, steps_.push_back({}));
    }
    if (error_.empty() && !has_placeholder) {
      append_all(error_,
                 {"the format is not text, json, logfmt, ecs, gcp, otel, compact or a pattern such "
                  "as '{time} {message}'"});
    }
    if (!error_.empty()) steps_.truncate(0);
  }

  const array<pattern_step>& steps() const noexcept { return steps_; }
  const std::string& error() const noexcept { return error_; }  // names the place and the cause

 private:
  // Removes from `text` and returns what is before its first `end`, which goes too.
  SOTTO_DETAIL_COLD static std::string_view take_until(std::string_view& text, char end) noexcept {
    std::size_t size = 0;
    while (size < text.size() && text[size] != end) ++size;
    const std::string_view taken(text.data(), size);
    text.remove_prefix(size < text.size() ? size + 1 : size);
    return taken;
  }

  SOTTO_DETAIL_COLD void refuse(text_pieces cause) {
    append_all(error_, {"column ", column_, " of the pattern: "});
    append_all(error_, cause);
  }

  // Returns whether the step is a placeholder.
  SOTTO_DETAIL_COLD bool parse_step(std::string_view& rest, pattern_step& step) {
    std::size_t size = 0;
    while (size < rest.size() && rest[size] != '{' && rest[size] != '}') ++size;
    const bool is_doubled = size + 1 < rest.size() && rest[size + 1] == rest[size];
    if (size != 0 || is_doubled) {
      step.text = {rest.data(), is_doubled ? size + 1 : size};
      rest.remove_prefix(is_doubled ? size + 2 : size);
      return false;
    }
    if (rest.front() == '}') {
      refuse({"'}' closes nothing; write '}}' for a brace"});
    } else if (rest.find('}') == std::string_view::npos) {
      refuse({"'{' has no '}'"});
    } else {
      rest.remove_prefix(1);
      parse_placeholder(take_until(rest, '}'), step);
    }
    return true;
  }

  SOTTO_DETAIL_COLD void parse_placeholder(std::string_view option, pattern_step& step) {
    const std::string_view name = trim(take_until(option, ':'));
    int index = 0;
    for (std::string_view names = pattern_names; !same_word(take_until(names, ' '), name);
         ++index) {
      if (names.empty()) return refuse({"'", name, "' is not one of ", pattern_names});
    }
    step.part = static_cast<pattern_part>(index);
    if (step.part <= pattern_part::utc) return parse_time_format(option, step);

    option = trim(option);
    step.as_json = same_word(option, "json");
    if (option.empty() || step.as_json) return;
    step.align_right = option.front() == '>';
    if (step.align_right || option.front() == '<') option.remove_prefix(1);
    const auto width = parse_number(option, width_limit);
    if (!width)
      return refuse({"':' must be followed by a width up to 256, as in <8 or >8, or by json"});
    step.width = static_cast<std::uint16_t>(*width);
  }

  void parse_time_format(std::string_view format, pattern_step& step) {
    if (format.empty()) format = step.part == pattern_part::utc ? "%FT%T.%fZ" : "%F %T.%f";
    step.text = format;
    bool has_letter = false;
    for (std::size_t i = 0; i < format.size(); ++i) {
      if (format[i] != '%') continue;
      has_letter = true;
      const bool is_last = ++i == format.size();
      if (is_last || format[i] == 0 || !std::strchr("YmdHMSefNzFT%", format[i])) {
        return refuse({"'", std::string_view(&format[i - 1], is_last ? 1 : 2),
                       "' is not one of %Y %m %d %H %M %S %e %f %N %z %F %T %%"});
      }
    }
    if (!has_letter) refuse({"a time takes a format such as %F %T.%f"});
  }

  buffer source_;  // the steps point into it
  array<pattern_step> steps_;
  std::string error_;
  std::size_t column_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
