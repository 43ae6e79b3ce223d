// The flight recorder: records in a mapped file, which outlives a process however it ends.
#pragma once

#include <atomic>
#include <string_view>
#include <utility>

#include "../base/concat.hpp"
#include "../platform/clock.hpp"
#include "../platform/process.hpp"
#include "../render/site_table.hpp"
#include "../render/text.hpp"
#include "../waiting/lock.hpp"
#include "chunk_pool.hpp"
#include "claims.hpp"
#include "recording_files.hpp"
#include "span_table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Writes one recording. It is thread-safe: each thread fills its own chunk without a lock, and
// takes mutex_ only for a new chunk, for a new site, or to write to the stream that threads share.
class recorder {
 public:
  // `memory` is a fresh file: the magic, then zeros.
  SOTTO_DETAIL_COLD recorder(locked_mapping memory, const site_table& sites,
                             const claim_list& claims)
      : memory_(std::move(memory)),
        sites_(sites),
        claims_(claims),
        chunks_(own_header(), memory_.data() + sizeof(recording_header) + sites_capacity(),
                memory_.size() - sizeof(recording_header) - sites_capacity() - spans_size()),
        spans_(own_header(), chunks_.end(), spans_size()),
        clock_offset_(wall_time() - steady_time()),
        site_writer_(own_header().sites_size) {
    own_header().process = process_id();
    own_header().start_time = wall_time();
    own_header().sites_capacity = sites_capacity();
    program_name().copy(own_header().program, sizeof(recording_header::program));
    site_writer_.open({memory_.data() + sizeof(recording_header), sites_capacity()}, 0,
                      sites_capacity());
    // Pairs with the acquire with which a reader loads it.
    own_header().version.store(recording_version, std::memory_order_release);
  }

  const recording_header& header() const noexcept { return own_header(); }
  void note_ending(run_ending ending) noexcept { own_header().ending.store(ending); }

  const claim_list& claims() const noexcept { return claims_; }
  const chunk_pool& chunks() const noexcept { return chunks_; }
  const span_table& spans() const noexcept { return spans_; }
  span_table& spans() noexcept { return spans_; }

  // How far the wall clock has stepped back since the recording began.
  std::int64_t clock_step() const noexcept { return clock_offset_ - (wall_time() - steady_time()); }

  // Returns a record's site, or null if there is no such site. If the record describes its own, the
  // description is taken off `items` and kept in `own`.
  SOTTO_DETAIL_COLD const prepared_site* find_site(site_id id, item_reader& items,
                                                   prepared_site& own) const {
    if (id != self_described) return id <= sites_.last() ? &sites_[id] : nullptr;
    own.assign(read_site(items).value_or(site{}));
    return &own;
  }

  // Copies the sites up to `wanted` into the file, as far as there is room. Returns the last one
  // that the file has.
  SOTTO_DETAIL_COLD site_id describe_sites(site_id wanted) {
    const lock_holder lock(mutex_);
    while (last_site_ < wanted && site_writer_.fits(sites_[last_site_ + 1].description().size())) {
      ++last_site_;
      site_writer_.write(last_site_, sites_[last_site_].description(), 0);
    }
    return last_site_;
  }

  // Writes a record to the thread's stream, or to the shared one if it can have none.
  void write(chunk_stream& stream, ring_writer& writer, const stored_record& record,
             site_id last_described) {
    if (record.site > last_described || !put(stream, writer, record))
      write_slowly(stream, writer, record, record.site > last_described);
  }

  void rename(const chunk_stream& stream) noexcept { chunks_.rename(stream); }

  // Ends a thread's stream, so that its chunks may be overwritten in their turn.
  void close(chunk_stream& stream) {
    const lock_holder lock(mutex_);
    chunks_.close(stream);
  }

  // A forked child calls this to let go of its parent's file, even if a thread that is gone still
  // counts as an owner. Afterwards the object may only be destroyed.
  void abandon_after_fork() noexcept { memory_ = {}; }

 private:
  recording_header& own_header() const noexcept {
    return *reinterpret_cast<recording_header*>(memory_.data());
  }

