// Writes a value of any type into a draft, as one item.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "../port/value_texts.hpp"
#include "shapes.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Writes one outermost value and all that is inside it. If the user's code throws, the item is left
// unfinished, and the caller must take it back. It has no lock: a draft belongs to one statement.
template <printed_by Printer>
class basic_value_writer {
 public:
  // Past these and `nesting_limit`, a mark stands for the rest. The second counts the elements and
  // the nested values of the whole, so that a cycle with many branches ends soon too.
  static constexpr std::size_t range_limit = 1'000;
  static constexpr std::size_t value_limit = 10'000;

  explicit basic_value_writer(draft& record) noexcept : record_(record) {}

  template <class T>
  void add(item_role role, const T& value) {
    constexpr shape kind = shape_of<T, Printer>();
    if constexpr (kind == shape::plain) {
      add_plain(role, encodable(hold(value)));
    } else if constexpr (kind == shape::null) {
      add_word(role, "nullptr");
    } else if constexpr (kind == shape::address) {
      const std::decay_t<const T> pointer = value;
      record_.add(role, address{reinterpret_cast<std::uintptr_t>(pointer)});
    } else if constexpr (kind == shape::number) {
      add_number(role, value);
    } else if constexpr (kind == shape::wide_number) {
      const item_role digits = std::is_floating_point_v<T> ? real_digits : integer_digits;
      nest(role, nested_kind::joined, [&] { add_formatted_now(record_, digits, "{}", value); });
    } else if constexpr (kind == shape::atomic) {
      add_number(role, value.load());
    } else if constexpr (kind == shape::wide_text) {
      add_wide(role, value);
    } else if constexpr (kind == shape::formatted || kind == shape::streamed) {
      add_printed<kind>(role, value);
    } else if constexpr (kind == shape::std_formatted) {
      add_word(role, std_format::text_of(value));
    } else if constexpr (kind == shape::converted) {
      add(role, detail::converted_text(value));
    } else if constexpr (kind == shape::duration) {
      add_duration(role, value);
    } else if constexpr (kind == shape::system_time) {
      add_time(role, value.time_since_epoch());
    } else if constexpr (kind == shape::nothing) {
      add_word(role, "none");
    } else if constexpr (kind == shape::monostate) {
      add_word(role, "monostate");
    } else if constexpr (kind == shape::description) {
      follow(role, [&] { add_checked(role, detail::describe(value)); });
    } else if constexpr (kind == shape::object) {
      nest(role, nested_kind::object, [&] {
        value.parts().for_each_item(
            [this](item_role inner, const auto& part) { this->add_checked(inner, part); });
      });
    } else if constexpr (kind == shape::path) {
      add(role, value.native());
    } else if constexpr (kind == shape::smart_pointer) {
      record_.add(role, address{reinterpret_cast<std::uintptr_t>(value.get())});
    } else if constexpr (kind == shape::exception) {
      add(role, value.what());
    } else if constexpr (kind == shape::reference) {
      follow(role, [&] { add(role, value.get()); });
    } else if constexpr (kind == shape::optional) {
      value.has_value() ? add_wrapped(role, "optional", *value) : add_word(role, "none");
    } else if constexpr (kind == shape::variant) {
      if (value.valueless_by_exception()) return add_word(role, "variant(valueless by exception)");
      visit([&](const auto& held_value) { this->add_wrapped(role, "variant", held_value); }, value);
    } else if constexpr (kind == shape::range) {
      if constexpr (lookup::iterable<const T>) {
        add_range<T>(role, value);
      } else {
        add_range<T>(role, detail::as_mutable(value));
      }
    } else if constexpr (kind == shape::tuple) {
      add_tuple(role, value, std::make_index_sequence<std::tuple_size<T>::value>());
    } else if constexpr (kind == shape::joined) {
      add_joined(role, value);
    } else {
      add_word(role, "<unprintable>");
    }
  }

 private:
  template <class T>
  void add_checked(item_role role, const T& value) {
    static_assert(shape_of<T>() != shape::unprintable,
                  "this part of a description cannot be logged: give its type a sotto_describe");
    add(role, value);
  }

  template <class Fill>
  void nest(item_role role, nested_kind kind, const Fill& fill) {
    if (depth_ == nesting_limit || !spend()) return add_mark(role);
    const std::size_t start = record_.begin_nested(role, kind);
    const bool quoted_before = std::exchange(quotes_text_, kind < nested_kind::object);
    ++depth_;
    fill();
    --depth_;
    quotes_text_ = quoted_before;
    record_.end_nested(start);
  }

  // Adds the value that another stands for. That may lead back to the first, so links are counted.
  template <class Add>
  void follow(item_role role, const Add& add_other) {
    if (links_ == 4 * nesting_limit) return add_mark(role);
    ++links_;
    add_other();
    --links_;
  }

  bool spend() noexcept { return spent_ != value_limit && ++spent_ != 0; }

  SOTTO_DETAIL_COLD void add_mark(item_role role) noexcept {
    const std::size_t start = record_.begin_nested(role, nested_kind::mark);
    record_.add(item_role::value, cut_text);
    record_.end_nested(start);
  }

  // Adds a text that is no string, and so gets no quotes in a range. `write` takes its item's role.
  template <class Write>
  void add_unquoted(item_role role, const Write& write) {
    quotes_text_ ? nest(role, nested_kind::joined, [&] { write(item_role::value); }) : write(role);
  }

  template <class Write>
  void add_text(item_role role, const Write& extend) {
    add_unquoted(role, [&](item_role inner) {
      record_.begin_text(inner);
      extend();
      record_.end_text();
    });
  }

  template <class Word>
  void add_word(item_role role, const Word& word) {
    add_text(role, [&] { record_.extend_text(word); });
  }

