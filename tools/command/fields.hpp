// Finds a field of a record by its name, and reads its value, in the same way for every format.
// Text and logfmt hold only strings, and JSON holds a duration as one, so a string may be a number.
#pragma once

#include <optional>
#include <set>
#include <sotto/detail/render/message.hpp>
#include <string>
#include <string_view>

#include "source.hpp"

namespace sotto_tool {

using detail::find_field;

struct quantity {
  long double value = 0;  // in nanoseconds, for a duration
  bool is_duration = false;
};

// Reads a number or a duration as sotto prints them: 12, -0.5, 1e+100, 1500ms. So it refuses the
// likes of 01234 and 12e40882, which are more likely to be names.
std::optional<quantity> read_quantity(std::string_view text);

// Returns the number that the value is, or that its text reads as.
std::optional<quantity> quantity_of(const detail::item& value);

// Returns the text as it was logged, without quotes or escapes. It may be in `scratch`.
std::string_view text_of(const detail::item& value, detail::buffer& scratch);

// A name that the user gave: a field's, or that of one of a record's own parts. `fields.` before a
// name always means the field. It remembers whether any record had it, to tell of a misspelling.
class field_name {
 public:
  enum class part { level, thread, pid, channel, file, line, field };

  // `option` says in messages where the name was given, as in "--where".
  field_name(std::string_view option, std::string_view name);

  const std::string& text() const noexcept { return text_; }
  const std::string& key() const noexcept { return key_; }  // without "fields."
  part kind() const noexcept { return kind_; }
  bool was_found() const noexcept { return was_found_; }

  // `out` lasts as long as the record, or until the next call.
  bool find(const entry& record, detail::item& out) {
    if (kind_ == part::field && was_found_) return find_field(record.items, key_, out);
    return find_and_learn(record, out);
  }

  // Throws usage_error if the format does not hold this part.
  void check(const log_format& format) const;

  // If records were searched and none had the field, says so and returns true.
  bool report_if_missing() const;

 private:
  bool find_and_learn(const entry& record, detail::item& out);

  std::string_view option_;
  std::string text_;
  std::string key_;
  part kind_ = part::field;
  bool was_found_ = false;
  bool has_namesake_ = false;
  std::uint64_t searched_ = 0;
  std::set<std::string, std::less<>> other_keys_;
  std::int64_t number_ = 0;
};

}  // namespace sotto_tool
