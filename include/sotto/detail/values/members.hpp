// Holds the members of a sotto::object, and encodes an object of numbers and strings in one pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "described.hpp"
#include "text_or_null.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A parameter for a name, a format or a key. These are read after sotto_describe has returned, so
// it refuses a temporary string.
struct lasting_text : text_or_null {
  lasting_text() = default;

  template <class Text>
  // NOLINTNEXTLINE(google-explicit-constructor)
  SOTTO_DETAIL_INLINE lasting_text(const Text& text) : text_or_null(text) {}

  template <one_of<std::string> Temporary>
  lasting_text(Temporary&&) {  // NOLINT(*-explicit-constructor,*-forwarding-reference-overload)
    static_assert(sizeof(Temporary) == 0, "a name or a key must outlive the object: use a literal");
  }
};

// How an object keeps a member that was passed as `Arg&&`. An lvalue that is not const is likely to
// be a local variable of sotto_describe, so it is copied if that is sure to be harmless.
template <class Arg, class Value = std::remove_cvref_t<Arg>>
using kept_member = std::conditional_t<
    !std::is_lvalue_reference_v<Arg> || std::is_same_v<Value, std::string_view> ||
        (std::is_same_v<Arg, Value&> &&
         (std::is_same_v<Value, std::string> || std::is_trivially_copy_constructible_v<Value>)),
    Value, const Value&>;

// The members form a list of types: no_members is the empty list, and member_list adds one at the
// end.
struct no_members {
  template <int Depth>
  static consteval bool are_flat() {
    return true;
  }
  SOTTO_DETAIL_INLINE static no_members flat() noexcept { return {}; }
  template <class Visit>
  SOTTO_DETAIL_INLINE static void for_each(const Visit&) noexcept {}
};

template <class Earlier, class Kept>
struct member_list {
  [[no_unique_address]] Earlier earlier;
  std::string_view key;
  Kept value;

  template <int Depth>
  static consteval bool are_flat() {
    return Earlier::template are_flat<Depth>() && is_flat<Kept, Depth>();
  }

  SOTTO_DETAIL_INLINE auto flat() const {
    using list = member_list<decltype(earlier.flat()), decltype(detail::flatten(value))>;
    return list{earlier.flat(), key, detail::flatten(value)};
  }

  template <class Visit>
  SOTTO_DETAIL_INLINE void for_each(const Visit& visit) const {
    earlier.for_each(visit);
    visit(key, value);
  }
};

// Holds an object's name and members until they are encoded. It does not own its texts.
template <class Members>
struct object_parts {
  std::string_view name;
  std::string_view format;  // If it is empty, the members print as key=value.
  [[no_unique_address]] Members members;

  SOTTO_DETAIL_INLINE auto flat() const {
    return object_parts<decltype(members.flat())>{name, format, members.flat()};
  }

  // Calls `visit(role, value)` for each inner item.
  template <class Visit>
  SOTTO_DETAIL_INLINE void for_each_item(const Visit& visit) const {
    visit(item_role::origin, name);
    if (!format.empty()) visit(item_role::origin, format);
    members.for_each([&](std::string_view key, const auto& value) __attribute__((always_inline)) {
      visit(item_role::key, key);
      visit(item_role::value, value);
    });
  }
};

// Names and keys are nearly always literals. The compiler learns their sizes too late for
// copy_bytes(), but in time to turn a memcpy into a few stores.
SOTTO_DETAIL_INLINE char* encode_literal(char* to, item_role role, std::string_view text) noexcept {
  to = store(store(to, tag_of(role, item_type::text)), static_cast<std::uint32_t>(text.size()));
  std::memcpy(to, text.data(), text.size());
  return to + text.size();
}

// These two take the result of flat().
template <class Members>
SOTTO_DETAIL_INLINE std::size_t encoded_size(const object_parts<Members>& flat) noexcept {
  std::size_t size = nested_item_overhead;
  flat.for_each_item([&](item_role, const auto& value)
                         __attribute__((always_inline)) { size += encoded_size(value); });
  return size;
}

template <class Members>
SOTTO_DETAIL_INLINE char* encode(char* start, item_role role,
                                 const object_parts<Members>& flat) noexcept {
  char* to = begin_nested(start, role, nested_kind::object);
  flat.for_each_item([&]<class Value>(item_role inner, const Value& value)
                         __attribute__((always_inline)) {
                           if constexpr (std::is_same_v<Value, std::string_view>) {
                             if (inner != item_role::value)
                               return void(to = encode_literal(to, inner, value));
                           }
                           to = encode(to, inner, value);
                         });
  end_nested(start, to);
  return to;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
