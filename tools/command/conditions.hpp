// The filters that look inside a record: --grep and --where.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"

namespace sotto_tool {

// A record must meet all of them.
class conditions {
 public:
  // The record's contexts, message and fields hold this text.
  void require_text(std::string text) { texts_.push_back(std::move(text)); }

  // As in "ms>10". False if it is not of that form.
  bool require_field(std::string_view condition);

  bool are_met_by(const entry& record) {
    return (comparisons_.empty() || fields_match(record)) &&
           (texts_.empty() || texts_match(record));
  }

 private:
  struct comparison {
    std::string key;
    bool if_less = false;
    bool if_equal = false;
    bool if_greater = false;
    std::string text;
    std::optional<long double> number;
  };

  bool fields_match(const entry& record);
  bool texts_match(const entry& record);
  bool holds(const comparison& wanted, const detail::item& value);

  std::vector<comparison> comparisons_;
  std::vector<std::string> texts_;
  detail::buffer scratch_;
};

}  // namespace sotto_tool
