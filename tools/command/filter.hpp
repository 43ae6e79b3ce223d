// The one filter that every verb applies: --spec, --since, --until, --grep and --where.
#pragma once

#include <sotto/detail/filter/spec.hpp>
#include <string>
#include <unordered_map>
#include <vector>

#include "fields.hpp"
#include "verb.hpp"

namespace sotto_tool {

// Parses a spec that the user gave. Throws usage_error if it has a bad entry.
detail::spec checked_spec(std::string_view text);

// One test of --where, such as "ms>10". docs/reading-logs.md says how values compare.
class condition {
 public:
  // Throws usage_error if the text is no such test.
  explicit condition(std::string_view text);

  bool holds(const entry& record);
  // Returns the key, if this compares a field of the record itself with a number.
  std::string_view number_key() const noexcept;
  // Whether it holds for that field with this value.
  bool holds(std::int64_t value) const noexcept;
  // Throws usage_error if the format does not hold what this tests.
  void check(const log_format& format) const;
  bool has_compared() const noexcept { return has_compared_; }
  bool has_found_field() const noexcept { return name_.was_found(); }
  // Reports a field that no record had. Returns false if no record could be tested.
  bool report() const;

 private:
  bool accepts(int order) const noexcept;
  std::optional<int> compare(const detail::item& value, bool has_types);

  std::string text_;
  field_name name_;
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
  std::string wanted_;
  bool is_quoted_ = false;
  std::optional<quantity> wanted_quantity_;
  std::optional<bool> wanted_truth_;
  int wanted_rank_ = 0;  // of a level
  bool has_compared_ = false;
  bool has_failed_to_compare_ = false;
  detail::buffer scratch_;
};

// A reader applies chosen() as it decodes, and whoever takes its records then asks passes().
class filter {
 public:
  // Reads filter_options. Throws usage_error if one is bad.
  explicit filter(const arguments& given);
  filter(const filter&) = delete;
  filter& operator=(const filter&) = delete;

  // It refers to this filter, which must outlive the readers.
  const selection& chosen() const noexcept { return chosen_; }

  bool passes(const entry& record) { return !looks_inside_ || content_passes(record); }
  // Applies the whole filter, to a record whose reader has not applied chosen().
  bool passes_whole(const entry& record);

  // Leaves out the test of sites, for a source that has made it. Call this before the first record.
  void accept_every_site() { chosen_.wants_site = selection().wants_site; }

  // Has readers refuse a format that does not hold `name`, which must outlive them.
  void require(const field_name& name) { required_.push_back(&name); }

  // Call this after the last record. It tells of each test that could be applied to no record, and
  // returns the exit status.
  int report() const;

 private:
  bool content_passes(const entry& record);
  bool holds_texts(const entry& record);
  void check(const log_format& format) const;

  std::optional<detail::spec> spec_;
  std::unordered_map<std::uint64_t, bool> wanted_sites_;  // by their hashes
  selection chosen_;
  std::vector<condition> conditions_;
  std::vector<std::string> texts_;  // in lower case, if that is ignored
  bool ignores_case_;
  bool looks_inside_ = false;
  std::vector<const field_name*> required_;
  detail::buffer scratch_;
};

}  // namespace sotto_tool
