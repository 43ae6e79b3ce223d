// Checks a statement's format against its arguments at compile time.
#pragma once

#include <string_view>
#include <type_traits>

#include "../port/port.hpp"
#include "../values/value.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// This is the type of fmt::runtime(text). Such a text need not outlive the statement, so it is
// applied at once.
using runtime_format = decltype(fmt::runtime(fmt::string_view()));

inline std::string_view text_of(const runtime_format& format) noexcept {
  return {format.str.data(), format.str.size()};
}

template <class Source>
concept format_source = std::is_constructible_v<fmt::string_view, const Source&>;

// This type exists only so that its name appears in an error message.
struct pass_varying_text_as_an_argument;

// Whether the type alone shows that an argument cannot be a constant format.
template <class Source, class Value = std::remove_cvref_t<Source>>
concept mistaken_format = !std::is_same_v<Value, runtime_format> &&
                          (!format_source<Value> || std::is_same_v<Value, std::string> ||
                           (text_like<Value> && std::is_same_v<Source, Value&>));

template <class... Args>
inline constexpr bool any_c_string = ((c_string<Args> || char_array<Args>) || ...);

// Whether the format may hold `{:p}`. That asks for a C string's address, which a deferred copy of
// the string does not keep.
constexpr bool may_ask_for_address(std::string_view format) {
  for (std::size_t i = 1; i < format.size(); ++i) {
    if (format[i - 1] == 'p' && format[i] == '}') return true;
  }
  return false;
}

// A constant format that fmt has accepted for these arguments. Its text has static storage, so a
// call site can know it by its address.
template <class... Args>
class checked_format {
 public:
  // Clang names the advice when the source is not a constant.
  template <format_source Source, class Advice = pass_varying_text_as_an_argument>
  // NOLINTNEXTLINE(google-explicit-constructor)
  consteval checked_format(const Source& source) requires(!one_of<Source, std::string>)
      : checked_(source) {
    const auto view = static_cast<fmt::string_view>(source);
    text_ = {view.data(), view.size()};
    may_print_address_ = any_c_string<Args...> && may_ask_for_address(text_);
  }

  template <mistaken_format Source>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  checked_format(Source&&) requires(!std::is_same_v<std::remove_cvref_t<Source>, checked_format>)
      : checked_(fmt::runtime("")) {
    static_assert(!mistaken_format<Source>, R"(a format is a constant: write "{}", text)");
  }

  SOTTO_DETAIL_INLINE std::string_view text() const noexcept { return text_; }

  SOTTO_DETAIL_INLINE bool may_print_address() const noexcept { return may_print_address_; }

 private:
  fmt::format_string<Args...> checked_;  // as a local, Clang 14 would reject it
  std::string_view text_;
  bool may_print_address_ = false;
};

template <class... Args>
using format_for = checked_format<typename format_argument<Args>::type...>;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
