// Prints a record's fields so that Elasticsearch and OpenSearch can index them.
//
// An index splits each key at its dots into a path of names, and gives each path the type of the
// first value that it finds there. It refuses the whole document if a name is blank, if a path has
// values of two types, or if there are too many paths. This follows the same steps for one line.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "json_values.hpp"
#include "text.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A key that the index would refuse is respelled with `_`, and a field whose value it would refuse
// becomes a string. This lives only while one line is made, so it needs no lock.
class indexed_fields {
 public:
  explicit indexed_fields(buffer& out) noexcept : out_(out), values_(out, value_syntax::indexed) {}

  // Appends one member. The caller puts commas between them, and says how many may still follow.
  SOTTO_DETAIL_OUTLINE void append(item key, item value, std::size_t later_fields) {
    if (count_ + 1 >= path_limit) return append_to_rest(key, value);
    limit_ = (std::max)(count_ + 1, path_limit - 1 - (std::min)(later_fields, path_limit - 1));
    path& claimed = *append_key(key, path{}, 0);
    const std::size_t start = out_.size();
    const std::size_t count_before = count_;
    if (append_value(value, claimed, 0)) return;
    out_.truncate(start);
    count_ = count_before;
    claimed.type = json_type::text;
    values_.append_string(value, 0);
  }

 private:
  // By default an index takes 1,000 fields, of which a string counts as two, and a depth of 20.
  static constexpr std::size_t path_limit = 450;
  static constexpr int depth_limit = 18;
  static constexpr std::size_t key_limit = 256;

  enum class json_type : std::uint8_t { none, object, text, date, boolean, integer, real };

  struct path {
    std::uint64_t hash;
    std::uint32_t last_use;
    std::uint8_t depth;
    json_type type;

    // Notes one more value here, and returns whether the index takes it. What looks like a date may
    // be no valid one, so it must be the only value.
    bool takes(json_type next) noexcept {
      if (type == json_type::none) return type = next, true;
      return type == next && next != json_type::date;
    }
  };

  // Gives the type of a value that holds no others, from its JSON.
  static json_type type_of_json(std::string_view json) noexcept {
    if (json[0] == 't' || json[0] == 'f') return json_type::boolean;
    if (json[0] != '"')
      return json.find_first_of(".e") == json.npos ? json_type::integer : json_type::real;
    const std::size_t end = json.find_first_not_of("0123456789", 2);
    const bool is_date =
        end != json.npos && end >= 5 &&
        (json[end] == '/' || json[end] == 'T' || (json[end] == '-' && json.find(' ') == json.npos));
    return is_date ? json_type::date : json_type::text;
  }

  // Whether an escaped name has nothing but controls and what Java may take for white space.
  static bool is_blank(std::string_view name) noexcept {
    constexpr struct {
      std::string_view start;
      std::size_t size;
    } blanks[] = {{" ", 1},        {"\\n", 2},          {"\\t", 2},          {"\\u", 6},
                  {"\xe2\x80", 3}, {"\xe2\x81\x9f", 3}, {"\xe1\x9a\x80", 3}, {"\xe3\x80\x80", 3}};
    while (!name.empty()) {
      const std::size_t size = name.size();
      for (const auto& blank : blanks) {
        if (name.starts_with(blank.start)) name.remove_prefix(blank.size);
      }
      if (name.size() == size) return false;
    }
    return true;
  }

  // Returns null if there is no room for the path.
  path* find_or_add(const path& parent, std::string_view name) noexcept {
    const std::uint64_t hash = hash_text(name, hash_step(parent.hash, 1));
    for (std::size_t i = 0; i < count_; ++i) {
      if (paths_[i].hash == hash) return &paths_[i];
    }
    if (count_ >= limit_ || parent.depth == depth_limit) return nullptr;
    paths_[count_] = {hash, 0, static_cast<std::uint8_t>(parent.depth + 1), json_type::none};
    return &paths_[count_++];
  }

