// Contexts and scoped fields: what every record of a thread carries while a scope lasts.
//
// A scope formats nothing until a record needs it. One of numbers and strings alone is encoded
// once, and later records copy its bytes.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "../statement/format.hpp"
#include "../statement/pack.hpp"
#include "../statement/post.hpp"
#include "../values/text_or_null.hpp"
#include "../values/value.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A scope that is open while this lives. As its owner's last member, it opens once the owner is
// whole and closes before any of it is gone.
class open_scope_handle {
 public:
  open_scope_handle(const void* owner, void (*add_to)(const void*, draft&),
                    bool is_constant) noexcept {
    scope_.owner = owner;
    scope_.add_to = add_to;
    scope_.is_constant = is_constant;
    open();
  }

  // For a field of a number or a string, which is encoded at once if it is short.
  template <class Value>
  open_scope_handle(const void* owner, void (*add_to)(const void*, draft&), std::string_view key,
                    Value value) noexcept {
    const std::size_t size = encoded_size(key) + encoded_size(value);
    if (size <= sizeof scope_.room) {
      encode(encode(scope_.room, item_role::key, key), item_role::value, value);
      scope_.items = {scope_.room, size};
    } else {
      scope_.owner = owner;
      scope_.add_to = add_to;
    }
    open();
  }

  // Puts `task`, or else `items`, in the place of the scopes that are open.
  open_scope_handle(scope_list* task, std::string_view items) noexcept {
    scope_.hides_outer = true;
    scope_.task = task;
    scope_.items = items;
    open();
  }

  open_scope_handle(const open_scope_handle&) = delete;
  open_scope_handle& operator=(const open_scope_handle&) = delete;

  // Not inline, so that the thread is looked up anew.
  SOTTO_DETAIL_OUTLINE ~open_scope_handle() { close_scope(this_producer(), scope_); }

 private:
  SOTTO_DETAIL_OUTLINE void open() noexcept { open_scope(this_producer(), scope_); }

  mutable scope scope_;
};

// A copy of a string that allocates only if it is long.
class kept_text {
 public:
  template <class Text>
  explicit kept_text(const Text& source) {
    const std::string_view text = encodable(hold(source));
    char* to = text.size() <= sizeof short_ ? short_ : new char[text.size()];
    copy_bytes(to, text);
    view_ = {to, text.size()};
  }
  kept_text(const kept_text&) = delete;
  kept_text& operator=(const kept_text&) = delete;
  ~kept_text() {
    if (view_.size() > sizeof short_) delete[] view_.data();
  }

  const std::string_view& view() const noexcept { return view_; }

 private:
  std::string_view view_;
  char short_[64];
};

// A copy of a wide C string, which may be null.
template <class Pointer>
struct kept_wide_text {
  explicit kept_wide_text(Pointer source) : is_null(!source) {
    if (source) text = source;
  }

  std::basic_string<std::remove_cv_t<std::remove_pointer_t<Pointer>>> text;
  bool is_null;
};

template <class Named>
class kept_named_argument;

// How a scope keeps an argument that was passed as `Arg&&`.
template <class Arg, class Value = std::remove_cvref_t<Arg>>
using kept_unnamed = std::conditional_t<
    text_like<Value>, kept_text,
    std::conditional_t<
        std::is_pointer_v<Value> && wide_c_string<Value>, kept_wide_text<Value>,
        std::conditional_t<std::is_lvalue_reference_v<Arg> && !std::is_scalar_v<Value>,
                           const Value&, Value>>>;

template <class Arg, class Value = std::remove_cvref_t<Arg>>
using kept =
    std::conditional_t<named_argument<Value>, kept_named_argument<Value>, kept_unnamed<Arg>>;

template <class T>
const T& value_of(const T& value) noexcept {
  return value;
}
inline const std::string_view& value_of(const kept_text& text) noexcept { return text.view(); }
template <class Pointer>
auto value_of(const kept_wide_text<Pointer>& wide) noexcept {
  return wide.is_null ? nullptr : wide.text.c_str();
}

// The result of fmt::arg refers to its name and its value, and does not say whether they are
// temporaries. So this copies both, unless the value has no copy that would print the same.
template <class Named>
class kept_named_argument {
 public:
  explicit kept_named_argument(const Named& source) : name_(source.name), value_(source.value) {}

  auto get() const noexcept { return fmt::arg(name_.c_str(), detail::value_of(value_)); }