  // An operand would print these three as std::ostream does, so it is wrapped to print as in fmt.
  template <class Plain>
  void add_plain(item_role role, Plain value) {
    if (role == item_role::operand && one_of<Plain, bool, float, double>) {
      nest(role, nested_kind::joined, [&] { record_.add(item_role::value, value); });
    } else {
      record_.add(role, value);
    }
  }

  // The outermost value is wrapped, so that a sink gets it as text. JSON still has a number.
  template <class T>
  void add_number(item_role role, T value) {
    if constexpr (enum_with_format_as<T>) {
      add_number(role, format_as(value));
    } else if constexpr (std::is_enum_v<T>) {
      add_number(role, +static_cast<std::underlying_type_t<T>>(value));
    } else if (depth_ == 0) {
      nest(role, nested_kind::joined, [&] { add(item_role::value, +value); });
    } else {
      add(role, +value);
    }
  }

  template <class T>
  void add_wide(item_role role, const T& text) {
    record_.begin_text(role);
    if constexpr (std::is_class_v<T>) {
      extend_with_wide(record_, text.data(), text.size(), sizeof *text.data());
    } else if (const auto* const start = text; !start) {
      record_.extend_text("(null)");
    } else {
      constexpr std::size_t bound = std::extent_v<T> != 0 ? std::extent_v<T> : SIZE_MAX;
      std::size_t size = 0;
      while (size < bound && start[size] != 0) ++size;
      extend_with_wide(record_, start, size, sizeof *start);
    }
    record_.end_text();
  }

  template <shape Kind, class T>
  void add_printed(item_role role, const T& value) {
    if constexpr (Kind == shape::streamed) {
      add_text(role, [&] {
        if constexpr (streamable<const T&>) {
          add_streamed(record_, value);
        } else {
          add_streamed(record_, const_cast<T&>(value));
        }
        record_.streaming = false;
      });
    } else {
      const auto write = [&](item_role inner) { add_formatted_now(record_, inner, "{}", value); };
      // In a range, fmt quotes what it takes for a string.
      constexpr bool is_string = std::is_convertible_v<const T&, std::string_view> ||
                                 requires(fmt::formatter<T> formatter) {
        formatter.set_debug_format();
      };
      is_string ? write(role) : add_unquoted(role, write);
    }
  }

  template <class Duration, class Unit = typename Duration::period>
  void add_duration(item_role role, const Duration& value) {
    add_text(role, [&] {
      const auto count = +value.count();
      extend_formatted(record_, std::is_integral_v<decltype(count)> ? "{}" : "{:g}",
                       fmt::make_format_args(count));
      extend_with_unit(record_, Unit::num, Unit::den);
    });
  }

  template <class Duration, class Unit = typename Duration::period>
  void add_time(item_role role, const Duration& since_epoch) {
    add_text(role, [&] {
      if constexpr (std::is_integral_v<typename Duration::rep>) {
        std::int64_t ticks = 0;
        if (!__builtin_mul_overflow(since_epoch.count(), Unit::num, &ticks))
          return extend_with_time(record_, ticks, Unit::den);
      } else {
        const double micros =
            static_cast<double>(since_epoch.count()) * 1e6 * Unit::num / Unit::den;
        if (micros > -9e18 && micros < 9e18)
          return extend_with_time(record_, static_cast<std::int64_t>(micros), 1'000'000);
      }
      record_.extend_text("[out of range]");
    });
  }

  template <class T>
  void add_wrapped(item_role role, std::string_view name, const T& value) {
    nest(role, nested_kind::wrapper, [&] {
      record_.add(item_role::origin, name);
      add(item_role::value, value);
    });
  }

  template <class T, class Range>
  void add_range(item_role role, Range&& range) {
    constexpr nested_kind kind = map_like<T>       ? nested_kind::map
                                 : has_key_type<T> ? nested_kind::set
                                                   : nested_kind::list;
    nest(role, kind, [&] {
      using std::begin;
      using std::end;
      auto at = begin(range);
      const auto last = end(range);
      for (std::size_t count = 0; at != last; ++at) {
        if (count++ == range_limit || !spend()) return add_mark(item_role::value);
        const auto& element = *at;
        if constexpr (kind == nested_kind::map) {
          add(item_role::key, element.first);
          add(item_role::value, element.second);
        } else if constexpr (requires { requires one_of<typename T::value_type, bool>; }) {
          add(item_role::value, bool{element});  // from a vector<bool>, it is a proxy
        } else {
          add(item_role::value, element);
        }
      }
    });
  }

  template <class View>
  void add_joined(item_role role, const View& view) {
    nest(role, nested_kind::joined, [&] {
      std::size_t count = 0;
      for (auto at = view.begin; at != view.end; ++at) {
        if (count != 0)
          record_.add(item_role::value, std::string_view(view.sep.data(), view.sep.size()));
        if (count++ == range_limit || !spend()) return add_mark(item_role::value);
        add(item_role::value, *at);
      }
    });
  }

  template <class T, std::size_t... Index>
  void add_tuple(item_role role, [[maybe_unused]] const T& value, std::index_sequence<Index...>) {
    nest(role, nested_kind::tuple, [&] { (add_element<Index>(value), ...); });
  }

  template <std::size_t Index, class T>
  void add_element(const T& tuple) {
    if constexpr (requires { tuple.template get<Index>(); }) {
      add(item_role::value, tuple.template get<Index>());
    } else {
      add(item_role::value, get<Index>(tuple));
    }
  }

  draft& record_;
  int depth_ = 0;
  int links_ = 0;
  std::size_t spent_ = 0;
  bool quotes_text_ = false;  // Whether the innermost nested value quotes its strings.
};

using value_writer = basic_value_writer<printed_by::sotto>;

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
