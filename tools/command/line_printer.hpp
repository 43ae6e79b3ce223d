// Prints records as `sotto dump` and `sotto tail` do: in any format, in colour, or raw.
#pragma once

#include <sotto/detail/base/prefetch.hpp>
#include <sotto/detail/output/console.hpp>
#include <sotto/detail/render/encoder.hpp>

#include "source.hpp"
#include "terminal.hpp"
#include "verb.hpp"

namespace sotto_tool {

class line_printer {
 public:
  // Reads line_format_option, colour_option and raw_option. Throws usage_error if one is bad.
  explicit line_printer(const arguments& given)
      : format_(given.value("--format").value_or("text")), is_raw_(given.has("--raw")) {
    if (!format_.error().empty()) throw usage_error("--format: " + format_.error());
    if (format_.is_compact())
      throw usage_error("--format: this prints text, so it cannot be compact");
    if (is_raw_ && given.has("--format")) throw usage_error("--raw takes no --format");
    const std::string when = given.value("--color").value_or("auto");
    const int choice = detail::find_word("auto, always|yes|on, never|no|off", when);
    if (choice < 0) throw usage_error("--color: '" + when + "' is not auto, always or never");
    is_coloured_ = choice == 0 ? detail::takes_colour(detail::standard_output, format_)
                               : choice == 1 && !format_.is_json();
  }

  const detail::encoder& format() const noexcept { return format_; }

  // Appends the record's lines to `out`.
  void render(detail::buffer& out, const entry& record) {
    if (is_raw_) return render_raw(out, record);
    const bool has_colour = is_coloured_ && record.origin->severity != sotto::level::info;
    if (has_colour) detail::append_text(out, detail::colour_of(record.origin->severity));
    format_.render(out, record.resolved());
    if (!has_colour) return;
    out.truncate(out.size() - 1);
    detail::append_text(out, detail::end_of_coloured_line);
  }

  // Prints the record once enough has gathered in `lines`. The caller prints the rest.
  void add(detail::buffer& lines, const entry& record) {
    // The thread that prints has had these cache lines since the last batch.
    detail::prefetch_for_writing<2048>(lines.end());
    detail::prefetch_for_writing<2048 + 64>(lines.end());
    render(lines, record);
    if (lines.size() >= batch_size) print_in_background(lines);
  }

  static constexpr std::size_t batch_size = std::size_t{256} << 10;

 private:
  // Even a raw message must not drive a terminal, so there each of its lines is escaped.
  void render_raw(detail::buffer& out, const entry& record) {
    message_.clear();
    detail::append_message(message_, record.origin->plan(), record.items);
    std::string_view rest = message_.view();
    do {
      const std::string_view line = detail::take_until(rest, '\n');
      is_terminal_ ? detail::append_escaped<detail::escaping::one_line>(out, line)
                   : out.append(line);
      out.append('\n');
    } while (!rest.empty());
  }

  detail::encoder format_;
  bool is_raw_;
  bool is_coloured_ = false;
  bool is_terminal_ = detail::is_terminal(detail::standard_output);
  detail::buffer message_;
};

}  // namespace sotto_tool
