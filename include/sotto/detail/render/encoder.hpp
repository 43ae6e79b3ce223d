// Turns records into lines in one format: text, one of the layouts, or a pattern.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "format_names.hpp"
#include "pattern.hpp"
#include "record_parts.hpp"
#include "structured.hpp"
#include "text.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It caches the texts of the time, the sites and common fields, and has no lock, so its owner must
// serialise the calls.
class encoder {
 public:
  // A bad format gives text, and an error().
  SOTTO_DETAIL_COLD explicit encoder(std::string_view format) {
    const std::string_view name = format_name(format);
    for (const layout& each : layouts) {
      if (same_word(name, each.name)) structured_.assign(each);
    }
    is_compact_ = same_word(name, "compact");
    if (!structured_.chosen() && !is_compact_ && !same_word(name, "text")) pattern_.assign(format);
    is_unlimited_layout_ = structured_.chosen() && structured_.chosen()->line_limit == 0;
    is_text_ = !structured_.chosen() && pattern_.steps().empty();
  }
  encoder(encoder&&) = default;
  encoder& operator=(encoder&&) = default;
  SOTTO_DETAIL_COLD ~encoder() = default;

  const std::string& error() const noexcept { return pattern_.error(); }
  // If so, a file stores blocks in place of lines, and render() gives text for any other output.
  bool is_compact() const noexcept { return is_compact_; }
  bool is_json() const noexcept {
    return structured_.chosen() && structured_.chosen()->syntax != value_syntax::logfmt;
  }

  bool shows_thread_names() const noexcept {
    const auto is_name = [](const line_step& step) { return step.part == line_part::thread_name; };
    return is_compact_ || std::any_of(pattern_.steps().begin(), pattern_.steps().end(), is_name);
  }

  // Appends the record and a newline. For a collector, a very large record takes several lines.
  SOTTO_DETAIL_INLINE void render(buffer& out, const resolved_record& record) {
    if (is_unlimited_layout_) return structured_.render(out, record, zones_, leading_);
    if (is_text_) return render_text(out, record, zones_.local, &leading_);
    structured_.chosen() ? render_within_limit(out, record) : render_pattern(out, record);
  }

  void freeze_zone() noexcept { zones_.local.freeze_zone(); }

 private:
  SOTTO_DETAIL_OUTLINE void render_pattern(buffer& out, const resolved_record& record) {
    for (const line_step& step : pattern_.steps()) append_step(out, step, record, zones_);
    out.append('\n');
  }

  SOTTO_DETAIL_OUTLINE void render_within_limit(buffer& out, const resolved_record& record) {
    const auto render = [&](const resolved_record& part) {
      structured_.render(out, part, zones_, leading_);
    };
    append_in_parts(out, record, structured_.chosen()->line_limit, render);
  }

  structured_encoder structured_;
  bool is_unlimited_layout_ = false;
  bool is_text_ = false;
  bool is_compact_ = false;
  pattern pattern_;
  calendars zones_;
  leading_fields leading_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
