// Redaction for a format that fmt is to apply. fmt's formatters know nothing of secrets, so a field
// that could show one is replaced, in the format itself, by the redacted text of its argument:
//
//   "{} sent {}"  with 7 and a map  becomes  "{0} sent {{\"password\": [redacted]}}"
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "nested.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Rewrites one format. It refers to the arguments that it is given, and needs no lock.
class format_rewriter {
 public:
  // `arguments` are redacted items: for each argument a key, which is its name or is empty, and a
  // value. Only a nested value can replace a field.
  explicit format_rewriter(std::string_view arguments) noexcept : arguments_(arguments) {}

  // Returns nothing if every field is left to fmt. Mistakes are copied, for fmt to report.
  SOTTO_DETAIL_COLD std::optional<std::string> rewrite(std::string_view format) {
    bool has_replaced = false;
    while (!format.empty()) {
      if (format.starts_with("{{") || !format.starts_with('{')) {
        copy_from(format, format.starts_with('{') ? 2 : format.find('{'));
        continue;
      }
      const std::size_t start = out_.size();
      const std::optional<item> value = copy_reference(format);
      const bool has_spec = format.starts_with(':') && !format.starts_with(":}");
      copy_spec(format);
      // Only fmt can apply a specification, so it keeps such a field if nothing is left out.
      if (!value || value->type != item_type::nested || (has_spec && !has_mark(*value))) continue;
      out_.truncate(start);
      append_as_literal(*value);
      has_replaced = true;
    }
    return has_replaced ? std::optional(std::string(out_.view())) : std::nullopt;
  }

 private:
  SOTTO_DETAIL_COLD std::string_view copy_from(std::string_view& format, std::size_t size) {
    const std::string_view part = format.substr(0, size);
    format.remove_prefix(part.size());
    append_text(out_, part);
    return part;
  }

  // Copies a field's `{` and its name or number, and returns its argument. A field that has neither
  // is given its number, since one before it may be replaced.
  SOTTO_DETAIL_COLD std::optional<item> copy_reference(std::string_view& format) {
    copy_from(format, 1);
    const std::string_view name = copy_from(format, format.find_first_of(":}"));
    if (name.empty()) append_number(out_, static_cast<std::int64_t>(next_index_));
    const auto wanted = name.empty() ? next_index_++ : parse_number(name, INT32_MAX);
    item_reader reader(arguments_);
    std::uint64_t index = 0;
    for (item key{}, value{}; reader.read(key) && reader.read(value); ++index) {
      if (wanted ? index == *wanted : key.text() == name) return value;
    }
    return std::nullopt;
  }

  // Copies the rest of a field, which may hold other fields as its width and its precision.
  void copy_spec(std::string_view& format) {
    for (int open = 1; open != 0 && !format.empty();) {
      if (format.starts_with('{')) {
        copy_reference(format);
        ++open;
      } else if (copy_from(format, 1) == "}") {
        --open;
      }
    }
  }

  // Whether any part of the value is hidden, or was cut and so could not be looked at.
  static bool has_mark(const item& value) noexcept {
    if (value.type != item_type::nested) return false;
    item_reader inner(value.nested().items());
    for (item part{}; inner.read(part);) {
      if (has_mark(part)) return true;
    }
    return has_kind(value, nested_kind::mark);
  }

  void append_as_literal(const item& value) {
    buffer text;
    append_argument(text, value);
    for (const char c : text.view())
      insert_fill(out_, out_.size(), c == '{' || c == '}' ? 2 : 1, c);
  }

  std::string_view arguments_;
  std::uint64_t next_index_ = 0;
  buffer out_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
