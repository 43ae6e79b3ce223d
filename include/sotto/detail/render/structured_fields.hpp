// Prints a record's fields in one of the layouts. The result is valid whatever bytes they hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "distinct_fields.hpp"
#include "layouts.hpp"
#include "nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Whether the text is a number of JSON that is not too large for a reader to hold as a double.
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

// Appends to one line, and lives only while that is made, so it needs no lock.
class field_writer {
 public:
  field_writer(buffer& out, const layout& format) noexcept
      : out_(out), layout_(format), is_otlp_(format.syntax == value_syntax::otlp) {}

  // Appends the fields as `step` says, and then the layout's ids and service.
  SOTTO_DETAIL_OUTLINE void append_fields(const line_step& step, std::string_view items) {
    const distinct_fields fields(items);
    const item* trace_id = nullptr;
    const item* span_id = nullptr;
    const item* service = nullptr;
    bool is_open = false;
    for (const auto& [key, value] : fields) {
      if (!layout_.trace_id.empty()) {
        const std::string_view name = key.text();
        if (name == "service" || name == "service.name") service = &value;
        const bool is_trace = name == "trace_id";
        if ((is_trace || name == "span_id") && is_id(value, is_trace ? 32 : 16)) {
          (is_trace ? trace_id : span_id) = &value;
          continue;
        }
      }
      if (layout_.syntax == value_syntax::logfmt) {
        append_pair(key, value);
      } else {
        is_open || is_otlp_ ? put(',') : put(step.before);
        append_member(key, value, 0);
      }
      is_open = true;
    }
    if (is_open) put(step.after);
    if (!layout_.trace_id.empty()) {
      put(layout_.after_fields);
      append_named({layout_.trace_id}, trace_id);
      append_named({layout_.span_id}, span_id);
      put(layout_.after_ids);
      append_named(layout_.service, service);
    }
  }

 private:
  void put(std::string_view text) { append_text(out_, text); }
  void put(char c) { out_.append(c); }

  // OTLP refuses a whole request for an id that is not `digits` hexadecimal digits.
  bool is_id(const item& value, std::size_t digits) const noexcept {
    if (!is_otlp_) return true;
    if (value.type != item_type::text || value.size != digits) return false;
    for (const char c : value.text()) {
      if (!is_digit(c) && (to_lower(c) < 'a' || to_lower(c) > 'f')) return false;
    }
    return true;
  }

  SOTTO_DETAIL_OUTLINE void append_named(affixes name, const item* value) {
    if (!value || name.before.empty()) return;
    put(name.before);
    append_string(*value, 0);
    put(name.after);
  }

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

  // Puts "fields." before the key at `start` if it is empty or one of the line's own. A key that
  // has that prefix already gets another, so that the two cannot clash.
  SOTTO_DETAIL_OUTLINE void avoid_taken_key(std::size_t start, std::size_t size) {
    constexpr std::string_view prefix = "fields.";
    const std::string_view key(out_.data() + start, size);
    bool is_taken = key.empty() || key.starts_with(prefix);
    for (const std::string_view taken : layout_.taken_keys) is_taken = is_taken || key == taken;
    if (!is_taken) return;
    insert_fill(out_, start, prefix.size(), ' ');
    copy_bytes(out_.data() + start, prefix);
  }

  // Prints a field in logfmt. That has no way to quote a key, so `_` replaces its awkward bytes.
  SOTTO_DETAIL_OUTLINE void append_pair(item key, item value) {
    put(' ');
    const std::size_t key_start = out_.size();
    append_argument(out_, key);
    for (char* at = out_.data() + key_start; at != out_.end(); ++at) {
      if (static_cast<unsigned char>(*at) <= ' ' || *at == '=' || *at == '"') *at = '_';
    }
    escape_from(out_, key_start, escaping::one_line);
    avoid_taken_key(key_start, out_.size() - key_start);
    put('=');
    const std::size_t start = out_.size();
    append_argument(out_, value);
    if (is_textual(value)) quote_field_from(out_, start, escaping::json);
  }

