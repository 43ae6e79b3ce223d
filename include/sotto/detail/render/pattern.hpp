// Parses a pattern, such as "{time} {level:<7} {message}", into the steps of a line.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../base/split.hpp"
#include "../filter/words.hpp"
#include "line_steps.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

inline constexpr std::string_view pattern_names =
    "time utc level letter v verbosity thread thread_name pid file path line function channel "
    "context message fields fields.KEY";

// Owns a copy of the pattern's text, into which its steps point. It does not change once it has
// been assigned, and so needs no lock.
class pattern {
 public:
  static constexpr std::size_t size_limit = 4096;
  static constexpr std::size_t width_limit = 256;

  // Call this once. Afterwards the pattern has either steps or an error.
  SOTTO_DETAIL_COLD void assign(std::string_view text) {
    if (text.size() > size_limit) return append_all(error_, {"the pattern is longer than 4 KiB"});
    append_text(source_, text);
    bool has_placeholder = false;
    for (std::string_view rest = source_.view(); !rest.empty() && error_.empty();)
      has_placeholder |= parse_step(rest, steps_.push_back({}));
    if (error_.empty() && !has_placeholder) {
      append_all(error_,
                 {"the format is not text, json, logfmt, ecs, gcp, otel, compact or a pattern such "
                  "as '{time} {message}'"});
    }
    error_.empty() ? escape_between_quotes() : steps_.truncate(0);
  }

  const array<line_step>& steps() const noexcept { return steps_; }
  const std::string& error() const noexcept { return error_; }  // names the place and the cause

 private:
  SOTTO_DETAIL_COLD void refuse(text_pieces cause) {
    append_all(error_, {"column ", column_, " of the pattern: "});
    append_all(error_, cause);
  }

  // A name between double quotes is escaped for them, so that logged text cannot end the string.
  SOTTO_DETAIL_COLD void escape_between_quotes() {
    line_step* opener = nullptr;  // the step whose text has the quote that is still open
    for (line_step& step : steps_) {
      for (std::size_t at = 0; at < step.before.size(); ++at) {
        if (step.before[at] == '\\' && opener) {
          ++at;
        } else if (step.before[at] == '"' && !opener) {
          opener = &step;
        } else if (step.before[at] == '"') {
          for (; opener != &step; ++opener) opener->as_json = true;
          opener = nullptr;
        }
      }
    }
  }

  // Takes the text up to the next name, and that name. Returns whether there was one.
  SOTTO_DETAIL_COLD bool parse_step(std::string_view& rest, line_step& step) {
    step.before = rest.substr(0, rest.find_first_of("{}"));
    const std::size_t size = step.before.size();
    if (size + 1 < rest.size() && rest[size + 1] == rest[size]) {
      step.before = rest.substr(0, size + 1);
      rest.remove_prefix(size + 2);
      return false;
    }
    rest.remove_prefix(size);
    if (rest.empty()) return false;
    column_ = source_.size() - rest.size() + 1;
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

  SOTTO_DETAIL_COLD void parse_placeholder(std::string_view option, line_step& step) {
    std::string_view name = trim(take_until(option, ':'));
    if (constexpr std::string_view prefix = "fields."; name.starts_with(prefix) && name != prefix) {
      step.argument = name.substr(prefix.size());
      name = "fields.KEY";
    }
    int index = 0;
    for (std::string_view names = pattern_names; !same_word(take_until(names, ' '), name);
         ++index) {
      if (names.empty()) return refuse({"'", name, "' is not one of ", pattern_names});
    }
    step.part = static_cast<line_part>(index);
    if (step.part <= line_part::utc) return parse_time_format(option, step);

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

  SOTTO_DETAIL_COLD void parse_time_format(std::string_view format, line_step& step) {
    if (format.empty()) format = step.part == line_part::utc ? "%FT%T.%fZ" : "%F %T.%f";
    step.argument = format;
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

  buffer source_;
  array<line_step> steps_;
  std::string error_;
  std::size_t column_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
