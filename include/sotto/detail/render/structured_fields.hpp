// Prints a record's fields in one of the layouts. The result is valid whatever bytes they hold.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "indexed_fields.hpp"
#include "leading_fields.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Appends to one line, and lives only while that is made, so it needs no lock.
class field_writer {
 public:
  field_writer(buffer& out, const layout& format) noexcept
      : out_(out), layout_(format), values_(out, format.syntax) {}

  // Appends the fields as `step` says, and then the layout's ids and service. If `known` is not
  // null, the items begin with its fields, and its text saves printing them.
  SOTTO_DETAIL_OUTLINE void append_fields(const line_step& step, std::string_view items,
                                          const leading_fields* known = nullptr) {
    const distinct_fields fields(items);
    if (!layout_.trace_id.empty()) return append_for_collector(step, fields);
    const auto* field = fields.begin();
    if (known && !fields.had_repeats()) {
      out_.append_padded({known->text().data(), known->text().size() - step.after.size()});
      field += known->count();
    }
    for (; field != fields.end(); ++field) {
      if (layout_.syntax == value_syntax::logfmt) {
        append_pair(field->key, field->value);
      } else {
        field != fields.begin() ? put(',') : put(step.before);
        append_member(field->key, field->value);
      }
    }
    if (field != fields.begin()) put(step.after);
  }

 private:
  static constexpr std::size_t trace_digits = 32;
  static constexpr std::size_t span_digits = 16;

  bool is_otlp() const noexcept { return layout_.syntax == value_syntax::otlp; }
  void put(std::string_view text) { append_text(out_, text); }
  void put(char c) { out_.append(c); }

  SOTTO_DETAIL_OUTLINE void append_for_collector(const line_step& step,
                                                 const distinct_fields& fields) {
    indexed_fields indexed(out_);
    const item* trace_id = nullptr;
    const item* span_id = nullptr;
    const item* service = nullptr;
    bool is_open = false;
    for (const auto& field : fields) {
      const std::string_view name = field.key.text();
      if (name == "service" || name == "service.name") service = &field.value;
      const bool is_trace = name == "trace_id";
      if ((is_trace || name == "span_id") &&
          is_id(field.value, is_trace ? trace_digits : span_digits)) {
        (is_trace ? trace_id : span_id) = &field.value;
        continue;
      }
      std::exchange(is_open, true) || is_otlp() ? put(',') : put(step.before);
      if (layout_.syntax == value_syntax::indexed) {
        indexed.append(field.key, field.value, static_cast<std::size_t>(fields.end() - &field - 1));
      } else {
        append_member(field.key, field.value);
      }
    }
    if (is_open) put(step.after);
    put(layout_.after_fields);
    if (trace_id) append_id(layout_.trace_id, *trace_id, trace_digits);
    if (span_id) append_id(layout_.span_id, *span_id, span_digits);
    put(layout_.after_ids);
    if (!service || layout_.service.before.empty()) return;
    put(layout_.service.before);
    values_.append_string(*service, 0);
    put(layout_.service.after);
  }

  // Returns the integer or the digits that the value stands for, if any.
  static std::optional<item> integer_in(const item& value) noexcept {
    const auto number = value.type == item_type::nested ? wrapped_number(value.nested()) : value;
    const bool is_wide =
        number && number->type == item_type::text && number->role == integer_digits;
    return number && (is_wide || is_integer(*number)) ? number : std::nullopt;
  }

  // To Cloud Trace and OTLP, zero means no id. OTLP also refuses a whole request for an id that is
  // not `digits` hexadecimal digits.
  bool is_id(const item& value, std::size_t digits) const noexcept {
    if (layout_.syntax == value_syntax::indexed) return true;
    const item plain = integer_in(value).value_or(value);
    if (is_integer(plain)) return !is_otlp() && load<std::uint64_t>(plain.data) != 0;
    if (plain.text().find_first_not_of('0') == std::string_view::npos) return false;
    return !is_otlp() ||
           (value.type == item_type::text && value.size == digits &&
            value.text().find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos);
  }

  SOTTO_DETAIL_OUTLINE void append_id(std::string_view name, item value, std::size_t digits) {
    put(name);
    const std::optional<item> number = integer_in(value);
    if (!number || layout_.syntax != value_syntax::doubles) return values_.append_string(value, 0);
    char decimal[number_size_limit];
    append_as_hex(
        is_integer(*number)
            ? std::string_view(decimal, write_unsigned(decimal, load<std::uint64_t>(number->data)))
            : number->text(),
        digits);
  }

  // Appends the lowest `count` hexadecimal digits of a decimal number of any width, as a string.
  SOTTO_DETAIL_COLD void append_as_hex(std::string_view decimal, std::size_t count) {
    int digits[trace_digits]{};  // the lowest first
    for (const char c : decimal) {
      if (!is_digit(c)) continue;
      for (int carry = c - '0'; int& digit : digits) {
        carry += 10 * digit;
        digit = carry % 16;
        carry /= 16;
      }
    }
    put('"');
    while (count != 0) put("0123456789abcdef"[digits[--count]]);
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

  SOTTO_DETAIL_OUTLINE void append_member(item key, item value) {
    values_.begin_member();
    const std::size_t start = out_.size() + 1;
    values_.append_string(key, 0);
    if (is_otlp()) avoid_taken_key(start, out_.size() - 1 - start);
    values_.end_member(value, 0);
  }

  buffer& out_;
  const layout& layout_;
  json_values values_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
