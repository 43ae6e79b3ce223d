// Parses the fields of a format, such as `{1:>8}`, and prints a value as one of them says.
//
// Formats were checked when they were compiled, but a recording may hold any bytes.
#pragma once

#include <cstdint>
#include <string_view>

#include "../base/exceptions.hpp"
#include "../filter/words.hpp"
#include "../record/site.hpp"
#include "simple_spec.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A width, or a number's precision, past this is refused.
inline constexpr std::uint64_t format_width_limit = 1 << 16;

inline constexpr std::string_view missing_argument = "[format error: no such argument]";

// A literal and the field that follows it.
struct format_step {
  static constexpr std::size_t no_argument = SIZE_MAX;

  std::string_view literal{};
  std::size_t index = no_argument;
  std::string_view spec{};
  std::size_t inner[2]{};  // the arguments of the `{}` inside the spec
  simple_spec simple{};
};

// Reads the steps of a format one by one. The steps point into the format. It accepts any bytes,
// and is a local variable that needs no lock.
class format_parser {
 public:
  explicit format_parser(std::string_view format) noexcept
      : at_(format.data()), end_(format.data() + format.size()) {}

  SOTTO_DETAIL_OUTLINE bool read(format_step& step) noexcept {
    if (at_ == end_) return false;
    step = {.literal = take_until('{', '}')};
    if (at_ == end_) return true;
    const char brace = *at_++;
    if (brace == '}' || at_ == end_ || *at_ == '{') {
      step.literal = {step.literal.data(), step.literal.size() + 1};
      skip(brace);
      return true;
    }
    step.index = take_index(':');
    if (skip(':')) {
      const char* const start = at_;
      for (std::size_t count = 0; take_until('{', '}'), skip('{'); skip('}')) {
        step.inner[count++ % 2] = take_index('}');
      }
      step.spec = {start, static_cast<std::size_t>(at_ - start)};
      step.simple.parse(step.spec);
    }
    skip('}');
    return true;
  }

 private:
  bool skip(char wanted) noexcept {
    if (at_ == end_ || *at_ != wanted) return false;
    ++at_;
    return true;
  }

  std::string_view take_until(char one, char other) noexcept {
    const char* const start = at_;
    while (at_ != end_ && *at_ != one && *at_ != other) ++at_;
    return {start, static_cast<std::size_t>(at_ - start)};
  }

  SOTTO_DETAIL_OUTLINE std::size_t take_index(char end) noexcept {
    const std::string_view text = take_until(end, '}');
    if (text.empty()) return next_index_++;
    const auto index = parse_number(text, argument_limit);
    return index ? static_cast<std::uint8_t>(*index) : argument_limit;
  }

  const char* at_;
  const char* end_;
  std::size_t next_index_ = 0;
};

struct argument_list {
  const item* values = nullptr;
  std::size_t count = 0;
};

// Appends the field as a format of one argument, with numbers in place of the inner fields. Returns
// the cause of an error, or null.
inline const char* append_flat_field(buffer& out, const format_step& field, bool is_text,
                                     argument_list arguments) {
  append_text(out, "{:");
  std::size_t inner_count = 0;
  const char* const end = field.spec.data() + field.spec.size();
  for (const char* at = field.spec.data(); at != end;) {
    const bool is_precision = out.end()[-1] == '.';
    std::uint64_t number = 0;
    if (*at == '{') {
      while (at != end && *at++ != '}') continue;
      const std::size_t index = field.inner[inner_count++ % 2];
      if (index >= arguments.count || arguments.values[index].size != sizeof number)
        return "width is not an integer";
      number = load<std::uint64_t>(arguments.values[index].data);
      if (number != 0 || is_precision) append_number(out, static_cast<std::int64_t>(number));
    } else if (is_digit(*at)) {
      for (; at != end && is_digit(*at) && number <= INT32_MAX; ++at) {
        number = number * 10 + static_cast<std::uint64_t>(*at - '0');
        out.append(*at);
      }
    } else {
      out.append(*at++);
    }
    if (number > (is_precision && is_text ? INT32_MAX : format_width_limit))
      return "width or precision is not in 0..65536";
  }
  out.append('}');
  return nullptr;
}

// Replaces everything from `start` on with the plain value and the cause of the error.
SOTTO_DETAIL_COLD void refuse_field(buffer& out, std::size_t start, item value, const char* cause) {
  out.truncate(start);
  append_scalar(out, value);
  for (const char* part : {"[format error: ", cause, "]"}) append_text(out, part);
}

SOTTO_DETAIL_OUTLINE void append_with_any_spec(buffer& out, const format_step& field, item value,
                                               argument_list arguments) {
  const std::size_t start = out.size();
  const auto refuse = [&](const char* cause) { refuse_field(out, start, value, cause); };
  if (const char* cause = append_flat_field(out, field, value.type == item_type::text, arguments))
    return refuse(cause);
  contain([&] { format_with_fmt(out, start, out.view(start), value); }, refuse);
}

inline void append_with_spec(buffer& out, const format_step& field, item value,
                             argument_list arguments = {}) {
  if (!field.simple.append(out, value)) append_with_any_spec(out, field, value, arguments);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
