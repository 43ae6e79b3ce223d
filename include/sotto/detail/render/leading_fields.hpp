// Saves printing the same fields again for each record. The fields of the process lead every
// record, and those of a scope or a logger lead many in a row.
#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

#include "../record/item.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Keeps the text of the leading fields that recent records have had in common. It serves one
// format, and has a fixed size, so that a crash report needs no memory for it. It has no lock: its
// owner serialises the calls.
class leading_fields {
 public:
  // Returns the size of the known fields if `items` begin with them, and otherwise 0. To learn a
  // text it calls `print(fields)`, which must append to `scratch`, and then takes that back.
  template <class Print>
  SOTTO_DETAIL_INLINE std::size_t match(std::string_view items, buffer& scratch, Print print) {
    const bool is_known = text_size_ != 0 && items.size() >= items_size_ &&
                          std::memcmp(items_, items.data(), items_size_) == 0;
    return SOTTO_DETAIL_LIKELY(is_known) ? items_size_ : learn(items, scratch, print);
  }

  // Returns the text of the fields that match() has found, padded for buffer::append_padded().
  std::string_view text() const noexcept { return {text_, text_size_}; }

  // Returns how many fields that text stands for.
  std::size_t count() const noexcept { return count_; }

 private:
  static constexpr std::size_t items_limit = 512;
  static constexpr std::size_t text_limit = 2048;

  // Keeps only the fields that these items begin with too. If there are none, it notes the items'
  // own for the next record to be compared with, and returns false.
  bool keep_common_fields(std::string_view items) noexcept {
    text_size_ = count_ = 0;
    std::size_t common = 0;
    std::size_t whole = 0;
    item_reader reader(items.substr(0, items_limit));
    const char* const start = items.data();
    std::string_view key;
    for (item value{}; reader.read(item_role::key, key) && reader.next_is(item_role::value) &&
                       reader.read(value);) {
      const bool were_all_common = common == whole;
      whole = static_cast<std::size_t>(reader.rest().data() - start);
      if (were_all_common && whole <= items_size_ &&
          std::memcmp(items_ + common, start + common, whole - common) == 0) {
        common = whole;
        ++count_;
      } else if (common != 0) {
        break;
      }
    }
    items_size_ = common != 0 ? common : items.copy(items_, whole);
    return common != 0;
  }

  template <class Print>
  SOTTO_DETAIL_OUTLINE std::size_t learn(std::string_view items, buffer& scratch, Print print) {
    if (!keep_common_fields(items)) return 0;
    const std::size_t start = scratch.size();
    print(std::string_view(items_, items_size_));
    const std::string_view printed = scratch.view(start);
    if (printed.size() <= text_limit) text_size_ = printed.copy(text_, text_limit);
    scratch.truncate(start);
    return text_size_ != 0 ? items_size_ : 0;
  }

  std::size_t items_size_ = 0;
  std::size_t text_size_ = 0;  // 0 while only one record has had these fields
  std::size_t count_ = 0;
  char items_[items_limit]{};
  char text_[text_limit + buffer::padding]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
