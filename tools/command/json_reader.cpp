// Reads a line of sotto's json. Only this file has simdjson.
#include <simdjson.h>

#include <charconv>

#include "line_formats.hpp"

namespace sotto_tool {
namespace {

using namespace sotto::detail;
namespace json = simdjson::ondemand;

static_assert(json_reader::padding >= simdjson::SIMDJSON_PADDING);

// Gives a string's content, or the very text of a number or a word. Unlike simdjson's own numbers,
// that can hold an integer of 128 bits.
bool read_text(json::value& value, std::string_view& text, bool& is_string) {
  text = trim(value.raw_json_token());
  is_string = text.starts_with('"');
  if (!is_string) return !text.empty() && text[0] != '{' && text[0] != '[';
  if (text.find('\\') != std::string_view::npos) return !value.get_string().get(text);
  if (text.size() < 2 || !text.ends_with('"')) return false;
  text = text.substr(1, text.size() - 2);
  return true;
}

template <class Number>
bool add_integer(buffer& items, std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return false;
  append_item(items, item_role::value, number);
  return true;
}

bool add_scalar(buffer& items, json::value& value) {
  std::string_view text;
  bool is_string = false;
  if (!read_text(value, text, is_string)) return false;
  if (is_string) {
    append_item(items, item_role::value, text);
  } else if (text == "true" || text == "false") {
    append_item(items, item_role::value, text == "true");
  } else if (text == "null") {
    append_mark(items, item_role::value, text);
  } else if (add_integer<std::int64_t>(items, text) || add_integer<std::uint64_t>(items, text)) {
    return true;
  } else if (text.find_first_not_of("0123456789", text[0] == '-' ? 1 : 0) == text.npos) {
    const std::size_t start = begin_nested(items, item_role::value, nested_kind::joined);
    append_item(items, integer_digits, text);
    end_nested(items, start);
  } else {
    double real = 0;
    if (value.get_double().get(real)) return false;
    append_item(items, item_role::value, real);
  }
  return true;
}

bool add_value(buffer& items, json::value& value, int depth);

// Calls `use(key, value)` for each member, until it returns false.
template <class Use>
bool for_each_member(simdjson::simdjson_result<json::object> found, Use use) {
  json::object members;
  // NOLINTNEXTLINE(performance-move-const-arg): simdjson has get() only for an rvalue.
  if (std::move(found).get(members)) return false;
  for (auto each : members) {
    json::field member;
    std::string_view key;
    if (std::move(each).get(member) || member.unescaped_key().get(key) || !use(key, member.value()))
      return false;
  }
  return true;
}

bool add_members(buffer& items, json::value& object, int depth) {
  return for_each_member(object.get_object(), [&](std::string_view key, json::value& value) {
    append_item(items, item_role::key, key);
    return add_value(items, value, depth);
  });
}

bool add_elements(buffer& items, json::value& array, int depth) {
  json::array elements;
  if (array.get_array().get(elements)) return false;
  for (auto each : elements) {
    json::value element;
    // NOLINTNEXTLINE(performance-move-const-arg): simdjson has get() only for an rvalue.
    if (std::move(each).get(element) || !add_value(items, element, depth)) return false;
  }
  return true;
}

bool add_value(buffer& items, json::value& value, int depth) {
  const char first = *value.raw_json_token().data();
  if (first != '{' && first != '[') return add_scalar(items, value);
  if (depth == nesting_limit) {
    append_mark(items, item_role::value);
    return true;
  }
  const bool is_object = first == '{';
  const std::size_t start =
      begin_nested(items, item_role::value, is_object ? nested_kind::object : nested_kind::list);
  if (is_object) append_item(items, item_role::origin, std::string_view(""));  // it has no name
  const bool is_sound =
      is_object ? add_members(items, value, depth + 1) : add_elements(items, value, depth + 1);
  end_nested(items, start);
  return is_sound;
}

}  // namespace

struct json_reader::parser : json::parser {};

json_reader::json_reader() : parser_(std::make_unique<parser>()) {}
json_reader::~json_reader() = default;

// A key that a collector has added beside sotto's own becomes a field.
bool json_reader::read(std::string_view line, line_record& out) {
  json::document document;
  if (!line.ends_with('}') ||
      parser_->iterate(line.data(), line.size(), line.size() + padding).get(document)) {
    return false;
  }
  own_keys own(out);
  const auto take = [&](std::string_view key, json::value& value) {
    if (key == "fields") return add_members(out.items, value, 0);
    if (const own_keys::key which = own_keys::find(key); which != own_keys::other) {
      std::string_view text;
      bool is_string = false;
      if (!read_text(value, text, is_string)) return false;
      own.take(which, text);
      return true;
    }
    append_item(out.items, item_role::key, key);
    return add_value(out.items, value, 0);
  };
  // There is a current location only if something follows the object.
  return for_each_member(document.get_object(), take) && own.are_complete() &&
         document.current_location().error();
}

}  // namespace sotto_tool
