// Prints an item as a value of JSON, in the form that a layout's reader takes. The result is valid
// whatever bytes the item holds.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

#include "distinct_fields.hpp"
#include "layouts.hpp"
#include "nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the text is a number of JSON, with no exponent that is too large for a double. It takes
// an exponent only as `e+` or `e-`, which is how sotto writes one.
SOTTO_DETAIL_COLD bool is_json_number(std::string_view text) noexcept {
  const auto take = [&text](std::string_view start) {
    return text.starts_with(start) && (text.remove_prefix(start.size()), true);
  };
  const auto take_digits = [&text] {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return !digits.empty();
  };
  take("-");
  if ((!take("0") && !take_digits()) || (take(".") && !take_digits())) return false;
  if (take("e+")) return parse_number(text, 307).has_value();
  return (!take("e-") || take_digits()) && text.empty();
}

// Returns the number that a `joined` value stands for, as item.hpp describes, or else nothing. The
// digits of a wide number come back as a text item.
SOTTO_DETAIL_OUTLINE std::optional<item> wrapped_number(nested_value value) noexcept {
  item_reader parts(value.items());
  item only{};
  if (value.kind() != nested_kind::joined || !parts.read(only) || !parts.rest().empty()) return {};
  if (is_integer(only) || is_floating(only)) return only;
  const bool has_digits =
      only.type == item_type::text && (only.role == integer_digits || only.role == real_digits);
  return has_digits && is_json_number(only.text()) ? std::optional(only) : std::nullopt;
}

// Whether the value is to be an array or an object. `depth` counts the values that it is inside.
inline bool is_structure(const item& value, int depth) noexcept {
  if (value.type != item_type::nested || depth >= nesting_limit) return false;
  return value.nested().kind() <= nested_kind::tuple || has_kind(value, nested_kind::object);
}

inline bool has_keys(const item& structure) noexcept {
  return has_kind(structure, nested_kind::object) || has_kind(structure, nested_kind::map);
}

