// A recording's newest records and its open spans as text, read back by the process that writes it.
// The time that this takes follows the number of threads and of records asked for or left out, not
// the recording's size.
#pragma once

#include <optional>
#include <string>

#include "../base/sort.hpp"
#include "../record/cycle_clock.hpp"
#include "../render/text.hpp"
#include "recorder.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Goes back through one stream, newest record first, as far as it has not been overwritten. It
// works on a copy of each chunk, and so needs no lock while the stream's thread goes on writing.
class stream_history {
 public:
  struct record_facts {
    std::int64_t order;  // the time, less any step back that the clock has taken since
    std::int64_t time;
    site_id site;
    std::uint32_t size;  // of its items
    std::uint32_t thread;
  };

  explicit stream_history(const recorder& source) noexcept : source_(source) {}

  void start_at(std::uint32_t page) noexcept {
    page_ = page;
    later_serial_ = UINT64_MAX;
    offsets_.truncate(0);
  }

  // Moves `current` and `items` to the next older record. Returns false if there is none.
  SOTTO_DETAIL_COLD bool step() {
    while (offsets_.empty()) {
      if (!load_chunk()) return false;
    }
    stored_record record;
    ring_reader(chunk_.view(), offsets_.back(), chunk_.size()).read(record);
    offsets_.pop_back();

    // A record that seems newer than the one after it was written before the clock stepped back.
    constexpr std::int64_t jitter = 2 * ns_per_ms;
    if (const std::int64_t ahead = record.time - step_ - current.order; ahead > jitter) {
      const std::int64_t known = source_.clock_step() - step_;
      step_ += known + jitter >= ahead ? known : ahead + ns_per_second;
    }
    if (record.time - step_ < current.order) current.order = record.time - step_;
    current.time = record.time;
    current.site = record.site;
    current.size = static_cast<std::uint32_t>(record.items.size());
    items = record.items;
    return true;
  }

  record_facts current{};
  std::string_view items;

 private:
  SOTTO_DETAIL_COLD bool load_chunk() {
    const chunk_pool& chunks = source_.chunks();
    if (page_ >= chunks.page_count()) return false;
    const chunk_view view(chunks.entry(page_));
    const std::string_view bytes = chunks.bytes_from(page_);
    if (view.serial >= later_serial_ || view.size > bytes.size()) return false;
    const std::size_t size = static_cast<std::uint32_t>(view.size / 8 * 8);
    chunk_.truncate(0);
    copy_live(chunk_.reserve(size), bytes.substr(0, size));
    chunk_.truncate(size);
    if (!chunks.entry(page_).still_is(view.serial)) return false;

    if (later_serial_ == UINT64_MAX) {
      current.order = wall_time();
      step_ = 0;
    }
    later_serial_ = view.serial;
    page_ = view.facts.previous;
    current.thread = view.facts.thread;
    ring_reader reader(chunk_.view(), 0, size);
    stored_record record;
    for (std::uint64_t at = 0; reader.read(record); at = reader.position()) offsets_.push_back(at);
    return true;
  }

  const recorder& source_;
  std::uint32_t page_ = no_page;
  std::uint64_t later_serial_ = 0;
  std::int64_t step_ = 0;
  buffer chunk_;
  array<std::uint64_t> offsets_;
};

// Passes over the records that an exclusive sink has claimed, unless `reader` is that sink's bit.
// It serves one call of history_text.
class claim_filter {
 public:
  claim_filter(const recorder& source, route reader) noexcept : source_(source), reader_(reader) {}

  // As stream_history::step, but to the next record that the reader may see.
  SOTTO_DETAIL_COLD bool step(stream_history& stream) {
    while (stream.step()) {
      if (source_.claims().empty() || stream.current.time > hidden_until(stream)) return true;
    }
    return false;
  }

 private:
  SOTTO_DETAIL_COLD std::int64_t hidden_until(const stream_history& stream) {
    const site_id id = stream.current.site;
    if (id < by_site_.size() && by_site_[id]) return *by_site_[id];
    item_reader items(stream.items);
    std::uint64_t thread = 0;
    items.read(item_role::thread, thread);
    const prepared_site* const origin = source_.find_site(id, items, own_site_);
    if (!origin) return INT64_MAX;
    const std::int64_t until = source_.claims().hidden_until(*origin, reader_);
    if (id == self_described) return until;
    while (by_site_.size() <= id) by_site_.push_back(std::nullopt);
    by_site_[id] = until;
    return until;
  }

