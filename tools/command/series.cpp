#include "series.hpp"

#include <algorithm>
#include <cstdint>
#include <sotto/detail/filter/path.hpp>
#include <sotto/detail/platform/clock.hpp>
#include <sotto/detail/platform/folder.hpp>
#include <string_view>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::string_view digits = "0123456789";

std::size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of(digits), text.size());
}

bool starts_with_date(std::string_view text) {
  const std::size_t count = count_digits(text);
  return text.starts_with("20") && count >= 4 && count <= 10 && count % 2 == 0;
}

class dated_name {
 public:
  explicit dated_name(std::string_view path) {
    std::string_view rest = base_name(path);
    while (!rest.empty() && !starts_with_date(rest))
      rest.remove_prefix(std::max<std::size_t>(count_digits(rest), 1));
    if (rest.empty()) return;
    before_ = path.substr(0, path.size() - rest.size());
    take_date(rest);
    after_ = rest;
    take_number(rest);
  }

  bool is_dated() const { return !place_.empty(); }

  // Four digits alone may as well be a process's id, so they count only if they are this year.
  bool comes_before(const dated_name& other) const {
    return is_dated() && before_ == other.before_ && after_ == other.after_ &&
           place_ < other.place_ && (other.place_.size() > 1 || other.place_[0] == this_year());
  }

 private:
  static std::uint64_t this_year() {
    constexpr std::int64_t mean_year = 31'556'952;
    constexpr std::int64_t two_days = std::int64_t{2} * 86'400;
    return static_cast<std::uint64_t>(1970 + (wall_time() / ns_per_second + two_days) / mean_year);
  }

  void take(std::string_view& text, std::size_t count) {
    place_.push_back(parse_number(text.substr(0, count), UINT32_MAX).value_or(0));
    text.remove_prefix(count);
  }

  void take_date(std::string_view& text) {
    for (take(text, 4); !text.empty(); take(text, 2)) {
      const std::string_view next = text.substr(text.find_first_of("-_.T") == 0 ? 1 : 0);
      const std::size_t count = count_digits(next);
      if (count == 0 || count % 2 != 0 || place_.size() + count / 2 > 4) return;
      text = next;
    }
  }

  // A full file is followed by one with a number, before the extension if there is one.
  void take_number(std::string_view rest) {
    const std::size_t last = rest.rfind('.');
    if (last == std::string_view::npos) return;
    const bool has_extension = rest.find('.') != last;
    if (has_extension) rest = rest.substr(0, last);
    const std::size_t dot = rest.rfind('.');
    std::string_view number = rest.substr(dot + 1);
    if (number.empty() || count_digits(number) != number.size()) return;
    after_.erase(dot, 1 + number.size());
    take(number, number.size());
  }

  std::string before_;                // the date
  std::string after_;                 // the date, and without the number
  std::vector<std::uint64_t> place_;  // the parts of the date, then the number
};

}  // namespace

std::string next_dated_file(const std::string& path) {
  const dated_name own(path);
  if (!own.is_dated()) return {};
  const std::string folder = path.substr(0, path.size() - base_name(path).size());
  std::string next;
  for (folder_listing names(folder + '.'); names.next();) {
    const dated_name other(folder + names.name());
    if (own.comes_before(other) && (next.empty() || other.comes_before(dated_name(next))))
      next = folder + names.name();
  }
  return next;
}

bool has_later_file(const std::string& path, const std::vector<std::string>& files) {
  const std::size_t dot = path.find_last_not_of(digits);
  const bool is_numbered = dot != std::string::npos && path[dot] == '.' && dot + 1 != path.size();
  const dated_name own(path);
  return std::any_of(files.begin(), files.end(), [&](const std::string& other) {
    return (is_numbered && other == path.substr(0, dot)) || own.comes_before(dated_name(other));
  });
}

}  // namespace sotto_tool