 private:
  using value_type = std::remove_cvref_t<decltype(Named::value)>;
  static constexpr bool is_copied =
      std::is_copy_constructible_v<value_type> && !std::is_polymorphic_v<value_type>;

  std::string name_;
  kept_unnamed<std::conditional_t<is_copied, value_type, const value_type&>> value_;
};

template <class Named>
auto value_of(const kept_named_argument<Named>& argument) noexcept {
  return argument.get();
}

// Taken by const reference, the only kind that binds to a bit-field or a packed member.
template <class T>
concept scalar_argument = std::is_scalar_v<std::remove_reference_t<T>>;

// The arguments of SOTTO_CONTEXT. Its comma operator takes them one at a time, since one function
// could not both bind to a bit-field and tell a temporary from an object that lasts.
template <class... Args>
struct context_arguments {
  template <class Arg>
  using passed = std::conditional_t<scalar_argument<Arg>, Arg, std::remove_reference_t<Arg>*>;

  template <class Arg>
  static decltype(auto) forwarded(const passed<Arg>& value) noexcept {
    if constexpr (scalar_argument<Arg>) {
      return value;
    } else {
      return static_cast<Arg&&>(*value);
    }
  }

  template <scalar_argument T>
  auto operator,(const T& value) const noexcept {
    return with<std::remove_cv_t<T>>(value);
  }

  template <class T>
  auto operator,(T&& object) const noexcept requires(!scalar_argument<T>) {
    return with<T>(__builtin_addressof(object));
  }

  template <class Arg>
  context_arguments<Args..., Arg> with(passed<Arg> next) const noexcept {
    return {values.apply([&next](const auto&... earlier) {
      return pack<passed<Args>..., passed<Arg>>(earlier..., next);
    })};
  }

  pack<passed<Args>...> values;
};

// With described values it is an object that has a format, and not yet text, so that a saved
// context can still be redacted.
template <class... Args>
void add_context(draft& record, std::string_view format, const Args&... values) {
  if constexpr ((described<Args> || ...) && ((described<Args> || deferrable<Args>)&&...) &&
                sizeof...(Args) <= argument_limit) {
    add_or_explain(record, item_role::context, [&] {
      const std::size_t start = record.begin_nested(item_role::context, nested_kind::object);
      record.add(item_role::origin, std::string_view(""));
      record.add(item_role::origin, format);
      ((record.add(item_role::key, std::string_view("")),
        value_writer(record).add(item_role::value, values)),
       ...);
      record.end_nested(start);
    });
  } else {
    add_formatted_values(record, item_role::context, format, values...);
  }
}

// `Format` is a view of a constant, or a kept_text.
template <class Format, class... Args>
class context_scope {
 public:
  explicit context_scope(std::string_view format, const context_arguments<Args...>& arguments)
      : format_(format), values_(arguments.values.apply([](const auto&... passed) {
          return pack<kept<Args>...>(
              context_arguments<Args...>::template forwarded<Args>(passed)...);
        })) {}

 private:
  static void add(const void* owner, draft& record) {
    const auto& self = *static_cast<const context_scope*>(owner);
    self.values_.apply([&](const auto&... values) {
      detail::add_context(record, detail::value_of(self.format_), detail::value_of(values)...);
    });
  }

  Format format_;
  pack<kept<Args>...> values_;
  open_scope_handle handle_{this, add, (deferrable<std::remove_cvref_t<Args>> && ...)};
};

template <class... Args>
auto make_context(format_for<std::remove_cvref_t<Args>...> format,
                  const context_arguments<Args...>& arguments) {
  return context_scope<std::string_view, Args...>(format.text(), arguments);
}

template <class... Args>
auto make_context(const runtime_format& format, const context_arguments<Args...>& arguments) {
  return context_scope<kept_text, Args...>(text_of(format), arguments);
}

inline context_arguments<> no_context_arguments() noexcept { return {pack<>()}; }

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail

// The first forwards so that a macro of the user's may stand for the format and its arguments.
#define SOTTO_DETAIL_CONTEXT(...) SOTTO_DETAIL_CONTEXT_(__VA_ARGS__)
#define SOTTO_DETAIL_CONTEXT_(format, ...) \
  ::sotto::detail::make_context(           \
      format, (::sotto::detail::no_context_arguments() __VA_OPT__(, ) __VA_ARGS__))