  SOTTO_DETAIL_OUTLINE void append_member(item key, item value, int depth) {
    if (is_otlp_) put(R"({"key":)");
    const std::size_t start = out_.size() + 1;
    append_string(key, depth);
    if (is_otlp_) {
      if (depth == 0) avoid_taken_key(start, out_.size() - 1 - start);
      put(R"(,"value")");
    }
    put(':');
    append_value(value, depth);
    if (is_otlp_) put('}');
  }

  // JSON has no NaN or infinity, and OTLP no unsigned integer, so such values are strings.
  SOTTO_DETAIL_OUTLINE void append_value(item value, int depth) {
    if (value.type == item_type::nested) {
      if (append_structure(value.nested(), depth)) return;
      if (const std::optional<item> number = wrapped_number(value.nested())) {
        return number->type == item_type::text ? append_digits(*number)
                                               : append_value(*number, depth);
      }
    }
    if (is_integer(value) && !is_otlp_) return append_scalar(out_, value);
    if (is_floating(value) && bits_of(value).is_finite()) return append_real(value);
    if (value.type == item_type::boolean) {
      if (is_otlp_) put(R"({"boolValue":)");
      append_scalar(out_, value);
    } else {
      const bool is_int = value.type == item_type::signed_integer ||
                          (is_integer(value) && load<std::int64_t>(value.data) >= 0);
      if (is_otlp_) put(is_int ? std::string_view(R"({"intValue":)") : R"({"stringValue":)");
      append_string(value, depth);
    }
    if (is_otlp_) put('}');
  }

  // It always gets a point or an exponent, since an indexer would take 12 for an integer.
  SOTTO_DETAIL_OUTLINE void append_real(item value) {
    if (is_otlp_) put(R"({"doubleValue":)");
    const std::size_t start = out_.size();
    append_scalar(out_, value);
    const char* at = out_.end();
    while (at != out_.data() + start && at[-1] != '.' && at[-1] != 'e') --at;
    if (at == out_.data() + start) put(".0");
    if (is_otlp_) put('}');
  }

  SOTTO_DETAIL_COLD void append_digits(item digits) {
    if (digits.role == real_digits) return append_real(digits);
    if (!is_otlp_) return put(digits.text());
    std::int64_t fitting = 0;
    const auto [end, error] = std::from_chars(digits.data, digits.data + digits.size, fitting);
    const bool fits = error == std::errc() && end == digits.data + digits.size;
    put(fits ? std::string_view(R"({"intValue":)") : R"({"stringValue":)");
    append_string(digits, 0);
    put('}');
  }

  // Returns false, having appended nothing, if the value is to be a string.
  SOTTO_DETAIL_COLD bool append_structure(nested_value value, int depth) {
    const nested_kind kind = value.kind();
    if (depth >= nesting_limit || (kind != nested_kind::object && kind > nested_kind::tuple))
      return false;
    const char* separator = "";
    const bool has_keys = kind == nested_kind::object || kind == nested_kind::map;
    if (has_keys) {
      const distinct_fields members(value.items());
      if (kind == nested_kind::map && members.had_repeats()) return false;
      put(is_otlp_ ? R"({"kvlistValue":{"values":[)" : "{");
      for (const auto& member : members) {
        put(std::exchange(separator, ","));
        append_member(member.key, member.value, depth + 1);
      }
    } else {
      put(is_otlp_ ? R"({"arrayValue":{"values":[)" : "[");
      item_reader elements(value.items());
      for (item element{}; elements.read(element);) {
        put(std::exchange(separator, ","));
        append_value(element, depth + 1);
      }
    }
    put(is_otlp_ ? "]}}" : has_keys ? "}" : "]");
    return true;
  }

  buffer& out_;
  const layout& layout_;
  bool is_otlp_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
