// Prints records in one of the layouts: JSON lines of several kinds, or logfmt.
#pragma once

#include <cstdint>
#include <string_view>

#include "structured_fields.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Most steps of a line depend only on the site and the process, so their text is cached, and a
// record pays only for its own five parts. The cache has a fixed size, so that a crash report needs
// no memory for it. It has no lock: its owner serialises the calls.
class structured_encoder {
 public:
  const layout* chosen() const noexcept { return layout_; }

  // Call this once.
  SOTTO_DETAIL_COLD void assign(const layout& format) {
    layout_ = &format;
    for (const line_step& step : format.steps) {
      if (step.part == line_part::context) context_ = &step;
      if (step.part == line_part::message) is_thread_first_ = context_ != nullptr;
      if (step.part == line_part::fields) fields_ = &step;
    }
    while (cache_.size() < cache_size) cache_.push_back({});
    texts_.reserve(texts_size);
  }

  SOTTO_DETAIL_OUTLINE void render(buffer& out, const resolved_record& record, calendars& zones,
                                   leading_fields& leading) {
    const layout& format = *layout_;
    const std::uint64_t key = record.origin.hash() ^ record.thread.process;
    site_text& known = cache_[key % cache_size];
    if (SOTTO_DETAIL_UNLIKELY(known.key != key)) load(known, key, record, zones, out);

    char* at = buffer::copy_padded(out.reserve(known.size + 3 * number_size_limit), known.parts[0]);
    at = format.syntax != value_syntax::otlp ? zones.utc.write_stamp(at, record.time)
                                             : write_nanoseconds(at, record.time);
    at = buffer::copy_padded(at, known.parts[1]);
    std::string_view items = record.items;
    bool has_scopes = starts_with_scopes(items);
    if (SOTTO_DETAIL_UNLIKELY(has_scopes) && item_reader(items).next_is(item_role::key)) {
      out.commit(at);
      items.remove_prefix(leading.match(items, out, [&out, this](std::string_view fields) {
        field_writer(out, *layout_).append_fields(*fields_, fields);
      }));
      at = out.reserve(known.size + 2 * number_size_limit);
      has_scopes = starts_with_scopes(items);
    }
    if (is_thread_first_) {
      at = record.thread.write_id(at);
      if (SOTTO_DETAIL_UNLIKELY(has_scopes)) {
        out.commit(at);
        append_context(out, items);
        at = out.reserve(known.size + buffer::padding);
      }
      at = buffer::copy_padded(at, known.parts[2]);
    }
    out.commit(at);

    const std::size_t start = out.size();
    const bool has_fields = append_message(out, record.origin.plan(), items);
    drop_final_newline(out, start);
    if (SOTTO_DETAIL_UNLIKELY(!is_plain<true>(out.view(start))))
      escape_value_from(out, start, format.syntax);

    at = out.reserve(known.size + 2 * number_size_limit);
    if (!is_thread_first_) at = record.thread.write_id(buffer::copy_padded(at, known.parts[2]));
    out.commit(buffer::copy_padded(at, known.parts[3]));
    const bool is_context_due = has_scopes && !is_thread_first_;
    const bool has_leading = items.size() != record.items.size();
    const bool has_any_field = has_fields || has_leading;
    if (!is_context_due && !has_any_field) return;
    out.truncate(out.size() - known.size_after_fields);
    if (is_context_due) append_context(out, items);
    if (has_fields) {
      field_writer(out, format)
          .append_fields(*fields_, record.items, has_leading ? &leading : nullptr);
    } else if (has_leading) {
      out.append_padded(leading.text());
    }
    const std::string_view last = known.parts[3];
    const std::size_t rest = has_any_field ? known.size_after_service : known.size_after_fields;
    out.append_padded({last.data() + last.size() - rest, rest});
  }

 private:
  static constexpr std::size_t cache_size = 512;
  static constexpr std::size_t texts_size = std::size_t{96} << 10;

  // The text of a line that has no context and no fields, cut at its time, message and thread.
  struct site_text {
    std::uint64_t key = 0;  // No site has 0, since the top bit of its hash is set.
    std::size_t size = 0;   // of all the parts
    std::string_view parts[4];
    // How much of the last part comes after the place for fields, and after that for the service.
    std::uint32_t size_after_fields = 0;
    std::uint32_t size_after_service = 0;
  };

  // All but the last eight digits stay the same for a tenth of a second, so their text is cached.
  SOTTO_DETAIL_OUTLINE char* write_nanoseconds(char* to, std::int64_t time) noexcept {
    const std::uint64_t count = time < 0 ? 0 : absolute(time);
    if (count < eight_digits) return write_unsigned(to, count);
    if (SOTTO_DETAIL_UNLIKELY(count / eight_digits != tenths_)) {
      tenths_ = count / eight_digits;
      tenths_size_ = write_unsigned(tenths_text_, tenths_) - tenths_text_;
    }
    std::memcpy(to, tenths_text_, 16);
    return write_padded(to + tenths_size_, static_cast<std::uint32_t>(count % eight_digits), 8);
  }

  SOTTO_DETAIL_OUTLINE void append_context(buffer& out, std::string_view items) {
    const std::size_t key_start = out.size();
    append_text(out, context_->before);
    const std::size_t start = out.size();
    append_contexts(out, items);
    if (out.size() == start) return out.truncate(key_start);
    if (!is_plain_text(out.view(start))) escape_value_from(out, start, layout_->syntax);
    append_text(out, context_->after);
  }

  // Runs the steps that the record shares with others of its site. Borrows the end of `scratch`.
  SOTTO_DETAIL_COLD void load(site_text& entry, std::uint64_t key, const resolved_record& record,
                              calendars& zones, buffer& scratch) {
    const std::size_t start = scratch.size();
    std::size_t ends[4]{};
    std::size_t count = 0;
    std::size_t fields_end = 0;
    std::size_t service_end = 0;
    for (line_step step : layout_->steps) {
      if (step.part == line_part::utc || step.part == line_part::message ||
          step.part == line_part::thread) {
        append_text(scratch, step.before);
        ends[count++] = scratch.size() - start;
        append_text(scratch, step.after);
      } else if (step.part == line_part::fields) {
        fields_end = scratch.size();
        append_text(scratch, layout_->after_fields);
        append_text(scratch, layout_->after_ids);
        service_end = scratch.size();
      } else if (step.part != line_part::context) {
        step.as_json = true;
        append_step(scratch, step, record, zones, layout_->levels);
      }
    }
    const std::size_t size = ends[3] = scratch.size() - start;
    entry.size_after_fields = static_cast<std::uint32_t>(scratch.size() - fields_end);
    entry.size_after_service = static_cast<std::uint32_t>(scratch.size() - service_end);

    if (texts_.room() < size + buffer::padding) {
      for (site_text& each : cache_) each.key = 0;
      texts_.truncate(0);
    }
    const char* const text = texts_.reserve(size + buffer::padding);
    append_text(texts_, scratch.view(start));
    scratch.truncate(start);
    entry.key = key;
    entry.size = size;
    for (std::size_t i = 0, from = 0; i < 4; from = ends[i++])
      entry.parts[i] = {text + from, ends[i] - from};
  }

  const layout* layout_ = nullptr;
  const line_step* context_ = nullptr;
  const line_step* fields_ = nullptr;
  bool is_thread_first_ = false;
  array<site_text> cache_;
  buffer texts_;
  std::uint64_t tenths_ = 0;
  std::ptrdiff_t tenths_size_ = 0;
  char tenths_text_[number_size_limit]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
