// Defines the types of a statement's first parameter. The conversion to one of them is what gives a
// plain call, such as info("text"), its file and line.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "../common.h"

namespace spdlog::dialect {

using runtime_format = fmt_runtime_string<char>;

template <class T>
concept plain_text =
    std::is_convertible_v<const T&, std::string_view> || std::is_same_v<T, fmt::string_view>;

// fmt::format_string, FMT_STRING and FMT_COMPILE.
template <class T>
concept checked_format = !plain_text<T> && std::is_constructible_v<fmt::string_view, const T&> &&
                         (std::is_empty_v<T> || std::is_constructible_v<T, runtime_format>);

template <class T>
concept any_format = std::is_constructible_v<fmt::string_view, const T&> || plain_text<T> ||
    std::is_same_v<T, runtime_format>;

template <any_format T>
SOTTO_SPDLOG_GATE std::string_view text_of(const T& source) {
  if constexpr (std::is_same_v<T, runtime_format>) {
    return {source.str.data(), source.str.size()};
  } else if constexpr (std::is_pointer_v<T>) {
    return source ? source : "(null)";
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return source;
  } else if constexpr (checked_format<T> && requires { source.get(); }) {
    return {source.get().data(), source.get().size()};  // fmt 12.2 deprecates the conversion
  } else {
    const auto view = static_cast<fmt::string_view>(source);
    return {view.data(), view.size()};
  }
}

void append_formatted(memory_buf_t& text, fmt::string_view format, fmt::format_args arguments);

// A format and its place. It is not checked at compile time, since programs that were written for
// C++17 pass formats that are not constants.
struct format {
  template <class Source, any_format Value = std::remove_cvref_t<Source>>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  SOTTO_SPDLOG_GATE format(Source&& source, const char* file = __builtin_FILE(),
                           int line = __builtin_LINE(), const char* function = __builtin_FUNCTION())
      : text(dialect::text_of<Value>(source)),
        place(literal_place(file, line, function)),
        is_constant(checked_format<Value> ||
                    (std::is_array_v<Value> && std::is_const_v<std::remove_reference_t<Source>>)) {}

  std::string_view text;
  source_loc place;
  bool is_constant;  // as far as its type shows; sotto compares the text all the same
};

// A lone argument. Text is logged as it is, and any other value as "{}" would print it.
struct message {
  template <class T>
  // NOLINTNEXTLINE(google-explicit-constructor)
  SOTTO_SPDLOG_GATE message(const T& source, const char* file = __builtin_FILE(),
                            int line = __builtin_LINE(),
                            const char* function = __builtin_FUNCTION())
      : place(literal_place(file, line, function)) {
    if constexpr (any_format<T> && !checked_format<T> && !std::is_same_v<T, runtime_format>) {
      text = dialect::text_of(source);
    } else {
      value = std::addressof(source);
      append = [](memory_buf_t& out, const void* given) {
        const T& typed = *static_cast<const T*>(given);
        if constexpr (any_format<T>) {
          append_formatted(out, dialect::text_of(typed), {});
        } else {
          const auto safe = sotto::relay::redacted_format("{}", typed);
          append_formatted(out, safe ? fmt::string_view(*safe) : "{}",
                           fmt::make_format_args(typed));
        }
      };
    }
  }

  message(const char* data, std::size_t size, const char* file = __builtin_FILE(),
          int line = __builtin_LINE(), const char* function = __builtin_FUNCTION())
      : text(data, size), place(literal_place(file, line, function)) {}

  std::string_view text;
  source_loc place;
  const void* value = nullptr;
  void (*append)(memory_buf_t&, const void* value) = nullptr;  // null for text
};

}  // namespace spdlog::dialect
