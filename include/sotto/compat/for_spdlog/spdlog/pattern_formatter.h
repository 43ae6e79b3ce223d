// Declares the formatter that makes a line from a pattern, such as "[%H:%M:%S.%e] [%^%-8l%$] %v".
#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "formatter.h"

namespace spdlog {

namespace details {

// This holds the width of a flag, such as the -8 of %-8l.
struct padding_info {
  enum class pad_side { left, right, center };  // where the blanks go

  padding_info() = default;
  padding_info(std::size_t width, pad_side side, bool truncate)
      : width_(width), side_(side), truncate_(truncate), enabled_(true) {}
  bool enabled() const { return enabled_; }

  std::size_t width_ = 0;
  pad_side side_ = pad_side::left;
  bool truncate_ = false;
  bool enabled_ = false;
};

// Renders one flag. It is told its padding, and applies that itself.
class flag_formatter {
 public:
  flag_formatter() = default;
  explicit flag_formatter(padding_info padding) : padinfo_(padding) {}
  virtual ~flag_formatter() = default;
  virtual void format(const log_msg& record, const std::tm& time, memory_buf_t& line) = 0;

 protected:
  padding_info padinfo_;
};

}  // namespace details

// A flag of the program's own.
class custom_flag_formatter : public details::flag_formatter {
 public:
  virtual std::unique_ptr<custom_flag_formatter> clone() const = 0;

  void set_padding_info(const details::padding_info& padding) { padinfo_ = padding; }
};

// It parses its pattern once, and keeps the text of the time for as long as the second lasts. So
// format() changes the object, which has no lock: each sink has a clone, under the sink's lock.
class pattern_formatter final : public formatter {
 public:
  using custom_flags = std::unordered_map<char, std::unique_ptr<custom_flag_formatter>>;

  explicit pattern_formatter(std::string pattern, pattern_time_type zone = pattern_time_type::local,
                             std::string line_end = details::os::default_eol,
                             custom_flags flags = custom_flags());
  // With the default pattern, "%+".
  explicit pattern_formatter(pattern_time_type zone = pattern_time_type::local,
                             std::string line_end = details::os::default_eol);
  ~pattern_formatter() override;

  void format(const details::log_msg& record, memory_buf_t& line) override;
  std::unique_ptr<formatter> clone() const override;

  // It applies from the next set_pattern on.
  template <class Flag, class... Args>
  pattern_formatter& add_flag(char letter, Args&&... args) {
    flags_[letter] = std::make_unique<Flag>(std::forward<Args>(args)...);
    return *this;
  }

  void set_pattern(std::string pattern);

  // Says whether flags are given each record's calendar time. set_pattern turns that on only if one
  // of spdlog's own flags prints a part of it.
  void need_localtime(bool is_needed = true) {
    needs_time_ = is_needed;
    second_ = (std::chrono::seconds::min)();
  }

 private:
  struct run;

  void parse(std::string_view pattern);
  void renew_texts(std::chrono::seconds second);

  std::string pattern_;
  pattern_time_type zone_;
  std::string line_end_;
  custom_flags flags_;
  std::vector<run> runs_;
  std::chrono::seconds second_{};  // for which the runs have their texts
  std::tm time_{};
  bool needs_time_ = false;
};

}  // namespace spdlog

#if !SOTTO_IS_PACKAGED
#include "dialect/pattern_body.hpp"
#endif
