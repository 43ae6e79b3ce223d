// Encodes and decodes the typed items that a record is made of. Recordings hold these bytes, so the
// numbers below never change. An item is laid out like this:
//
//   +-------------+-----------------------------------------------------------+
//   | role | type | value: 1, 4 or 8 bytes, or a u32 size and that many bytes |
//   +-------------+-----------------------------------------------------------+
//     4 bits each   native byte order, unaligned
#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "../base/buffer.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Says what part an item plays in its record.
enum class item_role : std::uint8_t {
  argument = 0,  // of the site's format; prints as fmt does
  operand = 1,   // follows the formatted text; prints as std::ostream does
  key = 2,       // of a field; the value is the next item
  value = 3,
  context = 4,
  origin = 5,  // part of a site's description
  thread = 6,  // the id of the thread, in a ring that several share
};

enum class item_type : std::uint8_t {
  boolean = 0,
  character = 1,
  signed_integer = 2,
  unsigned_integer = 3,
  float32 = 4,
  float64 = 5,
  address = 6,
  text = 7,
  nested = 8,  // a nested_kind, then inner items
};

// What a nested value holds, and how it prints. Inner items have the role `value`, except that
// names and formats are `origin` texts and keys are `key`. Any but those texts may be nested.
enum class nested_kind : std::uint8_t {
  list = 0,     // elements: [1, "a"]
  set = 1,      // elements: {1, "a"}
  map = 2,      // a key of any type before each value: {"a": 1}
  tuple = 3,    // elements: (1, "a")
  wrapper = 4,  // a name, then elements: optional("a")
  object = 5,   // a name, perhaps a format, then a text key before each value: order{id=7}
  joined = 6,   // parts of one text, which gets no quotes in a range: 15ms
  mark = 7,     // as joined, but in place of a value, so a format's specification does not apply
};

// A `joined` value whose only part is a number stands for that number. So does one whose only part
// is a text with one of these roles: it holds the digits of a number that is too wide for an item.
inline constexpr item_role integer_digits = item_role::argument;
inline constexpr item_role real_digits = item_role::operand;

// Values nest this deep, the outermost included. Readers print a deeper one as `cut_text`, unless
// it is a mark.
inline constexpr int nesting_limit = 16;
inline constexpr std::string_view cut_text = "...";

// Refers to the bytes of a whole nested value, from its kind on.
struct nested_value {
  std::string_view bytes;

  nested_kind kind() const noexcept {
    return bytes.empty() ? nested_kind::joined : static_cast<nested_kind>(bytes.front());
  }
  std::string_view items() const noexcept {
    return bytes.empty() ? bytes : std::string_view(bytes.data() + 1, bytes.size() - 1);
  }
};

// Holds the value of a pointer, which is printed and never followed.
struct address {
  std::uint64_t bits;
};

// Refers to whole items that were encoded earlier. When they are added to a record, they keep their
// own roles.
struct encoded_items {
  std::string_view bytes;
};

// Only these types are ever encoded.
constexpr item_type type_of(bool) { return item_type::boolean; }
constexpr item_type type_of(char) { return item_type::character; }
constexpr item_type type_of(std::int64_t) { return item_type::signed_integer; }
constexpr item_type type_of(std::uint64_t) { return item_type::unsigned_integer; }
constexpr item_type type_of(float) { return item_type::float32; }
constexpr item_type type_of(double) { return item_type::float64; }
constexpr item_type type_of(address) { return item_type::address; }
constexpr item_type type_of(std::string_view) { return item_type::text; }
constexpr item_type type_of(nested_value) { return item_type::nested; }

constexpr char tag_of(item_role role, item_type type) {
  return static_cast<char>(static_cast<int>(role) << 4 | static_cast<int>(type));
}

inline constexpr std::size_t text_item_overhead = 1 + sizeof(std::uint32_t);

template <class Value>
SOTTO_DETAIL_INLINE std::size_t encoded_size(Value value) noexcept {
  if constexpr (std::is_same_v<Value, std::string_view>) {
    return text_item_overhead + value.size();
  } else if constexpr (std::is_same_v<Value, nested_value>) {
    return text_item_overhead + value.bytes.size();
  } else {
    return 1 + sizeof value;
  }
}

// Writes encoded_size(value) bytes and returns their end.
template <class Value>
SOTTO_DETAIL_INLINE char* encode(char* to, item_role role, Value value) noexcept {
  to = store(to, tag_of(role, type_of(value)));
  if constexpr (std::is_same_v<Value, std::string_view>) {
    return copy_bytes(store(to, static_cast<std::uint32_t>(value.size())), value);
  } else if constexpr (std::is_same_v<Value, nested_value>) {
    return copy_bytes(store(to, static_cast<std::uint32_t>(value.bytes.size())), value.bytes);
  } else {
    return store(to, value);
  }
}

SOTTO_DETAIL_INLINE std::size_t encoded_size(encoded_items items) noexcept {
  return items.bytes.size();
}