  // Returns the path of a key in an object, or null if the object cannot have that key. The objects
  // of an array share their paths, so one is taken only if it has been used since `opened`.
  path* claim(std::string_view key, const path& parent, std::uint32_t opened) noexcept {
    const std::size_t count_before = count_;
    for (const path* outer = &parent;;) {
      const std::string_view name = key.substr(0, key.find('.'));
      const bool is_last = name.size() == key.size();
      path* const found = is_blank(name) ? nullptr : find_or_add(*outer, name);
      if (!found || (is_last ? found->last_use > opened : !found->takes(json_type::object))) break;
      found->last_use = ++uses_;
      if (is_last) return found;
      outer = found;
      key.remove_prefix(name.size() + 1);
    }
    count_ = count_before;
    return nullptr;
  }

  // Appends the key and a colon. Returns null if there is no room for its path.
  SOTTO_DETAIL_OUTLINE path* append_key(item key, const path& parent, std::uint32_t opened) {
    out_.append('"');
    const std::size_t start = out_.size();
    append_argument(out_, key, parent.depth);
    out_.truncate(start + cut_to(out_.view(start), key_limit).size());
    escape_from(out_, start, escaping::json);
    path* claimed = claim(out_.view(start), parent, opened);
    if (!claimed) std::replace(out_.data() + start, out_.end(), '.', '_');
    while (!claimed && !(claimed = claim(out_.view(start), parent, opened))) {
      if (count_ >= limit_ || parent.depth == depth_limit) return nullptr;
      out_.append('_');
    }
    append_text(out_, "\":");
    return claimed;
  }

  // Returns false, and leaves the line unfinished, if the index would refuse the value.
  SOTTO_DETAIL_OUTLINE bool append_value(item value, path& place, int depth) {
    if (!is_structure(value, depth)) {
      const std::size_t start = out_.size();
      values_.append_value(value, depth);
      return place.takes(type_of_json(out_.view(start)));
    }
    if (has_keys(value)) return append_object(value, place, depth);
    out_.append('[');
    item_reader elements(value.nested().items());
    const char* separator = "";
    for (item element{}; elements.read(element);) {
      append_text(out_, std::exchange(separator, ","));
      if (!append_value(element, place, depth + 1)) return false;
    }
    out_.append(']');
    return true;
  }

  SOTTO_DETAIL_COLD bool append_object(item value, path& place, int depth) {
    const distinct_fields members(value.nested().items());
    if (has_kind(value, nested_kind::map) && members.had_repeats()) {
      values_.append_string(value, depth);
      return place.takes(json_type::text);
    }
    out_.append('{');
    const std::uint32_t opened = uses_;
    const char* separator = "";
    for (const auto& member : members) {
      append_text(out_, std::exchange(separator, ","));
      path* const inner = append_key(member.key, place, opened);
      if (!inner || !append_value(member.value, *inner, depth + 1)) return false;
    }
    out_.append('}');
    return place.takes(json_type::object);
  }

  // The fields past the limit are the key=value text of one last member, whose key is a cut mark.
  SOTTO_DETAIL_COLD void append_to_rest(item key, item value) {
    if (count_ == path_limit) {
      out_.truncate(out_.size() - 2);  // Take back the closing quote and the caller's comma.
      out_.append(' ');
    } else {
      limit_ = path_limit;
      append_key({item_role::key, item_type::text, cut_text.size(), cut_text.data()}, path{}, 0);
      out_.append('"');
    }
    const std::size_t start = out_.size();
    append_field_part(out_, key);
    out_.append('=');
    append_field_part(out_, value);
    escape_from(out_, start, escaping::json);
    out_.append('"');
  }

  buffer& out_;
  json_values values_;
  std::size_t count_ = 0;
  std::size_t limit_ = 0;  // of count_, which leaves a path for each later field
  std::uint32_t uses_ = 0;
  path paths_[path_limit];
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
