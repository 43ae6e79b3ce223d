// Numbers the conditions of the specs in force, and finds those that a run of fields meets.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../filter/condition.hpp"
#include "redactor.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Each condition has a bit, which means something only with the set's version. It has no lock: the
// router owns one, and each thread has a copy.
class condition_set {
 public:
  std::uint32_t version = 0;
  redactor secrets;
  std::string process_fields;  // as items

  std::size_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  void clear() noexcept {
    items_.clear();
    size_ = 0;
  }

  // If memory runs out, this set is left with a version that is never in force.
  SOTTO_DETAIL_COLD void assign(const condition_set& other) {
    version = 0;
    secrets = other.secrets;
    process_fields = other.process_fields;
    items_ = other.items_;
    size_ = other.size_;
    version = other.version;
  }

  // Returns 0 for a condition that is not in the set.
  SOTTO_DETAIL_OUTLINE std::uint32_t bit_of(const field_condition& wanted) const noexcept {
    return bits_if(wanted.key, [&](std::string_view value) { return value == wanted.value; });
  }

  // Returns false if the condition is new and the set is full.
  SOTTO_DETAIL_COLD bool add(const field_condition& added) {
    if (bit_of(added) != 0) return true;
    if (size_ == condition_limit) return false;
    buffer pair;
    for (const std::string_view text : {added.key, added.value})
      append_item(pair, item_role::value, text);
    items_.append(pair.view());
    ++size_;
    return true;
  }

  // Returns the bits of the conditions that the fields among `items` meet. A value is compared by
  // the text that it prints as, and one that is redacted meets none.
  SOTTO_DETAIL_COLD std::uint32_t met_by(std::string_view items) const {
    std::uint32_t met = 0;
    item_reader reader(items);
    for (item key{}, value{}; reader.read(key); items = reader.rest()) {
      if (key.role != item_role::key || key.type != item_type::text || !reader.read(value) ||
          bits_if(key.text(), [](std::string_view) { return true; }) == 0) {
        continue;
      }
      buffer safe;
      secrets.append_redacted(safe, items.substr(0, items.size() - reader.rest().size()));
      item_reader field(safe.view());
      if (!field.read(key) || !field.read(value) || has_kind(value, nested_kind::mark)) continue;
      buffer text;
      append_argument(text, value);
      met |= bit_of({{}, key.text(), text.view()});
    }
    return met;
  }

 private:
  template <class Test>
  std::uint32_t bits_if(std::string_view wanted_key, Test accepts_value) const noexcept {
    std::uint32_t bits = 0;
    item_reader reader(items_);
    std::string_view key;
    std::string_view value;
    for (std::uint32_t bit = 1;
         reader.read(item_role::value, key) && reader.read(item_role::value, value); bit <<= 1) {
      if (key == wanted_key && accepts_value(value)) bits |= bit;
    }
    return bits;
  }

  std::string items_;  // a key and a value for each bit, from the lowest
  std::size_t size_ = 0;
};

// The conditions that one execution of a statement meets. By default it meets none.
struct met_conditions {
  const condition_set* set = nullptr;
  std::uint32_t bits = 0;

  bool includes(const field_condition& wanted) const noexcept {
    return bits != 0 && (set->bit_of(wanted) & bits) != 0;
  }
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