SOTTO_DETAIL_INLINE char* encode(char* to, item_role, encoded_items items) noexcept {
  return copy_bytes(to, items.bytes);
}

template <class Value>
void append_item(buffer& items, item_role role, Value value) {
  items.commit(encode(items.reserve(encoded_size(value)), role, value));
}

// A nested value is written in three steps: begin_nested, the inner items, end_nested. Until it is
// ended it reads as an empty one.
inline constexpr std::size_t nested_item_overhead = text_item_overhead + sizeof(nested_kind);

// Writes nested_item_overhead bytes at `start`, and returns where the inner items go.
SOTTO_DETAIL_INLINE char* begin_nested(char* start, item_role role, nested_kind kind) noexcept {
  char* const size = store(start, tag_of(role, item_type::nested));
  return store(store(size, std::uint32_t{sizeof kind}), kind);
}

SOTTO_DETAIL_INLINE void end_nested(char* start, const char* end) noexcept {
  store(start + 1, static_cast<std::uint32_t>(end - (start + text_item_overhead)));
}

// Returns the `start` to pass to end_nested.
inline std::size_t begin_nested(buffer& items, item_role role, nested_kind kind) {
  const std::size_t start = items.size();
  items.commit(begin_nested(items.reserve(nested_item_overhead), role, kind));
  return start;
}

inline void end_nested(buffer& items, std::size_t start) noexcept {
  end_nested(items.data() + start, items.end());
}

// Appends a mark that stands for what was left out: a hidden value, or the rest of a range, where
// it needs no key.
inline void append_mark(buffer& items, item_role role, std::string_view text = cut_text) {
  const std::size_t start = begin_nested(items, role, nested_kind::mark);
  append_item(items, item_role::value, text);
  end_nested(items, start);
}

// A decoded item. It points into the record.
struct item {
  item_role role;
  item_type type;
  std::uint32_t size;
  const char* data;

  std::string_view text() const noexcept { return {data, size}; }
  nested_value nested() const noexcept { return {text()}; }

  // Calls `visitor` with the value as the type that it was encoded from.
  template <class Visitor>
  SOTTO_DETAIL_INLINE decltype(auto) visit(Visitor&& visitor) const {
    switch (type) {
      case item_type::boolean: return visitor(*data != 0);
      case item_type::character: return visitor(*data);
      case item_type::signed_integer: return visitor(load<std::int64_t>(data));
      case item_type::unsigned_integer: return visitor(load<std::uint64_t>(data));
      case item_type::float32: return visitor(load<float>(data));
      case item_type::float64: return visitor(load<double>(data));
      case item_type::address: return visitor(load<address>(data));
      case item_type::nested: return visitor(nested());
      case item_type::text: break;
    }
    return visitor(text());
  }
};

// Reads items in order. It is safe on any bytes, since it stops at the first item that is unknown
// or cut short. It only refers to the bytes, and has no lock.
class item_reader {
 public:
  explicit item_reader(std::string_view items) noexcept
      : at_(items.data()), end_(items.data() + items.size()) {}

  bool next_is(item_role role) const noexcept { return at_ != end_ && next_role() == role; }
  std::string_view rest() const noexcept { return {at_, static_cast<std::size_t>(end_ - at_)}; }

  SOTTO_DETAIL_INLINE bool read(item& out) noexcept {
    if (at_ == end_) return false;
    const char* value = at_ + 1;
    const auto type = static_cast<item_type>(*at_ & 15);
    std::uint32_t size = 0;
    if (type == item_type::text || type == item_type::nested) {
      if (SOTTO_DETAIL_UNLIKELY(end_ - value < 4)) return false;
      size = load<std::uint32_t>(value);
      value += 4;
    } else {
      constexpr std::uint64_t sizes = 0x8848811;  // a digit for each type, the first on the right
      size = sizes >> static_cast<int>(type) * 4 & 15;
      if (SOTTO_DETAIL_UNLIKELY(size == 0)) return false;
    }
    if (SOTTO_DETAIL_UNLIKELY(size > static_cast<std::size_t>(end_ - value))) return false;
    out = {next_role(), type, size, value};
    at_ = value + size;
    return true;
  }

  // Reads the next item if it has this role and the type of `value`.
  template <class Value>
  SOTTO_DETAIL_INLINE bool read(item_role role, Value& value) noexcept {
    const std::size_t size = rest().size();
    if (size < encoded_size(Value{}) || *at_ != tag_of(role, type_of(value))) return false;
    if constexpr (std::is_same_v<Value, std::string_view>) {
      const std::size_t length = load<std::uint32_t>(at_ + 1);
      if (SOTTO_DETAIL_UNLIKELY(length > size - text_item_overhead)) return false;
      value = {at_ + text_item_overhead, length};
    } else {
      value = load<Value>(at_ + 1);
    }
    at_ += encoded_size(value);
    return true;
  }

 private:
  item_role next_role() const noexcept {
    return static_cast<item_role>(static_cast<unsigned char>(*at_) >> 4);
  }

  const char* at_;
  const char* end_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
