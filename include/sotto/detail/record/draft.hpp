// Defines the draft, which holds a record while its statement is still adding items to it.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "../base/exceptions.hpp"
#include "item.hpp"
#include "route.hpp"
#include "site.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct call_site;

// Whether the value is encoded as one item that has no others inside it.
template <class Value>
inline constexpr bool is_scalar_item =
    std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string_view> ||
    std::is_same_v<Value, address>;

// Threads keep a pool of drafts, so a statement allocates nothing. A statement owns its draft
// outright, since its operands may log, throw, or resume on another thread. So a draft has no lock.
//
// Adding an item never throws. If memory runs out, or the draft would pass its size limit, the text
// "[left out: too large]" takes the item's place.
class draft {
 public:
  static constexpr std::size_t size_limit = std::size_t{1} << 30;
  static constexpr int no_error = -1;

  route destination = 0;
  const call_site* call = nullptr;  // null if the site is self-described, or in a call trace
  site_id site = self_described;
  int error = no_error;    // an errno value whose text is to end the message
  bool streaming = false;  // operands go through the stream, which may hold a manipulator's state
  bool must_stop = false;  // a FATAL or a failed check that has not been reported yet
  std::size_t lead_size = 0;       // of a failed check's own text, at the start of the message
  std::ostream* stream = nullptr;  // a draft_stream, made by the back end on first use
  draft* next_spare = nullptr;

  std::string_view items() const noexcept { return items_.view(); }

  // Returns the items from the first that is a key, or may hold one. Only those can have a secret.
  std::string_view keyed_items() const noexcept {
    return first_key_ < items_.size() ? items_.view(first_key_) : std::string_view();
  }

  template <class Value>
  SOTTO_DETAIL_INLINE void add(item_role role, Value value) noexcept {
    if (role == item_role::key || !is_scalar_item<Value>) note_key();
    const std::size_t size = encoded_size(value);
    if (SOTTO_DETAIL_LIKELY(size <= items_.room()) || grow_or_omit(role, size))
      items_.commit(encode(items_.end(), role, value));
  }

  // Adds the item only if there is room for it already, and returns whether there was.
  template <class Value>
  SOTTO_DETAIL_INLINE bool try_add(item_role role, Value value) noexcept {
    if (encoded_size(value) > items_.room()) return false;
    if (role == item_role::key || !is_scalar_item<Value>) note_key();
    items_.commit(encode(items_.end(), role, value));
    return true;
  }

  void add_site(const detail::site& origin) { append_site(items_, origin); }

  // Starts a text item that extend_text() adds to, until any other item follows.
  void begin_text(item_role role) noexcept {
    const std::size_t start = items_.size();
    add(role, std::string_view());
    text_start_ = start + text_item_overhead;
    text_end_ = items_.size() == text_start_ ? text_start_ : no_text;
  }

  // Appends to the last item if that is an open text, and otherwise starts an operand.
  void extend_text(std::string_view text) noexcept {
    if (text_end_ != items_.size()) begin_text(item_role::operand);
    if (text_end_ == no_text) return;
    if (text.size() > items_.room() && !grow(text.size())) text = omission;
    if (text.size() > items_.room()) return;
    items_.append(text);
    text_end_ = items_.size();
    store(items_.data() + text_start_ - sizeof(std::uint32_t),
          static_cast<std::uint32_t>(text_end_ - text_start_));
  }

  void end_text() noexcept { text_end_ = no_text; }

  // Starts a nested value, and returns what end_nested() takes once its inner items are added.
  std::size_t begin_nested(item_role role, nested_kind kind) noexcept {
    note_key();
    const std::size_t start = items_.size();
    if (nested_item_overhead > items_.room() && !grow_or_omit(role, nested_item_overhead))
      return no_text;
    items_.commit(detail::begin_nested(items_.end(), role, kind));
    return start;
  }

  void end_nested(std::size_t start) noexcept {
    if (start != no_text) detail::end_nested(items_, start);
    end_text();
  }

  // Takes back what has been added since items() had this size.
  void truncate(std::size_t size) noexcept {
    items_.truncate(size);
    first_key_ = 0;
    end_text();
  }

  void release_excess() noexcept { items_.release_excess(); }

  void clear() noexcept {
    items_.truncate(0);
    streaming = must_stop = false;
    lead_size = 0;
    first_key_ = SIZE_MAX;
    end_text();
  }

 private:
  static constexpr std::size_t no_text = SIZE_MAX;
  // If g++ exported it, it would be a GNU_UNIQUE symbol, which keeps a plugin loaded.
  SOTTO_DETAIL_LOCAL static constexpr std::string_view omission = "[left out: too large]";

  SOTTO_DETAIL_INLINE void note_key() noexcept {
    if (first_key_ == SIZE_MAX) first_key_ = items_.size();
  }

  SOTTO_DETAIL_COLD bool grow(std::size_t count) noexcept {
    if (items_.size() > size_limit || count > size_limit - items_.size()) return false;
    contain([&] { items_.reserve(count); }, [](const char*) {});
    return count <= items_.room();
  }

  // Makes room for an item. If it cannot, it adds the text for an omission, and returns false.
  SOTTO_DETAIL_COLD bool grow_or_omit(item_role role, std::size_t size) noexcept {
    if (grow(size)) return true;
    if (!try_add(role, omission) && grow(encoded_size(omission))) try_add(role, omission);
    return false;
  }

  buffer items_;
  std::size_t first_key_ = SIZE_MAX;  // the offset of keyed_items(), or that of an earlier item
  // These are the offsets of the open text. It is open only while it ends where the items do.
  std::size_t text_start_ = 0;
  std::size_t text_end_ = no_text;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
