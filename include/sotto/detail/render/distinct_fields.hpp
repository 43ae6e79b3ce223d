// Lists the fields of a record, or the members of a value, with each key only once.
#pragma once

#include <cstdint>
#include <string_view>

#include "../base/array.hpp"
#include "../base/hash.hpp"
#include "../record/item.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Some readers refuse an object that repeats a key, so the last field of a name stands for all.
// This allocates only for more than `few` fields, and its time is linear. It points into the items,
// and is a local variable that needs no lock.
class distinct_fields {
 public:
  struct key_value {
    item key;
    item value;
  };

  SOTTO_DETAIL_OUTLINE explicit distinct_fields(std::string_view items) {
    constexpr item no_key{item_role::key, item_type::text, cut_text.size(), cut_text.data()};
    item_reader reader(items);
    item key = no_key;
    for (item next{};; key = next.role == item_role::key ? next : no_key) {
      if (std::string_view name; reader.read(item_role::key, name))
        key = {item_role::key, item_type::text, static_cast<std::uint32_t>(name.size()),
               name.data()};
      if (!reader.read(next)) break;
      if (next.role == item_role::value) add({key, next});
    }
    if (!many_.empty()) drop_repeats_of_many();
  }
  distinct_fields(const distinct_fields&) = delete;
  distinct_fields& operator=(const distinct_fields&) = delete;

  const key_value* begin() const noexcept { return first_; }
  const key_value* end() const noexcept { return first_ + count_; }
  bool had_repeats() const noexcept { return had_repeats_; }

 private:
  static constexpr std::size_t few = 32;

  void add(const key_value& field) {
    if (SOTTO_DETAIL_UNLIKELY(count_ == few)) return add_to_many(field);
    for (std::size_t i = 0; i < count_; ++i) {
      if (few_[i].key.text() != field.key.text()) continue;
      std::memmove(few_ + i, few_ + i + 1, (--count_ - i) * sizeof field);
      had_repeats_ = true;
      break;
    }
    few_[count_++] = field;
  }

  SOTTO_DETAIL_COLD void add_to_many(key_value field) {
    while (many_.size() < few) many_.push_back(few_[many_.size()]);
    many_.push_back(field);
  }

  // Goes through the fields backwards, and packs the fields that it keeps at the end.
  SOTTO_DETAIL_COLD void drop_repeats_of_many() {
    array<const key_value*> seen;
    seen.reserve(2 * many_.size());
    while (seen.size() < 2 * many_.size()) seen.push_back(nullptr);
    const auto seed = reinterpret_cast<std::uintptr_t>(seen.begin());
    key_value* kept = many_.end();
    for (const key_value* field = many_.end(); field != many_.begin();) {
      const std::string_view key = (--field)->key.text();
      std::size_t at = hash_text(key, seed) % seen.size();
      while (seen[at] && seen[at]->key.text() != key) at = (at + 1) % seen.size();
      if (!seen[at]) seen[at] = &(*--kept = *field);
    }
    had_repeats_ = had_repeats_ || kept != many_.begin();
    first_ = kept;
    count_ = static_cast<std::size_t>(many_.end() - kept);
  }

  key_value few_[few];
  array<key_value> many_;
  const key_value* first_ = few_;
  std::size_t count_ = 0;
  bool had_repeats_ = false;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