  // An eighth of the file, up to a limit.
  std::size_t eighth(std::size_t limit) const noexcept {
    return memory_.size() / 8 < limit ? memory_.size() / 1024 * 128 : limit;
  }
  std::size_t sites_capacity() const noexcept { return eighth(16 << 20); }
  std::size_t spans_size() const noexcept { return span_table::size_in(memory_.size()); }
  std::size_t largest_record() const noexcept { return eighth(1 << 20); }

  // Writes a record as it is, in a new chunk if need be. Returns false if there is no room for it.
  SOTTO_DETAIL_OUTLINE bool put(chunk_stream& stream, ring_writer& writer,
                                const stored_record& record) {
    const bool is_shared = &stream == &shared_stream_;
    if (is_shared || !writer.fits(record.items.size())) {
      const lock_holder lock(mutex_);
      const std::size_t size = footprint(record.items.size());
      if (!writer.fits(record.items.size()) &&
          (size > largest_record() || !chunks_.open(stream, writer, size, !is_shared))) {
        return false;
      }
      writer.write(record.site, record.items, record.time);
      return true;
    }
    writer.write(record.site, record.items, record.time);
    return true;
  }

  // Writes a record that needs the shared stream, a description of its site, or shortening.
  SOTTO_DETAIL_COLD void write_slowly(chunk_stream& own, ring_writer& own_writer,
                                      const stored_record& record, bool describe) {
    lock_holder lock(mutex_);
    const bool shares = own.current == no_page && !chunks_.open(own, own_writer, 1, true);
    lock.unlock();
    chunk_stream& stream = shares ? shared_stream_ : own;
    ring_writer& writer = shares ? shared_writer_ : own_writer;

    buffer items;
    if (shares) append_item(items, item_role::thread, std::uint64_t{own.thread.id});
    const std::size_t start = items.size();
    if (record.items.size() < largest_record()) {
      if (describe) append_text(items, sites_[record.site].description());
      append_text(items, record.items);
      if (put(stream, writer, {describe ? self_described : record.site, record.time, items.view()}))
        return;
    }
    for (const std::size_t limit : {largest_record(), chunks_.page_size()}) {
      items.truncate(start);
      append_shortened(items, record, limit);
      if (put(stream, writer, {self_described, record.time, items.view()})) return;
    }
  }

  // A record too large to fit is kept as the start of its text, and says how much is missing.
  SOTTO_DETAIL_COLD void append_shortened(buffer& items, const stored_record& record,
                                          std::size_t limit) const {
    item_reader content(record.items);
    prepared_site own;
    const prepared_site& described = *find_site(record.site, content, own);
    buffer text;
    append_contexts(text, content.rest());
    if (!text.empty()) append_text(text, ": ");
    append_message(text, described.plan(), content.rest());
    append_text_fields(text, 0, content.rest());

    const auto tail_of = [](std::string_view name) {
      return name.substr(name.size() > 256 ? name.size() - 256 : 0);
    };
    append_site(items, {described.severity, described.line, tail_of(described.file),
                        tail_of(described.function), tail_of(described.channel)});
    const std::string_view kept = text.view().substr(0, limit - items.size() - 96);
    append_item(items, item_role::operand, kept);
    if (kept.size() == text.size()) return;
    const std::string note = concat({"[", text.size() - kept.size(), " more bytes not recorded]"});
    append_item(items, item_role::operand, std::string_view(note));
  }

  locked_mapping memory_;
  const site_table& sites_;
  const claim_list& claims_;
  chunk_pool chunks_;
  span_table spans_;
  std::int64_t clock_offset_;

  ranked_mutex mutex_{lock_rank::recording};  // also guards changes to chunks_
  ring_writer site_writer_ SOTTO_DETAIL_GUARDED_BY(mutex_);
  site_id last_site_ SOTTO_DETAIL_GUARDED_BY(mutex_) = 0;
  // The stream that threads share. Only put() uses these two, and under the lock.
  chunk_stream shared_stream_;
  ring_writer shared_writer_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
