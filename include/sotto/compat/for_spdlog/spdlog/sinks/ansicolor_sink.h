// A console that colours the part of a line between %^ and %$.
#pragma once

#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>

#include "../dialect/console_sink.hpp"

namespace spdlog::sinks {

// It decides whether to colour when the mode is set. console_sink's lock guards that and the
// colours, but should_color() does not take it.
template <class ConsoleMutex>
class ansicolor_sink : public dialect::console_sink<ConsoleMutex> {
 public:
  ansicolor_sink(std::FILE* file, color_mode mode)
      : dialect::console_sink<ConsoleMutex>(file), is_coloured_(takes_colour(mode)) {}

  void set_color(spdlog::level::level_enum severity, string_view_t code) {
    this->settle();
    const std::lock_guard lock(this->mutex_);
    colours_[dialect::index_of(severity)].assign(code.data(), code.size());
  }

  void set_color_mode(color_mode mode) {
    this->settle();
    const std::lock_guard lock(this->mutex_);
    is_coloured_ = takes_colour(mode);
  }

  bool should_color() const { return is_coloured_; }

  static constexpr string_view_t reset{"\033[m", 3};
  static constexpr string_view_t bold{"\033[1m", 4};
  static constexpr string_view_t dark{"\033[2m", 4};
  static constexpr string_view_t underline{"\033[4m", 4};
  static constexpr string_view_t blink{"\033[5m", 4};
  static constexpr string_view_t reverse{"\033[7m", 4};
  static constexpr string_view_t concealed{"\033[8m", 4};
  static constexpr string_view_t clear_line{"\033[K", 3};
  static constexpr string_view_t black{"\033[30m", 5};
  static constexpr string_view_t red{"\033[31m", 5};
  static constexpr string_view_t green{"\033[32m", 5};
  static constexpr string_view_t yellow{"\033[33m", 5};
  static constexpr string_view_t blue{"\033[34m", 5};
  static constexpr string_view_t magenta{"\033[35m", 5};
  static constexpr string_view_t cyan{"\033[36m", 5};
  static constexpr string_view_t white{"\033[37m", 5};
  static constexpr string_view_t on_black{"\033[40m", 5};
  static constexpr string_view_t on_red{"\033[41m", 5};
  static constexpr string_view_t on_green{"\033[42m", 5};
  static constexpr string_view_t on_yellow{"\033[43m", 5};
  static constexpr string_view_t on_blue{"\033[44m", 5};
  static constexpr string_view_t on_magenta{"\033[45m", 5};
  static constexpr string_view_t on_cyan{"\033[46m", 5};
  static constexpr string_view_t on_white{"\033[47m", 5};
  static constexpr string_view_t yellow_bold{"\033[33m\033[1m", 9};
  static constexpr string_view_t red_bold{"\033[31m\033[1m", 9};
  static constexpr string_view_t bold_on_red{"\033[1m\033[41m", 9};

 private:
  static std::string text_of(string_view_t code) { return {code.data(), code.size()}; }

  bool takes_colour(color_mode mode) const {
    if (mode != color_mode::automatic) return mode == color_mode::always;
    return details::os::in_terminal(this->file_) && details::os::is_color_terminal();
  }

  void write(const details::log_msg& record, std::string_view line) override {
    const std::size_t start = record.color_range_start;
    const std::size_t end = record.color_range_end;
    if (!is_coloured_ || start >= end || end > line.size()) return this->put(line);
    this->put(line.substr(0, start));
    this->put(colours_[dialect::index_of(record.level)]);
    this->put(line.substr(start, end - start));
    this->put({reset.data(), reset.size()});
    this->put(line.substr(end));
  }

  bool is_coloured_;
  std::string colours_[spdlog::level::n_levels] = {
      text_of(white),    text_of(cyan),        text_of(green), text_of(yellow_bold),
      text_of(red_bold), text_of(bold_on_red), text_of(reset)};
};

// It writes coloured lines to stdout, under console_sink's lock.
template <class ConsoleMutex>
class ansicolor_stdout_sink : public ansicolor_sink<ConsoleMutex> {
 public:
  explicit ansicolor_stdout_sink(color_mode mode = color_mode::automatic)
      : ansicolor_sink<ConsoleMutex>(stdout, mode) {}
};

// It writes coloured lines to stderr, under console_sink's lock.
template <class ConsoleMutex>
class ansicolor_stderr_sink : public ansicolor_sink<ConsoleMutex> {
 public:
  explicit ansicolor_stderr_sink(color_mode mode = color_mode::automatic)
      : ansicolor_sink<ConsoleMutex>(stderr, mode) {}
};

using ansicolor_stdout_sink_mt = ansicolor_stdout_sink<details::console_mutex>;
using ansicolor_stdout_sink_st = ansicolor_stdout_sink<details::console_nullmutex>;
using ansicolor_stderr_sink_mt = ansicolor_stderr_sink<details::console_mutex>;
using ansicolor_stderr_sink_st = ansicolor_stderr_sink<details::console_nullmutex>;

}  // namespace spdlog::sinks
