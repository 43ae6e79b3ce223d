// Keeps the VLOG levels that the vmodule flag and SetVLOGLevel give to source files.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "../../../detail/filter/path.hpp"
#include "../level_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// A file's module is its name, up to the first dot and without "-inl".
inline std::string_view module_of(std::string_view file) noexcept {
  std::string_view name = base_name(file);
  name = name.substr(0, name.find('.'));
  if (name.ends_with("-inl")) name.remove_suffix(4);
  return name;
}

inline bool matches_module(std::string_view pattern, std::string_view name) noexcept {
  return pattern == name ||
         matches_tail(reversed_path(pattern), reversed_path(name), letter_case::exact);
}

// The first pattern that matches wins.
inline std::optional<int> level_in_vmodule(std::string_view flag, std::string_view name) noexcept {
  std::optional<int> found;
  for_each_listed_level(
      flag,
      [&](std::string_view pattern, int verbosity) {
        if (!found && matches_module(pattern, name)) found = verbosity;
      },
      [](std::string_view) {});
  return found;
}

// The latest call of SetVLOGLevel that matches wins, and then the flag. It is never destroyed, and
// has no lock of its own: glog_output changes it only inside change(). Any thread may call
// level_from_calls() meanwhile.
class glog_modules {
 public:
  // Returns whether the text differs from the last.
  bool read_flag(const std::string& text) {
    if (text == flag_) return false;
    flag_ = text;
    parse_level_list("vmodule", text);  // for its warnings
    return true;
  }

  void set(std::string_view pattern, int verbosity) {
    given_level* entry = given_.load();
    while (entry && entry->pattern != pattern) entry = entry->next;
    if (!entry)
      given_.store(entry = new given_level{std::string(pattern), given_.load(), verbosity});
    entry->verbosity.store(verbosity);
    entry->call.store(++calls_);
  }

  std::optional<int> level_from_calls(std::string_view name) const noexcept {
    const given_level* latest = nullptr;
    for (const given_level* each = given_.load(); each; each = each->next) {
      if (matches_module(each->pattern, name) && (!latest || each->call > latest->call))
        latest = each;
    }
    return latest ? std::optional(latest->verbosity.load()) : std::nullopt;
  }

  std::optional<int> level_of_module(std::string_view name) const noexcept {
    const std::optional<int> given = level_from_calls(name);
    return given ? given : level_in_vmodule(flag_, name);
  }

  std::optional<int> level_of_file(std::string_view file) const noexcept {
    return level_of_module(module_of(file));
  }

 private:
  struct given_level {
    std::string pattern;
    given_level* next;
    std::atomic<int> verbosity;
    std::atomic<std::uint64_t> call{0};  // the number of the call that last set it
  };

  std::string flag_;
  std::atomic<given_level*> given_{nullptr};  // a list that only grows
  std::uint64_t calls_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