// Replaces the bytes that have been appended since `start` with their base64.
SOTTO_DETAIL_COLD void rewrite_as_base64(buffer& out, std::size_t start) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::size_t size = out.size() - start;
  char* to = out.reserve((size + 2) / 3 * 4);
  for (std::size_t done = 0; done < size; done += 3) {
    const std::string_view group = out.view(start + done).substr(0, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      *to++ = i <= group.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  out.commit(to);
  out.erase(start, size);
}

// Escapes the inside of a string value, which has been appended since `start`. In OTLP it follows
// `stringValue":"`, and one that is not UTF-8 becomes a `bytesValue`, as the specification asks.
SOTTO_DETAIL_OUTLINE void escape_value_from(buffer& out, std::size_t start, value_syntax syntax) {
  if (syntax != value_syntax::otlp || is_utf8(out.view(start)))
    return rewrite_escaped(out, start, escaping::json);
  rewrite_as_base64(out, start);
  const std::size_t name_start = start - std::string_view(R"(stringValue":")").size();
  out.erase(name_start, 1);
  copy_bytes(out.data() + name_start, "bytes");
}

// Appends to one line, and lives only while that is made, so it needs no lock.
class json_values {
 public:
  json_values(buffer& out, value_syntax syntax) noexcept : out_(out), syntax_(syntax) {}

  // Appends the text of any item, quoted and escaped.
  SOTTO_DETAIL_OUTLINE void append_string(item value, int depth) {
    if (value.type == item_type::text && is_plain_text(value.text())) {
      char* const at = store(out_.reserve(std::size_t{value.size} + 2), '"');
      return out_.commit(store(copy_bytes(at, value.text()), '"'));
    }
    put('"');
    const std::size_t start = out_.size();
    append_argument(out_, value, depth);
    escape_from(out_, start, escaping::json);
    put('"');
  }

  SOTTO_DETAIL_OUTLINE void append_value(item value, int depth) {
    if (value.type == item_type::nested) {
      if (is_structure(value, depth) && append_structure(value, depth)) return;
      if (const std::optional<item> number = wrapped_number(value.nested())) {
        if (number->type != item_type::text) return append_value(*number, depth);
        return number->role == real_digits ? append_real(*number) : append_integer(*number);
      }
    }
    if (is_integer(value))
      return syntax_ == value_syntax::json ? append_scalar(out_, value) : append_integer(value);
    if (is_floating(value) && bits_of(value).is_finite()) return append_real(value);
    if (is_otlp()) return append_other_for_otlp(value, depth);
    // JSON has no NaN or infinity, so they are strings too.
    value.type == item_type::boolean ? append_scalar(out_, value) : append_string(value, depth);
  }

  // A member is begin_member(), its key as a string, and end_member().
  void begin_member() {
    if (is_otlp()) put(R"({"key":)");
  }

  SOTTO_DETAIL_INLINE void end_member(item value, int depth) {
    if (is_otlp()) put(R"(,"value")");
    put(':');
    append_value(value, depth);
    if (is_otlp()) put('}');
  }

 private:
  bool is_otlp() const noexcept { return syntax_ == value_syntax::otlp; }
  void put(std::string_view text) { append_text(out_, text); }
  void put(char c) { out_.append(c); }

  void quote_from(std::size_t start) {
    insert_fill(out_, start, 1, '"');
    put('"');
  }

  // An integer that the reader would round or refuse is a string.
  SOTTO_DETAIL_OUTLINE void append_integer(item value) {
    std::int64_t number = 0;
    bool fits = false;
    if (value.type == item_type::text) {
      const auto [end, error] = std::from_chars(value.data, value.data + value.size, number);
      fits = error == std::errc() && end == value.data + value.size;
    } else {
      number = load<std::int64_t>(value.data);
      fits = number >= 0 || value.type == item_type::signed_integer;
    }
    if (syntax_ == value_syntax::doubles) fits = fits && absolute(number) <= std::uint64_t{1} << 53;
    if (is_otlp()) put(fits ? std::string_view(R"({"intValue":)") : R"({"stringValue":)");
    const bool is_number = syntax_ == value_syntax::json || (fits && !is_otlp());
    is_number ? append_scalar(out_, value) : append_string(value, 0);
    if (is_otlp()) put('}');
  }

  // It always gets a point or an exponent, since an indexer would take 12 for an integer.
  SOTTO_DETAIL_OUTLINE void append_real(item value) {
    if (is_otlp()) put(R"({"doubleValue":)");
    const std::size_t start = out_.size();
    append_scalar(out_, value);
    const char* at = out_.end();
    while (at != out_.data() + start && at[-1] != '.' && at[-1] != 'e') --at;
    if (at == out_.data() + start) put(".0");
    if (syntax_ == value_syntax::json) return;
    if (is_otlp()) put('}');
    if (syntax_ == value_syntax::indexed && exceeds_float(out_.view(start))) quote_from(start);
  }

  // Whether a printed number is too large for a 32-bit float, as which an index holds reals.
  static bool exceeds_float(std::string_view number) noexcept {
    if (number.starts_with('-')) number.remove_prefix(1);
    const std::size_t end = number.find("e+");
    if (end == std::string_view::npos) return false;
    const std::string_view exponent = number.substr(end + 2);
    return exponent == "38" ? number.substr(0, end) > "3.4028235" : !parse_number(exponent, 37);
  }

  // Returns OTLP's name for NaN or an infinity, and nothing for any other value. The caller must
  // have dealt with finite floating items, which this would misname.
  static std::string_view name_of_special_real(item value) noexcept {
    if (is_floating(value)) {
      const double_bits bits = bits_of(value);
      return bits.all << 12 != 0 ? "NaN" : bits.is_negative() ? "-Infinity" : "Infinity";
    }
    std::string_view text;
    if (!has_kind(value, nested_kind::joined)) return {};
    item_reader(value.nested().items()).read(real_digits, text);
    if (text == "nan" || text == "-nan") return "NaN";
    return text == "inf" ? "Infinity" : text == "-inf" ? "-Infinity" : "";
  }

  SOTTO_DETAIL_OUTLINE void append_other_for_otlp(item value, int depth) {
    if (value.type == item_type::boolean)
      return put(*value.data != 0 ? R"({"boolValue":true})" : R"({"boolValue":false})");
    if (const std::string_view name = name_of_special_real(value); !name.empty()) {
      put(R"({"doubleValue":")");
      put(name);
    } else {
      put(R"({"stringValue":")");
      const std::size_t start = out_.size();
      append_argument(out_, value, depth);
      if (!is_plain_text(out_.view(start))) escape_value_from(out_, start, syntax_);
    }
    put(R"("})");
  }

  // Returns false, having appended nothing, for a map that repeats a key.
  SOTTO_DETAIL_COLD bool append_structure(item value, int depth) {
    const char* separator = "";
    if (has_keys(value)) {
      const distinct_fields members(value.nested().items());
      if (has_kind(value, nested_kind::map) && members.had_repeats()) return false;
      put(is_otlp() ? R"({"kvlistValue":{"values":[)" : "{");
      for (const auto& member : members) {
        put(std::exchange(separator, ","));
        begin_member();
        append_string(member.key, depth + 1);
        end_member(member.value, depth + 1);
      }
    } else {
      put(is_otlp() ? R"({"arrayValue":{"values":[)" : "[");
      item_reader elements(value.nested().items());
      for (item element{}; elements.read(element);) {
        put(std::exchange(separator, ","));
        append_value(element, depth + 1);
      }
    }
    put(is_otlp() ? "]}}" : has_keys(value) ? "}" : "]");
    return true;
  }

  buffer& out_;
  value_syntax syntax_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
