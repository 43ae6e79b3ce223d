// Makes a type of your own loggable, with no formatter:
//
//   inline auto sotto_describe(const order& o) {
//     return sotto::object("order").with("id", o.id).with("price", o.price).with("side", o.side);
//   }
//   inline std::string_view sotto_describe(side s) { return s == side::buy ? "buy" : "sell"; }
//
//   SOTTO_INFO("placed {}", o);  // placed order{id=7, price=1.5, side=buy}
//
// Declare sotto_describe in the type's namespace, before the statements that log the type. It
// returns any value that can be logged, and comes before a formatter and an operator<<. It runs on
// the calling thread, only for a statement that is on, and may throw or log as a formatter may.
// What it returns is copied into the record, which keeps no pointer to your data or your code.
#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "detail/values/members.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI {

// A name and some members. Each with() gives a new type, so return it as `auto`.
template <class Members = detail::no_members>
class [[nodiscard]] object {
 public:
  // The text is `name{key=value, ...}`, or else `format` with the members as its arguments, as in
  // "#{} at {:.2f}". A format takes up to 32, and is checked when it is printed. JSON ignores it.
  SOTTO_DETAIL_INLINE explicit object(detail::lasting_text name, detail::lasting_text format = {})
      : parts_{name.view, format.view, {}} {}

  // Adds a member. The object copies numbers, pointers and views, and takes over temporaries. It
  // may refer to anything else, so pass a local variable with std::move.
  template <class Value>
      SOTTO_DETAIL_INLINE auto with(detail::lasting_text key, const Value& value) && requires
      std::is_scalar_v<Value> {
    return extended<std::remove_cv_t<Value>>(key, value);
  }

  template <class Arg>
      SOTTO_DETAIL_INLINE auto with(detail::lasting_text key, Arg&& value) &&
      requires(!std::is_scalar_v<std::remove_reference_t<Arg>>) {
    return extended<detail::kept_member<Arg>>(key, std::forward<Arg>(value));
  }

  // The same, on a copy of this object.
  template <class Value>
  SOTTO_DETAIL_INLINE auto with(detail::lasting_text key,
                                const Value& value) const& requires std::is_scalar_v<Value> {
    return object(*this).with(key, value);
  }

  template <class Arg>
  SOTTO_DETAIL_INLINE auto with(detail::lasting_text key, Arg&& value) const& requires(
      !std::is_scalar_v<std::remove_reference_t<Arg>>) {
    return object(*this).with(key, std::forward<Arg>(value));
  }

  // For sotto's own use.
  using sotto_members = Members;
  SOTTO_DETAIL_INLINE const detail::object_parts<Members>& parts() const noexcept { return parts_; }

 private:
  template <class>
  friend class object;

  template <class Earlier, class Arg>
  SOTTO_DETAIL_INLINE object(detail::object_parts<Earlier>& earlier, std::string_view key,
                             Arg&& value)
      : parts_{earlier.name,
               earlier.format,
               {std::move(earlier.members), key, std::forward<Arg>(value)}} {}

  template <class Kept, class Arg>
  SOTTO_DETAIL_INLINE auto extended(detail::lasting_text key, Arg&& value) {
    return object<detail::member_list<Members, Kept>>(parts_, key.view, std::forward<Arg>(value));
  }

  detail::object_parts<Members> parts_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI
