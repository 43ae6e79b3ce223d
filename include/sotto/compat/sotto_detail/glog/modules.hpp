// Keeps the VLOG levels that the vmodule flag and SetVLOGLevel give to source files.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "../../../detail/filter/path.hpp"
#include "../level_list.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The first pattern that matches wins, and calls of SetVLOGLevel come before the flag. It has no
// lock of its own: glog_output changes it only inside change().
class glog_modules {
 public:
  // Returns whether the text differs from the last.
  bool read_flag(const std::string& text) {
    if (text == flag_) return false;
    flag_ = text;
    from_flag_ = parse_level_list("vmodule", text);
    return true;
  }

  void set(std::string_view pattern, int verbosity) {
    std::erase_if(from_calls_, [pattern](const named_level& each) { return each.name == pattern; });
    from_calls_.insert(from_calls_.begin(), {std::string(pattern), verbosity});
  }

  std::optional<int> level_of_module(std::string_view name) const {
    for (const auto* list : {&from_calls_, &from_flag_}) {
      for (const named_level& each : *list) {
        if (each.name == name ||
            matches_tail(reversed_path(each.name), reversed_path(name), letter_case::exact)) {
          return each.verbosity;
        }
      }
    }
    return std::nullopt;
  }

  std::optional<int> level_of_file(std::string_view file) const {
    std::string_view name = base_name(file);
    name = name.substr(0, name.find('.'));
    if (name.ends_with("-inl")) name.remove_suffix(4);
    return level_of_module(name);
  }

 private:
  std::string flag_;
  std::vector<named_level> from_flag_;
  std::vector<named_level> from_calls_;  // the latest first
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
