// Begins and ends a span. Each of its two records is the span's content followed by a few fields.
//
// The fast path writes them straight into a ring, as post.hpp does, and reads the cycle counter
// once for both the record's time and the time taken.
#pragma once

#include <cstdint>
#include <utility>

#include "../base/scope_exit.hpp"
#include "../platform/exception_count.hpp"
#include "../port/span_pool.hpp"
#include "post.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// The fields that follow the content in one of a span's records.
template <bool IsEnd>
struct span_fields {
  static constexpr std::string_view id_key = IsEnd ? span_end_key : span_begin_key;
  static constexpr std::size_t size_limit = 96;

  std::uint64_t id;
  std::uint64_t parent;
  double microseconds = 0;
  bool is_unwound = false;

  SOTTO_DETAIL_INLINE std::size_t size() const noexcept {
    std::size_t total = 0;
    for_each([&total](std::string_view key, auto value) __attribute__((always_inline)) {
      total += encoded_size(key) + encoded_size(value);
    });
    return total;
  }

  SOTTO_DETAIL_INLINE void write(char* to) const noexcept {
    for_each([&to](std::string_view key, auto value) __attribute__((always_inline)) {
      to = encode(encode(to, item_role::key, key), item_role::value, value);
    });
  }

  template <class Use>
  SOTTO_DETAIL_INLINE void for_each(Use use) const noexcept {
    use(id_key, id);
    if (parent != 0) use(span_parent_key, parent);
    if (IsEnd) use(time_taken_key, microseconds);
    if (SOTTO_DETAIL_UNLIKELY(is_unwound)) use(unwound_key, true);
  }
};

// The time of one end of a span. `stamp` is 0 if the thread cannot convert a cycle count now.
struct span_moment {
  std::int64_t stamp;
  std::int64_t steady;
};

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE span_moment read_moment_by_clock(producer& self) noexcept {
  if (!self.read_clock) self.refresh_history_clock(self);
  return {0, steady_nanoseconds()};
}

SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE span_moment read_moment(producer& self) noexcept {
  if (SOTTO_DETAIL_LIKELY(!self.read_clock)) {
    const std::int64_t stamp = cycle_stamp(read_cycles());
    if (SOTTO_DETAIL_LIKELY(self.history_clock.is_fresh(stamp)))
      return {stamp, self.history_clock.to_steady(stamp)};
  }
  return read_moment_by_clock(self);
}

// Returns null inside sotto's own allocations.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE span_pool* span_pool_of(producer& self) noexcept {
  span_pool* const pool = self.spans;
  const std::uint32_t epoch = producer_cache.epoch;
  return SOTTO_DETAIL_LIKELY(pool && pool->epoch == epoch) ? pool : renew_span_pool(self, epoch);
}

// Returns false if the record must take the slow path. If the producer `edits`, the caller must
// have found no secret in the record, and `lead` is the process's fields.
template <bool IsEnd>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE bool try_post_span(producer& self, const span_pool& pool,
                                                          const span_state& span,
                                                          const span_fields<IsEnd>& fields,
                                                          span_moment now,
                                                          std::string_view lead = {}) noexcept {
  const std::string_view content = span.content->items();
  const route destination = span.content->destination;
  const site_id site = span.content->site;
  const std::size_t size = lead.size() + content.size() + fields.size();
  const bool is_recorded = (destination & to_recorder) != 0;
  if (!IsEnd && is_recorded &&
      SOTTO_DETAIL_UNLIKELY(!span.slot || span.recording.get() != pool.recording ||
                            size > sizeof(kept_beginning::room))) {
    return false;
  }
  if (SOTTO_DETAIL_UNLIKELY(now.stamp == 0 || (destination & self.must_submit) != 0)) return false;
  char* const items = begin_record(self, destination, site, size);
  if (SOTTO_DETAIL_UNLIKELY(!items)) return false;
  // These records are longer than the two lines that the ring asks for ahead of each.
  prefetch_for_writing<2048 + 128>(items);
  fields.write(copy_bytes(copy_bytes(items, lead), content));
  if (!is_recorded) {
    publish_queued(self, items, now.stamp);
    return true;
  }
  const std::int64_t time = self.history_clock.wall_at(now.steady);
  publish_recorded_at(self, destination, items, time, now.stamp);
  if constexpr (!IsEnd) {
    // A copy of the record itself would have to wait for the stores that have just made it.
    fields.write(copy_bytes(copy_bytes(span.slot->start_filling(), lead), content));
    span.slot->finish_filling(fields.id, pool.thread, site, time, size);
  }
  return true;
}

