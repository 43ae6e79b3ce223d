// Prints the results of a verb: as a table for people, with units, or as JSON lines for programs.
// Both escape their texts, so a cell may hold anything that was logged.
#pragma once

#include <cstdint>
#include <sotto/detail/base/buffer.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "terminal.hpp"

namespace sotto_tool {

// Collects rows, and lays them out in columns that are two blanks apart.
//
//   table calls({{"CALLS", table::right}, {"NAME", table::cut_to_fit}});
//   calls.add_row({count_text(1200), "fuse"});
//   print(calls.text());
class table {
 public:
  enum layout {
    left,
    right,
    cut_to_fit,  // as `left`, but shortened with "..." if the table would be too wide
  };
  struct column {
    std::string title;
    layout kind = left;
  };

  explicit table(std::vector<column> columns);

  // `cells` has one text for each column. If any row has a `bar` above 0, each row ends in a bar of
  // a proportional length, under `bar_title`.
  void add_row(std::vector<std::string> cells, double bar = 0);
  std::string bar_title;

  std::string text(std::size_t width = output_width()) const;

 private:
  std::vector<column> columns_;
  std::vector<std::vector<std::string>> rows_;  // the titles first
  std::vector<double> bars_;
};

// Builds one JSON object, as in print(json_line().add("calls", 12).add("name", name).text()).
class json_line {
 public:
  json_line& add(std::string_view key, std::string_view text);
  json_line& add(std::string_view key, double number);  // whole numbers print as such
  json_line& add_json(std::string_view key, std::string_view json);

  std::string text() const;  // with a newline

 private:
  sotto::detail::buffer members_;
};

std::string count_text(std::uint64_t count);    // 1,234,567
std::string size_text(std::uint64_t bytes);     // 812 B, 1.4 MiB
std::string number_text(double number);         // with four digits or more: 0.1234, 12.5, 123,456
std::string duration_text(double nanoseconds);  // 850 ns, 13.01 ms, 2.5 min

}  // namespace sotto_tool
