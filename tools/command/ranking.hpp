// Counts what each statement logs, for `sotto top`.
#pragma once

#include <map>
#include <sotto/detail/render/calendar.hpp>
#include <string>
#include <unordered_map>

#include "source.hpp"
#include "verb.hpp"

namespace sotto_tool {

// A record's size is that of its lines in the text format. It tells up to 20,000 statements apart,
// since log_text() can make them without end.
class ranking {
 public:
  // Reads report_format_option. With a filter the question is how often something happens, so the
  // rank then goes by records and not by bytes.
  explicit ranking(const arguments& given);

  void add(const entry& record);
  std::uint64_t records() const noexcept { return total_.records; }

  // Prints the first 20 as a table, or all of them as JSON.
  void print_rows() const;

 private:
  struct count {
    std::uint64_t records = 0;
    std::uint64_t bytes = 0;
    std::string file;
    int line = 0;
    std::string example;
  };

  count* count_for(const entry& record);

  bool as_json_;
  bool is_by_records_ = false;
  detail::calendar local_{detail::time_zone::local};
  detail::buffer line_;
  count total_;
  std::uint64_t unranked_ = 0;
  std::map<std::string, count> by_entry_;  // by the entry of a spec that silences it
  std::unordered_map<std::uint64_t, count*> by_site_;
};

}  // namespace sotto_tool