// Serves a thread that `edits`, and any record that cannot go straight into a ring. The span's own
// keys are searched too, since the settings may name them as secrets.
template <bool IsEnd>
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void edit_or_submit_span(producer& self, span_state& span,
                                                                 span_moment now,
                                                                 double microseconds,
                                                                 bool is_unwound) {
  const span_fields<IsEnd> fields{span.id.load(std::memory_order_relaxed), span.parent,
                                  microseconds, is_unwound};
  char room[fields.size_limit];
  fields.write(room);
  const std::string_view items(room, fields.size());
  const draft& content = *span.content;
  if (self.edits && (content.destination & self.must_submit) == 0 &&
      content.site != self_described && has_no_secret(self, encoded_items{content.keyed_items()}) &&
      has_no_secret(self, encoded_items{items}) &&
      try_post_span(self, *self.spans, span, fields, now, self.process_fields)) {
    return;
  }
  (IsEnd ? submit_span_end : submit_span_beginning)(self, span, items);
}

// Takes the draft as the content of a new span, and logs its beginning. `is_unwinding` says that an
// operand has thrown. Inside sotto's own allocations it returns null, and the record counts as
// lost.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE span_state* begin_span(draft* content, bool is_unwinding) {
  producer& self = this_producer();
  span_pool* const pool = span_pool_of(self);
  span_state* span = nullptr;
  if (SOTTO_DETAIL_LIKELY(pool)) {
    const std::uint64_t parent = pool->innermost();
    const bool is_ready =
        pool->own.top->above && pool->next_id != pool->id_limit && !self.scopes.version;
    span = SOTTO_DETAIL_LIKELY(is_ready) ? &pool->push(pool->own, parent)
                                         : open_span_slowly(self, *pool);
  }
  if (SOTTO_DETAIL_UNLIKELY(!span)) {
    submit_draft(content);
    return nullptr;
  }

  // The pool of drafts gets one back for the one that it gave.
  if (draft* const earlier = std::exchange(span->content, content); SOTTO_DETAIL_LIKELY(earlier)) {
    SOTTO_DETAIL_LIKELY(self.spare_draft_count < producer::spare_draft_limit)
    ? self.return_draft(*earlier) : free_draft(earlier);
  }
  span->exceptions = exceptions_in_flight() - (is_unwinding ? 1 : 0);
  const span_moment now = read_moment(self);
  span->start = now.steady;
  const span_fields<false> fields{span->id.load(std::memory_order_relaxed), span->parent};
  if (SOTTO_DETAIL_UNLIKELY(self.edits || !try_post_span(self, *pool, *span, fields, now)))
    edit_or_submit_span<false>(self, *span, now, 0, false);
  return span;
}

// Gives the state back to the thread that owns it.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_INLINE void close_span(span_state& span) noexcept {
  if (span.slot) span.slot->id.store(0, std::memory_order_release);
  if (SOTTO_DETAIL_UNLIKELY(span.must_return_slot || span.task)) release_span(span);
  span.content->release_excess();
  span.id.store(0, std::memory_order_release);  // pairs with span_chain::drop_ended
}

// Logs the end on the route of the beginning. A forked child leaves an inherited span as it is.
SOTTO_DETAIL_LOCAL SOTTO_DETAIL_OUTLINE void end_span(span_state& span) {
  producer& self = this_producer();
  const span_pool* const pool = span_pool_of(self);
  if (SOTTO_DETAIL_UNLIKELY(!pool || pool->process != span.process)) return;
  const bool is_unwound = exceptions_in_flight() > span.exceptions;
  const span_moment now = read_moment(self);
  const std::int64_t taken = now.steady > span.start ? now.steady - span.start : 0;
  const span_fields<true> fields{span.id.load(std::memory_order_relaxed), span.parent,
                                 static_cast<double>(taken) / 1000, is_unwound};
  if (SOTTO_DETAIL_LIKELY(!self.edits && try_post_span(self, *pool, span, fields, now)))
    return close_span(span);
  const scope_exit close([&span] { close_span(span); });
  edit_or_submit_span<true>(self, span, now, fields.microseconds, is_unwound);
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
