#include "table.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <sotto/detail/render/escape.hpp>

namespace sotto_tool {
namespace {

using namespace sotto::detail;

constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_cut = 10;
constexpr std::size_t shortest_bar = 5;
constexpr std::size_t longest_bar = 30;

// The columns taken by the character that starts with this byte of UTF-8. East Asian scripts and
// emoji take two.
std::size_t width_of(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  if ((code & 0xc0) == 0x80) return 0;
  return (code >= 0xe3 && code <= 0xed) || code >= 0xf0 ? 2 : 1;
}

std::size_t width_of(std::string_view text) {
  std::size_t width = 0;
  for (const char byte : text) width += width_of(byte);
  return width;
}

std::string cut(const std::string& text, std::size_t width) {
  if (width_of(text) <= width) return text;
  std::size_t end = 0;
  for (std::size_t used = 3; (used += width_of(text[end])) <= width;) ++end;
  return text.substr(0, end) + "...";
}

std::string with_digits(double number, int digits) {
  char text[32];
  std::snprintf(text, sizeof text, "%.*g", digits, number);
  return text;
}

}  // namespace

table::table(std::vector<column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const column& each : columns_) titles.push_back(each.title);
  add_row(std::move(titles));
}

void table::add_row(std::vector<std::string> cells, double bar) {
  for (std::string& cell : cells) {
    buffer escaped;
    append_escaped<escaping::one_line>(escaped, cell);
    cell = escaped.view();
    std::replace(cell.begin(), cell.end(), '\t', ' ');
  }
  rows_.push_back(std::move(cells));
  bars_.push_back(std::max(bar, 0.0));
}

std::string table::text(std::size_t width) const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], width_of(row.at(i)));
  }
  const double largest = *std::max_element(bars_.begin(), bars_.end());
  const auto used = [&] {
    return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1)) +
           (largest > 0 ? gap + shortest_bar : 0);
  };
  // The widest of the columns that can be cut gives way first.
  while (used() > width) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      if (columns_[i].kind == cut_to_fit && widths[i] > (widest ? *widest : narrowest_cut))
        widest = &widths[i];
    }
    if (!widest) break;
    *widest = std::min(*widest - 1, std::max(width, narrowest_cut));
  }
  const std::size_t bar_room =
      std::min(shortest_bar + width - std::min(used(), width), longest_bar);

  std::string out;
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    std::string line;
    for (std::size_t i = 0; i < widths.size(); ++i) {
      const std::string cell = cut(rows_[row][i], widths[i]);
      const std::size_t padding = widths[i] - width_of(cell);
      const bool is_right = columns_[i].kind == right;
      line.append(is_right ? padding : 0, ' ').append(cell);
      line.append((is_right ? 0 : padding) + gap, ' ');
    }
    if (largest > 0) {
      const double length = std::ceil(bars_[row] / largest * static_cast<double>(bar_room));
      line += row == 0 ? bar_title : std::string(static_cast<std::size_t>(length), '#');
    }
    out.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
  return out;
}

json_line& json_line::add_json(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "\"" : ",\"");
  append_escaped<escaping::json>(members_, key);
  members_.append("\":");
  members_.append(json);
  return *this;
}

json_line& json_line::add(std::string_view key, std::string_view text) {
  add_json(key, "\"");
  append_escaped<escaping::json>(members_, text);
  members_.append('"');
  return *this;
}

json_line& json_line::add(std::string_view key, double number) {
  return add_json(key, std::isfinite(number) ? with_digits(number, 15) : "null");
}

std::string json_line::text() const { return concat({"{", members_.view(), "}\n"}); }

std::string count_text(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1024) return concat({bytes, " B"});
  auto size = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; size >= 1024; size /= 1024) ++prefix;
  char text[32];
  std::snprintf(text, sizeof text, "%.1f %ciB", size, *prefix);
  return text;
}

std::string number_text(double number) {
  const double size = std::abs(number);
  if (!(size >= 999.95 && size < 1e7)) return with_digits(number, 4);
  return concat({number < 0 ? "-" : "", count_text(static_cast<std::uint64_t>(std::round(size)))});
}

std::string duration_text(double nanoseconds) {
  constexpr std::pair<double, const char*> units[] = {
      {86'400e9, " d"}, {3600e9, " h"}, {60e9, " min"}, {1e9, " s"}, {1e6, " ms"}, {1e3, " us"}};
  for (const auto& [length, name] : units) {
    if (std::abs(nanoseconds) >= length) return number_text(nanoseconds / length) + name;
  }
  return number_text(nanoseconds) + " ns";
}

}  // namespace sotto_tool