  const recorder& source_;
  route reader_;
  array<std::optional<std::int64_t>> by_site_;
  prepared_site own_site_;
};

// The newest records as text, oldest first. Claimed records are left out, but for those of the
// exclusive sink whose bit is `reader`. It takes no lock.
SOTTO_DETAIL_COLD std::string history_text(const recorder& source, std::size_t records,
                                           route reader = 0) {
  using entry = stream_history::record_facts;
  // Each stream in turn is merged into `kept`: entries, each followed by its items, newest first.
  buffer kept;
  buffer merged;
  array<std::size_t> offsets;
  stream_history stream(source);
  claim_filter visible(source, reader);
  for (std::uint32_t page = 0; (page = source.chunks().next_newest(page)) != no_page; ++page) {
    stream.start_at(page);
    bool has_more = records != 0 && visible.step(stream);
    if (!has_more || (offsets.size() == records &&
                      stream.current.order <= load<entry>(kept.data() + offsets.back()).order)) {
      continue;
    }
    merged.truncate(0);
    offsets.truncate(0);
    for (std::string_view rest = kept.view();
         offsets.size() < records && (has_more || !rest.empty());) {
      offsets.push_back(merged.size());
      if (has_more && (rest.empty() || stream.current.order > load<entry>(rest.data()).order)) {
        append_text(merged, {reinterpret_cast<const char*>(&stream.current), sizeof(entry)});
        append_text(merged, stream.items);
        has_more = visible.step(stream);
      } else {
        const std::size_t size = sizeof(entry) + load<entry>(rest.data()).size;
        append_text(merged, rest.substr(0, size));
        rest.remove_prefix(size);
      }
    }
    kept.swap(merged);
  }

  buffer lines;
  calendar local(time_zone::local);
  prepared_site own_site;
  std::int64_t previous = 0;
  for (; !offsets.empty(); offsets.pop_back()) {
    const auto each = load<entry>(kept.data() + offsets.back());
    item_reader items(kept.view(offsets.back() + sizeof each).substr(0, each.size));
    std::uint64_t thread = each.thread;
    items.read(item_role::thread, thread);
    const prepared_site* const origin = source.find_site(each.site, items, own_site);
    if (!origin) continue;
    previous = not_before(previous, each.time);
    const thread_label label(0, static_cast<std::uint32_t>(thread), {});
    render_text(lines, {*origin, label, previous, items.rest()}, local);
  }
  return std::string(lines.view());
}

// Where an open span was found. Its slot may have been given to another span since.
struct span_place {
  std::uint32_t thread;
  std::uint64_t id;
  const span_slot* slot;
};

inline bool is_listed_before(const span_place& a, const span_place& b) noexcept {
  return a.thread != b.thread ? a.thread < b.thread : a.id < b.id;
}

// The beginnings of the open spans as text: thread by thread, and outermost first. `reader` is as
// for history_text. It takes no lock.
SOTTO_DETAIL_COLD std::string open_spans_text(const recorder& source, route reader = 0) {
  array<span_place> sorted;
  kept_beginning kept{};
  for (const span_slot& slot : source.spans().used()) {
    if (const std::uint64_t id = slot.read(kept)) sorted.push_back({kept.thread, id, &slot});
  }
  sort_by<is_listed_before>(sorted);

  buffer lines;
  calendar local(time_zone::local);
  prepared_site shown;
  for (const span_place& each : sorted) {
    if (each.slot->read(kept) != each.id) continue;
    item_reader items(kept.items());
    const prepared_site* const found = source.find_site(kept.header.site, items, shown);
    if (!found || found == &shown) continue;
    if (kept.header.time <= source.claims().hidden_until(*found, reader)) continue;
    site origin = *found;
    if (kept.is_text != 0) origin.format = {};
    shown.assign(origin);
    render_text(lines, {shown, {0, kept.thread, {}}, kept.header.time, items.rest()}, local);
  }
  const std::uint32_t rest = source.spans().unkept();
  if (rest != 0) append_text(lines, concat({"and ", rest, " more that were not kept\n"}));
  return std::string(lines.view());
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
